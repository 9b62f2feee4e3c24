//! Where an entity stands in the hierarchy, and what an agent may want to do next.

use serde::Serialize;
use wikic_compiler::text::excerpt;

use crate::likeness::NameMatch;
use crate::view::{Entity, Namesake, Node, ReviewStatus, View};

/// What every answer about a `named` entity carries. Its `path` is untrusted.
#[derive(Clone, Serialize)]
pub(crate) struct Bearings {
    path: Vec<Step>,
    /// How many steps are missing from the middle of a very long path.
    #[serde(skip_serializing_if = "Option::is_none")]
    path_omitted: Option<usize>,
    next: Vec<Next>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Step {
    pub(crate) id: String,
    pub(crate) name: String,
    #[serde(rename = "type")]
    pub(crate) type_name: Option<String>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Next {
    tool: String,
    why: &'static str,
}

/// An entity that a name may mean.
#[derive(Clone, Serialize)]
pub(crate) struct Candidate {
    #[serde(flatten)]
    entity: Step,
    #[serde(rename = "match")]
    kind: NameMatch,
    score: f64,
    status: ReviewStatus,
    path: Vec<Step>,
}

/// A tool, and why to call it.
pub(crate) type Advice = (&'static str, &'static str);

pub(crate) const LOOK_BELOW: Advice = ("graph", "See what is under it.");
pub(crate) const READ: Advice = ("entity", "Read what is known about it.");
pub(crate) const RESOLVE_FIRST: Advice = ("resolve", "Look a name up before you create it.");

impl Bearings {
    pub(crate) fn new(view: &View<'_>, path: Vec<Step>, advice: &[Advice]) -> Bearings {
        let (path, omitted) = shortened(path);
        Bearings {
            path,
            path_omitted: Some(omitted).filter(|it| *it > 0),
            next: next(view, advice),
        }
    }

    /// Nothing unless the entity is `named`.
    pub(crate) fn of(view: &View<'_>, entity: Entity<'_>) -> Option<Bearings> {
        let advice = [LOOK_BELOW, RESOLVE_FIRST];
        entity.traits().named.then(|| Bearings::new(view, steps_to(view, Some(entity)), &advice))
    }

    /// Of an entity as a write is going to leave it.
    pub(crate) fn planned(view: &View<'_>, parent: Option<Entity<'_>>, own: Step) -> Bearings {
        let mut path = steps_to(view, parent);
        path.push(own);
        Bearings::new(view, path, &[RESOLVE_FIRST, LOOK_BELOW])
    }
}

impl Step {
    pub(crate) fn of(node: &Node<'_>) -> Step {
        let type_name = node.entity().and_then(|it| it.type_name()).map(|it| excerpt(it).into());
        Step { id: node.id(), name: node.short_title(), type_name }
    }
}

impl Candidate {
    pub(crate) fn of(view: &View<'_>, namesake: &Namesake<'_>) -> Candidate {
        Candidate {
            entity: Step::of(&Node::Entity(namesake.entity)),
            kind: namesake.kind,
            score: namesake.score,
            status: view.review(&namesake.entity).status,
            path: path_to(view, Some(namesake.entity)),
        }
    }
}

/// The root first.
pub(crate) fn steps_to(view: &View<'_>, entity: Option<Entity<'_>>) -> Vec<Step> {
    view.lineage(entity).into_iter().map(|it| Step::of(&Node::Entity(it))).collect()
}

/// Like `steps_to`, but short enough for an answer.
pub(crate) fn path_to(view: &View<'_>, entity: Option<Entity<'_>>) -> Vec<Step> {
    shortened(steps_to(view, entity)).0
}

/// Only tools that the caller is offered.
pub(crate) fn next(view: &View<'_>, advice: &[Advice]) -> Vec<Next> {
    let offered = advice.iter().filter(|(tool, _)| super::is_offered(view, tool));
    offered.map(|(tool, why)| Next { tool: view.caller().tool_name(tool), why }).collect()
}

fn shortened(mut path: Vec<Step>) -> (Vec<Step>, usize) {
    const KEPT_AT_EACH_END: usize = 32;
    let omitted = path.len().saturating_sub(2 * KEPT_AT_EACH_END);
    if omitted > 0 {
        path.drain(KEPT_AT_EACH_END..KEPT_AT_EACH_END + omitted);
    }
    (path, omitted)
}
