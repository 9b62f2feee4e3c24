//! A change, cut down to what a caller may see. Tools, `wikic review` and the pages all show this.

use std::borrow::Cow;
use std::sync::Arc;

use jiff::Timestamp;
use rustc_hash::FxHashSet;
use wikic_compiler::config::Visibility;
use wikic_compiler::provenance::{SIGNALS, SOURCE};
use wikic_compiler::text::capitalised;
use wikic_workspace::changes::{BATCH_ID, Change, Damage, FileRecord, SETTLED, names_another_note};

use super::readable::{is_own, may_read_record};
use super::stored::{lineage, trail};
use crate::access::Filing;
use crate::view::View;

/// The keys of `Change::data` that tell only of the change's own files and its source.
const OPEN_DATA: [&str; 5] = [BATCH_ID, SETTLED, SIGNALS, SOURCE, "quote"];

/// `None` if the caller may read none of the files that it is about.
pub(crate) fn redacted<'c>(view: &View<'_>, change: &'c Change) -> Option<Cow<'c, Change>> {
    if !may_see_change(view, change) {
        return None;
    }
    let is_readable = |file: &FileRecord| may_read_record(view, change, file);
    if !view.is_bound_by_grants() && change.files.iter().all(is_readable) {
        return Some(Cow::Borrowed(change));
    }
    let mut shown = change.clone();
    shown.files.retain(is_readable);
    if !view.is_bound_by_grants() {
        return Some(Cow::Owned(shown));
    }
    shown.data.retain(|key, _| OPEN_DATA.contains(&key.as_str()));
    // Free text may speak of anything that the change has to do with.
    if involves_hidden(view, change) {
        shown.summary = plain_summary(&shown);
        shown.reason = None;
        shown.notes.clear();
        shown.data.clear();
        shown.reverts.clear();
    }
    shown.reason.take_if(|reason| names_hidden(view, change, reason));
    shown.notes.retain(|note| !names_hidden(view, change, &note.text));
    if !may_see_all_of(view, change) {
        shown.reasons.clear();
    }
    if let Some(decision) = &mut shown.decision {
        let at = decision.at;
        decision.reason.take_if(|it| names_hidden(view, change, it) || decided_on_hidden(view, at));
    }
    Some(Cow::Owned(shown))
}

/// Those that the caller may see, each redacted.
pub(crate) fn redact_all<'c>(
    view: &View<'_>,
    changes: impl IntoIterator<Item = &'c Arc<Change>>,
) -> Vec<Arc<Change>> {
    let shown = changes.into_iter().filter_map(|change| match redacted(view, change)? {
        Cow::Borrowed(_) => Some(change.clone()),
        Cow::Owned(redacted) => Some(Arc::new(redacted)),
    });
    shown.collect()
}

pub(crate) fn may_see_change(view: &View<'_>, change: &Change) -> bool {
    is_own(view, change.owner.as_deref())
        && change.authored().any(|file| may_read_record(view, change, file))
        && !is_purged_for(view, change)
}

/// A principal's purge keeps the record if a part of it is hidden. To them it has to be gone all
/// the same, or it would tell of that part.
fn is_purged_for(view: &View<'_>, change: &Change) -> bool {
    let mut with_text = change.files.iter().filter(|file| !file.is_purged());
    view.is_bound_by_grants()
        && !change.is_pending()
        && !with_text.any(|file| may_read_record(view, change, file))
}

/// Apart from the files whose links only followed a rename.
pub(crate) fn may_see_all_of(view: &View<'_>, change: &Change) -> bool {
    is_own(view, change.owner.as_deref())
        && change.authored().all(|file| may_read_record(view, change, file))
}

/// A shared record that cannot be read may be about any scope.
pub(crate) fn may_see_damage(view: &View<'_>, damage: &Damage) -> bool {
    let mut mems = view.snapshot.config().mems().iter();
    match &damage.owner {
        Some(owner) => is_own(view, Some(owner)),
        None => {
            mems.all(|mem| view.access.may_read(&Filing::in_folder(mem, "", Visibility::Project)))
        }
    }
}

/// A decision repeats the summaries of what it settles or reverts, which may be decisions too.
fn involves_hidden(view: &View<'_>, change: &Change) -> bool {
    let (mut open, mut seen) = (vec![change], FxHashSet::default());
    while let Some(change) = open.pop() {
        if !may_see_all_of(view, change)
            || names_hidden(view, change, &change.summary)
            || quotes_hidden(view, change)
        {
            return true;
        }
        for id in change.decided_ids().filter(|id| seen.insert(*id)) {
            // A deleted record cannot be checked.
            let Some(earlier) = lineage(view).by_id.get(id) else { return true };
            open.push(earlier);
        }
    }
    false
}

/// One reason is given for all that a decision settles, and is kept with each.
fn decided_on_hidden(view: &View<'_>, at: Timestamp) -> bool {
    let times = view.records.hidden_decisions.get_or_init(|| {
        let changes = lineage(view).by_id.values();
        let decided = changes.filter_map(|change| Some((change, change.decision.as_ref()?)));
        let hidden = decided.filter(|(change, decision)| {
            decision.reason.is_some() && involves_hidden(view, change)
        });
        hidden.map(|(_, decision)| decision.at).collect()
    });
    times.contains(&at)
}

/// Whether a text of a change names a note out of sight, such as the new parent of what was moved.
/// One that does not exist counts too, or the answer would tell the two apart.
fn names_hidden(view: &View<'_>, change: &Change, text: &str) -> bool {
    let own = FxHashSet::from_iter(change.authored().flat_map(FileRecord::paths));
    names_another_note(text, |name| {
        if own.contains(name) {
            return Some(true);
        }
        // As a link, what follows these marks would be passed over.
        let by_link =
            || view.snapshot.find_entity(name).filter(|_| !name.contains(['|', '#', ']']));
        let file = view.snapshot.file(name).or_else(by_link)?;
        Some(view.may_know_of(file))
    })
}

fn quotes_hidden(view: &View<'_>, change: &Change) -> bool {
    let Some(source) = change.source() else { return false };
    if change.authored().any(|file| file.to.as_deref() == Some(source)) {
        return false;
    }
    let moved = || view.snapshot.file(trail(view).find(&view.snapshot, source, &change.id));
    !view.snapshot.file(source).or_else(moved).is_some_and(|file| view.may_read(file))
}

/// `Remember a.md and 2 more`, from the action and the files alone.
fn plain_summary(change: &Change) -> String {
    let action = capitalised(&change.action);
    let mut paths = change.authored().filter_map(|file| file.paths().next());
    let line = format!("{action} {}", paths.next().unwrap_or_default());
    match paths.count() {
        0 => line,
        more => format!("{line} and {more} more"),
    }
}
