//! The `named` entities that a name may mean.

use std::sync::Arc;

use wikic_compiler::{FileId, Snapshot};
use wikic_search::similarity::{Name, NameIndex, NameMatch};

use crate::view::{Entity, EntityIndex, View, is_active};

pub struct Namesake<'a> {
    pub entity: Entity<'a>,
    pub kind: NameMatch,
    pub(crate) score: f64,
}

/// The best `count` that are wanted and match at least as surely as `loosest`.
pub fn namesakes<'v>(
    view: &'v View<'_>,
    name: &str,
    loosest: NameMatch,
    count: usize,
    is_wanted: impl Fn(&Entity<'_>) -> bool,
) -> Vec<Namesake<'v>> {
    let index = view.index::<NameIndex>();
    let found = index.matches(&Name::new(name), loosest).filter_map(|(file, kind, score)| {
        Some(Namesake { entity: view.entity(file).filter(&is_wanted)?, kind, score })
    });
    found.take(count).collect()
}

pub fn has_named_types(view: &View<'_>) -> bool {
    view.mems().flat_map(|mem| mem.schemas.types()).any(|it| it.traits.named)
}

impl EntityIndex for NameIndex {
    type Facts = (Arc<str>, Vec<Name>);

    fn facts(snapshot: &Snapshot, file: FileId) -> Option<Self::Facts> {
        if !snapshot.traits(file).named || !is_active(snapshot, file) {
            return None;
        }
        let aliases = snapshot.exports(file).aliases.iter().map(|it| it.as_str());
        let names = [snapshot.title(file)].into_iter().chain(aliases);
        Some((snapshot.path(file).clone(), names.map(Name::new).collect()))
    }

    fn insert(&mut self, file: FileId, (path, names): Self::Facts) {
        NameIndex::insert(self, file, &path, names);
    }

    fn remove(&mut self, file: FileId) {
        NameIndex::remove(self, file);
    }
}
