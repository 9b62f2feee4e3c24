//! The notes that a decision creates. One that comes back must get the links that it had, and none
//! that has been written for a namesake since.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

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
    /// How often `incoming_links` has each key.
    pub links: FxHashMap<LinkKey, usize>,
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
                keys.extend([key_in_file(path, &links[index]), key_in_line(text, links, index)]);
            }
        }
    }
    keys.sort();
    keys
}

/// Tells which links of one text a removed note had.
pub(super) struct FormerLinks<'a> {
    /// Those that its file may have had at the removal.
    paths: &'a [&'a str],
    text: &'a str,
    links: &'a [Link],
    /// By target, the indexes of the links that have not been judged yet.
    open: FxHashMap<&'a str, Vec<usize>>,
    former: FxHashSet<usize>,
}

impl<'a> FormerLinks<'a> {
    pub fn new(paths: &'a [&'a str], text: &'a str, links: &'a [Link]) -> FormerLinks<'a> {
        let mut open = FxHashMap::<&str, Vec<usize>>::default();
        links
            .iter()
            .enumerate()
            .for_each(|(index, it)| open.entry(&it.target).or_default().push(index));
        FormerLinks { paths, text, links, open, former: FxHashSet::default() }
    }

    /// A link is known by the words around it, also in another file. If its file had more such links
    /// than are known so, their lines have been edited, and any of the others may be one of them.
    pub fn contains(&mut self, index: usize, removal: &Removal) -> bool {
        let link = &self.links[index];
        if let Some(alike) = self.open.remove(link.target.as_str()) {
            let is_known =
                |at: &usize| removal.links.contains_key(&key_in_line(self.text, self.links, *at));
            let (known, others): (Vec<_>, Vec<_>) = alike.into_iter().partition(is_known);
            let mut counts =
                self.paths.iter().filter_map(|it| removal.links.get(&key_in_file(it, link)));
            if counts.any(|count| *count > known.len()) {
                self.former.extend(others);
            }
            self.former.extend(known);
        }
        self.former.contains(&index)
    }
}

fn key_in_file(path: &str, link: &Link) -> LinkKey {
    LinkKey::hashed(&[path, &link.target])
}

fn key_in_line(text: &str, links: &[Link], index: usize) -> LinkKey {
    let [before, after] = words_around(text, links, index);
    LinkKey::hashed(&[before, &links[index].target, after])
}
