//! The folder in git's directory in which a commit is built.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::TempDir;
use wikic_workspace::disk::names_in;

const PREFIX: &str = "wikic-commit-";
const LOCK: &str = "in-use";

pub(super) struct Scratch {
    /// The system frees it when the process ends, however that happens.
    _lock: File,
    folder: TempDir,
}

impl Scratch {
    /// Also removes those that a killed process has left.
    pub fn create(git_directory: &Path) -> io::Result<Scratch> {
        for name in names_in(git_directory).iter().filter(|it| it.starts_with(PREFIX)) {
            let other = git_directory.join(name);
            if File::open(other.join(LOCK)).is_ok_and(|it| it.try_lock_shared().is_ok()) {
                let _ = fs::remove_dir_all(other);
            }
        }
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(git_directory)?;
        // It gets its name only when it is locked, so nobody takes it for one that was left.
        let draft = folder.path().join("new");
        let lock = File::create(&draft)?;
        if lock.try_lock().is_ok() {
            fs::rename(draft, folder.path().join(LOCK))?;
        }
        Ok(Scratch { _lock: lock, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}
