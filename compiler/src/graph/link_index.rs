//! The exact reverse of the links, for queries and rules that ask of many files what links to them.

use std::collections::BTreeSet;

use compact_str::CompactString;
use indexmap::IndexSet;
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::REFERENCES;
use crate::{FileId, Snapshot};

/// Files are given by `FileId::index`, and relationships by their place in `names`.
#[derive(Default)]
pub(crate) struct LinkIndex {
    names: IndexSet<CompactString, FxBuildHasher>,
    /// By source: each target and relationship, sorted.
    outgoing: Vec<Box<[(u32, u32)]>>,
    /// Target, relationship and source.
    incoming: BTreeSet<(u32, u32, u32)>,
    /// By relationship and goal, for the rules of the schemas.
    kept: Mutex<FxHashMap<(CompactString, u32), FxHashSet<u32>>>,
}

/// One file, with the target and the relationship of each of its links.
pub(crate) type FileLinks = (u32, Vec<(u32, CompactString)>);

#[derive(Default)]
pub(crate) struct LinkChanges {
    /// The files that gained or lost a link to them, each with that link's relationship.
    pub targets: FxHashSet<(u32, CompactString)>,
    /// The files for which `reaches` has another answer.
    pub reaching: Vec<u32>,
}

impl LinkIndex {
    pub fn new(files: Vec<FileLinks>) -> LinkIndex {
        let (mut index, mut incoming) = (LinkIndex::default(), Vec::new());
        for (source, links) in files {
            index.replace_outgoing(source, links);
            incoming.extend(
                index.outgoing[source as usize]
                    .iter()
                    .map(|(target, name)| (*target, *name, source)),
            );
        }
        LinkIndex { incoming: BTreeSet::from_iter(incoming), ..index }
    }

    pub fn update(&mut self, files: Vec<FileLinks>) -> LinkChanges {
        let mut changes = LinkChanges::default();
        for (source, links) in files {
            let old = self.replace_outgoing(source, links);
            let new = &self.outgoing[source as usize];
            for (target, name) in old.iter().filter(|it| new.binary_search(it).is_err()) {
                self.incoming.remove(&(*target, *name, source));
                changes.targets.insert((*target, self.names[*name as usize].clone()));
            }
            for (target, name) in new.iter().filter(|it| old.binary_search(it).is_err()) {
                self.incoming.insert((*target, *name, source));
                changes.targets.insert((*target, self.names[*name as usize].clone()));
            }
        }
        for ((name, goal), old) in self.kept.lock().iter_mut() {
            let is_on_the_way = |(target, by): &(u32, CompactString)| {
                by == name && (target == goal || old.contains(target))
            };
            if changes.targets.iter().any(is_on_the_way) {
                let new = self.reaching(name, *goal, &|_| true);
                changes.reaching.extend(new.symmetric_difference(old));
                *old = new;
            }
        }
        changes
    }

    fn replace_outgoing(
        &mut self,
        source: u32,
        links: Vec<(u32, CompactString)>,
    ) -> Box<[(u32, u32)]> {
        let mut links = Vec::from_iter(
            links.into_iter().map(|(target, name)| (target, self.names.insert_full(name).0 as u32)),
        );
        links.sort_unstable();
        if self.outgoing.len() <= source as usize {
            self.outgoing.resize(source as usize + 1, Box::default());
        }
        std::mem::replace(&mut self.outgoing[source as usize], links.into())
    }

    /// With no relationship, a source comes once for each that it has to the target.
    pub fn sources(
        &self,
        target: u32,
        relationship: Option<&str>,
    ) -> impl Iterator<Item = u32> + use<'_> {
        let (first, last) = match relationship {
            Some(name) => {
                [self.names.get_index_of(name).map_or(u32::MAX, |it| it as u32); 2].into()
            }
            None => (0, u32::MAX),
        };
        self.incoming.range((target, first, 0)..=(target, last, u32::MAX)).map(|it| it.2)
    }

    /// The files from which one or more steps of a relationship lead to `goal`, all through `known` ones.
    pub fn reaching(
        &self,
        relationship: &str,
        goal: u32,
        known: &dyn Fn(u32) -> bool,
    ) -> FxHashSet<u32> {
        let (mut open, mut found) = (vec![goal], FxHashSet::default());
        while let Some(target) = open.pop() {
            open.extend(
                self.sources(target, Some(relationship))
                    .filter(|it| known(*it) && found.insert(*it)),
            );
        }
        found
    }

    /// Like `reaching`, but the answer is kept and follows the edits.
    pub fn reaches(&self, source: u32, relationship: CompactString, goal: u32) -> bool {
        let mut kept = self.kept.lock();
        let files = kept
            .entry((relationship, goal))
            .or_insert_with_key(|(name, goal)| self.reaching(name, *goal, &|_| true));
        files.contains(&source)
    }
}

impl Snapshot<'_> {
    /// What a note links to and by which relationship, each once, in source order. Unlike `edges` it
    /// has the attachments, and no stubs.
    pub fn linked_files(&self, file: FileId) -> IndexSet<(FileId, &str), FxBuildHasher> {
        if !self.is_entity(file) {
            return IndexSet::default();
        }
        let outgoing = self.targets(file).into_iter().filter(|it| it.is_outgoing);
        let linked = outgoing.map(|it| (it.file, it.relationship.unwrap_or(REFERENCES)));
        linked.filter(|link| *link != (file, REFERENCES)).collect()
    }

    pub(crate) fn file_links(&self, file: FileId) -> FileLinks {
        (
            file.index,
            self.linked_files(file).into_iter().map(|(to, name)| (to.index, name.into())).collect(),
        )
    }
}
