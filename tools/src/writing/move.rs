//! `move`: another parent for an entity and all below it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_compiler::schema::Role;
use wikic_engine::ToolContext;
use wikic_engine::hierarchy::{self, Placement, Step, path_to};
use wikic_engine::plan::Plan;
use wikic_engine::refusal::Refusal;
use wikic_engine::view::{Node, View};

use super::draft::Draft;
use super::{Subject, Terms, Written};
use crate::breadcrumbs::Breadcrumbs;
use crate::tool::{Effect, Tool, WriteTool};

pub(crate) struct Move;

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("required" = ["id", "parent"]))]
pub(crate) struct Arguments {
    /// The exact id.
    id: String,
    /// The id of the new parent. Empty or null makes it a root.
    parent: Option<String>,
    #[serde(flatten)]
    terms: Terms,
}

impl Arguments {
    /// A client that keeps to the announced type cannot send null.
    fn parent(&self) -> Option<&str> {
        self.parent.as_deref().filter(|id| !id.trim().is_empty())
    }
}

#[derive(Serialize)]
pub(crate) struct Moved {
    previous_path: Vec<Step>,
    /// The entity and all below it.
    subtree_size: usize,
}

impl Tool for Move {
    const NAME: &str = "move";
    const DESCRIPTION: &str = "Puts an entity, with all below it, under another parent. Ids and \
        folders stay. Show the person both paths first: `dry_run` gives them.";
    type Arguments = Arguments;
    type Answer = Written<Moved>;

    fn is_served(view: &View<'_>) -> bool {
        view.mems().any(|mem| mem.has_role(Role::Hierarchy))
    }
}

impl WriteTool for Move {
    const EFFECT: Effect = Effect::Changes { is_idempotent: true };

    fn run(context: ToolContext<'_>, arguments: Arguments) -> Result<Written<Moved>, Refusal> {
        let rereads = [arguments.id.as_str()].into_iter().chain(arguments.parent());
        let request = arguments.terms.request(Self::NAME, rereads);
        let mut written =
            Written::from(context.write(&request, |view, plan| plan_move(view, plan, &arguments))?);
        written.untrusted.push("previous_path");
        Ok(written)
    }
}

fn plan_move(
    view: &View<'_>,
    plan: &mut Plan,
    arguments: &Arguments,
) -> Result<(Subject, Moved), Refusal> {
    let entity = view.entity_with_id(&arguments.id)?;
    let parent = arguments.parent().map(|id| view.entity_with_id(id)).transpose()?;
    let (mem, title) = (entity.mem(), entity.title());
    Placement { view, mem, entity: Some(entity), title, parent }.require_no_cycle()?;

    let mut draft = Draft::of(view, plan, entity)?;
    draft.set_parent("parent", parent);
    plan.summary = match parent {
        Some(parent) => format!("Move {} under {}", entity.path(), parent.path()),
        None => format!("Move {} to the top", entity.path()),
    };
    let breadcrumbs = Some(Breadcrumbs::planned(view, parent, Step::of(&Node::Entity(entity))));
    let moved = Moved {
        previous_path: path_to(view, Some(entity)),
        subtree_size: hierarchy::subtree(view, entity).len(),
    };
    Ok((Subject { breadcrumbs, ..draft.finish(plan) }, moved))
}
