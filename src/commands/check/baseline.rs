//! `--baseline` and `--update-baseline`.

use std::path::PathBuf;

use wikic_workspace::check::{Baseline, BaselineError, BaselineUse};
use wikic_workspace::report::Report;

use super::args::Args;
use super::targets::Target;
use crate::commands::Context;
use crate::failure::Failure;
use crate::output::{counted, note};

/// The baseline that the arguments name, with its absolute path.
pub(super) fn read(context: &Context, args: &Args) -> Result<Option<(Baseline, PathBuf)>, Failure> {
    let Some(given) = &args.baseline else { return Ok(None) };
    let path = context.directory.join(given);
    match Baseline::read(&path)? {
        Some(baseline) => Ok(Some((baseline, path))),
        None if args.update_baseline => Ok(Some((Baseline::default(), path))),
        None => {
            let message = format!("there is no baseline at `{}`", path.display());
            Err(Failure::new(message, "add `--update-baseline` to create it"))
        }
    }
}

/// `group` is a workspace and those in it, and the paths of `report` start at the first.
pub(super) fn apply(
    context: &Context,
    args: &Args,
    group: &[Target],
    report: &mut Report,
) -> Result<(), Failure> {
    let Some((mut baseline, path)) = read(context, args)? else { return Ok(()) };
    let target = &group[0];
    if args.update_baseline {
        if let Some(outer) = baseline.outer_root(target.workspace.root()) {
            let message = format!(
                "the baseline's paths start at `{}`, so this update would drop them",
                outer.display()
            );
            return Err(Failure::new(message, "check that folder, or run `wikic init` there"));
        }
        baseline.record(&target.selection, report, |path| {
            let place = target.workspace.absolute(path);
            let mut workspaces = group.iter().map(|it| &it.workspace);
            workspaces.any(|it| it.relative(&place).is_some_and(|path| it.is_setup_file(&path)))
        });
        baseline.write(&path)?;
    }
    let BaselineUse { accepted, mended } = baseline.subtract(&target.selection, report);
    if args.update_baseline {
        note(&format!("recorded {} in `{}`", counted(accepted, "finding"), context.shown(&path)));
    } else if accepted > 0 {
        note(&format!("left out {} that the baseline records", counted(accepted, "finding")));
    }
    if mended > 0 {
        let mended = counted(mended, "mended finding");
        note(&format!("the baseline still records {mended}; shrink it with `--update-baseline`"));
    }
    Ok(())
}

impl From<BaselineError> for Failure {
    fn from(error: BaselineError) -> Failure {
        Failure::new(error.to_string(), error.help)
    }
}
