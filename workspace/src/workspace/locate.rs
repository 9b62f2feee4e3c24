//! Finding the workspace that a path belongs to.

use std::path::{Path, PathBuf};

use wikic_compiler::config::CONFIG_FILE;

use crate::disk::{cause, exists, relative};

/// What makes a folder the root of a workspace, the strongest first.
const ROOT_MARKS: [&str; 2] = [CONFIG_FILE, ".obsidian"];

#[derive(Debug, thiserror::Error)]
#[error("cannot open `{}`: {}", path.display(), cause(source))]
pub struct LocateError {
    path: PathBuf,
    source: std::io::Error,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Located {
    /// Absolute, and free of symlinks.
    pub root: PathBuf,
    /// The workspace path of what was asked for.
    pub path: String,
}

/// The workspace of a file or folder: the nearest folder upwards with a `wikic.toml`, else the
/// nearest Obsidian vault. With neither, a folder is its own workspace, and a file belongs to
/// `current` if it lies under it, else to its own folder. A relative `path` starts at `current`.
pub fn locate(current: &Path, path: &Path) -> Result<Located, LocateError> {
    let real = |at: &Path, named: &Path| {
        dunce::canonicalize(at).map_err(|source| LocateError { path: named.to_owned(), source })
    };
    let current = real(current, current)?;
    let target = real(&current.join(path), path)?;
    let folder = if target.is_dir() { &target } else { target.parent().unwrap_or(&target) };
    let holding = |name: &str| folder.ancestors().find(|it| exists(&it.join(name)));
    let fallback = if folder != target && folder.starts_with(&current) { &current } else { folder };
    let root = ROOT_MARKS.into_iter().find_map(holding).unwrap_or(fallback);
    Ok(Located { path: relative(root, &target).unwrap_or_default(), root: root.to_owned() })
}

impl Located {
    /// False for a folder that is a workspace only because it was named.
    pub fn is_marked_root(folder: &Path) -> bool {
        ROOT_MARKS.iter().any(|name| exists(&folder.join(name)))
    }
}
