//! What bears on a workspace from outside it, and can change while a server runs.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::disk::read_bytes;
use crate::git::repository_of;

/// A workspace that was read in other surroundings has to be read anew.
#[derive(PartialEq, Eq)]
pub(super) struct Surroundings {
    /// `None` while there is no folder at the root's path.
    folder: Option<FolderIdentity>,
    repository: Option<PathBuf>,
    /// Each `.gitignore` above the root, up to the top of the repository.
    ignore_files: Vec<Option<Vec<u8>>>,
}

/// Tells a folder from an earlier one at the same path. An inode alone is soon used again.
#[derive(PartialEq, Eq)]
pub(super) struct FolderIdentity {
    inode: Option<(u64, u64)>,
    created: Option<SystemTime>,
}

impl Surroundings {
    /// Cheap enough for every call.
    pub fn of(root: &Path) -> Surroundings {
        let repository = repository_of(root);
        let above = root
            .ancestors()
            .skip(1)
            .take_while(|it| repository.is_some_and(|top| it.starts_with(top)));
        Surroundings {
            folder: FolderIdentity::of(root),
            ignore_files: above.map(|folder| read_bytes(&folder.join(".gitignore")).ok()).collect(),
            repository: repository.map(Path::to_owned),
        }
    }
}

impl FolderIdentity {
    pub fn of(folder: &Path) -> Option<FolderIdentity> {
        let metadata = folder.metadata().ok().filter(|it| it.is_dir())?;
        #[cfg(unix)]
        let inode = {
            use std::os::unix::fs::MetadataExt;
            Some((metadata.dev(), metadata.ino()))
        };
        #[cfg(not(unix))]
        let inode = None;
        let created = metadata.created().ok();
        Some(FolderIdentity { inode, created })
    }
}
