//! One writer at a time, among all threads and processes.

use std::fs::{File, TryLockError};
use std::io::{Read, Seek, Write};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::{FairMutex, FairMutexGuard};

use crate::error::StorageError;
use crate::ids::ChangeId;
use crate::state::{LOCAL_FOLDER, Layout};

const PATIENCE: Duration = Duration::from_secs(5);

/// The system releases it when the process ends, however that happens.
pub struct WriteLock<'a> {
    file: File,
    layout: Layout,
    _turn: Option<FairMutexGuard<'a, ()>>,
}

/// The threads of one process get the lock in the order in which they asked. If they all polled
/// the file, one could lose every time.
#[derive(Default)]
pub struct WriteQueue(FairMutex<()>);

impl WriteQueue {
    pub fn lock(&self, layout: &Layout) -> Result<WriteLock<'_>, StorageError> {
        let deadline = Instant::now() + PATIENCE;
        let turn = self.0.try_lock_until(deadline).ok_or(StorageError::Locked)?;
        Ok(WriteLock { _turn: Some(turn), ..WriteLock::take_before(layout, deadline)? })
    }
}

impl WriteLock<'_> {
    pub fn take(layout: &Layout) -> Result<Self, StorageError> {
        Self::take_before(layout, Instant::now() + PATIENCE)
    }

    /// Where everything is while this lock is held.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn refresh_layout(&mut self) {
        self.layout = self.layout.refreshed();
    }

    /// The lock lies in local state, so whoever gets it first moves that to where it belongs.
    fn take_before(layout: &Layout, deadline: Instant) -> Result<Self, StorageError> {
        let mut layout = layout.refreshed();
        loop {
            let lock = Self::take_in(layout.clone(), deadline)?;
            if layout.refreshed() == layout {
                layout
                    .bring_home()
                    .map_err(|it| StorageError::writing(&layout.shown(LOCAL_FOLDER), &it))?;
            }
            layout = layout.refreshed();
            if layout == lock.layout {
                return Ok(lock);
            }
            if Instant::now() > deadline {
                return Err(StorageError::Locked);
            }
        }
    }

    fn take_in(layout: Layout, deadline: Instant) -> Result<Self, StorageError> {
        let failed = |error| StorageError::writing(&layout.shown(".wikic/local/lock"), &error);
        let file = layout
            .open_local_file("lock", File::options().read(true).write(true))
            .map_err(failed)?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(WriteLock { file, layout, _turn: None }),
                Err(TryLockError::Error(error)) => return Err(failed(error)),
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                    std::thread::sleep(Duration::from_millis(1));
                }
                Err(TryLockError::WouldBlock) => return Err(StorageError::Locked),
            }
        }
    }

    /// Ids sort in the order of the writes even if the clock stands still or steps back a little,
    /// because the lock file remembers the time in the last one.
    pub fn next_id(&mut self, now: Timestamp) -> ChangeId {
        const MAX_AHEAD: i64 = 3_600_000_000;
        let mut text = String::new();
        let last = (&self.file)
            .take(32)
            .read_to_string(&mut text)
            .ok()
            .and_then(|_| text.trim().parse::<i64>().ok());
        let now_micros = now.as_microsecond();
        let last = last.filter(|last| (now_micros..now_micros + MAX_AHEAD).contains(last));
        let micros = last.map_or(now_micros, |last| last + 1);
        // If this fails the order is only as good as the clock.
        let _ = self
            .file
            .rewind()
            .and_then(|()| writeln!(self.file, "{micros:20}"))
            .and_then(|()| self.file.rewind());
        ChangeId::new(Timestamp::from_microsecond(micros).unwrap_or(now))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;
    use std::sync::atomic::Ordering::SeqCst;

    use super::*;

    #[test]
    fn a_thread_that_writes_without_a_pause_lets_others_in() {
        let (root, queue) = (tempfile::tempdir().unwrap(), WriteQueue::default());
        let layout = Layout::find(root.path());
        let is_done = AtomicBool::new(false);
        let mut held = queue.lock(&layout).unwrap();
        std::thread::scope(|scope| {
            let other = scope.spawn(|| {
                let results = Vec::from_iter((0..10).map(|_| queue.lock(&layout).is_ok()));
                is_done.store(true, SeqCst);
                results
            });
            while !is_done.load(SeqCst) {
                std::thread::sleep(Duration::from_millis(50));
                drop(held);
                held = queue.lock(&layout).unwrap();
            }
            assert_eq!(other.join().unwrap(), [true; 10]);
        });
    }
}
