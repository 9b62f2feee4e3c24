//! Putting the workspace in order before it is read or written.

use crate::changes::ChangeIndex;
use crate::disk::cause;
use crate::error::StorageError;
use crate::journal::{self, Failure, FileState, Recovery, RecoveryAction, Stuck};
use crate::lock::{WriteLock, WriteQueue};
use crate::migration::{self, MigrationTrigger};
use crate::state::Layout;
use crate::workspace::Workspace;
use crate::write_log::WriteLog;

const RUN_RECOVER: &str = "A person has to run `wikic recover` in the workspace.";

/// Whether a write was cut off, or an earlier version or a `git init` has left local state within
/// the reach of git.
pub fn is_due(layout: &Layout, index: &ChangeIndex) -> bool {
    journal::is_pending(layout)
        || layout.is_displaced()
        || migration::is_due(layout, index, MigrationTrigger::Start)
}

/// Takes the write lock, and then recovers and migrates.
pub fn lock_and_settle<'q>(
    queue: &'q WriteQueue,
    layout: &Layout,
    index: &ChangeIndex,
    occasion: MigrationTrigger,
) -> Result<WriteLock<'q>, StorageError> {
    let mut lock = queue.lock(layout)?;
    migration::move_journal(lock.layout())?;
    require_recovered(lock.layout())?;
    // A journal of format 1 names the records by their old paths, so they move after it.
    migration::move_the_rest(lock.layout(), index, occasion)?;
    lock.refresh_layout();
    Ok(lock)
}

/// Settles a write that was cut off, in the way that a person has chosen or else in a safe one.
pub fn settle_interrupted(
    layout: &Layout,
    chosen: Option<RecoveryAction>,
) -> Result<Recovery, StorageError> {
    if !journal::is_pending(layout) {
        return Ok(Recovery::default());
    }
    let lock = WriteLock::take(layout)?;
    migration::move_journal(lock.layout())?;
    recover(lock.layout(), chosen)
}

impl Workspace {
    /// Whether a write is under way or was cut off, so that the files may show half of it.
    pub fn has_unfinished_write(&self) -> bool {
        journal::is_pending(self.layout())
    }
}

/// Refuses to go on while an interrupted write is left. It names no file, since an agent hears it.
fn require_recovered(layout: &Layout) -> Result<(), StorageError> {
    let recovery = recover(layout, None)?;
    match recovery.taken {
        Some(RecoveryAction::Finish) => tracing::warn!("an interrupted write was finished"),
        Some(RecoveryAction::Undo) => tracing::warn!("an interrupted write was undone"),
        Some(RecoveryAction::Drop) => {
            tracing::warn!("an interrupted write was dropped: no note holds it")
        }
        None if recovery.is_undecided => {
            let cause = "its files have changed since, so it can be neither finished nor undone";
            return Err(left_over(cause, RUN_RECOVER));
        }
        None => {}
    }
    for file in &recovery.files {
        let (from, to) = (file.from.as_deref(), &file.path);
        match file.state {
            FileState::InBothPlaces => tracing::warn!(from, to, "both ends of its move are left"),
            FileState::Missing => tracing::warn!(from, to, "a file that it moved is gone"),
            _ => {}
        }
    }
    Ok(())
}

fn recover(layout: &Layout, chosen: Option<RecoveryAction>) -> Result<Recovery, StorageError> {
    let announce = |paths: &[String]| WriteLog::append(layout, paths);
    journal::recover(layout, chosen, announce).map_err(|stuck| match stuck {
        Stuck::Damaged => left_over(
            "its plan is damaged",
            "A person has to run `wikic recover --drop` in the workspace.",
        ),
        Stuck::Newer => left_over(
            "a newer wikic began it",
            "A person has to run `wikic recover` with that version.",
        ),
        Stuck::Failed(Failure::Disk { path, error }) => {
            tracing::warn!(path = layout.shown(&path), %error, "recovery is stopped here");
            left_over(&format!("the disk is in its way: {}", cause(&error)), RUN_RECOVER)
        }
        Stuck::Failed(Failure::Busy(path) | Failure::Edited(path)) => {
            tracing::warn!(path = layout.shown(&path), "recovery is stopped here");
            left_over("another program is writing to one of its files", RUN_RECOVER)
        }
    })
}

fn left_over(cause: &str, remedy: &'static str) -> StorageError {
    StorageError::Interrupted { cause: cause.into(), remedy }
}
