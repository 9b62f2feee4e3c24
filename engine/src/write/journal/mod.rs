//! Changing several files so that, whenever the process dies, all of it happens or none.
//!
//! New contents are staged and synced in `journal/` of local state. Then `plan.json` appears there, which is
//! the commit. The steps are renames, each safe to repeat, and each keeps the file that it replaces.
//! If one fails or finds its file edited, `plan.json` becomes `undo.json` and the steps go backwards.
//! Whoever takes the lock next does the same with what it finds.

mod files;
mod step;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wikic_compiler::paths;

use crate::hash::file_hash;
use crate::state::Layout;
use crate::workspace::Workspace;
use files::{checkpoint, sync_folder, write_synced};
use step::{Site, Step};

pub(super) const FOLDER: &str = ".wikic/local/journal";
pub(super) const FOLDER_OF_FORMAT_1: &str = ".wikic/journal";
const FORMAT: u32 = 1;
const PLAN: &str = "plan.json";
const UNDO: &str = "undo.json";

#[derive(Default)]
pub(super) struct Transaction {
    steps: Vec<Step>,
    /// The new content for each step that has one.
    contents: Vec<Option<Vec<u8>>>,
}

/// Nothing was changed.
pub(super) enum Failure {
    /// The file at this path is not what the write was planned on.
    Edited(String),
    Disk {
        path: String,
        error: io::Error,
    },
}

#[derive(Serialize, Deserialize)]
struct Journal {
    format: u32,
    /// Those that the steps create, outermost first.
    new_folders: Vec<String>,
    steps: Vec<Step>,
}

impl Transaction {
    /// Renames come before writes, which name files by their new paths.
    pub fn rename(&mut self, from: &str, to: &str) {
        self.steps.push(Step::Move { from: from.into(), to: to.into() });
        self.contents.push(None);
    }

    /// `None` stands for no file.
    pub fn write(&mut self, path: &str, before: Option<&[u8]>, after: Option<Vec<u8>>) {
        let (before, hash) = (before.map(file_hash), after.as_deref().map(file_hash));
        self.steps.push(Step::Write { path: path.into(), before, after: hash });
        self.contents.push(after);
    }

    pub fn paths(&self) -> Vec<String> {
        self.steps.iter().flat_map(Step::paths).map(Into::into).collect()
    }

    /// Gives whether the result is known to be synced.
    pub fn commit(self, layout: &Layout) -> Result<bool, Failure> {
        let in_journal = |error| Failure::Disk { path: layout.shown(FOLDER), error };
        let folder = layout.create_local_folder("journal").map_err(in_journal)?;
        let journal = Journal {
            format: FORMAT,
            new_folders: new_folders(layout, &self.steps),
            steps: self.steps,
        };
        let mut result = journal.stage(&folder, &self.contents);
        if result.is_ok() {
            result = journal.forward(layout, &folder, false);
            if result.is_err() {
                // If even this fails, the journal stays for the next writer.
                journal.backward(layout, &folder).map_err(in_journal)?;
            }
        }
        let is_synced = journal.sync(layout);
        let _ = clear(&folder);
        result.map(|()| is_synced)
    }
}

impl Workspace {
    /// Whether a write is under way or was cut off, so that the files may show half of it.
    pub fn has_unfinished_write(&self) -> bool {
        is_pending(self.layout())
    }
}

pub(crate) fn is_pending(layout: &Layout) -> bool {
    [FOLDER, FOLDER_OF_FORMAT_1].iter().any(|folder| has_plan(&layout.absolute(folder)))
}

pub(super) fn has_plan(folder: &Path) -> bool {
    [PLAN, UNDO].iter().any(|name| folder.join(name).exists())
}

/// Finishes or undoes what a dead writer left, and gives the paths that this concerned.
pub(super) fn recover(layout: &Layout) -> io::Result<Vec<String>> {
    if !layout.absolute(FOLDER).exists() {
        return Ok(Vec::new());
    }
    let folder = layout.create_local_folder("journal")?;
    let Some(file) = [PLAN, UNDO].iter().map(|name| folder.join(name)).find(|it| it.is_file())
    else {
        return clear(&folder).map(|()| Vec::new());
    };
    let journal = Journal::read(&file)?;
    // Undoing would throw away an edit of a file that the write has already changed.
    let must_finish =
        journal.sites(layout, &folder).any(|(step, site)| step.is_done_and_edited(&site));
    let is_finished = file.ends_with(PLAN) && journal.forward(layout, &folder, must_finish).is_ok();
    if !is_finished {
        journal.backward(layout, &folder)?;
    }
    tracing::warn!("an interrupted write was {}", if is_finished { "finished" } else { "undone" });
    journal.sync(layout);
    clear(&folder)?;
    Ok(journal.steps.iter().flat_map(Step::paths).map(Into::into).collect())
}

