//! Comparing lines. Past its deadline a diff is coarser, and still exact.
//!
//! The library's algorithms are generic, and add half a megabyte to the binary for each crate that
//! calls them. So all crates call these functions.

use std::ops::Range;
use std::time::Instant;

use similar::{DiffTag, TextDiff};

pub fn of_texts<'a>(old: &'a str, new: &'a str, deadline: Instant) -> TextDiff<'a, 'a, str> {
    TextDiff::configure().deadline(deadline).diff_lines(old, new)
}

pub fn of_lines<'a>(old: &[&'a str], new: &[&'a str], deadline: Instant) -> TextDiff<'a, 'a, str> {
    TextDiff::configure().deadline(deadline).diff_slices(old, new)
}

/// The stretches of lines that differ, as ranges of both texts.
pub fn differing_lines(old: &[&str], new: &[&str], deadline: Instant) -> Vec<[Range<usize>; 2]> {
    let (mut found, mut old_end, mut new_end) = (Vec::new(), 0, 0);
    for (tag, old, new) in of_lines(old, new, deadline).ops().iter().map(|it| it.as_tag_tuple()) {
        let ranges = [old_end..old_end + old.len(), new_end..new_end + new.len()];
        (old_end, new_end) = (ranges[0].end, ranges[1].end);
        if tag != DiffTag::Equal {
            found.push(ranges);
        }
    }
    found
}
