//! What the decisions on changes share, and those that touch no note.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use wikic_compiler::Content;
use wikic_compiler::text::excerpt;
use wikic_engine::refusal::{Code, Refusal};
use wikic_engine::review::ReviewView;
use wikic_workspace::changes::{Change, ChangeKind, ChangeStatus, FileRecord, StoredChange};

use super::planner::{Planner, invalid, summary};
use super::presence::Presence;
use super::proposals;
use super::targets::{self, Shown, Target, name_of};

impl Planner<'_, '_, '_> {
    pub(super) fn defer(&mut self, targets: &[Target], days: u16) -> Result<String, Refusal> {
        let records = self.pending_records(targets)?;
        let delay = SignedDuration::from_hours(24 * i64::from(days));
        let until = self.plan.now().checked_add(delay).ok();
        let line = summary_of(self.view, if days == 0 { "Bring back" } else { "Defer" }, &records);
        for mut record in records {
            record.change.deferred_until = if days > 0 { until } else { None };
            self.plan.amend(record);
        }
        Ok(line)
    }

    /// Keeps every record after the oldest pending change: later renames lead to that change's
    /// files.
    pub(super) fn prune(&mut self, before: Timestamp) -> Result<String, Refusal> {
        let changes = self.view.history().changes;
        let settled = changes.iter().rev().take_while(|change| !change.is_pending());
        let mut count = 0;
        for change in settled.filter(|it| it.decision.as_ref().map_or(it.at, |it| it.at) < before) {
            let mut paths = change.authored().flat_map(FileRecord::paths);
            if paths.all(|path| self.view.require_review(path).is_ok())
                && let Ok(record) = self.view.stored(&change.id)
            {
                if self.has_hidden_part(&record.change, change) {
                    self.erase_what_is_shown(record, change);
                } else {
                    self.plan.forget(record);
                }
                count += 1;
            }
        }
        Ok(format!("Prune {count} of {} records", changes.len()))
    }

    /// Closes changes that are no longer in their files.
    pub(super) fn dismiss(&mut self, targets: &[Target]) -> Result<String, Refusal> {
        let records = self.pending_records(targets)?;
        let line = summary_of(self.view, "Dismiss", &records);
        for mut record in records {
            let fault = match Presence::of_stored(self.view, &mut record.change) {
                Presence::Gone => None,
                Presence::Replaced { by } if self.deciding.contains(by.as_str()) => None,
                Presence::Replaced { by } => Some(format!("comes back if {by} is rejected")),
                _ if record.change.was_held => Some("is held".into()),
                Presence::Whole | Presence::Partial => Some("is still in its note".into()),
            };
            if let Some(fault) = fault {
                let message = format!("{} {fault}, so it cannot be dismissed", record.change.id);
                return Err(invalid(message, "confirm it or reject it"));
            }
            self.settle(record, ChangeStatus::Rejected);
        }
        Ok(line)
    }

    pub(super) fn pending_records(
        &mut self,
        targets: &[Target],
    ) -> Result<Vec<StoredChange>, Refusal> {
        self.deciding = targets.iter().map(|it| it.name.clone()).collect();
        let (records, shown) = (targets::changes(self.view, targets)?, Shown::of(targets));
        for StoredChange { change, .. } in &records {
            require_pending(change)?;
            shown.require_unchanged(self.view, change)?;
        }
        Ok(records)
    }

    /// The file before and after a change, for finding the links that it proposed. If the record
    /// lacks them, every proposed row counts, unless another pending change also proposes links.
    pub(super) fn proposing_versions(
        &self,
        change: &Change,
        file: &FileRecord,
        path: &str,
    ) -> Result<[Content; 2], Refusal> {
        let content = self.files.content(path);
        let fault = match file.versions(&content) {
            Ok(versions) => return Ok(versions),
            Err(_) if !proposes_links(change) => return Ok([content.clone(), content]),
            Err(fault) => fault,
        };
        let waiting = self.view.inbox_of(path);
        let also_proposes =
            |it: &&Arc<Change>| proposes_links(it) && !self.deciding.contains(it.id.as_str());
        let Some(other) = waiting.iter().find(also_proposes) else {
            return Ok([Content::Missing, content]);
        };
        let message = format!(
            "the links of {} cannot be told from those of {}: {}",
            change.id,
            other.id,
            fault.cause()
        );
        Err(Refusal::new(Code::DamagedRecord, message)
            .with_remedy("decide on them together, or on that clone"))
    }
}

pub(super) fn proposes_links(change: &Change) -> bool {
    change.kind == ChangeKind::Link || change.reasons.iter().any(|it| it == proposals::REASON)
}

pub(super) fn summary_of(view: &ReviewView<'_>, verb: &str, records: &[StoredChange]) -> String {
    let names = Vec::from_iter(records.iter().map(|it| name_of(view, &it.change)));
    summary(verb, "changes", names.iter().map(String::as_str))
}

pub(super) fn require_pending(change: &Change) -> Result<(), Refusal> {
    if change.is_pending() { Ok(()) } else { Err(already_decided(change)) }
}

pub(super) fn already_decided(change: &Change) -> Refusal {
    let (id, status) = (&change.id, change.status.name());
    let message = match &change.decision {
        _ if change.waits_elsewhere() => format!(
            "{id} does not wait in this checkout: it is in a stash or on another branch, or another clone has decided on it"
        ),
        _ if change.status == ChangeStatus::Applied => {
            format!("{id} was applied without review, and does not wait")
        }
        Some(it) if change.status != ChangeStatus::Reverted => {
            let at = it.at.strftime("%Y-%m-%d %H:%M UTC");
            format!("{id} was already {status} by {} on {at}", excerpt(&it.by))
        }
        _ => format!("{id} was already {status}"),
    };
    let remedy =
        if change.is_in_force() { "to undo it, revert it" } else { "nothing has been changed" };
    Refusal::new(Code::AlreadyDecided, message).with_detail("status", status).with_remedy(remedy)
}
