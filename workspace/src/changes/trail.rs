//! Following a file through later renames.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use wikic_compiler::Snapshot;

use super::{Change, HANDOVERS};
use crate::ids::ChangeId;

/// For each path that a file has left: how, the oldest first.
pub struct RenameHistory(FxHashMap<String, Vec<Departure>>);

struct Departure {
    change: ChangeId,
    to: Option<String>,
    /// Whether a writer removed the file, and no decision has put it back.
    is_deletion: bool,
    is_in_force: bool,
    /// For a removal, the decision that has put the file back.
    restored_by: Option<ChangeId>,
    /// The oldest change that it undid.
    undoes_from: Option<ChangeId>,
}

impl Change {
    /// See `HANDOVERS`.
    pub fn handovers(&self) -> Vec<[String; 2]> {
        self.data.get(HANDOVERS).and_then(|it| Vec::deserialize(it).ok()).unwrap_or_default()
    }
}

impl RenameHistory {
    /// `changes` has the newest first.
    pub fn new(changes: &[Arc<Change>]) -> RenameHistory {
        let mut departures = FxHashMap::<_, Vec<_>>::default();
        let reverters = changes.iter().flat_map(|it| it.reverts.iter().map(|id| (id, &it.id)));
        let reverters = FxHashMap::from_iter(reverters);
        for change in changes.iter().rev().filter(|change| !change.was_held) {
            let handed_over = change.handovers().into_iter().map(|[from, to]| (from, Some(to)));
            let moved = change.files.iter().filter(|file| file.from != file.to);
            let moved = moved.filter_map(|file| Some((file.from.clone()?, file.to.clone())));
            let undoes_from = change.reverts.iter().min();
            for (from, to) in handed_over.chain(moved) {
                let is_deletion =
                    to.is_none() && change.is_in_force() && change.decided_ids().next().is_none();
                let restored_by = reverters.get(&change.id).filter(|_| to.is_none());
                let departure = Departure {
                    restored_by: restored_by.map(|it| (*it).clone()),
                    change: change.id.clone(),
                    to,
                    is_deletion,
                    is_in_force: change.is_in_force(),
                    undoes_from: undoes_from.cloned(),
                };
                departures.entry(from).or_default().push(departure);
            }
        }
        RenameHistory(departures)
    }

    /// Where the file that was at `path` after a change is now, or was last. A git merge can bring
    /// in a rename that is older than the change, which is tried if no file is found otherwise.
    pub fn find<'a>(&'a self, snapshot: &Snapshot, path: &'a str, after: &'a str) -> &'a str {
        let exists = |path: &&str| snapshot.file(path).is_some();
        let found = self.follow(path, after);
        let by_earlier = || {
            let earlier = self.0.get(found)?.last().filter(|it| *it.change < *after)?;
            Some(self.follow(earlier.to.as_ref()?, &earlier.change)).filter(exists)
        };
        Some(found).filter(exists).or_else(by_earlier).unwrap_or(found)
    }

    /// The later change that deleted the file which was at `path` after a change.
    pub fn deletion<'a>(&'a self, path: &'a str, after: &str) -> Option<&'a ChangeId> {
        self.way(path, after).find(|(it, _)| it.is_deletion).map(|(it, _)| &it.change)
    }

    /// The paths that a file has left since a change, in that order, but not those that it only had
    /// until an undo.
    pub fn left_after(&self, after: &str) -> Vec<&str> {
        let counts = |it: &&Departure| {
            *it.change > *after && it.undoes_from.as_ref().is_none_or(|first| **first <= *after)
        };
        let left = self
            .0
            .iter()
            .filter_map(|(path, ways)| Some((&ways.iter().find(counts)?.change, path)));
        let mut left = Vec::from_iter(left);
        left.sort_unstable();
        left.into_iter().map(|(_, path)| path.as_str()).collect()
    }

    /// Whether the file that was at `path` after a change has been removed, also by an undo.
    pub fn was_removed(&self, path: &str, after: &str) -> bool {
        self.way(path, after).any(|(it, _)| it.to.is_none() && it.is_in_force)
    }

    fn follow<'a>(&'a self, path: &'a str, after: &str) -> &'a str {
        self.way(path, after).last().map_or(path, |(_, path)| path)
    }

    /// Each later departure of a file, with the path that it has afterwards.
    fn way<'a>(
        &'a self,
        path: &'a str,
        after: &str,
    ) -> impl Iterator<Item = (&'a Departure, &'a str)> + use<'a> {
        let next = |path: &'a str, after: &str| {
            let departure = self.0.get(path)?.iter().find(|it| *it.change > *after)?;
            // A removal may have been reverted, which puts the file back in its place.
            Some((departure, departure.to.as_deref().unwrap_or(path)))
        };
        std::iter::successors(next(path, after), move |(last, path)| {
            // What left the path while the file was away was another file.
            next(path, last.restored_by.as_ref().unwrap_or(&last.change))
        })
    }
}
