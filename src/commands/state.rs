use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use wikic_workspace::restore::{Restored, restore};
use wikic_workspace::state::Layout;

use super::Context;
use crate::failure::Outcome;
use crate::output::{self, printable};

/// Print the folder of local state, to back it up: private entities, history and tokens
#[derive(clap::Args)]
pub struct Args {
    /// Add the state in this folder, such as a backup, to the workspace's own
    #[arg(long, value_name = "FOLDER")]
    restore: Option<PathBuf>,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let layout = Layout::find(&context.root()?);
    if let Some(folder) = args.restore {
        let restored = restore(&layout, &context.directory.join(folder))?;
        output::to_stdout(|out| write_restored(out, &restored))?;
        return Ok(ExitCode::SUCCESS);
    }
    layout.warn_of_stranded_state();
    let folder = layout.local().to_string_lossy();
    output::to_stdout(|out| writeln!(out, "{}", printable(&folder)))?;
    Ok(ExitCode::SUCCESS)
}

fn write_restored(out: &mut dyn Write, restored: &Restored) -> io::Result<()> {
    let plural = if restored.file_count == 1 { "" } else { "s" };
    writeln!(out, "Restored {} file{plural}.", restored.file_count)?;
    if !restored.differing.is_empty() {
        writeln!(out, "These stay as they are. The other version lies beside each:")?;
    }
    let mut names = restored.differing.iter().map(|it| it.to_string_lossy());
    names.try_for_each(|name| writeln!(out, "  {}", printable(&name)))
}
