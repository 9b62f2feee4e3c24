//! The records of all folders as one list, and which of them wait.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use parking_lot::Mutex;

use super::folder::Folder;
use super::orphans::Orphans;
use super::store::{
    self, Damage, Home, StoredChange, exists, is_inbox, is_obsolete, tombstone_path,
};
use super::{Change, ChangeStatus, entry};
use crate::ids::ChangeId;
use crate::state::Layout;

/// The records that have been asked for so far. Start-up reads none.
#[derive(Default)]
pub struct ChangeIndex(Mutex<State>);

/// Records without their undo texts, the newest first, and those that cannot be read.
#[derive(Default)]
pub struct ChangeList {
    pub changes: Vec<Arc<Change>>,
    pub damaged: Vec<Damage>,
}

/// How much of the inbox a reader has seen.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct InboxVersion {
    generation: u64,
    length: usize,
}

pub enum InboxUpdate {
    /// The oldest first. Nothing else has changed.
    Added(Vec<Arc<Change>>),
    All(ChangeList),
}

#[derive(Default)]
struct State {
    /// By workspace path.
    folders: BTreeMap<String, Folder>,
    /// Grows whenever `waiting` changes other than at its end. 0 means not read yet.
    generation: u64,
    /// The oldest first.
    waiting: Vec<Arc<Change>>,
    damaged: Vec<Damage>,
    orphans: Orphans,
    old_entries: Vec<ChangeId>,
}

impl ChangeIndex {
    /// What waits for a person, as far as the reader has not seen it. It reads no history.
    pub fn inbox(&self, layout: &Layout, seen: InboxVersion) -> (InboxVersion, InboxUpdate) {
        let mut state = self.0.lock();
        state.update_inbox(layout);
        let version = InboxVersion { generation: state.generation, length: state.waiting.len() };
        if seen.generation == version.generation {
            return (version, InboxUpdate::Added(state.waiting[seen.length..].to_vec()));
        }
        let changes = state.waiting.iter().rev().cloned().collect();
        (version, InboxUpdate::All(ChangeList { changes, damaged: state.damaged.clone() }))
    }

    pub fn all(&self, layout: &Layout) -> ChangeList {
        let mut state = self.0.lock();
        state.update_inbox(layout);
        let mut changes = Vec::from_iter(state.waiting.iter().chain(state.orphans.all()).cloned());
        let mut damaged = state.damaged.clone();
        for home in Home::local_ones(layout).into_iter().chain([Home::WorkTree]) {
            let is_purged =
                |id: &str| matches!(home, Home::WorkTree) && exists(layout, &tombstone_path(id));
            for month in home.months(layout) {
                let folder = state.folders.entry(month.clone()).or_default();
                folder.update(layout, &month);
                changes.extend(folder.changes().filter(|it| !is_purged(&it.id)).cloned());
                damaged.extend(folder.damaged().cloned());
            }
        }
        drop(state);
        // The sort is stable, so a change that waits on this branch wins over its settled record.
        changes.sort_by(|a, b| a.id.cmp(&b.id));
        changes.dedup_by(|a, b| a.id == b.id);
        changes.reverse();
        // A settled record is never edited, so that a later revert is known only from its own.
        let mut reverted = BTreeSet::new();
        for change in &mut changes {
            if !reverted.remove(&change.id) {
                reverted.extend(change.reverts.iter().cloned());
            } else if change.is_in_force() && !change.is_pending() {
                Arc::make_mut(change).status = ChangeStatus::Reverted;
            }
        }
        ChangeList { changes, damaged }
    }

    /// One whole record, read from the disk.
    pub fn load(&self, layout: &Layout, id: &str) -> Result<Option<StoredChange>, Damage> {
        let Some(mut stored) = store::load(layout, id)? else { return Ok(None) };
        let entry_path = Home::WorkTree.waiting_path(id);
        let change = &mut stored.change;
        if change.is_pending()
            && change.has_entry
            && stored.files.iter().all(|it| it.0 != entry_path)
        {
            let mut state = self.0.lock();
            state.update_inbox(layout);
            if let Some(orphan) = state.orphans.all().iter().find(|it| it.id == id) {
                change.status = orphan.status;
            }
        }
        Ok(Some(stored))
    }

