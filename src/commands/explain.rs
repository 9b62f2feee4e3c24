use std::process::ExitCode;

use wikic_compiler::rules::{RULES, Severity, rule_named};
use wikic_workspace::read_settings;

use super::Context;
use crate::failure::{Failure, Outcome};
use crate::output;

/// Say what a rule finds and why, or list the rules
#[derive(clap::Args)]
pub struct Args {
    /// The name in a finding, such as `unresolved-link`
    rule: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let settings = read_settings(&context.root()?);
    let text = match &args.rule {
        Some(name) => {
            let unknown = |help| Failure::new(format!("there is no rule named `{name}`"), help);
            settings.rule_named(name).map_err(unknown)?;
            // Several types and schemas may each have a rule of one name.
            let stated = settings.house_rules().filter(|it| it.rule.name == name);
            let mut pages = Vec::from_iter(stated.map(|it| it.page()));
            pages.dedup();
            rule_named(name).map_or_else(|_| pages.join("\n"), |rule| rule.page())
        }
        None => {
            let mut stated = Vec::from_iter(settings.house_rules().map(|it| it.rule));
            stated.sort_by_key(|rule| rule.name);
            stated.dedup();
            let rows = RULES.iter().chain(&stated).map(|rule| {
                let default = rule.default.map_or("off", Severity::name);
                format!("{:<23} {default:<9}{}\n", rule.name, rule.summary)
            });
            rows.collect()
        }
    };
    output::to_stdout(|out| output::write_lines(out, &text))?;
    Ok(ExitCode::SUCCESS)
}
