//! What the replayed records of a decision make of each note.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::rename::{Outcome, Step};
use wikic_compiler::{Content, Snapshot};
use wikic_workspace::{ChangeId, FileChange};

use super::renames::{Followed, LinkChanges};

/// One file record that has been replayed.
pub(super) struct Replay {
    pub change: ChangeId,
    /// Of its file among the decision's changes.
    pub index: usize,
    /// Where the file was before it.
    pub path: String,
    /// The recorded texts that it went from and to.
    pub recorded: [Content; 2],
    /// The file before and after it, with later edits.
    pub actual: [Content; 2],
    pub links: LinkChanges,
    pub is_rename: bool,
}

impl Replay {
    fn steps(&self) -> [Step<'_>; 2] {
        let [before, text] = self.actual.each_ref().map(Content::shown_text);
        let recorded = self.recorded.each_ref().map(Content::shown_text);
        let step = match self.links {
            LinkChanges::Edits => Step::Edited(text),
            LinkChanges::Respellings => Step::Respelled(text),
            LinkChanges::Both => Step::Merged { text, recorded },
        };
        [Step::Edited(before), step]
    }
}

/// For each touched file that the workspace has now.
pub(super) fn outcomes<'a>(
    snapshot: &Snapshot,
    changes: &'a [FileChange],
    replays: &'a [Replay],
    followed: &[Followed],
) -> Vec<Outcome<'a>> {
    let (by_index, holders) = (by_index(replays), holders(changes.len(), followed));
    let outcome = |(index, change): (usize, &'a FileChange)| {
        let file = snapshot.file(change.from.as_deref()?)?;
        let holder = holders.get(&index).map(|it| &changes[*it]);
        let holder = holder.filter(|it| it.after != Content::Missing);
        let path: Option<Arc<str>> = holder.and_then(|it| it.to.clone());
        let text = holder.map_or("", |it| it.after.shown_text());
        let own = by_index.get(&index).map_or(&[][..], Vec::as_slice);
        let steps = match holders.get(&index) == Some(&index) {
            true => own.iter().flat_map(|it| it.steps()).collect(),
            false => vec![Step::Merged { text, recorded: [change.before.shown_text(), text] }],
        };
        let mut passed_paths = Vec::from_iter(own.iter().map(|it| it.path.as_str()));
        passed_paths.dedup();
        let is_renamed = own.iter().any(|it| it.is_rename);
        Some(Outcome { file, path, passed_paths, text, steps, is_renamed })
    };
    changes.iter().enumerate().filter_map(outcome).collect()
}

/// A note that the workspace does not have now.
pub(super) struct Created<'a> {
    pub path: Arc<str>,
    pub text: &'a str,
    /// The ids of the changes that were replayed on its file.
    pub changes: Vec<&'a str>,
}

pub(super) fn created<'a>(
    changes: &'a [FileChange],
    replays: &'a [Replay],
    followed: &[Followed],
) -> Vec<Created<'a>> {
    let present = holders(changes.len(), followed).into_iter();
    let present = present.filter(|(note, _)| changes[*note].from.is_some());
    let (present, by_index) = (FxHashSet::from_iter(present.map(|it| it.1)), by_index(replays));
    let created = |(index, change): (usize, &'a FileChange)| {
        let ids = by_index.get(&index).into_iter().flatten().map(|it| it.change.as_str());
        Some(Created {
            path: change.to.clone()?,
            text: change.after.text()?,
            changes: ids.collect(),
        })
    };
    changes.iter().enumerate().filter(|it| !present.contains(&it.0)).filter_map(created).collect()
}

fn by_index(replays: &[Replay]) -> FxHashMap<usize, Vec<&Replay>> {
    let mut by_index = FxHashMap::<usize, Vec<&Replay>>::default();
    replays.iter().for_each(|it| by_index.entry(it.index).or_default().push(it));
    by_index
}

/// From the index of each file to that of the one that ends up with its note, if any does.
fn holders(count: usize, followed: &[Followed]) -> FxHashMap<usize, usize> {
    let mut notes = Vec::from_iter((0..count).map(Some));
    for Followed { handovers, .. } in followed {
        let moving = Vec::from_iter(handovers.iter().map(|[from, to]| (notes[*from].take(), *to)));
        moving.into_iter().for_each(|(note, to)| notes[to] = note);
    }
    notes.into_iter().enumerate().filter_map(|(holder, note)| Some((note?, holder))).collect()
}
