//! The way from a root of the hierarchy to an entity.

use serde::Serialize;
use wikic_compiler::EntityId;
use wikic_compiler::text::excerpt;
use wikic_search::similarity::NameMatch;

use super::names::Namesake;
use super::tree::way_to;
use crate::approval::{self, ReviewStatus};
use crate::view::{Entity, Node, View};

#[derive(Clone, Serialize)]
pub struct Step {
    pub id: EntityId,
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: Option<String>,
}

/// An entity that a name may mean.
#[derive(Clone, Serialize)]
pub struct Candidate {
    #[serde(flatten)]
    entity: Step,
    #[serde(rename = "match")]
    kind: NameMatch,
    score: f64,
    status: ReviewStatus,
    path: Vec<Step>,
}

impl Step {
    pub fn of(node: &Node<'_>) -> Step {
        let type_name = node.entity().and_then(|it| it.type_name()).map(|it| excerpt(it).into());
        Step { id: node.id(), name: node.short_title(), type_name }
    }
}

impl Candidate {
    pub fn of(view: &View<'_>, namesake: &Namesake<'_>) -> Candidate {
        Candidate {
            entity: Step::of(&Node::Entity(namesake.entity)),
            kind: namesake.kind,
            score: namesake.score,
            status: approval::review(view, &namesake.entity).status,
            path: path_to(view, Some(namesake.entity)),
        }
    }
}

/// The root first.
pub fn steps_to(view: &View<'_>, entity: Option<Entity<'_>>) -> Vec<Step> {
    way_to(view, entity).into_iter().map(|it| Step::of(&Node::Entity(it))).collect()
}

/// Like `steps_to`, but short enough for an answer.
pub fn path_to(view: &View<'_>, entity: Option<Entity<'_>>) -> Vec<Step> {
    shortened(steps_to(view, entity)).0
}

pub fn shortened(mut path: Vec<Step>) -> (Vec<Step>, usize) {
    const KEPT_AT_EACH_END: usize = 32;
    let omitted = path.len().saturating_sub(2 * KEPT_AT_EACH_END);
    if omitted > 0 {
        path.drain(KEPT_AT_EACH_END..KEPT_AT_EACH_END + omitted);
    }
    (path, omitted)
}
