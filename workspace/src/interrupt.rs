//! Keeping the process alive while files are half written. At any other time Ctrl-C ends it at once.

use std::ffi::c_int;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32};

use parking_lot::{Mutex, MutexGuard};

use crate::system;

#[cfg(unix)]
const SIGNALS: [c_int; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
#[cfg(not(unix))]
const SIGNALS: [c_int; 1] = [libc::SIGINT];

static WRITING: Mutex<()> = Mutex::new(());
static IS_DEFERRING: AtomicBool = AtomicBool::new(false);
/// The signal that waits, or 0.
static DEFERRED: AtomicI32 = AtomicI32::new(0);

/// Waits for the write that another thread has under way, and lets no other begin. It is the last
/// thing that `main` does.
pub fn finish_writing() {
    std::mem::forget(WRITING.lock());
}

/// While it lives, a signal that would end the process waits.
pub(crate) struct Uninterrupted {
    signals: Vec<c_int>,
    _writing: MutexGuard<'static, ()>,
}

impl Uninterrupted {
    pub fn begin() -> Uninterrupted {
        let writing = WRITING.lock();
        IS_DEFERRING.store(true, SeqCst);
        let signals =
            Vec::from_iter(SIGNALS.into_iter().filter(|it| system::has_default_action(*it)));
        signals.iter().for_each(|signal| system::set_handler(*signal, Some(defer)));
        Uninterrupted { signals, _writing: writing }
    }
}

impl Drop for Uninterrupted {
    fn drop(&mut self) {
        self.signals.iter().for_each(|signal| system::set_handler(*signal, None));
        IS_DEFERRING.store(false, SeqCst);
        let signal = DEFERRED.swap(0, SeqCst);
        if signal != 0 {
            tracing::warn!("interrupted; the write under way was brought to its end first");
            system::raise(signal);
        }
    }
}

extern "C" fn defer(signal: c_int) {
    // Windows forgets a handler once it has run.
    if cfg!(windows) {
        system::set_handler(signal, Some(defer));
    }
    DEFERRED.store(signal, SeqCst);
    // The write may have ended on its own thread just now.
    if !IS_DEFERRING.load(SeqCst) {
        system::set_handler(signal, None);
        system::raise(signal);
    }
}
