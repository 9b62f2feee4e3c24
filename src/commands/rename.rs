use std::path::{Path, PathBuf};
use std::process::ExitCode;

use wikic_compiler::paths;
use wikic_engine::access::Caller;
use wikic_workspace::Leftover;

use super::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{self, counted, printable};

/// Rename or move a note, attachment or folder, and keep every link right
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
    let typed = workspace_path(context, &args.old)?;
    let root = context.root()?;
    let with_extension = paths::NOTE_EXTENSIONS.map(|it| format!("{typed}{it}"));
    let on_disk = [&typed]
        .into_iter()
        .chain(&with_extension)
        .find(|it| root.join(it).symlink_metadata().is_ok());
    let old = match on_disk {
        Some(path) => path.clone(),
        None => only_path(engine.paths_named(&caller, &args.old.to_string_lossy())?, &args.old)?
            .unwrap_or(typed.clone()),
    };
    let mut new = workspace_path(context, &args.new)?;
    let written = args.new.to_string_lossy();
    // A name for a name: the file stays in its folder, which the command did not mention.
    if on_disk.is_none() && !written.contains(std::path::is_separator) {
        new = paths::join(paths::folder_of(&old), &written);
    }
    let is_folder = |path: &str| root.join(path).is_dir();
    if written.ends_with(std::path::is_separator) && (is_folder(&new) || !is_folder(&old)) {
        new = paths::join(&new, paths::file_name(&old));
    } else if paths::is_note(&old) && !paths::is_note(&new) && !is_folder(&old) {
        new += &old[paths::without_md(&old).len()..];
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

fn only_path(mut found: Vec<String>, name: &Path) -> Result<Option<String>, Failure> {
    if found.len() < 2 {
        return Ok(found.pop());
    }
    let message = format!("`{}` could mean `{}`", name.display(), found.join("` or `"));
    Err(Failure::new(message, "give the path of the one that you mean"))
}

/// The last segment is not resolved: it may not exist yet, or be a symlink.
fn workspace_path(context: &Context, path: &Path) -> Result<String, Failure> {
    let (root, absolute) = (context.root()?, context.directory.join(path));
    let existing = absolute.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(&absolute);
    let folder = Context::new(Some(existing.to_owned()))?.directory;
    let slashed = |path: &Path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let inside = folder.join(absolute.strip_prefix(existing).unwrap_or(path));
    let inside = inside.strip_prefix(&root).map(|it| paths::join("", &slashed(it))).ok();
    inside.filter(|it| !paths::leaves_workspace(it)).ok_or_else(|| {
        Failure::new(
            format!("`{}` is outside the workspace", path.display()),
            "run the command in the workspace, or name it with `-C`",
        )
    })
}
