use std::path::PathBuf;
use std::process::ExitCode;

use wikic_engine::access::Caller;
use wikic_engine::removal::BrokenLink;
use wikic_review::Outcome as Done;

use super::{Context, typed_paths};
use crate::failure::Outcome;
use crate::output::{self, counted, printable};

/// Delete notes, and list the links that this breaks. `wikic review revert` brings them back
#[derive(clap::Args)]
pub struct Args {
    /// Each as a path, an id or link text
    #[arg(value_name = "NOTE", required = true)]
    notes: Vec<PathBuf>,
    /// Print the changes as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let engine = context.engine()?;
    let paths = args.notes.iter().map(|it| typed_paths::named(context, &engine, it));
    let paths = paths.collect::<Result<Vec<_>, _>>()?;
    let (broken, mut receipt) =
        engine.delete_notes(&Caller::local_person(), &paths, args.dry_run)?;
    receipt.drop_broken_links();
    let summary = format!("Delete {}", paths.join(", "));
    output::to_stdout(|out| {
        output::review::write_outcome(out, &Done { summary, receipt, paths })?;
        if !broken.is_empty() {
            writeln!(out, "this breaks {}:", counted(broken.len(), "link"))?;
        }
        broken
            .iter()
            .try_for_each(|BrokenLink { path, line }| writeln!(out, "{}:{line}", printable(path)))
    })?;
    Ok(ExitCode::SUCCESS)
}
