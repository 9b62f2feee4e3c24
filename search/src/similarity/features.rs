//! An inverted index that counts how many features each of its items shares with a query.

use rustc_hash::FxHashMap;
use wikic_compiler::FileId;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub(super) struct FeatureIndex<T> {
    slots: Vec<Option<T>>,
    postings: FxHashMap<u64, Vec<u32>>,
    by_file: FxHashMap<FileId, Vec<u32>>,
    /// Slots that are empty but still in `postings`. Removing them one at a time would be slow.
    dead: Vec<u32>,
    free: Vec<u32>,
}

impl<T> FeatureIndex<T> {
    /// A feature counts as often as it is given, so give each once.
    pub(super) fn insert(&mut self, file: FileId, item: T, features: impl Iterator<Item = u64>) {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        self.slots[slot as usize] = Some(item);
        self.by_file.entry(file).or_default().push(slot);
        features.for_each(|feature| self.postings.entry(feature).or_default().push(slot));
    }

    pub(super) fn remove(&mut self, file: FileId) {
        for slot in self.by_file.remove(&file).unwrap_or_default() {
            self.slots[slot as usize] = None;
            self.dead.push(slot);
        }
        if self.dead.len() * 2 > self.slots.len() {
            self.postings.retain(|_, slots| {
                slots.retain(|slot| self.slots[*slot as usize].is_some());
                !slots.is_empty()
            });
            self.free.append(&mut self.dead);
        }
    }

    /// Each item that has at least `fewest` of the features, with how many it has.
    pub(super) fn sharing(
        &self,
        features: &[u64],
        fewest: usize,
    ) -> impl Iterator<Item = (&T, usize)> + use<'_, T> {
        let mut counts = vec![0u32; self.slots.len()];
        let mut found = Vec::new();
        for slot in features.iter().filter_map(|feature| self.postings.get(feature)).flatten() {
            let count = &mut counts[*slot as usize];
            *count += 1;
            if *count as usize == fewest.max(1) {
                found.push(*slot as usize);
            }
        }
        found
            .into_iter()
            .filter_map(move |slot| Some((self.slots[slot].as_ref()?, counts[slot] as usize)))
    }
}

impl<T> Default for FeatureIndex<T> {
    fn default() -> FeatureIndex<T> {
        let (slots, postings, by_file, dead, free) = Default::default();
        FeatureIndex { slots, postings, by_file, dead, free }
    }
}

/// `kind` seeds the hash, so features of different kinds never match.
pub(super) fn feature(kind: u64, text: &str) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), kind)
}

pub(super) fn distinct(features: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut features = Vec::from_iter(features);
    features.sort_unstable();
    features.dedup();
    features
}

/// Dice's coefficient of two sets, from 0 to 1.
pub(super) fn dice(shared: usize, one_size: usize, other_size: usize) -> f64 {
    2.0 * shared as f64 / (one_size + other_size).max(1) as f64
}
