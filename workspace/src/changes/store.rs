//! Where change records are kept.
//!
//! The whole record is in local state: in `inbox/` while it waits, and then in `history/<month>/`.
//! One of private entities is in the same two folders of its owner. Only an [entry](super::entry)
//! lies in the work tree.

use std::fs;
use std::path::Path;

use wikic_compiler::config::{PRIVATE_FOLDER, is_principal_name, private_owner};
use wikic_compiler::paths;

use super::json::{bytes_of, parse};
use super::{Change, ChangeStatus, FORMAT, entry};
use crate::disk::{self, cause, names_in};
use crate::ids::ChangeId;
use crate::state::{LOCAL_FOLDER, Layout};

/// Format 1 kept here the whole of a record that holds a credential or names a private file.
const WITHHELD: &str = ".wikic/private/.withheld";

/// A record that cannot be read.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Damage {
    /// As a person finds it on the disk.
    pub path: String,
    pub cause: String,
    /// Whose private records it is among.
    #[serde(skip)]
    pub owner: Option<String>,
}

/// A whole record, with the files that it was read from.
#[derive(Clone)]
pub struct StoredChange {
    pub change: Change,
    pub files: Vec<(String, Vec<u8>)>,
}

/// A pair of folders for records.
#[derive(Clone)]
pub(super) enum Home {
    Local,
    Private(String),
    /// The entries. Until they are migrated, the whole records of format 1 are here too.
    WorkTree,
}

impl Home {
    /// Those in local state.
    pub fn local_ones(layout: &Layout) -> Vec<Home> {
        let owners = names_in(&layout.absolute(PRIVATE_FOLDER)).into_iter();
        let private = owners.filter(|name| is_principal_name(name)).map(Home::Private);
        [Home::Local].into_iter().chain(private).collect()
    }

    pub fn inbox(&self) -> String {
        self.folder("inbox")
    }

    pub fn months(&self, layout: &Layout) -> impl Iterator<Item = String> + use<> {
        let history = self.history();
        let months = names_in(&layout.absolute(&history)).into_iter();
        months.map(move |month| format!("{history}/{month}"))
    }

    /// Each record that can be read, with its path and its bytes.
    pub fn records<'a>(
        &self,
        layout: &'a Layout,
    ) -> impl Iterator<Item = (String, Change, Vec<u8>)> + use<'a> {
        let folders = self.months(layout).chain([self.inbox()]);
        folders.flat_map(|folder| record_paths(layout, folder)).filter_map(|path| {
            let (change, bytes) = read(layout, &path).ok()??;
            Some((path, change, bytes))
        })
    }

    pub fn history(&self) -> String {
        self.folder("history")
    }

    pub fn waiting_path(&self, id: &str) -> String {
        format!("{}/{id}.json", self.inbox())
    }

    pub fn settled_path(&self, id: &str) -> String {
        format!("{}/{}-{}/{id}.json", self.history(), &id[..4], &id[4..6])
    }

    fn folder(&self, name: &str) -> String {
        match self {
            Home::Local => format!("{LOCAL_FOLDER}/{name}"),
            // The dot keeps it apart from the owner's mems.
            Home::Private(owner) => format!("{PRIVATE_FOLDER}/{owner}/.{name}"),
            Home::WorkTree => format!(".wikic/{name}"),
        }
    }
}

/// The files that record a change, each with its bytes. `earlier` are those that did so until now.
pub fn files_of(
    layout: &Layout,
    change: &Change,
    earlier: &[(String, Vec<u8>)],
) -> Vec<(String, Vec<u8>)> {
    let entry_path = Home::WorkTree.waiting_path(&change.id);
    let earlier = earlier.iter().find(|it| it.0 == entry_path);
    let entry = entry::bytes_of(layout, change, earlier.map(|it| &it.1[..]));
    let record = Change { format: FORMAT, has_entry: entry.is_some(), ..change.clone() };
    let home = change.owner.clone().map_or(Home::Local, Home::Private);
    let id = &change.id;
    let path = if change.is_pending() { home.waiting_path(id) } else { home.settled_path(id) };
    entry.map(|bytes| (entry_path, bytes)).into_iter().chain([(path, bytes_of(&record))]).collect()
}

/// An empty file at this path keeps a purged record of format 1 from coming back with a branch.
pub fn tombstone_path(id: &str) -> String {
    format!("{LOCAL_FOLDER}/purged/{id}")
}

pub(super) fn exists(layout: &Layout, path: &str) -> bool {
    disk::exists(&layout.absolute(path))
}

