//! The system calls that neither the standard library nor a crate offers safely: file leases, a
//! rename on Windows that replaces nothing, and a signal handler that can be taken away again.
//! All of wikic's `unsafe` is here.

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

/// Keeps the file's attributes, such as read-only and hidden, which `tempfile`'s rename resets.
#[cfg(windows)]
pub(crate) fn rename_to_new(from: &std::path::Path, to: &std::path::Path) -> std::io::Result<()> {
    use std::io::{Error, ErrorKind, Result};
    use std::os::windows::ffi::OsStrExt;

    use windows_sys::Win32::Storage::FileSystem::MoveFileExW;

    // A canonical path has the prefix that lifts the limit of 260 characters.
    let wide = |path: &std::path::Path| -> Result<Vec<u16>> {
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::InvalidInput)?;
        let units = Vec::from_iter(folder.canonicalize()?.join(name).as_os_str().encode_wide());
        if units.contains(&0) {
            return Err(ErrorKind::InvalidInput.into());
        }
        Ok([units, vec![0]].concat())
    };
    let (from, to) = (wide(from)?, wide(to)?);
    // SAFETY: both strings end with a zero, and outlive the call.
    if unsafe { MoveFileExW(from.as_ptr(), to.as_ptr(), 0) } == 0 {
        return Err(Error::last_os_error());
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

#[cfg(unix)]
pub(crate) fn user_id() -> u32 {
    // SAFETY: it takes no argument, and cannot fail.
    unsafe { libc::geteuid() }
}

/// The groups whose files this process may read.
#[cfg(unix)]
pub(crate) fn group_ids() -> Vec<libc::gid_t> {
    let mut groups = vec![0; 1024];
    // SAFETY: the buffer has the length that is given, and `getegid` takes no argument.
    let (count, own) = unsafe { (libc::getgroups(1024, groups.as_mut_ptr()), libc::getegid()) };
    groups.truncate(usize::try_from(count).unwrap_or(0));
    groups.push(own);
    groups
}
