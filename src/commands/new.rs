use std::path::Path;
use std::process::ExitCode;

use wikic_workspace::init::{NewNote, new_note};

use super::Context;
use crate::failure::Outcome;
use crate::output::{self, printable};

/// Start a note from its type or a template, and print its path
///
/// It goes in the current folder, or from the top of a mem, in the folder that the type's `paths` name.
/// It never replaces a note, and refuses a name by which links already lead to another one.
#[derive(clap::Args)]
pub struct Args {
    /// A type, one of the vault's templates, or `today` for the daily note
    #[arg(value_name = "TYPE")]
    type_name: String,
    /// The file is named after it
    title: Vec<String>,

    /// The mem to put it in [default: the current one, or the one that has the type]
    #[arg(long)]
    mem: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let workspace = context.workspace()?;
    let note = NewNote {
        type_name: &args.type_name,
        title: &args.title.join(" "),
        mem: args.mem.as_deref(),
        current_folder: &context.locate(Path::new("."))?.path,
    };
    let path = context.shown(&workspace.absolute(&new_note(&workspace, &note)?));
    output::to_stdout(|out| writeln!(out, "{}", printable(&path)))?;
    Ok(ExitCode::SUCCESS)
}
