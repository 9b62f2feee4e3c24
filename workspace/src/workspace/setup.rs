//! Reading the files that the settings come from.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use wikic_compiler::config::{CONFIG_FILE, Config, Mem, PRIVATE_FOLDER};
use wikic_compiler::rules::{Diagnostic, INVALID_CONFIG};
use wikic_compiler::text::{Encoding, Span, excerpt};
use wikic_compiler::{Content, SchemaFinding, Settings};
use xxhash_rust::xxh3::xxh3_128;

use super::admission::Admission;
use super::{markers, walk};
use crate::disk::{below, cause, entries_in, read_bytes, relative};
use crate::git::repository_of;
use crate::report::FileReport;
use crate::state::Layout;

pub const FOLDER_IS_GONE: &str = "the workspace's folder is gone";

pub(super) type Buffers = FxHashMap<Arc<str>, Arc<str>>;

pub(super) struct Setup {
    pub settings: Arc<Settings>,
    pub is_configured: bool,
    pub reports: Vec<FileReport>,
    /// Every file that was looked at, also those that are missing.
    pub sources: FxHashMap<Arc<str>, Content>,
    pub denied: Vec<String>,
}

impl Setup {
    /// Knows only of the sites around the mems, and so needs no walk.
    pub fn load(layout: &Layout) -> Setup {
        Setup::load_with(layout, &Buffers::default(), Vec::new(), |_| Vec::new())
    }

    /// The config says where to walk, and the walk finds the sites.
    pub fn load_and_list(
        layout: &Layout,
        buffers: &Buffers,
        denied: Vec<String>,
    ) -> (Setup, walk::FileList) {
        let mut listing = walk::FileList::default();
        let setup = Setup::load_with(layout, buffers, denied, |config| {
            listing = walk::list(layout, config, &[""]);
            listing.markers.clone()
        });
        (setup, listing)
    }

    fn load_with(
        layout: &Layout,
        buffers: &Buffers,
        denied: Vec<String>,
        find_markers: impl FnOnce(&Config) -> Vec<String>,
    ) -> Setup {
        let root = layout.root();
        let mut sources = FxHashMap::default();
        let mut read = |path: &str| {
            let content = read_source(root, buffers, path);
            sources.insert(path.into(), content.clone());
            content
        };
        let folder_name = root.file_name().map_or("root".into(), |name| name.to_string_lossy());
        let content = read(CONFIG_FILE);

        let mut reports = Vec::new();
        let parsed = config(root, &content, &folder_name);
        let is_configured = parsed.is_ok();
        let mut config = parsed.unwrap_or_else(|diagnostics| {
            reports.push(FileReport {
                path: CONFIG_FILE.into(),
                content: content.clone(),
                diagnostics,
            });
            Config::implicit(&folder_name)
        });
        let repository = repository_of(root);
        config.folder_in_repository =
            repository.and_then(|above| relative(above, root)).unwrap_or_default();
        config.adopt_private_folder(&private_folder_names(layout));
        config.markers = markers::with_those_around(root, &config, find_markers(&config));
        denied.iter().for_each(|rule| config.deny(rule));
        let settings = Settings::new(config, content.shown_text(), &mut |path| text_of(read(path)));
        reports.extend(reports_of(settings.schema_findings()));
        Setup { settings: Arc::new(settings), is_configured, reports, sources, denied }
    }

    /// Covers all that the settings are made from, apart from the root and the denied rules.
    pub fn digest(&self) -> u128 {
        let config = &self.settings.config;
        let sources =
            BTreeMap::from_iter(self.sources.iter().map(|(path, it)| (path, it.digest())));
        let mems =
            Vec::from_iter(config.mems().iter().map(|mem| (&mem.name, mem.private_folder("-"))));
        let inputs = (sources, mems, &config.markers, &config.folder_in_repository);
        xxh3_128(format!("{inputs:?}").as_bytes())
    }

    /// Whether loading again could give other settings.
    pub fn is_outdated(&self, root: &Path, buffers: &Buffers) -> bool {
        self.sources.iter().any(|(path, content)| read_source(root, buffers, path) != *content)
    }
}

