//! Listing the records, and reading again only what has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use parking_lot::Mutex;
use rayon::prelude::*;

use super::store::{Damage, Home, names_in, read};
use super::{Change, ChangeStatus};
use crate::workspace::absolute;

/// The records that have been asked for so far, by folder. Start-up reads none.
#[derive(Default)]
pub(crate) struct ChangeIndex(Mutex<BTreeMap<String, Folder>>);

/// Records without their undo texts, the newest first, and those that cannot be read.
#[derive(Default)]
pub struct Listing {
    pub changes: Vec<Arc<Change>>,
    pub damaged: Vec<Damage>,
}

#[derive(Default)]
struct Folder {
    /// Its time stamp when it was listed, if that was long enough ago to be sure of.
    listed_at: Option<SystemTime>,
    /// By file name.
    records: BTreeMap<String, Entry>,
}

struct Entry {
    /// The file's time stamp, for a record that may be rewritten.
    read_at: Option<SystemTime>,
    record: Result<Arc<Change>, Damage>,
}

impl ChangeIndex {
    /// What waits for a person. It reads no history.
    pub fn inbox(&self, root: &Path) -> Listing {
        self.list(root, Home::all(root).iter().map(Home::inbox))
    }

    pub fn all(&self, root: &Path) -> Listing {
        let folders = Home::all(root).into_iter().flat_map(|home| {
            let history = home.history();
            let months = names_in(&absolute(root, &history)).into_iter();
            months.map(move |month| format!("{history}/{month}")).chain([home.inbox()])
        });
        let mut listing = self.list(root, folders);
        // A settled record is never edited, so that a later revert is known only from its own.
        let mut reverted = BTreeSet::new();
        for change in &mut listing.changes {
            match reverted.remove(&change.id) {
                true if change.is_in_force() => {
                    Arc::make_mut(change).status = ChangeStatus::Reverted
                }
                true => {}
                false => reverted.extend(change.reverts.iter().cloned()),
            }
        }
        listing
    }

    /// Makes the next listing notice an inbox file that was edited in place.
    pub fn distrust_inbox(&self) {
        let mut folders = self.0.lock();
        folders.iter_mut().filter(|(path, _)| is_inbox(path)).for_each(|it| it.1.listed_at = None);
    }

    fn list(&self, root: &Path, paths: impl Iterator<Item = String>) -> Listing {
        let (mut folders, mut listing) = (self.0.lock(), Listing::default());
        for path in paths {
            let folder = folders.entry(path.clone()).or_default();
            folder.update(root, &path);
            for entry in folder.records.values() {
                match &entry.record {
                    Ok(change) => listing.changes.push(change.clone()),
                    Err(damage) => listing.damaged.push(damage.clone()),
                }
            }
        }
        listing.changes.sort_by(|a, b| a.id.cmp(&b.id));
        listing.changes.reverse();
        listing
    }
}

impl Folder {
    fn update(&mut self, root: &Path, path: &str) {
        let folder = absolute(root, path);
        let stamp = settled_stamp(&folder);
        if stamp.is_some() && stamp == self.listed_at {
            return;
        }
        let mut known = std::mem::take(&mut self.records);
        let names = names_in(&folder).into_iter();
        let names = names.filter(|name| name.ends_with(".json") && !name.starts_with('.'));
        let names = Vec::from_iter(names.map(|name| (known.remove(&name), name)));
        let read = |(known, name): (Option<Entry>, String)| {
            let read_at = is_inbox(path).then(|| settled_stamp(&folder.join(&name)));
            let is_current = |entry: &Entry| {
                entry.record.is_ok() && read_at.is_none_or(|it| it.is_some() && it == entry.read_at)
            };
            let entry = known.filter(is_current).or_else(|| {
                let record = read_entry(root, &format!("{path}/{name}"))?;
                Some(Entry { read_at: read_at.flatten(), record })
            });
            Some((name, entry?))
        };
        // A parallel loop under the lock could be handed another thread's wait for that lock.
        self.records = match rayon::current_thread_index() {
            Some(_) => names.into_iter().filter_map(read).collect(),
            None => names.into_par_iter().filter_map(read).collect(),
        };
        self.listed_at = stamp.filter(|_| self.records.values().all(|it| it.record.is_ok()));
    }
}

/// A change within the same tick of a coarse clock would leave a young stamp as it is.
fn settled_stamp(path: &Path) -> Option<SystemTime> {
    let stamp = path.metadata().and_then(|it| it.modified()).ok()?;
    let has_fraction = stamp.duration_since(UNIX_EPOCH).is_ok_and(|it| it.subsec_nanos() > 0);
    let tick = Duration::from_millis(if has_fraction { 20 } else { 2000 });
    stamp.elapsed().is_ok_and(|age| age > tick).then_some(stamp)
}

fn is_inbox(folder: &str) -> bool {
    folder.ends_with("inbox")
}

/// Nothing for a file that has just gone, or whose change another branch has decided.
fn read_entry(root: &Path, path: &str) -> Option<Result<Arc<Change>, Damage>> {
    let exists = |path: &str| absolute(root, path).symlink_metadata().is_ok();
    let mut change = match read(root, path) {
        Ok((change, _)) => change,
        Err(damage) => return exists(path).then_some(Err(damage)),
    };
    change.files.iter_mut().for_each(|file| file.undo = None);
    let settled_path = Home(change.owner.clone()).settled_path(&change.id);
    (!change.is_pending() || !exists(&settled_path)).then(|| Ok(Arc::new(change)))
}
