//! What the record of a rename says, beyond its files.

use serde::Deserialize;
use wikic_compiler::paths;
use wikic_compiler::refactor::Refactoring;
use wikic_compiler::rename::LinkKey;
use wikic_workspace::changes::{ADOPTED_LINKS, Change, FileRecord, WHOLE_RENAME};

/// A rename that a decision has undone or applied.
pub(crate) struct Followed {
    pub adopted: Vec<LinkKey>,
    /// In the direction in which it was replayed.
    pub refactoring: Option<Refactoring>,
    /// The paths of the files that its record did not cover, and that now have the other name.
    pub paths: Vec<String>,
}

/// An inbox entry from another clone has no data, and says only which command made it.
pub(super) fn is_rename(change: &Change) -> bool {
    change.action == "rename"
        || [ADOPTED_LINKS, WHOLE_RENAME].iter().any(|key| change.data.contains_key(*key))
}

pub(super) fn adopted_links(change: &Change) -> Vec<LinkKey> {
    change.data.get(ADOPTED_LINKS).and_then(|it| Vec::deserialize(it).ok()).unwrap_or_default()
}

pub(super) fn whole_rename(change: &Change) -> Option<Refactoring> {
    Refactoring::deserialize(change.data.get(WHOLE_RENAME)?).ok()
}

/// Whether a file whose record collides with later edits can follow like one written since.
pub(super) fn can_do_without(change: &Change, record: &FileRecord, path: &str) -> bool {
    let follows = match change.action.as_str() {
        "rename" => record.is_referrer,
        "refactor" => whole_rename(change).is_some(),
        _ => false,
    };
    follows && record.from == record.to && paths::is_document(path)
}
