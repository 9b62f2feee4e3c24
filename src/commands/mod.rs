//! The subcommands. Each parses its flags, calls the engine and prints.

mod ask;
mod briefing;
mod call;
mod check;
mod context;
mod delete;
mod explain;
mod generate;
mod graph;
mod import;
mod index;
mod init;
mod lsp;
mod mcp;
mod merge;
mod new;
mod playbook;
mod query;
mod recover;
mod refactor;
mod rename;
mod review;
mod schema;
mod search;
mod serve;
mod show;
mod state;
mod token;
mod typed_paths;

use std::path::PathBuf;

use clap::CommandFactory;
pub use context::Context;

use crate::failure::Outcome;

const POLLING_HELP: &str = "Environment:
  WIKIC_POLL=1  Poll for other programs' edits, where they go unnoticed (NFS, SMB, WSL)
  WIKIC_POLL=0  Rely on the system's events, even on a network disk";

/// Compile a folder of Markdown with wiki-links into a checked graph and a search index.
#[derive(clap::Parser)]
#[command(name = "wikic", version)]
pub struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    pub directory: Option<PathBuf>,

    /// Compile every file, and neither use nor write the cache in your home folder
    #[arg(long, global = true)]
    pub no_cache: bool,

    #[command(subcommand)]
    pub command: Command,
}

#[derive(clap::Subcommand)]
#[command(after_help = POLLING_HELP)]
pub enum Command {
    Init(init::Args),
    #[command(after_help = POLLING_HELP)]
    Check(check::Args),
    Explain(explain::Args),
    Schema(schema::Args),
    New(new::Args),
    Rename(rename::Args),
    Delete(delete::Args),
    Merge(merge::Args),
    Refactor(refactor::Args),
    Graph(graph::Args),
    Search(search::Args),
    Query(query::Args),
    Ask(ask::Args),
    Show(show::Args),
    Context(briefing::Args),
    Playbook(playbook::Args),
    Import(import::Args),
    Index(index::Args),
    Review(review::Args),
    State(state::Args),
    Recover(recover::Args),
    #[command(after_help = POLLING_HELP)]
    Lsp(lsp::Args),
    #[command(after_help = POLLING_HELP)]
    Mcp(mcp::Args),
    Call(call::Args),
    #[command(after_help = POLLING_HELP)]
    Serve(serve::Args),
    Token(token::Args),
    Generate(generate::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Outcome {
        match self {
            Command::Init(args) => init::run(context, args),
            Command::Check(args) => check::run(context, args),
            Command::Explain(args) => explain::run(context, args),
            Command::Schema(args) => schema::run(context, args),
            Command::New(args) => new::run(context, args),
            Command::Rename(args) => rename::run(context, args),
            Command::Delete(args) => delete::run(context, args),
            Command::Merge(args) => merge::run(context, args),
            Command::Refactor(args) => refactor::run(context, args),
            Command::Graph(args) => graph::run(context, args),
            Command::Search(args) => search::run(context, args),
            Command::Query(args) => query::run(context, args),
            Command::Ask(args) => ask::run(context, args),
            Command::Show(args) => show::run(context, args),
            Command::Context(args) => briefing::run(context, args),
            Command::Playbook(args) => playbook::run(context, args),
            Command::Import(args) => import::run(context, args),
            Command::Index(args) => index::run(context, args),
            Command::Review(args) => review::run(context, args),
            Command::State(args) => state::run(context, args),
            Command::Recover(args) => recover::run(context, args),
            Command::Lsp(args) => lsp::run(context, args),
            Command::Mcp(args) => mcp::run(context, args),
            Command::Call(args) => call::run(context, args),
            Command::Serve(args) => serve::run(context, args),
            Command::Token(args) => token::run(context, args),
            Command::Generate(args) => generate::run(Cli::command(), args),
        }
    }
}
