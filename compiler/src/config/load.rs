//! From the text of `wikic.toml` to a `Config`, or to every fault in it.

use indexmap::IndexMap;

use super::file::{ConfigFile, MemTable, Text};
use super::sites::LinkChoices;
use super::{Config, Globs, Language, Mem, MemId, PathKind, PathSetting, RuleLevel};
use crate::flavor::{Flavor, LinksTable};
use crate::paths;
use crate::rules::{self, Diagnostic, INVALID_CONFIG, Severity};
use crate::text::{Span, closest, excerpt, fold};

const FORMAT: i64 = 1;

impl Config {
    /// The config of a folder that has no `wikic.toml`.
    pub fn implicit(folder_name: &str) -> Config {
        Loader::default().config(ConfigFile::default(), folder_name)
    }

    /// With no `[mems]`, the one mem is named `folder_name`.
    pub fn parse(text: &str, folder_name: &str) -> Result<Config, Vec<Diagnostic>> {
        let mut loader = Loader::default();
        let file = toml::from_str(text).map_err(|error| {
            vec![newer_format(text).unwrap_or_else(|| toml_fault(text, &error))]
        })?;
        let config = loader.config(file, folder_name);
        loader.faults.sort_by_key(|fault| fault.span);
        if loader.faults.is_empty() { Ok(config) } else { Err(loader.faults) }
    }
}

#[derive(Default)]
pub(super) struct Loader {
    faults: Vec<Diagnostic>,
    /// Whether a mem lists a schema file, which may declare rules.
    has_own_schema: bool,
    house_rule_names: Vec<(compact_str::CompactString, Span)>,
    path_settings: Vec<PathSetting>,
}

impl Loader {
    fn config(&mut self, file: ConfigFile, folder_name: &str) -> Config {
        self.faults.extend(file.format.as_ref().and_then(format_fault));
        let mems = self.mems(file.mems, folder_name, file.flavor, file.language, &file.links);
        self.has_own_schema =
            mems.iter().flat_map(|mem| &mem.schemas).any(|it| crate::schema::is_path(&it.0));
        let mut levels = self.levels(&file.rules, None);
        for table in &file.overrides {
            let paths = self.globs("overrides", &table.paths);
            levels.extend(self.levels(&table.rules, Some(paths)));
        }
        Config {
            principals: self.principals(&file.principals, &mems),
            review: self.review(file.review, &mems),
            mems,
            exclude: self.globs("exclude", &file.exclude),
            include: self.globs("include", &file.include),
            unchecked: self.globs("unchecked", file.unchecked.as_deref().unwrap_or_default()),
            names_unchecked: file.unchecked.is_some(),
            markers: Default::default(),
            levels,
            house_rule_names: std::mem::take(&mut self.house_rule_names),
            folder_in_repository: String::new(),
            git: file.git,
            search: file.search,
            evidence: file.evidence,
            checkpoints: self.checkpoint_age(&file.checkpoints),
            path_settings: std::mem::take(&mut self.path_settings),
        }
    }

    fn mems(
        &mut self,
        mut tables: IndexMap<Text, MemTable>,
        folder_name: &str,
        flavor: Option<Flavor>,
        language: Language,
        links: &LinksTable,
    ) -> Vec<Mem> {
        if tables.is_empty() {
            tables.insert(Text::new(0..0, folder_name.into()), MemTable::default());
        } else {
            tables.keys().for_each(|name| self.check_mem_name(name));
        }
        let names: Vec<String> = tables.keys().map(|name| name.get_ref().clone()).collect();
        let mut mems: Vec<Mem> = Vec::new();
        for (name, table) in tables {
            let path = table.path.as_ref().map_or(String::new(), |path| self.mem_path(path));
            for earlier in &mems {
                if fold(&earlier.name) == fold(name.get_ref()) {
                    self.fault(
                        &name,
                        "two mems have the name",
                        "names must differ in more than case",
                    );
                } else if earlier.path == path {
                    let help = format!("give it a `path` other than that of `{}`", earlier.name);
                    self.fault(&name, "another mem already has the folder of", help);
                }
            }
            let from_root = || PathKind::Path { from: String::new() };
            table.path.iter().for_each(|it| self.note_path("path", from_root(), it));
            table.schemas.iter().for_each(|it| self.note_path("schemas", from_root(), it));
            let mut mem = Mem {
                id: MemId(mems.len() as u32),
                links_to: table.links_to.iter().filter_map(|it| self.mem_id(it, &names)).collect(),
                path_span: table.path.as_ref().unwrap_or(&name).span().into(),
                private_name: name.get_ref().clone(),
                name: name.into_inner(),
                path,
                schemas: (table.schemas.iter())
                    .map(|reference| (reference.get_ref().trim().into(), reference.span().into()))
                    .collect(),
                version: table.version,
                require_type: table.require_type,
                origin: table.origin,
                language: table.language.unwrap_or(language),
                choices: LinkChoices {
                    flavor: table.flavor.or(flavor),
                    tables: [links.clone(), table.links],
                },
                sites: Vec::new(),
                own_site: Default::default(),
                private_site: Default::default(),
            };
            mem.adopt(&[]);
            mems.push(mem);
        }
        mems
    }

    fn check_mem_name(&mut self, name: &Text) {
        let text = name.get_ref();
        let is_reserved = |c: char| c.is_control() || ":/\\#|[]".contains(c);
        if text.is_empty()
            || text.trim() != text
            || text.contains("--")
            || text.ends_with('-')
            || text.contains(is_reserved)
        {
            let help = "ids and links use the name, so it cannot hold `--` or any of `: / \\ # | [ ]`, or end with a space or `-`";
            self.fault(name, "a mem cannot be named", help);
        }
    }

