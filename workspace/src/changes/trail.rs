//! Following a file through later renames.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use wikic_compiler::Snapshot;

use super::Change;
use crate::ids::ChangeId;

/// For each path that a file has left: by which change and to where, the oldest first.
pub struct RenameHistory(FxHashMap<String, Vec<(ChangeId, Option<String>)>>);

impl RenameHistory {
    /// `changes` has the newest first.
    pub fn new(changes: &[Arc<Change>]) -> RenameHistory {
        let mut departures = FxHashMap::<_, Vec<_>>::default();
        for change in changes.iter().rev().filter(|change| !change.was_held) {
            for file in change.files.iter().filter(|file| file.from != file.to) {
                let departure = (change.id.clone(), file.to.clone());
                file.from.iter().for_each(|it| {
                    departures.entry(it.clone()).or_default().push(departure.clone())
                });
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
            let (id, to) = self.0.get(found)?.last().filter(|(id, _)| **id < *after)?;
            Some(self.follow(to.as_ref()?, id)).filter(exists)
        };
        Some(found).filter(exists).or_else(by_earlier).unwrap_or(found)
    }

    /// The paths that a file has left since a change.
    pub fn left_after<'a>(&'a self, after: &'a str) -> impl Iterator<Item = &'a str> {
        let left = self.0.iter().filter(move |(_, ways)| ways.iter().any(|it| *it.0 > *after));
        left.map(|(path, _)| path.as_str())
    }

    fn follow<'a>(&'a self, mut path: &'a str, mut after: &'a str) -> &'a str {
        while let Some((id, to)) =
            self.0.get(path).and_then(|it| it.iter().find(|it| *it.0 > *after))
        {
            // A removal may have been reverted, which puts the file back in its place.
            (after, path) = (id, to.as_deref().unwrap_or(path));
        }
        path
    }
}
