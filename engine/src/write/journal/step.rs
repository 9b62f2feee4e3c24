//! One step of a transaction, forwards and backwards. Each can be repeated after a crash.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wikic_compiler::text::fold;

use super::files::{self, checkpoint, exists, hash_at, reachable};
use crate::state::Layout;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Step {
    Move {
        from: String,
        to: String,
    },
    /// With the hashes of the file, where there is one.
    Write {
        path: String,
        before: Option<String>,
        after: Option<String>,
    },
}

/// Where a step's files are.
pub(super) struct Site<'a> {
    layout: &'a Layout,
    /// The new content. It is gone once the step is done.
    staged: PathBuf,
    /// The file that the step replaced or removed.
    kept: PathBuf,
}

impl<'a> Site<'a> {
    pub fn new(layout: &'a Layout, folder: &Path, index: usize) -> Site<'a> {
        Site {
            layout,
            staged: Site::staged(folder, index),
            kept: folder.join(format!("{index}.old")),
        }
    }

    pub fn staged(folder: &Path, index: usize) -> PathBuf {
        folder.join(format!("{index}.new"))
    }
}

impl Step {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let source = if let Step::Move { from, .. } = self { Some(from.as_str()) } else { None };
        source.into_iter().chain([self.destination()])
    }

    pub fn destination(&self) -> &str {
        match self {
            Step::Move { to: path, .. } | Step::Write { path, .. } => path,
        }
    }

    pub fn is_move(&self) -> bool {
        matches!(self, Step::Move { .. })
    }

    pub fn is_done_write(&self, site: &Site) -> bool {
        match self {
            Step::Move { .. } => false,
            Step::Write { after: None, .. } => exists(&site.kept),
            Step::Write { .. } => !exists(&site.staged),
        }
    }

    pub fn is_done_and_edited(&self, site: &Site) -> bool {
        let Step::Write { path, after, .. } = self else { return false };
        self.is_done_write(site)
            && reachable(site.layout, path)
                .and_then(|it| hash_at(&it))
                .is_ok_and(|now| now != *after)
    }

    /// False if the files are not as the step expects them.
    pub fn run(&self, site: &Site) -> io::Result<bool> {
        let (path, before, after) = match self {
            Step::Move { from, to } => return move_path(site.layout, from, to),
            Step::Write { .. } if self.is_done_write(site) => return Ok(true),
            Step::Write { path, before, after } => (reachable(site.layout, path)?, before, after),
        };
        if hash_at(&path)? != *before {
            return Ok(false);
        }
        match (before, after) {
            (None, _) => return files::rename_to_new(&site.staged, &path),
            (Some(_), None) => files::replace(&path, &site.kept)?,
            (Some(_), Some(_)) => {
                files::take_attributes(&path, &site.staged)?;
                files::keep(&path, &site.kept)?;
                checkpoint()?;
                files::replace(&site.staged, &path)?;
            }
        }
        // An edit between the comparison and the rename is in the kept file, and undoing restores it.
        Ok(hash_at(&site.kept)? == *before)
    }

    /// Leaves alone whatever was not done, or has been edited since.
    pub fn undo(&self, site: &Site) -> io::Result<()> {
        let (path, before, after) = match self {
            Step::Move { from, to } => return move_path(site.layout, to, from).map(drop),
            Step::Write { .. } if !self.is_done_write(site) => return Ok(()),
            Step::Write { path, before, after } => (reachable(site.layout, path)?, before, after),
        };
        match before {
            _ if hash_at(&path)? != *after => Ok(()),
            None => fs::remove_file(path),
            Some(_) if exists(&site.kept) => files::replace(&site.kept, &path),
            Some(_) => Ok(()),
        }
    }
}

fn move_path(layout: &Layout, from: &str, to: &str) -> io::Result<bool> {
    let (source, destination) = (reachable(layout, from)?, reachable(layout, to)?);
    match (exists(&source), exists(&destination)) {
        (true, false) => files::rename_to_new(&source, &destination),
        (false, is_there) => Ok(is_there),
        // Where the file system ignores case, both spellings are the one file.
        (true, true)
            if fold(from) == fold(to) && same_file::is_same_file(&source, &destination)? =>
        {
            fs::rename(source, destination).map(|()| true)
        }
        (true, true) => Ok(false),
    }
}
