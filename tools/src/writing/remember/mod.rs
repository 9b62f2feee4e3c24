//! `remember`: a few memories and the edges between them, all or nothing.

mod ack;
mod batch;

use ack::{Ack, Record, with_rejections};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use wikic_compiler::Scope;
use wikic_engine::refusal::Refusal;
use wikic_engine::view::View;
use wikic_engine::{ToolContext, memory};

use super::{Terms, Written};
use crate::list::List;
use crate::tool::{Effect, Tool, WriteTool};

pub(crate) struct Remember;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// One thing to a memory.
    #[schemars(length(min = 1, max = 5))]
    memories: Vec<Memory>,
    /// Each end is a draft key or an existing id.
    #[serde(default)]
    #[schemars(length(max = 100))]
    edges: Vec<Edge>,
    /// Makes a retry safe: a repeat writes nothing.
    #[schemars(length(min = 1, max = 200))]
    batch_id: Option<String>,
    /// From `schema`. The batch is refused if the schema has changed since.
    schema_fingerprint: Option<String>,
    #[serde(flatten)]
    terms: Terms,
}

// Takes any keys and any words, so that their faults are named together with all others.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("additionalProperties" = {}))]
struct Memory {
    /// Its name in `edges`.
    draft_key: Option<String>,
    /// A free-text type from `schema`.
    #[serde(rename = "type")]
    type_name: Option<String>,
    /// Required. The fact itself, in one line.
    #[serde(default)]
    title: String,
    /// Required. Markdown.
    #[serde(default)]
    content: String,
    /// Words to find it by.
    tags: Option<List>,
    /// `mem/folder`.
    scope: Option<Scope>,
    /// More scopes whose reads should find it.
    also: Option<List>,
    /// `private`, `project` (the default), `team` or `org`.
    visibility: Option<String>,
    #[serde(flatten)]
    #[schemars(skip)]
    unknown: Map<String, Value>,
}

#[derive(Deserialize, JsonSchema)]
struct Edge {
    /// The source.
    pub from: String,
    /// The relationship.
    #[serde(rename = "type")]
    pub rel_type: String,
    /// The target.
    pub to: String,
}

impl Tool for Remember {
    const NAME: &str = "remember";
    const DESCRIPTION: &str = "Records up to five lasting memories with their edges, all or none. \
        `similar_to` names near-duplicates: check with `dry_run`, and supersede what is outdated.";
    type Arguments = Arguments;
    type Answer = Written<Ack>;

    fn is_served(view: &View<'_>) -> bool {
        view.mems().any(|mem| mem.note_type().is_some())
    }
}

impl WriteTool for Remember {
    const EFFECT: Effect = Effect::Adds { is_idempotent: false };

    fn run(context: ToolContext<'_>, arguments: Arguments) -> Result<Written<Ack>, Refusal> {
        let ends = arguments.edges.iter().flat_map(|it| [it.from.as_str(), it.to.as_str()]);
        let request = arguments.terms.request(Self::NAME, ends);
        let session = request.session.unwrap_or(&context.caller.session);
        context.read(|view| {
            memory::prepare_similar(view);
            Ok(())
        })?;
        let written = context.write(&request, |view, plan| {
            // Looked up under the lock, so that a retry cannot overtake the first call.
            if let Some(replay) =
                arguments.batch_id.as_deref().and_then(|id| Record::replay(view, id))
            {
                return Ok(replay);
            }
            let record = batch::plan(view, plan, &arguments, session)?;
            if let Some(id) = &arguments.batch_id {
                record.keep(plan, id);
            }
            Ok(record.ack(view, request.is_dry_run))
        });
        let ((subject, mut ack), mut receipt) = written.map_err(with_rejections)?;
        ack.complete(&mut receipt);
        Ok(Written::from(((subject, ack), receipt)))
    }
}
