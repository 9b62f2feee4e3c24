//! Scopes: where an entity is filed, as `<mem>/<folder>`.

use schemars::JsonSchema;
use serde::Deserialize;
use wikic_compiler::provenance::ALSO;
use wikic_compiler::schema::has_memory_types;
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
#[derive(PartialEq)]
pub struct ReadScope {
    /// Each as `place_of` gives it. A folder without its mem's name may be meant in two mems.
    places: Vec<String>,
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
        let scope = scope.filter(|it| !it.trim().is_empty())?;
        let spellings = [Some(scope.clone()), self.memory_scope(Some(scope))].into_iter().flatten();
        let places = spellings.filter_map(|scope| {
            let (mem, folder) = self.split_scope(&scope);
            Some(place_of(mem?.name, &folder))
        });
        let mut places = Vec::from_iter(places);
        places.dedup();
        Some(ReadScope { places, reach: reach.unwrap_or_default() })
    }

    /// The mem that a scope names, or else the main one, and the rest of the scope.
    pub fn split_scope(&self, scope: &Scope) -> (Option<Mem<'_>>, String) {
        let segments = Vec::from_iter(scope.segments());
        match self.mem_named_by(scope) {
            Some(mem) => (Some(mem), segments[1..].join("/")),
            None => (self.main_mem(), segments.join("/")),
        }
    }

    /// The scope that is meant for a memory. With none, that is the only mem that keeps memories.
    /// Where there is a main mem, a folder alone is one in that mem of memories.
    pub fn memory_scope(&self, scope: Option<&Scope>) -> Option<Scope> {
        let keeping = Vec::from_iter(self.mems().filter(|it| has_memory_types(it.schemas)));
        let [memory] = keeping[..] else { return scope.cloned() };
        let Some(scope) = scope else { return Some(memory.name.into()) };
        let is_absolute = scope.trim().starts_with(['/', '\\']);
        if is_absolute || self.mem_named_by(scope).is_some() || self.main_mem().is_none() {
            return Some(scope.clone());
        }
        Some(format!("{}/{scope}", memory.name).as_str().into())
    }

    /// The scope that is meant for a new entity, which is a memory if only such mems have its type.
    pub fn scope_for_type(&self, scope: Option<&Scope>, type_name: Option<&str>) -> Option<Scope> {
        let declares =
            |mem: &Mem<'_>| type_name.is_some_and(|it| mem.schemas.entity_type(it).is_some());
        let mut declaring = self.mems().filter(declares).peekable();
        if declaring.peek().is_some() && declaring.all(|mem| has_memory_types(mem.schemas)) {
            return self.memory_scope(scope);
        }
        scope.cloned()
    }

    fn mem_named_by(&self, scope: &Scope) -> Option<Mem<'_>> {
        let first = scope.segments().next()?;
        let exact = self.mems().find(|mem| fold(mem.name) == fold(first));
        exact.or_else(|| self.mems().find(|mem| folder_key(mem.name) == folder_key(first)))
    }

    /// The one that a scope need not name: the only mem, or the one at the workspace's root whose
    /// only neighbour is there for memories.
    fn main_mem(&self) -> Option<Mem<'_>> {
        let mut mems = Vec::from_iter(self.mems());
        mems.sort_by_key(|mem| mem.config.path.len());
        match mems[..] {
            [only] => Some(only),
            [root, other] => {
                let is_main = root.config.path.is_empty()
                    && !has_memory_types(root.schemas)
                    && has_memory_types(other.schemas);
                is_main.then_some(root)
            }
            _ => None,
        }
    }
}

/// The form in which the folders of scopes are compared: `My App` is `my-app`.
pub(crate) fn folder_key(folder: &str) -> String {
    let folded = fold(folder);
    if !folded.contains(char::is_whitespace) {
        return folded.into();
    }
    let names = folded.split('/').map(|name| Vec::from_iter(name.split_whitespace()).join("-"));
    Vec::from_iter(names).join("/")
}

/// A mem and one of its folders, in the form in which they are compared.
pub(crate) fn place_of(mem: &str, folder: &str) -> String {
    paths::join(&fold(mem), &folder_key(folder))
}

impl ReadScope {
    pub fn covers(&self, entity: &Entity<'_>) -> bool {
        let head = if entity.data.summary().has_also_stamps { Some(entity.head()) } else { None };
        let mut places = filed_under(entity.mem.config, entity.path, head);
        places.any(|place| self.distance_of(&place).is_some())
    }

    /// `None` if the read does not cover that place.
    pub(crate) fn distance_of(&self, place: &str) -> Option<Distance> {
        self.places.iter().filter_map(|own| self.distance_between(own, place)).min()
    }

    fn distance_between(&self, own: &str, place: &str) -> Option<Distance> {
        let levels = |rest: &str| rest.split('/').count();
        if place == own {
            return Some(Distance::Here);
        }
        if let Some(rest) = paths::strip_folder(place, own) {
            return matches!(self.reach, Reach::Both | Reach::Down)
                .then(|| Distance::Below(levels(rest)));
        }
        let rest = paths::strip_folder(own, place)?;
        matches!(self.reach, Reach::Both | Reach::Up).then(|| Distance::Above(levels(rest)))
    }
}

/// The places of the note at a workspace path: its own, and then those under `wikic.also`,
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
    [own].into_iter().chain(also).map(|(mem, folder)| place_of(mem, folder))
}
