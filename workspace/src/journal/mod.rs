//! Changing several files so that, whenever the process dies, all of it happens or none, and so that
//! no other program's save is lost.
//!
//! The texts before and after are synced in the journal folder. Then `plan.json` appears there, which
//! is the commit. Each step compares its file and changes it in place. If one fails or finds its file
//! edited, `plan.json` becomes `undo.json` and the steps go backwards. Whoever takes the lock next and
//! finds a plan looks at what the files hold by then, and decides what is safe.

mod aside;
mod failure;
mod files;
mod lost;
mod new_file;
mod open_file;
mod recover;
mod run;
mod step;
mod stored;
mod survey;
mod texts;

use std::time::Instant;

pub use failure::Failure;
pub(crate) use failure::Stuck;
use failure::{at, in_journal};
pub use files::FOLDER;
pub(crate) use recover::recover;
pub use recover::{Recovery, RecoveryAction};
use run::{Run, UndoMode};
use step::{Step, Write};
use stored::Journal;
pub use stored::is_pending;
pub(crate) use stored::{FOLDER_OF_FORMAT_1, has_plan};
pub use survey::FileState;
use wikic_compiler::paths;

use crate::disk;
use crate::interrupt::Uninterrupted;
use crate::state::Layout;

#[derive(Default)]
pub struct Transaction {
    moves: Vec<(String, String)>,
    writes: Vec<Requested>,
}

struct Requested {
    path: String,
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
    /// The file whose attributes a new one takes.
    like: Option<String>,
}

impl Transaction {
    /// Renames come before writes, which name files by their new paths.
    pub fn rename(&mut self, from: &str, to: &str) {
        self.moves.push((from.into(), to.into()));
    }

    /// `None` means no file.
    pub fn write(&mut self, path: &str, before: Option<&[u8]>, after: Option<Vec<u8>>) {
        let before = before.map(<[u8]>::to_vec);
        self.writes.push(Requested { path: path.into(), before, after, like: None });
    }

    pub fn paths(&self) -> Vec<String> {
        let moved = self.moves.iter().flat_map(|(from, to)| [from, to]);
        moved.chain(self.writes.iter().map(|it| &it.path)).cloned().collect()
    }

    /// Gives whether the result is known to be synced. `announce` is called once files may have
    /// changed, even if they were changed back, and before a signal can end the process.
    pub fn commit(self, layout: &Layout, announce: impl FnOnce()) -> Result<bool, Failure> {
        let journal = self.into_journal(layout)?;
        let run = Run::new(layout, &journal);
        // Most obstacles show here, while there is nothing to undo.
        run.await_files(Instant::now() + open_file::PATIENCE)?;

        let _uninterrupted = Uninterrupted::begin();
        let is_staged_durably = journal.stage(layout).map_err(in_journal)?;
        let result = run.forward().and_then(|()| run.sync());
        // If even the undoing fails, the journal stays for the next writer.
        let undone = if result.is_err() { run.backward(UndoMode::Live) } else { Ok(()) };
        let is_cleared = undone.is_ok() && run.conclude().is_ok();
        announce();
        undone?;
        result.map(|()| is_staged_durably && is_cleared && run.is_durable())
    }

    fn into_journal(mut self, layout: &Layout) -> Result<Journal, Failure> {
        let mut journal = Journal::new();
        for (from, to) in std::mem::take(&mut self.moves) {
            let source = files::reachable(layout, &from).map_err(at(&from))?;
            if source.is_file() && files::needs_copy(layout, &from, &to) {
                self.copy_and_remove(layout, from, to)?;
            } else {
                let inside = disk::files_under(&source);
                let notes = lost::keep_notes(&mut journal, layout, &from, &inside);
                journal.steps.push(Step::Move { from, to, inside, notes });
            }
        }
        // In this order, whatever git puts back lies before something that it leaves, so recovery
        // can tell a write that was put back from one that was cut off.
        self.writes.sort_by_key(|it| {
            let is_local = Layout::is_local(&it.path);
            (is_local, step::is_record(&it.path), it.after.is_none(), it.before.is_none())
        });
        for Requested { path, before, after, like } in self.writes {
            let [before, after] = [before, after].map(|text| Some(journal.add_text(text?)));
            journal.steps.push(Step::Write(Write { path, before, after, like }));
        }
        journal.new_folders = new_folders(layout, &journal.steps);
        Ok(journal)
    }

    fn copy_and_remove(
        &mut self,
        layout: &Layout,
        from: String,
        to: String,
    ) -> Result<(), Failure> {
        let edit = self.writes.iter().position(|it| it.path == to);
        let (before, after) = match edit.map(|index| self.writes.swap_remove(index)) {
            Some(edit) => (edit.before, edit.after),
            None => {
                let bytes = std::fs::read(layout.absolute(&from)).map_err(at(&from))?;
                (Some(bytes.clone()), Some(bytes))
            }
        };
        // A file that enters or leaves local state takes the mode and group of its new place.
        let is_alike = Layout::is_local(&from) == Layout::is_local(&to);
        let like = if is_alike { Some(from.clone()) } else { None };
        self.writes.push(Requested { path: to, before: None, after, like });
        self.writes.push(Requested { path: from, before, after: None, like: None });
        Ok(())
    }
}

fn new_folders(layout: &Layout, steps: &[Step]) -> Vec<String> {
    let mut folders = indexmap::IndexSet::new();
    for folder in steps.iter().map(|step| paths::folder_of(step.destination())) {
        folders.extend(folder.match_indices('/').map(|(slash, _)| &folder[..slash]));
        folders.insert(folder);
    }
    folders.into_iter().filter(|it| !disk::exists(&layout.absolute(it))).map(Into::into).collect()
}
