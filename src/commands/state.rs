use std::process::ExitCode;

use wikic_workspace::state::Layout;

use super::Context;
use crate::failure::Outcome;
use crate::output::{self, printable};

/// Print the folder of local state, to back it up: private entities, history and tokens
#[derive(clap::Args)]
pub struct Args {}

pub fn run(context: &Context, _args: Args) -> Outcome {
    let layout = Layout::find(&context.root()?);
    let folder = layout.local().to_string_lossy();
    output::to_stdout(|out| writeln!(out, "{}", printable(&folder)))?;
    Ok(ExitCode::SUCCESS)
}
