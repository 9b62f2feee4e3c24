//! The command line: one file per subcommand in `commands`, and the formats in `output`.

mod commands;
mod failure;
mod output;
mod progress_bar;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::EnvFilter;

use commands::{Command, Context};

/// A cold start makes millions of small allocations on all cores.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Compile a folder of Markdown with wiki-links into a checked graph and a search index.
#[derive(Parser)]
#[command(name = "wikic", version)]
struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    directory: Option<PathBuf>,

    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let filter = EnvFilter::try_from_env("WIKIC_LOG").unwrap_or_else(|_| EnvFilter::new("warn"));
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .with_ansi(false)
        .init();

    let outcome = Context::new(cli.directory).and_then(|context| cli.command.run(&context));
    outcome.unwrap_or_else(|failure| failure.report())
}
