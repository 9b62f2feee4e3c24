use std::path::PathBuf;
use std::process::ExitCode;

use wikic_engine::access::Caller;
use wikic_review::{Decision, DecisionOptions, Target, decide};

use super::{Context, typed_paths};
use crate::failure::{Failure, Outcome};
use crate::output;

/// Move the text, fields and names of notes into another, point their links at it, and delete them
#[derive(clap::Args)]
pub struct Args {
    /// Each as a path, an id or link text
    #[arg(value_name = "NOTE", required = true)]
    notes: Vec<PathBuf>,
    /// The note that stays
    #[arg(long, value_name = "NOTE")]
    into: PathBuf,
    /// Print the changes as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let engine = context.engine()?;
    let target = |typed: &PathBuf| -> Result<Target, Failure> {
        Ok(Target { name: typed_paths::named(context, &engine, typed)?, hash: None })
    };
    let notes = args.notes.iter().map(target).collect::<Result<_, _>>()?;
    let decision = Decision::Absorb { notes, into: target(&args.into)? };
    let options = DecisionOptions { reason: None, is_dry_run: args.dry_run };
    let outcome = decide(&engine, &Caller::local_person(), &decision, &options)?;
    output::to_stdout(|out| output::review::write_outcome(out, &outcome))?;
    Ok(ExitCode::SUCCESS)
}
