//! The shared part of a record: `.wikic/inbox/<id>.json`, for an applied change that waits.
//!
//! It is all that wikic gives to git, so it is built field by field from what is safe there, and
//! never from the record as a whole. The change waits on every branch that has its entry.

use std::path::Path;

use rustc_hash::FxHashSet;
use wikic_compiler::Content;
use wikic_compiler::text::{capitalised, printable_json};

use super::json::{self, parse};
use super::reason::is_fit_for_git;
use super::{Change, ChangeStatus, FileRecord};
use crate::exposure;
use crate::file_change::FileChange;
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
    let reason = if loses_reason { None } else { entry.reason.clone() };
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

/// A new entry as wikic itself commits it with the `written` files: without a person's drafts.
/// It is `Missing` if it is about nothing else.
pub fn committed_part(root: &Path, entry: &Content, written: &[&FileChange]) -> Content {
    let Some(Ok(change)) = entry.to_bytes().map(|bytes| parse(&bytes)) else {
        return entry.clone();
    };
    let paths = Vec::from_iter(change.files.iter().flat_map(FileRecord::paths));
    let uncommitted = exposure::uncommitted(root, &paths);
    let created = written.iter().filter(|file| file.from.is_none()).map(|file| file.path());
    let created = FxHashSet::from_iter(created);
    let is_in_git = |file: &FileRecord| {
        file.paths().any(|path| created.contains(path) || !uncommitted.contains(path))
    };
    if change.files.iter().all(is_in_git) {
        return entry.clone();
    }
    let part = entry_with(root, &change, is_in_git);
    part.map_or(Content::Missing, |it| Content::from_bytes(&serialised(&it)))
}

fn entry_of(layout: &Layout, change: &Change) -> Option<Change> {
    let paths = Vec::from_iter(change.files.iter().flat_map(FileRecord::paths));
    let mut left_out = exposure::left_out(layout.root(), &paths);
    // A draft is not handed to git for having a link to what is renamed.
    let referrers = change.files.iter().filter(|file| file.is_referrer);
    let referrers = Vec::from_iter(referrers.filter_map(|file| file.from.as_deref()));
    left_out.extend(exposure::uncommitted(layout.root(), &referrers));
    entry_with(layout.root(), change, |file| file.paths().all(|path| !left_out.contains(path)))
}

fn entry_with(
    root: &Path,
    change: &Change,
    is_named: impl Fn(&FileRecord) -> bool,
) -> Option<Change> {
    let named = change.files.iter().filter(|file| is_named(file));
    // What is purged here may still be in git, for other clones to find.
    let mut files =
        Vec::from_iter(named.map(|it| FileRecord { is_purged: false, ..it.without_text() }));
    if files.iter().all(|file| file.is_referrer) {
        // Git sees only the links that follow the rename, so those are what waits.
        files.iter_mut().for_each(|file| file.is_referrer = false);
    }
    // A reason may speak of any file of the change.
    let is_reason_safe = |reason: &String| {
        let paths = Vec::from_iter(files.iter().flat_map(FileRecord::paths));
        let known = FxHashSet::from_iter(paths.iter().copied());
        files.len() == change.files.len()
            && is_fit_for_git(reason, root, &paths, |it| known.contains(it))
    };
    Some(Change {
        summary: summary(&change.action, &files)?,
        by: change.by.clone(),
        action: change.action.clone(),
        session: change.session.clone(),
        reason: change.reason.clone().filter(is_reason_safe),
        kind: change.kind,
        was_held: false,
        reasons: change.reasons.clone(),
        deferred_until: change.deferred_until,
        files,
        ..Change::new(change.id.clone(), change.at, change.status, &[])
    })
}

/// A diff shows the entry, so no character in it may reorder or hide others.
fn serialised(entry: &Change) -> Vec<u8> {
    let bytes = json::bytes_of(entry);
    let json = String::from_utf8_lossy(&bytes);
    String::from_iter(json.lines().map(|line| printable_json(line) + "\n")).into_bytes()
}

/// The record's own summary may name other files, or a link's target.
fn summary(action: &str, files: &[FileRecord]) -> Option<String> {
    let mut authored = files.iter().filter(|file| !file.is_referrer);
    let first = authored.next()?;
    let verb = capitalised(action);
    let subject = match (&first.from, &first.to) {
        (Some(from), Some(to)) if from != to => format!("{from} to {to}"),
        _ => first.paths().next()?.to_owned(),
    };
    Some(match authored.count() {
        0 => format!("{verb} {subject}"),
        more => format!("{verb} {subject} and {more} more"),
    })
}
