use std::process::ExitCode;

use wikic_tools::prompts;

use super::Context;
use crate::failure::Outcome;
use crate::output;

/// Print when and how agents should write to this workspace, for an AGENTS.md
#[derive(clap::Args)]
pub struct Args {
    /// Read as this principal of wikic.toml, within their grants
    #[arg(long = "as", value_name = "NAME")]
    principal: Option<String>,

    /// The prefix that the agents' server gives its tools
    #[arg(long, value_name = "PREFIX", default_value = "")]
    tool_prefix: String,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let mut caller = context.reader(args.principal.as_deref())?;
    caller.tool_prefix = args.tool_prefix;
    let text =
        prompts::prompt(context.engine()?.for_tools(&caller), "playbook", &Default::default())?;
    output::to_stdout(|out| output::write_lines(out, &text))?;
    Ok(ExitCode::SUCCESS)
}
