use std::process::ExitCode;

use serde_json::json;
use wikic_tools::reading::entity::{Entity, Read};

use super::Context;
use crate::failure::Outcome;
use crate::output::{self, answers};

/// Print an entity with the edges that start and end at it
#[derive(clap::Args)]
pub struct Args {
    /// An id, a path or link text
    id: String,

    /// Read as this principal of wikic.toml, within their grants
    #[arg(long = "as", value_name = "NAME")]
    principal: Option<String>,

    #[arg(long, value_enum, default_value_t)]
    format: answers::Format,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let (engine, caller) = (context.engine()?, context.reader(args.principal.as_deref())?);
    let arguments = json!({"id": args.id, "include": ["backlinks"], "token_budget": u32::MAX});
    let Read::Parts(entity) = wikic_tools::read::<Entity>(engine.for_tools(&caller), arguments)?
    else {
        unreachable!("no raw text was asked for");
    };
    let text = wikic_tools::entity_text(engine.for_tools(&caller), &entity.id).unwrap_or_default();
    output::to_stdout(|out| answers::write_entity(out, args.format, &entity, &text))?;
    Ok(ExitCode::SUCCESS)
}
