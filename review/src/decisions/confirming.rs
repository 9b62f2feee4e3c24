//! Confirming changes: as they are, with an edit, or many at once.

use serde_json::{Value, json};
use wikic_compiler::edit::{self, Edited};
use wikic_compiler::provenance::VERIFIED;
use wikic_compiler::text::excerpt;
use wikic_compiler::{Content, syntax};
use wikic_engine::refusal::{Code, Refusal};
use wikic_engine::review::ReviewView;
use wikic_workspace::changes::{Change, ChangeStatus, FileRecord};

use super::changes::{proposes_links, require_pending, summary_of};
use super::confirmations::{EDITED, gets_stamp};
use super::files::Files;
use super::planner::{Planner, invalid, summary};
use super::presence::{Presence, edited_by_hand};
use super::targets::{self, Shown, Target, name_of};
use super::{bulk, following, proposals};
use crate::three_way::{Direction, has_same_lines, with_endings_of};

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
        let (records, shown) = (self.pending_records(targets)?, Shown::of(targets));
        let line = summary_of(self.view, "Confirm", &records);
        for mut record in records {
            self.require_present(&mut record.change)?;
            if shown.lacks_hash(&record.change) {
                require_recorded_content(self.view, &record.change)?;
            }
            self.apply_confirmation(&mut record.change, text)?;
            self.settle(record, ChangeStatus::Confirmed);
        }
        Ok(line)
    }

    /// Leaves out each change that needs a look of its own, so that none of them fails the rest.
    pub(super) fn confirm_in_bulk(&mut self, targets: &[Target]) -> Result<String, Refusal> {
        let (records, shown) = (targets::visible_changes(self.view, targets)?, Shown::of(targets));
        let changes = Vec::from_iter(records.iter().map(|it| &it.change));
        let has_changed = |it: &Change| shown.require_unchanged(self.view, it).is_err();
        let obstacles = bulk::obstacles(self.view, &changes, has_changed);
        let taken = changes.iter().zip(&obstacles).filter(|(_, obstacle)| obstacle.is_none());
        self.deciding = taken.map(|(change, _)| change.id.to_string()).collect();

        let (mut names, mut first_cause) = (Vec::new(), None);
        for (mut record, obstacle) in records.into_iter().zip(obstacles) {
            self.files.set_checkpoint();
            let confirmed = match obstacle {
                Some(obstacle) => Err(obstacle.cause().to_owned()),
                None => self.apply_confirmation(&mut record.change, None).map_err(|it| it.message),
            };
            if let Err(cause) = confirmed {
                self.files.return_to_checkpoint();
                self.leave_out(&record.change, &cause);
                first_cause.get_or_insert(cause);
                continue;
            }
            names.push(name_of(self.view, &record.change));
            self.settle(record, ChangeStatus::Confirmed);
        }
        if let Some(cause) = first_cause.filter(|_| names.is_empty()) {
            let message = format!("none of these can be confirmed in bulk; of the first, {cause}");
            return Err(invalid(message, "decide on each by itself"));
        }
        Ok(summary("Confirm", "changes", names.iter().map(String::as_str)))
    }

    fn require_present(&mut self, change: &mut Change) -> Result<(), Refusal> {
        let presence = Presence::of_stored(self.view, change);
        let id = &change.id;
        let (message, remedy) = match &presence {
            Presence::Whole => return Ok(()),
            Presence::Replaced { by } if self.deciding.contains(by.as_str()) => return Ok(()),
            Presence::Partial => {
                if edited_by_hand(self.view, change).is_some() {
                    let message = format!("a part of {id} is no longer there");
                    self.warn("partly-gone", message, "only what is left of it is confirmed");
                }
                return Ok(());
            }
            Presence::Replaced { by } => (
                format!("{id} is no longer there: {by} has replaced it"),
                "confirm the two together, or decide on the later one first",
            ),
            Presence::Gone => {
                let path = targets::subject_paths(self.view, change).into_iter().next();
                let path = path.unwrap_or_default();
                (
                    format!("{id} is no longer there: `{}` has lost it since", excerpt(&path)),
                    "dismiss it, which changes no file",
                )
            }
        };
        Err(Refusal::new(Code::EditsCollide, message).with_remedy(remedy))
    }

    fn apply_confirmation(
        &mut self,
        change: &mut Change,
        text: Option<&str>,
    ) -> Result<(), Refusal> {
        if proposes_links(change) {
            self.view.find_texts_in_git(change);
        }
        let subjects = apply_if_held(&mut self.files, change)?;
        let first = subjects.first().map_or("", |(_, path)| path);
        let is_edited = match text {
            Some(text) => self.replace_text(change, first, text)?,
            None => false,
        };
        for (index, (file, path)) in subjects.iter().enumerate() {
            self.mark_verified(change, file, path, text.is_some() && index == 0)?;
        }
        self.share_source(change, &subjects)?;
        change.data.shift_remove(EDITED);
        if is_edited {
            change.data.insert(EDITED.into(), true.into());
        }
        Ok(())
    }

    /// Returns whether the text is another.
    fn replace_text(&mut self, change: &Change, path: &str, text: &str) -> Result<bool, Refusal> {
        if text.trim().is_empty() {
            return Err(invalid("the edited text is empty", "to drop the change, reject it"));
        }
        let old = self.files.text(path)?;
        if change.was_held
            && !has_same_lines(&old, text)
            && has_same_lines(self.view.content(path).shown_text(), text)
        {
            let message = "the edited text is the note as it is without the change";
            return Err(invalid(message, "to drop the change, reject it"));
        }
        let text = with_endings_of(&old, text);
        self.view.check_edit(path, &old, &text)?;
        self.files.set_text(path, &text);
        Ok(!has_same_lines(&old, &text))
    }

    /// Accepts the proposed links, and stamps the note if that is due.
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
        if !gets_stamp(change, file, &syntax::parse(&text), is_shown_whole) {
            return Ok(());
        }
        let stamp = json!({"by": self.view.person(), "at": self.plan.stamp()});
        self.files.edit(path, |text| verified(text, stamp))
    }
}

/// Without a hash, the person has seen only the records. So refuse if a file has an unrecorded edit.
fn require_recorded_content(view: &ReviewView<'_>, change: &Change) -> Result<(), Refusal> {
    let Some(path) = edited_by_hand(view, change) else { return Ok(()) };
    let id = &change.id;
    let message = format!("the content of `{}` has moved since {id}", excerpt(&path));
    let remedy = format!("see it with `wikic review show {id}`, and confirm it as `ID@HASH`");
    Err(Refusal::new(Code::HashMismatch, message).with_remedy(remedy))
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
    if change.was_held {
        following::follow(files, change, Direction::Apply)?;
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
