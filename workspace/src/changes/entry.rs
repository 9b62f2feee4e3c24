//! The shared part of a record: `.wikic/inbox/<id>.json`, for an applied change that waits.
//!
//! It is all that wikic gives to git, so it is built field by field from what is safe there, and
//! never from the record as a whole. The change waits on every branch that has its entry.

use serde_json::Map;

use super::store::{bytes_of as serialised, parse};
use super::{Change, ChangeStatus, FORMAT, FileRecord};
use crate::exposure;
use crate::state::Layout;

/// `None` if the change is no business of other clones. `earlier` is its entry until now, which
/// stays as it is apart from a deferral: what git would commit differs from clone to clone.
pub(super) fn bytes_of(
    layout: &Layout,
    change: &Change,
    earlier: Option<&[u8]>,
) -> Option<Vec<u8>> {
    if change.status != ChangeStatus::Unconfirmed || change.owner.is_some() {
        return None;
    }
    let Some((bytes, entry)) =
        earlier.and_then(|it| Some((it, parse(it).ok()?))).filter(|it| it.1.format > 1)
    else {
        return entry_of(layout, change).map(|entry| serialised(&entry));
    };
    let loses_reason = entry.reason.is_some() && change.reason.is_none();
    if entry.deferred_until == change.deferred_until && !loses_reason {
        return Some(bytes.into());
    }
    let reason = entry.reason.clone().filter(|_| !loses_reason);
    Some(serialised(&Change { deferred_until: change.deferred_until, reason, ..entry }))
}

/// The record as it stands on this branch, where it may wait although it was decided on another.
pub(super) fn laid_over(entry: &Change, record: &Change) -> Change {
    if entry.was_held {
        return record.clone();
    }
    let (status, deferred_until) = (entry.status, entry.deferred_until);
    Change { status, deferred_until, decision: None, ..record.clone() }
}

fn entry_of(layout: &Layout, change: &Change) -> Option<Change> {
    let paths = Vec::from_iter(change.files.iter().flat_map(FileRecord::paths));
    let left_out = exposure::left_out(layout.root(), &paths);
    let is_committed = |file: &&FileRecord| file.paths().all(|path| !left_out.contains(path));
    let mut files =
        Vec::from_iter(change.files.iter().filter(is_committed).map(FileRecord::without_text));
    if files.iter().all(|file| file.is_referrer) {
        // Git sees only the links that follow the rename, so those are what waits.
        files.iter_mut().for_each(|file| file.is_referrer = false);
    }
    // A reason may speak of what a file says.
    let is_reason_safe = |_: &String| {
        let authored = Vec::from_iter(change.authored().flat_map(FileRecord::paths));
        change.authored().all(|file| is_committed(&file))
            && exposure::filtered(layout.root(), &authored).is_empty()
    };
    Some(Change {
        format: FORMAT,
        id: change.id.clone(),
        summary: summary(&change.action, &files)?,
        status: change.status,
        at: change.at,
        by: change.by.clone(),
        action: change.action.clone(),
        session: change.session.clone(),
        reason: change.reason.clone().filter(is_reason_safe),
        kind: change.kind,
        was_held: false,
        reasons: change.reasons.clone(),
        data: Map::new(),
        notes: Vec::new(),
        deferred_until: change.deferred_until,
        decision: None,
        reverts: Vec::new(),
        has_entry: false,
        owner: None,
        files,
    })
}

/// The record's own summary may name other files, or a link's target.
fn summary(action: &str, files: &[FileRecord]) -> Option<String> {
    let mut authored = files.iter().filter(|file| !file.is_referrer);
    let first = authored.next()?;
    let mut letters = action.chars();
    let verb =
        String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
    let subject = match (&first.from, &first.to) {
        (Some(from), Some(to)) if from != to => format!("{from} to {to}"),
        _ => first.paths().next()?.to_owned(),
    };
    Some(match authored.count() {
        0 => format!("{verb} {subject}"),
        more => format!("{verb} {subject} and {more} more"),
    })
}
