//! What has become of a waiting change whose entry is no longer in the work tree.
//!
//! If git has ever had the entry, another clone has decided or this is another branch, and the
//! change does not wait here. Otherwise the entry was deleted, as by `git clean`, and the change
//! goes on waiting for as long as the notes have it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::store::Home;
use super::{Change, ChangeStatus, FileRecord};
use crate::disk::read_bytes;
use crate::git;
use crate::ids::{ChangeId, ContentHash};
use crate::state::Layout;

#[derive(Default)]
pub(super) struct Orphans {
    /// With the status that each has now, the oldest first.
    judged: Vec<Arc<Change>>,
    /// By id, whether git has had the entry.
    was_committed: FxHashMap<ChangeId, bool>,
}

impl Orphans {
    pub fn all(&self) -> &[Arc<Change>] {
        &self.judged
    }

    /// Whether an edit of a note could change a status.
    pub fn depend_on_notes(&self) -> bool {
        self.judged.iter().any(|it| self.was_committed.get(&it.id) != Some(&true))
    }

    /// For when entries have come or gone.
    pub fn ask_git_again(&mut self) {
        self.was_committed.retain(|_, was_committed| *was_committed);
    }

    /// `records` has the oldest first.
    pub fn judge(&mut self, layout: &Layout, mut records: Vec<Arc<Change>>) {
        let unknown = records.iter().filter(|it| !self.was_committed.contains_key(&it.id));
        let unknown = Vec::from_iter(unknown.map(|it| &it.id));
        self.was_committed.extend(were_committed(layout, &unknown));

        // By path, the hash of the newest state of the file that no later change has been found in.
        let mut hashes = FxHashMap::<String, Option<ContentHash>>::default();
        for record in records.iter_mut().rev() {
            if self.was_committed[&record.id] {
                Arc::make_mut(record).status = ChangeStatus::Applied;
                continue;
            }
            let (mut is_there, mut is_put_back) = (false, true);
            for file in &record.files {
                let path = file.paths().next().unwrap_or_default();
                let hash =
                    hashes.entry(path.into()).or_insert_with(|| hash_at(layout, path)).clone();
                if hash == file.hash_after {
                    is_there = true;
                    hashes.extend(file.from.clone().map(|from| (from, file.hash_before.clone())));
                }
                is_put_back &= is_as_before(layout, file);
            }
            Arc::make_mut(record).status = match (is_there, is_put_back) {
                (true, _) => ChangeStatus::Unconfirmed,
                (false, true) => ChangeStatus::Reverted,
                (false, false) => ChangeStatus::Applied,
            };
        }
        self.judged = records;
    }
}

fn is_as_before(layout: &Layout, file: &FileRecord) -> bool {
    let path = file.from.as_ref().or(file.to.as_ref());
    path.is_some_and(|path| hash_at(layout, path) == file.hash_before)
}

fn hash_at(layout: &Layout, path: &str) -> Option<ContentHash> {
    read_bytes(&layout.absolute(path)).ok().map(|bytes| ContentHash::of_bytes(&bytes))
}

/// The reflog has the branches that were squashed or rebased since.
fn were_committed(layout: &Layout, ids: &[&ChangeId]) -> Vec<(ChangeId, bool)> {
    if ids.is_empty() || git::repository_of(layout.root()).is_none() {
        return ids.iter().map(|id| ((*id).clone(), false)).collect();
    }
    let log = [
        "log",
        "--all",
        "--reflog",
        "--full-history",
        "--root",
        "--no-renames",
        "--no-show-signature",
    ];
    let inbox = Home::WorkTree.inbox();
    let names = ["--diff-filter=A", "--format=", "--name-only", "--relative", "-z", "--", &inbox];
    let added = git::run(layout.root(), &[&log[..], &names].concat(), b"");
    let added = added.map(|it| FxHashSet::from_iter(git::fields(&it)));
    // If git cannot say, no entry is brought back that somebody may have removed for good.
    let is_added =
        |id: &str| added.as_ref().map_or(true, |it| it.contains(&Home::WorkTree.waiting_path(id)));
    ids.iter().map(|id| ((*id).clone(), is_added(id))).collect()
}
