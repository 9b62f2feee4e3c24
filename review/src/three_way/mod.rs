//! Three-way merge: applying an edit to a note that has changed since.
//!
//! The parts of a note are merged each in its own way: the frontmatter by key where its lines
//! collide, the Relationships rows one by one, and the rest by line.

mod fields;
mod lines;
mod remains;
mod rows;

#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use fields::STAMPS;
pub(crate) use lines::Direction;
pub(crate) use remains::Remains;
use similar::{DiffTag, DiffableStr};
use wikic_compiler::provenance::MODIFIED;
use wikic_compiler::text::{line_ending, lines as lines_of, with_line_ending};
use wikic_compiler::{edit, syntax};
use wikic_workspace::diff;

/// Applies the edit from `base` to `wanted` to `present`. `None` means that the edits collide.
pub(crate) fn merge(
    base: &str,
    wanted: &str,
    present: &str,
    direction: Direction,
) -> Option<String> {
    let ending = line_ending(present);
    // End every text with a newline, or appending a line would change the one before it.
    let lacks_newline = |text: &str| !text.is_empty() && !text.ends_with(['\n', '\r']);
    let omits_newline = if lacks_newline(base) == lacks_newline(present) {
        lacks_newline(wanted)
    } else {
        lacks_newline(present)
    };
    let with_newline = |text: String| if lacks_newline(&text) { text + ending } else { text };
    let present = with_newline(present.into());
    let [base, wanted] = [base, wanted].map(|text| {
        fields::with_value_of(with_newline(with_ending(text, ending)), MODIFIED, &present)
    });

    let (base, present) = fields::apply_edit(base, &wanted, present)?;
    let (base, present) = rows::apply_edit(base, &wanted, present)?;
    let [base_body, wanted_body, body] =
        [&base, &wanted, &present].map(|text| &text[syntax::parse(text).body_start()..]);
    let merged = lines::merge(base_body, wanted_body, body, direction)?;
    let merged = [&present[..present.len() - body.len()], &merged].concat();
    match merged.strip_suffix(ending) {
        Some(open) if omits_newline => Some(open.into()),
        _ => Some(merged),
    }
}

/// For an editor, whose `present` text is unsaved while the file has gone from `base` to `wanted`.
pub fn merge_edit(base: &str, wanted: &str, present: &str) -> Option<String> {
    merge(base, wanted, present, Direction::Apply)
}

/// Whether two notes differ in nothing but stamps and line endings.
pub(crate) fn is_same_content(one: &str, other: &str) -> bool {
    without_stamps(one).trim_end() == without_stamps(other).trim_end()
}

/// How much of the edit from `before` to `after` is still in `present`.
pub(crate) fn remains(before: &str, after: &str, present: &str) -> Remains {
    let [before, after, present] = [before, after, present].map(without_stamps);
    // Lines that only changed places cannot be judged by their words.
    let sorted = |text| {
        let mut lines = Vec::from_iter(lines_of(text));
        lines.sort_unstable();
        lines
    };
    if before != after
        && sorted(&before) == sorted(&after)
        && merge(&after, &before, &present, Direction::Undo).is_some_and(|it| it == present)
    {
        return Remains::Nothing;
    }
    remains::of(&before, &after, &present)
}

fn without_stamps(text: &str) -> String {
    let unset = |text: String, key: &&str| edit::unset_field(&text, key).unwrap_or(text);
    STAMPS.iter().fold(with_ending(text, "\n"), unset)
}

pub(crate) fn has_same_lines(one: &str, other: &str) -> bool {
    lines_of(one).eq(lines_of(other))
}

/// Restores the original line endings in a text that a browser or editor sent back.
pub(crate) fn with_endings_of(original: &str, edited: &str) -> String {
    let edited = with_ending(edited, line_ending(original));
    let [old, mut new] = [original, &edited].map(str::tokenize_lines);
    let [old_bare, new_bare] = [&old, &new]
        .map(|it| Vec::from_iter(it.iter().map(|it| it.trim_end_matches(['\r', '\n']))));
    let diff = diff::of_lines(&old_bare, &new_bare, Instant::now() + Duration::from_secs(2));
    for (_, from, to) in
        diff.ops().iter().map(|it| it.as_tag_tuple()).filter(|it| it.0 == DiffTag::Equal)
    {
        let has_newline = |line: &str| line.ends_with(['\r', '\n']);
        for (from, to) in from.zip(to) {
            if has_newline(old[from]) && has_newline(new[to]) {
                new[to] = old[from];
            }
        }
    }
    new.concat()
}

/// Git and browsers convert whole texts, so only the first line ending is compared.
fn with_ending(text: &str, ending: &str) -> String {
    if line_ending(text) == ending { text.into() } else { with_line_ending(text, ending) }
}
