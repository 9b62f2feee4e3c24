//! Which files of a workspace git would not commit as they are.

mod moves;
mod rules;

use std::path::Path;

pub use moves::{MoveObstacle, obstacle_to_moves};
use rules::{check_ignore, filter_names, matching_lists};
use rustc_hash::FxHashSet;
use wikic_compiler::paths;

use crate::disk::below;
use crate::git::{command, repository_of, run};
use crate::state::Layout;

/// Those of the workspace paths that the workspace's repository leaves out: private and ignored
/// files, and those of a repository within it.
pub(crate) fn left_out<'a>(root: &Path, paths: &[&'a str]) -> FxHashSet<&'a str> {
    let (mut elsewhere, own): (FxHashSet<&str>, FxHashSet<&str>) =
        paths.iter().partition(|path| is_elsewhere(root, path));
    elsewhere.extend(ignored(root, &Vec::from_iter(own)));
    elsewhere
}

/// Those that git ignores, by any of its lists. None may be in a submodule.
pub fn ignored<'a>(root: &Path, paths: &[&'a str]) -> FxHashSet<&'a str> {
    let ask = |options: &[&str], paths: &[&'a str]| check_ignore(command(root), options, paths);
    let by_git = || {
        repository_of(root)?;
        // A tracked file is never ignored, but the index takes long to read in a large repository.
        let matching = ask(&["--no-index"], paths)?;
        if matching.is_empty() { Some(matching) } else { ask(&[], &matching) }
    };
    // Git may not be installed, and a repository may be made later.
    by_git().unwrap_or_else(|| matching_lists(root, paths)).into_iter().collect()
}

/// Those that pass through a filter on their way into git, which may encrypt them.
pub fn filtered<'a>(root: &Path, paths: &[&'a str]) -> FxHashSet<&'a str> {
    if repository_of(root).is_none() {
        return FxHashSet::default();
    }
    let Some(names) = filter_names(command(root), paths) else {
        // If git cannot say, any of them may.
        return paths.iter().copied().collect();
    };
    paths.iter().zip(names).filter(|it| it.1.is_some()).map(|it| *it.0).collect()
}

/// Those that the last commit does not have. Without a repository, nothing is known against any.
pub(crate) fn uncommitted<'a>(root: &Path, paths: &[&'a str]) -> FxHashSet<&'a str> {
    if paths.is_empty() || repository_of(root).is_none() {
        return FxHashSet::default();
    }
    let asked = Vec::from_iter(paths.iter().copied().filter(|path| !path.contains(['\n', '\r'])));
    let input = String::from_iter(asked.iter().map(|path| format!("HEAD:./{path}\n")));
    let output = run(root, &["cat-file", "--batch-check=%(objecttype)"], input.as_bytes());
    let output = output.unwrap_or_default();
    let answers = asked.into_iter().zip(output.split(|byte| *byte == b'\n'));
    let committed = FxHashSet::from_iter(answers.filter(|it| it.1 == b"blob").map(|it| it.0));
    paths.iter().copied().filter(|path| !committed.contains(path)).collect()
}

/// Whether a file is private, or in a repository within the workspace.
fn is_elsewhere(root: &Path, path: &str) -> bool {
    let mut folders = paths::ancestors(paths::folder_of(path)).filter(|it| !it.is_empty());
    Layout::is_local(path) || folders.any(|folder| below(root, folder).join(".git").exists())
}
