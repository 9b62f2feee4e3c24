//! The subcommands. Each parses its flags, calls the engine and prints.

mod check;
mod context;
mod graph;

use crate::failure::Outcome;

pub use context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    Check(check::Args),
    Graph(graph::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Outcome {
        match self {
            Command::Check(args) => check::run(context, args),
            Command::Graph(args) => graph::run(context, args),
        }
    }
}
