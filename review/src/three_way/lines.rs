//! Merging by line.
//!
//! Unlike in git, edits that only touch do not collide: each new paragraph of a note touches the
//! one before it.

use std::ops::Range;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};
use similar::{DiffTag, DiffableStr};
use wikic_workspace::diff;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    Apply,
    Undo,
}

#[derive(PartialEq)]
struct Replacement<'a> {
    /// Lines of the base.
    old: Range<usize>,
    new: &'a [&'a str],
}

/// When a change is applied, lines that it adds follow any that `present` has gained in that place.
pub(super) fn merge(
    base: &str,
    wanted: &str,
    present: &str,
    direction: Direction,
) -> Option<String> {
    let [base, wanted, present] = [base, wanted, present].map(str::tokenize_lines);
    let (mut edits, own) = (replacements(&base, &present), replacements(&base, &wanted));
    if may_hit_a_twin(&base, &own, &edits) {
        return None;
    }
    edits.extend(own);
    edits.sort_by_key(|edit| (edit.old.start, edit.old.end));
    edits.dedup();
    let collide = |pair: &[Replacement]| {
        let are_additions = pair[0].old.is_empty() && direction == Direction::Apply;
        pair[0].old.end > pair[1].old.start || (pair[0].old == pair[1].old && !are_additions)
    };
    if edits.windows(2).any(collide) {
        return None;
    }
    let (mut merged, mut next) = (String::new(), 0);
    for edit in &edits {
        merged.extend(base[next..edit.old.start].iter().chain(edit.new).copied());
        next = edit.old.end;
    }
    merged.extend(base[next..].iter().copied());
    Some(merged)
}

/// Notes repeat lines, such as a task under each day. If `later` edits have added or removed a line
/// like the one to be edited, and nothing unique is left beside it, the diff may have mixed them up.
fn may_hit_a_twin(base: &[&str], own: &[Replacement], later: &[Replacement]) -> bool {
    let has_word = |line: &&&str| line.contains(char::is_alphanumeric);
    let shifts = Vec::from_iter(later.iter().filter(|it| it.old.len() != it.new.len()));
    let shifted = shifts.iter().flat_map(|it| base[it.old.clone()].iter().chain(it.new));
    let shifted = FxHashSet::from_iter(shifted.filter(has_word));
    let mut counts = FxHashMap::<&str, usize>::default();
    base.iter().filter(has_word).for_each(|line| *counts.entry(line).or_default() += 1);
    let mut unique = Vec::from_iter((0..base.len()).filter(|at| counts.get(base[*at]) == Some(&1)));
    let edited = FxHashSet::from_iter(own.iter().chain(later).flat_map(|it| it.old.clone()));
    unique.retain(|at| !edited.contains(at));

    own.iter().any(|edit| {
        let next = shifts.partition_point(|it| it.old.end <= edit.old.start);
        if edit.old.is_empty() || shifts.get(next) == Some(&edit) {
            return false;
        }
        let start = next.checked_sub(1).map_or(0, |last| shifts[last].old.end);
        let end = shifts.get(next).map_or(base.len(), |it| it.old.start);
        let is_placed =
            unique.get(unique.partition_point(|at| *at < start)).is_some_and(|at| *at < end);
        !is_placed && base[edit.old.clone()].iter().chain(edit.new).any(|it| shifted.contains(it))
    })
}

fn replacements<'a>(base: &[&'a str], edited: &'a [&'a str]) -> Vec<Replacement<'a>> {
    // After the timeout the diff is coarser, which can only cause more collisions.
    let diff = diff::of_lines(base, edited, Instant::now() + Duration::from_secs(2));
    let (mut found, mut old_end, mut new_end) = (Vec::new(), 0, 0);
    for (tag, old, new) in diff.ops().iter().map(|operation| operation.as_tag_tuple()) {
        let (old, new) = (old_end..old_end + old.len(), new_end..new_end + new.len());
        (old_end, new_end) = (old.end, new.end);
        match tag {
            DiffTag::Equal => {}
            // Lines that are replaced one for one are merged separately.
            _ if old.len() == new.len() => found.extend(
                old.zip(new)
                    .map(|(old, new)| Replacement { old: old..old + 1, new: &edited[new..=new] }),
            ),
            _ => found.push(Replacement { old, new: &edited[new] }),
        }
    }
    found
}
