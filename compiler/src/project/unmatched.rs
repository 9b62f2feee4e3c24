//! Settings that apply to no file. Each would let a check pass that was meant to look at something.

use super::{SchemaFinding, Snapshot};
use crate::config::{Globs, PathKind, PathSetting, literal_start};
use crate::rules::{Diagnostic, UNUSED_SETTING};
use crate::schema::path_glob;
use crate::text::{excerpt, fold, snake_case};
use crate::{FileId, paths};

impl Snapshot<'_> {
    /// `left_out` has the files and folders that are on the disk, and were not read.
    pub fn unmatched_settings(&self, left_out: &[&str]) -> Vec<SchemaFinding> {
        let mut findings = Vec::new();
        for file in self.settings().files() {
            let Some(severity) = self.config().severity(&UNUSED_SETTING, &file.path) else {
                continue;
            };
            for setting in file.paths.iter().filter(|it| !self.has_match(it, left_out)) {
                let (key, value) = (setting.key, excerpt(&setting.value));
                let message = match setting.kind {
                    PathKind::Scope => format!(
                        "the {key} for `{value}` applies to nothing: there is no such folder"
                    ),
                    PathKind::TypeName => {
                        format!("the {key} for `{value}` applies to nothing: there is no such type")
                    }
                    _ => format!("`{value}` in `{key}` matches no file"),
                };
                let diagnostic = Diagnostic::new(
                    &UNUSED_SETTING,
                    setting.span,
                    message,
                    "correct it, or remove it",
                );
                findings.push(SchemaFinding {
                    path: file.path.clone(),
                    text: file.text.clone(),
                    diagnostic: Diagnostic { severity, ..diagnostic.about(setting.value.as_str()) },
                });
            }
        }
        findings.extend(self.mistyped_conditions());
        findings.extend(self.missing_site_folders());
        findings
    }

    /// Without its folder, a site's notes would be read as plain ones.
    fn missing_site_folders(&self) -> impl Iterator<Item = SchemaFinding> {
        let named = self.settings().named_folders.iter();
        named.filter(|it| !self.db().shared().disk.exists(&it.folder)).filter_map(|named| {
            let severity = self.config().severity(&UNUSED_SETTING, &named.path)?;
            let message = format!(
                "`{}` names `{}`, and there is no such folder",
                named.key,
                excerpt(&named.folder)
            );
            let help = "correct it; until then the site's notes are read as plain ones";
            let found = Diagnostic::new(&UNUSED_SETTING, named.span, message, help);
            Some(SchemaFinding {
                path: named.path.as_str().into(),
                text: named.text.as_str().into(),
                diagnostic: Diagnostic { severity, ..found.about(named.folder.as_str()) },
            })
        })
    }

    fn has_match(&self, setting: &PathSetting, left_out: &[&str]) -> bool {
        let (config, value) = (self.config(), setting.value.as_str());
        match &setting.kind {
            PathKind::Pattern => {
                let Ok(glob) = Globs::new([value]) else { return true };
                let start = literal_start(value.trim_start_matches("./").trim_start_matches('/'));
                let is_left_out =
                    |path: &&str| glob.matches(path) || paths::strip_folder(start, path).is_some();
                // A mem whose notes git ignores is empty in every fresh clone.
                let has_mem = || config.mems().iter().any(|mem| glob.matches(&mem.path));
                (setting.key == "exclude" && left_out.iter().any(is_left_out))
                    || (setting.key == "include" && has_mem())
                    || self.likeliest_first(start).any(|file| glob.matches(self.path(file)))
            }
            PathKind::TypePattern(mems) => mems.iter().any(|mem| {
                let (mem, Ok(glob)) = (config.mem(*mem), path_glob(value)) else { return true };
                let glob = glob.compile_matcher();
                let start = paths::join(&mem.path, literal_start(value));
                let mut own = self.likeliest_first(&start).filter(|it| self.mem(*it).id == mem.id);
                own.any(|file| {
                    glob.is_match(&*crate::config::composed(mem.relative(self.path(file))))
                })
            }),
            PathKind::Scope => {
                let (name, folder) = value.split_once('/').unwrap_or((value, ""));
                let Some(mem) = config.mem_named(name) else { return true };
                let place = paths::join(&mem.path, folder);
                let folded = fold(&place);
                let holds = |file| {
                    paths::strip_folder(&fold(paths::folder_of(self.path(file))), &folded).is_some()
                };
                place == mem.path
                    || self.db().shared().disk.exists(&place)
                    || self.files().any(holds)
            }
            PathKind::TypeName => {
                let is_named = |name: &str| snake_case(name) == snake_case(value);
                config.mems().iter().any(|mem| self.schemas(mem.id).entity_type(value).is_some())
                    || self.entities().any(|file| self.entity_type(file).is_some_and(is_named))
            }
            // What is missing here has a finding of its own, or is another tool's concern.
            PathKind::Path { .. } => true,
        }
    }

    /// Every file, after those in one folder.
    fn likeliest_first(&self, folder: &str) -> impl Iterator<Item = FileId> + use<'_> {
        let inside = if folder.is_empty() { None } else { Some(self.files_under(folder)) };
        inside.into_iter().flatten().chain(self.files())
    }
}
