//! The command line: one file per subcommand in `commands`, and the formats in `output`.

mod commands;
mod failure;
mod output;
mod progress_bar;

use std::process::ExitCode;

use clap::Parser;
use commands::{Cli, Command, Context};
use output::log::LogWriter;
use output::printable;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::prelude::*;
use wikic_workspace::interrupt::finish_writing;

/// A cold start makes millions of small allocations on all cores.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A larger block goes back to the system when it is freed. In a pool, the copies of a large note
/// would leave gaps that count against a limit on address space.
const MAX_POOLED_KIB: std::ffi::c_long = 8 << 10;

fn main() -> ExitCode {
    mimalloc::option_set(mimalloc::sys::mi_option_arena_max_object_size, MAX_POOLED_KIB);
    let cli = parse_arguments();
    start_logging(matches!(cli.command, Command::Serve(_)));
    // Half-used huge pages cost a server some 30 MB for as long as it runs, and speed up only its start.
    #[cfg(target_os = "linux")]
    if matches!(cli.command, Command::Lsp(_) | Command::Mcp(_) | Command::Serve(_)) {
        _ = rustix::thread::disable_transparent_huge_pages(true);
    }
    if !cli.no_cache {
        wikic_workspace::cache::turn_on();
    }
    let outcome = Context::new(cli.directory).and_then(|context| cli.command.run(&context));
    finish_writing();
    outcome.unwrap_or_else(|failure| failure.report())
}

/// A usage error quotes the arguments, so it is made again from arguments with controls escaped.
fn parse_arguments() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        let shown = std::env::args_os().map(|it| printable(&it.to_string_lossy()).into_owned());
        Cli::try_parse_from(shown).err().unwrap_or(error).exit()
    })
}

/// Logs go to stderr. A server writes one JSON object per line.
fn start_logging(is_server: bool) {
    let usual = if is_server { "warn,wikic=info" } else { "warn" };
    let filter = EnvFilter::try_from_env("WIKIC_LOG").unwrap_or_else(|_| EnvFilter::new(usual));
    let writer = move || LogWriter { is_json: is_server };
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(writer);
    // The MCP library logs whole requests, and so any credential in them, at whatever level.
    let is_logged = |event: &tracing::Metadata| !event.target().starts_with("rmcp");
    if is_server {
        logs.json().flatten_event(true).finish().with(filter_fn(is_logged)).init();
    } else {
        logs.with_ansi(false).finish().with(filter_fn(is_logged)).init();
    }
}
