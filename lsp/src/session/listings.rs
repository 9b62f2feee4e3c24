//! Which names are taken on disk, in any letter case.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use wikic_compiler::text::fold;

/// The entries of each folder that one request has looked into, with their folded names.
#[derive(Default)]
pub(super) struct Listings(RefCell<HashMap<PathBuf, Vec<(String, PathBuf)>>>);

impl Listings {
    /// Whether something is at `path` in any letter case, or is no folder where `path` needs one.
    pub fn is_taken(&self, folder: &Path, path: &str) -> bool {
        let (name, rest) = path.split_once('/').unwrap_or((path, ""));
        self.spelled_like(folder, name).iter().any(|found| {
            let is_folder = found.symlink_metadata().is_ok_and(|it| it.is_dir());
            rest.is_empty() || !is_folder || self.is_taken(found, rest)
        })
    }

    fn spelled_like(&self, folder: &Path, name: &str) -> Vec<PathBuf> {
        let mut listings = self.0.borrow_mut();
        let entries = listings.entry(folder.to_owned()).or_insert_with(|| {
            let entries = folder.read_dir().into_iter().flatten().flatten();
            entries.map(|it| (fold(&it.file_name().to_string_lossy()).into(), it.path())).collect()
        });
        let name = fold(name);
        entries.iter().filter(|it| it.0 == name.as_str()).map(|it| it.1.clone()).collect()
    }
}
