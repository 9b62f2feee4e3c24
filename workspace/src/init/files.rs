//! Making a file without overwriting one, adding to one, and why that can fail.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use crate::disk::{below, cause, sync};
use crate::replace::{Owner, replace_file};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileOutcome {
    Created,
    /// Our entry was added, and the rest left as it was.
    Extended,
    Kept,
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct InitError {
    pub message: String,
    pub help: String,
}

impl InitError {
    pub(super) fn new(message: impl Into<String>, help: impl Into<String>) -> InitError {
        InitError { message: message.into(), help: help.into() }
    }

    pub(super) fn writing(path: &str, error: &io::Error) -> InitError {
        InitError::new(
            format!("cannot write `{path}`: {}", cause(error)),
            "mend the cause and run it again",
        )
    }
}

/// Fails if anything is at the path already. A file that could not be filled is removed again.
pub(super) fn create_file(root: &Path, path: &str, bytes: &[u8]) -> Result<(), InitError> {
    let target = below(root, path);
    let create = || {
        target.parent().map(fs::create_dir_all).transpose()?;
        let mut file = OpenOptions::new().write(true).create_new(true).open(&target)?;
        file.write_all(bytes).and_then(|()| sync(&file).map(drop)).inspect_err(|_| {
            let _ = fs::remove_file(&target);
        })
    };
    create().map_err(|error| InitError::writing(path, &error))
}

/// What is to become of one file, once everything has been checked.
pub(super) struct FileEdit {
    pub path: String,
    pub outcome: FileOutcome,
    pub bytes: Vec<u8>,
}

impl FileEdit {
    pub(super) fn apply(self, root: &Path) -> Result<(String, FileOutcome), InitError> {
        match self.outcome {
            FileOutcome::Created => create_file(root, &self.path, &self.bytes)?,
            FileOutcome::Extended => {
                replace_file(&below(root, &self.path), &self.bytes, Owner::User)
                    .map_err(|error| InitError::writing(&self.path, &error))?
            }
            FileOutcome::Kept => {}
        }
        Ok((self.path, self.outcome))
    }
}

/// Proves that a note could be stored in a folder, and leaves nothing behind.
pub fn try_writing(root: &Path, folder: &str) -> Result<(), InitError> {
    let written = tempfile::tempfile_in(below(root, folder)).and_then(|mut it| it.write_all(b"\n"));
    written.map_err(|error| InitError::writing(&format!("{folder}/"), &error))
}
