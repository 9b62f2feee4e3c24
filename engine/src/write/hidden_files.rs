//! Refusals that involve a file which the caller may not know of, such as one whose links follow
//! a rename. They do not name it. A server's log does, for whoever has to mend it.

use std::io;

use wikic_compiler::paths;
use wikic_workspace::{FileChange, journal};

use crate::access::Identity;
use crate::plan::Plan;
use crate::refusal::{Code, Detail, Refusal, write_failed};
use crate::view::View;

const UNNAMED: &str = "a file of this write";
const ASK_OPERATOR: &str = "Ask whoever keeps the workspace. The server's log names the file.";

/// Runs a check whose refusals may name any file of the plan.
pub(super) fn check(
    view: &View<'_>,
    plan: &Plan,
    check: impl Fn(&Plan) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    let Err(refusal) = check(plan) else { return Ok(()) };
    let is_known = |file: &&FileChange| !file.is_referrer || may_know_of(view, file.path());
    let known = Vec::from_iter(plan.files.iter().filter(is_known).cloned());
    if known.len() == plan.files.len() {
        return Err(refusal);
    }
    check(&plan.with_files(known))?;
    tracing::info!(%refusal, "a write is refused for a file that its caller may not read");
    let message = "a file that the caller may not read has to change with this write, and cannot";
    Err(Refusal::new(refusal.code, message).with_remedy(ASK_OPERATOR))
}

pub(super) fn disk_failure(view: &View<'_>, plan: &Plan, path: &str, error: &io::Error) -> Refusal {
    if may_name(view, plan, path) {
        return write_failed(path, error);
    }
    tracing::info!(path, %error, "a write has failed at a file that its caller may not read");
    let cause = wikic_workspace::disk::cause(error);
    Refusal::new(Code::WriteFailed, format!("cannot write {UNNAMED}: {cause}"))
        .with_detail("cause", cause)
        .with_remedy(ASK_OPERATOR)
}

pub(super) fn busy(view: &View<'_>, plan: &Plan, path: &str) -> Refusal {
    let path = may_name(view, plan, path).then_some(path);
    let name = path.map_or_else(|| UNNAMED.into(), |path| format!("`{path}`"));
    Refusal::new(Code::RateLimited, format!("another program is writing to {name}"))
        .with_detail("path", path)
        .with(Detail::RetryAfterMs(1000))
        .with_remedy("Try again once that program has closed the file.")
}

/// `path` may also be that of a folder or a record.
fn may_name(view: &View<'_>, plan: &Plan, path: &str) -> bool {
    let mut asked_for = plan.authored().flat_map(|file| file.from.iter().chain(&file.to));
    asked_for.any(|it| paths::strip_folder(it, path).is_some())
        || path == journal::FOLDER
        || may_know_of(view, path)
}

/// The operator can open every file, and has nobody else to ask.
fn may_know_of(view: &View<'_>, path: &str) -> bool {
    match view.snapshot.file(path) {
        _ if view.caller.identity == Identity::Operator => true,
        Some(file) => view.may_know_of(file),
        None => !view.is_bound_by_grants() && view.may_know_of_path(path),
    }
}
