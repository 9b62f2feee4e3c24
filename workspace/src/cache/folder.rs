//! The folder of all caches: where it is, who may open it, and how large it gets.

use std::cmp::Reverse;
use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use etcetera::BaseStrategy;

use crate::disk::entries_in;

pub(super) const MAX_BYTES: u64 = 2 << 30;
const MAX_FILES: usize = 256;
const MAX_AGE: Duration = Duration::from_hours(30 * 24);

pub(super) fn place() -> io::Result<PathBuf> {
    let top = match std::env::var_os("WIKIC_CACHE_DIR").filter(|it| !it.is_empty()) {
        Some(chosen) => std::path::absolute(chosen)?,
        None => {
            etcetera::choose_base_strategy().map_err(io::Error::other)?.cache_dir().join("wikic")
        }
    };
    Ok(top.join("workspaces"))
}

/// Creates it if need be. It must lie outside the workspace at `root`.
pub(super) fn open(root: &Path) -> io::Result<PathBuf> {
    let folder = place()?;
    let existing = folder.ancestors().find_map(|it| dunce::canonicalize(it).ok());
    if folder.starts_with(root) || existing.is_none_or(|it| it.starts_with(root)) {
        return Err(io::Error::other("it lies in the workspace"));
    }
    create_closed(&folder)?;
    Ok(folder)
}

/// A cache has the names and properties of notes, and whoever can write one decides what a check finds.
#[cfg(unix)]
fn create_closed(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};

    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let found = folder.symlink_metadata()?;
    let is_own = found.is_dir() && found.uid() == crate::system::user_id();
    if !is_own || found.mode() & 0o777 != 0o700 {
        return Err(io::Error::other("it is not this user's alone, or cannot be written"));
    }
    Ok(())
}

/// It inherits the permissions of the user's own folder.
#[cfg(not(unix))]
fn create_closed(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}

/// The caches, and those that are still being written or never were finished.
pub(super) fn files_in(folder: &Path) -> Vec<DirEntry> {
    let is_cache = |entry: &DirEntry| {
        let name = entry.file_name().into_string().unwrap_or_default();
        name.split_once('-')
            .is_some_and(|(root, _)| root.len() == 16 && u64::from_str_radix(root, 16).is_ok())
    };
    entries_in(folder).filter(is_cache).collect()
}

/// Deletes what is past a limit, beginning with what was used longest ago.
pub(super) fn trim(folder: &Path) {
    let mut files = Vec::from_iter(files_in(folder).into_iter().filter_map(|entry| {
        let found = entry.metadata().ok()?;
        Some((found.modified().ok()?, found.len(), entry.path()))
    }));
    files.sort_by_key(|it| Reverse(it.0));
    let mut bytes = 0;
    for (count, (used, length, place)) in files.into_iter().enumerate() {
        bytes += length;
        if count >= MAX_FILES || bytes > MAX_BYTES || used.elapsed().is_ok_and(|it| it > MAX_AGE) {
            let _ = fs::remove_file(place);
        }
    }
}
