//! What other entities say about one: that it is outdated, doubted, borne out or resolved.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::Serialize;
use wikic_compiler::provenance::{SOURCES, VERIFIED};
use wikic_compiler::schema::Role;
use wikic_compiler::{FileId, Snapshot};

use crate::view::{Entity, EntityIndex, Node, Proposal, View, is_active, links_with_role};

#[derive(Default)]
pub struct Supersession<'a> {
    pub superseded_by: Vec<Entity<'a>>,
    /// Those at the other end of a contradiction, or of a supersession that is mutual or only proposed.
    pub contested_by: Vec<Entity<'a>>,
}

/// A figure to weigh a memory by. It is only shown; wikic does not use it.
#[derive(Serialize)]
pub struct Confidence {
    value: f64,
    base: f64,
    step: f64,
    supporting_edges: usize,
    sources: usize,
    confirmations: usize,
    against: usize,
    superseded: bool,
}

pub fn supersession<'v>(view: &'v View<'_>, entity: &Entity<'_>) -> Supersession<'v> {
    let roles = view.index::<Roles>();
    let superseded_by = readable_by_path(view, successors(view, &roles, entity.file));
    let incoming = roles.to(entity.file).iter().filter(|it| roles.disputes(it));
    let outgoing = roles.from(entity.file).iter().filter(|it| roles.disputes(it));
    let rivals = incoming.map(|it| it.from).chain(outgoing.map(|it| it.to));
    // Superseding or archiving one side settles a dispute.
    let is_current = |file: &FileId| is_current_in(view, &roles, *file);
    let contested_by =
        readable_by_path(view, rivals.filter(|it| is_current(it) && is_current(&entity.file)));
    Supersession { superseded_by, contested_by }
}

/// What supersedes an entity, what supersedes that, and so on.
pub fn all_successors<'v>(view: &'v View<'_>, entity: &Entity<'_>) -> Vec<Entity<'v>> {
    const MOST: usize = 256;
    let roles = view.index::<Roles>();
    let mut found = indexmap::IndexSet::from([entity.file]);
    let mut next = 0;
    while let Some(file) = found.get_index(next).copied().filter(|_| next < MOST) {
        found.extend(successors(view, &roles, file));
        next += 1;
    }
    found.into_iter().skip(1).filter_map(|file| view.entity(file)).collect()
}

pub fn confidence(view: &View<'_>, entity: &Entity<'_>) -> Confidence {
    const BASE: i64 = 80;
    const STEP: i64 = 5;
    const LOWEST: i64 = 10;
    let roles = view.index::<Roles>();
    let count_from = |is_counted: &dyn Fn(&RoleEdge) -> bool| {
        let edges = roles.to(entity.file).iter().filter(|it| is_counted(it));
        readable_by_path(
            view,
            edges.map(|it| it.from).filter(|it| is_current_in(view, &roles, *it)),
        )
        .len()
    };
    let supporting_edges = count_from(&|it| it.role == Role::Supports && !it.is_proposed);
    let against = count_from(&|it| roles.disputes(it));
    let listed = |key| entity.document().field(key).map_or(0, |it| it.items().len());
    let linked = view.snapshot.resolutions(entity.file).iter().filter_map(|it| it.file());
    let stored = readable_by_path(view, linked).iter().filter(|it| it.traits().raw).count();
    let (sources, confirmations) = (listed(SOURCES).max(stored), listed(VERIFIED));
    let superseded = successors(view, &roles, entity.file).next().is_some();
    let steps = (supporting_edges + sources + confirmations) as i64 - against as i64;
    let hundredths = if superseded { LOWEST } else { (BASE + STEP * steps).clamp(LOWEST, 100) };
    let [value, base, step] = [hundredths, BASE, STEP].map(|it| it as f64 / 100.0);
    Confidence { value, base, step, supporting_edges, sources, confirmations, against, superseded }
}

/// Whether the caller sees it, and it is neither archived nor superseded.
pub(super) fn is_current_in(view: &View<'_>, roles: &Roles, file: FileId) -> bool {
    view.may_read(file)
        && is_active(&view.snapshot, file)
        && successors(view, roles, file).next().is_none()
}

pub(super) fn successors<'r>(
    view: &'r View<'_>,
    roles: &'r Roles,
    file: FileId,
) -> impl Iterator<Item = FileId> + 'r {
    roles.successors(&view.snapshot, file).filter(|it| view.may_read(*it))
}

/// The readable ones, each once, by path.
fn readable_by_path<'v>(
    view: &'v View<'_>,
    files: impl Iterator<Item = FileId>,
) -> Vec<Entity<'v>> {
    let entities = files.filter_map(|file| view.entity(file));
    let mut by_path = IndexMap::<_, _>::from_iter(entities.map(|it| (it.path, it)));
    by_path.sort_unstable_keys();
    by_path.into_values().collect()
}

