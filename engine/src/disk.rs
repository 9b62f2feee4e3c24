//! Syncing and renaming, on disks that may be able to do neither fully, such as SMB and exFAT.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

/// Whether the error says that the file system has no such operation, and not that it failed.
pub(crate) fn is_unsupported(error: &io::Error) -> bool {
    use ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported)
        || (cfg!(unix) && error.raw_os_error() == Some(libc::ENOTSUP))
}

/// False if the disk cannot sync.
pub(crate) fn sync(file: &File) -> io::Result<bool> {
    match file.sync_all() {
        Ok(()) => Ok(true),
        Err(error) if is_unsupported(&error) => Ok(false),
        Err(error) => Err(error),
    }
}

/// Does nothing on a disk that has no permissions.
pub(crate) fn set_permissions(file: &File, permissions: fs::Permissions) -> io::Result<()> {
    match file.set_permissions(permissions) {
        Err(error) if !is_unsupported(&error) => Err(error),
        _ => Ok(()),
    }
}

/// Whether it worked. Windows cannot open a folder to sync it, and journals its renames itself.
pub(crate) fn sync_folder(folder: &Path) -> bool {
    !cfg!(unix) || File::open(folder).and_then(|it| it.sync_all()).is_ok()
}

pub(crate) fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Fails with `AlreadyExists` if something is at `to`. False if the disk could not look and rename
/// in one step, as it has neither the flag for that nor hard links.
pub(crate) fn rename_to_new(from: &Path, to: &Path) -> io::Result<bool> {
    let is_folder = from.is_dir();
    if !is_folder {
        let mut source = tempfile::TempPath::try_from_path(from)?;
        source.disable_cleanup(true);
        match source.persist_noclobber(to).map_err(io::Error::from) {
            Err(error) if is_unsupported(&error) => {}
            other => return other.map(|()| true),
        }
    }
    if exists(to) {
        return Err(ErrorKind::AlreadyExists.into());
    }
    // A folder never replaces one that holds anything.
    fs::rename(from, to).map(|()| is_folder)
}

/// Options that make a file which only this account can read.
pub(crate) fn closed() -> fs::OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Run with `sudo`, wikic must not close a file to the workspace's owner.
#[cfg(unix)]
pub(crate) fn give_to_owner_of_folder(file: &File, place: &Path) {
    use std::os::unix::fs::{MetadataExt, fchown};
    if let Some(Ok(folder)) = place.parent().map(Path::metadata) {
        let _ = fchown(file, Some(folder.uid()), None);
    }
}

#[cfg(not(unix))]
pub(crate) fn give_to_owner_of_folder(_: &File, _: &Path) {}