/// The error is the reason why there is no text.
pub(crate) fn text_of(content: Content) -> Result<String, String> {
    match content {
        Content::Text { text, .. } => Ok(text.to_string()),
        Content::Undecodable(error) => Err(error.message.clone()),
        Content::Unreadable(cause) => Err(cause.to_string()),
        Content::Attachment | Content::Missing => Err("there is no such file".into()),
    }
}

pub(super) fn reports_of(findings: &[SchemaFinding]) -> impl Iterator<Item = FileReport> {
    findings.chunk_by(|a, b| a.path == b.path).map(|findings| FileReport {
        path: findings[0].path.clone(),
        content: Content::Text { text: findings[0].text.clone(), encoding: Encoding::Utf8 },
        diagnostics: findings.iter().map(|finding| finding.diagnostic.clone()).collect(),
    })
}

fn read_source(root: &Path, buffers: &Buffers, path: &str) -> Content {
    if let Some(text) = buffers.get(path) {
        return Content::Text { text: text.clone(), encoding: Encoding::Utf8 };
    }
    read_content(root, path)
}

/// The text of any file, in whichever encoding it was saved.
pub(crate) fn read_text(root: &Path, path: &str) -> Result<String, String> {
    text_of(read_content(root, path))
}

pub(crate) fn read_content(root: &Path, path: &str) -> Content {
    match read_bytes(&below(root, path)) {
        Ok(bytes) => Content::from_bytes(&bytes),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Content::Missing
        }
        Err(error) => Content::Unreadable(cause(&error).into()),
    }
}

fn config(root: &Path, content: &Content, folder_name: &str) -> Result<Config, Vec<Diagnostic>> {
    let fault =
        |span, message: String, help| vec![Diagnostic::new(&INVALID_CONFIG, span, message, help)];
    let config = match content {
        Content::Text { text, .. } => Config::parse(text, folder_name)?,
        Content::Undecodable(error) => {
            return Err(fault(error.span, error.message.clone(), error.help));
        }
        Content::Unreadable(cause) => {
            return Err(fault(
                Span::default(),
                format!("cannot read this file: {cause}"),
                "mend the cause",
            ));
        }
        Content::Missing if !root.is_dir() => {
            let help = "put it back, or start wikic again where it is now";
            return Err(fault(Span::default(), FOLDER_IS_GONE.into(), help));
        }
        Content::Attachment | Content::Missing => Config::implicit(folder_name),
    };
    let faults: Vec<_> =
        config.mems().iter().filter_map(|mem| unreachable_mem(root, &config, mem)).collect();
    if faults.is_empty() { Ok(config) } else { Err(faults) }
}

/// A mem that the walk never enters would pass every check.
fn unreachable_mem(root: &Path, config: &Config, mem: &Mem) -> Option<Diagnostic> {
    if mem.path.is_empty() {
        return None;
    }
    let (cause, help) = match below(root, &mem.path).symlink_metadata() {
        Ok(found) if found.is_symlink() && config.include.matches(&mem.path) => return None,
        Ok(found) if found.is_symlink() => {
            ("is a symlink", "name a real folder, or add this one to `include`")
        }
        Ok(found) if found.is_dir() && Admission::new(root, config).admits(&mem.path, true) => {
            return None;
        }
        Ok(found) if found.is_dir() => {
            ("is ignored", "take it out of `exclude` and .gitignore, or remove the mem")
        }
        _ => ("does not exist", "create the folder, or correct `path`"),
    };
    let message = format!("the folder `{}` of the mem `{}` {cause}", excerpt(&mem.path), mem.name);
    Some(Diagnostic::new(&INVALID_CONFIG, mem.path_span, message, help))
}

/// The names of the mems that have a folder in anyone's private storage, sorted.
pub(super) fn private_folder_names(layout: &Layout) -> Vec<String> {
    let folders_in = |folder: PathBuf| {
        entries_in(&folder)
            .filter(|it| !it.file_name().to_string_lossy().starts_with('.') && it.path().is_dir())
    };
    let folders = folders_in(layout.absolute(PRIVATE_FOLDER)).flat_map(|it| folders_in(it.path()));
    let mut names = Vec::from_iter(folders.filter_map(|it| it.file_name().into_string().ok()));
    names.sort();
    names
}
