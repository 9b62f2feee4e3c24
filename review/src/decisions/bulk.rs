//! What a confirmation of many changes leaves out, because each needs a look of its own.

use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::provenance::SIGNALS;
use wikic_compiler::syntax;
use wikic_engine::evidence::{Signal, added_text, has_injection, has_payment_data};
use wikic_engine::review::ReviewView;
use wikic_workspace::changes::{Change, ChangeStatus, FileRecord};
use wikic_workspace::{ChangeId, clock};

use super::confirmations::gets_stamp;
use super::presence::{Presence, edited_by_hand};
use super::proposals;
use super::targets::subject_paths;

/// The entries of `Change::reasons` that are no sign of risk. Any other is one, also a new one.
const ROUTINE: &[&str] =
    &["policy", "type", "persons-work", "alias", "shared-claim", proposals::REASON];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    Risky,
    Deferred,
    Gone,
    Replaced,
    SharesNote,
    StillThere,
    PersonsOwn,
    EditedByHand,
    ChangedSince,
    Decided,
    NotPermitted,
}

impl Obstacle {
    pub fn cause(self) -> &'static str {
        match self {
            Obstacle::Risky => "it has a sign of risk",
            Obstacle::Deferred => "it is deferred",
            Obstacle::Gone => "it is no longer in its note",
            Obstacle::Replaced => "a change that is not among these has replaced it",
            Obstacle::SharesNote => "its note has a waiting change that is not among these",
            Obstacle::StillThere => "it is held, or still in its note",
            Obstacle::PersonsOwn => "a person made it, and the filter names no author or session",
            Obstacle::EditedByHand => "its note has been edited by hand since",
            Obstacle::ChangedSince => "its note has changed since it was shown",
            Obstacle::Decided => "it has been decided meanwhile",
            Obstacle::NotPermitted => "it is not yours to decide",
        }
    }
}

/// The signs of risk of a waiting change, by name.
pub(crate) fn risks(view: &ReviewView<'_>, change: &Change) -> Vec<String> {
    if !change.is_pending() {
        return Vec::new();
    }
    let signals = change.data.get(SIGNALS).and_then(|it| it.as_array()).into_iter().flatten();
    let reasons = change.reasons.iter().map(String::as_str).filter(|it| !ROUTINE.contains(it));
    let mut seen = FxHashSet::default();
    let names = reasons.chain(signals.filter_map(|it| it.as_str()));
    let in_text = signals_in_text(view, change);
    names
        .chain(in_text.iter().copied())
        .filter(|name| seen.insert(*name))
        .map(String::from)
        .collect()
}

/// Only claims get their signals when they are written, so the text of any other note is read here.
fn signals_in_text(view: &ReviewView<'_>, change: &Change) -> Vec<&'static str> {
    let Ok(change) = view.shown(&change.id) else { return Vec::new() };
    let mut signals = Vec::new();
    for (file, path) in change.authored().zip(subject_paths(view, &change)) {
        let added = text_added_by(view, file, &path);
        if has_payment_data(&added) {
            signals.push(Signal::PaymentData.name());
        }
        if has_injection(&added) {
            signals.push(Signal::PromptInjection.name());
        }
    }
    signals
}

fn text_added_by(view: &ReviewView<'_>, file: &FileRecord, path: &str) -> String {
    let Ok([before, after]) = file.versions(&view.content(path)) else {
        let [_, added] = file.changed_lines().unwrap_or_default();
        return added;
    };
    added_text(before.shown_text(), after.shown_text())
}

pub(crate) fn is_deferred(change: &Change) -> bool {
    change.deferred_until.is_some_and(|until| until > clock::now())
}

/// For each of the changes, which are oldest first: why it is left out, if it is.
pub(crate) fn obstacles(
    view: &ReviewView<'_>,
    changes: &[&Change],
    has_changed_since: impl Fn(&Change) -> bool,
) -> Vec<Option<Obstacle>> {
    let presences = Vec::from_iter(changes.iter().map(|it| Presence::of(view, it)));
    let own_obstacle = |(change, presence): (&&Change, &Presence)| match () {
        _ if !change.is_pending() => Some(Obstacle::Decided),
        _ if !view.may_decide(change) => Some(Obstacle::NotPermitted),
        _ if is_deferred(change) => Some(Obstacle::Deferred),
        _ if !risks(view, change).is_empty() => Some(Obstacle::Risky),
        _ if has_changed_since(change) => Some(Obstacle::ChangedSince),
        _ if *presence == Presence::Gone => Some(Obstacle::Gone),
        _ => edited_by_hand(view, change).map(|_| Obstacle::EditedByHand),
    };
    let mut found = Vec::from_iter(changes.iter().zip(&presences).map(own_obstacle));
    let free = changes.iter().zip(&found).filter(|(_, obstacle)| obstacle.is_none());
    let mut taken = FxHashSet::from_iter(free.map(|(change, _)| &change.id));

    // A stamp vouches for all of a note, so also for each other change that waits in it.
    let waiting = unconfirmed_by_path(view);
    let stamped = Vec::from_iter(changes.iter().map(|it| stamped_paths(view, it)));
    // Leaving one out may leave out others that go with it.
    loop {
        let count = taken.len();
        for (index, change) in changes.iter().enumerate().rev() {
            if found[index].is_some() {
                continue;
            }
            let is_shared = |path: &String| {
                waiting.get(path).is_some_and(|ids| ids.iter().any(|id| !taken.contains(id)))
                    || view.has_hidden_inbox(path)
            };
            found[index] = match &presences[index] {
                Presence::Replaced { by } if !taken.contains(by) => Some(Obstacle::Replaced),
                _ if stamped[index].iter().any(is_shared) => Some(Obstacle::SharesNote),
                _ => continue,
            };
            taken.remove(&change.id);
        }
        if taken.len() == count {
            return found;
        }
    }
}

/// For each of the changes, which are oldest first: why it cannot be dismissed, if it cannot.
pub(crate) fn obstacles_to_dismissing(
    view: &ReviewView<'_>,
    changes: &[&Change],
) -> Vec<Option<Obstacle>> {
    let (mut found, mut taken) = (Vec::new(), FxHashSet::default());
    // The newest first, since a replaced change goes with the one that replaced it.
    for change in changes.iter().rev() {
        let obstacle = match Presence::of(view, change) {
            _ if !view.may_decide(change) => Some(Obstacle::NotPermitted),
            Presence::Gone => None,
            Presence::Replaced { by } if taken.contains(&by) => None,
            Presence::Replaced { .. } => Some(Obstacle::Replaced),
            Presence::Whole | Presence::Partial => Some(Obstacle::StillThere),
        };
        if obstacle.is_none() {
            taken.insert(change.id.clone());
        }
        found.push(obstacle);
    }
    found.reverse();
    found
}

fn unconfirmed_by_path(view: &ReviewView<'_>) -> FxHashMap<String, Vec<ChangeId>> {
    let mut by_path = FxHashMap::<_, Vec<_>>::default();
    for change in view.inbox().changes.iter().filter(|it| it.status == ChangeStatus::Unconfirmed) {
        for path in subject_paths(view, change) {
            by_path.entry(path).or_default().push(change.id.clone());
        }
    }
    by_path
}

/// The notes that confirming a change would stamp as `verified`.
fn stamped_paths(view: &ReviewView<'_>, change: &Change) -> Vec<String> {
    let files = change.authored().zip(subject_paths(view, change)).filter(|(file, path)| {
        let content = view.content(path);
        gets_stamp(change, file, &syntax::parse(content.shown_text()), false)
    });
    files.map(|(_, path)| path).collect()
}
