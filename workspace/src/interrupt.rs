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
/// How many delays there are, and the signals that they have taken over.
static DELAYS: Mutex<(usize, Vec<c_int>)> = Mutex::new((0, Vec::new()));
static IS_DEFERRING: AtomicBool = AtomicBool::new(false);
/// The signal that waits, or 0.
static DEFERRED: AtomicI32 = AtomicI32::new(0);

/// Waits for the write that another thread has under way, and lets no other begin. It is the last
/// thing that `main` does.
pub fn finish_writing() {
    std::mem::forget(WRITING.lock());
}

/// While it lives, neither a signal nor the end of `main` ends the process.
pub(crate) struct Uninterrupted {
    _delay: SignalDelay,
    _writing: MutexGuard<'static, ()>,
}

impl Uninterrupted {
    pub fn begin() -> Uninterrupted {
        let writing = WRITING.lock();
        Uninterrupted { _delay: SignalDelay::begin(), _writing: writing }
    }
}

/// While any lives, a signal that would end the process waits.
pub struct SignalDelay(());

impl SignalDelay {
    pub fn begin() -> SignalDelay {
        let (count, signals) = &mut *DELAYS.lock();
        if *count == 0 {
            IS_DEFERRING.store(true, SeqCst);
            *signals = SIGNALS.into_iter().filter(|it| system::has_default_action(*it)).collect();
            signals.iter().for_each(|signal| system::set_handler(*signal, Some(defer)));
        }
        *count += 1;
        SignalDelay(())
    }

    pub fn has_signal(&self) -> bool {
        DEFERRED.load(SeqCst) != 0
    }
}

impl Drop for SignalDelay {
    fn drop(&mut self) {
        let (count, signals) = &mut *DELAYS.lock();
        *count -= 1;
        if *count > 0 {
            return;
        }
        signals.iter().for_each(|signal| system::set_handler(*signal, None));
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
