//! `remember`: a few memories and the edges between them, all or nothing.

mod ack;
mod arguments;
mod batch;

use ack::{Ack, Record, with_rejections};
pub(crate) use arguments::Arguments;
use wikic_engine::refusal::Refusal;
use wikic_engine::view::View;
use wikic_engine::{ToolContext, memory};

use super::Written;
use crate::tool::{Effect, Tool, WriteTool};

pub(crate) struct Remember;

// Takes any keys and any words, so that their faults are named together with all others.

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
