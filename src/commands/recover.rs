use std::io::{self, Write};
use std::process::ExitCode;

use wikic_workspace::journal::{FileState, Recovery, RecoveryAction};
use wikic_workspace::recovery::settle_interrupted;
use wikic_workspace::state::Layout;

use super::Context;
use crate::failure::Outcome;
use crate::output::json::write_value;
use crate::output::{self, printable};

/// Settle a write that was interrupted
///
/// With no flag it finishes or undoes the write if that leaves the workspace whole. Otherwise it
/// changes nothing, shows the state of each file, and exits with 1. Your edits are kept in each case.
#[derive(clap::Args)]
pub struct Args {
    /// Make the rest of its changes
    #[arg(long, group = "way")]
    finish: bool,

    /// Take its changes back
    #[arg(long, group = "way")]
    undo: bool,

    /// Forget it, and leave the notes as they are
    #[arg(long, group = "way")]
    drop: bool,

    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
}

const WAYS_OUT: &str = "\
Choose a way out. Your edits are kept in each:
  wikic recover --finish  makes the rest of its changes
  wikic recover --undo    takes its changes back
  wikic recover --drop    forgets it, and leaves the notes as they are";

pub fn run(context: &Context, args: Args) -> Outcome {
    let ways = [
        (args.finish, RecoveryAction::Finish),
        (args.undo, RecoveryAction::Undo),
        (args.drop, RecoveryAction::Drop),
    ];
    let chosen = ways.into_iter().find(|(is_chosen, _)| *is_chosen).map(|(_, way)| way);
    let recovery = settle_interrupted(&Layout::find(&context.root()?), chosen)?;
    output::to_stdout(|out| {
        if args.json { write_value(out, &recovery) } else { write_recovery(out, &recovery) }
    })?;
    Ok(ExitCode::from(u8::from(recovery.is_undecided)))
}

fn write_recovery(out: &mut dyn Write, recovery: &Recovery) -> io::Result<()> {
    let outcome = match recovery.taken {
        Some(RecoveryAction::Finish) => "The interrupted write is finished.",
        Some(RecoveryAction::Undo) => "The interrupted write is undone.",
        Some(RecoveryAction::Drop) => "The interrupted write is dropped.",
        None if recovery.is_undecided => {
            "A write was interrupted, and its files have changed since. \
             It can be neither finished nor undone as a whole."
        }
        None => "No write was interrupted.",
    };
    writeln!(out, "{outcome}")?;
    if recovery.taken.is_some() && !recovery.files.is_empty() {
        writeln!(out, "Look at these files, and run `wikic check`:")?;
    }
    for file in &recovery.files {
        let from = file.from.as_ref().map(|from| format!("{from} -> ")).unwrap_or_default();
        let name = format!("{from}{}", file.path);
        writeln!(out, "  {}: {}", printable(&name), describe(file.state))?;
    }
    if let Some(folder) = &recovery.kept_in {
        writeln!(out, "Its journal could not be used, and is kept in {}", printable(folder))?;
    }
    if recovery.is_undecided {
        writeln!(out, "{WAYS_OUT}")?;
    }
    Ok(())
}

fn describe(state: FileState) -> &'static str {
    match state {
        FileState::Unchanged => "as before the write",
        FileState::Changed => "changed by the write",
        FileState::Torn => "half written",
        FileState::Edited => "edited, without the write's change",
        FileState::ChangedAndEdited => "edited, with the write's change",
        FileState::Unclear => "edited, perhaps with some of the write's change",
        FileState::Missing => "missing",
        FileState::InBothPlaces => "in both places",
    }
}
