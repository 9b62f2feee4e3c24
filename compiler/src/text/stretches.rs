//! Narrowing down where two texts differ, before a line diff takes many times their memory.

use super::Span;

/// A shorter pair of stretches is not split further.
const LONG: usize = 1 << 18;
/// So many equal bytes in both texts show that their lines belong together there.
const ANCHOR: usize = 1 << 10;

/// Pairs of stretches of whole lines, in order. The texts are the same before, between and after them.
pub fn differing_stretches(before: &str, after: &str) -> Vec<[Span; 2]> {
    let (mut found, mut pending) = (Vec::new(), vec![[before, after]]);
    while let Some([old, new]) = pending.pop() {
        if old == new {
            continue;
        }
        let [old, new] = without_common_ends(old, new);
        match common_line_start(old, new) {
            Some((a, b)) => pending.extend([[&old[a..], &new[b..]], [&old[..a], &new[..b]]]),
            None => found.push([Span::of(old, before), Span::of(new, after)]),
        }
    }
    found
}

/// How many bytes are the same at the start.
pub fn common_prefix(one: &[u8], other: &[u8]) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}

pub fn common_suffix(one: &[u8], other: &[u8]) -> usize {
    one.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count()
}

fn without_common_ends<'a>(old: &'a str, new: &'a str) -> [&'a str; 2] {
    let (a, b) = (old.as_bytes(), new.as_bytes());
    let same = common_prefix(a, b);
    let start = memchr::memrchr(b'\n', &a[..same]).map_or(0, |it| it + 1);
    let same = common_suffix(&a[start..], &b[start..]);
    let tail = memchr::memchr(b'\n', &a[a.len() - same..]).map_or(0, |it| same - it - 1);
    [old, new].map(|text| &text[start..text.len() - tail])
}

/// The offsets in both texts of a line near the middle of `old`.
fn common_line_start(old: &str, new: &str) -> Option<(usize, usize)> {
    if old.len().min(new.len()) < LONG {
        return None;
    }
    let (old, new) = (old.as_bytes(), new.as_bytes());
    let at = old.len() / 2 + memchr::memchr(b'\n', &old[old.len() / 2..old.len() / 4 * 3])?;
    let anchor = &old[at..at + ANCHOR];
    // In a text that repeats itself, the nearest place is the likeliest.
    let (earlier, later) = (&new[..new.len().min(at + ANCHOR)], new.get(at..).unwrap_or_default());
    let places = [
        memchr::memmem::rfind(earlier, anchor),
        memchr::memmem::find(later, anchor).map(|it| at + it),
    ];
    let place = places.into_iter().flatten().min_by_key(|place| place.abs_diff(at))?;
    Some((at + 1, place + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_at_both_ends_of_a_long_text_are_two_short_stretches() {
        let numbered = String::from_iter((0..60_000).map(|number| format!("é {number}\r\n")));
        for middle in [numbered, "ab\n".repeat(200_000)] {
            let (before, after) = (format!("old\n{middle}"), format!("newer\n{middle}end"));
            let stretches = differing_stretches(&before, &after);
            let texts =
                stretches.iter().map(|[old, new]| [&before[old.range()], &after[new.range()]]);
            let texts = Vec::from_iter(texts.map(|pair| pair.map(|it| it.replace("ab\n", ""))));
            assert_eq!(texts, [["old\n", "newer\n"], ["", "end"]]);
        }
    }
}
