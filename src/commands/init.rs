use std::collections::BTreeSet;
use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::json;
use wikic_compiler::config::CONFIG_FILE;
use wikic_compiler::paths;
use wikic_compiler::schema::{has_memory_types, is_memory_type};
use wikic_engine::access::Caller;
use wikic_engine::refusal::Code;
use wikic_workspace::Workspace;
use wikic_workspace::init::{
    Agent, FileOutcome, InitError, InitOptions, Memory, init, try_writing,
};

use super::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{self, counted, printable};
use crate::progress_bar::with_progress_bar;

/// Make this folder a workspace, adopting the notes that are there
///
/// Writes wikic.toml and changes no note. It takes mem names, schema pins and template folders from
/// the settings of Obsidian and Memstead. It only ever adds to a file that exists.
///
/// A Memstead mem that pins another schema than `default` gets none, and one that is not stored as
/// a folder is left out.
///
/// The mem for memories is named `memory`, or `agent-memory` if that is taken or ignored. Its notes
/// may link into the other mems. If git ignores them, its folder is added to `include`. An Obsidian
/// vault, a Memstead workspace and a workspace with principals get it only on request.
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

    /// The principal of wikic.toml that the agent acts as [default: its only agent]
    #[arg(long = "as", value_name = "NAME", requires = "agents")]
    principal: Option<String>,

    /// Add a mem for agents' memories, in a folder of its own [default: with --agent in a code repository]
    #[arg(long)]
    memory: bool,

    /// Add no mem for memories
    #[arg(long, conflicts_with = "memory")]
    no_memory: bool,

    /// Turn search by meaning on; `wikic index` then downloads its model
    #[arg(long)]
    semantic: bool,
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
    let memory = match (args.memory, args.no_memory) {
        (true, _) => Memory::Always,
        (_, true) => Memory::Never,
        _ => Memory::WhereFitting,
    };
    let Args { name, schemas, principal, semantic: is_semantic, .. } = args;
    let options =
        InitOptions { name, schemas, agents: agents.collect(), principal, memory, is_semantic };
    let done = init(&context.directory, &options)?;
    output::to_stdout(|out| {
        for (path, outcome) in &done.files {
            match outcome {
                FileOutcome::Created => writeln!(out, "wrote {path}")?,
                FileOutcome::Extended if *path == CONFIG_FILE && is_semantic => {
                    writeln!(out, "added the settings to {path}")?
                }
                FileOutcome::Extended if *path == CONFIG_FILE => {
                    writeln!(out, "added what memories need to {path}")?
                }
                FileOutcome::Extended => writeln!(out, "added the server to {path}")?,
                FileOutcome::Kept if *path == CONFIG_FILE => {
                    writeln!(out, "kept {path}, which exists")?
                }
                FileOutcome::Kept => writeln!(out, "kept {path}, which has the server")?,
            }
        }
        for name in &done.principals {
            writeln!(out, "the agent acts as `{}`", printable(name))?;
        }
        done.notes.iter().try_for_each(|note| writeln!(out, "note: {}", printable(note)))
    })?;
    let workspace = context.workspace()?;
    output::to_stdout(|out| write_flavors(out, &workspace))?;
    if memory != Memory::Never && (memory == Memory::Always || !options.agents.is_empty()) {
        prove_memory(context, &workspace, done.principals.first().map(String::as_str))?;
    }
    output::to_stdout(|out| write_next_steps(out, &workspace, !options.agents.is_empty()))?;
    Ok(ExitCode::SUCCESS)
}

/// Takes a memory through all that an agent's write goes through, short of storing it.
fn prove_memory(
    context: &Context,
    workspace: &Workspace,
    principal: Option<&str>,
) -> Result<(), Failure> {
    let snapshot = workspace.snapshot();
    let mut mems = snapshot.config().mems().iter();
    let Some(mem) = mems.find(|mem| snapshot.schemas(mem.id).types().any(is_memory_type)) else {
        let note = "note: no mem keeps memories; `wikic init --memory` adds one";
        return Ok(output::to_stdout(|out| writeln!(out, "{note}"))?);
    };
    try_writing(workspace.root(), &mem.path)?;
    let memory = json!({"title": "A trial by wikic init", "content": "It is not stored.", "scope": mem.name});
    let arguments = json!({"memories": [memory], "dry_run": true});
    let engine = context.engine()?;
    let tried = Caller::local("wikic")
        .acting_as(snapshot.config(), principal)
        .and_then(|caller| wikic_tools::call(engine.for_tools(&caller), "remember", arguments));
    let line = match tried {
        Ok(_) => format!("tried a write: agents can keep memories in the mem `{}`", mem.name),
        Err(refusal) if refusal.code == Code::InvalidPath => return Err(refusal.into()),
        // The grants or the team's own rules may well be meant that way.
        Err(refusal) => format!("note: a trial memory in `{}` was refused: {refusal}", mem.name),
    };
    Ok(output::to_stdout(|out| writeln!(out, "{}", printable(&line)))?)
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
    let mems = snapshot.config().mems().iter();
    let writable = mems.filter(|mem| workspace.admits(&paths::join(&mem.path, "a-title.md")));
    let mut types = writable.flat_map(|mem| snapshot.schemas(mem.id).types());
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
    if snapshot.config().search.semantic {
        step("wikic index", "download the model, and embed the notes")?;
    }
    step("wikic check", "see each finding in its place")?;
    if summary.errors > 0 {
        step("wikic check --help", "adopt the check today with a baseline")?;
    }
    if !has_agent {
        step("wikic init --agent claude", "connect an agent (or cursor, vscode)")?;
    } else if snapshot.config().mems().iter().any(|it| has_memory_types(snapshot.schemas(it.id))) {
        step("wikic playbook >> AGENTS.md", "tell agents when and how to remember")?;
    }
    Ok(())
}

impl From<InitError> for Failure {
    fn from(error: InitError) -> Failure {
        Failure::new(error.message, error.help)
    }
}
