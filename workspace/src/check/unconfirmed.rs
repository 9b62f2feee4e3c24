//! The rule `unconfirmed`, which needs the inbox and so cannot be the compiler's.

use wikic_compiler::rules::{self, Diagnostic, UNCONFIRMED};
use wikic_compiler::text::{Span, excerpt};
use wikic_compiler::{Content, paths};

use crate::changes::{ChangeIndex, Damage};
use crate::inbox::Inbox;
use crate::report::{FileReport, Report};
use crate::workspace::Workspace;

/// Leaves the files of the report unsorted.
pub(super) fn add_to(report: &mut Report, workspace: &Workspace, selection: &[String]) {
    let snapshot = workspace.snapshot();
    let config = snapshot.config();
    if !config.may_report(&UNCONFIRMED) {
        return;
    }
    let inbox = Inbox::current(workspace, &Default::default(), &ChangeIndex::default());
    let severity_at = |path: &str| {
        let is_selected = selection.iter().any(|it| paths::strip_folder(path, it).is_some());
        if is_selected { config.severity(&UNCONFIRMED, path) } else { None }
    };
    let (mut in_notes, mut in_inbox) = (Vec::new(), Vec::new());
    for (path, changes) in &inbox.by_path {
        let applied = changes.iter().filter(|it| !it.was_held && it.owner.is_none());
        let Some(file) = snapshot.file(path) else {
            // The agent's text may be under another name now.
            let message = format!(
                "this change waits, and `{}` has been moved or removed by hand",
                excerpt(path)
            );
            let help = "find its text, and confirm or reject the change with `wikic review`";
            in_inbox.extend(
                applied.map(|it| (format!(".wikic/inbox/{}.json", it.id), message.clone(), help)),
            );
            continue;
        };
        let Some(severity) = severity_at(path) else { continue };
        let found = applied.map(|it| rules::unconfirmed(&snapshot, file, &it.id, &it.by));
        let diagnostics = Vec::from_iter(found.map(|it| Diagnostic { severity, ..it }));
        if !diagnostics.is_empty() {
            let (path, content) = (path.as_str().into(), snapshot.content(file).clone());
            in_notes.push(FileReport { path, content, diagnostics });
        }
    }
    report.add(in_notes);
    for Damage { path, cause, .. } in inbox.damaged.iter().filter(|it| it.owner.is_none()) {
        let message = format!("this change cannot be read: {cause}");
        in_inbox.push((path.clone(), message, "mend the file, or restore it from git"));
    }
    in_inbox.sort();
    for (path, message, help) in in_inbox {
        let Some(severity) = severity_at(&path) else { continue };
        let found = Diagnostic::new(&UNCONFIRMED, Span::empty(0), message, help);
        let diagnostics = vec![Diagnostic { severity, ..found }];
        report.files.push(FileReport { path: path.into(), content: Content::Missing, diagnostics });
    }
}
