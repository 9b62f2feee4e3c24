//! Searching within a view, and bringing the index up to date first.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::FileId;
use wikic_compiler::config::Mem;
use wikic_search::{
    BLENDED_HITS, IndexError, IndexSummary, Key, Matches, Query, SearchIndex, Selection, Shortlist,
    Stamp, TakeRecord, terms,
};
use wikic_workspace::disk::below;
use wikic_workspace::progress::Progress;
use wikic_workspace::state::SEARCH_CACHE;

use super::meaning::{self, MeaningStatus, Sought};
use crate::refusal::Refusal;
use crate::view::{CacheUse, Entity, View};

/// The search index, which is shared by all callers and so has every entity, readable or not.
#[derive(Default)]
struct Indexed {
    index: SearchIndex,
    /// By key.
    files: Vec<Option<FileId>>,
}

pub struct Searcher<'a> {
    view: &'a View<'a>,
    indexed: Arc<Indexed>,
    /// By key. `None` if the caller may read every entity, and Obsidian excludes none.
    visible: Option<Vec<bool>>,
}

pub fn searcher<'v>(view: &'v View<'_>) -> Result<Searcher<'v>, Refusal> {
    let (indexed, _) = current_index(view, &Progress::default())?;
    let snapshot = &view.snapshot;
    let is_searched = |file| !snapshot.mem(file).is_unsearched(snapshot.path(file));
    let is_visible =
        |file: &Option<FileId>| file.is_some_and(|it| view.may_read(it) && is_searched(it));
    let is_narrowed =
        view.is_restricted() || snapshot.config().mems().iter().any(Mem::has_unsearched);
    let visible = is_narrowed.then(|| indexed.files.iter().map(is_visible).collect());
    Ok(Searcher { view, indexed, visible })
}

/// Does now what the next search would have to.
pub(crate) fn update_index(view: &View<'_>, progress: &Progress) -> Result<IndexSummary, Refusal> {
    Ok(current_index(view, progress)?.1)
}

fn current_index(
    view: &View<'_>,
    progress: &Progress,
) -> Result<(Arc<Indexed>, IndexSummary), IndexError> {
    let mut summary = IndexSummary::default();
    let indexed = view.indexes.derived.current(view.workspace, |indexed, changed| {
        summary = catch_up(view, indexed, changed, progress)?;
        Ok::<_, IndexError>(())
    })?;
    Ok((indexed, summary))
}

fn catch_up(
    view: &View<'_>,
    Indexed { index, files }: &mut Indexed,
    changed: Option<FxHashSet<&Arc<str>>>,
    progress: &Progress,
) -> Result<IndexSummary, IndexError> {
    let mut cache_error = None;
    let changes = match changed {
        Some(paths) => {
            let found = FxHashSet::from_iter(paths.iter().map(|path| view.snapshot.file(path)));
            let mut changes = stamps(view, found.iter().flatten().copied(), files);
            // A removed file can no longer be found by its path.
            for (key, known) in (0..).zip(&mut *files).take_while(|_| found.contains(&None)) {
                let removed = known.take_if(|file| !view.snapshot.is_entity(*file));
                changes.extend(removed.map(|_| (key, None)));
            }
            changes
        }
        None => {
            let folder = below(view.layout().local(), SEARCH_CACHE);
            match view.indexes.cache_use {
                CacheUse::ReadOnly => *index = SearchIndex::open_read_only(&folder),
                CacheUse::IfPresent if !folder.is_dir() => {}
                _ => match view.layout().create_local_folder(SEARCH_CACHE) {
                    Ok(folder) => *index = SearchIndex::open(&folder),
                    Err(error) => cache_error = Some(error),
                },
            }
            stamps(view, view.snapshot.entities(), files)
        }
    };
    let summary = index.update(changes, |keys| {
        progress.begin("indexing", keys.len());
        let present = keys.iter().filter_map(|key| files[*key as usize]);
        let entities = present.map(|file| view.entity_unchecked(file));
        let by_key: FxHashMap<Key, Entity<'_>> = entities.map(|it| (it.key(), it)).collect();
        move |key, take: TakeRecord| {
            progress.advance(1);
            by_key[&key].without_keeping(|entity| {
                // After the text has been read, the stamp is that text's.
                let record = entity.record();
                take(entity.stamp(), record)
            })
        }
    })?;
    Ok(IndexSummary { cache_error: cache_error.or(summary.cache_error), ..summary })
}

/// The stamps of those files that are entities, which are also entered in `by_key`.
fn stamps(
    view: &View<'_>,
    files: impl Iterator<Item = FileId>,
    by_key: &mut Vec<Option<FileId>>,
) -> Vec<(Key, Option<Stamp>)> {
    let entities = files.filter(|file| view.snapshot.is_entity(*file));
    let entities = Vec::from_iter(entities.map(|file| view.entity_unchecked(file)));
    by_key.resize(view.snapshot.file_id_limit(), None);
    entities.iter().for_each(|entity| by_key[entity.file.index()] = Some(entity.file));
    entities.par_iter().with_min_len(64).map(|it| (it.key(), Some(it.stamp()))).collect()
}

impl<'a> Searcher<'a> {
    /// `is_wanted` narrows the hits further than the query does.
    pub fn search(
        &self,
        query: &Query,
        is_wanted: &(dyn Fn(Key) -> bool + Sync),
    ) -> Result<Matches<'_>, Refusal> {
        let visible = self.visible.as_ref();
        let is_visible = &|key: Key| visible.is_none_or(|visible| visible[key as usize]);
        Ok(self.indexed.index.search(query, Selection { is_visible, is_wanted })?)
    }

    /// Like `search`, and by the meaning of the query's `text` too, if the workspace has that on.
    pub fn find(
        &self,
        query: &Query,
        is_wanted: &(dyn Fn(Key) -> bool + Sync),
    ) -> Result<(Matches<'_>, Option<MeaningStatus>), Refusal> {
        if !self.view.snapshot.config().search.semantic || terms(&query.text).is_empty() {
            return Ok((self.search(query, is_wanted)?, None));
        }
        let mut matches =
            self.search(&Query { is_by_meaning: true, ..query.clone() }, is_wanted)?;
        let leaders = matches.best(BLENDED_HITS);
        let keys = Vec::from_iter(leaders.iter().map(|hit| hit.key));
        let sought = Sought::Question(&query.text);
        let (nearest, status) =
            meaning::nearest(self.view, sought, &matches.eligible(), &|_| true, &keys);
        matches.blend(&leaders, &nearest);
        Ok((matches, status))
    }

    pub fn shortlist(
        &self,
        query: &Query,
        is_wanted: &(dyn Fn(Key) -> bool + Sync),
    ) -> Result<Shortlist, Refusal> {
        let visible = self.visible.as_ref();
        let is_visible = &|key: Key| visible.is_none_or(|visible| visible[key as usize]);
        Ok(self.indexed.index.shortlist(query, Selection { is_visible, is_wanted })?)
    }

    pub fn entity(&self, key: Key) -> Option<Entity<'a>> {
        self.view.entity((*self.indexed.files.get(key as usize)?)?)
    }
}
