//! What is kept from one conversation to the next, by scope and kind.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use rustc_hash::FxHashMap;
use wikic_compiler::config::private_owner;
use wikic_compiler::provenance::{CREATED, MODIFIED, Stamp};
use wikic_compiler::schema::{EntityType, Role, has_memory_types, is_free_text, is_memory_type};
use wikic_compiler::syntax::Document;
use wikic_compiler::{FileId, Snapshot, paths};

use super::supersession::Roles;
use crate::view::{
    Distance, Entity, EntityIndex, Mem, ReadScope, View, filed_under, is_active, place_of,
};

/// Traits and roles decide it, never a type's name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// `one_per_scope`.
    Checkpoint,
    /// `binding`, and no private claim.
    Rule,
    /// `quoted`, private, and confirmed by nobody.
    Provisional,
    /// An open problem: it can be the target of a `resolves` edge, and has none.
    Problem,
    /// Any other free text.
    Note,
}

/// The first `count` current entities of a kind that a scope covers, and how many there are.
/// Rules go from the nearest scope outward, and all else from the newest, after the scope's own
/// checkpoint.
pub fn current<'v>(
    view: &'v View<'_>,
    kind: Kind,
    scope: Option<&ReadScope>,
    count: usize,
) -> (Vec<Entity<'v>>, usize) {
    let (memories, roles) = (view.index::<MemoriesByKind>(), view.index::<Roles>());
    let is_restricted = view.is_restricted();
    let is_readable = |file: FileId| !is_restricted || view.may_read(file);
    let stands = |file: FileId| {
        is_readable(file) && !roles.successors(&view.snapshot, file).any(is_readable)
    };
    let is_current = |file: FileId| match kind {
        // Only archiving ends a checkpoint, as `check` has it too.
        Kind::Checkpoint => view.may_read(file),
        Kind::Problem => stands(file) && !roles.resolvers(file).any(stands),
        _ => stands(file),
    };
    let covered = memories.by_kind.get(&kind).into_iter().flatten().filter_map(|(place, items)| {
        let from_top = || Some(Distance::Below(place.matches('/').count()));
        Some((scope.map_or_else(from_top, |it| it.distance_of(place))?, items))
    });
    // The nearest come first, so that an entity filed twice counts where it is nearest.
    let mut covered = Vec::from_iter(covered);
    covered.sort_by_key(|(distance, _)| *distance);
    let mut is_seen = vec![false; view.snapshot.file_id_limit()];
    let (mut found, mut total, mut last_kept) = (Vec::new(), 0, None);
    for (distance, items) in covered {
        for (file, (time, path)) in items {
            if !std::mem::replace(&mut is_seen[file.index()], true) && is_current(*file) {
                let distance = match kind {
                    Kind::Rule => distance,
                    Kind::Checkpoint if scope.is_some() => distance.min(Distance::Above(0)),
                    _ => Distance::Here,
                };
                let rank = (distance, Reverse(*time), &**path);
                total += 1;
                found.extend(last_kept.is_none_or(|last| rank < last).then_some((rank, *file)));
                // Keep only the best `count`, so that memory does not grow with the mem.
                if found.len() > count.saturating_mul(2) {
                    last_kept = Some(found.select_nth_unstable_by_key(count, |it| it.0).1.0);
                    found.truncate(count);
                }
            }
        }
    }
    found.sort_unstable_by_key(|(rank, _)| *rank);
    found.truncate(count);
    (found.into_iter().filter_map(|(_, file)| view.entity(file)).collect(), total)
}

/// The active checkpoints whose own scope is that of a workspace folder or one above it, the
/// nearest first, each with how many levels up it is.
pub fn checkpoints_over<'v>(
    view: &'v View<'_>,
    mem: Mem<'_>,
    folder: &str,
) -> Vec<(Entity<'v>, usize)> {
    let memories = view.index::<MemoriesByKind>();
    let own = place_of(mem.name, mem.relative(folder));
    let mut found = Vec::new();
    for (level, place) in paths::ancestors(&own).enumerate() {
        let items = memories.by_kind.get(&Kind::Checkpoint).and_then(|it| it.get(place));
        let files = items.into_iter().flat_map(FxHashMap::keys).copied();
        let own = files.filter(|file| memories.entries[file].1[0] == place);
        found.extend(own.filter_map(|file| Some((view.entity(file)?, level))));
    }
    found.sort_by_key(|(entity, level)| (*level, entity.path()));
    found
}

