//! The tree that the edges with the role `hierarchy` form.
//!
//! Archived entities are no part of it, and neither is what the caller may not read: an entity
//! whose parent is either looks like a root.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::graph::{TypedLink, typed_links};
use wikic_compiler::schema::{EntityType, Relationship, Role};
use wikic_compiler::syntax::{Document, Link};
use wikic_compiler::text::fold;
use wikic_compiler::{FileId, Snapshot};

use crate::view::{Entity, EntityIndex, Mem, View, is_active, links_with_role};

pub fn parent<'v>(view: &'v View<'_>, entity: &Entity<'_>) -> Option<Entity<'v>> {
    view.entity(parent_of(&view.snapshot, entity.file)?)
}

/// The parent that a link would give a note at `path`, which need not exist.
pub fn parent_by_link<'v>(view: &'v View<'_>, path: &str, link: &Link) -> Option<Entity<'v>> {
    view.entity(view.resolve_at(path, &link.target, link.syntax)?)
        .filter(|it| it.path() != path && !it.is_archived())
}

/// The way from the root to an entity, both included. A cycle is followed once.
pub(crate) fn way_to<'a>(view: &'a View<'_>, entity: Option<Entity<'a>>) -> Vec<Entity<'a>> {
    let mut seen = FxHashSet::default();
    let upward = std::iter::successors(entity, |it| parent(view, it));
    let mut lineage = Vec::from_iter(upward.take_while(|it| seen.insert(it.file)));
    lineage.reverse();
    lineage
}

/// Some of the children of an entity, or of the roots, by name; and how many there are in all.
pub fn children<'v>(
    view: &'v View<'_>,
    parent: Option<&Entity<'_>>,
    skipped: usize,
    count: usize,
) -> (Vec<Entity<'v>>, usize) {
    let tree = view.index::<Hierarchy>();
    let page = |files: &mut dyn Iterator<Item = FileId>| {
        files.skip(skipped).take(count).filter_map(|file| view.entity(file)).collect()
    };
    let Some(parent) = parent else {
        if view.is_restricted() {
            let roots = tree.roots_among(|file| view.may_read(file));
            return (page(&mut roots.iter().copied()), roots.len());
        }
        return (page(&mut tree.roots.values().copied()), tree.roots.len());
    };
    let Some(children) = tree.children.get(&parent.file) else { return (Vec::new(), 0) };
    if !view.is_restricted() {
        return (page(&mut children.values().copied()), children.len());
    }
    let mut readable = children.values().copied().filter(|file| view.may_read(*file));
    let total = readable.clone().count();
    (page(&mut readable), total)
}

/// An entity and all below it, each with how many levels further down it is.
pub fn subtree<'a>(view: &'a View<'_>, top: Entity<'a>) -> Vec<(Entity<'a>, usize)> {
    let tree = view.index::<Hierarchy>();
    let (mut found, mut next) = (vec![(top, 0)], 0);
    while let Some((entity, level)) = found.get(next).copied() {
        let children = tree.children.get(&entity.file).into_iter().flat_map(BTreeMap::values);
        // With one parent each, a cycle can only come back through the top.
        let children = children.filter(|file| **file != top.file);
        found.extend(children.filter_map(|file| Some((view.entity(*file)?, level + 1))));
        next += 1;
    }
    found
}

impl<'a> Mem<'a> {
    /// The relationship that gives a row from an entity of this type a role.
    pub fn relationship_for(
        &self,
        source: Option<&EntityType>,
        role: Role,
    ) -> Option<&'a Relationship> {
        let name = source.map(|it| it.name.as_str());
        let fitting = self.schemas.relationships_with_role(name, role);
        fitting.filter(|it| it.is_authorable()).find(|it| it.allows_source(name))
    }

    pub fn has_role(&self, role: Role) -> bool {
        let mut declared = self.schemas.schemas().iter().flat_map(|it| &it.relationships);
        declared.any(|it| it.role == Some(role))
    }

    /// The links of a note of this mem that name a parent.
    pub fn parent_links<'d>(
        &self,
        document: &'d Document,
        entity_type: Option<&'d EntityType>,
    ) -> Vec<TypedLink<'d>> {
        let name = entity_type.map(|it| it.name.as_str());
        let role = |link: &TypedLink| self.schemas.relationship(name, link.relationship)?.role;
        typed_links(document, entity_type).filter(|it| role(it) == Some(Role::Hierarchy)).collect()
    }
}

/// Where a schema allows several parents, the first one counts.
fn parent_of(snapshot: &Snapshot, file: FileId) -> Option<FileId> {
    let parent = links_with_role(snapshot, file, |role| role == Role::Hierarchy).next()?.1.file;
    is_active(snapshot, parent).then_some(parent)
}

#[derive(Default)]
pub(super) struct Hierarchy {
    members: FxHashMap<FileId, Member>,
    children: FxHashMap<FileId, Siblings>,
    /// Those without a parent that are `named` or have children.
    roots: Siblings,
}

pub(super) struct Member {
    order: Order,
    parent: Option<FileId>,
    is_named: bool,
}

/// The folded title, and the path.
type Order = (Arc<str>, Arc<str>);
type Siblings = BTreeMap<Order, FileId>;

impl Hierarchy {
    fn roots_among(&self, is_seen: impl Fn(FileId) -> bool) -> Vec<FileId> {
        let is_root = |file: FileId, member: &Member| {
            let mut children = self.children.get(&file).into_iter().flat_map(BTreeMap::values);
            !member.parent.is_some_and(&is_seen)
                && is_seen(file)
                && (member.is_named || children.any(|child| is_seen(*child)))
        };
        let roots = self.members.iter().filter(|(file, member)| is_root(**file, member));
        let roots = BTreeMap::from_iter(roots.map(|(file, member)| (&member.order, *file)));
        roots.into_values().collect()
    }

    fn update_root(&mut self, file: FileId) {
        let Some(member) = self.members.get(&file).filter(|it| it.parent.is_none()) else { return };
        match member.is_named || self.children.contains_key(&file) {
            true => self.roots.insert(member.order.clone(), file),
            false => self.roots.remove(&member.order),
        };
    }
}

impl EntityIndex for Hierarchy {
    type Facts = Member;
    const FOLLOWS_LINKS: bool = true;

    fn facts(snapshot: &Snapshot, file: FileId) -> Option<Member> {
        is_active(snapshot, file).then(|| Member {
            order: (fold(snapshot.title(file)).as_str().into(), snapshot.path(file).clone()),
            parent: parent_of(snapshot, file),
            is_named: snapshot.traits(file).named,
        })
    }

    fn targets(member: &Member) -> Vec<FileId> {
        Vec::from_iter(member.parent)
    }

    fn insert(&mut self, file: FileId, member: Member) {
        let parent = member.parent;
        if let Some(parent) = parent {
            self.children.entry(parent).or_default().insert(member.order.clone(), file);
        }
        self.members.insert(file, member);
        self.update_root(parent.unwrap_or(file));
    }

    fn remove(&mut self, file: FileId) {
        let Some(member) = self.members.remove(&file) else { return };
        self.roots.remove(&member.order);
        let Some(parent) = member.parent else { return };
        let siblings = self.children.entry(parent).or_default();
        siblings.remove(&member.order);
        if siblings.is_empty() {
            self.children.remove(&parent);
            self.update_root(parent);
        }
    }
}
