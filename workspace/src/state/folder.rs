//! A folder of local state: what it holds, and who may get in.

use std::path::Path;
use std::{fs, io};

use crate::disk::create_real_folder;

/// The workspace path that stands for the folder of local state.
pub const LOCAL_FOLDER: &str = ".wikic/local";

/// What is worth keeping of local state. The rest is made again when it is needed.
pub(crate) const LASTING: [&str; 5] = ["private", "inbox", "history", "tokens", "purged"];

/// Whether a folder of local state has anything that cannot be made again.
pub(crate) fn holds_anything(folder: &Path) -> bool {
    fn has_file(place: &Path) -> bool {
        match fs::read_dir(place) {
            Ok(entries) => entries
                .flatten()
                .any(|it| !it.file_type().is_ok_and(|kind| kind.is_dir()) || has_file(&it.path())),
            // Another account's folder may hold anything.
            Err(error) => error.kind() == io::ErrorKind::PermissionDenied || place.is_file(),
        }
    }
    LASTING.iter().rev().any(|name| has_file(&folder.join(name)))
        || folder.join("journal/texts").exists()
}

pub(super) fn create_closed_folder(folder: &Path, root: &Path) -> io::Result<()> {
    if create_real_folder(folder)? {
        close_to_others(folder, root);
    }
    Ok(())
}

/// Only those who may write to the workspace's folder get in, since they have to share the lock.
/// A file with text in it is closed to its group as well. Not every disk has permissions.
#[cfg(unix)]
pub(super) fn close_to_others(place: &Path, root: &Path) {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    let Ok(workspace) = root.metadata() else { return };
    // Run with `sudo`, wikic must not lock the workspace's owner out.
    let _ = chown(place, Some(workspace.uid()), None);
    let is_shared =
        workspace.mode() & 0o020 != 0 && chown(place, None, Some(workspace.gid())).is_ok();
    let mode = match (place.is_dir(), is_shared) {
        (true, true) => 0o2770,
        (true, false) => 0o700,
        (false, true) => 0o660,
        (false, false) => 0o600,
    };
    let _ = fs::set_permissions(place, fs::Permissions::from_mode(mode));
}

/// On Windows a new file takes the access list of its folder.
#[cfg(not(unix))]
pub(super) fn close_to_others(_place: &Path, _root: &Path) {}
