//! Segments on disk. Nothing here can fail a search: what cannot be read is indexed again.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::segment::Segment;

const EXTENSION: &str = "segment";
const TEMPORARY_PREFIX: &str = "unfinished-";

/// A folder of segment files, each named by its checksum and never changed.
pub(crate) struct Cache {
    folder: PathBuf,
    pub(crate) is_writable: bool,
}

impl Cache {
    pub(crate) fn new(folder: &Path, is_writable: bool) -> Cache {
        Cache { folder: folder.to_owned(), is_writable }
    }

    /// Every valid segment with its file, largest first. Damaged files are removed.
    pub(crate) fn load(&self) -> Vec<(Segment, PathBuf)> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut files = Vec::new();
        for entry in entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file())) {
            let file = entry.path();
            if file.extension().is_some_and(|extension| extension == EXTENSION) {
                files.push(file);
            } else if is_abandoned(&entry) {
                self.remove(&file);
            }
        }
        files.sort();
        let mut segments: Vec<_> =
            files.into_par_iter().filter_map(|file| Some((self.read(&file)?, file))).collect();
        segments.sort_by_key(|(segment, _)| std::cmp::Reverse(segment.table.documents.len()));
        segments
    }

    /// Does not sync: a file that a crash has truncated fails its checksum.
    pub(crate) fn save(&self, segment: &Segment) -> io::Result<PathBuf> {
        let bytes = segment.to_bytes().ok_or(io::ErrorKind::InvalidData)?;

        let mut temporary =
            tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempfile_in(&self.folder)?;
        temporary.write_all(&bytes)?;
        let file = self.file_for(&bytes);
        // On Windows, `persist` would fail while another process has the file open.
        fs::rename(temporary.path(), &file)?;
        Ok(file)
    }

    /// Safe while other processes use the segment, since they hold it in memory.
    pub(crate) fn remove(&self, file: &Path) {
        if self.is_writable
            && let Err(error) = fs::remove_file(file)
        {
            tracing::debug!(%error, file = %file.display(), "cannot remove a search segment");
        }
    }

    fn read(&self, file: &Path) -> Option<Segment> {
        let bytes = fs::read(file).ok()?;
        let segment =
            if self.file_for(&bytes) == file { Segment::from_bytes(&bytes) } else { None };
        if segment.is_none() {
            self.remove(file);
        }
        segment
    }

    fn file_for(&self, bytes: &[u8]) -> PathBuf {
        self.folder.join(format!("{:016x}.{EXTENSION}", xxh3_64(bytes)))
    }
}

/// Whether this is a temporary file whose writer must have died.
fn is_abandoned(entry: &fs::DirEntry) -> bool {
    let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
    entry.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX)
        && age().is_some_and(|age| age > Duration::from_secs(3600))
}
