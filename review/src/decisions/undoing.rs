//! Undoing changes, and taking that back.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::{Value, json};
use wikic_compiler::Content;
use wikic_compiler::text::excerpt;
use wikic_engine::refusal::{Code, Refusal};
use wikic_workspace::ChangeId;
use wikic_workspace::changes::{
    Change, ChangeKind, ChangeStatus, FileRecord, SETTLED, StoredChange,
};

use super::bulk::Obstacle;
use super::changes::{already_decided, summary_of};
use super::confirmations::Confirmations;
use super::files::Files;
use super::planner::{Planner, Settled, invalid, summary};
use super::targets::{self, Shown, Target, name_of, subject_paths};
use super::{following, proposals};
use crate::three_way::Direction;

/// How a list of changes is undone.
#[derive(Clone, Copy, Default)]
struct Terms {
    /// Whether a waiting change ends as `Reverted`, and not as `Rejected`.
    is_revert: bool,
    /// Whether a change that waits only for its links loses just those.
    withdraws_links: bool,
    skips_collisions: bool,
}

impl Terms {
    fn takes_links_alone(self, change: &Change) -> bool {
        self.withdraws_links
            && change.kind != ChangeKind::Link
            && proposals::waits_for_links_alone(&change.reasons)
    }
}

/// The changes that an undo passes over, each with the cause.
type Skipped = FxHashMap<ChangeId, String>;

