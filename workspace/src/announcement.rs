//! How a running server makes its address known to the workspace's other processes.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::net::SocketAddr;
use std::time::Duration;

use crate::disk::{below, is_locked};
use crate::state::Layout;

const ADDRESS_FILE: &str = "cache/server";

/// Apart from the address, since on Windows a locked file cannot be read.
const LOCK_FILE: &str = "cache/server.lock";

/// The address holds while this lives, so that a killed server leaves no dead links.
pub struct Announcement {
    _lock: File,
}

/// Has every process of this workspace link to the server on this machine's `address`. Gives
/// `None` if another server has done so first.
pub fn announce(layout: &Layout, address: SocketAddr) -> io::Result<Option<Announcement>> {
    let lock = layout.open_local_file(LOCK_FILE, File::options().write(true))?;
    // Whoever asks if a server runs holds the lock for an instant.
    for _ in 0..5 {
        match lock.try_lock() {
            Ok(()) => {
                let mut file = layout.open_local_file(ADDRESS_FILE, File::options().write(true))?;
                file.set_len(0)?;
                file.write_all(address.to_string().as_bytes())?;
                return Ok(Some(Announcement { _lock: lock }));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(5)),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Ok(None)
}

pub fn running_server(layout: &Layout) -> Option<String> {
    let [lock, file] = [LOCK_FILE, ADDRESS_FILE].map(|name| below(layout.local(), name));
    if !is_locked(&lock) || !file.is_file() {
        return None;
    }
    let address: SocketAddr = fs::read_to_string(file).ok()?.parse().ok()?;
    Some(format!("http://{address}"))
}
