//! The notes that a decision creates. One that comes back must get the links that it had, and none
//! that has been written for a namesake since.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::LinkKey;
use super::lineage::words_around;
use crate::syntax::Link;
use crate::{FileId, Snapshot};

/// A note that is not in the workspace now.
pub struct NewFile<'a> {
    pub path: Arc<str>,
    pub text: &'a str,
    /// Without a record of one, it takes the links to its name, as any new note does.
    pub removal: Option<Rc<Removal>>,
}

/// What is known of the links that some notes had when they were removed.
pub struct Removal {
    /// From `incoming_links`.
    pub links: FxHashSet<LinkKey>,
    /// The files that have got older text back since, whose links may be of any age.
    pub restored_files: FxHashSet<FileId>,
}

/// The links to some notes, for the record of their removal.
pub fn incoming_links(snapshot: &Snapshot, notes: &FxHashSet<FileId>) -> Vec<LinkKey> {
    let names =
        notes.iter().map(|it| (snapshot.mem(*it), &**snapshot.path(*it), snapshot.exports(*it)));
    let mut keys = Vec::new();
    for referrer in snapshot.files_naming(names) {
        let (path, text) = (snapshot.path(referrer), snapshot.text(referrer));
        let links = &snapshot.document(referrer).links;
        for (index, resolution) in snapshot.resolutions(referrer).iter().enumerate() {
            if resolution.file().is_some_and(|it| notes.contains(&it)) {
                keys.extend(keys_of(path, text, links, index));
            }
        }
    }
    keys.sort();
    keys.dedup();
    keys
}

/// One outlasts an edit of the link's line, and the other a move of its file or its text.
pub(super) fn keys_of(path: &str, text: &str, links: &[Link], index: usize) -> [LinkKey; 2] {
    let target = &links[index].target;
    let [before, after] = words_around(text, links, index);
    [LinkKey::hashed(&[path, target]), LinkKey::hashed(&[before, target, after])]
}
