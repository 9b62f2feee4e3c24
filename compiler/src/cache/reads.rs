//! What a file's results were made from, and what has changed since.

use std::cell::RefCell;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::config::private_owner;
use crate::resolve::{Exports, NameHash};

/// The hash of something that can be read and can change. A collision only costs a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ReadKey(pub u32);

impl ReadKey {
    /// Which shared files there are.
    pub const FILE_LIST: ReadKey = ReadKey(0);
    /// What changes without notice, such as a file's time. Nothing that reads it is kept.
    pub const UNTRACKED: ReadKey = ReadKey(1);

    pub fn content(path: &str) -> ReadKey {
        ReadKey::of(0, path)
    }

    pub fn exports(path: &str) -> ReadKey {
        ReadKey::of(1, path)
    }

    /// `Disk::exists`
    pub fn on_disk(path: &str) -> ReadKey {
        ReadKey::of(2, path)
    }

    /// `Disk::left_out`
    pub fn left_out(name: &str) -> ReadKey {
        ReadKey::of(3, name)
    }

    /// The files that go by a name.
    pub fn claims(name: NameHash) -> ReadKey {
        ReadKey(name.0 as u32)
    }

    fn of(kind: u64, text: &str) -> ReadKey {
        ReadKey(xxh3_64_with_seed(text.as_bytes(), kind) as u32)
    }
}

/// One thread's reads, while they are being recorded. Every way to a salsa input notes its key here.
#[derive(Clone, Default)]
pub(crate) struct ReadLog(RefCell<Option<Vec<ReadKey>>>);

impl ReadLog {
    pub fn note(&self, key: impl FnOnce() -> ReadKey) {
        if let Some(keys) = &mut *self.0.borrow_mut() {
            keys.push(key());
        }
    }

    /// Then a memoised query must not stand in for the work, since it would hide what that reads.
    pub fn is_recording(&self) -> bool {
        self.0.borrow().is_some()
    }

    pub fn record<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<ReadKey>) {
        self.0.replace(Some(Vec::with_capacity(64)));
        (work(), self.0.take().unwrap_or_default())
    }
}

/// What other files can see of one.
#[derive(Clone, Copy)]
pub(crate) struct Identity<'a> {
    /// Sorted, and empty if there is no such file.
    pub names: &'a [NameHash],
    pub exports: &'a Exports,
}

/// What differs once the file at `path` has another content.
pub(crate) fn changed_between(path: &str, old: Identity, new: Identity) -> Vec<ReadKey> {
    let mut changed = vec![ReadKey::content(path)];
    if old.exports != new.exports {
        changed.push(ReadKey::exports(path));
    }
    if old.names.is_empty() != new.names.is_empty() && private_owner(path).is_none() {
        changed.push(ReadKey::FILE_LIST);
    }
    for (one, other) in [(old, new), (new, old)] {
        let alone = one.names.iter().filter(|name| other.names.binary_search(name).is_err());
        changed.extend(alone.map(|name| ReadKey::claims(*name)));
    }
    changed
}
