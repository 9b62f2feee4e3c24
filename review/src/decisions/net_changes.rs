//! From the steps of a decision to what one write can do.
//!
//! A write cannot put a file where another one leaves, and undoing a session often has to: a note
//! was deleted or renamed, and another took its name. Such a path is edited in place instead.

use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::Content;
use wikic_compiler::text::fold;
use wikic_workspace::FileChange;

pub(super) fn net_changes(mut changes: Vec<FileChange>) -> Vec<FileChange> {
    for change in changes.iter_mut().filter(|it| it.after == Content::Missing) {
        change.to = None;
    }
    changes.retain(|it| it.from.is_some() || it.to.is_some());
    join_at_same_path(split_entangled_moves(changes))
}

/// Makes a removal and a creation of each move from or to a path that another file takes or leaves.
fn split_entangled_moves(changes: Vec<FileChange>) -> Vec<FileChange> {
    let ends = |it: &FileChange| [&it.from, &it.to].map(|path| path.as_deref().map(fold));
    let moving = changes.iter().map(ends).filter(|[from, to]| from != to);
    let (left, taken): (FxHashSet<_>, FxHashSet<_>) = moving.map(|[from, to]| (from, to)).unzip();
    let mut split = Vec::new();
    for change in changes {
        let [from, to] = ends(&change);
        let is_move = from.is_some() && to.is_some() && from != to;
        let has_text = change.before.text().is_some() && change.after.text().is_some();
        if is_move && has_text && (taken.contains(&from) || left.contains(&to)) {
            split.push(FileChange { to: None, after: Content::Missing, ..change.clone() });
            split.push(FileChange { from: None, before: Content::Missing, ..change });
        } else {
            split.push(change);
        }
    }
    split
}

/// Makes one edit of a removal and a creation at the same path, apart from letter case.
fn join_at_same_path(changes: Vec<FileChange>) -> Vec<FileChange> {
    let removals = changes.iter().enumerate().filter(|(_, it)| it.to.is_none());
    let mut removals = FxHashMap::from_iter(removals.map(|(index, it)| (fold(it.path()), index)));
    let mut joined = Vec::from_iter(changes.into_iter().map(Some));
    for index in 0..joined.len() {
        let creation = joined[index].as_ref().filter(|it| it.from.is_none());
        if let Some(removal) = creation.and_then(|it| removals.remove(&fold(it.path())))
            && let Some(removal) = joined[removal].take()
            && let Some(creation) = &mut joined[index]
        {
            (creation.from, creation.before) = (removal.from, removal.before);
        }
    }
    joined.into_iter().flatten().collect()
}
