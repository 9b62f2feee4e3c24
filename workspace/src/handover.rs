//! Giving the private entities of a former owner to another, with their records and questions.

use std::path::Path;

use wikic_compiler::config::PRIVATE_FOLDER;
use wikic_compiler::rename::{self, Move, Obstacle, Rename};
use wikic_compiler::text::apply_edits;
use wikic_compiler::{Content, Snapshot, paths};

use crate::changes::{ChangeIndex, records_handed_over};
use crate::disk::exists;
use crate::error::StorageError;
use crate::journal::{Failure, Transaction};
use crate::lock::WriteQueue;
use crate::migration::MigrationTrigger;
use crate::owners::files_in;
use crate::questions::QuestionFile;
use crate::recovery::lock_and_settle;
use crate::state::{Layout, remove_empty_folders};
use crate::workspace::{OpenOptions, Workspace};
use crate::write_log::WriteLog;

pub enum HandoverError {
    /// Such as a name that both owners have used.
    Obstacles(Vec<Obstacle>),
    Storage(StorageError),
}

impl From<StorageError> for HandoverError {
    fn from(error: StorageError) -> HandoverError {
        HandoverError::Storage(error)
    }
}

/// Moves all the entities or none, and keeps their links. Gives how many they are.
pub fn hand_over(root: &Path, from: &str, to: &str) -> Result<usize, HandoverError> {
    let queue = WriteQueue::default();
    let lock = lock_and_settle(
        &queue,
        &Layout::find(root),
        &ChangeIndex::default(),
        MigrationTrigger::Write,
    )?;
    let layout = lock.layout();
    let [old, new] = [from, to].map(|owner| paths::join(PRIVATE_FOLDER, owner));
    let moved = |path: &str| match paths::strip_folder(path, &old) {
        Some(rest) => paths::join(&new, rest),
        None => path.to_owned(),
    };
    let workspace = Workspace::open(root, OpenOptions { is_quiet: true, ..OpenOptions::default() });
    let mut transaction = Transaction::default();
    respell_links(&workspace.snapshot(), &old, &moved, &mut transaction)?;

    let mut files = files_in(layout, &old);
    files.retain(|path| !QuestionFile::is_stored_at(path, from));
    for path in &files {
        let target = moved(path);
        if exists(&layout.absolute(&target)) {
            return Err(HandoverError::Obstacles(vec![Obstacle::TargetExists { path: target }]));
        }
        transaction.rename(path, &target);
    }
    for (path, [before, after]) in records_handed_over(layout, from, to) {
        transaction.write(&moved(&path), Some(&before), Some(after));
    }
    let written = transaction.paths();
    transaction.commit(layout, || WriteLog::append(layout, &written)).map_err(storage_error)?;

    if let Err(error) = QuestionFile::hand_over(layout, from, to, moved) {
        tracing::warn!(%error, "the open questions and their limits stay with the former owner");
    }
    remove_empty_folders(&layout.absolute(&old));
    Ok(files.iter().filter(|path| paths::is_note(path)).count())
}

/// A link may hold the owner's name, or come to mean one of the new owner's notes.
fn respell_links(
    snapshot: &Snapshot,
    folder: &str,
    moved: &impl Fn(&str) -> String,
    transaction: &mut Transaction,
) -> Result<(), HandoverError> {
    let paths = snapshot.files_under(folder).map(|file| snapshot.path(file));
    let moves = paths.map(|path| Move { from: path.to_string(), to: moved(path) });
    let plan = rename::plan(snapshot, &Rename::Paths(moves.collect()))
        .map_err(|error| HandoverError::Obstacles(error.obstacles))?;
    for edited in plan.edits {
        let before = snapshot.content(edited.file);
        if let Content::Text { text, encoding } = before
            && let Some(text) = apply_edits(text, &edited.edits)
        {
            let path = moved(snapshot.path(edited.file));
            transaction.write(&path, before.to_bytes().as_deref(), Some(encoding.encode(&text)));
        }
    }
    Ok(())
}

fn storage_error(failure: Failure) -> StorageError {
    match failure {
        Failure::Disk { path, error } => StorageError::writing(&path, &error),
        Failure::Edited(path) | Failure::Busy(path) => {
            StorageError::CannotWrite { path, cause: "another program is writing to it".into() }
        }
    }
}
