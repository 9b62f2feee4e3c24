//! Which names are taken on disk, in any letter case.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use wikic_compiler::text::fold;

/// A cache, for one request, of each folder's entries with their case-folded names.
#[derive(Default)]
pub(super) struct FolderCache(RefCell<HashMap<PathBuf, Vec<(String, PathBuf)>>>);

impl FolderCache {
    /// Whether `path` exists in any letter case, or one of its folders is a file.
    pub fn is_taken(&self, folder: &Path, path: &str) -> bool {
        let (name, rest) = path.split_once('/').unwrap_or((path, ""));
        self.spelled_like(folder, name).iter().any(|found| {
            let is_folder = found.symlink_metadata().is_ok_and(|it| it.is_dir());
            rest.is_empty() || !is_folder || self.is_taken(found, rest)
        })
    }

    fn spelled_like(&self, folder: &Path, name: &str) -> Vec<PathBuf> {
        let mut folder_cache = self.0.borrow_mut();
        let entries = folder_cache.entry(folder.to_owned()).or_insert_with(|| {
            let entries = folder.read_dir().into_iter().flatten().flatten();
            entries.map(|it| (fold(&it.file_name().to_string_lossy()).into(), it.path())).collect()
        });
        let name = fold(name);
        entries.iter().filter(|it| it.0 == name.as_str()).map(|it| it.1.clone()).collect()
    }
}
