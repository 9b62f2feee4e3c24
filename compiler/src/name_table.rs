//! The files that go by each name, as salsa inputs.
//!
//! A name that a file had when it was loaded gets its own input once a link looks it up. All other
//! names share a few inputs: most links try a name that no file has before they find theirs.

use std::sync::OnceLock;

use rayon::slice::ParallelSliceMut;
use rustc_hash::FxHashMap;
use salsa::Setter;

use crate::FileId;
use crate::db::{Database, Db};
use crate::resolve::{Claim, Claims, NameHash};

/// A new name has one in so many links looked at again, when they are next asked for.
const SHARED_SLOTS: usize = 4096;

#[salsa::input]
struct NameSlot {
    claims: Claims,
}

/// Those names that files have got since they were loaded.
#[salsa::input]
struct SharedSlot {
    claims: FxHashMap<NameHash, Claims>,
}

pub(crate) struct NameTable {
    /// Sorted by name.
    loaded: Vec<Loaded>,
    /// So many even stretches of the hashes, and then an empty one. A binary search of all names
    /// would wait for memory at each step.
    stretches: Vec<Stretch>,
    /// By `FileId::index`.
    files: Vec<FileId>,
    shared: Vec<OnceLock<SharedSlot>>,
}

#[derive(Clone, Copy)]
struct Stretch {
    /// In `loaded`.
    start: u32,
    /// The `bit_of` each of its names, which rules out most others without a look at `loaded`.
    bits: u32,
}

struct Loaded {
    name: NameHash,
    file: u32,
    /// Only the first entry of a name gets one.
    slot: OnceLock<NameSlot>,
}

impl NameTable {
    /// Takes each file in the order of its index.
    pub fn new<'a>(named: impl Iterator<Item = (FileId, &'a [NameHash])> + Clone) -> NameTable {
        let mut loaded = Vec::with_capacity(named.clone().map(|it| it.1.len()).sum());
        for (file, names) in named.clone() {
            let entry = |&name: &NameHash| Loaded { name, file: file.index, slot: OnceLock::new() };
            loaded.extend(names.iter().map(entry));
        }
        loaded.par_sort_unstable_by_key(|it| it.name);
        let count = loaded.len() / 2 + 1;
        let mut stretches = Vec::with_capacity(count + 1);
        for (start, entry) in (0..).zip(&loaded) {
            let index = stretch_of(entry.name, count);
            stretches.resize(index + 1, Stretch { start, bits: 0 });
            stretches[index].bits |= bit_of(entry.name);
        }
        stretches.resize(count + 1, Stretch { start: loaded.len() as u32, bits: 0 });
        let shared = Vec::from_iter((0..SHARED_SLOTS).map(|_| OnceLock::new()));
        NameTable { loaded, stretches, files: named.map(|it| it.0).collect(), shared }
    }

    fn own_slot(&self, db: &dyn Db, name: NameHash) -> Option<NameSlot> {
        let index = stretch_of(name, self.stretches.len() - 1);
        let Stretch { start, bits } = self.stretches[index];
        if bits & bit_of(name) == 0 {
            return None;
        }
        let near = &self.loaded[start as usize..self.stretches[index + 1].start as usize];
        let entries = near.iter().filter(|it| it.name == name);
        let slot = entries.clone().next()?.slot.get_or_init(|| {
            let files = entries.map(|it| self.files[it.file as usize]);
            let claim = |file: FileId| Claim { file, path: file.input.place(db).path.clone() };
            let mut claims = Claims::from_iter(files.map(claim));
            claims.sort_by(|a, b| a.rank().cmp(&b.rank()));
            NameSlot::new(db, claims)
        });
        Some(*slot)
    }

    fn shared_slot(&self, db: &dyn Db, name: NameHash) -> SharedSlot {
        let slot = &self.shared[stretch_of(name, SHARED_SLOTS)];
        *slot.get_or_init(|| SharedSlot::new(db, FxHashMap::default()))
    }
}

/// In the order of `Claim::rank`.
pub(crate) fn claims(db: &dyn Db, name: NameHash) -> &[Claim] {
    let table = table(db);
    match table.own_slot(db, name) {
        Some(slot) => slot.claims(db),
        None => table.shared_slot(db, name).claims(db).get(&name).map_or(&[], |it| it),
    }
}

pub(crate) fn set_claims(db: &mut Database, name: NameHash, claims: Claims) {
    if let Some(slot) = table(db).own_slot(db, name) {
        slot.set_claims(db).to(claims);
        return;
    }
    let slot = table(db).shared_slot(db, name);
    let mut all = slot.set_claims(db).to(FxHashMap::default());
    match claims.is_empty() {
        true => all.remove(&name),
        false => all.insert(name, claims),
    };
    slot.set_claims(db).to(all);
}

fn table(db: &dyn Db) -> &NameTable {
    db.shared().names.get().expect("a project has its names before any link is resolved")
}

fn stretch_of(name: NameHash, stretches: usize) -> usize {
    ((u128::from(name.0) * stretches as u128) >> 64) as usize
}

fn bit_of(name: NameHash) -> u32 {
    1 << (name.0 % 32)
}
