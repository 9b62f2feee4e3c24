use std::process::ExitCode;

use serde_json::json;
use wikic_compiler::Scope;
use wikic_engine::refusal::Code;

use super::Context;
use crate::failure::{Failure, Outcome};
use crate::output::answers::Format;
use crate::output::json::write_value;
use crate::output::{self};

/// Print what a new conversation should know first, for a client's start-up hook
#[derive(clap::Args)]
pub struct Args {
    /// The `mem/folder` of the work; by default, everything
    scope: Option<String>,

    /// The most tokens to print; the checkpoint is never cut
    #[arg(long, value_name = "TOKENS", default_value_t = 2000)]
    token_budget: u32,

    /// Read as this principal of wikic.toml; needed once any are listed
    #[arg(long = "as", value_name = "NAME")]
    principal: Option<String>,

    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let caller = context.agent(args.principal.as_deref())?;
    // The tool treats an unknown scope as empty, which would hide a typo in a hook.
    let (engine, scope) = (context.engine()?, args.scope.as_deref().map(Scope::from));
    let tools = engine.for_tools(&caller);
    if let Some(scope) = scope.filter(|it| !it.trim().is_empty())
        && tools.read(|view| Ok(view.split_scope(&scope).0.is_none()))?
    {
        let name = scope.segments().next().unwrap_or_default();
        let help = "begin the scope with the name of a mem of wikic.toml";
        return Err(Failure::new(format!("there is no mem named `{name}`"), help));
    }
    let arguments = json!({"scope": args.scope, "token_budget": args.token_budget});
    let reply = match wikic_tools::call(tools, "context", arguments) {
        Err(refusal) if refusal.code == Code::UnknownTool => {
            let help = "run `wikic init --memory`, or add `memory@1.0.0` to the `schemas` of a mem";
            return Err(Failure::new("no mem of this workspace keeps memories", help));
        }
        outcome => outcome?,
    };
    output::to_stdout(|out| match args.format {
        Format::Json => write_value(out, &reply.structured),
        _ => output::write_lines(out, &reply.text),
    })?;
    Ok(ExitCode::SUCCESS)
}
