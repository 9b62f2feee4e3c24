use std::process::ExitCode;
use std::sync::Arc;

use wikic_engine::{Engine, EngineOptions};

use super::Context;
use crate::failure::{Failure, Outcome};

/// Serve the workspace to an agent over MCP, on standard input and output
#[derive(clap::Args)]
pub struct Args {
    /// Offer only the tools that read
    #[arg(long)]
    read_only: bool,

    /// Put this before the name of every tool, such as `wiki_`
    #[arg(long, value_name = "PREFIX", value_parser = tool_prefix)]
    tool_prefix: Option<String>,

    /// Act as this principal of wikic.toml; needed once any are listed
    #[arg(long = "as", value_name = "NAME")]
    principal: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let mut caller = context.agent(args.principal.as_deref())?;
    caller.is_read_only = args.read_only;
    caller.tool_prefix = args.tool_prefix.unwrap_or_default();
    let options = EngineOptions { watches: true, is_read_only: args.read_only };
    let engine = Arc::new(Engine::new(&context.root()?, options));
    // Never drop the engine: exiting frees it faster.
    std::mem::forget(Arc::clone(&engine));
    wikic_mcp::serve_stdio(engine, caller).map_err(|error| {
        let message = format!("the MCP connection failed: {error}");
        Failure::new(message, "an MCP client starts this command")
    })?;
    Ok(ExitCode::SUCCESS)
}

/// Clients accept only these characters in a tool's name, and at most 64 of them.
fn tool_prefix(prefix: &str) -> Result<String, &'static str> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    if prefix.len() > 40 || !prefix.bytes().all(is_allowed) {
        return Err("use at most 40 ASCII letters, digits, `_`, `-` and `.`");
    }
    Ok(prefix.into())
}
