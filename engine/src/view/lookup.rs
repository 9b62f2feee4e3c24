//! From what a caller typed to an entity.

use std::cmp::Reverse;

use wikic_compiler::text::{excerpt, fold};
use wikic_compiler::{EntityId, graph, paths};
use wikic_search::terms;
use wikic_workspace::ContentHash;

use super::entity::{Entity, Node};
use super::{View, records};
use crate::refusal::{Code, Detail, Refusal};

const MAX_SUGGESTIONS: usize = 5;

impl View<'_> {
    /// The entity or stub that an id or any link text means.
    pub fn find(&self, name: &str) -> Result<Node<'_>, Refusal> {
        if let Some(entity) = self.readable_named(name) {
            return Ok(Node::Entity(entity));
        }
        // A stub exists only through the links to it, so it is as visible as one of those.
        let (config, text) = (self.snapshot.config(), name.trim());
        let in_each_mem = config.mems().iter().map(|mem| (mem, text));
        let linked = config.split_mem_prefix(text).into_iter().chain(in_each_mem).find_map(|it| {
            let stub = graph::Node::Stub(graph::Stub { mem: it.0.id, name: it.1.into() });
            self.node(self.graph_edges_to(&stub).into_iter().next()?.to)
        });
        linked.ok_or_else(|| self.not_found(name))
    }

    pub fn find_entity(&self, name: &str) -> Result<Entity<'_>, Refusal> {
        self.readable_named(name).ok_or_else(|| self.not_found(name))
    }

    /// A hidden entity does not stand in the way of a readable one with the same file name.
    fn readable_named(&self, name: &str) -> Option<Entity<'_>> {
        let Some(first) = self.snapshot.find_entity(name) else {
            return self.entity(self.own_private(name)?);
        };
        let namesake = || {
            let similar = self.snapshot.similar_entities(name).into_iter();
            let stem = |entity: &Entity<'_>| {
                fold(paths::without_note_extension(paths::file_name(entity.path)))
            };
            similar.filter_map(|it| self.entity(it)).find(|it| stem(it) == fold(name.trim()))
        };
        self.entity(first).or_else(namesake).or_else(|| self.entity(self.own_private(name)?))
    }

    /// `ENTITY_NOT_FOUND`, with the ids that may have been meant.
    pub(crate) fn not_found(&self, name: &str) -> Refusal {
        // A write takes only an id, so the entity that the name would mean to a read comes first.
        let files =
            self.snapshot.find_entity(name).into_iter().chain(self.snapshot.similar_entities(name));
        let mut likely = Vec::from_iter(files.filter_map(|file| self.entity(file)));
        if likely.is_empty() {
            likely = self.sharing_words(name);
        }
        let ids = indexmap::IndexSet::<String>::from_iter(likely.iter().map(|it| it.id().into()));
        let refusal =
            Refusal::new(Code::EntityNotFound, format!("no entity named `{}`", excerpt(name)))
                .with_detail("id", excerpt(name))
                .with(Detail::Suggestions(ids.into_iter().take(MAX_SUGGESTIONS).collect()));
        match records::renamed_to(self, name) {
            Some(id) => refusal.with_detail("renamed_to", id),
            None => refusal,
        }
    }

    pub(crate) fn node(&self, node: graph::Node) -> Option<Node<'_>> {
        match node {
            graph::Node::Entity(file) => self.entity(file).map(Node::Entity),
            graph::Node::Stub(stub) => Some(Node::Stub(self.mem(stub.mem), stub)),
        }
    }

    /// The entities whose titles hold at least half of the name's words, the closest first.
    fn sharing_words(&self, name: &str) -> Vec<Entity<'_>> {
        const MAX_WORDS: usize = 16;
        let name = self.snapshot.config().split_mem_prefix(name).map_or(name, |(_, rest)| rest);
        let is_telling = |word: &String| word.len() > 2;
        let words = Vec::from_iter(terms(name).into_iter().filter(is_telling).take(MAX_WORDS));
        let mut found = Vec::new();
        for entity in self.entities().take_while(|_| !words.is_empty()) {
            let title = terms(entity.title());
            let shared = words.iter().filter(|word| title.contains(word)).count();
            if shared * 2 >= words.len() {
                found.push(((Reverse(shared), title.len()), entity));
            }
        }
        found.sort_by_key(|(rank, _)| *rank);
        found.into_iter().take(MAX_SUGGESTIONS).map(|(_, entity)| entity).collect()
    }

    /// A write never guesses which entity is meant.
    pub fn entity_with_id(&self, id: &str) -> Result<Entity<'_>, Refusal> {
        self.entity_by_id(id).ok_or_else(|| self.not_found(id))
    }

    pub fn entity_by_id(&self, id: &str) -> Option<Entity<'_>> {
        self.entity(self.snapshot.entity_with_id(id)?)
    }

    pub fn entity_at(&self, path: &str) -> Option<Entity<'_>> {
        self.entity(self.snapshot.file(path)?)
    }

    /// The entity with this id, if its file is still the one that the caller has read.
    pub fn entity_as_read(&self, id: &str, expected_hash: &str) -> Result<Entity<'_>, Refusal> {
        let mismatch = |message: String, id: EntityId, current: Option<ContentHash>| {
            let refusal = Refusal::new(Code::HashMismatch, message).with_detail("id", id);
            refusal.with_detail("current", &current).with_detail("is_stub", current.is_none())
        };
        let entity = self.entity_with_id(id).map_err(|not_found| match self.find(id) {
            Ok(stub @ Node::Stub(..)) if fold(&stub.id()) == fold(id) => {
                mismatch(format!("`{}` is a stub: it has no file", excerpt(id)), stub.id(), None)
                    .with_remedy("Write it with `create`, which adopts the links to it.")
            }
            _ => not_found,
        })?;
        entity.readable_text()?;
        match entity.hash() {
            Some(hash) if hash.eq_ignore_ascii_case(expected_hash.trim()) => Ok(entity),
            current => Err(mismatch(
                format!("`{}` has changed since it was read", entity.id()),
                entity.id(),
                current,
            )),
        }
    }

    /// The entity that `[[target]]` would open in a note at `path`.
    pub fn entity_linked(&self, path: &str, target: &str) -> Option<Entity<'_>> {
        self.entity(self.snapshot.resolve_from_path(path, target).file()?)
    }

    /// Those directly in a folder, given as a workspace path.
    pub fn entities_in(&self, folder: &str) -> Vec<Entity<'_>> {
        let files = self.snapshot.files_under(folder);
        let here = files.filter(|file| paths::folder_of(self.snapshot.path(*file)) == folder);
        here.filter_map(|file| self.entity(file)).collect()
    }
}
