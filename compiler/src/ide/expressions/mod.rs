//! Completion and hover in the expressions of bases and schemas.

mod completion;
mod hover;
mod place;

pub(super) use completion::complete;
pub(super) use hover::explain;
pub(super) use place::{Place, Word};

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use crate::schema::Field;
use crate::{FileId, Snapshot};

/// Each frontmatter key, and how many notes have it.
fn property_counts(snapshot: &Snapshot) -> FxHashMap<CompactString, usize> {
    let count = |snapshot: &Snapshot, files: &[FileId]| {
        let mut counts = FxHashMap::<CompactString, usize>::default();
        for entry in files.iter().flat_map(|file| snapshot.head(*file).entries()) {
            *counts.entry(entry.key.clone()).or_default() += 1;
        }
        counts
    };
    let mut all = FxHashMap::default();
    let parts = snapshot.map_stretches(&Vec::from_iter(snapshot.entities()), count);
    for (key, count) in parts.into_iter().flatten() {
        *all.entry(key).or_default() += count;
    }
    all
}

fn declared_fields<'a>(snapshot: &'a Snapshot) -> impl Iterator<Item = &'a Field> {
    let types = snapshot.config().mems().iter().flat_map(|mem| snapshot.schemas(mem.id).types());
    types.flat_map(|it| &it.fields)
}
