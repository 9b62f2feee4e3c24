//! Whether an edit is still in a text that has been edited further.
//!
//! Each changed place is judged by its words, so that touching up a sentence keeps a part of it,
//! and writing another in its place keeps nothing.

use std::ops::Range;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use wikic_compiler::text::lines;
use wikic_workspace::diff;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Remains {
    All,
    Part,
    Nothing,
}

/// How often each line or word occurs.
type Counts<'a> = FxHashMap<&'a str, usize>;

pub(super) fn of(before: &str, after: &str, present: &str) -> Remains {
    let [before, after, present] = [before, after, present]
        .map(|text| Vec::from_iter(lines(text).map(str::trim).filter(|it| !it.is_empty())));
    let [had, has] = [&before, &present].map(|it| counts(it.iter().copied()));
    let later = differences(&after, &present);
    let judge = |[old, new]: &[Range<usize>; 2]| {
        let (removed, added) = (&before[old.clone()], &after[new.clone()]);
        let place = &present[place_of(new, &later)];
        // The lines may have been moved.
        let is_somewhere =
            !added.is_empty() && added.iter().all(|line| has.get(line) > had.get(line));
        if is_somewhere || place == added {
            return Remains::All;
        }
        if !has_most_of_edit(removed, added, place) {
            return Remains::Nothing;
        }
        // One more word can reverse a sentence, so only the very lines count as all of it.
        let in_place = counts(place.iter().copied());
        if added.iter().all(|it| in_place.contains_key(it)) { Remains::All } else { Remains::Part }
    };
    let edits = differences(&before, &after);
    let mut judged = edits.iter().map(judge);
    let first = judged.next().unwrap_or(Remains::All);
    if judged.all(|it| it == first) { first } else { Remains::Part }
}

fn differences(old: &[&str], new: &[&str]) -> Vec<[Range<usize>; 2]> {
    diff::differing_lines(old, new, Instant::now() + Duration::from_secs(2))
}

/// Where some lines are after the `later` edits, with all that those put in or beside them.
fn place_of(lines: &Range<usize>, later: &[[Range<usize>; 2]]) -> Range<usize> {
    let shifted = |at: usize, edits: &[[Range<usize>; 2]]| {
        edits.last().map_or(at, |[old, new]| new.end + at.saturating_sub(old.end))
    };
    let first = later.partition_point(|[old, _]| old.end < lines.start);
    let last = later.partition_point(|[old, _]| old.start <= lines.end);
    let start = later.get(first).map_or(lines.start, |[old, _]| old.start.min(lines.start));
    shifted(start, &later[..first])..shifted(lines.end, &later[..last])
}

/// By the words that the edit added, or else by those that it removed. Punctuation counts only if
/// the edit changed no word.
fn has_most_of_edit(removed: &[&str], added: &[&str], place: &[&str]) -> bool {
    for pieces in [words, signs] {
        let [old, new, now] =
            [removed, added, place].map(|lines| counts(lines.iter().flat_map(|line| pieces(line))));
        let (gained, kept) = surplus(&new, &old, &now);
        if gained > 0 {
            return 2 * kept > gained;
        }
        let (lost, back) = surplus(&old, &new, &now);
        if lost > 0 {
            return 2 * back < lost;
        }
    }
    false
}

/// How many pieces `one` has beyond those of `other`, and how many of those `third` has too.
fn surplus(one: &Counts, other: &Counts, third: &Counts) -> (usize, usize) {
    let (mut all, mut shared) = (0, 0);
    for (piece, count) in one {
        let [base, own] = [other, third].map(|it| it.get(piece).copied().unwrap_or(0));
        all += count.saturating_sub(base);
        shared += own.min(*count).saturating_sub(base);
    }
    (all, shared)
}

/// In scripts that have no spaces, each character counts as a word.
fn words(line: &str) -> Vec<&str> {
    let runs = line.split(|it: char| !it.is_alphanumeric());
    runs.flat_map(|run| run.split_inclusive(|it: char| it >= '\u{2e80}')).collect()
}

fn signs(line: &str) -> Vec<&str> {
    line.matches(|it: char| !it.is_alphanumeric() && !it.is_whitespace()).collect()
}

fn counts<'a>(pieces: impl Iterator<Item = &'a str>) -> Counts<'a> {
    let mut counts = Counts::default();
    pieces.for_each(|piece| *counts.entry(piece).or_default() += 1);
    counts
}
