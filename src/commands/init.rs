use std::collections::BTreeSet;
use std::io::{self, Write};
use std::process::ExitCode;

use wikic_compiler::config::CONFIG_FILE;
use wikic_workspace::Workspace;
use wikic_workspace::init::{Agent, FileOutcome, InitError, InitOptions, init};

use super::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{self, counted, printable};
use crate::progress_bar::with_progress_bar;

/// Make this folder a workspace, adopting the notes that are there
///
/// Writes wikic.toml and changes no note. It takes mem names, schema pins and template folders from
/// the settings of Obsidian and Memstead. It never overwrites anything.
#[derive(clap::Args)]
pub struct Args {
    /// The mem's name, which starts every id [default: the folder's]
    #[arg(long)]
    name: Option<String>,

    /// Built-in schemas (default, org, memory, dev) or schema files [default: `default` in a folder without notes]
    #[arg(long = "schema", value_name = "SCHEMA", value_delimiter = ',')]
    schemas: Vec<String>,

    /// Add the MCP server to this client's project config
    #[arg(long = "agent", value_name = "CLIENT", value_enum, value_delimiter = ',')]
    agents: Vec<Client>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Client {
    Claude,
    Cursor,
    Vscode,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let agents = args.agents.iter().map(|client| match client {
        Client::Claude => Agent::Claude,
        Client::Cursor => Agent::Cursor,
        Client::Vscode => Agent::VsCode,
    });
    let options = InitOptions { name: args.name, schemas: args.schemas, agents: agents.collect() };
    let done = init(&context.directory, &options)?;
    output::to_stdout(|out| {
        for (path, outcome) in &done.files {
            match outcome {
                FileOutcome::Created => writeln!(out, "wrote {path}")?,
                FileOutcome::Extended => writeln!(out, "added the server to {path}")?,
                FileOutcome::Kept if *path == CONFIG_FILE => {
                    writeln!(out, "kept {path}, which exists")?
                }
                FileOutcome::Kept => writeln!(out, "kept {path}, which has the server")?,
            }
        }
        done.notes.iter().try_for_each(|note| writeln!(out, "note: {}", printable(note)))
    })?;
    let workspace = context.workspace()?;
    output::to_stdout(|out| write_flavors(out, &workspace))?;
    output::to_stdout(|out| write_next_steps(out, &workspace, !options.agents.is_empty()))?;
    Ok(ExitCode::SUCCESS)
}

fn write_flavors(out: &mut dyn Write, workspace: &Workspace) -> io::Result<()> {
    let sites = workspace.config().mems().iter().flat_map(|mem| mem.sites());
    let found = sites.filter_map(|site| Some((site.marker.as_deref()?, site.flavor.name())));
    BTreeSet::from_iter(found).into_iter().try_for_each(|(marker, flavor)| {
        writeln!(out, "found `{}`, so links there have the flavor `{flavor}`", printable(marker))
    })
}

fn write_next_steps(out: &mut dyn Write, workspace: &Workspace, has_agent: bool) -> io::Result<()> {
    let summary =
        with_progress_bar(|progress| workspace.check(&[String::new()], progress)).summary();
    let snapshot = workspace.snapshot();
    let mut types =
        snapshot.config().mems().iter().flat_map(|mem| snapshot.schemas(mem.id).types());
    let (notes, errors) = (counted(summary.entities, "note"), counted(summary.errors, "error"));
    let warnings = counted(summary.warnings, "warning");
    writeln!(out, "found {notes}, with {errors} and {warnings}\n\nNext:")?;

    let mut step =
        |command: &str, purpose: &str| writeln!(out, "  {:<38}{purpose}", printable(command));
    match types.next() {
        Some(first) => {
            step("wikic schema show", "list the types that you can write")?;
            step(&format!("wikic new {} \"A title\"", first.name), "start a note")?;
        }
        None => step("wikic schema infer", "draft a schema from your notes")?,
    }
    step("wikic check", "see each finding in its place")?;
    if summary.errors > 0 {
        step("wikic check --help", "adopt the check today with a baseline")?;
    }
    if !has_agent {
        step("wikic init --agent claude", "connect an agent (or cursor, vscode)")?;
    }
    Ok(())
}

impl From<InitError> for Failure {
    fn from(error: InitError) -> Failure {
        Failure::new(error.message, error.help)
    }
}
