//! Putting the workspace in order before it is read or written.

use super::journal::{self, Failure, FileState, Recovery, Stuck, WayOut};
use super::migration::{self, Occasion};
use super::{WriteLock, WriteLog};
use crate::Engine;
use crate::refusal::{Code, Refusal};
use crate::state::Layout;
use crate::workspace::{Workspace, cause};

impl Engine {
    /// At the start: finishes or undoes a write that was cut off, and moves what an earlier version
    /// or a `git init` has left within the reach of git.
    pub(crate) fn settle(&self) {
        let layout = self.layout();
        let is_due = || {
            journal::is_pending(&layout)
                || layout.is_displaced()
                || migration::is_due(&layout, &self.indexes.changes, Occasion::Start)
        };
        if self.options.is_read_only {
            if journal::is_pending(&layout) {
                tracing::warn!(
                    "a write is under way or was interrupted; `wikic recover` settles it"
                );
            }
        } else if is_due()
            && let Err(refusal) = self.lock_and_settle(Occasion::Start)
        {
            tracing::warn!(%refusal, help = refusal.remedy, "the workspace could not be put in order");
        }
    }

    /// Settles a write that was cut off, in the way that a person has chosen or else in a safe one.
    pub fn recover(&self, chosen: Option<WayOut>) -> Result<Recovery, Refusal> {
        let layout = self.layout();
        if !journal::is_pending(&layout) {
            return Ok(Recovery::default());
        }
        let lock = self.write_queue.lock(&layout)?;
        migration::move_journal(lock.layout())?;
        recover(lock.layout(), chosen)
    }

    pub(super) fn lock_for_writing(&self) -> Result<WriteLock<'_>, Refusal> {
        self.lock_and_settle(Occasion::Write)
    }

    fn lock_and_settle(&self, occasion: Occasion) -> Result<WriteLock<'_>, Refusal> {
        let mut lock = self.write_queue.lock(&self.layout())?;
        migration::move_journal(lock.layout())?;
        require_recovered(lock.layout())?;
        // A journal of format 1 names the records by their old paths, so they move after it.
        migration::move_the_rest(lock.layout(), &self.indexes.changes, occasion)?;
        lock.refresh_layout();
        Ok(lock)
    }
}

impl Workspace {
    /// Whether a write is under way or was cut off, so that the files may show half of it.
    pub fn has_unfinished_write(&self) -> bool {
        journal::is_pending(self.layout())
    }
}

/// Refuses to go on while an interrupted write is left. It names no file, since an agent hears it.
fn require_recovered(layout: &Layout) -> Result<(), Refusal> {
    let recovery = recover(layout, None)?;
    match recovery.taken {
        Some(WayOut::Finish) => tracing::warn!("an interrupted write was finished"),
        Some(WayOut::Undo) => tracing::warn!("an interrupted write was undone"),
        Some(WayOut::Drop) => tracing::warn!("an interrupted write was dropped: no note holds it"),
        None if recovery.is_undecided => {
            let cause = "its files have changed since, so it can be neither finished nor undone";
            return Err(left_over(cause, "wikic recover"));
        }
        None => {}
    }
    for file in recovery.files.iter().filter(|it| it.state == FileState::InBothPlaces) {
        tracing::warn!(from = file.from, to = file.path, "both ends of its move are left");
    }
    Ok(())
}

fn recover(layout: &Layout, chosen: Option<WayOut>) -> Result<Recovery, Refusal> {
    let announce = |paths: &[String]| WriteLog::append(layout, paths);
    journal::recover(layout, chosen, announce).map_err(|stuck| match stuck {
        Stuck::Damaged => left_over("its plan is damaged", "wikic recover --drop"),
        Stuck::Newer => left_over("a newer wikic began it", "wikic recover")
            .with_remedy("A person has to run `wikic recover` with that version."),
        Stuck::Failed(Failure::Disk { path, error }) => {
            tracing::warn!(path = layout.shown(&path), %error, "recovery is stopped here");
            left_over(&format!("the disk is in its way: {}", cause(&error)), "wikic recover")
        }
        Stuck::Failed(Failure::Busy(path) | Failure::Edited(path)) => {
            tracing::warn!(path = layout.shown(&path), "recovery is stopped here");
            left_over("another program is writing to one of its files", "wikic recover")
        }
    })
}

fn left_over(cause: &str, command: &str) -> Refusal {
    Refusal::new(Code::WriteFailed, format!("an earlier write was interrupted, and {cause}"))
        .with_detail("cause", cause)
        .with_remedy(format!("A person has to run `{command}` in the workspace."))
}
