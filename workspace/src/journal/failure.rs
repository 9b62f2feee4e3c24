//! Why a transaction did not go through.

use std::io;

use super::stored::FOLDER;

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

pub(super) fn at(path: &str) -> impl Fn(io::Error) -> Failure {
    move |error| Failure::Disk { path: path.into(), error }
}

pub(super) fn in_journal(error: io::Error) -> Failure {
    at(FOLDER)(error)
}
