//! Committing a write, and nothing else that is changed or staged.

use std::collections::BTreeSet;
use std::path::Path;

use wikic_compiler::text::excerpt;

use crate::changes::Change;

/// Gives the commit, or `None` if git keeps none of the files. The error is git's own words.
pub(super) fn commit<'a>(
    root: &Path,
    files: impl Iterator<Item = &'a str>,
    change: &Change,
) -> Result<Option<String>, String> {
    let mut files: BTreeSet<&str> =
        files.filter(|path| !path.starts_with(".wikic/private/")).collect();
    // It exits with 1 if none is ignored, and names no tracked file.
    let listed = separated(files.iter().copied());
    let ignored = git(root, &["--no-literal-pathspecs", "check-ignore", "-z", "--stdin"], &listed)
        .unwrap_or_default();
    ignored.split('\0').for_each(|path| _ = files.remove(path));
    if files.is_empty() {
        return Ok(None);
    }
    git(
        root,
        &["update-index", "--add", "--remove", "-z", "--stdin"],
        &separated(files.iter().copied()),
    )?;
    let staged =
        git(root, &["diff", "--cached", "--name-only", "--no-renames", "--relative", "-z"], "")?;
    let staged = separated(staged.split('\0').filter(|path| files.contains(path)));
    if staged.is_empty() {
        return Ok(None);
    }
    let reason =
        change.reason.as_ref().map(|reason| format!("{}\n\n", excerpt(reason))).unwrap_or_default();
    let message = format!(
        "--message={}\n\n{reason}Change: {}\nBy: {}",
        excerpt(&change.summary),
        change.id,
        excerpt(&change.by)
    );
    git(
        root,
        &["commit", "--quiet", "--only", &message, "--pathspec-from-file=-", "--pathspec-file-nul"],
        &staged,
    )?;
    Ok(Some(git(root, &["rev-parse", "HEAD"], "")?.trim().to_owned()))
}

fn separated<'a>(paths: impl Iterator<Item = &'a str>) -> String {
    paths.flat_map(|path| [path, "\0"]).collect()
}

fn git(root: &Path, arguments: &[&str], input: &str) -> Result<String, String> {
    crate::git::run(root, arguments, input.as_bytes())
        .map(|it| String::from_utf8_lossy(&it).into_owned())
}
