//! One folder of records, of which only what has changed is read again.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::store::{Damage, is_inbox, read, records_in};
use super::{Change, FileRecord};
use crate::disk::modified;
use crate::state::Layout;

/// After a write of our own, a listing is put off until it costs no more than this part of the
/// time, or for `LONGEST_DELAY`. It could only find what another program did in the same instant.
const LISTING_SHARE: u32 = 50;
const LONGEST_DELAY: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Folder {
    /// By file name.
    records: BTreeMap<String, Record>,
    /// The folder's time stamp at which `records` were complete.
    stamp: Option<SystemTime>,
    /// Whether that stamp was old enough that any later change has another.
    is_sure: bool,
    is_own_stamp: bool,
    next_listing: Option<Instant>,
}

struct Record {
    /// The file's time stamp, if it was old enough to be sure of.
    read_at: Option<SystemTime>,
    hash: u64,
    /// Without undo texts.
    change: Result<Arc<Change>, Damage>,
}

impl Folder {
    pub fn changes(&self) -> impl Iterator<Item = &Arc<Change>> {
        self.records.values().filter_map(|it| it.change.as_ref().ok())
    }

    pub fn damaged(&self) -> impl Iterator<Item = &Damage> {
        self.records.values().filter_map(|it| it.change.as_ref().err())
    }

    pub fn get(&self, id: &str) -> Option<&Result<Arc<Change>, Damage>> {
        self.records.get(&format!("{id}.json")).map(|it| &it.change)
    }

    /// Makes the next update notice a file that was edited in place.
    pub fn distrust(&mut self) {
        (self.is_sure, self.is_own_stamp) = (false, false);
    }

    /// Gives whether any record has come, gone or changed.
    pub fn update(&mut self, layout: &Layout, path: &str) -> bool {
        let (folder, started) = (layout.absolute(path), Instant::now());
        let stamp = modified(&folder);
        self.is_own_stamp &= stamp == self.stamp;
        let may_wait = self.is_own_stamp && self.next_listing.is_some_and(|it| started < it);
        if stamp == self.stamp && (self.is_sure || may_wait) {
            return false;
        }
        let is_sure = stamp.is_none_or(is_settled);
        let hashes =
            |records: &BTreeMap<_, Record>| Vec::from_iter(records.values().map(|it| it.hash));
        let known_hashes = hashes(&self.records);
        let mut known = std::mem::take(&mut self.records);
        let names = Vec::from_iter(records_in(&folder).map(|name| (known.remove(&name), name)));
        let read = |(known, name): (Option<Record>, String)| {
            // A settled record is never edited.
            let is_unchanged =
                |it: &Record| it.read_at.is_some() && it.read_at == modified(&folder.join(&name));
            let known =
                known.filter(|it| it.change.is_ok() && (!is_inbox(path) || is_unchanged(it)));
            let record = known.or_else(|| Record::read(layout, &format!("{path}/{name}")))?;
            Some((name, record))
        };
        // A parallel loop under the lock could be handed another thread's wait for that lock.
        self.records = match rayon::current_thread_index() {
            Some(_) => names.into_iter().filter_map(read).collect(),
            None => names.into_par_iter().filter_map(read).collect(),
        };
        let is_whole = self.damaged().next().is_none();
        (self.stamp, self.is_sure) = (stamp, is_sure && is_whole);
        self.next_listing = Some(started + (started.elapsed() * LISTING_SHARE).min(LONGEST_DELAY));
        hashes(&self.records) != known_hashes
    }

    /// Takes in a record that this process has just added, to a folder that was up to date before.
    /// `None` if it is known already.
    pub fn add_own(&mut self, layout: &Layout, path: &str, id: &str) -> Option<Arc<Change>> {
        let name = format!("{id}.json");
        if self.records.contains_key(&name) {
            return None;
        }
        let record = Record::read(layout, &format!("{path}/{name}"))?;
        let change = record.change.clone().ok();
        self.records.insert(name, record);
        self.stamp = modified(&layout.absolute(path));
        (self.is_sure, self.is_own_stamp) = (false, true);
        change
    }
}

impl Record {
    fn read(layout: &Layout, path: &str) -> Option<Record> {
        let read_at = modified(&layout.absolute(path)).filter(|it| is_settled(*it));
        let (hash, change) = match read(layout, path).transpose()? {
            Ok((change, bytes)) => {
                let files = change.files.iter().map(FileRecord::without_text).collect();
                (xxh3_64(&bytes), Ok(Arc::new(Change { files, ..change })))
            }
            Err(damage) => (xxh3_64(format!("{damage:?}").as_bytes()), Err(damage)),
        };
        Some(Record { read_at, hash, change })
    }
}

/// A change within the same tick of a coarse clock would leave a young stamp as it is.
fn is_settled(stamp: SystemTime) -> bool {
    let has_fraction = stamp.duration_since(UNIX_EPOCH).is_ok_and(|it| it.subsec_nanos() > 0);
    let tick = Duration::from_millis(if has_fraction { 20 } else { 2000 });
    stamp.elapsed().is_ok_and(|age| age > tick)
}
