//! The files that give a flavor away and that no walk of the mems comes across.

use std::path::Path;

use wikic_compiler::config::Config;
use wikic_compiler::flavor::{MARKER_NAMES, Markers, SETTINGS_FOLDER, is_marker};
use wikic_compiler::paths;

use crate::disk::names_in;
use crate::git::repository_of;

/// How far above a workspace that is in no repository a site is looked for.
const MAX_LEVELS: usize = 3;
/// Docusaurus often has its settings in this folder, beside the notes.
const SITE_FOLDER: &str = "website";

/// `found`, and the markers in the folders that hold a mem, up to the top of the repository.
pub(super) fn with_those_around(root: &Path, config: &Config, mut found: Vec<String>) -> Markers {
    let levels = match repository_of(root) {
        Some(top) => root.ancestors().take_while(|it| *it != top).count(),
        None => MAX_LEVELS.min(root.ancestors().count() - 1),
    };
    let above = (1..=levels).map(|level| vec![".."; level].join("/"));
    let around_mems =
        config.mems().iter().flat_map(|mem| paths::ancestors(&mem.path)).map(String::from);
    let mut folders = Vec::from_iter(above.chain(around_mems));
    folders.sort();
    folders.dedup();
    for folder in folders.into_iter().flat_map(|it| [paths::join(&it, SITE_FOLDER), it]) {
        if !root.join(&folder).is_dir() {
            continue;
        }
        // A file system that ignores case would find each wiki's pages under both spellings.
        let names = MARKER_NAMES.iter().filter(|(name, _)| !paths::is_note(name));
        let candidates = names.map(|(name, _)| paths::join(&folder, name));
        found.extend(candidates.filter(|path| root.join(path).exists()));
        let settings = paths::join(&folder, SETTINGS_FOLDER);
        let parts =
            names_in(&root.join(&settings)).into_iter().map(|it| paths::join(&settings, &it));
        found.extend(parts.filter(|path| is_marker(path)));
    }
    found.sort();
    found.dedup();
    let names = root.iter().map(|name| name.to_string_lossy());
    let names = Vec::from_iter(names.skip(root.iter().count().saturating_sub(levels + 1)));
    Markers { paths: found, workspace: names.join("/") }
}
