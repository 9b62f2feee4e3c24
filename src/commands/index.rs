use std::process::ExitCode;

use wikic_engine::access::Caller;

use super::Context;
use crate::failure::{Failure, Outcome};
use crate::output;
use crate::progress_bar::with_progress_bar;

/// Build the search index now, so that the first search need not
///
/// With `semantic = true`, it also downloads the model and embeds every passage. An interrupted run
/// goes on where it stopped.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(context: &Context, _args: Args) -> Outcome {
    let engine = context.engine()?;
    let summary =
        with_progress_bar(|progress| engine.update_index(&Caller::local_person(), progress))?;
    if let Some(error) = summary.cache_error {
        let message = format!("cannot save the index in local state: {error}");
        return Err(Failure::new(message, "search works without it, but indexes anew each time"));
    }
    let (entities, indexed) = (output::counted(summary.entities, "note"), summary.indexed);
    output::to_stdout(|out| writeln!(out, "{entities} in the index, {indexed} new or changed"))?;
    let embedded =
        with_progress_bar(|progress| engine.embed_all(&Caller::local_person(), progress))?;
    let help = "search goes by words alone until that is mended, or `model` under `[search]` names another";
    if let Some(summary) = embedded.map_err(|problem| Failure::new(problem, help))? {
        let (passages, embedded) = (output::counted(summary.passages, "passage"), summary.embedded);
        output::to_stdout(|out| {
            writeln!(out, "{passages} with a vector, {embedded} new or changed")
        })?;
    }
    Ok(ExitCode::SUCCESS)
}
