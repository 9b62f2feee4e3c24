//! Replacing text anywhere in a file.

use super::{EditError, Edited};
use crate::MAX_FILE_BYTES;
use crate::text::{Span, TextEdit, apply_edits, line_ending, with_line_ending};

/// Replaces the one occurrence of `old`, or with `is_all` each. Any line ending matches any other.
pub fn replace_text(text: &str, old: &str, new: &str, is_all: bool) -> Edited {
    replaced(text, old, &with_line_ending(new, line_ending(text)), is_all)
}

/// `new` is written as it is. An empty `old` occurs only in an empty text.
pub(super) fn replaced(text: &str, old: &str, new: &str, is_all: bool) -> Edited {
    let (plain, old) = (with_line_ending(text, "\n"), with_line_ending(old, "\n"));
    let Some(first) = plain.find(&old).filter(|_| !old.is_empty() || text.is_empty()) else {
        return Err(EditError::Occurrences(0));
    };
    let count = plain.matches(&old).count();
    if !is_all && plain.rfind(&old) != Some(first) {
        return Err(EditError::Occurrences(count.max(2)));
    }
    if count > 1 && count.saturating_mul(new.len()) > MAX_FILE_BYTES {
        return Err(EditError::Escapes("would make the note larger than the limit of 16 MiB"));
    }
    // Where `plain` has one byte for two of `text`.
    let pairs = Vec::from_iter(
        text.match_indices("\r\n").enumerate().map(|(earlier, (at, _))| at - earlier),
    );
    let in_text = |offset: usize| offset + pairs.partition_point(|at| *at < offset);
    let edit = |(at, _)| TextEdit::replace(Span::new(in_text(at), in_text(at + old.len())), new);
    apply_edits(text, &Vec::from_iter(plain.match_indices(&old).map(edit)))
        .ok_or(EditError::NoSuchPart)
}
