//! Telling that a file has not changed, without reading it.

use std::io;
use std::sync::Arc;

use wikic_compiler::Stamp;

use crate::state::Layout;

/// Tells this program from any other, also from another build of the same version.
pub(super) fn of_program() -> io::Result<String> {
    let found = std::env::current_exe()?.metadata()?;
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&found);
    #[cfg(not(unix))]
    let inode = found.created().ok();
    Ok(format!("{} {} {:?} {inode:?}", env!("CARGO_PKG_VERSION"), found.len(), found.modified()?))
}

/// Each path with its stamp, if that can be trusted. They have to be taken before the files are read.
#[cfg(unix)]
pub(crate) fn stamps(layout: &Layout, files: Vec<Arc<str>>) -> Vec<(Arc<str>, Option<Stamp>)> {
    use rayon::prelude::*;
    use rustix::fs::{AtFlags, statat};
    use wikic_compiler::paths;

    // Not `clock::now`, which `WIKIC_NOW` can set.
    let now = jiff::Timestamp::now().as_nanosecond();
    let in_one_folder = |files: &[Arc<str>]| {
        let folder = std::fs::File::open(layout.absolute(paths::folder_of(&files[0]))).ok();
        let stamp = |path: &Arc<str>| {
            let folder = folder.as_ref().filter(|_| paths::is_document(path))?;
            trusted(&statat(folder, paths::file_name(path), AtFlags::empty()).ok()?, now)
        };
        Vec::from_iter(files.iter().map(stamp))
    };
    let stamps: Vec<_> = (files.par_chunks(1024))
        .flat_map_iter(|some| some.chunk_by(|a, b| paths::folder_of(a) == paths::folder_of(b)))
        .flat_map_iter(in_one_folder)
        .collect();
    files.into_iter().zip(stamps).collect()
}

/// Windows gives a file's time of change only to those who open it, so each file is read and hashed.
#[cfg(not(unix))]
pub(crate) fn stamps(_: &Layout, files: Vec<Arc<str>>) -> Vec<(Arc<str>, Option<Stamp>)> {
    files.into_iter().map(|path| (path, None)).collect()
}

/// The time of change is what no program can set back. A file that has changed within the last ticks
/// of the clock could change again and keep it.
#[cfg(unix)]
fn trusted(found: &rustix::fs::Stat, now: i128) -> Option<Stamp> {
    const SECOND: i128 = 1_000_000_000;
    const TOO_RECENT: i128 = SECOND / 20;
    let changed = i128::from(found.st_ctime) * SECOND + i128::from(found.st_ctime_nsec);
    let modified = i128::from(found.st_mtime) * SECOND + i128::from(found.st_mtime_nsec);
    // FAT, exFAT and SFTP have such times, and no real time of change.
    let is_coarse = changed % (SECOND / 100) == 0;
    if is_coarse || changed > now - TOO_RECENT {
        return None;
    }
    let fields =
        [changed, modified, found.st_size.into(), found.st_ino.into(), found.st_dev.into()];
    Some(xxhash_rust::xxh3::xxh3_64(fields.map(i128::to_le_bytes).as_flattened()))
}
