//! The `named` entities that a name may mean.

use std::sync::Arc;

use wikic_compiler::{FileId, Snapshot};

use super::derived::{Derived, is_active};
use super::{Entity, View};
use crate::likeness::{Name, NameIndex, NameMatch};

pub(crate) struct Namesake<'a> {
    pub(crate) entity: Entity<'a>,
    pub(crate) kind: NameMatch,
    pub(crate) score: f64,
}

impl View<'_> {
    /// The best `count` that are wanted and match at least as surely as `loosest`.
    pub(crate) fn namesakes(
        &self,
        name: &str,
        loosest: NameMatch,
        count: usize,
        is_wanted: impl Fn(&Entity<'_>) -> bool,
    ) -> Vec<Namesake<'_>> {
        let index = self.derived(&self.indexes.derived.names);
        let found = index.matches(&Name::new(name), loosest).filter_map(|(file, kind, score)| {
            Some(Namesake { entity: self.entity(file).filter(&is_wanted)?, kind, score })
        });
        found.take(count).collect()
    }

    pub(crate) fn has_named_types(&self) -> bool {
        self.mems().flat_map(|mem| mem.schemas.types()).any(|it| it.traits.named)
    }
}

impl Derived for NameIndex {
    type Facts = (Arc<str>, Vec<Name>);

    fn facts(snapshot: &Snapshot, file: FileId) -> Option<Self::Facts> {
        if !snapshot.traits(file).named || !is_active(snapshot, file) {
            return None;
        }
        let names = [snapshot.title(file)].into_iter().chain(snapshot.document(file).aliases());
        Some((snapshot.path(file).clone(), names.map(Name::new).collect()))
    }

    fn insert(&mut self, file: FileId, (path, names): Self::Facts) {
        NameIndex::insert(self, file, &path, names);
    }

    fn remove(&mut self, file: FileId) {
        NameIndex::remove(self, file);
    }
}
