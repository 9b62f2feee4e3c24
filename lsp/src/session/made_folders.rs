//! The folders that were made for a move, which the editor may never carry out.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Each comes after the one that holds it.
#[derive(Default)]
pub(crate) struct MadeFolders(RefCell<Vec<PathBuf>>);

impl MadeFolders {
    pub fn make(&self, folder: &Path) -> io::Result<()> {
        let missing = folder.ancestors().take_while(|it| it.symlink_metadata().is_err());
        let missing = Vec::from_iter(missing.map(Path::to_owned));
        self.0.borrow_mut().extend(missing.into_iter().rev());
        fs::create_dir_all(folder)
    }

    /// Removes those that are still empty, and forgets the others.
    pub fn remove_unused(&self) {
        for folder in self.0.take().iter().rev() {
            _ = fs::remove_dir(folder);
        }
    }
}
