//! Why the disk or local state could not be used.

use std::io;

use crate::disk::cause;

#[derive(Debug)]
pub enum StorageError {
    /// `path` is as a person finds it.
    CannotWrite {
        path: String,
        cause: String,
    },
    CannotRead {
        path: String,
        cause: String,
        remedy: &'static str,
    },
    /// Another write has held the lock for too long.
    Locked,
    /// A write was cut off, and cannot be settled without a person.
    Interrupted {
        cause: String,
        remedy: &'static str,
    },
}

impl StorageError {
    pub fn writing(path: &str, error: &io::Error) -> StorageError {
        StorageError::CannotWrite { path: path.into(), cause: cause(error) }
    }
}
