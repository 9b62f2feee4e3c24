//! Decisions on changes.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Value, json};
use wikic_compiler::edit::{self, Edited};
use wikic_compiler::provenance::VERIFIED;
use wikic_compiler::text::excerpt;
use wikic_compiler::{Content, syntax};
use wikic_engine::refusal::{Code, Refusal};
use wikic_engine::review::ReviewView;
use wikic_workspace::ChangeId;
use wikic_workspace::changes::{
    Change, ChangeKind, ChangeStatus, FileRecord, SETTLED, StoredChange,
};

use super::files::Files;
use super::planner::{Planner, Settled, invalid, summary};
use super::proposals;
use super::targets::{self, Target, subject_paths};
use crate::three_way::{Direction, with_endings_of};

/// The text that confirming a pending change would give its first file, without the stamps.
pub fn editable_text(view: &ReviewView<'_>, change_id: &str) -> Result<String, Refusal> {
    let change = view.stored(change_id)?.change;
    require_pending(&change)?;
    let mut files = Files::new(view);
    let subjects = apply_if_held(&mut files, &change)?;
    Ok(files.text(subjects.first().map_or("", |(_, path)| path))?.to_string())
}

impl Planner<'_, '_, '_> {
    pub(super) fn confirm(
        &mut self,
        targets: &[Target],
        text: Option<&str>,
    ) -> Result<String, Refusal> {
        let records = self.pending_records(targets)?;
        let line = summary_of(self.view, "Confirm", &records);
        for mut record in records {
            if proposes_links(&record.change) {
                self.view.find_texts_in_git(&mut record.change);
            }
            let change = &record.change;
            if !change.was_held
                && targets.iter().any(|it| it.name == *change.id && it.hash.is_none())
            {
                self.require_recorded_content(change)?;
            }
            let subjects = apply_if_held(&mut self.files, change)?;
            if let Some(text) = text {
                self.replace_text(subjects.first().map_or("", |(_, path)| path), text)?;
            }
            for (index, (file, path)) in subjects.iter().enumerate() {
                self.mark_verified(change, file, path, text.is_some() && index == 0)?;
            }
            self.share_source(change, &subjects)?;
            self.settle(record, ChangeStatus::Confirmed);
        }
        Ok(line)
    }

    /// Undoes the newest change first, so that each one finds the files as it left them.
    pub(super) fn undo(
        &mut self,
        targets: &[Target],
        status: ChangeStatus,
    ) -> Result<String, Refusal> {
        let is_rejection = status == ChangeStatus::Rejected;
        let mut records = if is_rejection {
            self.pending_records(targets)?
        } else {
            self.records_in_force(targets)?
        };
        let line = summary_of(self.view, if is_rejection { "Reject" } else { "Revert" }, &records);
        let undone = Vec::from_iter(records.iter().map(|it| it.change.id.clone()));
        records.iter_mut().for_each(|it| self.view.find_texts_in_git(&mut it.change));
        let steps = undo_steps(&records);
        for (record, files) in records.into_iter().zip(steps).rev() {
            let change = &record.change;
            if is_rejection
                && change.kind != ChangeKind::Link
                && proposals::waits_for_links_alone(&change.reasons)
            {
                self.withdraw_links(change)?;
                self.settle(record, ChangeStatus::Applied);
                continue;
            }
            self.reopen_settled_by(change, &undone)?;
            if change.is_in_force() {
                for file in files.iter().rev() {
                    self.files.replay(change, file, Direction::Undo)?;
                }
                self.plan.reverts(&change.id);
            }
            if change.is_pending() {
                self.settle(record, status);
            }
        }
        Ok(line)
    }

    /// Removes the links that a change proposed. The rest of it needed no review, and stays.
    fn withdraw_links(&mut self, change: &Change) -> Result<(), Refusal> {
        for (file, path) in change.authored().zip(subject_paths(self.view, change)) {
            let content = self.files.content(&path);
            if content.is_note() {
                let versions = self.proposing_versions(change, file, &path)?;
                let texts = versions.each_ref().map(Content::shown_text);
                self.files.edit(&path, |text| proposals::withdrawn(texts, text))?;
            }
        }
        Ok(())
    }

    /// The file before and after a change, for finding the links that it proposed. If the record
    /// lacks them, every proposed row counts, unless another pending change also proposes links.
    fn proposing_versions(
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
        let also_proposes = |it: &&Arc<Change>| {
            proposes_links(it) && !self.deciding.iter().any(|name| *name == *it.id)
        };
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

    /// Restores the status of each change that `decision` settled, unless it was decided again
    /// since.
    fn reopen_settled_by(&mut self, decision: &Change, undone: &[ChangeId]) -> Result<(), Refusal> {
        let settled = decision.data.get(SETTLED).and_then(|it| Settled::deserialize(it).ok());
        for (id, [before, after]) in
            settled.into_iter().flatten().filter(|it| undone.iter().all(|id| *id != it.0.as_str()))
        {
            match self.view.stored(&id) {
                Ok(record) if record.change.status == after && !self.settled.contains_key(&id) => {
                    self.settle(record, before)
                }
                Err(refusal) if refusal.code != Code::ChangeNotFound => return Err(refusal),
                _ => {}
            }
        }
        Ok(())
    }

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

    fn pending_records(&mut self, targets: &[Target]) -> Result<Vec<StoredChange>, Refusal> {
        self.deciding = targets.iter().map(|it| it.name.clone()).collect();
        let records = targets::changes(self.view, targets)?;
        for StoredChange { change, .. } in &records {
            require_pending(change)?;
            targets::require_unchanged(self.view, targets, change)?;
        }
        Ok(records)
    }

    fn records_in_force(&self, targets: &[Target]) -> Result<Vec<StoredChange>, Refusal> {
        let records = targets::changes(self.view, targets)?;
        // A private revert has a private record, so other clones would never learn of it.
        if records.windows(2).any(|pair| pair[0].change.owner != pair[1].change.owner) {
            let message = "some of these changes are private, and some are not";
            return Err(invalid(message, "revert the two kinds apart"));
        }
        // Only the history knows that a settled change has been reverted.
        let history = self.view.history().changes;
        for StoredChange { change, .. } in &records {
            let known = history.iter().find(|it| it.id == change.id).map_or(change, |it| it);
            if known.status == ChangeStatus::Proposed {
                let message = format!("{} is held, so there is nothing to undo", change.id);
                return Err(invalid(message, "reject it instead"));
            }
            if !known.is_in_force() {
                return Err(already_decided(known));
            }
            targets::require_unchanged(self.view, targets, change)?;
        }
        Ok(records)
    }

    /// Without a hash, the person has seen only the records. So refuse if a file has an unrecorded
    /// edit.
    fn require_recorded_content(&self, change: &Change) -> Result<(), Refusal> {
        for (file, path) in change.authored().zip(subject_paths(self.view, change)) {
            let now = self.view.content(&path);
            let is_recorded = || {
                let history = self.view.history_of(&path);
                let mut files = history.iter().flat_map(|it| &it.files);
                files.any(|it| it.paths().any(|it| it == path) && it.has_left(&now))
            };
            if now.text().is_some() && !file.has_left(&now) && !is_recorded() {
                let message =
                    format!("the content of `{}` has moved since {}", excerpt(&path), change.id);
                let remedy = format!(
                    "see it with `wikic review show {}`, and confirm it as `ID@HASH`",
                    change.id
                );
                return Err(Refusal::new(Code::HashMismatch, message).with_remedy(remedy));
            }
        }
        Ok(())
    }

    fn replace_text(&mut self, path: &str, text: &str) -> Result<(), Refusal> {
        if text.trim().is_empty() {
            return Err(invalid("the edited text is empty", "to drop the change, reject it"));
        }
        let old = self.files.text(path)?;
        self.files.set_text(path, &with_endings_of(&old, text));
        Ok(())
    }

    /// Accepts the proposed links. Stamps the note as `verified` only if the person saw all of it,
    /// or if a person wrote or verified the rest.
    fn mark_verified(
        &mut self,
        change: &Change,
        file: &FileRecord,
        path: &str,
        is_shown_whole: bool,
    ) -> Result<(), Refusal> {
        let content = self.files.content(path);
        let Some(mut text) = content.text().map(|it| it.to_string()) else { return Ok(()) };
        let versions = self.proposing_versions(change, file, path)?;
        text = proposals::accepted(versions.each_ref().map(Content::shown_text), &text);
        self.files.set_text(path, &text);
        let document = syntax::parse(&text);
        let renews = change.kind != ChangeKind::Link && document.provenance().is_persons_work();
        if !(file.from.is_none() || is_shown_whole || renews)
            || !document.provenance().is_generated()
        {
            return Ok(());
        }
        let stamp = json!({"by": self.view.person(), "at": self.plan.stamp()});
        self.files.edit(path, |text| verified(text, stamp))
    }
}

