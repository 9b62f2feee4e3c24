//! Putting the workspace in order before it is read or written.

use super::migration::{self, Occasion};
use super::{WriteLock, WriteLog, journal, write_failed};
use crate::Engine;
use crate::refusal::Refusal;
use crate::state::Layout;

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
        if !self.options.is_read_only
            && is_due()
            && let Err(refusal) = self.lock_and_settle(Occasion::Start)
        {
            tracing::warn!(%refusal, "the workspace could not be put in order");
        }
    }

    pub(super) fn lock_for_writing(&self) -> Result<WriteLock<'_>, Refusal> {
        self.lock_and_settle(Occasion::Write)
    }

    fn lock_and_settle(&self, occasion: Occasion) -> Result<WriteLock<'_>, Refusal> {
        let mut lock = self.write_queue.lock(&self.layout())?;
        migration::move_journal(lock.layout())?;
        recover(lock.layout())?;
        // A journal of format 1 names the records by their old paths, so they move after it.
        migration::move_the_rest(lock.layout(), &self.indexes.changes, occasion)?;
        lock.refresh_layout();
        Ok(lock)
    }
}

fn recover(layout: &Layout) -> Result<(), Refusal> {
    let paths = journal::recover(layout)
        .map_err(|error| write_failed(&layout.shown(journal::FOLDER), &error))?;
    WriteLog::append(layout, &paths);
    Ok(())
}
