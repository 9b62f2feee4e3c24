//! Where private entities are kept: `.wikic/private/<owner>/<mem>/<path>`.
//!
//! They belong to their mem for schemas and scopes, and lie over it for their owner's links alone.

use super::{Config, Mem};
use crate::paths;

pub const PRIVATE_FOLDER: &str = ".wikic/private";

/// Whose private storage holds a workspace path.
#[inline]
pub fn private_owner(path: &str) -> Option<&str> {
    paths::strip_folder(path, PRIVATE_FOLDER)?.split('/').next().filter(|owner| !owner.is_empty())
}

/// Whether the file at `source` may know of the one at `target`.
pub fn may_refer_to(source: &str, target: &str) -> bool {
    private_owner(target).is_none_or(|owner| private_owner(source) == Some(owner))
}

/// The name of the mem and the path within it, for a path in private storage.
pub(super) fn split(path: &str) -> Option<(&str, &str)> {
    let (_, rest) = paths::strip_folder(path, PRIVATE_FOLDER)?.split_once('/')?;
    Some(rest.split_once('/').unwrap_or((rest, "")))
}

impl Config {
    /// A mem with no name of its own is named after the workspace's folder, and so is renamed with
    /// it. A mem that is the whole workspace therefore keeps the private folders that are `stored`,
    /// whatever their name.
    pub fn adopt_private_folder(&mut self, stored: &[String]) {
        if let ([mem], [first, ..]) = (&mut self.mems[..], stored)
            && mem.path.is_empty()
            && !stored.contains(&mem.name)
        {
            mem.private_name.clone_from(first);
        }
    }
}

impl Mem {
    /// The workspace path of one owner's private part of this mem.
    pub fn private_folder(&self, owner: &str) -> String {
        format!("{PRIVATE_FOLDER}/{owner}/{}", self.private_name)
    }

    /// The workspace paths that the part of an id after `<mem>--` can stand for: a private one if
    /// it starts with `~<owner>/`, and then the shared one.
    pub fn entity_paths(&self, name: &str) -> impl Iterator<Item = String> + use<> {
        let private = name.strip_prefix('~').and_then(|it| it.split_once('/'));
        let private = private.map(|(owner, rest)| paths::join(&self.private_folder(owner), rest));
        let stems = private.into_iter().chain([paths::join(&self.path, name)]);
        stems.flat_map(|stem| paths::NOTE_EXTENSIONS.map(|extension| format!("{stem}{extension}")))
    }
}
