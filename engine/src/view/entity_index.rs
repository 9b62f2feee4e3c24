//! Indexes to which each entity adds its own facts.

use std::convert::Infallible;
use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::graph::Target;
use wikic_compiler::schema::Role;
use wikic_compiler::{FileId, Snapshot};

use super::View;

/// An index of all entities, readable or not. What it gives has to pass through `View::entity`.
pub(crate) trait EntityIndex: Default + Send + Sync + 'static {
    /// What one entity adds.
    type Facts: Send;
    /// Whether the facts depend on where the entity's links lead.
    const FOLLOWS_LINKS: bool = false;

    fn facts(snapshot: &Snapshot, file: FileId) -> Option<Self::Facts>;
    /// The files whose change can outdate these facts, apart from the entity's own.
    fn targets(_facts: &Self::Facts) -> Vec<FileId> {
        Vec::new()
    }
    fn insert(&mut self, file: FileId, facts: Self::Facts);
    fn remove(&mut self, file: FileId);
}

#[derive(Default)]
pub(crate) struct Indexed<T> {
    index: T,
    /// Those with facts. A removed file can no longer be found by its path.
    files: FxHashMap<Arc<str>, FileId>,
    /// By the path of a target.
    dependants: FxHashMap<Arc<str>, Vec<FileId>>,
}

impl View<'_> {
    /// Not for a worker of the thread pool, which building needs, nor for a tentative workspace.
    pub(crate) fn index<T: EntityIndex>(&self) -> Arc<Indexed<T>> {
        let Ok(index) =
            self.indexes.derived.current(self.workspace, |index: &mut Indexed<T>, changed| {
                let outdated = match changed {
                    Some(paths) => index.outdated_by(&self.snapshot, paths),
                    None => self.snapshot.entities().collect(),
                };
                index.take_in(&self.snapshot, outdated);
                Ok::<_, Infallible>(())
            });
        index
    }
}

impl<T> Deref for Indexed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.index
    }
}

impl<T: EntityIndex> Indexed<T> {
    fn outdated_by(&mut self, snapshot: &Snapshot, paths: FxHashSet<&Arc<str>>) -> Vec<FileId> {
        let mut outdated = FxHashSet::default();
        for path in paths {
            outdated.extend(self.files.remove(path));
            outdated.extend(self.dependants.remove(path).unwrap_or_default());
            let Some(file) = snapshot.file(path).filter(|it| snapshot.is_entity(*it)) else {
                continue;
            };
            outdated.insert(file);
            if T::FOLLOWS_LINKS {
                outdated.extend(snapshot.possible_referrers(file));
            }
        }
        Vec::from_iter(outdated)
    }

    fn take_in(&mut self, snapshot: &Snapshot, files: Vec<FileId>) {
        // Bounds the memory that facts take while they wait to be entered.
        const AT_ONCE: usize = 8192;
        let index = &mut self.index;
        files.iter().for_each(|file| index.remove(*file));
        for files in files.chunks(AT_ONCE) {
            let facts = snapshot.map_files(files, |snapshot, file| {
                Some((file, snapshot.is_entity(file).then(|| T::facts(snapshot, file))??))
            });
            for (file, facts) in facts.into_iter().flatten() {
                for target in T::targets(&facts) {
                    let known = self.dependants.entry(snapshot.path(target).clone()).or_default();
                    known.extend((known.last() != Some(&file)).then_some(file));
                }
                self.files.insert(snapshot.path(file).clone(), file);
                index.insert(file, facts);
            }
        }
    }
}

pub(crate) fn is_active(snapshot: &Snapshot, file: FileId) -> bool {
    !snapshot.summary(file).is_archived
}

/// The links of an entity to other entities whose relationship has a wanted role.
pub(crate) fn links_with_role<'a>(
    snapshot: &'a Snapshot,
    file: FileId,
    is_wanted: impl Fn(Role) -> bool,
) -> impl Iterator<Item = (Role, Target<'a>)> {
    let (schemas, type_name) =
        (snapshot.schemas(snapshot.mem(file).id), snapshot.entity_type(file));
    snapshot.targets(file).into_iter().filter_map(move |target| {
        let role = schemas.relationship(type_name, target.relationship?)?.role?;
        let counts = is_wanted(role) && target.file != file && snapshot.is_entity(target.file);
        if counts { Some((role, target)) } else { None }
    })
}
