//! One writer at a time, among all threads and processes.

use std::fs::{File, TryLockError};
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::write_failed;
use crate::changes;
use crate::refusal::{Code, Refusal};
use crate::state::open_state_file;

const PATIENCE: Duration = Duration::from_secs(5);

/// The system releases it when the process ends, however that happens.
pub(crate) struct WriteLock(File);

impl WriteLock {
    pub fn take(root: &Path) -> Result<WriteLock, Refusal> {
        let failed = |error| write_failed(".wikic/lock", &error);
        let file = open_state_file(root, "lock", File::options().read(true).write(true))
            .map_err(failed)?;
        let deadline = Instant::now() + PATIENCE;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(WriteLock(file)),
                Err(TryLockError::Error(error)) => return Err(failed(error)),
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                    std::thread::sleep(Duration::from_millis(1));
                }
                Err(TryLockError::WouldBlock) => {
                    let refusal =
                        Refusal::new(Code::RateLimited, "another write still holds the workspace");
                    return Err(refusal.with_detail("retry_after_ms", 1000));
                }
            }
        }
    }

    /// Ids sort in the order of the writes even if the clock stands still or steps back a little,
    /// because the lock file remembers the time in the last one.
    pub fn next_id(&mut self, now: Timestamp) -> String {
        const MOST_AHEAD: i64 = 3_600_000_000;
        let mut text = String::new();
        let last = (&self.0)
            .take(32)
            .read_to_string(&mut text)
            .ok()
            .and_then(|_| text.trim().parse::<i64>().ok());
        let now_micros = now.as_microsecond();
        let last = last.filter(|last| (now_micros..now_micros + MOST_AHEAD).contains(last));
        let micros = last.map_or(now_micros, |last| last + 1);
        // If this fails the order is only as good as the clock.
        let _ = self
            .0
            .rewind()
            .and_then(|()| writeln!(self.0, "{micros:20}"))
            .and_then(|()| self.0.rewind());
        changes::new_id(Timestamp::from_microsecond(micros).unwrap_or(now))
    }
}
