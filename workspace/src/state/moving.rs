//! Moving stored files to another folder, so that a crash or a taken name loses none.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::disk::{create_real_folder, entries_in, exists, is_real_folder};
use crate::ids::ContentHash;
use crate::replace::{Owner, replace_file};
use crate::sharing;

/// What becomes of the files that are moved.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    Removed,
    Kept,
}

/// Brings a file, or all in a folder, to `to`. Where another file is there already, both are kept:
/// the newcomer's name gets its hash. It can be repeated after a crash.
pub(crate) fn merge_into(from: &Path, to: &Path, source: Source) -> io::Result<()> {
    let is_free = !exists(to);
    if source == Source::Removed && is_free && fs::rename(from, to).is_ok() {
        return Ok(());
    }
    if is_real_folder(from) {
        create_real_folder(to)?;
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            merge_into(&entry.path(), &to.join(entry.file_name()), source)?;
        }
        if source == Source::Removed {
            let _ = fs::remove_dir(from);
        }
        return Ok(());
    }
    // A symlink holds nothing of its own, and is not followed.
    if !from.symlink_metadata()?.is_file() {
        return Ok(());
    }
    let bytes = fs::read(from)?;
    let is_there = |place: &Path| fs::read(place).is_ok_and(|it| it == bytes);
    let to = if is_free || is_there(to) { to.to_owned() } else { with_hash(to, &bytes) };
    if !is_there(&to) {
        replace_file(&to, &bytes, Owner::Wikic { staging_folder: to.parent().unwrap_or(&to) })?;
    }
    if source == Source::Removed { sharing::remove_file(from) } else { Ok(()) }
}

/// Removes a folder and those in it, as far as they hold no file.
pub(crate) fn remove_empty_folders(folder: &Path) {
    if is_real_folder(folder) {
        entries_in(folder).for_each(|entry| remove_empty_folders(&entry.path()));
        let _ = fs::remove_dir(folder);
    }
}

fn with_hash(place: &Path, bytes: &[u8]) -> PathBuf {
    let mut name = place.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{}", &ContentHash::of_bytes(bytes)[..8]));
    if let Some(extension) = place.extension() {
        name.push(".");
        name.push(extension);
    }
    place.with_file_name(name)
}
