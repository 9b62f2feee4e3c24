//! What keeps a hierarchy of `named` entities free of duplicates, loops and endless depth.

use rustc_hash::FxHashMap;
use wikic_compiler::schema::Traits;
use wikic_compiler::text::excerpt;
use wikic_search::similarity::NameMatch;

use super::breadcrumbs::{Candidate, path_to};
use super::names::{Namesake, namesakes};
use super::tree::{parent, subtree, way_to};
use crate::plan::Plan;
use crate::refusal::{Code, Refusal};
use crate::view::{Entity, Mem, View};

const MAX_CANDIDATES: usize = 8;

/// The name and the parent that a write gives an entity.
pub struct Placement<'a> {
    pub view: &'a View<'a>,
    pub mem: Mem<'a>,
    /// `None` for a new entity.
    pub entity: Option<Entity<'a>>,
    pub title: &'a str,
    pub parent: Option<Entity<'a>>,
}

impl<'a> Placement<'a> {
    /// No other entity of the mem goes by this name, or by one a typo away.
    pub fn require_new_name(&self) -> Result<(), Refusal> {
        let found = self.others(self.title, NameMatch::Typo, |_| true);
        let Some(first) = found.first() else { return Ok(()) };
        let message = format!("`{}` looks like `{}`", excerpt(self.title), first.entity.id());
        Err(self.duplicate(message, &found).with_detail("can_force", self.siblings().is_empty()))
    }

    /// The part of the name check that `force` does not lift.
    pub fn require_no_twin(&self) -> Result<(), Refusal> {
        let found = self.siblings();
        let Some(twin) = found.first() else { return Ok(()) };
        let message = format!("`{}` has the same name and the same parent", twin.entity.id());
        Err(self
            .duplicate(message, &found)
            .with_detail("can_force", false)
            .with_remedy("Use that entity, or choose a name that tells the two apart."))
    }

    /// An alias that is another entity's name would leave `resolve` unable to choose.
    pub fn require_free_alias(&self, alias: &str) -> Result<(), Refusal> {
        let found = self.others(alias, NameMatch::Exact, |_| true);
        let Some(holder) = found.first() else { return Ok(()) };
        let message = format!("`{}` is the name of `{}`", excerpt(alias), holder.entity.id());
        Err(self.duplicate(message, &found).with_remedy(
            "If both are one thing, propose a link that says so, for a person to merge.",
        ))
    }

    pub fn require_no_cycle(&self) -> Result<(), Refusal> {
        let lineage = way_to(self.view, self.parent);
        let Some(entity) = self.entity.filter(|it| lineage.iter().any(|up| up.key() == it.key()))
        else {
            return Ok(());
        };
        let paths = [self.entity, self.parent].map(|it| path_to(self.view, it));
        Err(Refusal::new(Code::Cycle, format!("`{}` would be below itself", entity.id()))
            .with_detail("paths", paths)
            .with_detail("untrusted", ["paths"])
            .with_remedy("Choose a parent outside it, or move that parent out first."))
    }

    /// A root is at depth 1. Each entity of the subtree is held to the limit of its own type.
    pub fn require_depth(&self, traits: &Traits) -> Result<(), Refusal> {
        let own = way_to(self.view, self.parent).len() + 1;
        let subtree = self.entity.map(|it| subtree(self.view, it)).unwrap_or_default();
        let depths = subtree.iter().map(|(entity, level)| (own + level, entity.traits()));
        let too_deep =
            depths.chain([(own, traits)]).filter(|(depth, it)| it.named && *depth > it.max_depth);
        let Some((depth, traits)) = too_deep.max_by_key(|(depth, _)| *depth) else { return Ok(()) };
        let message =
            format!("that would reach level {depth}, and the limit is {}", traits.max_depth);
        Err(Refusal::new(Code::DepthLimit, message)
            .with_detail("depth", depth)
            .with_detail("max_depth", traits.max_depth)
            .with_detail("path", path_to(self.view, self.parent))
            .with_detail("untrusted", ["path"]))
    }

    fn siblings(&self) -> Vec<Namesake<'a>> {
        let own = self.parent.map(|it| it.key());
        let is_sibling = |other: &Entity<'_>| parent(self.view, other).map(|it| it.key()) == own;
        self.others(self.title, NameMatch::Exact, is_sibling)
    }

    fn others(
        &self,
        name: &str,
        loosest: NameMatch,
        is_wanted: impl Fn(&Entity<'_>) -> bool,
    ) -> Vec<Namesake<'a>> {
        let own = self.entity.map(|it| it.key());
        namesakes(self.view, name, loosest, MAX_CANDIDATES, |other| {
            other.mem().name == self.mem.name && Some(other.key()) != own && is_wanted(other)
        })
    }

    fn duplicate(&self, message: String, found: &[Namesake<'_>]) -> Refusal {
        let candidates = Vec::from_iter(found.iter().map(|it| Candidate::of(self.view, it)));
        Refusal::new(Code::DuplicateCandidate, message)
            .with_detail("candidates", candidates)
            .with_detail("untrusted", ["candidates"])
    }
}

/// The title and the parent's path of each active `named` entity that a plan touches, by its path.
/// Paths are those that the plan leaves.
pub(crate) struct Places(FxHashMap<String, (String, Option<String>)>);

impl Places {
    pub(crate) fn before(view: &View<'_>, plan: &Plan) -> Places {
        let moves = plan.files.iter().filter_map(|it| it.from.as_deref().zip(it.to.as_deref()));
        let moves: FxHashMap<&str, &str> = moves.collect();
        let later = |it: Entity<'_>| moves.get(it.path()).copied().unwrap_or(it.path()).to_owned();
        let entities = moves.keys().filter_map(|path| active_named(view, path));
        let place = |it: &Entity<'_>| (it.title().to_owned(), parent(view, it).map(later));
        Places(entities.map(|it| (later(it), place(&it))).collect())
    }

    /// The duplicate names and too deep nesting that the plan adds. `view` is the state after it.
    pub(crate) fn faults(&self, view: &View<'_>, plan: &Plan) -> Vec<Refusal> {
        let entities = plan.files.iter().filter_map(|file| active_named(view, file.to.as_ref()?));
        let fault = |entity: Entity<'_>| {
            let (title, parent) = (entity.title(), parent(view, &entity));
            let place = (title.to_owned(), parent.map(|it| it.path().to_owned()));
            if self.0.get(entity.path()) == Some(&place) {
                return None;
            }
            let placement =
                Placement { view, mem: entity.mem(), entity: Some(entity), title, parent };
            let depth = || placement.require_depth(entity.traits());
            let refusal = placement.require_no_twin().and_then(|()| depth()).err()?;
            let message = format!("`{}` cannot go there: {}", entity.id(), refusal.message);
            Some(
                Refusal { message, ..refusal }
                    .with_remedy("rename, move or merge one of them first"),
            )
        };
        entities.filter_map(fault).collect()
    }
}

fn active_named<'v>(view: &'v View<'_>, path: &str) -> Option<Entity<'v>> {
    view.entity_at(path).filter(|it| it.traits().named && !it.is_archived())
}
