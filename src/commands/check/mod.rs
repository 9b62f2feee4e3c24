mod baseline;
mod fix;
mod watch;

use std::collections::BTreeMap;
use std::io;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use wikic_compiler::paths;
use wikic_compiler::rules::{Rule, rule_named};
use wikic_workspace::report::Report;
use wikic_workspace::{Located, Workspace};

use super::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{self, note};
use crate::progress_bar::with_progress_bar;

/// Report broken links and other faults
///
/// Exits with 0 when there is no error, 1 when there is, and 2 when it could not run.
#[derive(clap::Args)]
pub struct Args {
    /// Files or folders to report on. Their whole workspace is compiled [default: the current folder]
    paths: Vec<PathBuf>,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,

    /// Make a rule an error, or with `warnings`, every warning
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = denial)]
    deny: Vec<Denial>,

    /// Apply the fixes that are safe, then report what is left
    #[arg(long)]
    fix: bool,

    /// Print what `--fix` would change as a patch, and change nothing
    #[arg(long, conflicts_with_all = ["format", "update_baseline"])]
    diff: bool,

    /// Leave out the findings that FILE records
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// First record the present findings in the baseline, creating it if need be
    #[arg(long, requires = "baseline")]
    update_baseline: bool,

    /// Check again whenever a file changes, until interrupted
    #[arg(long, conflicts_with_all = ["fix", "diff", "update_baseline"])]
    watch: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// With source excerpts
    Human,
    /// One line for each finding
    Concise,
    /// For programs
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, for test reports
    Junit,
}

#[derive(Clone, Copy, PartialEq)]
enum Denial {
    Warnings,
    Rule(&'static Rule),
}

/// A workspace, and the workspace paths to report on.
struct Target {
    workspace: ManuallyDrop<Workspace>,
    selection: Vec<String>,
}

type Selections = BTreeMap<PathBuf, Vec<String>>;

pub fn run(context: &Context, args: Args) -> Outcome {
    let selections = selections(context, &args.paths)?;
    if args.baseline.is_some() && selections.len() > 1 {
        let message = "a baseline is for one workspace, and these paths lie in several";
        return Err(Failure::new(message, "check each workspace with a baseline of its own"));
    }
    if args.watch {
        return watch::run(context, &args, selections);
    }
    let mut targets = open(context, &args, selections);
    if args.diff {
        return fix::preview(context, &args, &mut targets);
    }
    if args.fix {
        // Whatever would stop the check has to stop it before a file is changed.
        targets.iter().try_for_each(|target| context.require_configured(&target.workspace))?;
        baseline::read(context, &args)?;
        targets = targets.into_iter().map(fix::apply).collect::<Result<_, _>>()?;
    }
    let report = report(context, &args, &targets)?;
    verdict(print(args.format, &report), &report)
}

fn denial(name: &str) -> Result<Denial, String> {
    match name {
        "warnings" => Ok(Denial::Warnings),
        _ => rule_named(name).map(Denial::Rule).map_err(|help| format!("no such rule; {help}")),
    }
}

/// For each workspace's root, the workspace paths to report on.
fn selections(context: &Context, paths: &[PathBuf]) -> Result<Selections, Failure> {
    let current = [PathBuf::from(".")];
    let given = if paths.is_empty() { &current } else { paths };
    let mut places = given.iter().map(|it| context.locate(it)).collect::<Result<Vec<_>, _>>()?;
    // Outer roots come first, so that a folder with no workspace of its own can join one.
    places.sort_by(|a, b| a.root.cmp(&b.root));
    let mut selections = Selections::new();
    for place in places {
        let outer = place.root.ancestors().find(|it| selections.contains_key(*it));
        let root = outer.filter(|_| !Located::is_marked_root(&place.root)).unwrap_or(&place.root);
        let folder = Context { directory: root.to_owned() }.shown(&place.root);
        selections.entry(root.to_owned()).or_default().push(paths::join(&folder, &place.path));
    }
    Ok(selections)
}

fn open(context: &Context, args: &Args, selections: Selections) -> Vec<Target> {
    let denied = args.deny.iter().filter_map(|denial| match denial {
        Denial::Rule(rule) => Some(*rule),
        Denial::Warnings => None,
    });
    let open = |(root, selection): (PathBuf, _)| Target {
        workspace: context.open(&root, denied.clone().collect()),
        selection,
    };
    selections.into_iter().map(open).collect()
}

fn report(context: &Context, args: &Args, targets: &[Target]) -> Result<Report, Failure> {
    let mut report = Report::default();
    for target @ Target { workspace, selection } in targets {
        context.require_configured(workspace)?;
        note_skipped(workspace, selection);
        if workspace.has_unfinished_write() {
            note("a write is under way or was interrupted; `wikic recover` settles it");
        }
        let mut part = with_progress_bar(|progress| workspace.check(selection, progress));
        baseline::apply(context, args, target, &mut part)?;
        let root = workspace.root();
        let folder = match args.format {
            Format::Json if targets.len() == 1 => None,
            Format::Json | Format::Human | Format::Concise => Some(context.shown(root)),
            Format::Github | Format::Sarif | Format::Junit => {
                Some(path_in_repository(root).unwrap_or_else(|| context.shown(root)))
            }
        };
        report.append(&folder.unwrap_or_default(), part);
    }
    if args.deny.contains(&Denial::Warnings) {
        report.deny_warnings();
    }
    Ok(report)
}

/// CI services find a file by its path in the repository, wherever the check ran.
fn path_in_repository(folder: &Path) -> Option<String> {
    let repository = folder.ancestors().find(|it| it.join(".git").exists())?;
    Some(Context { directory: repository.to_owned() }.shown(folder))
}

fn print(format: Format, report: &Report) -> io::Result<()> {
    output::to_stdout(|out| match format {
        Format::Human => output::human::write_report(out, report),
        Format::Concise => output::concise::write_report(out, report),
        Format::Json => output::json::write_report(out, report),
        Format::Github => output::github::write_report(out, report),
        Format::Sarif => output::sarif::write_report(out, report),
        Format::Junit => output::junit::write_report(out, report),
    })
}

/// A reader that stops early must not turn a failed check into a pass.
fn verdict(printed: io::Result<()>, report: &Report) -> Outcome {
    match printed {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::from(u8::from(report.summary().errors > 0))),
    }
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
        note(&format!("nothing to check in `{}`: {cause}", workspace.absolute(path).display()));
    }
}
