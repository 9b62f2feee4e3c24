use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use wikic_compiler::paths;
use wikic_compiler::rules::{Rule, rule_named};
use wikic_engine::check::Report;
use wikic_engine::workspace::Workspace;

use super::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{self, printable};
use crate::progress_bar::with_progress_bar;

/// Report broken links and other faults
///
/// Exits with 0 when there is no error, 1 when there is, and 2 when it could not run.
#[derive(clap::Args)]
pub struct Args {
    /// Files or folders to report on. Their whole workspace is compiled [default: the current folder]
    paths: Vec<PathBuf>,

    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,

    /// Make a rule an error, or with `warnings`, every warning
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = denial)]
    deny: Vec<Denial>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// With source excerpts
    Human,
    Json,
}

#[derive(Clone, Copy, PartialEq)]
enum Denial {
    Warnings,
    Rule(&'static Rule),
}

fn denial(name: &str) -> Result<Denial, String> {
    match name {
        "warnings" => Ok(Denial::Warnings),
        _ => rule_named(name).map(Denial::Rule).map_err(|help| format!("no such rule; {help}")),
    }
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let selections = selections(context, &args.paths)?;
    let denied = args.deny.iter().filter_map(|denial| match denial {
        Denial::Rule(rule) => Some(*rule),
        Denial::Warnings => None,
    });
    let mut report = Report::default();
    for (root, selection) in &selections {
        let workspace = context.open(root, denied.clone().collect())?;
        note_skipped(&workspace, selection);
        // Programs get workspace paths where those are unambiguous, people paths that they can open.
        let is_for_programs = args.format == Format::Json && selections.len() == 1;
        let folder = if is_for_programs { String::new() } else { context.shown(root) };
        report.append(&folder, with_progress_bar(|progress| workspace.check(selection, progress)));
    }
    if args.deny.contains(&Denial::Warnings) {
        report.deny_warnings();
    }

    let printed = output::to_stdout(|out| match args.format {
        Format::Human => output::human::write_report(out, &report),
        Format::Json => output::json::write_report(out, &report),
    });
    // A reader that stops early must not turn a failed check into a pass.
    printed.or_else(|error| {
        if error.kind() == std::io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }
    })?;
    Ok(ExitCode::from(u8::from(report.summary().errors > 0)))
}

/// For each workspace's root, the workspace paths to report on.
fn selections(
    context: &Context,
    paths: &[PathBuf],
) -> Result<BTreeMap<PathBuf, Vec<String>>, Failure> {
    let current = [PathBuf::from(".")];
    let mut selections: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for path in if paths.is_empty() { &current } else { paths } {
        let located = context.locate(path)?;
        selections.entry(located.root).or_default().push(located.path);
    }
    Ok(selections)
}

/// Silence about a path that holds nothing to check would read as a pass.
fn note_skipped(workspace: &Workspace, selection: &[String]) {
    let snapshot = workspace.snapshot();
    for path in selection.iter().filter(|path| !workspace.is_setup_file(path)) {
        let is_checked = |file| {
            snapshot.is_entity(file) && !snapshot.config().unchecked.matches(snapshot.path(file))
        };
        if snapshot.files_under(path).any(is_checked) {
            continue;
        }
        let cause = match paths::is_note(path) {
            true => "it is unchecked, excluded, ignored or outside every mem",
            false => "no Markdown file that is checked is there",
        };
        let shown = workspace.absolute(path);
        let _ = writeln!(
            std::io::stderr(),
            "note: nothing to check in `{}`: {cause}",
            printable(&shown.to_string_lossy())
        );
    }
}
