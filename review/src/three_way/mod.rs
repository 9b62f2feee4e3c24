//! Carrying one edit over to a note that has changed since.
//!
//! The parts of a note are merged each in its own way: the frontmatter by key where its lines
//! collide, the Relationships rows one by one, and the rest by line.

mod fields;
mod lines;
mod rows;

#[cfg(test)]
mod tests;

use std::time::Duration;

use similar::{DiffTag, DiffableStr, TextDiff};
use wikic_compiler::text::{line_ending, lines as lines_of, with_line_ending};
use wikic_compiler::{edit, syntax};

use crate::decisions::files::Direction;

/// Keys that wikic moves on by itself, and that are nobody's edit.
const STAMPS: [&str; 2] = ["last_modified", "verified"];

/// `present` with the edit that makes `wanted` of `base`. Nothing if that collides with how
/// `present` differs from `base`.
pub(crate) fn merge(
    base: &str,
    wanted: &str,
    present: &str,
    direction: Direction,
) -> Option<String> {
    let ending = line_ending(present);
    // Otherwise a last line would differ from itself once another follows it.
    let is_open = |text: &str| !text.is_empty() && !text.ends_with(['\n', '\r']);
    let stays_open =
        if is_open(base) == is_open(present) { is_open(wanted) } else { is_open(present) };
    let closed = |text: String| if is_open(&text) { text + ending } else { text };
    let present = closed(present.into());
    let [base, wanted] = [base, wanted].map(|text| {
        fields::with_value_of(closed(converted(text, ending)), "last_modified", &present)
    });

    let (base, present) = fields::carry_over(base, &wanted, present)?;
    let (base, present) = rows::carry_over(base, &wanted, present)?;
    let [base_body, wanted_body, body] =
        [&base, &wanted, &present].map(|text| &text[syntax::parse(text).body_start()..]);
    let merged = lines::merge(base_body, wanted_body, body, direction)?;
    let merged = [&present[..present.len() - body.len()], &merged].concat();
    Some(merged.strip_suffix(ending).filter(|_| stays_open).unwrap_or(&merged).into())
}

/// Whether two notes differ in nothing but stamps and line endings.
pub(crate) fn is_same_work(one: &str, other: &str) -> bool {
    let bare = |text: &str| {
        let unset = |text: String, key: &&str| edit::unset_field(&text, key).unwrap_or(text);
        STAMPS.iter().fold(converted(text, "\n"), unset)
    };
    bare(one).trim_end() == bare(other).trim_end()
}

pub(crate) fn has_same_lines(one: &str, other: &str) -> bool {
    lines_of(one).eq(lines_of(other))
}

/// A text that a browser or editor has given back, with the endings that its lines had before.
pub(crate) fn with_endings_of(original: &str, edited: &str) -> String {
    let edited = converted(edited, line_ending(original));
    let [old, mut new] = [original, &edited].map(str::tokenize_lines);
    let [old_bare, new_bare] = [&old, &new]
        .map(|it| Vec::from_iter(it.iter().map(|it| it.trim_end_matches(['\r', '\n']))));
    let diff =
        TextDiff::configure().timeout(Duration::from_secs(2)).diff_slices(&old_bare, &new_bare);
    for (_, from, to) in
        diff.ops().iter().map(|it| it.as_tag_tuple()).filter(|it| it.0 == DiffTag::Equal)
    {
        let is_closed = |line: &str| line.ends_with(['\r', '\n']);
        for (from, to) in from.zip(to) {
            if is_closed(old[from]) && is_closed(new[to]) {
                new[to] = old[from];
            }
        }
    }
    new.concat()
}

/// Git and browsers convert whole texts, so one whose first ending fits is left as it is.
fn converted(text: &str, ending: &str) -> String {
    if line_ending(text) == ending { text.into() } else { with_line_ending(text, ending) }
}
