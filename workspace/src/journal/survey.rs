//! What has become of each step, going by what its file holds now.

use std::path::Path;

use serde::Serialize;

use super::aside::Aside;
use super::failure::{Failure, at};
use super::files::{self, reachable};
use super::step::{Sources, Step, Write};
use super::stored::{self, Journal};
use super::texts;
use crate::disk::exists;
use crate::state::Layout;

/// How a file stands to a write that was interrupted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FileState {
    /// As it was before the write.
    Unchanged,
    /// As the write leaves it.
    Changed,
    /// The write was cut off within it.
    Torn,
    /// Somebody has edited it, and it does not hold the write's change.
    Edited,
    /// Somebody has edited it, and it holds the write's change.
    ChangedAndEdited,
    /// Somebody has edited it, and it may hold some of the write's change.
    Unclear,
    /// Somebody has removed it.
    Missing,
    /// Something is at both ends of a move.
    InBothPlaces,
}

/// The state of a step, and the workspace path of its file.
pub(super) struct Surveyed {
    pub state: FileState,
    pub path: String,
}

pub(super) fn survey(layout: &Layout, journal: &Journal) -> Result<Vec<Surveyed>, Failure> {
    let sources = Sources::new(&journal.steps);
    let mut all = Vec::<Surveyed>::new();
    for (index, step) in journal.steps.iter().enumerate() {
        let place = |path: &str| reachable(layout, path).map_err(at(path));
        all.push(match step {
            Step::Move { from, to, .. } => {
                let state = match files::ends_exist(&place(from)?, &place(to)?) {
                    [true, false] => FileState::Unchanged,
                    [false, true] => FileState::Changed,
                    [true, true] => FileState::InBothPlaces,
                    [false, false] => FileState::Missing,
                };
                Surveyed { state, path: to.clone() }
            }
            Step::Write(write) => {
                let is_moved = |index| {
                    all.get(index).is_some_and(|it: &Surveyed| it.state == FileState::Changed)
                };
                let path = match sources.of(&write.path) {
                    Some((index, old)) if !is_moved(index) && exists(&place(&old)?) => old,
                    _ => write.path.clone(),
                };
                let state = state_of(layout, journal, index, write, &place(&path)?);
                Surveyed { state: state.map_err(at(&path))?, path }
            }
        });
    }
    Ok(all)
}

fn state_of(
    layout: &Layout,
    journal: &Journal,
    index: usize,
    write: &Write,
    place: &Path,
) -> std::io::Result<FileState> {
    if let Some(found) = files::read(place)? {
        return Ok(state_of_text(journal, write, &found));
    }
    let is_aside = Aside::new(&stored::folder(layout), index, write, place).find().is_some();
    Ok(match (&write.before, &write.after) {
        _ if exists(place) => FileState::Edited,
        (None, _) => FileState::Unchanged,
        (Some(_), None) if is_aside => FileState::Changed,
        (Some(_), Some(_)) if is_aside => FileState::Torn,
        (Some(_), _) => FileState::Missing,
    })
}

pub(super) fn state_of_text(journal: &Journal, write: &Write, found: &[u8]) -> FileState {
    if journal.matches(write.before.as_deref(), Some(found)) {
        return FileState::Unchanged;
    }
    if journal.matches(write.after.as_deref(), Some(found)) {
        return FileState::Changed;
    }
    let Some(after) = write.after.as_deref() else { return FileState::Edited };
    let before = write.before.as_deref().map_or(Some(&[][..]), |hash| journal.text(hash));
    match (before, journal.text(after)) {
        (Some(before), Some(after)) if texts::is_torn(found, before, after) => FileState::Torn,
        (Some(before), Some(after)) => match texts::holds_change(found, before, after) {
            Some(true) => FileState::ChangedAndEdited,
            Some(false) => FileState::Edited,
            None => FileState::Unclear,
        },
        // Format 1 kept the old text before it changed a file.
        (None, _) if journal.is_of_format_1() => FileState::Edited,
        _ => FileState::Unclear,
    }
}
