//! The keys that the shared notes have, against which the properties of a base are checked.

use std::collections::BTreeMap;

use compact_str::CompactString;
use rustc_hash::FxHashSet;

use super::Snapshot;
use crate::config::private_owner;
use crate::db::{self, Db};
use crate::syntax::abridged::Part;
use crate::{FileId, paths};

#[derive(Default)]
pub(super) struct PropertyNames {
    /// How many notes have each.
    counts: BTreeMap<CompactString, usize>,
    /// The files whose findings depend on which there are.
    pub bases: FxHashSet<FileId>,
}

/// What one file adds to them.
pub(super) struct Share {
    file: FileId,
    keys: Vec<CompactString>,
    has_base: bool,
}

impl Share {
    pub fn of(db: &dyn Db, file: FileId) -> Share {
        let (path, data) = (&file.input.place(db).path, db::data(db, file.input));
        let is_shared_note = paths::is_note(path) && private_owner(path).is_none();
        let mut keys = Vec::new();
        if is_shared_note {
            data.with_part(Part::Head, |_, head| {
                keys.extend(head.entries().iter().map(|it| it.key.clone()))
            });
        }
        Share { file, keys, has_base: data.summary().has_base }
    }
}

impl PropertyNames {
    /// Returns whether a name came or went.
    pub fn replace(&mut self, old: Option<Share>, new: Share) -> bool {
        if new.has_base {
            self.bases.insert(new.file);
        } else {
            self.bases.remove(&new.file);
        }
        let mut has_changed = false;
        for key in new.keys {
            let count = self.counts.entry(key).or_default();
            has_changed |= *count == 0;
            *count += 1;
        }
        for key in old.into_iter().flat_map(|it| it.keys) {
            match self.counts.get_mut(&key) {
                Some(count) if *count > 1 => *count -= 1,
                _ => has_changed |= self.counts.remove(&key).is_some(),
            }
        }
        has_changed
    }
}

impl Snapshot<'_> {
    pub(crate) fn property_names(&self) -> impl Iterator<Item = &str> {
        let build = |shares: Vec<Share>| {
            let mut names = PropertyNames::default();
            shares.into_iter().for_each(|share| _ = names.replace(None, share));
            names
        };
        let share = |snapshot: &Snapshot, file| Share::of(snapshot.db(), file);
        let names = self.built_once(&self.project.property_names, share, build);
        names.counts.keys().map(CompactString::as_str)
    }
}
