//! What a confirmation leaves: a stamp, and a decision whose record has what was written then.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use wikic_compiler::syntax::Document;
use wikic_workspace::ChangeId;
use wikic_workspace::changes::{Change, ChangeKind, ChangeStatus, FileRecord};

/// The key of `Change::data` for a change whose text the person edited when they confirmed it.
pub(super) const EDITED: &str = "edited";

/// The latest confirmation in force of each change, by the id of that change.
pub(crate) struct Confirmations<'h>(FxHashMap<&'h str, &'h ChangeId>);

impl<'h> Confirmations<'h> {
    /// `history` has the newest first.
    pub fn of(history: &'h [Arc<Change>]) -> Confirmations<'h> {
        let decisions =
            history.iter().rev().filter(|it| it.action == "confirm" && it.is_in_force());
        Confirmations(decisions.flat_map(|it| it.decided_ids().map(|id| (id, &it.id))).collect())
    }

    /// The decision that holds the person's edit of a stored change, if they made one.
    pub fn edit_of(&self, change: &Change) -> Option<&'h ChangeId> {
        if change.status != ChangeStatus::Confirmed || !change.data.contains_key(EDITED) {
            return None;
        }
        self.0.get(change.id.as_str()).copied()
    }

    /// The write that put a change into the files: itself, unless it was held.
    pub fn write_of(&self, change: &Change) -> ChangeId {
        match self.0.get(change.id.as_str()) {
            Some(decision) if change.was_held => (*decision).clone(),
            _ => change.id.clone(),
        }
    }
}

/// A note is stamped as `verified` only if the person saw all of it, or if a person wrote or
/// verified the rest.
pub(super) fn gets_stamp(
    change: &Change,
    file: &FileRecord,
    document: &Document,
    is_shown_whole: bool,
) -> bool {
    let renews = change.kind != ChangeKind::Link && document.provenance().is_persons_work();
    (file.from.is_none() || is_shown_whole || renews) && document.provenance().is_generated()
}
