use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use wikic_compiler::Snapshot;
use wikic_compiler::config::{CONFIG_FILE, Mem};
use wikic_compiler::schema::{
    Schema, SchemaSet, builtin_references, infer_schema, load_schemas, suggest,
};
use wikic_workspace::init::mem_named;

use super::Context;
use crate::failure::{Failure, Outcome};
use crate::output::schema::{write_schema, write_type};
use crate::output::{self, printable};

/// Show the schemas, or draft one from the notes
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Describe the workspace's schemas, or one schema or type
    Show {
        /// A type, one of the workspace's schemas, or a built-in schema
        name: Option<String>,

        /// Print the schema's file, for example to start your own from it
        #[arg(long, requires = "name")]
        source: bool,
    },
    /// Print a schema that the notes obey as they are
    ///
    /// Notes are grouped by their `type:`, else by a property that tells kinds apart, such as
    /// `categories`, else by their top folder.
    ///
    /// A field gets the narrowest type that fits all its values, and an `enum` if it has two to
    /// eight short ones that repeat. An H2 becomes a section if half of the type's notes have it.
    /// Either is required if all of them have it, and there are at least three.
    Infer {
        /// The mem to read [default: the current one]
        #[arg(long)]
        mem: Option<String>,
    },
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let workspace = context.workspace()?;
    let snapshot = workspace.snapshot();
    match args.action {
        Action::Infer { mem } => {
            infer(&snapshot, mem_to_infer(context, &snapshot, mem.as_deref())?)
        }
        // Part of a faulty schema may have loaded, and would look like the whole.
        Action::Show { .. } if !workspace.setup_reports().is_empty() => {
            Err(context.faulty_setup(workspace.root(), workspace.check(&[], &Default::default())))
        }
        Action::Show { name: Some(name), source } => show_named(&snapshot, &name, source),
        Action::Show { name: None, .. } => show_all(&snapshot),
    }
}

fn mem_to_infer<'a>(
    context: &Context,
    snapshot: &'a Snapshot,
    name: Option<&str>,
) -> Result<&'a Mem, Failure> {
    let config = snapshot.config();
    match (name, config.mems()) {
        (Some(name), _) => Ok(mem_named(snapshot, name)?),
        (None, [only]) => Ok(only),
        (None, several) => config.mem_of(&context.locate(Path::new("."))?.path).ok_or_else(|| {
            let names: Vec<&str> = several.iter().map(|mem| mem.name.as_str()).collect();
            let help = format!("choose one with `--mem`: {}", names.join(", "));
            Failure::new("this workspace has several mems", help)
        }),
    }
}

fn infer(snapshot: &Snapshot, mem: &Mem) -> Outcome {
    let schema = infer_schema(snapshot, mem, &mem.name);
    output::to_stdout(|out| output::write_yaml(out, &schema))?;
    let name = printable(&mem.name);
    let _ = writeln!(
        io::stderr(),
        "note: save this as schema.yaml, and set `schemas = [\"schema.yaml\"]` for the mem `{name}` in {CONFIG_FILE}"
    );
    Ok(ExitCode::SUCCESS)
}

fn show_all(snapshot: &Snapshot) -> Outcome {
    let mems = snapshot.config().mems();
    let mut schemas: Vec<&Schema> = Vec::new();
    for schema in mems.iter().flat_map(|mem| snapshot.schemas(mem.id).schemas()) {
        if schemas.iter().all(|known| known.fingerprint != schema.fingerprint) {
            schemas.push(schema);
        }
    }
    output::to_stdout(|out| {
        for mem in mems {
            let references: Vec<&str> =
                snapshot.schemas(mem.id).schemas().iter().map(|it| &*it.reference).collect();
            let uses =
                if references.is_empty() { "no schema".to_owned() } else { references.join(", ") };
            writeln!(out, "mem {}: {}", printable(&mem.name), printable(&uses))?;
        }
        for schema in &schemas {
            writeln!(out)?;
            write_schema(out, schema)?;
        }
        let built_in = builtin_references().join(", ");
        writeln!(
            out,
            "\n`wikic schema show NAME` describes a type, or a built-in schema: {built_in}"
        )
    })?;
    Ok(ExitCode::SUCCESS)
}

fn show_named(snapshot: &Snapshot, name: &str, source: bool) -> Outcome {
    let mut no_files = |_: &str| Err(String::new());
    let (all_builtin, _) = load_schemas(&builtin_references(), &mut no_files);
    let (as_builtin, _) = load_schemas(&[name], &mut no_files);
    let own = snapshot.config().mems().iter().map(|mem| snapshot.schemas(mem.id));
    let sets: Vec<&SchemaSet> = own.chain([&as_builtin, &all_builtin]).collect();
    for set in &sets {
        let by_path = || set.schemas().iter().find(|it| it.location.file.path == name);
        let schema = set.schema(name).or_else(by_path);
        let entity_type = set.entity_type(name);
        let location = schema.map(|it| &it.location).or(entity_type.map(|it| &it.location));
        let Some(location) = location else { continue };
        output::to_stdout(|out| match (schema, entity_type) {
            _ if source => out.write_all(location.file.text.as_bytes()),
            (Some(schema), _) => write_schema(out, schema),
            (None, entity_type) => entity_type.map_or(Ok(()), |it| write_type(out, set, it)),
        })?;
        return Ok(ExitCode::SUCCESS);
    }
    let schemas = sets.iter().flat_map(|set| set.schemas()).map(|it| it.name.as_str());
    let types = sets.iter().flat_map(|set| set.types()).map(|it| it.name.as_str());
    let mut known: Vec<&str> = schemas.chain(types).collect();
    let mut seen = std::collections::BTreeSet::new();
    known.retain(|name| seen.insert(*name));
    let help = suggest(name, known.iter().copied());
    Err(Failure::new(format!("no schema or type is named `{name}`"), help))
}
