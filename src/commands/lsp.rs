use std::process::ExitCode;

use wikic_lsp::{Ending, serve_stdio};

use super::Context;
use crate::failure::Outcome;

/// Serve an editor over the Language Server Protocol, on standard input and output
#[derive(clap::Args)]
pub struct Args {
    /// Changes nothing; some editors always pass it
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(context: &Context, _: Args) -> Outcome {
    Ok(match serve_stdio(context.directory.clone())? {
        Ending::Orderly => ExitCode::SUCCESS,
        Ending::Abrupt => ExitCode::FAILURE,
    })
}
