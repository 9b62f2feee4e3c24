//! What the links that a write adds or removes lead to, for its record. Later, the files alone cannot
//! tell: a namesake may have come or gone since.

use rustc_hash::{FxHashMap, FxHashSet};

use super::LinkKey;
use crate::syntax::Link;
use crate::text::{line_end, line_start, lines};
use crate::{FileId, Snapshot};

/// Of the links in the lines that `file` has more often than `other_text` does.
pub fn link_meanings(snapshot: &Snapshot, file: FileId, other_text: &str) -> Vec<LinkKey> {
    let text = snapshot.text(file);
    let mut surplus = FxHashMap::<&str, isize>::default();
    lines(text).for_each(|line| *surplus.entry(line).or_default() += 1);
    lines(other_text).for_each(|line| *surplus.entry(line).or_default() -= 1);

    let (mut keys, mut end, mut is_changed) = (Vec::new(), 0, false);
    for (link, resolution) in snapshot.links(file) {
        let at = link.span.start();
        if at >= end {
            end = line_end(text, at);
            is_changed = surplus.get(&text[line_start(text, at)..end]).is_some_and(|it| *it > 0);
        }
        if is_changed {
            keys.push(key_of_link(link));
            keys.extend(resolution.file().map(|it| key_of_meaning(link, snapshot.path(it))));
        }
    }
    keys
}

/// The `link_meanings` of one record.
#[derive(Default)]
pub struct Meanings(pub FxHashSet<LinkKey>);

impl Meanings {
    /// Whether a link led to the file at `path`. `None` if the record does not have the link.
    pub(super) fn led_to(&self, link: &Link, path: &str) -> Option<bool> {
        self.0.contains(&key_of_link(link)).then(|| self.0.contains(&key_of_meaning(link, path)))
    }
}

fn key_of_link(link: &Link) -> LinkKey {
    LinkKey::hashed(&[&link.target])
}

fn key_of_meaning(link: &Link, path: &str) -> LinkKey {
    LinkKey::hashed(&[&link.target, path])
}