    /// The records that have lost their entry. Writing one again puts its files in order.
    pub fn orphans(&self, layout: &Layout) -> Vec<StoredChange> {
        let mut state = self.0.lock();
        state.update_inbox(layout);
        let with_status = |orphan: &Arc<Change>| {
            let mut stored = store::load(layout, &orphan.id).ok()??;
            stored.change.status = orphan.status;
            Some(stored)
        };
        state.orphans.all().iter().filter_map(with_status).collect()
    }

    /// The ids of the whole records that the work tree's inbox has from format 1.
    pub fn old_entries(&self, layout: &Layout) -> Vec<ChangeId> {
        let mut state = self.0.lock();
        state.update_inbox(layout);
        state.old_entries.clone()
    }

    /// Takes in a waiting record that this process has just added, without listing the inbox. The
    /// caller holds the write lock, and has asked for `orphans` under it.
    pub fn add_own(&self, layout: &Layout, change: &Change) {
        let mut state = self.0.lock();
        let mut add = |home: Home| {
            let path = home.inbox();
            state.folders.entry(path.clone()).or_default().add_own(layout, &path, &change.id)
        };
        let added = add(change.owner.clone().map_or(Home::Local, Home::Private));
        let is_whole =
            added.as_ref().is_some_and(|it| !it.has_entry || add(Home::WorkTree).is_some());
        match added {
            Some(added) if is_whole && state.waiting.last().is_none_or(|it| it.id < added.id) => {
                state.waiting.push(added)
            }
            _ => {
                state.list_inboxes(layout);
                state.merge_inboxes(layout);
            }
        }
    }

    /// Makes the next listing notice an inbox file that was edited in place.
    pub fn distrust_inbox(&self) {
        let mut state = self.0.lock();
        state.folders.iter_mut().filter(|it| is_inbox(it.0)).for_each(|it| it.1.distrust());
    }
}

impl State {
    fn update_inbox(&mut self, layout: &Layout) {
        if self.list_inboxes(layout) || self.generation == 0 || self.orphans.depend_on_notes() {
            self.merge_inboxes(layout);
        }
    }

    /// Gives whether any has changed.
    fn list_inboxes(&mut self, layout: &Layout) -> bool {
        for home in Home::local_ones(layout).into_iter().chain([Home::WorkTree]) {
            self.folders.entry(home.inbox()).or_default();
        }
        let mut has_changed = false;
        for (path, folder) in self.folders.iter_mut().filter(|it| is_inbox(it.0)) {
            has_changed |= folder.update(layout, path);
        }
        if has_changed {
            self.orphans.ask_git_again();
        }
        has_changed
    }

    fn merge_inboxes(&mut self, layout: &Layout) {
        let [entries, local] = [Home::WorkTree, Home::Local].map(|it| &self.folders[&it.inbox()]);
        let mut waiting = Vec::new();
        for entry in entries.changes().filter(|it| !is_obsolete(layout, it)) {
            waiting.push(match local.get(&entry.id) {
                Some(Ok(record)) if record.deferred_until == entry.deferred_until => record.clone(),
                Some(Ok(record)) => Arc::new(entry::laid_over(entry, record)),
                _ => entry.clone(),
            });
        }
        let inboxes = self.folders.iter().filter(|it| is_inbox(it.0));
        let records =
            inboxes.clone().filter(|it| Layout::is_local(it.0)).flat_map(|it| it.1.changes());
        let has_old_history = exists(layout, &Home::WorkTree.history());
        let is_settled =
            |id: &str| has_old_history && exists(layout, &Home::WorkTree.settled_path(id));
        let without_entry =
            records.filter(|it| entries.get(&it.id).is_none() && !is_settled(&it.id));
        let (orphans, only_local): (Vec<_>, Vec<_>) =
            without_entry.cloned().partition(|it| it.has_entry);
        let old_entries = entries.changes().filter(|it| it.format == 1);
        self.old_entries = old_entries.map(|it| it.id.clone()).collect();
        self.damaged = inboxes.flat_map(|it| it.1.damaged()).cloned().collect();
        self.orphans.judge(layout, orphans);
        waiting.extend(only_local);
        waiting.extend(self.orphans.all().iter().filter(|it| it.is_pending()).cloned());
        waiting.sort_by(|a, b| a.id.cmp(&b.id));
        (self.waiting, self.generation) = (waiting, self.generation + 1);
    }
}
