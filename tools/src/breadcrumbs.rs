//! Where an entity stands in the hierarchy, and what an agent may want to do next.

use serde::Serialize;
use wikic_engine::hierarchy;
use wikic_engine::hierarchy::{Step, shortened, steps_to};
use wikic_engine::view::{Entity, View};

/// What every answer about a `named` entity carries. Its `path` is untrusted.
#[derive(Clone, Serialize)]
pub(crate) struct Breadcrumbs {
    path: Vec<Step>,
    /// How many steps are missing from the middle of a very long path.
    #[serde(skip_serializing_if = "Option::is_none")]
    path_omitted: Option<usize>,
    next: Vec<Next>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Next {
    tool: String,
    why: &'static str,
}

/// A tool, and why to call it.
pub(crate) type Advice = (&'static str, &'static str);

pub(crate) const LOOK_BELOW: Advice = ("graph", "See what is under it.");
pub(crate) const READ: Advice = ("entity", "Read what is known about it.");
pub(crate) const RESOLVE_FIRST: Advice = ("resolve", "Look a name up before you create it.");

impl Breadcrumbs {
    pub(crate) fn new(view: &View<'_>, path: Vec<Step>, advice: &[Advice]) -> Breadcrumbs {
        let (path, omitted) = shortened(path);
        Breadcrumbs {
            path,
            path_omitted: Some(omitted).filter(|it| *it > 0),
            next: next(view, advice),
        }
    }

    /// `None` unless the entity is `named`.
    pub(crate) fn of(view: &View<'_>, entity: Entity<'_>) -> Option<Breadcrumbs> {
        let advice = [LOOK_BELOW, RESOLVE_FIRST];
        entity.traits().named.then(|| Breadcrumbs::new(view, steps_to(view, Some(entity)), &advice))
    }

    /// Of an entity as a write is going to leave it.
    pub(crate) fn planned(view: &View<'_>, parent: Option<Entity<'_>>, own: Step) -> Breadcrumbs {
        let mut path = steps_to(view, parent);
        path.push(own);
        Breadcrumbs::new(view, path, &[RESOLVE_FIRST, LOOK_BELOW])
    }
}

/// Only tools that the caller is offered.
pub(crate) fn next(view: &View<'_>, advice: &[Advice]) -> Vec<Next> {
    let offered = advice.iter().filter(|(tool, _)| match *tool {
        "resolve" => hierarchy::has_named_types(view),
        "create" | "update" => !view.caller().is_read_only,
        _ => true,
    });
    offered.map(|(tool, why)| Next { tool: view.caller().tool_name(tool), why }).collect()
}
