//! Searching within a view, and bringing the index up to date first.

use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::FileId;

use super::{Entity, View};
use crate::progress::Progress;
use crate::refusal::{Code, Refusal};
use crate::search::{
    IndexError, IndexSummary, Key, Matches, Query, SearchIndex, Selection, Shortlist, Stamp,
};
use crate::state::{SEARCH_CACHE, below};

/// Raise the number with every change to the stored form, to how text becomes terms, or to what a
/// record holds. Each version of the program then keeps to its own files.

/// The search index of an engine. Nothing is done for it until the first search.
#[derive(Default)]
pub(crate) struct LazyIndex {
    indexed: RwLock<Indexed>,
    cache_use: CacheUse,
}

/// What an index does with the cache in local state.
#[derive(Clone, Copy, Default)]
pub(crate) enum CacheUse {
    #[default]
    Always,
    /// It stays in memory unless the workspace has a cache already.
    IfPresent,
    ReadOnly,
}

impl LazyIndex {
    pub(crate) fn new(cache_use: CacheUse) -> LazyIndex {
        LazyIndex { cache_use, ..LazyIndex::default() }
    }

    pub(crate) fn reset(&self) {
        *self.indexed.write() = Indexed::default();
    }
}

#[derive(Default)]
struct Indexed {
    index: SearchIndex,
    /// By key.
    files: Vec<Option<FileId>>,
    /// The state of the workspace that the index stands for.
    revision: Option<u64>,
}

pub(crate) struct Searcher<'a> {
    view: &'a View<'a>,
    indexed: RwLockReadGuard<'a, Indexed>,
    /// By key. Nothing if the caller may read every entity.
    visible: Option<Vec<bool>>,
}

impl View<'_> {
    pub(crate) fn searcher(&self) -> Result<Searcher<'_>, Refusal> {
        let mut indexed = self.indexes.search.indexed.read();
        if indexed.revision != Some(self.workspace.revision()) {
            drop(indexed);
            let mut stale = self.indexes.search.indexed.write();
            self.catch_up(&mut stale, &Progress::default())?;
            indexed = RwLockWriteGuard::downgrade(stale);
        }
        let is_visible = |file: &Option<FileId>| file.is_some_and(|file| self.may_read(file));
        let visible = self.is_restricted().then(|| indexed.files.iter().map(is_visible).collect());
        Ok(Searcher { view: self, indexed, visible })
    }

    /// Does now what the next search would have to.
    pub(crate) fn update_index(&self, progress: &Progress) -> Result<IndexSummary, Refusal> {
        self.catch_up(&mut self.indexes.search.indexed.write(), progress)
    }

    /// The index is shared by all callers, so it takes in every entity, readable or not.
    fn catch_up(&self, shared: &mut Indexed, progress: &Progress) -> Result<IndexSummary, Refusal> {
        // Taken out, so that a failure half-way leaves an index that starts afresh.
        let Indexed { mut index, mut files, revision } = std::mem::take(shared);
        let mut cache_error = None;
        let changes = match revision.and_then(|known| self.workspace.changed_since(known)) {
            Some(paths) => {
                let found = FxHashSet::from_iter(paths.map(|path| self.snapshot.file(path)));
                let mut changes = self.stamps(found.iter().flatten().copied(), &mut files);
                // A removed file can no longer be found by its path.
                for (key, known) in (0..).zip(&mut files).take_while(|_| found.contains(&None)) {
                    let removed = known.take_if(|file| !self.snapshot.is_entity(*file));
                    changes.extend(removed.map(|_| (key, None)));
                }
                changes
            }
            None => {
                (index, files) = Default::default();
                let layout = self.workspace.layout();
                let folder = below(layout.local(), SEARCH_CACHE);
                match self.indexes.search.cache_use {
                    CacheUse::ReadOnly => index = SearchIndex::open_read_only(&folder),
                    CacheUse::IfPresent if !folder.is_dir() => {}
                    _ => match layout.create_local_folder(SEARCH_CACHE) {
                        Ok(folder) => index = SearchIndex::open(&folder),
                        Err(error) => cache_error = Some(error),
                    },
                }
                self.stamps(self.snapshot.entities(), &mut files)
            }
        };
        let summary = index.update(changes, |keys| {
            progress.begin("indexing", keys.len());
            let present = keys.iter().filter_map(|key| files[*key as usize]);
            let entities = present.map(|file| self.entity_unchecked(file));
            let by_key: FxHashMap<Key, Entity<'_>> = entities.map(|it| (it.key(), it)).collect();
            move |key| {
                progress.advance(1);
                by_key[&key].record()
            }
        })?;
        *shared = Indexed { index, files, revision: Some(self.workspace.revision()) };
        Ok(IndexSummary { cache_error: cache_error.or(summary.cache_error), ..summary })
    }

    /// The stamps of those files that are entities, which are also entered in `by_key`.
    fn stamps(
        &self,
        files: impl Iterator<Item = FileId>,
        by_key: &mut Vec<Option<FileId>>,
    ) -> Vec<(Key, Option<Stamp>)> {
        let entities = files.filter(|file| self.snapshot.is_entity(*file));
        let entities = Vec::from_iter(entities.map(|file| self.entity_unchecked(file)));
        by_key.resize(self.snapshot.file_id_limit(), None);
        entities.iter().for_each(|entity| by_key[entity.file.index()] = Some(entity.file));
        entities.par_iter().with_min_len(64).map(|it| (it.key(), Some(it.stamp()))).collect()
    }
}

impl<'a> Searcher<'a> {
    /// `is_wanted` narrows the hits further than the query does.
    pub(crate) fn search(
        &self,
        query: &Query,
        is_wanted: &(dyn Fn(Key) -> bool + Sync),
    ) -> Result<Matches<'_>, Refusal> {
        let visible = self.visible.as_ref();
        let is_visible = &|key: Key| visible.is_none_or(|visible| visible[key as usize]);
        Ok(self.indexed.index.search(query, Selection { is_visible, is_wanted })?)
    }

    pub(crate) fn shortlist(
        &self,
        query: &Query,
        is_wanted: &(dyn Fn(Key) -> bool + Sync),
    ) -> Result<Shortlist, Refusal> {
        let visible = self.visible.as_ref();
        let is_visible = &|key: Key| visible.is_none_or(|visible| visible[key as usize]);
        Ok(self.indexed.index.shortlist(query, Selection { is_visible, is_wanted })?)
    }

    pub(crate) fn entity(&self, key: Key) -> Option<Entity<'a>> {
        self.view.entity((*self.indexed.files.get(key as usize)?)?)
    }
}

impl From<IndexError> for Refusal {
    fn from(error: IndexError) -> Refusal {
        Refusal::new(Code::InternalError, error.to_string())
    }
}
