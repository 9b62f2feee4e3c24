//! What the record of a rename says, beyond its files.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use wikic_compiler::paths;
use wikic_compiler::refactor::Refactoring;
use wikic_compiler::rename::{LinkKey, Meanings};
use wikic_workspace::changes::{
    ADOPTED_LINKS, Change, FileRecord, LINK_MEANINGS, ONLY_RENAMES, WHOLE_RENAMES,
};

use crate::three_way::Direction;

/// A rename that a decision has undone or applied.
pub(crate) struct Followed {
    pub adopted: Vec<LinkKey>,
    /// In the order and direction in which they were replayed.
    pub refactorings: Vec<Refactoring>,
    /// For each of its handovers, the two paths as indexes of `Files`.
    pub handovers: Vec<[usize; 2]>,
    /// The paths of the files that its record did not cover, and that now have the other name.
    pub paths: Vec<String>,
}

/// An inbox entry from another clone has no data, and says only which command made it.
pub(super) fn is_rename(change: &Change) -> bool {
    change.action == "rename"
        || [ADOPTED_LINKS, WHOLE_RENAMES].iter().any(|key| change.data.contains_key(*key))
}

/// What a change does to the links in its files.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LinkChanges {
    Edits,
    Respellings,
    /// As a batch or a decision can.
    Both,
}

pub(super) fn link_changes(change: &Change) -> LinkChanges {
    match (change.action.as_str(), change.data.contains_key(ADOPTED_LINKS)) {
        ("rename", _) | ("refactor", true) => LinkChanges::Respellings,
        // A confirmation may also hold the person's edit.
        (action, _) if action != "confirm" && change.data.contains_key(ONLY_RENAMES) => {
            LinkChanges::Respellings
        }
        (_, true) => LinkChanges::Both,
        (_, false) => LinkChanges::Edits,
    }
}

pub(super) fn adopted_links(change: &Change) -> Vec<LinkKey> {
    list(change, ADOPTED_LINKS)
}

pub(super) fn meanings(change: &Change) -> Meanings {
    Meanings(list(change, LINK_MEANINGS).into_iter().collect())
}

pub(super) fn whole_renames(change: &Change, direction: Direction) -> Vec<Refactoring> {
    let made = list::<Refactoring>(change, WHOLE_RENAMES);
    match direction {
        Direction::Apply => made,
        Direction::Undo => made.iter().rev().filter_map(Refactoring::inverse).collect(),
    }
}

/// Each is the path that a note leaves and the path that it takes.
pub(super) fn handovers(change: &Change, direction: Direction) -> Vec<[String; 2]> {
    let mut moves = change.handovers();
    if direction == Direction::Undo {
        moves.iter_mut().for_each(|ends| ends.reverse());
    }
    moves
}

fn list<T: DeserializeOwned>(change: &Change, key: &str) -> Vec<T> {
    change.data.get(key).and_then(|it| Vec::deserialize(it).ok()).unwrap_or_default()
}

/// Whether a file whose record collides with later edits can follow like one written since.
pub(super) fn can_do_without(change: &Change, record: &FileRecord, path: &str) -> bool {
    let follows = match change.action.as_str() {
        "rename" => record.is_referrer,
        "refactor" => change.data.contains_key(WHOLE_RENAMES),
        _ => false,
    };
    follows && record.from == record.to && paths::is_document(path)
}
