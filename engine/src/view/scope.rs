//! Scopes: where an entity is filed, as `<mem>/<folder>`.

use schemars::JsonSchema;
use serde::Deserialize;
use wikic_compiler::provenance::ALSO;
use wikic_compiler::syntax::{Document, Node};
use wikic_compiler::text::fold;
use wikic_compiler::{Scope, config, paths};

use super::View;
use super::entity::{Entity, Mem};

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    #[default]
    Both,
    Down,
    Up,
    Here,
}

/// The part of the workspace that a read covers.
pub struct ReadScope {
    /// The mem and then the folders, folded, with `/` between them.
    place: String,
    reach: Reach,
}

/// How many levels lie between a read's scope and an entity's. The order is that of relevance.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Distance {
    Here,
    Above(usize),
    Below(usize),
}

impl View<'_> {
    /// `None` means the whole workspace. A scope that does not exist is no fault, so that it
    /// cannot be told from one that the caller may not read.
    pub fn scope(&self, scope: Option<&Scope>, reach: Option<Reach>) -> Option<ReadScope> {
        let place = match self.split_scope(scope?) {
            (Some(mem), folder) => paths::join(mem.name, &folder),
            (None, whole) => whole,
        };
        Some(ReadScope { place: fold(&place).into(), reach: reach.unwrap_or_default() })
    }

    /// The mem that a scope names, or else the only one, and the rest of the scope.
    pub fn split_scope(&self, scope: &Scope) -> (Option<Mem<'_>>, String) {
        let (segments, mems) = (Vec::from_iter(scope.segments()), Vec::from_iter(self.mems()));
        let named =
            mems.iter().find(|mem| segments.first().is_some_and(|it| fold(it) == fold(mem.name)));
        match named {
            Some(mem) => (Some(*mem), segments[1..].join("/")),
            None => (mems.first().copied().filter(|_| mems.len() == 1), segments.join("/")),
        }
    }
}

impl ReadScope {
    pub fn covers(&self, entity: &Entity<'_>) -> bool {
        let mut places = filed_under(entity.mem.config, entity.path, Some(entity.document));
        places.any(|place| self.distance_of(&place).is_some())
    }

    /// `None` if the read does not cover that folded scope.
    pub(crate) fn distance_of(&self, place: &str) -> Option<Distance> {
        let levels = |rest: &str| rest.split('/').count();
        if place == self.place {
            return Some(Distance::Here);
        }
        if let Some(rest) = paths::strip_folder(place, &self.place) {
            return matches!(self.reach, Reach::Both | Reach::Down)
                .then(|| Distance::Below(levels(rest)));
        }
        let rest = paths::strip_folder(&self.place, place)?;
        matches!(self.reach, Reach::Both | Reach::Up).then(|| Distance::Above(levels(rest)))
    }
}

/// The folded scopes of the note at a workspace path: its own, and then those under `wikic.also`,
/// each a folder of its mem or `<mem>:<folder>`. A third party cannot file itself in another mem.
pub(crate) fn filed_under<'a>(
    mem: &'a config::Mem,
    path: &'a str,
    document: Option<&'a Document>,
) -> impl Iterator<Item = String> + use<'a> {
    let also = document.and_then(|it| it.provenance().own(ALSO)).map_or(&[][..], Node::items);
    let also =
        also.iter().filter_map(Node::text).map(|it| it.split_once(':').unwrap_or((&mem.name, it)));
    let also = also.filter(|it| it.0 == mem.name || mem.origin == config::Origin::FirstParty);
    let own = (mem.name.as_str(), paths::folder_of(mem.relative(path)));
    [own].into_iter().chain(also).map(|(mem, folder)| fold(&paths::join(mem, folder.trim())).into())
}
