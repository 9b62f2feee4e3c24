//! Moving what format 1 kept under `.wikic/` into local state.
//!
//! Its files can come back at any time, with a pull or an older branch, so every step can be repeated.

use std::{fs, io};

use wikic_compiler::config::PRIVATE_FOLDER;
use wikic_compiler::paths;

use crate::changes::{self, ChangeIndex};
use crate::disk::{below, is_real_folder, names_in};
use crate::error::StorageError;
use crate::state::{Layout, Source, merge_into};
use crate::tokens::TOKENS_FILE_OF_FORMAT_1 as TOKENS;
use crate::workspace::read_config;
use crate::write_log::WriteLog;
use crate::{git, journal};

const CACHE: &str = ".wikic/cache";
const LOCK: &str = ".wikic/lock";

#[derive(Clone, Copy, PartialEq)]
pub enum MigrationTrigger {
    /// What git tracks is only copied: a command that reads must not stand in the way of a checkout.
    Start,
    Write,
}

pub(crate) fn is_due(layout: &Layout, index: &ChangeIndex, occasion: MigrationTrigger) -> bool {
    let mut paths = [PRIVATE_FOLDER, TOKENS, CACHE, LOCK, journal::FOLDER_OF_FORMAT_1].into_iter();
    // Start-up reads no record. An inbox of format 1 that comes alone has come through git.
    is_real_folder(&layout.root().join(".wikic"))
        && (paths.any(|path| below(layout.root(), path).exists())
            || changes::has_old_history(layout)
            || (occasion == MigrationTrigger::Write && !index.old_entries(layout).is_empty()))
}

/// A journal that git has brought is of another copy, and is left alone.
pub(crate) fn move_journal(layout: &Layout) -> Result<(), StorageError> {
    let (old, new) =
        (layout.absolute(journal::FOLDER_OF_FORMAT_1), layout.absolute(journal::FOLDER));
    if !is_real_folder(&old)
        || !is_real_folder(&layout.root().join(".wikic"))
        || journal::has_plan(&new)
    {
        return Ok(());
    }
    if !tracked(layout, journal::FOLDER_OF_FORMAT_1).is_empty() {
        return Ok(());
    }
    let _ = fs::remove_dir_all(&new);
    merge_into(&old, &new, Source::Removed)
        .map_err(|it| StorageError::writing(journal::FOLDER_OF_FORMAT_1, &it))
}

pub(crate) fn move_the_rest(
    layout: &Layout,
    index: &ChangeIndex,
    occasion: MigrationTrigger,
) -> Result<(), StorageError> {
    if !is_due(layout, index, occasion) {
        return Ok(());
    }
    let mut kept = Vec::new();
    if occasion == MigrationTrigger::Start {
        kept = tracked(layout, ".wikic");
        kept.sort();
    }
    let source_of = |path: &str| {
        let first = kept.get(kept.partition_point(|it| it.as_str() < path));
        if first.is_some_and(|it| it.starts_with(path)) { Source::Kept } else { Source::Removed }
    };
    let had_private_storage = is_real_folder(&below(layout.root(), PRIVATE_FOLDER));
    move_private_storage(layout, source_of(PRIVATE_FOLDER))
        .map_err(|it| StorageError::writing(PRIVATE_FOLDER, &it))?;
    move_tokens(layout, source_of(TOKENS)).map_err(|it| StorageError::writing(TOKENS, &it))?;
    let layout = layout.refreshed();
    if had_private_storage {
        reunite_private_folders(&layout)
            .map_err(|it| StorageError::writing(PRIVATE_FOLDER, &it))?;
    }
    changes::migrate(&layout, &index.old_entries(&layout), &source_of)
        .map_err(|(path, error)| StorageError::writing(&path, &error))?;
    // The search index holds the words of private notes.
    if source_of(CACHE) == Source::Removed {
        let _ = fs::remove_dir_all(layout.absolute(CACHE));
    }
    if source_of(LOCK) == Source::Removed {
        let _ = fs::remove_file(layout.absolute(LOCK));
    }
    if had_private_storage {
        WriteLog::append(&layout, &[PRIVATE_FOLDER.into()]);
    }
    Ok(())
}

fn move_private_storage(layout: &Layout, source: Source) -> io::Result<()> {
    let old = below(layout.root(), PRIVATE_FOLDER);
    if !is_real_folder(&old) {
        return Ok(());
    }
    let new = layout.local().join("private");
    merge_into(&old, &new, source)?;
    layout.close_all_in(&new);
    Ok(())
}

/// Version 0.1.0 began a new private folder when the workspace's folder, and so its mem, was renamed.
/// State that is restored may come from a folder of another name too.
pub(crate) fn reunite_private_folders(layout: &Layout) -> io::Result<()> {
    let Ok(config) = read_config(layout.root()) else { return Ok(()) };
    let [mem] = config.mems() else { return Ok(()) };
    if !mem.path.is_empty() {
        return Ok(());
    }
    let folders_in = |path: &str| {
        let place = layout.absolute(path);
        let is_folder = |name: &String| !name.starts_with('.') && is_real_folder(&place.join(name));
        Vec::from_iter(names_in(&place).into_iter().filter(is_folder))
    };
    for owner in &folders_in(PRIVATE_FOLDER) {
        let (home, new) = (paths::join(PRIVATE_FOLDER, owner), mem.private_folder(owner));
        for old in folders_in(&home).iter().map(|it| paths::join(&home, it)).filter(|it| *it != new)
        {
            changes::follow_private_folder(layout, owner, &old, &new)?;
            merge_into(&layout.absolute(&old), &layout.absolute(&new), Source::Removed)?;
        }
    }
    Ok(())
}

/// Tokens that come back with an older branch may have been revoked since, so the present ones hold.
fn move_tokens(layout: &Layout, source: Source) -> io::Result<()> {
    let (old, new) = (layout.absolute(TOKENS), layout.local().join("tokens"));
    if !old.is_file() {
        return Ok(());
    }
    if !new.exists() {
        return merge_into(&old, &new, source);
    }
    if source == Source::Removed { fs::remove_file(old) } else { Ok(()) }
}

/// The files in and below a workspace path that git tracks.
fn tracked(layout: &Layout, path: &str) -> Vec<String> {
    git::list(layout.root(), &["ls-files", "-z", "--", path])
}
