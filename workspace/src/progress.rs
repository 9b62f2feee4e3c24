//! How far a long job is, for another thread to show.

use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

#[derive(Default)]
pub struct Progress {
    stage: Mutex<(&'static str, usize)>,
    done: AtomicUsize,
}

pub struct ProgressState {
    /// Empty until the first stage begins.
    pub stage: &'static str,
    pub done: usize,
    /// Zero if it is not known.
    pub total: usize,
}

impl Progress {
    pub fn state(&self) -> ProgressState {
        let (stage, total) = *self.stage.lock();
        ProgressState { stage, done: self.done.load(Ordering::Relaxed).min(total), total }
    }

    pub fn begin(&self, stage: &'static str, total: usize) {
        *self.stage.lock() = (stage, total);
        self.done.store(0, Ordering::Relaxed);
    }

    pub fn advance(&self, steps: usize) {
        self.done.fetch_add(steps, Ordering::Relaxed);
    }
}
