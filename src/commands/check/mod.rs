mod args;
mod baseline;
mod fix;
mod report;
mod targets;
mod watch;

pub use args::Args;
use report::{exit_code, print, report};
use targets::{open, require_known_rules, selections};
use wikic_compiler::config::CONFIG_FILE;
use wikic_compiler::paths;

use super::Context;
use crate::failure::{Failure, Outcome};

pub fn run(context: &Context, args: Args) -> Outcome {
    let selections = selections(context, &args.paths)?;
    if args.baseline.is_some() && selections.len() > 1 {
        let message = "a baseline is for one workspace, and these paths lie in several";
        return Err(Failure::new(message, "check each workspace with a baseline of its own"));
    }
    require_known_rules(&args.deny, &selections)?;
    if args.watch {
        return watch::run(context, &args, selections);
    }
    let mut targets = open(context, &args, selections);
    if args.diff {
        return fix::preview(context, &args, &mut targets);
    }
    if let Some(rules) = &args.fix {
        // Fail on a faulty config or baseline before any file is changed.
        targets.iter().try_for_each(|target| context.require_configured(&target.workspace))?;
        baseline::read(context, &args)?;
        targets = targets.into_iter().map(|it| fix::apply(it, rules)).collect::<Result<_, _>>()?;
    }
    let mut found = report(context, &args, &targets)?;
    if targets.iter_mut().map(|it| it.workspace.take_in_outdated_files()).max() == Some(true) {
        found = report(context, &args, &targets)?;
    }
    let report = found;
    let code = exit_code(print(args.format, &report), &report)?;
    if let Some(faulty) = targets.iter().find(|it| !it.workspace.is_configured()) {
        let path = paths::join(&context.shown(faulty.workspace.root()), CONFIG_FILE);
        let message = format!("`{path}` is faulty, so the notes there were not checked");
        return Err(Failure::new(message, "mend what the report says of it"));
    }
    Ok(code)
}
