//! Comparing a file's present text with its texts before and after a step.

use rustc_hash::FxHashMap;
use wikic_compiler::text::{common_prefix, common_suffix};

/// What fills a file between the end of its new text and its old length.
pub(super) const PADDING: u8 = b'\n';
/// Neither a kill nor a power cut parts a write anywhere but between blocks of this size.
const BLOCK: usize = 512;

/// Whether `found` is what writing one text over the other leaves if it is cut off.
pub(super) fn is_torn(found: &[u8], before: &[u8], after: &[u8]) -> bool {
    let (shorter, longer) = (before.len().min(after.len()), before.len().max(after.len()));
    let is_between = (shorter..longer).contains(&found.len()) && found.len().is_multiple_of(BLOCK);
    if ![shorter, longer].contains(&found.len()) && !is_between {
        return false;
    }
    found.chunks(BLOCK).enumerate().all(|(number, block)| {
        let is_from = |text: &[u8], filler: u8| {
            let text = text.get(number * BLOCK..).unwrap_or_default().iter().copied();
            block.iter().copied().eq(text.chain(std::iter::repeat(filler)).take(block.len()))
        };
        // After a power cut, what was never written reads as zeros.
        [before, after].iter().any(|text| is_from(text, PADDING) || is_from(text, 0))
    })
}

/// Whether a text that somebody has edited holds the change from `before` to `after`. `None` if it
/// holds a part of it, or that cannot be told.
pub(super) fn holds_change(found: &[u8], before: &[u8], after: &[u8]) -> Option<bool> {
    let mut counts = FxHashMap::<_, [usize; 3]>::default();
    for (side, text) in [before, after, found].into_iter().enumerate() {
        let words = text.split(|it| it.is_ascii() && !it.is_ascii_alphanumeric());
        let mut previous: &[u8] = b"";
        // A pair of words seldom turns up in the edit by chance.
        for word in words.filter(|word| !word.is_empty()) {
            counts.entry((previous, word)).or_default()[side] += 1;
            previous = word;
        }
    }
    let added = Vec::from_iter(counts.values().filter(|[before, after, _]| after > before));
    let removed = Vec::from_iter(counts.values().filter(|[before, after, _]| after < before));
    let present = added.iter().filter(|[_, after, found]| found >= after).count();
    if before.is_empty() {
        return Some(present * 2 > added.len());
    }
    if added.is_empty() && removed.is_empty() {
        return None;
    }
    if present == added.len() && removed.iter().all(|[_, after, found]| found <= after) {
        return Some(true);
    }
    let is_free = if added.is_empty() {
        removed.iter().all(|[before, _, found]| found >= before)
    } else {
        added.iter().all(|[before, _, found]| found <= before)
    };
    if is_free { Some(false) } else { None }
}

/// Makes the change from `base` to `wanted` in a text that somebody made from `base`, if all of
/// their edit lies before it, or all after it.
pub(super) fn carry_over(base: &[u8], wanted: &[u8], edited: &[u8]) -> Option<Vec<u8>> {
    let start = common_prefix(base, wanted);
    let tail = common_suffix(&base[start..], &wanted[start..]);
    let (end, replacement) = (base.len() - tail, &wanted[start..wanted.len() - tail]);
    // Where the change only inserts, it needs some text beside it to be placed by.
    let edited_start = if end > 0 && common_prefix(base, edited) >= end {
        start
    } else if start < base.len() && common_suffix(base, edited) >= base.len() - start {
        edited.len() - (base.len() - start)
    } else {
        return None;
    };
    Some([&edited[..edited_start], replacement, &edited[edited_start + end - start..]].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_is_cut_off_between_blocks_is_torn_and_an_edit_is_not() {
        let (short, long) = (vec![b's'; 1300], vec![b'l'; 3000]);
        for cut in (BLOCK..3000).step_by(BLOCK) {
            let growing = [&long[..cut], short.get(cut..).unwrap_or_default()].concat();
            let mut shrinking = short.clone();
            shrinking.resize(3000, PADDING);
            shrinking[cut..].copy_from_slice(&long[cut..]);
            for mut torn in [growing, shrinking] {
                assert!(is_torn(&torn, &short, &long) && is_torn(&torn, &long, &short), "{cut}");
                torn[100] = b'!';
                assert!(!is_torn(&torn, &short, &long));
            }
        }
        for edited in [&b""[..], &long[..2000], &short[..BLOCK]] {
            assert!(!is_torn(edited, &short, &long));
        }
    }

    #[test]
    fn an_edit_holds_the_change_or_not() {
        let holds = |found: &str| holds_change(found.as_bytes(), b"See [[old]].", b"See [[new]].");
        assert_eq!(holds("First. See [[new]]. It is old."), Some(true));
        assert_eq!(holds("See [[old]]. It is new."), Some(false));
        assert_eq!(holds("Something else"), Some(false));
        assert_eq!(holds("See [[new]]. See [[old]]."), None);
    }

    #[test]
    fn a_change_is_carried_past_an_edit_and_not_through_it() {
        let carried = |edited: &str| {
            let text = carry_over(b"a [[old]] z", b"a [[newer]] z", edited.as_bytes())?;
            String::from_utf8(text).ok()
        };
        assert_eq!(carried("a [[old]] z, more").unwrap(), "a [[newer]] z, more");
        assert_eq!(carried("First a [[old]] z").unwrap(), "First a [[newer]] z");
        assert_eq!(carried("a [[odd]] z"), None);
        assert_eq!(carried(""), None);
    }
}
