//! Taking the whole records of format 1 out of the work tree.

use std::{fs, io};

use rayon::prelude::*;
use wikic_compiler::paths;

use super::json::bytes_of;
use super::store::{Home, exists, is_obsolete, is_settled_or_purged, read, record_paths};
use super::{Change, entry};
use crate::disk::is_real_folder;
use crate::ids::ChangeId;
use crate::replace::{Owner, replace_file};
use crate::state::{LOCAL_FOLDER, Layout, Source, remove_empty_folders};

/// The path at which a migration stopped. What it has done until then stands.
type Failure = (String, io::Error);

/// Whether the work tree may have history of format 1. The index knows that of the inbox.
pub(crate) fn has_old_history(layout: &Layout) -> bool {
    is_real_folder(&layout.absolute(&Home::WorkTree.history()))
}

/// Each record is stored in local state before it leaves the work tree. One that is damaged or
/// newer is left where it is, and is named wherever records are listed.
pub(crate) fn migrate(
    layout: &Layout,
    waiting_ids: &[ChangeId],
    source_of: &(impl Fn(&str) -> Source + Sync),
) -> Result<(), Failure> {
    let is_real =
        |folder: &String| paths::ancestors(folder).all(|it| is_real_folder(&layout.absolute(it)));
    let waiting_ids = if is_real(&Home::WorkTree.inbox()) { waiting_ids } else { &[] };
    let waiting = Vec::from_iter(waiting_ids.iter().map(|id| Home::WorkTree.waiting_path(id)));
    waiting.par_iter().try_for_each(|path| {
        move_waiting(layout, path, source_of(path)).map_err(|error| (path.clone(), error))
    })?;
    let months = Home::WorkTree.months(layout).filter(is_real);
    let settled = Vec::from_iter(months.flat_map(|month| record_paths(layout, month)));
    settled.par_iter().try_for_each(|path| {
        move_settled(layout, path, source_of(path)).map_err(|error| (path.clone(), error))
    })?;
    remove_empty_folders(&layout.absolute(&Home::WorkTree.history()));
    Ok(())
}

/// Respells the paths in one person's private records for a folder that is about to be renamed.
pub(crate) fn follow_private_folder(
    layout: &Layout,
    owner: &str,
    old: &str,
    new: &str,
) -> io::Result<()> {
    for (path, mut change, _) in Home::Private(owner.into()).records(layout) {
        change.follow_folder(old, new);
        let staging_folder = &layout.absolute(paths::folder_of(&path));
        replace_file(&layout.absolute(&path), &bytes_of(&change), Owner::Wikic { staging_folder })?;
    }
    Ok(())
}

fn move_waiting(layout: &Layout, path: &str, source: Source) -> io::Result<()> {
    let Ok(Some((change, _))) = read(layout, path) else { return Ok(()) };
    let (id, is_obsolete) = (&change.id, is_obsolete(layout, &change));
    let is_known =
        exists(layout, &Home::Local.waiting_path(id)) || is_settled_or_purged(layout, id);
    let is_new = !is_obsolete && !is_known;
    if !is_new && source == Source::Kept {
        return Ok(());
    }
    let entry = if is_obsolete { None } else { entry::bytes_of(layout, &change, None) };
    if is_new {
        let record = Change { has_entry: entry.is_some(), ..change.clone() };
        store(layout, &Home::Local.waiting_path(id), &bytes_of(&record))?;
    }
    match entry {
        _ if source == Source::Kept => Ok(()),
        Some(entry) => replace_file(&layout.absolute(path), &entry, Owner::User),
        None => fs::remove_file(layout.absolute(path)),
    }
}

fn move_settled(layout: &Layout, path: &str, source: Source) -> io::Result<()> {
    let id = paths::file_name(path).trim_end_matches(".json");
    let is_known = ChangeId::parse(id).is_some() && is_settled_or_purged(layout, id);
    if !is_known {
        let Ok(Some((_, bytes))) = read(layout, path) else { return Ok(()) };
        store(layout, &Home::Local.settled_path(id), &bytes)?;
        let _ = fs::remove_file(layout.absolute(&Home::Local.waiting_path(id)));
    }
    if source == Source::Removed { fs::remove_file(layout.absolute(path)) } else { Ok(()) }
}

fn store(layout: &Layout, path: &str, bytes: &[u8]) -> io::Result<()> {
    let folder = paths::strip_folder(paths::folder_of(path), LOCAL_FOLDER).unwrap_or_default();
    let staging_folder = &layout.create_local_folder(folder)?;
    replace_file(&layout.absolute(path), bytes, Owner::Wikic { staging_folder })
}