impl Journal {
    fn read(file: &Path) -> io::Result<Journal> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let bytes = fs::read(file)?;
        let damaged = |_| {
            io::Error::other("it holds a damaged plan; check your files, then delete the folder")
        };
        if serde_json::from_slice::<Header>(&bytes).map_err(damaged)?.format > FORMAT {
            return Err(io::Error::other(
                "it holds a write that a newer wikic began; finish it with that",
            ));
        }
        serde_json::from_slice(&bytes).map_err(damaged)
    }

    fn stage(&self, folder: &Path, contents: &[Option<Vec<u8>>]) -> Result<(), Failure> {
        let failed = |path: &str, error| Failure::Disk { path: path.into(), error };
        contents.par_iter().enumerate().try_for_each(|(index, content)| {
            let Some(content) = content else { return Ok(()) };
            write_synced(&Site::staged(folder, index), content)
                .map_err(|it| failed(self.steps[index].destination(), it))
        })?;
        let commit = || {
            let draft = folder.join("draft.json");
            write_synced(&draft, &serde_json::to_vec_pretty(self)?)?;
            checkpoint()?;
            fs::rename(draft, folder.join(PLAN))?;
            sync_folder(folder)
        };
        commit().map_err(|error| failed(FOLDER, error))
    }

    fn forward(&self, layout: &Layout, folder: &Path, skips_edited: bool) -> Result<(), Failure> {
        // A write comes after every rename, so one that is done vouches for them.
        let are_moves_done =
            self.sites(layout, folder).any(|(step, site)| step.is_done_write(&site));
        for (step, site) in
            self.sites(layout, folder).filter(|(step, _)| !(are_moves_done && step.is_move()))
        {
            match checkpoint().and_then(|()| step.run(&site)) {
                Ok(true) => {}
                Ok(false) if skips_edited => {
                    tracing::warn!(path = step.destination(), "left as it was edited")
                }
                Ok(false) => return Err(Failure::Edited(step.destination().into())),
                Err(error) => return Err(Failure::Disk { path: step.destination().into(), error }),
            }
        }
        checkpoint().map_err(|error| Failure::Disk { path: layout.shown(FOLDER), error })
    }

    fn backward(&self, layout: &Layout, folder: &Path) -> io::Result<()> {
        if folder.join(PLAN).exists() {
            fs::rename(folder.join(PLAN), folder.join(UNDO))?;
            sync_folder(folder)?;
        }
        self.sites(layout, folder).rev().try_for_each(|(step, site)| step.undo(&site))?;
        for new in self.new_folders.iter().rev().filter_map(|it| files::reachable(layout, it).ok())
        {
            let _ = fs::remove_dir(new);
        }
        self.sync(layout);
        fs::remove_file(folder.join(UNDO))
    }

    fn sync(&self, layout: &Layout) -> bool {
        let touched = self
            .steps
            .iter()
            .flat_map(Step::paths)
            .chain(self.new_folders.iter().map(String::as_str));
        let folders: std::collections::BTreeSet<PathBuf> =
            touched.map(|it| layout.absolute(paths::folder_of(it))).collect();
        folders.par_iter().filter(|folder| folder.exists() && sync_folder(folder).is_err()).count()
            == 0
    }

    fn sites<'a>(
        &'a self,
        layout: &'a Layout,
        folder: &'a Path,
    ) -> impl DoubleEndedIterator<Item = (&'a Step, Site<'a>)> {
        self.steps
            .iter()
            .enumerate()
            .map(move |(index, step)| (step, Site::new(layout, folder, index)))
    }
}

fn new_folders(layout: &Layout, steps: &[Step]) -> Vec<String> {
    let mut folders = indexmap::IndexSet::new();
    for path in steps.iter().map(Step::destination) {
        folders.extend(path.match_indices('/').map(|(slash, _)| &path[..slash]));
    }
    folders.into_iter().filter(|folder| !layout.absolute(folder).exists()).map(Into::into).collect()
}

/// The plan goes first: without it, whatever else is there means nothing.
fn clear(folder: &Path) -> io::Result<()> {
    if folder.join(PLAN).exists() {
        fs::remove_file(folder.join(PLAN))?;
    }
    fs::read_dir(folder)?.try_for_each(|entry| fs::remove_file(entry?.path()))
}
