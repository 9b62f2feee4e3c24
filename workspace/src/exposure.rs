//! Which files of a workspace git would not commit as they are.

use std::path::Path;

use ignore::WalkBuilder;
use rustc_hash::FxHashSet;
use wikic_compiler::paths;

use crate::disk::below;
use crate::git::{fields, joined, repository_of, run};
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
    let ask = |options: &[&str], paths: &[&'a str]| {
        let arguments =
            [&["--no-literal-pathspecs", "check-ignore", "-z", "--stdin"], options].concat();
        // With `./`, a name that starts with a colon is only a name.
        let spelled = Vec::from_iter(paths.iter().map(|path| format!("./{path}")));
        let named = match run(root, &arguments, &joined(spelled.iter().map(String::as_str))) {
            Ok(output) => FxHashSet::from_iter(fields(&output)),
            // It fails without a word if none is ignored.
            Err(words) if words.is_empty() => FxHashSet::default(),
            Err(_) => return None,
        };
        Some(Vec::from_iter(
            paths.iter().zip(&spelled).filter(|it| named.contains(it.1)).map(|it| *it.0),
        ))
    };
    let by_git = || {
        repository_of(root)?;
        // A tracked file is never ignored, but the index takes long to read in a large repository.
        let matching = ask(&["--no-index"], paths)?;
        if matching.is_empty() { Some(matching) } else { ask(&[], &matching) }
    };
    // Git may not be installed, and a repository may be made later.
    let by_its_lists = || {
        let mut lists =
            WalkBuilder::new(root).hidden(false).ignore(false).require_git(false).build_matchers();
        let is_listed =
            |path: &&str| lists.iter_mut().any(|it| it.matched(path, false).is_ignore());
        paths.iter().copied().filter(is_listed).collect()
    };
    by_git().unwrap_or_else(by_its_lists).into_iter().collect()
}

/// Those that pass through a filter on their way into git, which may encrypt them.
pub fn filtered<'a>(root: &Path, paths: &[&'a str]) -> FxHashSet<&'a str> {
    if repository_of(root).is_none() {
        return FxHashSet::default();
    }
    let input = joined(paths.iter().copied());
    let Ok(output) = run(root, &["check-attr", "-z", "--stdin", "filter"], &input) else {
        // If git cannot say, any of them may.
        return paths.iter().copied().collect();
    };
    let fields = fields(&output);
    let values = paths.iter().zip(fields.chunks_exact(3).map(|it| it[2].as_str()));
    values.filter(|it| !matches!(it.1, "unspecified" | "unset")).map(|it| *it.0).collect()
}

/// Whether a file is private, or in a repository within the workspace.
pub fn is_elsewhere(root: &Path, path: &str) -> bool {
    let mut folders = paths::ancestors(paths::folder_of(path)).filter(|it| !it.is_empty());
    Layout::is_local(path) || folders.any(|folder| below(root, folder).join(".git").exists())
}
