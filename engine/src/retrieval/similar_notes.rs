//! The entities that are about what one entity is about.

use wikic_search::{Key, Query, opening};

use super::meaning::{self, MeaningStatus, Sought};
use super::record::{archived_filter, type_filter};
use super::searcher::searcher;
use crate::refusal::Refusal;
use crate::view::{Entity, View};

/// The nearest first: by meaning where that is on, and otherwise by the words that it starts with.
pub(crate) fn similar_notes<'v>(
    view: &'v View<'_>,
    entity: Entity<'_>,
    limit: usize,
) -> Result<Vec<Entity<'v>>, Refusal> {
    const OPENING_WORDS: usize = 40;
    let searcher = searcher(view)?;
    let is_other = |key: Key| key != entity.key();
    let excluded = vec![type_filter(view, |it| it.traits.raw), archived_filter()];
    let listing = Query { excluded, is_by_meaning: true, ..Query::default() };
    let eligible = searcher.search(&listing, &is_other)?.eligible();
    let keys = match meaning::nearest(view, Sought::Entity(entity), &eligible, &|_| true, &[]) {
        (nearest, Some(MeaningStatus::Used { embedded: 1.., .. })) => {
            Vec::from_iter(nearest.iter().filter(|it| it.is_related()).map(|it| it.key))
        }
        _ => {
            let text =
                format!("{} {}", entity.title(), opening(&entity.summary().1, OPENING_WORDS));
            let query = Query { text, is_by_meaning: false, ..listing };
            searcher.search(&query, &is_other)?.best(limit).iter().map(|hit| hit.key).collect()
        }
    };
    Ok(keys.into_iter().filter_map(|key| searcher.entity(key)).take(limit).collect())
}
