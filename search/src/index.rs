//! Keeping the segments up to date.

use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::cache::Cache;
use crate::segment::{IndexError, Key, Segment, Stamp, TakeRecord};

#[derive(Default)]
pub struct SearchIndex {
    pub(crate) segments: Vec<LiveSegment>,
    cache: Option<Cache>,
    /// For each key, the segment's number and the document in it.
    addresses: FxHashMap<Key, (u32, u32)>,
    next_number: u32,
    has_updated: bool,
}

/// A segment, with the key of each document that is still current.
pub(crate) struct LiveSegment {
    pub(crate) segment: Segment,
    pub(crate) keys: Vec<Option<Key>>,
    number: u32,
    live_count: usize,
    file: Option<PathBuf>,
}

/// What an update did.
#[derive(Debug, Default)]
pub struct IndexSummary {
    pub entities: usize,
    /// How many of them were new or changed.
    pub indexed: usize,
    /// Why the result is in memory only.
    pub cache_error: Option<io::Error>,
}

/// Bounds the time that one merge can add to a search, and spreads a cold build over the cores.
const MAX_SEGMENT_SIZE: usize = 4096;
/// Fewer changes than this stay in memory: indexing them again is cheaper than a file.
const MIN_SAVED_BATCH: usize = 64;

impl SearchIndex {
    /// An index that starts from, and saves to, a cache in this folder.
    pub fn open(cache_folder: &Path) -> SearchIndex {
        SearchIndex::with_cache(Cache::new(cache_folder, true))
    }

    /// An index that starts from a cache, and leaves it as it is.
    pub fn open_read_only(cache_folder: &Path) -> SearchIndex {
        SearchIndex::with_cache(Cache::new(cache_folder, false))
    }

    fn with_cache(cache: Cache) -> SearchIndex {
        let mut index = SearchIndex::default();
        for (segment, file) in cache.load() {
            index.add_segment(segment, Some(file));
        }
        SearchIndex { cache: Some(cache), ..index }
    }

    /// Applies changes, with each key at most once. A `None` stamp removes the entity. The first
    /// call must list every entity. `reader_of` gets the keys to index, and returns a thread-safe
    /// reader.
    pub fn update<Read: Fn(Key, TakeRecord) + Sync>(
        &mut self,
        changes: impl IntoIterator<Item = (Key, Option<Stamp>)>,
        reader_of: impl FnOnce(&[Key]) -> Read,
    ) -> Result<IndexSummary, IndexError> {
        let mut missing = Vec::new();
        for (key, stamp) in changes {
            if self.stamp_of(key) != stamp {
                self.forget(key);
                missing.extend(stamp.map(|stamp| (key, stamp)));
            }
        }
        let is_first = !std::mem::replace(&mut self.has_updated, true);
        if is_first {
            missing = self.claim_cached(missing);
        }
        let indexed = missing.len();
        let retired = self.retire_segments(&mut missing);
        let replaces_file = retired.iter().any(|old| old.live_count > 0 && old.file.is_some());
        let saves = is_first || replaces_file || missing.len() >= MIN_SAVED_BATCH;
        let cache = self.cache.as_ref().filter(|cache| saves && cache.is_writable);

        let read = reader_of(&Vec::from_iter(missing.iter().map(|(key, _)| *key)));
        let batch_size = missing.len().div_ceil(missing.len().div_ceil(MAX_SEGMENT_SIZE).max(1));
        let build = |batch: &[(Key, Stamp)]| {
            let segment = Segment::build(batch.iter().map(|(key, _)| *key), &read)?;
            let saved = cache.map(|cache| cache.save(&segment)).transpose();
            Ok::<_, IndexError>((segment, saved))
        };
        let built: Vec<_> = missing.par_chunks(batch_size.max(1)).map(build).collect();

        let mut cache_error = None;
        for (batch, built) in missing.chunks(batch_size.max(1)).zip(built) {
            let (segment, saved) = built?;
            let file = saved.map_err(|error| cache_error = Some(error)).unwrap_or_default();
            self.add_segment(segment, file);
            for (document, (key, _)) in batch.iter().enumerate() {
                self.assign(*key, self.segments.len() - 1, document);
            }
        }
        if let Some(cache) = &self.cache {
            retired.iter().flat_map(|old| &old.file).for_each(|file| cache.remove(file));
        }
        Ok(IndexSummary { entities: self.addresses.len(), indexed, cache_error })
    }

    /// The position in `segments`, and the document there.
    pub(crate) fn locate(&self, key: Key) -> Option<(usize, usize)> {
        let (number, document) = self.addresses.get(&key)?;
        let position = self.segments.binary_search_by_key(number, |live| live.number).ok()?;
        Some((position, *document as usize))
    }

    fn stamp_of(&self, key: Key) -> Option<Stamp> {
        let (position, document) = self.locate(key)?;
        Some(self.segments[position].segment.table.documents[document].stamp)
    }

    fn forget(&mut self, key: Key) {
        let Some((position, document)) = self.locate(key) else { return };
        self.addresses.remove(&key);
        self.segments[position].keys[document] = None;
        self.segments[position].live_count -= 1;
    }

    fn assign(&mut self, key: Key, position: usize, document: usize) {
        let live = &mut self.segments[position];
        live.keys[document] = Some(key);
        live.live_count += 1;
        self.addresses.insert(key, (live.number, document as u32));
    }

    fn add_segment(&mut self, segment: Segment, file: Option<PathBuf>) {
        let keys = vec![None; segment.table.documents.len()];
        let number = self.next_number;
        self.next_number += 1;
        self.segments.push(LiveSegment { segment, keys, number, live_count: 0, file });
    }

    /// Finds the entities in the cached segments, and returns those that are in none.
    fn claim_cached(&mut self, mut wanted: Vec<(Key, Stamp)>) -> Vec<(Key, Stamp)> {
        self.addresses.reserve(wanted.len());
        let mut keys: FxHashMap<Stamp, Key> =
            wanted.iter().map(|(key, stamp)| (*stamp, *key)).collect();
        for position in 0..self.segments.len() {
            for document in 0..self.segments[position].keys.len() {
                let stamp = self.segments[position].segment.table.documents[document].stamp;
                if let Some(key) = keys.remove(&stamp) {
                    self.assign(key, position, document);
                }
            }
        }
        wanted.retain(|(key, _)| !self.addresses.contains_key(key));
        wanted
    }

    /// Removes the segments that are mostly dead or no larger than `batch`, and adds their entities
    /// to it. As in a binary counter, few segments remain and each entity is reindexed O(log n)
    /// times.
    fn retire_segments(&mut self, batch: &mut Vec<(Key, Stamp)>) -> Vec<LiveSegment> {
        let mut retired = Vec::new();
        loop {
            let is_due = |live: &LiveSegment| {
                let fits = live.live_count + batch.len() <= MAX_SEGMENT_SIZE;
                live.live_count * 2 < live.keys.len() || (fits && live.live_count <= batch.len())
            };
            let Some(position) = self.segments.iter().position(is_due) else { return retired };
            let old = self.segments.remove(position);
            for (key, document) in old.keys.iter().zip(&old.segment.table.documents) {
                batch.extend(key.map(|key| (key, document.stamp)));
            }
            retired.push(old);
        }
    }
}
