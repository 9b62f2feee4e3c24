//! Working on files that another program may have open.
//!
//! Windows refuses to open, rename or remove such a file, unless that program allows it. Virus
//! scanners, indexers and sync clients open each changed file for a moment, so wikic tries again.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(10);

/// Windows' codes for a sharing violation, a locked range and a mapped file.
const IN_USE: [i32; 3] = [32, 33, 1224];
/// Also the answer for a folder with an open file in it, and for a name whose removal is pending.
const ACCESS_DENIED: i32 = 5;

/// A file that stays in use gives `ResourceBusy`. On other systems this only calls `operation`.
pub(crate) fn patiently<T>(mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    if cfg!(windows) { retry_until(Instant::now() + PATIENCE, operation) } else { operation() }
}

/// Replaces a file at `to`.
pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    patiently(|| fs::rename(from, to))
}

pub(crate) fn remove_file(place: &Path) -> io::Result<()> {
    patiently(|| fs::remove_file(place))
}

fn retry_until<T>(
    deadline: Instant,
    mut operation: impl FnMut() -> io::Result<T>,
) -> io::Result<T> {
    loop {
        let error = match operation() {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };
        let is_in_use = error.raw_os_error().is_some_and(|code| IN_USE.contains(&code));
        if !is_in_use && error.raw_os_error() != Some(ACCESS_DENIED) {
            return Err(error);
        }
        if Instant::now() >= deadline {
            let kind = if is_in_use { ErrorKind::ResourceBusy } else { error.kind() };
            return Err(io::Error::new(kind, error));
        }
        std::thread::sleep(PAUSE);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Fails with each code in turn, and then works.
    fn outcome(codes: &[i32], patience: Duration) -> Result<(), ErrorKind> {
        let mut errors = codes.iter().map(|code| io::Error::from_raw_os_error(*code));
        let result = retry_until(Instant::now() + patience, || errors.next().map_or(Ok(()), Err));
        result.map_err(|error| error.kind())
    }

    #[test]
    fn only_a_file_in_use_is_waited_for_and_not_for_ever() {
        let long = Duration::from_secs(3600);
        assert_eq!(outcome(&[32, 5, 33, 1224], long), Ok(()));
        assert_eq!(outcome(&[32, 2], long), Err(ErrorKind::NotFound));
        assert_eq!(outcome(&[32], Duration::ZERO), Err(ErrorKind::ResourceBusy));
        assert!(outcome(&[5], Duration::ZERO).is_err_and(|it| it != ErrorKind::ResourceBusy));
    }
}