pub(super) fn is_settled_or_purged(layout: &Layout, id: &str) -> bool {
    exists(layout, &Home::Local.settled_path(id)) || exists(layout, &tombstone_path(id))
}

/// Whether a record in the work tree's inbox no longer counts. A git merge can leave one of format
/// 1 in both folders, and then the decision holds.
pub(super) fn is_obsolete(layout: &Layout, waiting: &Change) -> bool {
    let id = &waiting.id;
    let is_dropped = || is_settled_or_purged(layout, id);
    waiting.format == 1
        && (exists(layout, &Home::WorkTree.settled_path(id)) || (waiting.was_held && is_dropped()))
}

/// The record with this id, from all the files that have a part of it.
pub(super) fn load(layout: &Layout, id: &str) -> Result<Option<StoredChange>, Damage> {
    if ChangeId::parse(id).is_none() {
        return Ok(None);
    }
    let homes = Home::local_ones(layout);
    let mut places = Vec::from_iter(homes.iter().map(|home| home.settled_path(id)));
    if !exists(layout, &tombstone_path(id)) {
        places.push(Home::WorkTree.settled_path(id));
    }
    places.extend(homes.iter().map(|home| home.waiting_path(id)));

    let (mut found, mut files) = (None, Vec::new());
    for path in places {
        if let Some((change, bytes)) = read(layout, &path)? {
            found.get_or_insert(change);
            files.push((path, bytes));
        }
    }
    let entry_path = Home::WorkTree.waiting_path(id);
    if let Some((entry, bytes)) =
        read(layout, &entry_path)?.filter(|it| !is_obsolete(layout, &it.0))
    {
        found = Some(match found {
            Some(record) => entry::laid_over(&entry, &record),
            None => entry,
        });
        files.push((entry_path, bytes));
    }
    let Some(mut change) = found else { return Ok(None) };
    let withheld = format!("{WITHHELD}/{id}.json");
    if let Ok(Some((whole, bytes))) = read(layout, &withheld) {
        change.files = whole.files;
        files.push((withheld, bytes));
    }
    let is_unapplied = change.was_held && change.status != ChangeStatus::Confirmed;
    change.files.iter_mut().for_each(|file| file.is_unapplied = is_unapplied);
    Ok(Some(StoredChange { change, files }))
}

/// `None` if there is no such file, or if it is local state of another account.
pub(super) fn read(layout: &Layout, path: &str) -> Result<Option<(Change, Vec<u8>)>, Damage> {
    let owner = private_owner(path).filter(|it| is_principal_name(it)).map(String::from);
    let damage = |cause: String| Damage { path: layout.shown(path), cause, owner: owner.clone() };
    let file = layout.absolute(path);
    let Ok(found) = file.symlink_metadata() else { return Ok(None) };
    if !found.is_file() {
        return Err(damage("it is not a regular file".into()));
    }
    let bytes = match fs::read(file) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
        Err(error)
            if error.kind() == std::io::ErrorKind::PermissionDenied && Layout::is_local(path) =>
        {
            return Ok(None);
        }
        Err(error) => return Err(damage(cause(&error))),
    };
    let change = parse(&bytes).map_err(damage)?;
    if !path.ends_with(&format!("/{}.json", change.id)) {
        return Err(damage("its name is not the `id` in it".into()));
    }
    let is_entry = !Layout::is_local(path) && change.format > 1;
    let fits = match is_inbox(paths::folder_of(path)) {
        true if is_entry => change.status == ChangeStatus::Unconfirmed && !change.was_held,
        true => change.is_pending(),
        false => !change.is_pending() || path.starts_with(WITHHELD),
    };
    if !fits {
        return Err(damage("its `status` does not fit its folder".into()));
    }
    if change.files.iter().any(|file| file.paths().next().is_none()) {
        return Err(damage("one of its files has no path".into()));
    }
    Ok(Some((Change { owner, ..change }, bytes)))
}

pub(super) fn is_inbox(folder: &str) -> bool {
    folder.ends_with("inbox")
}

/// The names of the records in a folder.
pub(super) fn records_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    names_in(folder).into_iter().filter(|name| name.ends_with(".json") && !name.starts_with('.'))
}

/// The workspace paths of the records in a folder.
pub(super) fn record_paths(
    layout: &Layout,
    folder: String,
) -> impl Iterator<Item = String> + use<> {
    records_in(&layout.absolute(&folder)).map(move |name| format!("{folder}/{name}"))
}