fn proposes_links(change: &Change) -> bool {
    change.kind == ChangeKind::Link || change.reasons.iter().any(|it| it == proposals::REASON)
}

/// The files to undo for each record, oldest first. Consecutive changes of a file are joined where
/// git has only the text before the first of them.
fn undo_steps(records: &[StoredChange]) -> Vec<Vec<FileRecord>> {
    let mut steps = Vec::from_iter(records.iter().map(|it| it.change.files.clone()));
    // For each current path, the step and file index of the change that later ones are joined into.
    let mut runs = FxHashMap::<String, (usize, usize)>::default();
    for step in 0..steps.len() {
        let (earlier, later) = steps.split_at_mut(step);
        for (index, file) in later[0].iter_mut().enumerate() {
            let run = file.from.as_ref().and_then(|from| runs.remove(from));
            let run = run.filter(|run| run.0 < step && earlier[run.0][run.1].absorb(file));
            runs.extend(file.to.clone().map(|to| (to, run.unwrap_or((step, index)))));
        }
    }
    steps
}

/// Also returns the current path of each file that the change authored.
fn apply_if_held<'c>(
    files: &mut Files<'_>,
    change: &'c Change,
) -> Result<Vec<(&'c FileRecord, String)>, Refusal> {
    let mut subjects = Vec::new();
    for file in &change.files {
        let path = if change.was_held {
            files.replay(change, file, Direction::Apply)?
        } else {
            files.locate(change, file.paths().next().unwrap_or_default())
        };
        if !file.is_referrer {
            subjects.push((file, path));
        }
    }
    Ok(subjects)
}

/// Adds a `verified` stamp, in place of any earlier one by the same person.
fn verified(text: &str, stamp: Value) -> Edited {
    let mut stamps = match syntax::parse(text).field(VERIFIED).map(edit::field_value) {
        Some(Value::Array(stamps)) => stamps,
        None | Some(Value::Null) => Vec::new(),
        Some(other) => vec![other],
    };
    stamps.retain(|known| known["by"] != stamp["by"]);
    stamps.push(stamp);
    edit::set_field(text, VERIFIED, &stamps.into())
}

fn summary_of(view: &ReviewView<'_>, verb: &str, records: &[StoredChange]) -> String {
    // A private or held change must not leak through the summary, which more people can read.
    let name = |change: &Change| match change.owner {
        Some(_) => change.id.to_string(),
        None => view.summary_of(change),
    };
    let names = Vec::from_iter(records.iter().map(|it| name(&it.change)));
    summary(verb, "changes", names.iter().map(String::as_str))
}

fn require_pending(change: &Change) -> Result<(), Refusal> {
    if change.is_pending() { Ok(()) } else { Err(already_decided(change)) }
}

fn already_decided(change: &Change) -> Refusal {
    let (id, status) = (&change.id, change.status.name());
    let message = match &change.decision {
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
