//! `.wikic/`, where wikic keeps what is its own.

use std::fs::{self, File, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

const STATE_FOLDER: &str = ".wikic";
const NOT_IN_GIT: &str = "/cache/\n/journal/\n/lock\n/private/\n/tokens\n";

/// Makes `.wikic/` with its `.gitignore`, and the folders of `path` within it. None may be a
/// symlink, which a cloned repository could use to have files written and removed elsewhere.
pub(crate) fn create_state_folder(root: &Path, path: &str) -> io::Result<PathBuf> {
    let mut folder = root.join(STATE_FOLDER);
    create_real_folder(&folder)?;
    let ignore_file = folder.join(".gitignore");
    // An empty one was cut off by a full disk or a crash.
    if !ignore_file.symlink_metadata().is_ok_and(|found| found.len() > 0) {
        fs::write(ignore_file, NOT_IN_GIT)?;
    }
    // The cache may be deleted at any time, and so may a file that has taken its place.
    let cache = folder.join("cache");
    if path.starts_with("cache") && cache.symlink_metadata().is_ok_and(|found| found.is_file()) {
        let _ = fs::remove_file(cache);
    }
    for segment in path.split('/').filter(|segment| !segment.is_empty()) {
        folder.push(segment);
        create_real_folder(&folder)?;
    }
    Ok(folder)
}

pub(crate) fn has_state_folder(root: &Path, path: &str) -> bool {
    root.join(STATE_FOLDER).join(path).is_dir()
}

/// Opens a file of `.wikic/`, which is made if it is missing, and may not be a symlink either.
pub(crate) fn open_state_file(
    root: &Path,
    path: &str,
    options: &mut OpenOptions,
) -> io::Result<File> {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let file = create_state_folder(root, folder)?.join(name);
    if file.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    options.create(true).truncate(false).open(file)
}

/// Up to 16 digits for names that must not collide. Not for secrets.
pub(crate) fn random_hex(digits: usize) -> String {
    let mut hex = format!("{:016x}", RandomState::new().hash_one(std::process::id()));
    hex.truncate(digits);
    hex
}

fn create_real_folder(folder: &Path) -> io::Result<()> {
    let created = fs::create_dir(folder);
    match folder.symlink_metadata() {
        Ok(found) if found.is_dir() => Ok(()),
        Ok(_) => Err(io::Error::other(format!("`{}` is not a real folder", folder.display()))),
        Err(error) => created.and(Err(error)),
    }
}
