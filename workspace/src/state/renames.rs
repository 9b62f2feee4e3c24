//! Whether git shows that a workspace's folder has become another.

use std::path::Path;

use rustc_hash::FxHashSet;
use wikic_compiler::paths;

use crate::disk::{below, exists};
use crate::git;

/// Both folders are named from `top`, the top of the work tree.
pub(super) fn has_become(top: &Path, old: &str, new: &str) -> bool {
    // A pull or a switch of branches makes a new folder, in either direction.
    is_uncommitted(top, old, new) || is_committed(top, old, new) || is_committed(top, new, old)
}

/// Whether most files that the last commit has in `old` are now in `new` instead.
fn is_uncommitted(top: &Path, old: &str, new: &str) -> bool {
    let committed_in = |folder| {
        git::list(top, &["ls-tree", "-r", "-z", "--name-only", "HEAD", "--", pathspec(folder)])
    };
    let files = committed_in(old);
    let names = files.iter().filter_map(|it| paths::strip_folder(it, old));
    let gone = Vec::from_iter(names.filter(|it| !exists(&below(&below(top, old), it))));
    // A file that the last commit has in both folders has not moved.
    let earlier = FxHashSet::from_iter(committed_in(new));
    let moved = gone.iter().map(|it| paths::join(new, it));
    2 * moved.filter(|it| !earlier.contains(it) && exists(&below(top, it))).count() > gone.len()
}

/// Whether the last commit that took files out of `old` put most of them into `new`.
fn is_committed(top: &Path, old: &str, new: &str) -> bool {
    let [old_spec, new_spec] = [old, new].map(pathspec);
    let last =
        ["log", "--all", "-1", "--format=%H", "--no-renames", "--diff-filter=D", "--", old_spec];
    let Ok(commit) = git::run(top, &last, b"") else { return false };
    let commit = String::from_utf8_lossy(&commit);
    let diff = ["diff-tree", "-r", "-z", "--name-status", "--no-commit-id", "--no-renames"];
    let diff = [&diff[..], &[commit.trim(), "--", old_spec, new_spec]].concat();
    let fields = git::list(top, &diff);
    let names_in = |status: &str, folder: &str| {
        let files = fields.chunks_exact(2).filter(|it| it[0] == status);
        files.filter_map(|it| paths::strip_folder(&it[1], folder)).collect::<FxHashSet<_>>()
    };
    let removed = names_in("D", old);
    2 * removed.intersection(&names_in("A", new)).count() > removed.len()
}

fn pathspec(folder: &str) -> &str {
    if folder.is_empty() { "." } else { folder }
}
