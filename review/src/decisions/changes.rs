//! Decisions on changes.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Value, json};
use wikic_compiler::edit::{self, Edited};
use wikic_compiler::text::excerpt;
use wikic_compiler::{Content, syntax};
use wikic_engine::refusal::{Code, Refusal};
use wikic_engine::review::ReviewView;
use wikic_engine::view::{is_generated, is_persons_work};
use wikic_workspace::changes::{Change, ChangeKind, ChangeStatus, FileRecord, StoredChange};

use super::files::{Direction, Files, present};
use super::shown::{self, subject_paths};
use super::{Planner, SETTLED, Settled, Shown, invalid, proposals, summary};
use crate::three_way::with_endings_of;

/// The text of a waiting change's first file, as confirming would leave it apart from stamps.
pub fn editable_text(view: &ReviewView<'_>, change_id: &str) -> Result<String, Refusal> {
    let change = view.stored(change_id)?.change;
    require_pending(&change)?;
    let mut files = Files::new(view);
    let subjects = bring_in(&mut files, &change)?;
    Ok(files.text(subjects.first().map_or("", |(_, path)| path))?.to_string())
}

impl Planner<'_, '_, '_> {
    pub(super) fn confirm(
        &mut self,
        shown: &[Shown],
        text: Option<&str>,
    ) -> Result<String, Refusal> {
        let records = self.pending(shown)?;
        let line = summary_of(self.view, "Confirm", &records);
        for mut record in records {
            if proposes_links(&record.change) {
                self.view.find_texts_in_git(&mut record.change);
            }
            let change = &record.change;
            if !change.was_held && shown.iter().any(|it| it.name == change.id && it.hash.is_none())
            {
                self.require_recorded_content(change)?;
            }
            let subjects = bring_in(&mut self.files, change)?;
            if let Some(text) = text {
                self.replace_text(subjects.first().map_or("", |(_, path)| path), text)?;
            }
            for (index, (file, path)) in subjects.iter().enumerate() {
                self.vouch_for(change, file, path, text.is_some() && index == 0)?;
            }
            self.share_source(change, &subjects)?;
            self.settle(record, ChangeStatus::Confirmed);
        }
        Ok(line)
    }

    /// The newest first, so that each finds the files as it left them.
    pub(super) fn undo(
        &mut self,
        shown: &[Shown],
        status: ChangeStatus,
    ) -> Result<String, Refusal> {
        let is_rejection = status == ChangeStatus::Rejected;
        let mut records = if is_rejection { self.pending(shown)? } else { self.in_force(shown)? };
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
            self.unsettle_those_of(change, &undone)?;
            for file in files.iter().rev().filter(|_| change.is_in_force()) {
                self.files.carry(change, file, Direction::Undo)?;
            }
            if change.is_in_force() {
                self.plan.reverts(&change.id);
            }
            if change.is_pending() {
                self.settle(record, status);
            }
        }
        Ok(line)
    }

    /// The rest of such a change needed nobody's consent, and stays.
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

    /// Two texts whose difference has the links that a change proposed. Where the record does not
    /// give them, every proposed row counts, if no other waiting change could have made it.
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
        let is_rival = |it: &&Arc<Change>| proposes_links(it) && !self.deciding.contains(&it.id);
        let Some(rival) = waiting.iter().find(is_rival) else {
            return Ok([Content::Missing, content]);
        };
        let message = format!(
            "the links of {} cannot be told from those of {}: {}",
            change.id,
            rival.id,
            fault.cause()
        );
        Err(Refusal::new(Code::DamagedRecord, message)
            .with_remedy("decide on them together, or on that clone"))
    }

    /// Puts what a decision settled back as it was, unless that has been decided on again since.
    fn unsettle_those_of(&mut self, decision: &Change, undone: &[String]) -> Result<(), Refusal> {
        let settled = decision.data.get(SETTLED).and_then(|it| Settled::deserialize(it).ok());
        for (id, [before, after]) in
            settled.into_iter().flatten().filter(|it| !undone.contains(&it.0))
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

    pub(super) fn defer(&mut self, shown: &[Shown], days: u16) -> Result<String, Refusal> {
        let records = self.pending(shown)?;
        let until = self.plan.now().checked_add(SignedDuration::from_hours(24 * i64::from(days)));
        let line = summary_of(self.view, if days == 0 { "Bring back" } else { "Defer" }, &records);
        for mut record in records {
            record.change.deferred_until = until.clone().ok().filter(|_| days > 0);
            self.plan.amend(record);
        }
        Ok(line)
    }

    /// Keeps all since the oldest waiting change, whose files are found through later renames.
    pub(super) fn prune(&mut self, before: Timestamp) -> Result<String, Refusal> {
        let changes = self.view.history().changes;
        let settled = changes.iter().rev().take_while(|change| !change.is_pending());
        let mut count = 0;
        for change in settled.filter(|it| it.decision.as_ref().map_or(it.at, |it| it.at) < before) {
            let mut paths = change.authored().flat_map(FileRecord::paths);
            if paths.all(|path| self.view.require_review(path).is_ok())
                && let Ok(record) = self.view.stored(&change.id)
            {
                self.plan.forget(record);
                count += 1;
            }
        }
        Ok(format!("Prune {count} of {} records", changes.len()))
    }

    fn pending(&mut self, shown: &[Shown]) -> Result<Vec<StoredChange>, Refusal> {
        self.deciding = shown.iter().map(|it| it.name.clone()).collect();
        let records = shown::changes(self.view, shown)?;
        for StoredChange { change, .. } in &records {
            require_pending(change)?;
            shown::require_unmoved(self.view, shown, change)?;
        }
        Ok(records)
    }

    fn in_force(&self, shown: &[Shown]) -> Result<Vec<StoredChange>, Refusal> {
        let records = shown::changes(self.view, shown)?;
        // The record of a private revert is private, and other clones would never learn of it.
        if records.windows(2).any(|pair| pair[0].change.owner != pair[1].change.owner) {
            return Err(invalid(
                "some of these changes are private, and some are not",
                "revert the two kinds apart",
            ));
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
            shown::require_unmoved(self.view, shown, change)?;
        }
        Ok(records)
    }

    /// An id alone names what the records show, so it cannot vouch for an edit that is in none.
    fn require_recorded_content(&self, change: &Change) -> Result<(), Refusal> {
        for (file, path) in change.authored().zip(subject_paths(self.view, change)) {
            let now = present(self.view, &path);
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

    /// A confirmation covers the whole of a note only if the person has been shown the whole, or if
    /// a person stood behind the rest already.
    fn vouch_for(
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
        let renews = change.kind != ChangeKind::Link && is_persons_work(&document);
        if !(file.from.is_none() || is_shown_whole || renews) || !is_generated(&document) {
            return Ok(());
        }
        let stamp = json!({"by": self.view.person(), "at": self.plan.stamp()});
        self.files.edit(path, |text| verified(text, stamp))
    }
}

fn proposes_links(change: &Change) -> bool {
    change.kind == ChangeKind::Link || change.reasons.iter().any(|it| it == proposals::REASON)
}

/// The files of each record, the oldest first, as they have to be undone. Git may have the text
/// before several changes of a file, and none of those between them.
fn undo_steps(records: &[StoredChange]) -> Vec<Vec<FileRecord>> {
    let mut steps = Vec::from_iter(records.iter().map(|it| it.change.files.clone()));
    // By the path that it has reached, the step and the file that stand for a run of changes.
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

/// Applies a change if it is held, and gives where each file that it is about is then.
fn bring_in<'c>(
    files: &mut Files<'_>,
    change: &'c Change,
) -> Result<Vec<(&'c FileRecord, String)>, Refusal> {
    let mut subjects = Vec::new();
    for file in &change.files {
        let path = match change.was_held {
            true => files.carry(change, file, Direction::Apply)?,
            false => files.locate(change, file.paths().next().unwrap_or_default()),
        };
        subjects.extend((!file.is_referrer).then_some((file, path)));
    }
    Ok(subjects)
}

/// One confirmation a person: a later one replaces theirs.
fn verified(text: &str, stamp: Value) -> Edited {
    let mut stamps = match syntax::parse(text).field("verified").map(edit::field_value) {
        Some(Value::Array(stamps)) => stamps,
        None | Some(Value::Null) => Vec::new(),
        Some(other) => vec![other],
    };
    stamps.retain(|known| known["by"] != stamp["by"]);
    stamps.push(stamp);
    edit::set_field(text, "verified", &stamps.into())
}

fn summary_of(view: &ReviewView<'_>, verb: &str, records: &[StoredChange]) -> String {
    // The record of this decision may be read by more people than a private or a held one.
    let name = |change: &Change| match change.owner {
        Some(_) => change.id.clone(),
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
            format!(
                "{id} was already {status} by {} on {}",
                excerpt(&it.by),
                it.at.strftime("%Y-%m-%d %H:%M UTC")
            )
        }
        _ => format!("{id} was already {status}"),
    };
    let remedy =
        if change.is_in_force() { "to undo it, revert it" } else { "nothing has been changed" };
    Refusal::new(Code::AlreadyDecided, message).with_detail("status", status).with_remedy(remedy)
}