impl Planner<'_, '_, '_> {
    pub(super) fn reject(&mut self, targets: &[Target]) -> Result<String, Refusal> {
        let records = self.pending_records(targets)?;
        let line = summary_of(self.view, "Reject", &records);
        self.undo(records, &[], Terms { withdraws_links: true, ..Terms::default() })?;
        Ok(line)
    }

    pub(super) fn revert(&mut self, targets: &[Target]) -> Result<String, Refusal> {
        let (records, shown) = (targets::changes(self.view, targets)?, Shown::of(targets));
        // A private revert has a private record, so other clones would never learn of it.
        if records.windows(2).any(|pair| pair[0].change.owner != pair[1].change.owner) {
            let message = "some of these changes are private, and some are not";
            return Err(invalid(message, "revert the two kinds apart"));
        }
        let history = self.view.history().changes;
        for StoredChange { change, .. } in &records {
            let known = as_known(&history, change);
            if known.status == ChangeStatus::Proposed {
                let message = format!("{} is held, so there is nothing to undo", change.id);
                return Err(invalid(message, "reject it instead"));
            }
            if !known.is_in_force() {
                return Err(already_decided(known));
            }
            shown.require_unchanged(self.view, change)?;
        }
        let line = summary_of(self.view, "Revert", &records);
        self.undo(records, &history, Terms { is_revert: true, ..Terms::default() })?;
        Ok(line)
    }

    /// Drops or undoes each change, whatever its status. It asks for no hash: an undo keeps later
    /// edits, and a session that still runs would never stand still.
    pub(super) fn undo_in_bulk(
        &mut self,
        targets: &[Target],
        skips_collisions: bool,
    ) -> Result<String, Refusal> {
        let history = self.view.history().changes;
        let is_open = |it: &StoredChange| {
            it.change.is_pending() || as_known(&history, &it.change).is_in_force()
        };
        let (records, undone): (Vec<_>, Vec<_>) =
            targets::changes(self.view, targets)?.into_iter().partition(is_open);
        if let Some(first) = undone.first().filter(|_| records.is_empty()) {
            return Err(already_decided(as_known(&history, &first.change)));
        }
        undone.iter().for_each(|it| self.leave_out(&it.change, Obstacle::Decided.cause()));
        let names = records.iter().map(|it| (it.change.id.clone(), name_of(self.view, &it.change)));
        let (mut names, origin) = (Vec::from_iter(names), shared_origin(&records));
        let skipped =
            self.undo(records, &history, Terms { skips_collisions, ..Terms::default() })?;
        names.retain(|(id, _)| !skipped.contains_key(id));
        if names.is_empty() {
            let message = "later edits collide with each of these changes";
            return Err(
                Refusal::new(Code::EditsCollide, message).with_remedy("edit the files by hand")
            );
        }
        Ok(summary(
            "Undo",
            &format!("changes{origin}"),
            names.iter().map(|(_, name)| name.as_str()),
        ))
    }

    /// Takes back the undoing of some changes, also of a few among many. A held change is held
    /// again, and any other is applied again.
    pub(super) fn reopen(
        &mut self,
        targets: &[Target],
        skips_collisions: bool,
    ) -> Result<String, Refusal> {
        let (records, history) =
            (targets::changes(self.view, targets)?, self.view.history().changes);
        let (mut ids, mut names, mut first_refusal) = (FxHashSet::default(), Vec::new(), None);
        for mut record in records {
            let change = &mut record.change;
            change.status = as_known(&history, change).status;
            self.files.set_checkpoint();
            if let Err(refusal) = self.apply_again(change) {
                if !skips_collisions {
                    return Err(refusal);
                }
                self.files.return_to_checkpoint();
                self.leave_out(change, &refusal.message);
                first_refusal.get_or_insert(refusal);
                continue;
            }
            ids.insert(change.id.clone());
            names.push(name_of(self.view, change));
            let status = match () {
                _ if change.was_held => ChangeStatus::Proposed,
                _ if change.reasons.is_empty() => ChangeStatus::Applied,
                _ => ChangeStatus::Unconfirmed,
            };
            self.settle(record, status);
        }
        if let Some(refusal) = first_refusal
            && ids.is_empty()
        {
            return Err(refusal);
        }
        // A change counts as reverted for as long as a decision lists it so.
        for id in self.view.reverters_of(|id| ids.contains(id)) {
            let mut decision = self.view.stored(&id).map_err(|_| {
                let message = "that was undone together with changes that you may not review";
                Refusal::new(Code::ScopeNotGranted, message)
                    .with_remedy("leave it to a person with wider grants")
            })?;
            release(&mut decision.change, &ids);
            self.plan.amend(decision);
        }
        Ok(summary("Reopen", "changes", names.iter().map(String::as_str)))
    }

    fn apply_again(&mut self, change: &mut Change) -> Result<(), Refusal> {
        require_undone(change)?;
        if change.was_held {
            return Ok(());
        }
        self.view.find_texts_in_git(change);
        for file in &change.files {
            // The usual remedy is to revert the later changes, of which the undo is one.
            self.files.replay(change, file, Direction::Apply).map_err(|it| {
                if it.collision().is_some() { it.with_remedy("edit the file by hand") } else { it }
            })?;
        }
        following::follow(&mut self.files, change, Direction::Apply)
    }

    /// Returns the changes that were skipped.
    fn undo(
        &mut self,
        mut records: Vec<StoredChange>,
        history: &[Arc<Change>],
        terms: Terms,
    ) -> Result<Skipped, Refusal> {
        let confirmations = Confirmations::of(history);
        let mut undone = FxHashSet::from_iter(records.iter().map(|it| it.change.id.to_string()));
        // What the person edited when they confirmed a change is a part of it.
        let edits = records.iter().filter_map(|it| confirmations.edit_of(&it.change));
        let edits = FxHashSet::from_iter(edits);
        for id in &edits {
            if undone.insert(id.to_string()) {
                records.push(self.view.stored(id)?);
            }
        }
        records.sort_by_cached_key(|it| (confirmations.write_of(&it.change), it.change.id.clone()));
        records.iter_mut().for_each(|it| self.view.find_texts_in_git(&mut it.change));

        let skipped = self.undo_in_files(&records, &confirmations, terms)?;
        for record in records.into_iter().rev() {
            match skipped.get(&record.change.id) {
                None => self.mark_undone(record, &undone, terms)?,
                Some(_) if edits.contains(&record.change.id) => {}
                Some(cause) => self.leave_out(&record.change, cause),
            }
        }
        Ok(skipped)
    }

    /// A change and the edit with which it was confirmed are undone or skipped together. Other
    /// writes may lie between the two, so it starts again when it has undone only one of them.
    fn undo_in_files(
        &mut self,
        records: &[StoredChange],
        confirmations: &Confirmations<'_>,
        terms: Terms,
    ) -> Result<Skipped, Refusal> {
        let (steps, mut skipped) = (undo_steps(records), Skipped::default());
        loop {
            self.files = Files::new(self.view);
            let mut absent = Vec::new();
            // The latest write first, so that each finds the files as it left them.
            for (StoredChange { change, .. }, files) in records.iter().zip(&steps).rev() {
                // All that a held change wrote is in the record of its edit.
                let is_in_edit = change.was_held && confirmations.edit_of(change).is_some();
                if is_in_edit || skipped.contains_key(&change.id) {
                    continue;
                }
                self.files.set_checkpoint();
                if let Err(refusal) = self.undo_one(change, files, terms) {
                    if !terms.skips_collisions {
                        return Err(refusal);
                    }
                    self.files.return_to_checkpoint();
                    skipped.insert(change.id.clone(), refusal.message);
                } else if change.is_pending() && self.files.was_without_effect(change) {
                    absent.push(change);
                }
            }
            let count = skipped.len();
            for StoredChange { change, .. } in records {
                if let Some(edit) = confirmations.edit_of(change)
                    && let Some(cause) = skipped.get(edit).or(skipped.get(&change.id)).cloned()
                {
                    skipped.extend([(edit.clone(), cause.clone()), (change.id.clone(), cause)]);
                }
            }
            if skipped.len() == count {
                absent.into_iter().for_each(|it| self.warn_of_absence(it));
                return Ok(skipped);
            }
        }
    }

    fn warn_of_absence(&mut self, change: &Change) {
        let summary = self.view.summary_of(change);
        let message =
            format!("\"{summary}\" is not in its note, so it was closed and nothing was undone");
        let help = "if it is in a stash or on another branch, reopen it and reject it there";
        self.warn("not-undone", message, help);
    }

    fn undo_one(
        &mut self,
        change: &Change,
        files: &[FileRecord],
        terms: Terms,
    ) -> Result<(), Refusal> {
        if terms.takes_links_alone(change) {
            return self.withdraw_links(change);
        }
        if change.is_in_force() {
            for file in files.iter().rev() {
                self.files.replay(change, file, Direction::Undo)?;
            }
            following::follow(&mut self.files, change, Direction::Undo)?;
        }
        Ok(())
    }

    fn mark_undone(
        &mut self,
        record: StoredChange,
        undone: &FxHashSet<String>,
        terms: Terms,
    ) -> Result<(), Refusal> {
        let change = &record.change;
        if terms.takes_links_alone(change) {
            self.settle(record, ChangeStatus::Applied);
            return Ok(());
        }
        self.reopen_settled_by(change, undone)?;
        if change.is_in_force() {
            self.plan.reverts(&change.id);
        }
        if change.is_pending() {
            let status =
                if terms.is_revert { ChangeStatus::Reverted } else { ChangeStatus::Rejected };
            self.settle(record, status);
        }
        Ok(())
    }

    /// An undo that changes no file and no status gets no record, and must not pass as done.
    pub(super) fn require_effect(&self) -> Result<(), Refusal> {
        if self.settled.is_empty() && self.files.is_unchanged() && self.files.not_found.is_empty() {
            let message = "there is nothing to undo: the files are already as they were before";
            return Err(invalid(message, "nothing has been changed"));
        }
        Ok(())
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

    /// Restores the status of each change that `decision` settled, unless it was decided again
    /// since.
    fn reopen_settled_by(
        &mut self,
        decision: &Change,
        undone: &FxHashSet<String>,
    ) -> Result<(), Refusal> {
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
}

/// What tells one undo of many changes from another in the history.
fn shared_origin(records: &[StoredChange]) -> String {
    let Some(StoredChange { change: first, .. }) = records.first() else { return String::new() };
    let all = |is_alike: &dyn Fn(&Change) -> bool| {
        records.iter().all(|it| it.change.owner.is_none() && is_alike(&it.change))
    };
    match () {
        _ if all(&|it| it.session == first.session) => {
            format!(" of session {}", excerpt(&first.session))
        }
        _ if all(&|it| it.by == first.by) => format!(" by {}", excerpt(&first.by)),
        _ => String::new(),
    }
}

/// Only the history, which has the newest first, knows that a settled change has been reverted.
fn as_known<'c>(history: &'c [Arc<Change>], change: &'c Change) -> &'c Change {
    history.binary_search_by(|it| change.id.cmp(&it.id)).map_or(change, |at| &history[at])
}

fn require_undone(change: &Change) -> Result<(), Refusal> {
    let id = &change.id;
    if change.is_pending() || change.is_in_force() {
        let message = format!("{id} is {}, and was not rejected or reverted", change.status.name());
        return Err(invalid(message, "nothing has been changed"));
    }
    if change.decided_ids().next().is_some() {
        return Err(invalid(format!("{id} is a decision"), "revert the decision that undid it"));
    }
    if change.files.iter().any(FileRecord::is_purged) {
        return Err(invalid(
            format!("the text of {id} has been purged"),
            "nothing has been changed",
        ));
    }
    Ok(())
}

/// Has a decision no longer count as undoing some changes. It still names them, since its record
/// repeats their text, which a purge has to find.
fn release(decision: &mut Change, ids: &FxHashSet<ChangeId>) {
    let settled = decision.data.entry(SETTLED).or_insert_with(|| json!({}));
    for id in decision.reverts.extract_if(.., |id| ids.contains(id)) {
        if let Value::Object(settled) = settled {
            let unchanged = json!([ChangeStatus::Reverted, ChangeStatus::Reverted]);
            settled.entry(id.to_string()).or_insert(unchanged);
        }
    }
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
