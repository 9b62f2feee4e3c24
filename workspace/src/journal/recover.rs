//! Deciding what becomes of a write that was cut off. Anything may have happened to its files since.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::failure::{Failure, Stuck, in_journal};
use super::lost::{self, LostFile};
use super::run::{Run, SkipPolicy, UndoMode};
use super::step::{Step, is_record};
use super::stored::{self, Journal};
use super::survey::{FileState, Surveyed, survey};
use crate::ids::random_hex;
use crate::interrupt::Uninterrupted;
use crate::sharing;
use crate::state::Layout;

/// What can be done with an interrupted write. A person's edits are kept in each case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RecoveryAction {
    Finish,
    Undo,
    /// Forget the write, and leave the notes as they are.
    Drop,
}

/// What became of a write that was cut off.
#[derive(Debug, Default, Serialize)]
pub struct Recovery {
    /// `None` if there was no such write, or if it is still there.
    pub taken: Option<RecoveryAction>,
    /// Whether it waits for a person to choose a way out.
    pub is_undecided: bool,
    /// All of its notes while it waits. Afterwards, those that the way taken has not settled.
    pub files: Vec<InterruptedFile>,
    /// Where a journal that cannot be used has been moved.
    pub kept_in: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct InterruptedFile {
    pub path: String,
    /// For a move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    pub state: FileState,
}

/// Takes the way that a person has chosen, or else the one that leaves the workspace whole. If there
/// is none, nothing changes. The caller holds the write lock, and `announce` gets the paths concerned.
pub(crate) fn recover(
    layout: &Layout,
    chosen: Option<RecoveryAction>,
    announce: impl FnOnce(&[String]),
) -> Result<Recovery, Stuck> {
    let journal = match Journal::read(layout) {
        Ok(Some(journal)) => journal,
        Ok(None) => {
            stored::clear(layout).map_err(in_journal)?;
            return Ok(Recovery::default());
        }
        Err(Stuck::Damaged) if chosen == Some(RecoveryAction::Drop) => return move_away(layout),
        Err(stuck) => return Err(stuck),
    };
    let states = match survey(layout, &journal) {
        Err(_) if chosen == Some(RecoveryAction::Drop) => return move_away(layout),
        other => other?,
    };
    let lost = lost::find(layout, &journal, &states);
    let way = match (chosen, safe_way(&journal, &states)) {
        (Some(way), _) => way,
        // Git would show the note as deleted, and nobody has asked for that.
        (None, Some(RecoveryAction::Drop)) if lost::is_any_tracked(layout, &lost) => {
            RecoveryAction::Undo
        }
        (None, Some(way)) => way,
        (None, None) => return Ok(undecided(&journal, states)),
    };

    let _uninterrupted = Uninterrupted::begin();
    let recovery = take_with_lost_files(way, chosen.is_some(), layout, &journal, lost);
    announce(&Vec::from_iter(journal.steps.iter().flat_map(Step::paths).map(String::from)));
    Ok(recovery?)
}

/// Puts back the moved notes that are gone, and names the files that it cannot.
fn take_with_lost_files(
    way: RecoveryAction,
    is_chosen: bool,
    layout: &Layout,
    journal: &Journal,
    mut lost: Vec<LostFile<'_>>,
) -> Result<Recovery, Failure> {
    if way != RecoveryAction::Drop {
        lost = lost::put_back(layout, lost)?;
    }
    let mut recovery = take(way, is_chosen, layout, journal)?;
    let named = FxHashSet::from_iter(recovery.files.iter().map(|it| it.path.clone()));
    for LostFile { from, to, .. } in lost.into_iter().filter(|it| !named.contains(&it.to)) {
        let state = FileState::Missing;
        recovery.files.push(InterruptedFile { path: to, from: Some(from), state });
    }
    Ok(recovery)
}

fn take(
    way: RecoveryAction,
    is_chosen: bool,
    layout: &Layout,
    journal: &Journal,
) -> Result<Recovery, Failure> {
    let run = Run::new(layout, journal);
    match way {
        RecoveryAction::Drop => run.backward(UndoMode::KeepNotes)?,
        RecoveryAction::Undo => run.backward(UndoMode::Interrupted)?,
        RecoveryAction::Finish if is_chosen => run.finish(SkipPolicy::Allowed)?,
        RecoveryAction::Finish => {
            // The disk may be full, or a file may have been saved just now.
            if let Err(failure) = run.finish(SkipPolicy::Forbidden) {
                let states = survey(layout, journal)?;
                return match failure {
                    _ if can_undo(journal, &states) => {
                        take(RecoveryAction::Undo, false, layout, journal)
                    }
                    Failure::Edited(_) => Ok(undecided(journal, states)),
                    failure => Err(failure),
                };
            }
        }
    }
    let mut files = notes(journal, survey(layout, journal)?);
    files.retain(|file| !is_settled(way, file.state));
    run.conclude()?;
    Ok(Recovery { taken: Some(way), files, ..Recovery::default() })
}

fn undecided(journal: &Journal, states: Vec<Surveyed>) -> Recovery {
    Recovery { is_undecided: true, files: notes(journal, states), ..Recovery::default() }
}

fn safe_way(journal: &Journal, states: &[Surveyed]) -> Option<RecoveryAction> {
    let steps = || journal.steps.iter().zip(states);
    let is_in_notes = steps().any(|(step, found)| match (step, found.state) {
        // Some of the folder's files may be in the new place alone.
        (Step::Move { inside, .. }, FileState::InBothPlaces) => !inside.is_empty(),
        (_, state) => has_change(state) && !is_record(&found.path),
    });
    let has_notes = states.iter().any(|it| !is_record(&it.path));
    if has_notes && !is_in_notes {
        return Some(RecoveryAction::Drop);
    }
    if !journal.is_undoing && is_only_cut_off(journal, states) {
        return Some(RecoveryAction::Finish);
    }
    if can_undo(journal, states) { Some(RecoveryAction::Undo) } else { None }
}

/// Whether the steps are done up to some point and untouched from there on. Anything else means that
/// somebody has put a file back, or edited one that the write has yet to change.
fn is_only_cut_off(journal: &Journal, states: &[Surveyed]) -> bool {
    let done = states.iter().rposition(|it| has_change(it.state)).map_or(0, |last| last + 1);
    journal.steps.iter().zip(states).enumerate().all(|(index, (step, found))| {
        match (step, found.state) {
            (Step::Write(write), FileState::Unchanged | FileState::Torn)
                if write.after.as_deref().is_some_and(|hash| journal.text(hash).is_none()) =>
            {
                false
            }
            (_, FileState::Unchanged) => index >= done,
            (_, FileState::Torn) => index + 1 == done,
            (_, FileState::Changed | FileState::ChangedAndEdited) => true,
            _ => false,
        }
    })
}

fn can_undo(journal: &Journal, states: &[Surveyed]) -> bool {
    journal.steps.iter().zip(states).all(|(step, found)| match (step, found.state) {
        (_, FileState::ChangedAndEdited | FileState::Unclear) => false,
        (Step::Write(write), FileState::Changed | FileState::Torn) if write.after.is_some() => {
            write.before.as_deref().is_none_or(|hash| journal.text(hash).is_some())
        }
        _ => true,
    })
}

fn has_change(state: FileState) -> bool {
    matches!(state, FileState::Changed | FileState::ChangedAndEdited | FileState::Torn)
}

fn is_settled(way: RecoveryAction, state: FileState) -> bool {
    match way {
        RecoveryAction::Finish => matches!(state, FileState::Changed | FileState::ChangedAndEdited),
        RecoveryAction::Undo | RecoveryAction::Drop => {
            matches!(state, FileState::Unchanged | FileState::Edited | FileState::Missing)
        }
    }
}

fn notes(journal: &Journal, states: Vec<Surveyed>) -> Vec<InterruptedFile> {
    let steps = journal.steps.iter().zip(states).filter(|(_, found)| !is_record(&found.path));
    let file = |(step, Surveyed { state, path }): (&Step, _)| {
        let from = if let Step::Move { from, .. } = step { Some(from.clone()) } else { None };
        InterruptedFile { path, from, state }
    };
    steps.map(file).collect()
}

/// It may hold the only copy of a note, so it is not deleted.
fn move_away(layout: &Layout) -> Result<Recovery, Stuck> {
    let folder = stored::folder(layout);
    let kept_in = folder.with_file_name(format!("journal-dropped-{}", random_hex(8)));
    sharing::rename(&folder, &kept_in).map_err(in_journal)?;
    let kept_in = Some(kept_in.display().to_string());
    Ok(Recovery { taken: Some(RecoveryAction::Drop), kept_in, ..Recovery::default() })
}
