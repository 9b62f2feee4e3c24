//! Keeping the compiler's cache from one run to the next. Any fault here costs only time.
//!
//! It lies in the user's cache folder, so that a check creates nothing in a workspace, and a cloned
//! repository cannot bring one.

mod file;
mod folder;
mod stamps;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use file::Found;
pub(crate) use stamps::stamps;
use wikic_compiler::CacheParts;
use xxhash_rust::xxh3::xxh3_64;

static IS_ON: AtomicBool = AtomicBool::new(false);

/// Has every workspace that this process opens use the cache.
pub fn turn_on() {
    IS_ON.store(true, Ordering::Relaxed);
}

/// Deletes every cache of a workspace, whichever program wrote it.
pub fn forget(root: &Path) -> io::Result<()> {
    let files = folder::place().map(|it| folder::files_in(&it)).unwrap_or_default();
    let prefix = prefix(root);
    let own = files.iter().filter(|it| it.file_name().to_string_lossy().starts_with(&prefix));
    own.map(|it| std::fs::remove_file(it.path()))
        .find(|removed| removed.as_ref().is_err_and(|it| it.kind() != io::ErrorKind::NotFound))
        .unwrap_or(Ok(()))
}

/// The place of one workspace's cache.
pub(crate) struct CacheFile {
    folder: PathBuf,
    name: String,
}

impl CacheFile {
    /// Each program, and each set of `denied` rules, has its own, so that a hook and an editor do not
    /// replace each other's. `None` if there is to be none.
    pub fn of(root: &Path, denied: &[String]) -> Option<CacheFile> {
        if !IS_ON.load(Ordering::Relaxed) {
            return None;
        }
        let program = stamps::of_program().ok()?;
        let folder = folder::open(root)
            .inspect_err(|error| tracing::debug!(%error, "the cache folder is not used"))
            .ok()?;
        // Which files can be read depends on the groups, and no stamp tells of those.
        #[cfg(unix)]
        let program = format!("{program} {:?}", crate::system::group_ids());
        let variant = xxh3_64(format!("{program} {denied:?}").as_bytes());
        Some(CacheFile { folder, name: format!("{}{variant:016x}", prefix(root)) })
    }

    pub fn read(&self) -> Option<Found> {
        Found::read(self.folder.join(&self.name))
            .inspect_err(|error| tracing::debug!(%error, "there is no cache to start from"))
            .ok()
    }

    pub fn write(&self, settings: u128, parts: &CacheParts) {
        match file::write(&self.folder, &self.name, settings, parts) {
            Ok(()) => tracing::debug!("the cache is written"),
            Err(error) => tracing::debug!(%error, "the cache cannot be written"),
        }
        folder::trim(&self.folder);
    }
}

fn prefix(root: &Path) -> String {
    format!("{:016x}-", xxh3_64(root.as_os_str().as_encoded_bytes()))
}
