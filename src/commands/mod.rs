//! The subcommands. Each parses its flags, calls the engine and prints.

mod call;
mod check;
mod context;
mod graph;
mod index;
mod mcp;
mod search;
mod show;

use crate::failure::Outcome;

pub use context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    Check(check::Args),
    Graph(graph::Args),
    Search(search::Args),
    Show(show::Args),
    Index(index::Args),
    Mcp(mcp::Args),
    Call(call::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Outcome {
        match self {
            Command::Check(args) => check::run(context, args),
            Command::Graph(args) => graph::run(context, args),
            Command::Search(args) => search::run(context, args),
            Command::Show(args) => show::run(context, args),
            Command::Index(args) => index::run(context, args),
            Command::Mcp(args) => mcp::run(context, args),
            Command::Call(args) => call::run(context, args),
        }
    }
}
