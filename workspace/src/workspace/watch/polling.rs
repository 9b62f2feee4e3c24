//! Finding changes by looking at every file again and again.

use std::convert::Infallible;
use std::fs::{DirEntry, Metadata};
use std::time::{Duration, Instant, SystemTime};

use rustc_hash::FxHashMap;

use super::coverage::Coverage;

const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
/// A large workspace or a slow disk is given this many times as long to rest as a look takes.
const PAUSE_FACTOR: u32 = 5;
/// The coarsest time stamps, those of FAT, go in steps of two seconds.
const LOOKS_UNTIL_SURE: u8 = 2;

pub(super) struct Poller {
    stamps: FxHashMap<String, Stamp>,
    /// Files whose next edit might leave the stamp as it is, and how often to report them still.
    unsure: FxHashMap<String, u8>,
    due: Instant,
}

#[derive(PartialEq, Eq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    /// The inode and its time of change, which tell of an edit that has put `modified` back.
    inode: (u64, i64, i64),
}

impl Poller {
    pub fn start(coverage: &Coverage) -> Poller {
        let (stamps, due) = look(coverage);
        let is_young = |stamp: &Stamp| {
            let age = stamp.modified.and_then(|it| it.elapsed().ok()).unwrap_or_default();
            age <= SHORTEST_PAUSE * LOOKS_UNTIL_SURE.into()
        };
        let young = stamps.iter().filter(|(_, stamp)| is_young(stamp));
        let unsure = young.map(|(path, _)| (path.clone(), LOOKS_UNTIL_SURE)).collect();
        Poller { stamps, unsure, due }
    }

    pub fn due(&self) -> Instant {
        self.due
    }

    /// The workspace paths of the files that may have changed since the last look.
    pub fn changes_if_due(&mut self, coverage: &Coverage) -> Vec<String> {
        if Instant::now() < self.due {
            return Vec::new();
        }
        let (stamps, due) = look(coverage);
        let earlier = std::mem::replace(&mut self.stamps, stamps);
        self.due = due;

        let mut changed = Vec::from_iter(self.unsure.keys().cloned());
        self.unsure.retain(|_, looks| {
            *looks -= 1;
            *looks > 0
        });
        for (path, _) in self.stamps.iter().filter(|(path, now)| earlier.get(*path) != Some(now)) {
            changed.push(path.clone());
            self.unsure.insert(path.clone(), LOOKS_UNTIL_SURE);
        }
        changed.extend(earlier.into_keys().filter(|path| !self.stamps.contains_key(path)));
        changed
    }
}

/// Also gives when to look next.
fn look(coverage: &Coverage) -> (FxHashMap<String, Stamp>, Instant) {
    let started = Instant::now();
    let mut stamps = FxHashMap::default();
    let note = |entry: &DirEntry| {
        if let Some(path) = coverage.concern(&entry.path())
            && let Ok(metadata) = entry.metadata()
        {
            let (length, modified) = (metadata.len(), metadata.modified().ok());
            stamps.insert(path, Stamp { length, modified, inode: inode_of(&metadata) });
        }
    };
    let Ok(()) = coverage.walk::<Infallible>(&[""], |_| Ok(()), note);
    (stamps, Instant::now() + SHORTEST_PAUSE.max(started.elapsed() * PAUSE_FACTOR))
}

#[cfg(unix)]
fn inode_of(metadata: &Metadata) -> (u64, i64, i64) {
    use std::os::unix::fs::MetadataExt;
    (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn inode_of(_metadata: &Metadata) -> (u64, i64, i64) {
    (0, 0, 0)
}
