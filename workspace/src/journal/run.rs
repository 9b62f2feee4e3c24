//! Carrying out the steps of a journal, forwards or backwards.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use rayon::prelude::*;
use wikic_compiler::paths;

use super::aside::Aside;
use super::failure::{Failure, at, in_journal};
use super::files::{self, checkpoint, reachable};
use super::new_file::{NewFile, create_folder_of, draft_of};
use super::open_file::{self, OpenFile, PATIENCE};
use super::step::{Sources, Step, Write, is_record};
use super::stored::{self, Journal};
use super::survey::{FileState, state_of_text, survey};
use super::texts;
use crate::disk::{self, exists};
use crate::sharing;
use crate::state::Layout;

pub(super) struct Run<'a> {
    layout: &'a Layout,
    journal: &'a Journal,
    is_durable: AtomicBool,
}

/// How far an undoing goes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum UndoMode {
    /// The process that began the write takes it back, also out of files that were saved since.
    Live,
    /// The same for a write that was cut off, whose files git may have replaced.
    Interrupted,
    /// Notes stay as they are, unless they are torn or would be lost with the journal.
    KeepNotes,
}

/// Whether a write may be finished without the files that it can no longer change.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SkipPolicy {
    Allowed,
    Forbidden,
}

impl<'a> Run<'a> {
    pub fn new(layout: &'a Layout, journal: &'a Journal) -> Run<'a> {
        Run { layout, journal, is_durable: AtomicBool::new(true) }
    }

    pub fn is_durable(&self) -> bool {
        self.is_durable.load(Relaxed)
    }

    /// Waits for the programs that are writing to the files, and compares what they leave.
    pub fn await_files(&self, deadline: Instant) -> Result<(), Failure> {
        let sources = Sources::new(&self.journal.steps);
        for (_, write) in self.writes().filter(|(_, write)| write.before.is_some()) {
            let path = sources.of(&write.path).map_or_else(|| write.path.clone(), |it| it.1);
            let place = self.place(&path)?;
            if !is_record(&path) && !open_file::await_writers(&place, deadline) {
                return Err(Failure::Busy(path));
            }
            let found = files::read(&place).map_err(failure_at(&path))?;
            if !self.journal.matches(write.before.as_deref(), found.as_deref()) {
                return Err(Failure::Edited(path));
            }
            files::require_writable_folder(&place).map_err(at(&path))?;
        }
        Ok(())
    }

    /// Stops at the first file that is not as the write was planned on.
    pub fn forward(&self) -> Result<(), Failure> {
        let deadline = Instant::now() + PATIENCE;
        for (index, step) in self.journal.steps.iter().enumerate() {
            let path = step.destination();
            let is_done = checkpoint().and_then(|()| match step {
                Step::Move { from, to, .. } => self.rename(from, to),
                Step::Write(write) => self.apply(index, write, deadline, |found| {
                    self.journal.matches(write.before.as_deref(), Some(found))
                }),
            });
            if !is_done.map_err(failure_at(path))? {
                return Err(Failure::Edited(path.into()));
            }
        }
        checkpoint().map_err(in_journal)
    }

    /// Does what is left of a write that was cut off.
    pub fn finish(&self, skipping: SkipPolicy) -> Result<(), Failure> {
        self.remove_drafts();
        let deadline = Instant::now() + PATIENCE;
        let steps = self.journal.steps.iter().zip(survey(self.layout, self.journal)?);
        for (index, (step, found)) in steps.enumerate() {
            if matches!(found.state, FileState::Changed | FileState::ChangedAndEdited) {
                continue;
            }
            let is_done = checkpoint().and_then(|()| match step {
                Step::Move { from, to, .. } => self.rename(from, to),
                Step::Write(write) => self.redo(index, write, deadline),
            });
            if !is_done.map_err(failure_at(step.destination()))?
                && skipping == SkipPolicy::Forbidden
            {
                return Err(Failure::Edited(step.destination().into()));
            }
        }
        self.sync()
    }

    /// Takes out of each file what the write has put in. No edit is lost by it.
    pub fn backward(&self, mode: UndoMode) -> Result<(), Failure> {
        stored::turn_back(self.layout).map_err(in_journal)?;
        let deadline = Instant::now() + PATIENCE;
        let steps = self.journal.steps.iter().zip(survey(self.layout, self.journal)?);
        for (index, (step, found)) in steps.enumerate().rev() {
            let is_kept = mode == UndoMode::KeepNotes && found.state != FileState::Torn;
            let undone = match step {
                _ if found.state == FileState::Unchanged => continue,
                Step::Move { .. } if is_kept => continue,
                Step::Move { from, to, inside, .. } => self.move_back(from, to, inside),
                Step::Write(write)
                    if is_kept && write.after.is_some() && !is_record(&write.path) =>
                {
                    continue;
                }
                Step::Write(write) => match self.undo(index, write, &found.path, mode, deadline) {
                    // The write's new files may have taken the space that a shortened note gave up.
                    Err(error) if is_out_of_space(&error) => {
                        self.delete_asides(|write| write.before.is_none())?;
                        self.undo(index, write, &found.path, mode, deadline)
                    }
                    undone => undone,
                },
            };
            undone.map_err(failure_at(&found.path))?;
        }
        self.remove_drafts();
        self.sync()?;
        self.delete_asides(|_| true)?;
        for folder in self.journal.new_folders.iter().rev() {
            let _ = self.place(folder).map(fs::remove_dir);
        }
        Ok(())
    }

    /// A file that cannot be synced may have lost its text, which only the journal then has.
    pub fn sync(&self) -> Result<(), Failure> {
        let sources = Sources::new(&self.journal.steps);
        let written = self.writes().map(|(_, write)| write.path.clone());
        let files = written.flat_map(|path| [sources.of(&path).map(|it| it.1), Some(path)]);
        Vec::from_iter(files.flatten()).par_iter().try_for_each(|path| {
            let place = self.place(path)?;
            if !disk::is_regular(&place) {
                return Ok(());
            }
            let open = || File::options().read(true).write(cfg!(windows)).open(&place);
            self.note_durability(match sharing::patiently(open) {
                Ok(file) => disk::sync(&file).map_err(at(path))?,
                Err(error) => files::is_absent(&error),
            });
            Ok(())
        })?;
        let touched = self.journal.steps.iter().flat_map(Step::paths);
        let touched = touched.chain(self.journal.new_folders.iter().map(String::as_str));
        BTreeSet::from_iter(touched.map(paths::folder_of)).par_iter().for_each(|folder| {
            let folder = self.layout.absolute(folder);
            self.note_durability(!folder.exists() || disk::sync_folder(&folder));
        });
        Ok(())
    }

    /// Ends the write, whichever way it went.
    pub fn conclude(&self) -> Result<(), Failure> {
        self.delete_asides(|_| true)?;
        self.touch_folders_of_edited_records();
        stored::clear(self.layout).map_err(in_journal)
    }

    /// Readers go by a folder's time stamp, which an edit in place does not move on.
    fn touch_folders_of_edited_records(&self) {
        let edits = self.writes().filter(|(_, it)| it.before.is_some() && it.after.is_some());
        let records = edits.filter(|(_, it)| is_record(&it.path));
        let places = records.filter_map(|(_, it)| self.place(&it.path).ok());
        for draft in BTreeSet::from_iter(places.map(|it| draft_of(&it))) {
            let _ = File::create_new(&draft);
            let _ = fs::remove_file(draft);
        }
    }

    /// Removes the new files that a dead process had not named yet.
    fn remove_drafts(&self) {
        for place in self.writes().filter_map(|(_, write)| self.place(&write.path).ok()) {
            let _ = fs::remove_file(draft_of(&place));
        }
    }

    /// False if the file is not there, or `is_expected` turns it down.
    fn apply(
        &self,
        index: usize,
        write: &Write,
        deadline: Instant,
        is_expected: impl Fn(&[u8]) -> bool,
    ) -> io::Result<bool> {
        let place = reachable(self.layout, &write.path)?;
        let after = write.after.as_deref().map(|hash| self.text(hash)).transpose()?;
        if write.before.is_none() && !exists(&place) {
            let model = write.like.as_deref().map(|it| reachable(self.layout, it)).transpose()?;
            let Some(after) = after else { return Ok(true) };
            return self.create(&write.path, after, model.as_deref());
        }
        let Some(file) = open(&write.path, &place, deadline)? else { return Ok(false) };
        if !is_expected(&file.bytes) {
            return Ok(false);
        }
        let aside = self.aside(index, write, &place);
        match after {
            None => aside.put(),
            // The other names keep the old text.
            Some(after) if file.has_other_names() => {
                Ok(aside.put()? && self.create(&write.path, after, aside.find())?)
            }
            Some(after) => file.overwrite(after),
        }
    }

    fn redo(&self, index: usize, write: &Write, deadline: Instant) -> io::Result<bool> {
        let place = reachable(self.layout, &write.path)?;
        self.aside(index, write, &place).bring_back()?;
        let state_of = |found: &[u8]| state_of_text(self.journal, write, found);
        let is_untouched =
            |found: &[u8]| matches!(state_of(found), FileState::Unchanged | FileState::Torn);
        if write.after.as_deref().is_some_and(|hash| self.journal.text(hash).is_none()) {
            return Ok(false);
        }
        if self.apply(index, write, deadline, is_untouched)? {
            return Ok(true);
        }
        let Some(file) = open(&write.path, &place, deadline)? else {
            return Ok(write.after.is_none());
        };
        match state_of(&file.bytes) {
            FileState::Changed | FileState::ChangedAndEdited => Ok(true),
            _ => self.carry_over(file, &write.before, &write.after),
        }
    }

    fn undo(
        &self,
        index: usize,
        write: &Write,
        path: &str,
        mode: UndoMode,
        deadline: Instant,
    ) -> io::Result<()> {
        let place = reachable(self.layout, path)?;
        let aside = self.aside(index, write, &place);
        if write.before.is_some() && aside.find().is_some() {
            if aside.bring_back()? {
                return Ok(());
            }
            // `>>` makes a new file with the new lines alone.
            if write.after.is_none() && mode == UndoMode::Live {
                return aside.rescue();
            }
        }
        let has_any = |found: &[u8]| {
            !matches!(
                state_of_text(self.journal, write, found),
                FileState::Unchanged | FileState::Edited
            )
        };
        if !files::read(&place)?.is_some_and(|found| has_any(&found)) {
            return Ok(());
        }
        checkpoint()?;
        let file = match open(path, &place, deadline) {
            // Half a write is worse than the instant in which an open writer could be missed.
            Err(error) if error.kind() == ErrorKind::ResourceBusy && write.before.is_some() => {
                OpenFile::open_at_once(&place)
            }
            // A new file that somebody is writing to is theirs.
            Err(error) if error.kind() == ErrorKind::ResourceBusy => return Ok(()),
            other => other,
        };
        let Some(file) = file? else { return Ok(()) };
        let is_undone = match (state_of_text(self.journal, write, &file.bytes), &write.before) {
            (FileState::Unchanged | FileState::Edited, _) => true,
            (FileState::Changed | FileState::Torn, Some(before)) => {
                file.overwrite(self.text(before)?)?
            }
            (FileState::Changed, None) if aside.put().is_ok() => true,
            // A full disk may have no room for another name.
            (FileState::Changed | FileState::Torn, None) => {
                sharing::remove_file(&place).map(|()| true)?
            }
            _ => self.carry_over(file, &write.after, &write.before)?,
        };
        if !is_undone {
            tracing::warn!(
                path,
                "left as it was edited, with the change of a write that is undone"
            );
        }
        Ok(())
    }

    /// Makes a step's change, or takes it back, around somebody's edit. False if they touch.
    fn carry_over(
        &self,
        file: OpenFile,
        from: &Option<String>,
        to: &Option<String>,
    ) -> io::Result<bool> {
        let [from, to] = [from, to].map(|hash| self.journal.text(hash.as_deref()?));
        match from.zip(to).and_then(|(from, to)| texts::carry_over(from, to, &file.bytes)) {
            Some(text) => file.overwrite(&text),
            None => Ok(false),
        }
    }

    /// False if something is there.
    fn create(&self, path: &str, bytes: &[u8], model: Option<&Path>) -> io::Result<bool> {
        create_folder_of(self.layout, path)?;
        let place = &self.layout.absolute(path);
        self.placed(NewFile { place, bytes, is_closed: Layout::is_local(path), model }.create())
    }

    /// False if the file is gone or its new place taken. A program that has it open writes on in it.
    fn rename(&self, from: &str, to: &str) -> io::Result<bool> {
        let (source, destination) = (reachable(self.layout, from)?, reachable(self.layout, to)?);
        if files::ends_exist(&source, &destination) != [true, false] {
            return Ok(false);
        }
        // Only its letter case changes, on a file system that ignores case.
        if exists(&destination) && same_file::is_same_file(&source, &destination)? {
            return sharing::rename(&source, &destination).map(|()| true);
        }
        create_folder_of(self.layout, to)?;
        match disk::rename_to_new(&source, &destination) {
            Err(error) if files::is_absent(&error) => Ok(false),
            other => self.placed(other),
        }
    }

    /// Where git has put back a folder, the files that it ignores are still in the new one.
    fn move_back(&self, from: &str, to: &str, inside: &[String]) -> io::Result<()> {
        if self.rename(to, from)? {
            return Ok(());
        }
        let mut emptied = BTreeSet::new();
        for file in inside {
            // What a nested repository keeps for itself is out of reach.
            if reachable(self.layout, &paths::join(to, file)).is_ok()
                && self.rename(&paths::join(to, file), &paths::join(from, file))?
            {
                emptied.extend(paths::ancestors(paths::folder_of(file)));
            }
        }
        for folder in emptied.iter().rev() {
            let _ = fs::remove_dir(self.layout.absolute(&paths::join(to, folder)));
        }
        Ok(())
    }

    /// One that a save has reached, or is about to, comes back instead.
    fn delete_asides(&self, is_chosen: impl Fn(&Write) -> bool) -> Result<(), Failure> {
        for (index, write) in self.writes().filter(|(_, write)| is_chosen(write)) {
            let aside = self.aside(index, write, &self.place(&write.path)?);
            let delete = || {
                let Some(file) = aside.find() else { return Ok(()) };
                let is_open = open_file::has_writer(file);
                let expected = write.before.as_deref().or(write.after.as_deref());
                if is_open || !self.journal.matches(expected, files::read(file)?.as_deref()) {
                    return aside.rescue();
                }
                sharing::remove_file(file)
            };
            delete().map_err(at(&write.path))?;
            aside.remove_folders();
        }
        Ok(())
    }

    fn placed(&self, result: io::Result<bool>) -> io::Result<bool> {
        use ErrorKind::{AlreadyExists, DirectoryNotEmpty};
        match result {
            Ok(is_durable) => self.note_durability(is_durable),
            Err(error) if matches!(error.kind(), AlreadyExists | DirectoryNotEmpty) => {
                return Ok(false);
            }
            Err(error) => return Err(error),
        }
        Ok(true)
    }

    fn note_durability(&self, is_durable: bool) {
        self.is_durable.fetch_and(is_durable, Relaxed);
    }

    fn writes(&self) -> impl Iterator<Item = (usize, &'a Write)> {
        self.journal.steps.iter().enumerate().filter_map(|(index, step)| match step {
            Step::Write(write) => Some((index, write)),
            Step::Move { .. } => None,
        })
    }

    fn text(&self, hash: &str) -> io::Result<&'a [u8]> {
        self.journal.text(hash).ok_or_else(|| io::Error::other("the journal has lost its text"))
    }

    fn aside(&self, index: usize, write: &Write, place: &Path) -> Aside {
        Aside::new(&stored::folder(self.layout), index, write, place)
    }

    fn place(&self, path: &str) -> Result<PathBuf, Failure> {
        reachable(self.layout, path).map_err(at(path))
    }
}

/// No editor is waited for where only wikic writes.
fn open(path: &str, place: &Path, deadline: Instant) -> io::Result<Option<OpenFile>> {
    if is_record(path) { OpenFile::open_at_once(place) } else { OpenFile::open(place, deadline) }
}

fn failure_at(path: &str) -> impl Fn(io::Error) -> Failure {
    move |error| match error.kind() {
        ErrorKind::ResourceBusy => Failure::Busy(path.into()),
        _ => at(path)(error),
    }
}

fn is_out_of_space(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
}
