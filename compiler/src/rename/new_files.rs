//! The notes that a decision creates. One that comes back must get the links that it had, and none
//! that has been written for a namesake since.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::LinkKey;
use crate::syntax::Link;
use crate::{FileId, Snapshot};

/// A note that is not in the workspace now.
pub struct NewFile<'a> {
    pub path: Arc<str>,
    pub text: &'a str,
    /// Whether a record has its `incoming_links` from when it was removed. If not, it takes the
    /// links to its name, as any new note does.
    pub has_former_links: bool,
}

pub struct NewFiles<'a> {
    pub files: Vec<NewFile<'a>>,
    pub former_links: FxHashSet<LinkKey>,
    /// The other paths that a file of the workspace has had.
    pub former_paths: &'a dyn Fn(FileId) -> Vec<String>,
}

impl NewFiles<'_> {
    /// Whether `referrer` had a link, written like one of `spellings`, to a note that comes back.
    pub(super) fn had_link(&self, referrer: FileId, path: &str, spellings: [&Link; 2]) -> bool {
        let had =
            |path: &str| spellings.iter().any(|it| self.former_links.contains(&key(path, it)));
        had(path) || (self.former_paths)(referrer).iter().any(|it| had(it))
    }
}

/// The links to some notes, for the record of their removal.
pub fn incoming_links(snapshot: &Snapshot, notes: &FxHashSet<FileId>) -> Vec<LinkKey> {
    let names =
        notes.iter().map(|it| (snapshot.mem(*it), &**snapshot.path(*it), snapshot.exports(*it)));
    let mut keys = Vec::new();
    for referrer in snapshot.files_naming(names).into_iter().filter(|it| !notes.contains(it)) {
        let links = snapshot.links(referrer);
        let links = links.filter(|(_, to)| to.file().is_some_and(|it| notes.contains(&it)));
        keys.extend(links.map(|(link, _)| key(snapshot.path(referrer), link)));
    }
    keys.sort();
    keys.dedup();
    keys
}

/// Without the words around the link, so that it outlasts an edit of its line.
fn key(path: &str, link: &Link) -> LinkKey {
    LinkKey::hashed(&[path, &link.target])
}
