//! The lines that a change replaced, and finding their place again in a text that has changed since.

use std::borrow::Cow;
use std::ops::Range;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use similar::{DiffTag, DiffableStr};
use wikic_compiler::text::{differing_stretches, line_ending, lines, with_line_ending};
use xxhash_rust::xxh3::xxh3_64;

use super::splices::{self, Splice};
use crate::diff;

/// The most lines on each side of a hunk by which its place is known.
const LONGEST_CONTEXT: usize = 32;
/// A hunk with a longer line is recorded by the words that differ.
const LONGEST_KEPT_LINE: usize = 2 << 10;

/// Lines keep their endings, so that the texts come back byte for byte.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Hunk {
    /// Where `added` starts in the text afterwards, from 1.
    pub line: usize,
    removed: Vec<String>,
    added: Vec<String>,
    /// For a note that is not recorded whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    place: Option<Place>,
    /// In place of `removed` and `added`, which are then empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    within: Option<Within>,
}

/// A small change in long lines. Either side is made from the other.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Within {
    /// Of the removed lines, and of the added ones.
    hashes: [Vec<u32>; 2],
    splices: Vec<Splice>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Place {
    above: Option<Context>,
    below: Option<Context>,
    /// Whether one of the added lines stood nowhere else.
    is_unique: bool,
}

/// The number and the hash of the lines beside a hunk, up to one that stood nowhere else. No lines
/// means the start or the end of the text.
type Context = (usize, u32);

pub(super) fn between(before: &str, after: &str) -> Vec<Hunk> {
    let stretches = differing_stretches(before, after);
    let deadline = Instant::now() + Duration::from_millis(200);
    let owned = |lines: &[&str]| lines.iter().map(|it| it.to_string()).collect();
    let (mut hunks, mut line, mut counted) = (Vec::new(), 1, 0);
    for [old, new] in stretches {
        line += lines(&after[counted..new.start()]).count();
        counted = new.end();
        let [old, new] = [before[old].tokenize_lines(), after[new].tokenize_lines()];
        let diff = diff::of_lines(&old, &new, deadline);
        for (tag, removed, added) in diff.ops().iter().map(|it| it.as_tag_tuple()) {
            let length = added.len();
            if tag != DiffTag::Equal {
                let (removed, added) = (owned(&old[removed]), owned(&new[added]));
                hunks.push(Hunk { line, removed, added, place: None, within: None });
            }
            line += length;
        }
    }
    hunks
}

/// Notes where each hunk is in `after`, in a few bytes.
pub(super) fn add_places(hunks: &mut [Hunk], after: &str) {
    let hashes = Vec::from_iter(lines(after).map(hash_of_line));
    let ranges = Vec::from_iter(hunks.iter().map(|it| it.line - 1..it.line - 1 + it.added.len()));
    let mut counts = FxHashMap::<u32, usize>::default();
    for range in &ranges {
        let near = range.start.saturating_sub(LONGEST_CONTEXT)
            ..hashes.len().min(range.end + LONGEST_CONTEXT);
        counts.extend(hashes[near].iter().map(|hash| (*hash, 0)));
    }
    hashes.iter().for_each(|hash| _ = counts.get_mut(hash).map(|count| *count += 1));
    let is_unique = |hash: &u32| counts[hash] == 1 && *hash != hash_of_line("");

    for (index, (hunk, range)) in hunks.iter_mut().zip(&ranges).enumerate() {
        // The lines of another hunk differ before and after the change.
        let above = &hashes[index.checked_sub(1).map_or(0, |it| ranges[it].end)..range.start];
        let below = &hashes[range.end..ranges.get(index + 1).map_or(hashes.len(), |it| it.start)];
        let up = above
            .iter()
            .rev()
            .take(LONGEST_CONTEXT)
            .position(is_unique)
            .map(|it| &above[above.len() - it - 1..]);
        let down = below.iter().take(LONGEST_CONTEXT).position(is_unique).map(|it| &below[..=it]);
        let context = |run: Option<&[u32]>, is_at_edge: bool| {
            if is_at_edge { Some((0, 0)) } else { run.map(|run| (run.len(), hash_of_run(run))) }
        };
        hunk.place = Some(Place {
            above: context(up, range.start == 0),
            below: context(down, range.end == hashes.len()),
            is_unique: hashes[range.clone()].iter().any(is_unique),
        });
    }
}

/// Leaves out what has not changed in long lines. The hunks need their places first.
pub(super) fn shorten(hunks: &mut [Hunk]) {
    for hunk in hunks {
        if hunk.added.iter().all(|line| line.len() <= LONGEST_KEPT_LINE) {
            continue;
        }
        let [before, after] = [hunk.removed.concat(), hunk.added.concat()];
        let splices = splices::between(&before, &after);
        let length: usize = splices.iter().map(|it| it.removed.len() + it.added.len()).sum();
        if 2 * length < before.len() + after.len() {
            hunk.within = Some(Within { hashes: [true, false].map(|it| hunk.hashes(it)), splices });
            (hunk.removed, hunk.added) = Default::default();
        }
    }
}

