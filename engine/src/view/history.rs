//! The changes that a caller may see.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use wikic_compiler::paths;
use wikic_compiler::text::fold;

use super::View;
use super::review::Approval;
use crate::changes::{Change, ChangeKind, ChangeStatus, Damage, Decision, FileRecord, Listing};
use wikic_compiler::config::private_owner;

/// A change as answers show it.
#[derive(Clone, Serialize)]
pub(crate) struct ChangeSummary {
    change_id: String,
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
    id: String,
    /// `created`, `updated`, `renamed` or `removed`.
    effect: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_id: Option<String>,
    #[serde(rename = "_hash")]
    hash: Option<String>,
}

impl View<'_> {
    /// Redacted and the newest first, and the records that could not be read.
    pub(crate) fn changes(&self) -> (Vec<Arc<Change>>, Vec<Damage>) {
        let Listing { changes, mut damaged } = self.indexes.changes.all(self.workspace.layout());
        damaged.retain(|damage| self.may_see_damage(damage));
        (self.redact_all(&changes), damaged)
    }

    /// Keeps the changes of the entity that is, or last was, at a workspace path, under its earlier
    /// names too. `changes` has the newest first.
    pub(crate) fn retain_history_of(&self, path: &str, changes: &mut Vec<Arc<Change>>) {
        let mut path = Some(fold(path));
        changes.retain(|change| {
            let is_here = |at: &Option<String>| path.is_some() && at.as_deref().map(fold) == path;
            if change.was_held {
                let is_confirmed = change.status == ChangeStatus::Confirmed;
                return change
                    .files
                    .iter()
                    .any(|it| is_here(&it.from) || (is_confirmed && is_here(&it.to)));
            }
            if let Some(file) = change.files.iter().find(|file| is_here(&file.to)) {
                path = file.from.as_deref().map(fold);
                return true;
            }
            change.files.iter().any(|file| is_here(&file.from))
        });
    }

    pub(crate) fn history(&self, path: &str) -> Vec<ChangeSummary> {
        let (mut changes, _) = self.changes();
        self.retain_history_of(path, &mut changes);
        changes.iter().map(|change| self.summary_of(change)).collect()
    }

    /// `change` has been redacted.
    pub(crate) fn summary_of(&self, change: &Change) -> ChangeSummary {
        const MOST_ENTITIES: usize = 10;
        let id = |path: &str| self.snapshot.id_at(path).filter(|_| paths::is_note(path));
        // An id repeats a title, and what is held is known only to its writer.
        let is_open = !change.was_held
            || change.status == ChangeStatus::Confirmed
            || (change.by == self.caller.credit() && change.session == self.caller.session);
        let entities = change.files.iter().filter_map(|file| {
            let (effect, previous) = match (&file.from, &file.to) {
                (None, _) => ("created", None),
                (_, None) => ("removed", None),
                (Some(from), Some(to)) if from != to => {
                    ("renamed", id(from).filter(|_| self.may_know_of_path(from)))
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
            approval: self.waiting(change).map(|waiting| waiting.approval),
            kind: change.kind,
            decision: change.decision.clone(),
            session: change.session.clone(),
            reason: change.reason.clone().filter(|_| is_open),
            entity_count: entities.clone().count(),
            entities: entities
                .filter(|it| is_open || it.effect == "updated")
                .take(MOST_ENTITIES)
                .collect(),
        }
    }

    /// The workspace path that an id stands for, whether or not a file is there.
    pub(crate) fn path_of_id(&self, id: &str) -> Option<String> {
        let (mem, rest) = self.snapshot.config().split_mem_prefix(id.trim())?;
        let own =
            |path: &String| private_owner(path).is_none_or(|it| Some(it) == self.access.owner());
        mem.entity_paths(rest).find(own)
    }

    /// The present id of the entity that once had this one.
    pub(super) fn renamed_to(&self, id: &str) -> Option<String> {
        let mut path = self.path_of_id(id)?;
        let (mut changes, _) = self.changes();
        changes.retain(|change| !change.was_held);
        let moves = Vec::from_iter(
            changes.iter().rev().map(|change| change.files.iter().filter(|it| it.from != it.to)),
        );
        let leaves =
            |file: &FileRecord, path: &str| file.from.as_deref().map(fold) == Some(fold(path));
        // The id may have been used again, and only its last holder counts.
        let last = moves.iter().rposition(|files| files.clone().any(|file| leaves(file, &path)))?;
        for files in &moves[last..] {
            if let Some(file) = files.clone().find(|file| leaves(file, &path)) {
                path = file.to.clone()?;
            }
        }
        self.entity_at(&path).map(|entity| entity.id())
    }
}
