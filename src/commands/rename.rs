use std::path::PathBuf;
use std::process::ExitCode;

use wikic_compiler::paths;
use wikic_engine::access::Caller;
use wikic_workspace::Leftover;

use super::Context;
use super::typed_paths::{self, workspace_path};
use crate::failure::Outcome;
use crate::output::{self, counted, printable};

/// Rename or move a note, attachment or folder, and keep every link right
///
/// Relative links in a moved note are adjusted, and a link to another file gets a longer path if
/// the new name would take it over. A pattern in the settings follows only if it names what moves:
/// a note that leaves `adr/` also leaves `adr/**`.
///
/// A file that cannot be parsed is named, and never rewritten. The list of lines that keep the old
/// name covers the repository's text files up to 1 MiB.
#[derive(clap::Args)]
pub struct Args {
    /// The file or folder, or any link text or id that means a file
    old: PathBuf,

    /// Its new path. With a trailing `/`, the folder to move it into
    new: PathBuf,

    /// Print the changes as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let (engine, caller) = (context.engine()?, Caller::local_person());
    let root = context.root()?;
    let on_disk = typed_paths::on_disk(context, &args.old)?;
    let old = typed_paths::named(context, &engine, &args.old)?;
    let mut new = workspace_path(context, &args.new)?;
    let written = args.new.to_string_lossy();
    // A name for a name: the file stays in its folder, which the command did not mention.
    if on_disk.is_none() && !written.contains(std::path::is_separator) {
        new = paths::join(paths::folder_of(&old), &written);
    }
    let is_folder = |path: &str| root.join(path).is_dir();
    // The name of a page may have slashes. A path starts with a folder that is there.
    let first = written.split('/').next().unwrap_or_default();
    let is_path = written.ends_with('/')
        || paths::is_note(&written)
        || context.directory.join(first).is_dir();
    if on_disk.is_none()
        && !is_path
        && let Some(stem) = engine.stem_of_page(&caller, &old, &written)?
    {
        new = paths::join(paths::folder_of(&old), &stem);
    }
    if written.ends_with(std::path::is_separator) && (is_folder(&new) || !is_folder(&old)) {
        new = paths::join(&new, paths::file_name(&old));
    } else if paths::is_note(&old) && !paths::is_note(&new) && !is_folder(&old) {
        new += &old[paths::without_note_extension(&old).len()..];
    }
    let (done, receipt) = engine.rename_path(&caller, &old, &new, args.dry_run)?;

    output::to_stdout(|out| {
        output::write_lines(out, receipt.diff.as_deref().unwrap_or_default())?;
        for warning in &receipt.warnings {
            writeln!(out, "warning: {}", printable(&warning.to_string()))?;
        }
        let [renamed, updated] =
            if args.dry_run { ["would rename", "update"] } else { ["renamed", "updated"] };
        writeln!(
            out,
            "{renamed} `{}` to `{}` and {updated} links in {}",
            printable(&old),
            printable(&new),
            counted(done.notes, "note")
        )?;
        let also = if args.dry_run { "would also update" } else { "also updated" };
        done.other_files
            .iter()
            .try_for_each(|path| writeln!(out, "{also} `{}`", printable(path)))?;
        if !done.leftovers.is_empty() {
            writeln!(
                out,
                "the old name still stands in {}, to change by hand:",
                counted(done.leftovers.len(), "line")
            )?;
        }
        let folder = context.shown(&root);
        done.leftovers.iter().try_for_each(|Leftover { path, line, text }| {
            writeln!(out, "{}:{line}: {}", printable(&paths::join(&folder, path)), printable(text))
        })
    })?;
    Ok(ExitCode::SUCCESS)
}
