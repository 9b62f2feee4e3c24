//! Whether a change that was applied is still in its files. What is not cannot be confirmed.

use rustc_hash::FxHashSet;
use serde::Serialize;
use wikic_compiler::text::lines;
use wikic_compiler::{Content, syntax};
use wikic_engine::review::ReviewView;
use wikic_workspace::ChangeId;
use wikic_workspace::changes::{Change, ChangeStatus, FileRecord, NoText};

use super::files::Files;
use super::targets::subject_paths;
use crate::three_way::{self, Remains};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "presence", rename_all = "lowercase")]
pub enum Presence {
    /// Also for a change that is held or settled.
    Whole,
    Partial,
    /// A later change, which waits too, has taken its place.
    Replaced {
        #[serde(rename = "replaced_by")]
        by: ChangeId,
    },
    Gone,
}

impl Presence {
    /// For a change of a listing. It does not ask git for texts, which would be slow.
    pub(crate) fn of(view: &ReviewView<'_>, change: &Change) -> Presence {
        if is_untouched(view, change) {
            return Presence::Whole;
        }
        view.stored(&change.id).map_or(Presence::Whole, |it| judge(view, &it.change))
    }

    /// For a whole record, which also gets the texts that only git has.
    pub(super) fn of_stored(view: &ReviewView<'_>, change: &mut Change) -> Presence {
        if is_untouched(view, change) {
            return Presence::Whole;
        }
        view.find_texts_in_git(change);
        judge(view, change)
    }
}

/// The first of an applied change's notes that has been edited outside wikic since.
pub(super) fn edited_by_hand(view: &ReviewView<'_>, change: &Change) -> Option<String> {
    if change.was_held {
        return None;
    }
    let mut files = change.authored().zip(subject_paths(view, change));
    let found = files
        .find(|(file, path)| !file.has_left(&view.content(path)) && view.has_unrecorded_edit(path));
    found.map(|(_, path)| path)
}

fn is_untouched(view: &ReviewView<'_>, change: &Change) -> bool {
    change.status != ChangeStatus::Unconfirmed
        || (change.authored().zip(subject_paths(view, change)))
            .all(|(file, path)| file.has_left(&view.content(&path)))
}

fn judge(view: &ReviewView<'_>, change: &Change) -> Presence {
    let paths = subject_paths(view, change);
    let mut files = change.authored().zip(&paths);
    let untouched = Files::new(view);
    let remains = files.clone().map(|(file, path)| remains_of(&untouched, change, file, path));
    let remains = Vec::from_iter(remains);
    if remains.iter().all(|it| *it == Remains::All) {
        return Presence::Whole;
    }
    if remains.iter().any(|it| *it != Remains::Nothing) {
        return Presence::Partial;
    }
    match files.find_map(|(file, path)| replacer(view, change, file, path)) {
        Some(by) => Presence::Replaced { by },
        None => Presence::Gone,
    }
}

fn remains_of(files: &Files<'_>, change: &Change, file: &FileRecord, path: &str) -> Remains {
    let view = files.view;
    let all_if = |is_there: bool| if is_there { Remains::All } else { Remains::Nothing };
    let present = view.content(path);
    if file.to.is_none() || !exists(view, path) {
        return all_if(file.to.is_none() && !exists(view, path));
    }
    if file.from.is_some() && file.from != file.to {
        return all_if(file.from.as_deref() != Some(path));
    }
    if file.has_left(&present) {
        return Remains::All;
    }
    let text = present.shown_text();
    let is_in_text = |line: &str| text.contains(line.trim_matches('…'));
    let versions = file.versions(&present);
    match versions.map(|it| files.with_current_links(change, file, path, it)) {
        Ok([_, after]) if file.from.is_none() => {
            match remains_of_creation(after.shown_text(), text) {
                // A recorded write builds on the note, which is there because of this change.
                Remains::Nothing if view.later_steps(change, file).next().is_some() => {
                    Remains::Part
                }
                remains => remains,
            }
        }
        Ok([before, after]) => three_way::remains(before.shown_text(), after.shown_text(), text),
        Err(NoText::PlaceLost) => {
            let [removed, added] = file.changed_lines().unwrap_or_default();
            match telling_lines(&added).next() {
                None => all_if(!telling_lines(&removed).any(is_in_text)),
                Some(_) if telling_lines(&added).all(is_in_text) => Remains::All,
                Some(_) if telling_lines(&added).any(is_in_text) => Remains::Part,
                Some(_) => Remains::Nothing,
            }
        }
        Err(_) => all_if(!file.has_found(&present)),
    }
}

/// A new note is judged by what it says. Its frontmatter and headings outlast any rewriting.
fn remains_of_creation(created: &str, present: &str) -> Remains {
    let [said, says] = [created, present].map(|text| {
        let body = &text[syntax::parse(text).body_start()..];
        let is_heading = |line: &str| line.trim_start_matches('#').starts_with(' ');
        Vec::from_iter(telling_lines(body).filter(|line| !is_heading(line)))
    });
    if said.is_empty() {
        let is_there = telling_lines(created).any(|line| present.contains(line));
        return if is_there { Remains::All } else { Remains::Nothing };
    }
    let kept = FxHashSet::from_iter(&says);
    match three_way::remains("", &said.join("\n"), &says.join("\n")) {
        Remains::Nothing if said.iter().any(|line| kept.contains(line)) => Remains::Part,
        remains => remains,
    }
}

/// The first waiting change that took this one out of the file.
fn replacer(
    view: &ReviewView<'_>,
    change: &Change,
    file: &FileRecord,
    path: &str,
) -> Option<ChangeId> {
    /// Each may cost reading a record.
    const MAX_TRIED: usize = 100;
    let [removed, added] = file.changed_lines().unwrap_or_default();
    let shares_line =
        |one: &str, other: &str| telling_lines(one).any(|it| other.contains(it.trim_matches('…')));
    let replaces = |later: &Change, step: &FileRecord| {
        if file.to.is_some() && !exists(view, path) {
            return step.to.is_none();
        }
        if file.from != file.to || step.to.is_none() {
            return file.from.is_none() || step.from != step.to;
        }
        let Ok(stored) = view.stored(&later.id) else { return false };
        let whole = stored.change.files.iter().find(|it| it.from == step.from && it.to == step.to);
        let [taken, put] = whole.and_then(FileRecord::changed_lines).unwrap_or_default();
        shares_line(&added, &taken) || shares_line(&removed, &put)
    };
    let steps = view.later_steps(change, file);
    let waiting = steps.filter(|(later, _)| later.status == ChangeStatus::Unconfirmed);
    let (later, _) = waiting.take(MAX_TRIED).find(|(later, step)| replaces(later, step))?;
    // Its id is shown, so the person has to be allowed to see it.
    view.stored(&later.id).ok().map(|it| it.change.id)
}

fn exists(view: &ReviewView<'_>, path: &str) -> bool {
    view.snapshot().file(path).is_some() || view.content(path) != Content::Missing
}

/// The lines with a word in them.
fn telling_lines(text: &str) -> impl Iterator<Item = &str> {
    lines(text).map(str::trim).filter(|line| line.contains(char::is_alphanumeric))
}
