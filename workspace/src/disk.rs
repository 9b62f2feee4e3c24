//! Reading, syncing and renaming, also on disks that can do only some of it, such as SMB and exFAT.

use std::collections::BTreeSet;
use std::fs::{self, DirEntry, File, TryLockError};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use wikic_compiler::{MAX_FILE_BYTES, paths};

/// Whether the error says that the file system has no such operation, and not that it failed.
pub(crate) fn is_unsupported(error: &io::Error) -> bool {
    use ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    #[cfg(unix)]
    let codes = [libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOTTY];
    // ERROR_INVALID_FUNCTION and ERROR_NOT_SUPPORTED.
    #[cfg(windows)]
    let codes = [1, 50];
    matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported)
        || error.raw_os_error().is_some_and(|code| codes.contains(&code))
}

/// False if the disk cannot sync.
pub(crate) fn sync(file: &File) -> io::Result<bool> {
    match file.sync_all() {
        Ok(()) => Ok(true),
        Err(error) if is_unsupported(&error) => {
            // On macOS `sync_all` has the drive empty its own cache, which a network disk refuses.
            // A plain `fsync` still sends the text there, and tells if it did not arrive.
            #[cfg(target_os = "macos")]
            if let Err(error) = rustix::fs::fsync(file).map_err(io::Error::from)
                && !is_unsupported(&error)
            {
                return Err(error);
            }
            Ok(false)
        }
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

/// Whether it worked.
pub(crate) fn sync_folder(folder: &Path) -> bool {
    #[cfg(unix)]
    let opened = File::open(folder);
    // Windows opens a folder only with this flag, and syncs only what is open for writing.
    #[cfg(windows)]
    let opened = {
        use std::os::windows::fs::OpenOptionsExt;

        use windows_sys::Win32::Storage::FileSystem::FILE_FLAG_BACKUP_SEMANTICS;
        File::options().write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(folder)
    };
    opened.and_then(|it| it.sync_all()).is_ok()
}

pub(crate) fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Fails with `AlreadyExists` if something is at `to`. False if the disk could not look and rename
/// in one step, as it has neither the flag for that nor hard links.
#[cfg(unix)]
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

#[cfg(windows)]
pub(crate) fn rename_to_new(from: &Path, to: &Path) -> io::Result<bool> {
    crate::sharing::patiently(|| crate::system::rename_to_new(from, to)).map(|()| true)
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

/// A file's bytes, cut one past the size limit. A pipe or device, which could block, is an error.
pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    read_into(path, &mut bytes).map(|()| bytes)
}

pub(crate) fn read_into(path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
    buffer.clear();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(buffer).map(drop)
}

/// An I/O error in the words of our other messages.
pub fn cause(error: &io::Error) -> String {
    let message = error.to_string();
    message.split(" (os error").next().unwrap_or(&message).to_lowercase()
}

/// The place of a `/` path under a folder.
pub fn below(folder: &Path, path: &str) -> PathBuf {
    let mut place = PathBuf::with_capacity(folder.as_os_str().len() + path.len() + 1);
    place.push(folder);
    place.extend(path.split('/').filter(|segment| !segment.is_empty()));
    place
}

/// A cloned repository could use a symlink to have files written and removed elsewhere.
pub(crate) fn is_real_folder(place: &Path) -> bool {
    place.symlink_metadata().is_ok_and(|found| found.is_dir())
}

/// A file, and no symlink to one.
pub(crate) fn is_regular(place: &Path) -> bool {
    place.symlink_metadata().is_ok_and(|found| found.is_file())
}

pub(crate) fn modified(place: &Path) -> Option<SystemTime> {
    place.metadata().ok()?.modified().ok()
}

/// Whether a process holds the lock of this file.
pub fn is_locked(place: &Path) -> bool {
    let is_taken = |file: File| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
    place.is_file() && File::open(place).is_ok_and(is_taken)
}

/// Gives whether the folder is new.
pub(crate) fn create_real_folder(folder: &Path) -> io::Result<bool> {
    let created = fs::create_dir(folder);
    match folder.symlink_metadata() {
        Ok(found) if found.is_dir() => Ok(created.is_ok()),
        Ok(_) => Err(io::Error::other(format!("`{}` is not a real folder", folder.display()))),
        Err(error) => created.and(Err(error)),
    }
}

/// Empty for a folder that cannot be listed.
pub(crate) fn entries_in(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

pub fn names_in(folder: &Path) -> BTreeSet<String> {
    entries_in(folder).filter_map(|entry| entry.file_name().into_string().ok()).collect()
}

/// All that is in a folder and is no folder, by its path in it.
pub(crate) fn files_under(folder: &Path) -> Vec<String> {
    let mut files = Vec::new();
    let mut folders = vec![String::new()];
    while let Some(inner) = folders.pop() {
        for entry in entries_in(&folder.join(&inner)) {
            let path = paths::join(&inner, &entry.file_name().to_string_lossy());
            if entry.file_type().is_ok_and(|it| it.is_dir()) {
                folders.push(path);
            } else {
                files.push(path);
            }
        }
    }
    files
}

pub fn remove_files_in(folder: &Path) -> io::Result<()> {
    let removed = names_in(folder).into_iter().map(|name| fs::remove_file(folder.join(name)));
    let mut errors = removed.filter_map(Result::err).filter(|it| it.kind() != ErrorKind::NotFound);
    errors.next().map_or(Ok(()), Err)
}

/// The `/` path of a place under a folder.
pub fn relative(folder: &Path, place: &Path) -> Option<String> {
    let mut relative = String::new();
    for component in place.strip_prefix(folder).ok()?.components() {
        let Component::Normal(name) = component else { return None };
        if !relative.is_empty() {
            relative.push('/');
        }
        relative.push_str(&name.to_string_lossy());
    }
    Some(relative)
}