/// What the hunks removed, and what they added.
pub(super) fn changed_lines(hunks: &[Hunk]) -> [String; 2] {
    let [mut removed, mut added] = [String::new(), String::new()];
    for hunk in hunks {
        removed.push_str(&hunk.removed.concat());
        added.push_str(&hunk.added.concat());
        for splice in hunk.within.iter().flat_map(|it| &it.splices) {
            removed.extend(["…", &splice.removed, "…\n"]);
            added.extend(["…", &splice.added, "…\n"]);
        }
    }
    [removed, added]
}

/// The text on the other side of the change. `None` if the hunks do not fit.
pub(super) fn across(hunks: &[Hunk], text: &str, is_forward: bool) -> Option<String> {
    let lines = text.tokenize_lines();
    let (mut other, mut next, mut shift) = (String::new(), 0, 0isize);
    for hunk in hunks {
        let start = hunk.line.checked_sub(1)?.checked_add_signed(shift)?;
        let hunk = hunk.whole(lines.get(start..)?, is_forward)?;
        let (old, new) =
            if is_forward { (&hunk.removed, &hunk.added) } else { (&hunk.added, &hunk.removed) };
        other.extend(lines.get(next..start)?.iter().copied());
        other.extend(new.iter().map(String::as_str));
        next = start + old.len();
        if is_forward {
            shift += old.len() as isize - new.len() as isize;
        }
    }
    other.extend(lines.get(next..)?.iter().copied());
    Some(other)
}

/// `present` with the place of each hunk as it was before the change, and as it was after. A merge
/// from one to the other carries the change over, and collides with later edits in those places.
/// `None` if a place cannot be told.
pub(super) fn set_into(hunks: &[Hunk], present: &str, is_unapplied: bool) -> Option<[String; 2]> {
    let (own, ending) = (present.tokenize_lines(), line_ending(present));
    let hashes = Vec::from_iter(own.iter().map(|line| hash_of_line(line)));
    let (mut texts, mut next) = ([String::new(), String::new()], 0);
    for hunk in hunks {
        let range = hunk.find(&hashes, is_unapplied).filter(|it| it.start >= next)?;
        let whole = |is_before| hunk.whole(&own[range.clone()], is_before);
        let hunk = whole(is_unapplied).or_else(|| whole(!is_unapplied))?;
        for (text, recorded) in texts.iter_mut().zip([&hunk.removed, &hunk.added]) {
            text.extend(own[next..range.start].iter().copied());
            push_lines(text, &with_line_ending(&recorded.concat(), ending), ending);
        }
        next = range.end;
    }
    texts.iter_mut().for_each(|text| push_lines(text, &own[next..].concat(), ending));
    Some(texts)
}

impl Hunk {
    /// With all of its lines. `lines` start with those of one side, or else a shortened hunk
    /// gives `None`.
    fn whole(&self, lines: &[&str], is_before: bool) -> Option<Cow<'_, Hunk>> {
        let Some(within) = &self.within else { return Some(Cow::Borrowed(self)) };
        let known = lines.get(..self.hashes(is_before).len())?.concat();
        // Git may have given the note other line endings.
        let converted = ["\n", "\r\n"].map(|ending| with_line_ending(&known, ending).to_string());
        [known.clone()].into_iter().chain(converted).find_map(|known| {
            let other = splices::across(&within.splices, &known, is_before)?;
            let sides = if is_before { [known, other] } else { [other, known] };
            let [removed, added] =
                sides.map(|it| it.tokenize_lines().into_iter().map(String::from).collect());
            let hunk = Hunk { line: self.line, removed, added, place: None, within: None };
            let fits = [true, false].map(|it| hunk.hashes(it)) == within.hashes;
            if fits { Some(Cow::Owned(hunk)) } else { None }
        })
    }

    /// Of its lines on one side.
    fn hashes(&self, is_before: bool) -> Vec<u32> {
        if let Some(within) = &self.within {
            return within.hashes[usize::from(!is_before)].clone();
        }
        let lines = if is_before { &self.removed } else { &self.added };
        lines.iter().map(|line| hash_of_line(line)).collect()
    }

    fn find(&self, hashes: &[u32], is_unapplied: bool) -> Option<Range<usize>> {
        let place = self.place.as_ref()?;
        let expected = self.hashes(is_unapplied);
        let length = expected.len();
        let find_context =
            |(count, hash): Context| only_run(hashes, count, |run| hash_of_run(run) == hash);
        let start = place
            .above
            .and_then(|it| if it.0 == 0 { Some(0) } else { Some(find_context(it)? + it.0) });
        let end = place
            .below
            .and_then(|it| if it.0 == 0 { Some(hashes.len()) } else { find_context(it) });

        let guesses = [start, end.and_then(|end| end.checked_sub(length))];
        let is_there = |at: &usize| length > 0 && hashes[*at..].starts_with(&expected);
        let elsewhere = || only_run(hashes, length, |run| run == expected);
        let is_telling = place.is_unique && !is_unapplied;
        let unchanged = guesses.into_iter().flatten().find(is_there);
        if let Some(at) = unchanged.or_else(|| if is_telling { elsewhere() } else { None }) {
            return Some(at..at + length);
        }
        // The start or the end of the text alone does not say where something stood.
        let is_firm = |context: Option<Context>| context.is_some_and(|it| it.0 > 0);
        match (start, end) {
            (Some(start), Some(end)) => Some(start..end).filter(|_| start <= end),
            (Some(start), None) if is_firm(place.above) || length == 0 => {
                Some(start..hashes.len().min(start + length))
            }
            (None, Some(end)) if is_firm(place.below) || (length == 0 && is_unapplied) => {
                Some(end.saturating_sub(length)..end)
            }
            _ => None,
        }
    }
}

