//! The file operations that steps are made of.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::hash::file_hash;
use crate::state::Layout;
use crate::workspace::read_bytes;

/// The place of a workspace path, if no `..` or symlink leads there. A journal may have come with
/// a copied folder, so its paths are not trusted.
pub(super) fn reachable(layout: &Layout, path: &str) -> io::Result<PathBuf> {
    let (root, path) = layout.split(path);
    let mut place = root.to_owned();
    for name in path.split('/') {
        let is_plain = Path::new(name).file_name().is_some_and(|it| it == name)
            && !name.eq_ignore_ascii_case(".git");
        if !is_plain || (place != root && place.is_symlink()) {
            return Err(io::Error::other("the path leaves the workspace"));
        }
        place.push(name);
    }
    Ok(place)
}

pub(super) fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// `None` if nothing is there. What is not a regular file has a hash that matches none.
pub(super) fn hash_at(path: &Path) -> io::Result<Option<String>> {
    match path.symlink_metadata() {
        Ok(found) if found.is_file() => read_bytes(path).map(|bytes| Some(file_hash(&bytes))),
        Ok(_) => Ok(Some(String::new())),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

pub(super) fn write_synced(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    file.write_all(bytes)?;
    file.sync_all()
}

/// Windows cannot open a folder to sync it, and journals its renames itself.
pub(super) fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

/// A second name costs no space, so a full disk cannot stop an undo.
pub(super) fn keep(path: &Path, kept: &Path) -> io::Result<()> {
    if exists(kept) {
        fs::remove_file(kept)?;
    }
    fs::hard_link(path, kept).or_else(|_| {
        fs::copy(path, kept).and_then(|_| File::options().write(true).open(kept)?.sync_all())
    })
}

pub(super) fn take_attributes(model: &Path, file: &Path) -> io::Result<()> {
    let metadata = model.metadata()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        // Only a privileged process may give a file away, and any other has no need to.
        let _ = std::os::unix::fs::chown(file, Some(metadata.uid()), Some(metadata.gid()));
        // Finder tags and access lists live in these. Not every file system has them.
        for name in xattr::list(model).into_iter().flatten() {
            if let Ok(Some(value)) = xattr::get(model, &name) {
                let _ = xattr::set(file, &name, &value);
            }
        }
    }
    fs::set_permissions(file, metadata.permissions())
}

pub(super) fn replace(from: &Path, to: &Path) -> io::Result<()> {
    match fs::rename(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            copy_beside(from, to)?.persist(to)?;
            fs::remove_file(from)
        }
        other => other,
    }
}

/// Makes the folders on the way. False if something is already there.
pub(super) fn rename_to_new(from: &Path, to: &Path) -> io::Result<bool> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    let result = if from.is_dir() {
        fs::rename(from, to)
    } else {
        let mut source = tempfile::TempPath::try_from_path(from)?;
        source.disable_cleanup(true);
        source.persist_noclobber(to).map_err(io::Error::from)
    };
    match result {
        Ok(()) => Ok(true),
        Err(error)
            if matches!(error.kind(), ErrorKind::AlreadyExists | ErrorKind::DirectoryNotEmpty) =>
        {
            Ok(false)
        }
        Err(error) if error.kind() == ErrorKind::CrossesDevices && !from.is_dir() => {
            copy_beside(from, to)?.persist_noclobber(to)?;
            fs::remove_file(from).map(|()| true)
        }
        Err(error) => Err(error),
    }
}

/// For a mem on another file system than local state, where a rename cannot reach.
fn copy_beside(from: &Path, to: &Path) -> io::Result<tempfile::NamedTempFile> {
    let copy = tempfile::NamedTempFile::new_in(to.parent().unwrap_or(to))?;
    fs::copy(from, copy.path())?;
    copy.as_file().sync_all()?;
    Ok(copy)
}

/// A point between two changes on disk. In a debug build, the tests can have the process die at
/// the nth one with `WIKIC_TEST_DIE_AT`, or fail there with `WIKIC_TEST_FAIL_AT`.
pub(super) fn checkpoint() -> io::Result<()> {
    use std::sync::atomic::{AtomicUsize, Ordering};
    static PASSED: AtomicUsize = AtomicUsize::new(0);
    if !cfg!(debug_assertions) {
        return Ok(());
    }
    let count = PASSED.fetch_add(1, Ordering::Relaxed).to_string();
    let is_here = |variable| std::env::var(variable).is_ok_and(|it| it == count);
    if is_here("WIKIC_TEST_DIE_AT") {
        std::process::exit(137);
    }
    if is_here("WIKIC_TEST_FAIL_AT") { Err(ErrorKind::StorageFull.into()) } else { Ok(()) }
}
