//! `--baseline` and `--update-baseline`.

use std::path::Path;

use wikic_engine::check::{Baseline, BaselineError, BaselineUse, Report};

use super::Target;
use crate::failure::Failure;
use crate::output::{counted, note};

pub(super) fn apply(
    path: &Path,
    is_update: bool,
    target: &Target,
    report: &mut Report,
) -> Result<(), Failure> {
    let Some(mut baseline) = Baseline::read(path)?.or(is_update.then(Baseline::default)) else {
        let message = format!("there is no baseline at `{}`", path.display());
        return Err(Failure::new(message, "add `--update-baseline` to create it"));
    };
    if is_update {
        baseline.record(&target.workspace, &target.selection, report);
        baseline.write(path)?;
    }
    let BaselineUse { accepted, mended } = baseline.subtract(&target.selection, report);
    if is_update {
        note(&format!("recorded {} in `{}`", counted(accepted, "finding"), path.display()));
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
