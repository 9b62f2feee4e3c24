//! Keeping a superseded hit below the hits that supersede it.

use wikic_engine::memory;
use wikic_engine::view::{Node, View};
use wikic_search::{Key, rounded};

/// The step between two scores as they are shown.
const MIN_GAP: f64 = 0.0001;

/// Gives the first `count` of a ranking with each superseded hit moved down to just below its last
/// successor, and lowers its score to match. `is_hit` says whether an entity is anywhere in the
/// ranking, also past the end of `ranked`. If `ranked` is not the whole, fewer may come back.
pub(super) fn successors_first<'a, T>(
    view: &View<'_>,
    ranked: Vec<(Node<'a>, f64, T)>,
    count: usize,
    is_whole: bool,
    is_hit: impl Fn(Key) -> bool,
) -> Vec<(Node<'a>, f64, T)> {
    let mut placed: Vec<(Node<'a>, f64, T)> = Vec::new();
    let mut placed_keys = rustc_hash::FxHashSet::default();
    let mut waiting: Vec<(Vec<Key>, (Node<'a>, f64, T))> = Vec::new();
    let mut ranked = ranked.into_iter().peekable();
    while let Some(hit) = ranked.next_if(|_| placed.len() < count) {
        let successors =
            hit.0.entity().map(|it| memory::all_successors(view, &it)).unwrap_or_default();
        let keys = successors.iter().map(|it| it.key());
        let awaited = Vec::from_iter(keys.filter(|key| is_hit(*key) && !placed_keys.contains(key)));
        if !awaited.is_empty() {
            waiting.push((awaited, hit));
            continue;
        }
        let floor = ranked.peek().map_or(0.0, |next| next.1);
        let mut next = Some(hit);
        while let Some(hit) = next {
            let lowered = rounded(hit.1 - MIN_GAP).max(floor);
            placed_keys.extend(hit.0.key());
            placed.push(hit);
            let is_due = |keys: &[Key]| keys.iter().all(|key| placed_keys.contains(key));
            let due = waiting.iter().position(|(keys, _)| is_due(keys));
            next = due
                .map(|index| waiting.remove(index).1)
                .map(|(node, _, rest)| (node, lowered, rest));
        }
    }
    // Entities that supersede each other in a ring would wait for ever.
    if is_whole && placed.len() < count {
        let last = placed.last().map_or(f64::MAX, |it| it.1);
        placed.extend(
            waiting.into_iter().map(|(_, (node, score, rest))| (node, score.min(last), rest)),
        );
    }
    placed.truncate(count);
    placed
}
