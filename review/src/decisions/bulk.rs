//! What a confirmation of many changes leaves out, because each needs a look of its own.

use rustc_hash::FxHashSet;
use wikic_compiler::provenance::SIGNALS;
use wikic_engine::review::ReviewView;
use wikic_workspace::changes::Change;
use wikic_workspace::clock;

use super::presence::{Presence, edited_by_hand};

/// The entries of `Change::reasons` that are a sign of risk.
const RISKS: [&str; 9] = [
    "payment-data",
    "contradiction",
    "prompt-injection",
    "external-sender",
    "replaces-confirmed-rule",
    "unchecked-quote",
    "private-source",
    "org-visibility",
    "deletion",
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    Risky,
    Deferred,
    Gone,
    Replaced,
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
            Obstacle::EditedByHand => "its note has been edited by hand since",
            Obstacle::ChangedSince => "its note has changed since it was shown",
            Obstacle::Decided => "it has been decided meanwhile",
            Obstacle::NotPermitted => "it is not yours to decide",
        }
    }
}

/// The signs of risk of a waiting change, by name.
pub(crate) fn risks(change: &Change) -> Vec<String> {
    if !change.is_pending() {
        return Vec::new();
    }
    let signals = change.data.get(SIGNALS).and_then(|it| it.as_array()).into_iter().flatten();
    let reasons = change.reasons.iter().map(String::as_str).filter(|it| RISKS.contains(it));
    let mut seen = FxHashSet::default();
    let names = reasons.chain(signals.filter_map(|it| it.as_str()));
    names.filter(|name| seen.insert(*name)).map(String::from).collect()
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
    let (mut found, mut taken) = (Vec::new(), FxHashSet::default());
    // The newest first, since a replaced change goes with the one that replaced it.
    for change in changes.iter().rev() {
        let obstacle = match () {
            _ if !change.is_pending() => Some(Obstacle::Decided),
            _ if !view.may_decide(change) => Some(Obstacle::NotPermitted),
            _ if is_deferred(change) => Some(Obstacle::Deferred),
            _ if !risks(change).is_empty() => Some(Obstacle::Risky),
            _ if has_changed_since(change) => Some(Obstacle::ChangedSince),
            _ => match Presence::of(view, change) {
                Presence::Gone => Some(Obstacle::Gone),
                Presence::Replaced { by } if !taken.contains(&by) => Some(Obstacle::Replaced),
                _ => edited_by_hand(view, change).map(|_| Obstacle::EditedByHand),
            },
        };
        if obstacle.is_none() {
            taken.insert(change.id.clone());
        }
        found.push(obstacle);
    }
    found.reverse();
    found
}
