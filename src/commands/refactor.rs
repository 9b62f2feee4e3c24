use std::process::ExitCode;

use wikic_compiler::refactor::{NameKind, Refactoring, typed_value};
use wikic_engine::access::Caller;
use wikic_review::Outcome as Done;

use super::Context;
use crate::failure::Outcome;
use crate::output::{self, counted, printable};

/// Change a name or a field in many notes, with the bases and schemas, as one change
///
/// Templates are updated too, and built-in schemas are not. A name or a condition that fits no
/// note's properties is refused, since a misspelt `statsu != "done"` would choose every note.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Only the notes that meet this condition, as in `wikic query`
    #[arg(long = "where", value_name = "EXPR", global = true)]
    filter: Option<String>,
    /// Print the changes as a diff, and write nothing
    #[arg(long, global = true)]
    dry_run: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Rename a tag, with the tags nested under it
    RenameTag(Names),
    /// Rename a frontmatter key
    RenameField(Names),
    /// Rename a value of a field
    RenameValue {
        #[command(flatten)]
        names: Names,
        /// The field [default: the only one that has the value]
        #[arg(long, value_name = "KEY")]
        field: Option<String>,
    },
    /// Rename a type
    RenameType(Names),
    /// Rename a heading of any level, and the links to it
    RenameHeading(Names),
    /// Rename a relationship
    RenameRelationship(Names),
    /// Set a field
    Set {
        field: String,
        /// As in YAML: `7`, `done`, `[a, b]`
        #[arg(allow_negative_numbers = true)]
        value: String,
    },
    /// Remove a field
    Unset { field: String },
}

#[derive(clap::Args)]
struct Names {
    old: String,
    new: String,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let rename = |kind, Names { old, new }| Refactoring::Rename { kind, old, new };
    let what = match args.command {
        Command::RenameTag(names) => rename(NameKind::Tag, names),
        Command::RenameField(names) => rename(NameKind::Field, names),
        Command::RenameValue { names, field } => rename(NameKind::Value(field), names),
        Command::RenameType(names) => rename(NameKind::Type, names),
        Command::RenameHeading(names) => rename(NameKind::Heading, names),
        Command::RenameRelationship(names) => rename(NameKind::Relationship, names),
        Command::Set { field, value } => Refactoring::Set { field, value: typed_value(&value) },
        Command::Unset { field } => Refactoring::Unset { field },
    };
    let (engine, person) = (context.engine()?, Caller::local_person());
    let (done, receipt) = engine.refactor(&person, &what, args.filter.as_deref(), args.dry_run)?;
    let summary = format!("{} in {}", what.summary(), counted(done.notes.len(), "note"));
    output::to_stdout(|out| {
        output::review::write_outcome(out, &Done { summary, receipt, paths: done.notes })?;
        let also = if args.dry_run { "would also update" } else { "also updated" };
        done.other_files.iter().try_for_each(|path| writeln!(out, "{also} `{}`", printable(path)))
    })?;
    Ok(ExitCode::SUCCESS)
}
