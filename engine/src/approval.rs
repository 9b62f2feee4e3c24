//! Where a person goes to decide, and how a running server makes its address known.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::time::Duration;

use crate::Engine;
use crate::state::{Layout, below};

/// The port that the servers take unless they are told otherwise.
pub const DEFAULT_PORT: u16 = 7717;
const ADDRESS_FILE: &str = "cache/server";
/// Apart from the address, since on Windows a locked file cannot be read.
const LOCK_FILE: &str = "cache/server.lock";

/// The address holds while this lives, so that a killed server leaves no dead links.
pub struct Announcement {
    _lock: File,
}

impl Engine {
    /// Has every process of this workspace link to the server on this machine's `address`. Gives
    /// nothing if another server has done so first.
    pub fn announce(&self, address: std::net::SocketAddr) -> io::Result<Option<Announcement>> {
        let layout = self.layout();
        let lock = layout.open_local_file(LOCK_FILE, File::options().write(true))?;
        // Whoever asks if a server runs holds the lock for an instant.
        for _ in 0..5 {
            match lock.try_lock() {
                Ok(()) => {
                    let mut file =
                        layout.open_local_file(ADDRESS_FILE, File::options().write(true))?;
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
}

pub(crate) fn running_server(layout: &Layout) -> Option<String> {
    let path = |name| Some(below(layout.local(), name)).filter(|it| it.is_file());
    let lock = File::open(path(LOCK_FILE)?).ok()?;
    if !matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)) {
        return None;
    }
    let address: std::net::SocketAddr =
        fs::read_to_string(path(ADDRESS_FILE)?).ok()?.parse().ok()?;
    Some(format!("http://{address}"))
}

/// The path of a change's page, or with no id that of the inbox.
pub fn change_route(id: Option<&str>) -> String {
    id.map_or("/review".into(), |id| format!("/review/changes/{id}"))
}

pub fn entity_route(id: &str) -> String {
    use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    format!("/review/entities/{}", utf8_percent_encode(id, RESERVED))
}
