//! Making a file without overwriting one, and why that can fail.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use crate::disk::{below, cause, sync};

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