/// The edges that have a role other than `hierarchy`.
#[derive(Default)]
pub(super) struct Roles {
    outgoing: FxHashMap<FileId, Vec<RoleEdge>>,
    incoming: FxHashMap<FileId, Vec<RoleEdge>>,
}

#[derive(Clone, Copy)]
pub(super) struct RoleEdge {
    from: FileId,
    to: FileId,
    role: Role,
    is_proposed: bool,
    /// Whether `from` is not archived, which is slow to look up for each of many edges.
    is_active: bool,
}

impl Roles {
    /// Readable or not.
    pub(super) fn successors<'r>(
        &'r self,
        snapshot: &'r Snapshot,
        file: FileId,
    ) -> impl Iterator<Item = FileId> + 'r {
        // Archiving a successor withdraws it, unless that only made way for the next in the line.
        let stands = move |edge: &RoleEdge| {
            edge.is_active
                || !is_active(snapshot, file)
                || self.to(edge.from).iter().any(|it| self.supersedes(it))
        };
        self.to(file).iter().filter(move |it| self.supersedes(it) && stands(it)).map(|it| it.from)
    }

    /// The active entities that resolve it, readable or not.
    pub(super) fn resolvers(&self, file: FileId) -> impl Iterator<Item = FileId> {
        let edges = self.to(file).iter().filter(|it| it.role == Role::Resolves);
        edges.filter(|it| it.is_active && !it.is_proposed).map(|it| it.from)
    }

    pub(super) fn are_distinct(&self, one: FileId, other: FileId) -> bool {
        let says =
            |from, to| self.from(from).iter().any(|it| it.to == to && it.role == Role::Distinct);
        says(one, other) || says(other, one)
    }

    fn from(&self, file: FileId) -> &[RoleEdge] {
        self.outgoing.get(&file).map_or(&[], Vec::as_slice)
    }

    fn to(&self, file: FileId) -> &[RoleEdge] {
        self.incoming.get(&file).map_or(&[], Vec::as_slice)
    }

    fn supersedes(&self, edge: &RoleEdge) -> bool {
        let claims = |it: &RoleEdge| it.role == Role::Supersedes && !it.is_proposed;
        claims(edge) && !self.from(edge.to).iter().any(|back| back.to == edge.from && claims(back))
    }

    fn disputes(&self, edge: &RoleEdge) -> bool {
        edge.role == Role::Contradicts || (edge.role == Role::Supersedes && !self.supersedes(edge))
    }
}

impl EntityIndex for Roles {
    type Facts = Vec<RoleEdge>;
    const FOLLOWS_LINKS: bool = true;

    fn facts(snapshot: &Snapshot, from: FileId) -> Option<Vec<RoleEdge>> {
        let links = links_with_role(snapshot, from, |role| role != Role::Hierarchy);
        let edges = Vec::from_iter(links.map(|(role, target)| {
            let (to, rows) = (target.file, &snapshot.document(from).rows);
            let row = rows.binary_search_by_key(&target.link, |row| row.link as usize);
            let is_proposed =
                row.is_ok_and(|it| Proposal::of_row(snapshot.text(from), &rows[it]).is_some());
            RoleEdge { from, to, role, is_proposed, is_active: is_active(snapshot, from) }
        }));
        Some(edges).filter(|edges| !edges.is_empty())
    }

    fn targets(edges: &Vec<RoleEdge>) -> Vec<FileId> {
        edges.iter().map(|it| it.to).collect()
    }

    fn insert(&mut self, file: FileId, edges: Vec<RoleEdge>) {
        edges.iter().for_each(|edge| self.incoming.entry(edge.to).or_default().push(*edge));
        self.outgoing.insert(file, edges);
    }

    fn remove(&mut self, file: FileId) {
        for edge in self.outgoing.remove(&file).unwrap_or_default() {
            self.incoming.entry(edge.to).or_default().retain(|it| it.from != file);
        }
    }
}

/// What it supersedes, what that superseded, and so on.
pub fn predecessors<'v>(view: &'v View<'_>, entity: &Entity<'v>, most: usize) -> Vec<Entity<'v>> {
    let mut line = vec![*entity];
    let mut next = 0;
    while let Some(later) = line.get(next).copied().filter(|_| line.len() <= most) {
        let linked = view.edges_from(&Node::Entity(later)).into_iter();
        for earlier in linked.filter_map(|edge| edge.other.entity()) {
            let is_replaced =
                supersession(view, &earlier).superseded_by.iter().any(|it| it.file == later.file);
            if is_replaced && line.iter().all(|known| known.file != earlier.file) {
                line.push(earlier);
            }
        }
        next += 1;
    }
    line.split_off(1)
}
