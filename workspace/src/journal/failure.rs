//! Why a transaction did not go through.

use std::io;

use super::files::FOLDER;

/// Nothing was changed.
#[derive(Debug)]
pub enum Failure {
    /// The file at this path is not what the write was planned on.
    Edited(String),
    /// Another program is writing to the file at this path, and has not ended in time.
    Busy(String),
    Disk {
        path: String,
        error: io::Error,
    },
}

/// Why an interrupted write could not be looked into or settled.
#[derive(Debug)]
pub(crate) enum Stuck {
    Damaged,
    Newer,
    Failed(Failure),
}

impl From<Failure> for Stuck {
    fn from(failure: Failure) -> Stuck {
        Stuck::Failed(failure)
    }
}

pub(super) fn at(path: &str) -> impl Fn(io::Error) -> Failure {
    move |error| Failure::Disk { path: path.into(), error }
}

pub(super) fn in_journal(error: io::Error) -> Failure {
    at(FOLDER)(error)
}
