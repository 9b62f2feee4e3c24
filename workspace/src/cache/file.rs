//! One cache on the disk: the hash of the settings, the length and checksum of each part, and the parts.
//!
//! A file is never changed, only replaced, so a process that has it open can read the rest later.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use wikic_compiler::{Cache, CacheParts, ReadPart};
use xxhash_rust::xxh3::xxh3_64;

use super::folder::MAX_BYTES;

const HEADER_BYTES: usize = 4 * 16;

pub(crate) struct Found {
    pub settings: u128,
    pub cache: Cache,
}

#[derive(Clone, Copy)]
struct Part {
    start: u64,
    length: u64,
    checksum: u64,
}

impl Found {
    pub(super) fn read(place: PathBuf) -> io::Result<Found> {
        let (mut file, mut header) = (File::open(&place)?, [[0; 16]; 4]);
        file.read_exact(header.as_flattened_mut())?;
        let [settings, parts @ ..] = header.map(u128::from_le_bytes);
        let mut end = HEADER_BYTES as u64;
        let [index, heads, links] = parts.map(|part| {
            let (start, length) = (end, (part >> 64) as u64);
            end = start.saturating_add(length);
            Part { start, length, checksum: part as u64 }
        });
        let metadata = file.metadata()?;
        if end != metadata.len() || end > MAX_BYTES {
            return Err(damaged());
        }
        let index = index.read(&mut file)?;
        mark_as_used(&place, metadata.modified()?);

        let open = Arc::new((Mutex::new(file), place));
        let later = |part: Part| -> ReadPart {
            let open = open.clone();
            Box::new(move || {
                let read = part.read(&mut open.0.lock());
                read.inspect_err(|_| _ = fs::remove_file(&open.1)).unwrap_or_default()
            })
        };
        Ok(Found { settings, cache: Cache::new(index, later(heads), later(links)) })
    }
}

impl Part {
    fn read(self, file: &mut File) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.length as usize);
        file.seek(SeekFrom::Start(self.start))?;
        file.take(self.length).read_to_end(&mut bytes)?;
        if xxh3_64(&bytes) == self.checksum { Ok(bytes) } else { Err(damaged()) }
    }
}

/// Does not sync: a file that a crash has cut short fails its checksum.
pub(super) fn write(
    folder: &Path,
    name: &str,
    settings: u128,
    parts: &CacheParts,
) -> io::Result<()> {
    let parts = [&parts.index, &parts.heads, &parts.links];
    if parts.iter().map(|it| it.len() as u64).sum::<u64>() >= MAX_BYTES {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let mut file = tempfile::Builder::new().prefix(name).tempfile_in(folder)?;
    file.write_all(&settings.to_le_bytes())?;
    for part in parts {
        file.write_all(&((part.len() as u128) << 64 | u128::from(xxh3_64(part))).to_le_bytes())?;
    }
    parts.iter().try_for_each(|part| file.write_all(part))?;
    // On Windows, `persist` would fail while another process has the old file open.
    fs::rename(file.path(), folder.join(name))
}

/// The files that were used longest ago are the first to be deleted.
fn mark_as_used(place: &Path, modified: SystemTime) {
    if modified.elapsed().is_ok_and(|age| age > Duration::from_hours(1)) {
        let _ = File::options()
            .write(true)
            .open(place)
            .and_then(|it| it.set_modified(SystemTime::now()));
    }
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "it is damaged")
}