/// When a checkpoint became, or will become, overdue. One without a date never does.
pub fn due_date(view: &View<'_>, checkpoint: &Entity<'_>) -> Option<Timestamp> {
    let limit = view.snapshot.config().checkpoints.limit(checkpoint.traits().max_age)?;
    checkpoint.written_at()?.checked_add(limit).ok()
}

pub fn has_checkpoint_types(view: &View<'_>) -> bool {
    view.mems().any(|mem| mem.checkpoint_type().is_some())
}

pub fn keeps_memories(view: &View<'_>) -> bool {
    view.mems().any(|mem| mem.keeps_memories())
}

impl<'a> Mem<'a> {
    pub fn keeps_memories(&self) -> bool {
        has_memory_types(self.schemas)
    }

    /// The type of a memory that names none.
    pub fn note_type(&self) -> Option<&'a EntityType> {
        self.schemas.types().find(|it| is_memory_type(it))
    }

    pub fn checkpoint_type(&self) -> Option<&'a EntityType> {
        self.schemas.types().find(|it| it.traits.one_per_scope)
    }
}

impl Entity<'_> {
    pub fn written_at(&self) -> Option<Timestamp> {
        written_at(self.head())
    }
}

fn written_at(document: &Document) -> Option<Timestamp> {
    let provenance = document.provenance();
    let generated = provenance.generated().and_then(Stamp::at);
    // An agent can set `created_date`, and must not keep a checkpoint young by it.
    let made = [provenance.time(CREATED), generated].into_iter().flatten().min();
    made.or_else(|| provenance.time(MODIFIED))
}

#[derive(Default)]
pub(super) struct MemoriesByKind {
    /// Each entity's kind and its folded scopes, its own first.
    entries: FxHashMap<FileId, (Kind, Vec<String>)>,
    by_kind: BTreeMap<Kind, BTreeMap<String, FxHashMap<FileId, Dated>>>,
}

/// When it was written, and its path.
type Dated = (Option<Timestamp>, Arc<str>);

impl EntityIndex for MemoriesByKind {
    type Facts = (Kind, Vec<String>, Dated);

    fn facts(snapshot: &Snapshot, file: FileId) -> Option<Self::Facts> {
        let kind = kind_of(snapshot, file).filter(|_| is_active(snapshot, file))?;
        let path = snapshot.path(file);
        snapshot.data(file).without_keeping(|data| {
            let (_, head) = data.head();
            let places = filed_under(snapshot.mem(file), path, Some(head)).collect();
            Some((kind, places, (written_at(head), path.clone())))
        })
    }

    fn insert(&mut self, file: FileId, (kind, places, dated): Self::Facts) {
        let memories = self.by_kind.entry(kind).or_default();
        for place in &places {
            memories.entry(place.clone()).or_default().insert(file, dated.clone());
        }
        self.entries.insert(file, (kind, places));
    }

    fn remove(&mut self, file: FileId) {
        let Some((kind, places)) = self.entries.remove(&file) else { return };
        for place in places {
            self.by_kind.entry(kind).or_default().entry(place).or_default().remove(&file);
        }
    }
}

fn kind_of(snapshot: &Snapshot, file: FileId) -> Option<Kind> {
    let entity_type = snapshot.type_definition(file)?;
    let (traits, schemas) = (&entity_type.traits, snapshot.schemas(snapshot.mem(file).id));
    let is_problem = || {
        let declared = schemas.schemas().iter().flat_map(|it| &it.relationships);
        declared
            .filter(|it| it.role == Some(Role::Resolves))
            .any(|it| it.to.contains(&entity_type.name))
    };
    let is_claim = traits.quoted
        && private_owner(snapshot.path(file)).is_some()
        && !snapshot.head(file).provenance().is_persons_work();
    match () {
        _ if traits.one_per_scope => Some(Kind::Checkpoint),
        _ if is_claim => Some(Kind::Provisional),
        _ if traits.binding => Some(Kind::Rule),
        _ if is_problem() => Some(Kind::Problem),
        _ => (is_free_text(entity_type) && has_memory_types(schemas)).then_some(Kind::Note),
    }
}
