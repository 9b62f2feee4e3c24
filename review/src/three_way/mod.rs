//! Carrying one edit over to a note that has changed since.
//!
//! The parts of a note are merged each in its own way: the frontmatter by key where its lines
//! collide, the Relationships rows one by one, and the rest by line.

mod fields;
mod lines;
mod rows;

#[cfg(test)]
mod tests;

use wikic_compiler::text::{line_ending, lines as lines_of};
use wikic_compiler::{edit, syntax};

/// Keys that wikic moves on by itself, and that are nobody's edit.
const STAMPS: [&str; 2] = ["last_modified", "verified"];

/// `present` with the edit that makes `wanted` of `base`. Nothing if that collides with how
/// `present` differs from `base`.
pub(crate) fn merge(base: &str, wanted: &str, present: &str) -> Option<String> {
    let ending = line_ending(present);
    // Otherwise a last line would differ from itself once another follows it.
    let is_open = |text: &str| !text.is_empty() && !text.ends_with(['\n', '\r']);
    let stays_open =
        if is_open(base) == is_open(present) { is_open(wanted) } else { is_open(present) };
    let closed = |text: String| if is_open(&text) { text + ending } else { text };
    let present = closed(present.into());
    let [base, wanted] = [base, wanted].map(|text| {
        fields::with_value_of(closed(with_line_ending(text, ending)), "last_modified", &present)
    });

    let (base, present) = fields::carry_over(base, &wanted, present)?;
    let (base, present) = rows::carry_over(base, &wanted, present)?;
    let [base_body, wanted_body, body] =
        [&base, &wanted, &present].map(|text| &text[syntax::parse(text).body_start()..]);
    let merged = lines::merge(base_body, wanted_body, body)?;
    let merged = [&present[..present.len() - body.len()], &merged].concat();
    Some(merged.strip_suffix(ending).filter(|_| stays_open).unwrap_or(&merged).into())
}

/// Whether two notes differ in nothing but stamps and line endings.
pub(crate) fn is_same_work(one: &str, other: &str) -> bool {
    let bare = |text: &str| {
        let unset = |text: String, key: &&str| edit::unset_field(&text, key).unwrap_or(text);
        STAMPS.iter().fold(with_line_ending(text, "\n"), unset)
    };
    bare(one).trim_end() == bare(other).trim_end()
}

/// Git and browsers convert whole texts, so one whose first ending fits is left as it is.
pub(crate) fn with_line_ending(text: &str, ending: &str) -> String {
    if line_ending(text) == ending {
        return text.into();
    }
    let last = if text.ends_with(['\n', '\r']) { ending } else { "" };
    Vec::from_iter(lines_of(text)).join(ending) + last
}
