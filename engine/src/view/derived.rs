//! Indexes that are built on first use, and then follow the workspace file by file.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::graph::typed_links;
use wikic_compiler::schema::Role;
use wikic_compiler::syntax::Row;
use wikic_compiler::{FileId, Snapshot};

use super::View;
use super::hierarchy::Hierarchy;
use super::shelves::Shelves;
use super::similar::EqualValues;
use super::standing::Roles;
use crate::likeness::{NameIndex, TextIndex};

#[derive(Default)]
pub(super) struct DerivedIndexes {
    pub(super) names: Lazy<NameIndex>,
    pub(super) hierarchy: Lazy<Hierarchy>,
    pub(super) roles: Lazy<Roles>,
    pub(super) shelves: Lazy<Shelves>,
    pub(super) texts: Lazy<TextIndex>,
    pub(super) equal_values: Lazy<EqualValues>,
}

/// An index of all entities, readable or not. What it gives has to pass through `View::entity`.
pub(super) trait Derived: Default {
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
pub(super) struct Lazy<T>(Mutex<Option<State<T>>>);

struct State<T> {
    index: Arc<T>,
    revision: u64,
    /// Those with facts. A removed file can no longer be found by its path.
    files: FxHashMap<Arc<str>, FileId>,
    /// By the path of a target.
    dependants: FxHashMap<Arc<str>, Vec<FileId>>,
}

impl View<'_> {
    /// Not for a worker of the thread pool, which building needs, nor for a plan under trial.
    pub(super) fn derived<T: Derived>(&self, lazy: &Lazy<T>) -> Arc<T> {
        let (mut shared, revision) = (lazy.0.lock(), self.workspace.revision());
        // Taken out, so that a failure half-way leaves an index that starts afresh.
        let caught_up = shared.take().and_then(|mut state| {
            if state.revision != revision {
                let paths = self.workspace.changed_since(state.revision)?;
                let outdated = state.outdated_by(&self.snapshot, paths.collect());
                state.take_in(&self.snapshot, outdated)?;
            }
            Some(state)
        });
        let state = caught_up.unwrap_or_else(|| {
            let (index, files, dependants) = Default::default();
            let mut state = State { index, revision, files, dependants };
            state.take_in(&self.snapshot, self.snapshot.entities().collect());
            state
        });
        shared.insert(State { revision, ..state }).index.clone()
    }
}

impl DerivedIndexes {
    pub(super) fn reset(&self) {
        let DerivedIndexes { names, hierarchy, roles, shelves, texts, equal_values } = self;
        *names.0.lock() = None;
        *hierarchy.0.lock() = None;
        *roles.0.lock() = None;
        *shelves.0.lock() = None;
        *texts.0.lock() = None;
        *equal_values.0.lock() = None;
    }
}

impl<T: Derived> State<T> {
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

    /// `None` if somebody still reads the index, which no view outlasting a change can do.
    fn take_in(&mut self, snapshot: &Snapshot, files: Vec<FileId>) -> Option<()> {
        // Bounds the memory that facts take while they wait to be entered.
        const AT_ONCE: usize = 8192;
        let index = Arc::get_mut(&mut self.index)?;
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
        Some(())
    }
}

pub(super) fn is_active(snapshot: &Snapshot, file: FileId) -> bool {
    !snapshot.document(file).is_archived()
}

/// The links of an entity to other entities whose relationship has a wanted role, with their rows.
pub(super) fn links_with_role<'a>(
    snapshot: &'a Snapshot,
    file: FileId,
    is_wanted: impl Fn(Role) -> bool,
) -> impl Iterator<Item = (Role, FileId, Option<&'a Row>)> {
    let document = snapshot.document(file);
    typed_links(document, snapshot.type_definition(file)).filter_map(move |typed| {
        let role = snapshot.relationship(file, typed.relationship)?.role;
        let (role, link) = (role.filter(|it| is_wanted(*it))?, &document.links[typed.link]);
        let target = snapshot.resolve(file, &link.target, link.syntax).file()?;
        (target != file && snapshot.is_entity(target)).then_some((role, target, typed.row))
    })
}
