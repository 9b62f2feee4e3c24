//! Where change records are kept.
//!
//! A change that waits is in `.wikic/inbox/`, and a settled one in `.wikic/history/<month>/`. One of
//! private entities is in the same two folders of its owner.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use wikic_compiler::config::{PRIVATE_FOLDER, is_principal_name, private_owner};
use wikic_compiler::text::decode;

use super::{Change, FORMAT, is_change_id};
use crate::workspace::absolute;

/// Outside git: the whole record of a change that holds a credential or names a private file.
const WITHHELD: &str = ".wikic/private/.withheld";

/// A record that cannot be read.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Damage {
    pub path: String,
    pub cause: String,
}

/// A whole record, with the files that it was read from.
#[derive(Clone)]
pub struct StoredChange {
    pub change: Change,
    pub(crate) files: Vec<(String, Vec<u8>)>,
}

/// The shared records, or those of one owner.
#[derive(Clone)]
pub(super) struct Home(pub Option<String>);

impl Home {
    pub fn all(root: &Path) -> Vec<Home> {
        let owners = names_in(&absolute(root, PRIVATE_FOLDER)).into_iter();
        let private = owners.filter(|name| is_principal_name(name)).map(|name| Home(Some(name)));
        [Home(None)].into_iter().chain(private).collect()
    }

    pub fn inbox(&self) -> String {
        self.folder("inbox")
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

    /// The dot keeps a private one apart from the owner's mems.
    fn folder(&self, name: &str) -> String {
        match &self.0 {
            Some(owner) => format!("{PRIVATE_FOLDER}/{owner}/.{name}"),
            None => format!(".wikic/{name}"),
        }
    }
}

/// The files that record a change, each with its bytes.
pub(crate) fn files_of(change: &Change) -> Vec<(String, Vec<u8>)> {
    let bytes = |change: &Change| {
        (serde_json::to_string_pretty(change).unwrap_or_default() + "\n").into_bytes()
    };
    let (home, id) = (Home(change.owner.clone()), &change.id);
    let mut open = change.clone();
    open.files.retain(|file| {
        file.paths().filter_map(private_owner).all(|it| Some(it) == change.owner.as_deref())
    });
    let secrets = open.files.iter_mut().filter_map(|it| it.undo.take_if(|it| it.holds_secret()));
    let is_partial = secrets.count() > 0 || open.files.len() < change.files.len();
    let whole = is_partial.then(|| (format!("{WITHHELD}/{id}.json"), bytes(change)));
    let path = if change.is_pending() { home.waiting_path(id) } else { home.settled_path(id) };
    whole.into_iter().chain([(path, bytes(&open))]).collect()
}

/// A git merge can leave a change in both folders, and then the decision holds.
pub(crate) fn load(root: &Path, id: &str) -> Option<Result<StoredChange, Damage>> {
    let homes = Home::all(root).into_iter().filter(|_| is_change_id(id));
    let mut paths = homes.flat_map(|home| [home.settled_path(id), home.waiting_path(id)]);
    let path = paths.find(|path| absolute(root, path).symlink_metadata().is_ok())?;
    Some(read(root, &path).map(|(mut change, bytes)| {
        let mut files = vec![(path, bytes)];
        let withheld = format!("{WITHHELD}/{id}.json");
        if let Ok((whole, bytes)) = read(root, &withheld) {
            change.files = whole.files;
            files.push((withheld, bytes));
        }
        StoredChange { change, files }
    }))
}

pub(super) fn read(root: &Path, path: &str) -> Result<(Change, Vec<u8>), Damage> {
    let damage = |cause: String| Damage { path: path.into(), cause };
    let file = absolute(root, path);
    if !file.symlink_metadata().is_ok_and(|it| it.is_file()) {
        return Err(damage("it is not a regular file".into()));
    }
    let bytes = fs::read(file).map_err(|error| damage(crate::workspace::cause(&error)))?;
    let mut change = parse(&bytes).map_err(damage)?;
    change.owner = private_owner(path).filter(|it| is_principal_name(it)).map(String::from);
    if !is_change_id(&change.id) || !path.ends_with(&format!("/{}.json", change.id)) {
        return Err(damage("its name is not the `id` in it".into()));
    }
    let is_in_inbox = path == Home(change.owner.clone()).waiting_path(&change.id);
    if is_in_inbox != change.is_pending() && !path.starts_with(WITHHELD) {
        return Err(damage("its `status` does not fit its folder".into()));
    }
    if change.files.iter().any(|file| file.paths().next().is_none()) {
        return Err(damage("one of its files has no path".into()));
    }
    Ok((change, bytes))
}

fn parse(bytes: &[u8]) -> Result<Change, String> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: u32,
    }
    let (text, _) = decode(bytes).map_err(|error| error.message)?;
    let change = serde_json::from_str::<Change>(&text);
    let header = || Some(serde_json::from_str::<Header>(&text).ok()?.format);
    match change.as_ref().map(|it| it.format).ok().or_else(header) {
        Some(format) if format > FORMAT => {
            Err(format!("it has format {format}, which needs a newer wikic"))
        }
        _ => change.map_err(|error| match text.lines().position(|it| it.starts_with("<<<<<<<")) {
            Some(index) => format!("it has a merge conflict at line {}", index + 1),
            None => format!("it is damaged at line {}", error.line()),
        }),
    }
}

pub(super) fn names_in(folder: &Path) -> BTreeSet<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}
