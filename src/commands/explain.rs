use std::process::ExitCode;

use wikic_compiler::rules::{RULES, Severity, rule_named};

use crate::failure::{Failure, Outcome};
use crate::output;

/// Say what a rule finds and why, or list the rules
#[derive(clap::Args)]
pub struct Args {
    /// The name in a finding, such as `unresolved-link`
    rule: Option<String>,
}

pub fn run(args: Args) -> Outcome {
    let text = match &args.rule {
        Some(name) => rule_named(name)
            .map_err(|help| Failure::new(format!("there is no rule named `{name}`"), help))?
            .page(),
        None => {
            let rows = RULES.iter().map(|rule| {
                let default = rule.default.map_or("off", Severity::name);
                format!("{:<24}{default:<9}{}\n", rule.name, rule.summary)
            });
            rows.collect()
        }
    };
    output::to_stdout(|out| out.write_all(text.as_bytes()))?;
    Ok(ExitCode::SUCCESS)
}
