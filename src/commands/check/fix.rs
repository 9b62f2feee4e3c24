//! `--fix` and `--diff`.

use std::mem::ManuallyDrop;

use wikic_compiler::paths;
use wikic_compiler::rules::Rule;
use wikic_engine::Engine;
use wikic_engine::access::Caller;
use wikic_engine::write::Warning;
use wikic_workspace::check::FixedFile;

use super::args::Args;
use super::report::{exit_code, report};
use super::targets::Target;
use crate::commands::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{self, counted, note};

pub(super) fn apply(mut target: Target, rules: &[&'static Rule]) -> Result<Target, Failure> {
    let mut files = target.workspace.plan_fixes(&target.selection, rules);
    if files.is_empty() {
        return Ok(target);
    }
    let mut engine = Engine::from_workspace(ManuallyDrop::into_inner(target.workspace));
    let receipt = engine.write_fixes(&Caller::local_person(), &mut files)?;
    note(&format!("fixed {}", summary_of(&files)));
    for warning in receipt.warnings {
        // The findings among them are in the report that follows.
        if let Warning::Notice { message, .. } = warning {
            note(&message);
        }
    }
    Ok(Target { workspace: ManuallyDrop::new(engine.take_workspace()), ..target })
}

/// The exit code is that of the files as they are.
pub(super) fn preview(context: &Context, args: &Args, targets: &mut [Target]) -> Outcome {
    let report = report(context, args, targets)?;
    let mut files = Vec::new();
    let rules = args.fix.as_deref().unwrap_or_default();
    for Target { workspace, selection, .. } in targets {
        let folder = context.shown(workspace.root());
        files.extend(workspace.plan_fixes(selection, rules).into_iter().map(|file| {
            let root = if folder.starts_with('/') { "/" } else { "" };
            FixedFile { path: format!("{root}{}", paths::join(&folder, &file.path)).into(), ..file }
        }));
    }
    let printed = output::diff::print_patches(&files);
    note(&format!("`--fix` would mend {}", summary_of(&files)));
    exit_code(printed, &report)
}

fn summary_of(files: &[FixedFile]) -> String {
    let fixes = files.iter().map(|file| file.fixes).sum();
    format!("{} in {}", counted(fixes, "finding"), counted(files.len(), "file"))
}
