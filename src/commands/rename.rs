use std::path::{Path, PathBuf};
use std::process::ExitCode;

use wikic_compiler::paths;
use wikic_engine::access::Caller;

use super::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{self, counted, printable};

/// Rename or move a note, attachment or folder, and keep every link right
#[derive(clap::Args)]
pub struct Args {
    /// The file or folder
    old: PathBuf,

    /// Its new path. With a trailing `/`, the folder to move it into
    new: PathBuf,

    /// Print the changes as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let (mut old, mut new) =
        (workspace_path(context, &args.old)?, workspace_path(context, &args.new)?);
    if !context.directory.join(&args.old).exists() && !paths::is_note(&old) {
        old += ".md";
    }
    let is_folder = |path: &Path| context.directory.join(path).is_dir();
    if args.new.to_string_lossy().ends_with(std::path::is_separator)
        && (is_folder(&args.new) || !is_folder(&args.old))
    {
        new = paths::join(&new, paths::file_name(&old));
    } else if paths::is_note(&old) && !paths::is_note(&new) {
        new += ".md";
    }
    let (referrers, receipt) =
        context.engine()?.rename_path(&Caller::local_person(), &old, &new, args.dry_run)?;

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
            counted(referrers, "note")
        )
    })?;
    Ok(ExitCode::SUCCESS)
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
