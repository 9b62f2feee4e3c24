use std::io::{self, Read};
use std::process::ExitCode;

use wikic_compiler::text::decode;
use wikic_tools::{MAX_REQUEST_BYTES, parse_arguments};

use super::Context;
use crate::failure::{Failure, Outcome};
use crate::output::json::write_value;
use crate::output::{self};

/// Call one of the agents' tools and print its answer as JSON; exit 1 if it refuses
#[derive(clap::Args)]
pub struct Args {
    /// A tool, such as `overview`, `search` or `entity`
    tool: String,

    /// Its arguments as a JSON object, or `-` to read them from standard input
    #[arg(value_name = "JSON", default_value = "{}")]
    arguments: String,

    /// Print the answer's text form instead
    #[arg(long)]
    text: bool,

    /// Act as this principal of wikic.toml; needed once any are listed
    #[arg(long = "as", value_name = "NAME")]
    principal: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let json = if args.arguments == "-" { read_stdin()? } else { args.arguments };
    let caller = context.agent(args.principal.as_deref())?;
    let engine = context.engine()?;
    let outcome = parse_arguments(json.as_bytes())
        .and_then(|given| wikic_tools::call(engine.for_tools(&caller), &args.tool, given));
    output::to_stdout(|out| match &outcome {
        Ok(reply) if args.text => output::write_lines(out, &reply.text),
        Ok(reply) => write_value(out, &reply.structured),
        Err(refusal) => write_value(out, refusal),
    })?;
    Ok(if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn read_stdin() -> Result<String, Failure> {
    // Room for the indentation and escapes of a request that is itself within the limit.
    const MAX_BYTES: usize = 4 * MAX_REQUEST_BYTES;
    let failure = |cause: &str| {
        Failure::new(format!("cannot read the arguments: {cause}"), "send at most 4 MiB of JSON")
    };
    let mut bytes = Vec::new();
    let read = io::stdin().take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes);
    if read.map_err(|error| failure(&error.to_string()))? > MAX_BYTES {
        return Err(failure("they are too long"));
    }
    let not_text = |_| Failure::new("the arguments are not text", "send the JSON in UTF-8");
    Ok(decode(&bytes).map_err(not_text)?.0.to_string())
}
