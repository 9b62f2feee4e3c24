//! Moving what format 1 kept under `.wikic/` into local state.
//!
//! Its files can come back at any time, with a pull or an older branch, so every step can be repeated.

use std::fs;
use std::io;

use wikic_compiler::config::PRIVATE_FOLDER;

use super::{WriteLog, journal, write_failed};
use crate::access::TOKENS_FILE_OF_FORMAT_1 as TOKENS;
use crate::changes::ChangeIndex;
use crate::refusal::Refusal;
use crate::state::{Layout, Source, below, is_real_folder, merge_into};
use crate::{changes, git};

const CACHE: &str = ".wikic/cache";
const LOCK: &str = ".wikic/lock";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    /// What git tracks is only copied: a command that reads must not stand in the way of a checkout.
    Start,
    Write,
}

pub(super) fn is_due(layout: &Layout, index: &ChangeIndex, occasion: Occasion) -> bool {
    let mut paths = [PRIVATE_FOLDER, TOKENS, CACHE, LOCK, journal::FOLDER_OF_FORMAT_1].into_iter();
    // Start-up reads no record. An inbox of format 1 that comes alone has come through git.
    is_real_folder(&layout.root().join(".wikic"))
        && (paths.any(|path| below(layout.root(), path).exists())
            || changes::has_old_history(layout)
            || (occasion == Occasion::Write && !index.old_entries(layout).is_empty()))
}

/// A journal that git has brought is of another copy, and is left alone.
pub(super) fn move_journal(layout: &Layout) -> Result<(), Refusal> {
    let (old, new) =
        (layout.absolute(journal::FOLDER_OF_FORMAT_1), layout.absolute(journal::FOLDER));
    if !is_real_folder(&old)
        || !is_real_folder(&layout.root().join(".wikic"))
        || journal::has_plan(&new)
    {
        return Ok(());
    }
    if !tracked(layout, journal::FOLDER_OF_FORMAT_1).unwrap_or_default().is_empty() {
        return Ok(());
    }
    let _ = fs::remove_dir_all(&new);
    merge_into(&old, &new, Source::Removed)
        .map_err(|it| write_failed(journal::FOLDER_OF_FORMAT_1, &it))
}

pub(super) fn move_the_rest(
    layout: &Layout,
    index: &ChangeIndex,
    occasion: Occasion,
) -> Result<(), Refusal> {
    if !is_due(layout, index, occasion) {
        return Ok(());
    }
    let mut kept = Vec::new();
    if occasion == Occasion::Start {
        kept = tracked(layout, ".wikic").unwrap_or_default();
        kept.sort();
    }
    let source_of = |path: &str| {
        let first = kept.get(kept.partition_point(|it| it.as_str() < path));
        if first.is_some_and(|it| it.starts_with(path)) { Source::Kept } else { Source::Removed }
    };
    let had_private_storage = is_real_folder(&below(layout.root(), PRIVATE_FOLDER));
    move_private_storage(layout, source_of(PRIVATE_FOLDER))
        .map_err(|it| write_failed(PRIVATE_FOLDER, &it))?;
    move_tokens(layout, source_of(TOKENS)).map_err(|it| write_failed(TOKENS, &it))?;
    let layout = layout.refreshed();
    changes::migrate(&layout, &index.old_entries(&layout), &source_of)
        .map_err(|(path, error)| write_failed(&path, &error))?;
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
    merge_into(&old, &layout.local().join("private"), source)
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
fn tracked(layout: &Layout, path: &str) -> Result<Vec<String>, String> {
    git::run(layout.root(), &["ls-files", "-z", "--", path], b"").map(|it| git::fields(&it))
}
