//! One writer at a time, among all threads and processes.

use std::fs::{File, TryLockError};
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::{FairMutex, FairMutexGuard};

use super::write_failed;
use crate::changes;
use crate::refusal::{Code, Refusal};
use crate::state::open_state_file;

const PATIENCE: Duration = Duration::from_secs(5);

/// The system releases it when the process ends, however that happens.
pub(crate) struct WriteLock<'a> {
    file: File,
    _turn: Option<FairMutexGuard<'a, ()>>,
}

/// The threads of one process get the lock in the order in which they asked. If they all polled
/// the file, one could lose every time.
#[derive(Default)]
pub(crate) struct WriteQueue(FairMutex<()>);

impl WriteQueue {
    pub fn lock(&self, root: &Path) -> Result<WriteLock<'_>, Refusal> {
        let deadline = Instant::now() + PATIENCE;
        let turn = self.0.try_lock_until(deadline).ok_or_else(still_held)?;
        Ok(WriteLock { _turn: Some(turn), ..WriteLock::take_before(root, deadline)? })
    }
}

impl WriteLock<'_> {
    pub fn take(root: &Path) -> Result<Self, Refusal> {
        Self::take_before(root, Instant::now() + PATIENCE)
    }

    fn take_before(root: &Path, deadline: Instant) -> Result<Self, Refusal> {
        let failed = |error| write_failed(".wikic/lock", &error);
        let file = open_state_file(root, "lock", File::options().read(true).write(true))
            .map_err(failed)?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(WriteLock { file, _turn: None }),
                Err(TryLockError::Error(error)) => return Err(failed(error)),
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                    std::thread::sleep(Duration::from_millis(1));
                }
                Err(TryLockError::WouldBlock) => return Err(still_held()),
            }
        }
    }

    /// Ids sort in the order of the writes even if the clock stands still or steps back a little,
    /// because the lock file remembers the time in the last one.
    pub fn next_id(&mut self, now: Timestamp) -> String {
        const MOST_AHEAD: i64 = 3_600_000_000;
        let mut text = String::new();
        let last = (&self.file)
            .take(32)
            .read_to_string(&mut text)
            .ok()
            .and_then(|_| text.trim().parse::<i64>().ok());
        let now_micros = now.as_microsecond();
        let last = last.filter(|last| (now_micros..now_micros + MOST_AHEAD).contains(last));
        let micros = last.map_or(now_micros, |last| last + 1);
        // If this fails the order is only as good as the clock.
        let _ = self
            .file
            .rewind()
            .and_then(|()| writeln!(self.file, "{micros:20}"))
            .and_then(|()| self.file.rewind());
        changes::new_id(Timestamp::from_microsecond(micros).unwrap_or(now))
    }
}

fn still_held() -> Refusal {
    Refusal::new(Code::RateLimited, "another write still holds the workspace")
        .with_detail("retry_after_ms", 1000)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

    use super::*;

    #[test]
    fn a_thread_that_writes_without_a_pause_lets_others_in() {
        let (root, queue) = (tempfile::tempdir().unwrap(), WriteQueue::default());
        let is_done = AtomicBool::new(false);
        let mut held = queue.lock(root.path()).unwrap();
        std::thread::scope(|scope| {
            let other = scope.spawn(|| {
                let results = Vec::from_iter((0..10).map(|_| queue.lock(root.path()).is_ok()));
                is_done.store(true, SeqCst);
                results
            });
            while !is_done.load(SeqCst) {
                std::thread::sleep(Duration::from_millis(50));
                drop(held);
                held = queue.lock(root.path()).unwrap();
            }
            assert_eq!(other.join().unwrap(), [true; 10]);
        });
    }
}
