//! Comparing lines. Past its deadline a diff is coarser, and still exact.
//!
//! The library's algorithms are generic, and add half a megabyte to the binary for each crate that
//! calls them. So all crates call these two functions.

use std::time::Instant;

use similar::TextDiff;

pub fn of_texts<'a>(old: &'a str, new: &'a str, deadline: Instant) -> TextDiff<'a, 'a, str> {
    TextDiff::configure().deadline(deadline).diff_lines(old, new)
}

pub fn of_lines<'a>(old: &[&'a str], new: &[&'a str], deadline: Instant) -> TextDiff<'a, 'a, str> {
    TextDiff::configure().deadline(deadline).diff_slices(old, new)
}
