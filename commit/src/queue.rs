//! Commits are made one at a time and in the order of their writes, while later writes go on.
//!
//! A place in the queue is a locked file, named after its change. The system frees it when its
//! process ends, however that happens.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use wikic_workspace::disk::is_locked;
use wikic_workspace::state::Layout;

const FOLDER: &str = "cache/commits";
/// How long the queue may stand still. It ends the wait for a hook that is waiting for us.
pub(super) const PATIENCE: Duration = Duration::from_secs(15);
const RETRY_INTERVAL: Duration = Duration::from_millis(5);

pub struct Place {
    path: PathBuf,
    /// Those that were there first, the oldest first.
    ahead: Vec<PathBuf>,
    _lock: File,
}

impl Place {
    /// The caller holds the write lock.
    pub fn take(layout: &Layout, change_id: &str) -> io::Result<Place> {
        let folder = layout.create_local_folder(FOLDER)?;
        let mut ahead = Vec::from_iter(fs::read_dir(&folder)?.flatten().map(|it| it.path()));
        ahead.sort();
        let name = format!("{FOLDER}/{change_id}");
        let lock = layout.open_local_file(&name, File::options().write(true))?;
        lock.lock()?;
        Ok(Place { path: folder.join(change_id), ahead, _lock: lock })
    }

    /// False if an earlier commit takes too long.
    pub(super) fn wait_for_turn(&self) -> bool {
        self.ahead.iter().all(|earlier| {
            let deadline = Instant::now() + PATIENCE;
            while is_locked(earlier) {
                if Instant::now() > deadline {
                    return false;
                }
                std::thread::sleep(RETRY_INTERVAL);
            }
            let _ = fs::remove_file(earlier);
            true
        })
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
