//! `archive`: out of search, and still a file.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_compiler::provenance::{ARCHIVED, ArchiveStamp, OWN};
use wikic_engine::ToolContext;
use wikic_engine::approval::{self, ReviewStatus};
use wikic_engine::plan::Plan;
use wikic_engine::refusal::Refusal;
use wikic_engine::view::{Entity, View};

use super::draft::Draft;
use super::{Subject, Terms, Written};
use crate::tool::{Effect, Tool, WriteTool};

pub(crate) struct Archive;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// The exact id.
    id: String,
    /// The `_hash` from your last read of it, to be sure of what you archive.
    expected_hash: Option<String>,
    #[serde(flatten)]
    terms: Terms,
}

#[derive(Serialize)]
pub(crate) struct Archived {
    /// `archived`, or `unchanged` if it was already.
    effect: &'static str,
}

impl Tool for Archive {
    const NAME: &str = "archive";
    const DESCRIPTION: &str = "Hides an outdated entity from search and keeps its file. Only for checkpoints, \
        and for what no person wrote, confirmed or has yet to review.";
    type Arguments = Arguments;
    type Answer = Written<Archived>;
}

impl WriteTool for Archive {
    const EFFECT: Effect = Effect::Changes { is_idempotent: true };

    fn run(context: ToolContext<'_>, arguments: Arguments) -> Result<Written<Archived>, Refusal> {
        let request = arguments.terms.request(Self::NAME, [arguments.id.as_str()]);
        let written = context.write(&request, |view, plan| {
            let entity = match &arguments.expected_hash {
                Some(hash) => view.entity_as_read(&arguments.id, hash)?,
                None => view.entity_with_id(&arguments.id)?,
            };
            let cause = match approval::review(view, &entity).status {
                _ if entity.traits().one_per_scope || entity.is_archived() => None,
                ReviewStatus::Auto => None,
                ReviewStatus::Confirmed => Some("is a person's work"),
                ReviewStatus::Unconfirmed => Some("waits for a person"),
            };
            if let Some(cause) = cause {
                let message = format!("`{}` {cause}, so only a person can archive it", entity.id());
                return Err(approval::person_required(view, &entity, message));
            }
            plan.summary = format!("Archive {}", entity.path());
            let effect = if entity.is_archived() { "unchanged" } else { "archived" };
            Ok((archive(view, plan, entity, request.reason, None)?, Archived { effect }))
        });
        written.map(Written::from)
    }
}

/// Whether the caller may archive it is for the tool to decide.
pub(crate) fn archive<'a>(
    view: &'a View<'a>,
    plan: &mut Plan,
    entity: Entity<'a>,
    reason: Option<&str>,
    successor: Option<&str>,
) -> Result<Subject, Refusal> {
    let mut draft = Draft::of(view, plan, entity)?;
    if !entity.is_archived() {
        let stamp =
            ArchiveStamp { by: &view.caller().credit(), at: &plan.stamp(), reason, successor };
        let stamp = serde_json::to_value(stamp).ok();
        match plan.document_of(&entity).provenance().own_with(ARCHIVED, stamp) {
            Some(stamps) => _ = draft.stamp(OWN, &stamps),
            None => draft.fault("id", "names an entity whose `wikic` key holds a person's data"),
        }
    }
    Ok(draft.finish(plan))
}
