//! Validating a write that changes the settings, as the rename of a folder that they name does.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use wikic_compiler::rules::Severity;
use wikic_compiler::text::excerpt;
use wikic_workspace::report::FileReport;
use wikic_workspace::{Preview, Workspace};

use super::request::Authority;
use super::validation::{Outcome, cap, keep_new};
use crate::plan::Plan;
use crate::refusal::{Code, Detail, Refusal};
use crate::view::View;
use crate::warning::Warning;

/// `None` if the settings stay, and the write can be tried on the workspace itself.
pub(super) fn preview(
    view: &View<'_>,
    plan: &Plan,
    authority: Authority,
) -> Result<Option<Preview>, Refusal> {
    let workspace = view.workspace;
    let is_operator = authority.is_persons() && !view.is_bound_by_grants();
    let changes_own = workspace.changes_settings(&plan.files, &plan.moves);
    let mut changed =
        plan.files.iter().filter(|it| !it.is_void()).filter_map(|it| it.from.as_deref());
    let named =
        changed.find(|path| workspace.is_setup_file(path) || workspace.may_be_inner_settings(path));
    if !is_operator && (changes_own || named.is_some()) {
        return Err(needs_a_person(named));
    }
    let is_command = authority == Authority::Command;
    if !(changes_own || (is_command && workspace.moves_unread_files(&plan.moves))) {
        return Ok(None);
    }
    let preview = workspace.preview(&plan.files, &plan.moves);
    preview.map(Some).map_err(|report| {
        let unexplained = || Refusal::new(Code::InternalError, "wikic.toml would be faulty");
        new_errors(&report).next().unwrap_or_else(unexplained)
    })
}

/// What the plan would add to the findings.
pub(super) fn compare(workspace: &Workspace, preview: &Preview, plan: &Plan) -> Outcome {
    let earlier =
        FxHashMap::from_iter(workspace.findings().into_iter().map(|it| (it.path.clone(), it)));
    let moved = plan.files.iter().filter_map(|file| Some((file.to.clone()?, file.from.clone()?)));
    let moved: FxHashMap<Arc<str>, Arc<str>> = moved.collect();
    let mut outcome = Outcome::default();
    for mut report in preview.findings() {
        if let Some(old) = earlier.get(moved.get(&report.path).unwrap_or(&report.path)) {
            keep_new(&mut report.diagnostics, &old.diagnostics, true);
        }
        outcome.faults.extend(new_errors(&report));
        report.diagnostics.retain(|it| it.severity == Severity::Warning);
        outcome.receipt.warnings.extend(report.findings().map(Warning::Finding));
    }
    cap(&mut outcome.receipt.warnings);
    outcome
}

fn new_errors(report: &FileReport) -> impl Iterator<Item = Refusal> {
    let errors = report.findings().filter(|it| it.severity == Severity::Error.name());
    errors.map(|finding| {
        let message = super::faults::afterwards(&finding);
        Refusal::new(Code::ValidationFailed, message)
            .with_remedy(finding.help.clone())
            .with(Detail::Diagnostics(vec![finding]))
    })
}

fn needs_a_person(path: Option<&str>) -> Refusal {
    let name = path.map_or("a site's settings".into(), |it| format!("`{}`", excerpt(it)));
    let message = format!("{name} would have to change too, and only a person changes settings");
    Refusal::new(Code::InvalidPath, message)
        .with_detail("path", path)
        .with_remedy("Ask a person to run `wikic rename`, which updates the settings.")
}
