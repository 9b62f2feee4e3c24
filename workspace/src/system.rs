//! The system calls that neither the standard library nor a crate offers safely: file leases, and a
//! signal handler that can be taken away again. All of wikic's `unsafe` is here.

#![allow(unsafe_code)]

use std::ffi::c_int;

/// Sets, changes or gives up the lease on a file.
#[cfg(target_os = "linux")]
pub(crate) fn set_lease(file: &std::fs::File, kind: c_int) -> std::io::Result<()> {
    const F_SETSIG: c_int = 10;
    let descriptor = std::os::fd::AsRawFd::as_raw_fd(file);
    // Whoever opens the file sends the holder a signal. The usual one would end the process, and
    // this one is ignored.
    for (command, argument) in [(F_SETSIG, libc::SIGURG), (libc::F_SETLEASE, kind)] {
        // SAFETY: the descriptor is open, and both commands take an integer.
        if unsafe { libc::fcntl(descriptor, command, argument) } == -1 {
            return Err(std::io::Error::last_os_error());
        }
    }
    Ok(())
}

/// Whether the signal is neither ignored, as under `nohup`, nor handled, as by a server.
#[cfg(unix)]
pub(crate) fn has_default_action(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_DFL
    }
}

#[cfg(not(unix))]
pub(crate) fn has_default_action(_: c_int) -> bool {
    true
}

/// `None` is the default action. A handler may only use atomics and the functions of this module.
pub(crate) fn set_handler(signal: c_int, handler: Option<extern "C" fn(c_int)>) {
    let handler = handler.map_or(libc::SIG_DFL, |it| it as libc::sighandler_t);
    // SAFETY: the handler is a function of the right type, which lives as long as the process.
    unsafe { libc::signal(signal, handler) };
}

pub(crate) fn raise(signal: c_int) {
    // SAFETY: it takes no pointer.
    unsafe { libc::raise(signal) };
}
