//! A change within very long lines, as the few words that differ.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use wikic_compiler::text::{common_prefix, common_suffix};

/// So many equal bytes end a change. About as many are kept on each side, for whoever reads it.
const CONTEXT: usize = 32;
/// How far the end of a change is looked for. Past that, it runs up to the last difference.
const MAX_DISTANCE: usize = 256 << 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Splice {
    /// The bytes between the previous splice, or the start, and this one.
    skipped: usize,
    pub removed: String,
    pub added: String,
}

/// Takes linear time, which a shortest diff does not, so that no deadline decides a record's size.
pub(super) fn between(mut old: &str, mut new: &str) -> Vec<Splice> {
    let mut splices = Vec::new();
    loop {
        let equal = common_prefix(old.as_bytes(), new.as_bytes());
        if equal == old.len() && equal == new.len() {
            return splices;
        }
        let rests = [old, new].map(|it| &it.as_bytes()[equal..]);
        let [old_length, new_length] = nearest_agreement(rests).unwrap_or_else(|| {
            let tail = common_suffix(rests[0], rests[1]);
            rests.map(|it| it.len() - tail)
        });
        let skipped = old.floor_char_boundary(equal.saturating_sub(CONTEXT));
        let end = |text: &str, length| text.floor_char_boundary(equal + length + CONTEXT - 1);
        let (old_end, new_end) = (end(old, old_length), end(new, new_length));
        let (removed, added) = (old[skipped..old_end].into(), new[skipped..new_end].into());
        splices.push(Splice { skipped, removed, added });
        (old, new) = (&old[old_end..], &new[new_end..]);
    }
}

/// The text on the other side of the change. `None` if the splices do not fit.
pub(super) fn across(splices: &[Splice], text: &str, is_forward: bool) -> Option<String> {
    let (mut other, mut rest) = (String::new(), text);
    for Splice { skipped, removed, added } in splices {
        let (old, new) = if is_forward { (removed, added) } else { (added, removed) };
        let (kept, changed) = rest.split_at_checked(*skipped)?;
        rest = changed.strip_prefix(old.as_str())?;
        other.extend([kept, new]);
    }
    Some(other + rest)
}

/// The first offsets from which the two texts are the same for a while.
fn nearest_agreement(texts: [&[u8]; 2]) -> Option<[usize; 2]> {
    let mut seen = [FxHashMap::default(), FxHashMap::default()];
    for offset in 0..MAX_DISTANCE.min(texts[0].len().max(texts[1].len())) {
        for side in 0..2 {
            let Some(window) = texts[side].get(offset..offset + CONTEXT) else { continue };
            if let Some(&other) = seen[1 - side].get(window) {
                return Some(if side == 0 { [offset, other] } else { [other, offset] });
            }
            seen[side].entry(window).or_insert(offset);
        }
    }
    None
}
