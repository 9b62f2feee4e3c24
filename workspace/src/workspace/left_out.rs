//! What is on the disk and not in the workspace: what git ignores, what is excluded, and symlinks.
//!
//! A wiki-link can name such a file from any folder, so they are listed when a link first finds nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ignore::WalkBuilder;
use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use wikic_compiler::paths;
use wikic_compiler::text::fold;

use super::admission::Verdict;
use super::walk::leads_upwards;
use crate::disk::modified;
use crate::state::Layout;

/// Builds and package managers fill these with copies, which would hide broken links.
const MADE_BY_TOOLS: [&str; 12] = [
    "node_modules",
    "target",
    "vendor",
    "venv",
    "__pycache__",
    "site",
    "_site",
    "book",
    "build",
    "dist",
    "out",
    "public",
];
const MAX_ENTRIES: usize = 100_000;

#[derive(Default)]
pub(super) struct LeftOut(RwLock<State>);

#[derive(Default)]
struct State {
    outermost: BTreeMap<String, Verdict>,
    index: Option<Index>,
}

#[derive(Default)]
struct Index {
    by_name: FxHashMap<String, Vec<String>>,
    /// No watcher covers these folders. Their time stamps tell when a file comes or goes.
    folders: Vec<(PathBuf, Option<SystemTime>)>,
}

impl LeftOut {
    /// Puts `found` in the place of all that `was_read_again`.
    pub fn replace(&self, was_read_again: impl Fn(&str) -> bool, found: Vec<(String, Verdict)>) {
        let mut state = self.0.write();
        let known = state.outermost.len();
        state.outermost.retain(|path, _| !was_read_again(path));
        if state.outermost.len() != known || !found.is_empty() {
            state.index = None;
        }
        state.outermost.extend(found);
    }

    pub fn forget_if_outdated(&self) {
        let mut state = self.0.write();
        let folders = state.index.iter().flat_map(|index| &index.folders);
        if folders.into_iter().any(|(folder, stamp)| modified(folder) != *stamp) {
            state.index = None;
        }
    }

    /// The outermost paths, sorted.
    pub fn paths(&self) -> Vec<(String, Verdict)> {
        self.0.read().outermost.iter().map(|(path, verdict)| (path.clone(), *verdict)).collect()
    }

    /// `Disk::left_out`
    pub fn named(&self, layout: &Layout, name: &str) -> Vec<String> {
        self.in_index(layout, |index| index.by_name.get(name).cloned().unwrap_or_default())
    }

    /// The notes, canvases and bases that git ignores or that lie behind a symlink.
    pub fn documents(&self, layout: &Layout) -> Vec<String> {
        self.in_index(layout, |index| {
            index.by_name.values().flatten().filter(|it| paths::is_document(it)).cloned().collect()
        })
    }

    fn in_index(&self, layout: &Layout, find: impl Fn(&Index) -> Vec<String>) -> Vec<String> {
        if let Some(index) = &self.0.read().index {
            return find(index);
        }
        let State { outermost, index } = &mut *self.0.write();
        find(index.get_or_insert_with(|| Index::of(layout, outermost)))
    }
}

impl Index {
    fn of(layout: &Layout, outermost: &BTreeMap<String, Verdict>) -> Index {
        let is_wanted = |place: &Path| {
            let name = place.file_name().unwrap_or_default().to_string_lossy();
            !name.starts_with('.') && !MADE_BY_TOOLS.contains(&&*name)
        };
        let ignored = outermost.iter().filter(|(_, verdict)| **verdict == Verdict::Ignored);
        let tops = ignored.map(|(path, _)| layout.absolute(path));
        let tops = tops.filter(|top| {
            top.is_symlink() && !leads_upwards(top) || !top.is_symlink() && is_wanted(top)
        });
        let entries = tops.flat_map(|top| {
            let mut builder = WalkBuilder::new(top);
            builder.standard_filters(false).sort_by_file_name(Ord::cmp);
            builder
                .filter_entry(move |entry| is_wanted(entry.path()))
                .build()
                .flatten()
                .take(MAX_ENTRIES)
        });
        let mut index = Index::default();
        for place in entries.map(ignore::DirEntry::into_path) {
            if place.is_dir() {
                let stamp = modified(&place);
                index.folders.push((place, stamp));
            } else if place.exists()
                && let Some(path) = layout.relative(&place)
            {
                let name = fold(paths::without_note_extension(paths::file_name(&path)));
                index.by_name.entry(name.into()).or_default().push(path);
            }
        }
        index.by_name.values_mut().for_each(|paths| paths.sort());
        index
    }
}
