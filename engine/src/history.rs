//! A change as answers show it.

use jiff::Timestamp;
use serde::Serialize;
use wikic_compiler::{EntityId, paths};
use wikic_workspace::changes::{Change, ChangeKind, ChangeStatus, Decision};
use wikic_workspace::{ChangeId, ContentHash};

use crate::approval::{self, Approval};
use crate::view::{View, records};

/// A change as answers show it.
#[derive(Clone, Serialize)]
pub struct ChangeSummary {
    change_id: ChangeId,
    at: Timestamp,
    by: String,
    action: String,
    status: ChangeStatus,
    #[serde(flatten)]
    approval: Option<Approval>,
    kind: ChangeKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<Decision>,
    session: String,
    reason: Option<String>,
    entity_count: usize,
    /// The first few.
    entities: Vec<ChangedEntity>,
}

#[derive(Clone, Serialize)]
struct ChangedEntity {
    id: EntityId,
    /// `created`, `updated`, `renamed` or `removed`.
    effect: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_id: Option<EntityId>,
    #[serde(rename = "_hash")]
    hash: Option<ContentHash>,
}

pub fn of_path(view: &View<'_>, path: &str) -> Vec<ChangeSummary> {
    let (mut changes, _) = records::visible(view);
    records::retain_history_of(path, &mut changes);
    changes.iter().map(|change| summary(view, change)).collect()
}

/// `change` has been redacted.
pub fn summary(view: &View<'_>, change: &Change) -> ChangeSummary {
    const MAX_ENTITIES: usize = 10;
    let id = |path: &str| view.snapshot.id_at(path).filter(|_| paths::is_note(path));
    // An id repeats a title, and what is held is known only to its writer.
    let is_open = !change.was_held
        || change.status == ChangeStatus::Confirmed
        || (change.by == view.caller.credit() && change.session == view.caller.session);
    let entities = change.files.iter().filter_map(|file| {
        let (effect, previous) = match (&file.from, &file.to) {
            (None, _) => ("created", None),
            (_, None) => ("removed", None),
            (Some(from), Some(to)) if from != to => {
                ("renamed", id(from).filter(|_| view.may_know_of_path(from)))
            }
            _ => ("updated", None),
        };
        Some(ChangedEntity {
            id: id(file.paths().next()?)?,
            effect,
            previous_id: previous,
            hash: file.hash_after.clone(),
        })
    });
    ChangeSummary {
        change_id: change.id.clone(),
        at: change.at,
        by: change.by.clone(),
        action: change.action.clone(),
        status: change.status,
        approval: approval::waiting(view, change, Some(&change.id)).map(|waiting| waiting.approval),
        kind: change.kind,
        decision: change.decision.clone(),
        session: change.session.clone(),
        reason: change.reason.clone().filter(|_| is_open),
        entity_count: entities.clone().count(),
        entities: entities
            .filter(|it| is_open || it.effect == "updated")
            .take(MAX_ENTITIES)
            .collect(),
    }
}