    fn mem_path(&mut self, written: &Text) -> String {
        let slashed = written.get_ref().trim().replace('\\', "/");
        let path = paths::join("", &slashed);
        if slashed.starts_with('/') || slashed.contains(':') || paths::leaves_workspace(&path) {
            let help = "give a path relative to wikic.toml, in or below its folder";
            self.fault(written, "a mem must lie inside the workspace, unlike", help);
        }
        path
    }

    fn mem_id(&mut self, name: &Text, names: &[String]) -> Option<MemId> {
        let index = names.iter().position(|known| known == name.get_ref().trim());
        if index.is_none() {
            let help =
                choose(name.get_ref(), &names.iter().map(String::as_str).collect::<Vec<_>>());
            self.fault(name, "there is no mem named", help);
        }
        Some(MemId(index? as u32))
    }

    pub(super) fn note_path(&mut self, key: &'static str, kind: PathKind, written: &Text) {
        let (value, span) = (written.get_ref().trim().into(), written.span().into());
        self.path_settings.push(PathSetting { key, kind, value, span });
    }

    fn globs(&mut self, key: &'static str, patterns: &[Text]) -> Globs {
        patterns.iter().for_each(|pattern| self.note_path(key, PathKind::Pattern, pattern));
        Globs::new(patterns.iter().map(|it| it.get_ref().as_str())).unwrap_or_else(
            |(index, cause)| {
                self.fault(&patterns[index], "cannot read the pattern", cause);
                Globs::default()
            },
        )
    }

    fn levels(&mut self, table: &IndexMap<Text, Text>, paths: Option<Globs>) -> Vec<RuleLevel> {
        let mut levels = Vec::new();
        for (name, level) in table {
            let severity = match fold(level.get_ref().trim()).as_str() {
                "error" => Some(Severity::Error),
                "warn" | "warning" => Some(Severity::Warning),
                "hint" => Some(Severity::Hint),
                "off" => None,
                other => {
                    self.fault(
                        level,
                        "there is no level",
                        choose(other, &["error", "warn", "hint", "off"]),
                    );
                    continue;
                }
            };
            match rules::rule_named(name.get_ref()) {
                Ok(_) => {}
                Err(_) if self.has_own_schema => {
                    self.house_rule_names.push((name.get_ref().into(), name.span().into()))
                }
                Err(help) => self.fault(name, "there is no rule named", help),
            }
            levels.push(RuleLevel { rule: name.get_ref().into(), paths: paths.clone(), severity });
        }
        levels
    }

    pub(super) fn fault(&mut self, at: &Text, lead: &str, help: impl Into<String>) {
        let message = format!("{lead} `{}`", excerpt(at.get_ref()));
        self.faults.push(Diagnostic::new(&INVALID_CONFIG, at.span().into(), message, help));
    }
}

/// A newer format may have keys that we do not know, so its number is the fault to name.
fn newer_format(text: &str) -> Option<Diagnostic> {
    #[derive(serde::Deserialize)]
    struct OnlyFormat {
        format: toml::Spanned<i64>,
    }
    format_fault(&toml::from_str::<OnlyFormat>(text).ok()?.format)
}

fn format_fault(format: &toml::Spanned<i64>) -> Option<Diagnostic> {
    let number = *format.get_ref();
    let message =
        format!("this is format {number}, and this version of wikic reads format {FORMAT}");
    let help = if number > FORMAT { "upgrade wikic" } else { "write `format = 1`" };
    (number != FORMAT)
        .then(|| Diagnostic::new(&INVALID_CONFIG, format.span().into(), message, help))
}

fn toml_fault(text: &str, error: &toml::de::Error) -> Diagnostic {
    let range = error.span().unwrap_or_default();
    let span = Span::new(text.floor_char_boundary(range.start), text.ceil_char_boundary(range.end));
    let line = &text
        [crate::text::line_start(text, span.start())..crate::text::line_end(text, span.start())];
    // Serde words these as "unknown field `x`, expected one of `a`, `b`".
    let quoted: Vec<&str> = error.message().split('`').skip(1).step_by(2).collect();
    let (message, help) = match (error.message().split(" `").next(), quoted.split_first()) {
        (Some("unknown field"), Some((key, known))) => {
            (format!("unknown key `{}`", excerpt(key)), choose(key, known))
        }
        (Some("unknown variant"), Some((value, known))) => {
            (format!("unknown value `{}`", excerpt(value)), choose(value, known))
        }
        _ => (excerpt(error.message().trim_end()).into_owned(), syntax_help(line).into()),
    };
    Diagnostic::new(&INVALID_CONFIG, span, message, help)
}

fn syntax_help(line: &str) -> &'static str {
    if line.contains('\u{a0}') {
        "this line holds a non-breaking space; type an ordinary one"
    } else if line.contains(['“', '”', '‘', '’']) {
        "this line holds curly quotes; type straight ones"
    } else if line.trim_start().starts_with("```") {
        "this line is a Markdown fence; delete it, and the one that closes it"
    } else if line.contains('\\') {
        "write paths with `/`, on Windows too"
    } else {
        "wikic.toml is TOML: `key = \"text\"`, with lists in brackets"
    }
}

pub(super) fn choose(written: &str, known: &[&str]) -> String {
    match closest(written, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("expected one of `{}`", known.join("`, `")),
    }
}
