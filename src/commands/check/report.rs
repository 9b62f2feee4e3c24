//! Checking the targets, and printing the findings.

use std::io;
use std::path::Path;
use std::process::ExitCode;

use wikic_compiler::paths;
use wikic_workspace::Workspace;
use wikic_workspace::report::Report;

use super::args::{ALL_WARNINGS, Args, Format};
use super::baseline;
use super::targets::Target;
use crate::commands::Context;
use crate::failure::{Failure, Outcome};
use crate::output::sarif::MAX_RESULTS;
use crate::output::{self, note};
use crate::progress_bar::with_progress_bar;

pub(super) fn report(
    context: &Context,
    args: &Args,
    targets: &[Target],
) -> Result<Report, Failure> {
    let mut report = Report::default();
    let groups = Vec::from_iter(targets.chunk_by(|_, next| next.is_inner));
    for group in &groups {
        let root = group[0].workspace.root();
        let mut part = Report::default();
        for Target { workspace, selection, is_inner } in *group {
            let folder = Context { directory: root.to_owned() }.shown(workspace.root());
            // A baseline would take the findings that were not looked for as mended.
            if *is_inner && !workspace.is_configured() && args.baseline.is_none() {
                part.append(
                    &folder,
                    Report::of_files(workspace.check(&[], &Default::default()).files),
                );
                continue;
            }
            context.require_configured(workspace)?;
            note_skipped(workspace, selection);
            if workspace.has_unfinished_write() {
                note("a write is under way or was interrupted; `wikic recover` settles it");
            }
            part.append(
                &folder,
                with_progress_bar(|progress| workspace.check(selection, progress)),
            );
        }
        baseline::apply(context, args, group, &mut part)?;
        let folder = match args.format {
            Format::Json if groups.len() == 1 => None,
            Format::Json | Format::Human | Format::Concise => Some(context.shown(root)),
            Format::Github | Format::Sarif | Format::Junit => {
                Some(path_in_repository(root).unwrap_or_else(|| context.shown(root)))
            }
        };
        report.append(&folder.unwrap_or_default(), part);
    }
    if args.deny.iter().any(|it| it == ALL_WARNINGS) {
        report.deny_warnings();
    }
    Ok(report)
}

pub(super) fn print(format: Format, report: &Report) -> io::Result<()> {
    let count = || report.files.iter().map(|file| file.diagnostics.len()).sum::<usize>();
    if format == Format::Sarif && count() > MAX_RESULTS {
        note(&format!(
            "this report has the {MAX_RESULTS} most severe of {} findings, since GitHub refuses more",
            count()
        ));
    }
    output::to_stdout(|out| match format {
        Format::Human => output::human::write_report(out, report),
        Format::Concise => output::concise::write_report(out, report),
        Format::Json => output::json::write_report(out, report),
        Format::Github => output::github::write_report(out, report),
        Format::Sarif => output::sarif::write_report(out, report),
        Format::Junit => output::junit::write_report(out, report),
    })
}

/// A closed pipe must not turn a failed check into a pass.
pub(super) fn exit_code(printed: io::Result<()>, report: &Report) -> Outcome {
    match printed {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::from(u8::from(report.summary().errors > 0))),
    }
}

/// CI services find a file by its path in the repository, wherever the check ran.
fn path_in_repository(folder: &Path) -> Option<String> {
    let repository = folder.ancestors().find(|it| it.join(".git").exists())?;
    Some(Context { directory: repository.to_owned() }.shown(folder))
}

/// Warns of each path with nothing to check, which would otherwise look like a pass.
fn note_skipped(workspace: &Workspace, selection: &[String]) {
    let snapshot = workspace.snapshot();
    for path in selection.iter().filter(|path| !workspace.is_setup_file(path)) {
        if snapshot.files_under(path).any(|file| snapshot.is_checked(file)) {
            continue;
        }
        let cause = if paths::is_note(path) {
            "it is unchecked, excluded, ignored or outside every mem"
        } else {
            "no Markdown file that is checked is there"
        };
        note(&format!("nothing to check in `{}`: {cause}", workspace.absolute(path).display()));
    }
}
