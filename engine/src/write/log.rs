//! How processes tell each other what they wrote, sooner and more surely than a watcher does.
//!
//! `.wikic/cache/writes` has a random first line, then one line of paths for each write. A reader
//! that finds another first line has lost its place, and reads the whole workspace again.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use crate::state::{open_state_file, random_hex};
use crate::workspace::absolute;

const FILE: &str = "cache/writes";
const LONGEST: u64 = 4 << 20;

pub(crate) struct WriteLog {
    root: PathBuf,
    /// The first line, and the offset up to which the log has been taken in.
    place: Mutex<Option<(String, u64)>>,
}

impl WriteLog {
    /// Starts at the log's end, so make it before the workspace is read.
    pub fn new(root: &Path) -> WriteLog {
        let log = WriteLog { root: root.to_owned(), place: Mutex::default() };
        *log.place.lock() = log
            .open()
            .and_then(|(first, file)| Some((first, file.get_ref().metadata().ok()?.len())));
        log
    }

    /// Calls `refresh` with the paths written since the last call. Other threads wait for it, so
    /// none of them reads ahead of a write that has been seen.
    pub fn take_in(&self, refresh: impl FnOnce(&[String])) {
        let mut place = self.place.lock();
        let Some((first, mut file)) = self.open() else { return };
        let mut paths = Vec::new();
        let mut offset = first.len() as u64;
        match &*place {
            Some((known, known_offset)) if *known == first => offset = *known_offset,
            Some(_) => paths.push(String::new()),
            None => {}
        }
        let mut line = String::new();
        let _ = file.seek(SeekFrom::Start(offset));
        while file.read_line(&mut line).is_ok() && line.ends_with('\n') {
            paths.extend(
                serde_json::from_str::<Vec<String>>(&line).unwrap_or_else(|_| vec![String::new()]),
            );
            offset += line.len() as u64;
            line.clear();
        }
        if !paths.is_empty() {
            refresh(&paths);
        }
        *place = Some((first, offset));
    }

    /// The caller holds the write lock. If this fails, the others still have their watchers.
    pub fn append(&self, paths: &[String]) {
        if !paths.is_empty()
            && let Err(error) = self.try_append(paths)
        {
            tracing::debug!(%error, "cannot add to the log of writes");
        }
    }

    fn try_append(&self, paths: &[String]) -> io::Result<()> {
        let mut file = open_state_file(&self.root, FILE, File::options().write(true))?;
        let mut lines = serde_json::to_string(paths)? + "\n";
        if !(1..LONGEST).contains(&file.seek(SeekFrom::End(0))?) {
            file.set_len(0)?;
            file.rewind()?;
            lines = format!("{}\n{lines}", random_hex(16));
        }
        file.write_all(lines.as_bytes())
    }

    fn open(&self) -> Option<(String, BufReader<File>)> {
        let path = absolute(&self.root, &format!(".wikic/{FILE}"));
        let mut file = BufReader::new(File::open(Some(path).filter(|it| it.is_file())?).ok()?);
        let mut first = String::new();
        file.read_line(&mut first).ok()?;
        first.ends_with('\n').then_some((first, file))
    }
}
