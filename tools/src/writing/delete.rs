//! `delete`: a note's file goes, and its text stays in the record.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_engine::ToolContext;
use wikic_engine::refusal::Refusal;
use wikic_engine::removal::{self, BrokenLink};
use wikic_engine::write::Request;

use super::{Subject, Terms, Written};
use crate::tool::{Effect, Tool, WriteTool};

const MAX_LISTED: usize = 100;

pub(crate) struct Delete;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// The exact id.
    id: String,
    /// Its last `_hash`.
    expected_hash: String,
    #[serde(flatten)]
    terms: Terms,
}

#[derive(Serialize)]
pub(crate) struct Deleted {
    file_path: String,
    broken_links: Vec<BrokenLink>,
    /// How many more there are.
    #[serde(rename = "_omitted", skip_serializing_if = "Option::is_none")]
    omitted: Option<usize>,
}

impl Tool for Delete {
    const NAME: &str = "delete";
    const DESCRIPTION: &str = "Deletes a note, revertibly, and lists the links that this breaks. \
        Your own unconfirmed note goes at once; any other waits for a person.";
    type Arguments = Arguments;
    type Answer = Written<Deleted>;
}

impl WriteTool for Delete {
    const EFFECT: Effect = Effect::Changes { is_idempotent: false };

    fn run(context: ToolContext<'_>, arguments: Arguments) -> Result<Written<Deleted>, Refusal> {
        let request = Request { rereads_all: true, ..arguments.terms.request(Self::NAME, []) };
        let (deleted, mut receipt) = context.write(&request, |view, plan| {
            let entity = view.entity_as_read(&arguments.id, &arguments.expected_hash)?;
            let mut broken_links = removal::plan_for_tool(view, plan, &entity);
            let omitted = broken_links.len().checked_sub(MAX_LISTED).filter(|it| *it > 0);
            broken_links.truncate(MAX_LISTED);
            let mem_schema = entity.mem().schema_reference();
            let subject = Subject { id: entity.id(), hash: None, mem_schema, breadcrumbs: None };
            Ok((subject, Deleted { file_path: entity.path().into(), broken_links, omitted }))
        })?;
        receipt.drop_broken_links();
        Ok(Written::from((deleted, receipt)))
    }
}
