//! The findings of `wikic check`, as one caller is shown them.

use rustc_hash::FxHashSet;
use wikic_compiler::rules::{Severity, UNCONFIRMED, UNUSED_SETTING};
use wikic_workspace::progress::Progress;
use wikic_workspace::report::{FileReport, Finding, Summary};

use crate::view::{Entity, ReadScope, View};

/// The findings of `wikic check`, each with whether it may quote foreign text.
pub fn check(view: &View<'_>, scope: Option<&ReadScope>) -> (Vec<(Finding, bool)>, Summary) {
    let is_covered = |entity: &Entity<'_>| scope.is_none_or(|scope| scope.covers(entity));
    let selection: Vec<String> = match scope.is_some() || view.is_restricted() {
        true => view.entities().filter(is_covered).map(|entity| entity.path().into()).collect(),
        false => vec![String::new()],
    };
    let mut report = view.workspace.check(&selection, &Progress::default());
    if view.is_bound_by_grants() {
        // A sound file has findings for those who cannot see what it links to.
        let listed = FxHashSet::from_iter(report.files.iter().map(|file| file.path.clone()));
        let sound = selection.iter().filter(|path| !listed.contains(path.as_str()));
        let sound = sound.filter_map(|path| view.entity_at(path)).map(|entity| FileReport {
            path: entity.path().into(),
            content: entity.content().clone(),
            diagnostics: Vec::new(),
        });
        report.files.extend(sound);
        report.files.sort_by(|a, b| a.path.cmp(&b.path));
    }
    report.files.iter_mut().for_each(|file| censor(view, file));
    report.files.retain(|file| !file.diagnostics.is_empty());
    let is_foreign = |path: &str| {
        view.snapshot
            .file(path)
            .and_then(|it| view.entity(it))
            .is_some_and(|it| it.has_foreign_text())
    };
    let findings = report.findings().map(|finding| (is_foreign(&finding.path), finding));
    let entities = view.snapshot.entities().filter(|file| view.may_read(*file)).count();
    let findings = findings.map(|(is_foreign, finding)| (finding, is_foreign)).collect();
    (findings, Summary { entities, ..report.summary() })
}

/// The first errors in the schemas, one line each.
pub fn schema_errors(view: &View<'_>) -> Vec<String> {
    const MAX_SHOWN: usize = 5;
    let mut reports = view.workspace.setup_reports().to_vec();
    reports.iter_mut().for_each(|report| censor(view, report));
    let findings = reports.iter().flat_map(|report| report.findings());
    let mut errors = findings.filter(|finding| finding.severity == Severity::Error.name());
    let line = |error: Finding| format!("{}:{}: {}", error.path, error.start.line, error.message);
    let mut lines = Vec::from_iter(errors.by_ref().take(MAX_SHOWN).map(line));
    let more = Some(errors.count()).filter(|more| *more > 0);
    lines.extend(
        more.map(|more| format!("and {more} more: see `{}`", view.caller().tool_name("check"))),
    );
    lines
}

/// Makes a report what it would be without the files that the caller may not read.
fn censor(view: &View<'_>, report: &mut FileReport) {
    let Some(file) = view.snapshot.file(&report.path).filter(|it| view.snapshot.is_entity(*it))
    else {
        if view.is_bound_by_grants() {
            // It would quote other principals' grants, and tell which folders exist.
            report.diagnostics.retain(|diagnostic| *diagnostic.rule != UNUSED_SETTING);
        }
        // A schema is no entity, but its faults tell of the mem that uses it.
        let sees_all = view.snapshot.config().mems().iter().all(|mem| view.may_see_mem(mem));
        let is_shown = sees_all && view.workspace.is_setup_file(&report.path);
        return report.diagnostics.retain(|_| is_shown || view.may_know_of_path(&report.path));
    };
    if !view.may_read(file) {
        return report.diagnostics.clear();
    }
    if view.is_bound_by_grants() {
        // The compiler does not know the inbox.
        report.diagnostics.retain(|diagnostic| *diagnostic.rule == UNCONFIRMED);
        report
            .diagnostics
            .splice(..0, view.diagnostics(file).into_iter().filter(|it| !it.is_undecided));
        report.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    }
}