/// Where the one run of so many lines starts that is wanted.
fn only_run(hashes: &[u32], length: usize, is_wanted: impl Fn(&[u32]) -> bool) -> Option<usize> {
    let mut found = hashes.windows(length.max(1)).enumerate().filter(|it| is_wanted(it.1));
    let first = found.next()?.0;
    found.next().is_none().then_some(first)
}

/// A line that was the last of its text may have no ending.
fn push_lines(text: &mut String, lines: &str, ending: &str) {
    if !lines.is_empty() && !text.is_empty() && !text.ends_with(['\n', '\r']) {
        text.push_str(ending);
    }
    text.push_str(lines);
}

fn hash_of_line(line: &str) -> u32 {
    xxh3_64(line.trim_end_matches(['\r', '\n']).as_bytes()) as u32
}

fn hash_of_run(run: &[u32]) -> u32 {
    run.iter().fold(0, |hash, line| hash.wrapping_mul(0x0100_0193).wrapping_add(*line))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn text() -> impl Strategy<Value = String> {
        let piece = prop::sample::select(&["a", "é", "long line", "\n", "\n", "\r\n", "\r"][..]);
        prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(2000) })]

        #[test]
        fn hunks_lead_from_either_text_to_the_other(start in text(), old in text(), new in text(), end in text()) {
            let [before, after] = [old, new].map(|middle| format!("{start}{middle}{end}"));
            let mut hunks = between(&before, &after);
            add_places(&mut hunks, &after);
            prop_assert_eq!(across(&hunks, &after, false), Some(before.clone()));
            prop_assert_eq!(across(&hunks, &before, true), Some(after));
        }

        #[test]
        fn a_change_is_found_again_after_an_edit_elsewhere(
            at in 0..30usize, removed in 0..3usize, added in 0..3usize, elsewhere in 0..30usize, is_unapplied: bool,
        ) {
            prop_assume!(removed + added > 0 && (elsewhere + 2 < at || elsewhere > at + removed + 1));
            let text = |is_changed: bool, is_edited: bool| {
                let line = |number: usize| {
                    let new = if is_changed && number == at { "- done\n".repeat(added) } else { String::new() };
                    let is_removed = is_changed && (at..at + removed).contains(&number);
                    let edit = if is_edited && number == elsewhere { "- done\nmine\n" } else { "" };
                    if is_removed { new } else { format!("{new}{edit}line {number}\n") }
                };
                String::from_iter((0..33).map(line))
            };
            let mut hunks = between(&text(false, false), &text(true, false));
            add_places(&mut hunks, &text(true, false));
            let found = set_into(&hunks, &text(!is_unapplied, true), is_unapplied);
            prop_assert_eq!(found, Some([text(false, true), text(true, true)]));
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(40) })]

        #[test]
        fn shortened_hunks_lead_from_either_text_to_the_other(parts in prop::collection::vec((text(), text()), 1..4), filler in "word |漢字。|x") {
            let filler = filler.repeat(2100);
            let before = String::from_iter(parts.iter().flat_map(|it| [&*filler, &it.0]));
            let after = String::from_iter(parts.iter().flat_map(|it| [&*filler, &it.1]));
            let mut hunks = between(&before, &after);
            add_places(&mut hunks, &after);
            shorten(&mut hunks);
            prop_assert_eq!(across(&hunks, &after, false), Some(before.clone()));
            prop_assert_eq!(across(&hunks, &before, true), Some(after));
        }
    }
}
