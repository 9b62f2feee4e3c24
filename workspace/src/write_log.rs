//! How processes tell each other what they wrote, sooner and more surely than a watcher does.
//!
//! `cache/writes` in local state has a random first line, then one line of paths for each write. A reader
//! that finds another first line, any damage or no log has lost its place, and reads the whole workspace again.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};

use parking_lot::Mutex;

use crate::disk::below;
use crate::ids::random_hex;
use crate::state::Layout;

const FILE: &str = "cache/writes";
const LONGEST: u64 = 4 << 20;

pub struct WriteLog {
    /// The first line, and the offset up to which the log has been taken in.
    place: Mutex<Option<(Vec<u8>, u64)>>,
}

impl WriteLog {
    /// Starts at the log's end, so make it before the workspace is read.
    pub fn new(layout: &Layout) -> WriteLog {
        let end = Self::open(layout)
            .and_then(|(first, file)| Some((first, file.get_ref().metadata().ok()?.len())));
        WriteLog { place: Mutex::new(end) }
    }

    /// Calls `refresh` with the paths written since the last call. Other threads wait for it, so
    /// none of them reads ahead of a write that has been seen.
    pub fn take_in(&self, layout: &Layout, refresh: impl FnOnce(&[String])) {
        let mut place = self.place.lock();
        let Some((first, mut file)) = Self::open(layout) else {
            if place.take().is_some() {
                refresh(&[String::new()]);
            }
            return;
        };
        let mut paths = Vec::new();
        let mut offset = first.len() as u64;
        let length = file.get_ref().metadata().map_or(0, |it| it.len());
        match &*place {
            Some((known, known_offset)) if *known == first && *known_offset <= length => {
                offset = *known_offset
            }
            None if first.trim_ascii_end().iter().all(u8::is_ascii_hexdigit) => {}
            _ => paths.push(String::new()),
        }
        let mut line = Vec::new();
        let _ = file.seek(SeekFrom::Start(offset));
        while file.read_until(b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
            paths.extend(
                serde_json::from_slice::<Vec<String>>(&line)
                    .unwrap_or_else(|_| vec![String::new()]),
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
    pub fn append(layout: &Layout, paths: &[String]) {
        if !paths.is_empty()
            && let Err(error) = Self::try_append(layout, paths)
        {
            tracing::debug!(%error, "cannot add to the log of writes");
        }
    }

    /// Takes every name out of the log. Its readers read the whole workspace again.
    pub fn forget(layout: &Layout) -> io::Result<()> {
        match std::fs::remove_file(below(layout.local(), FILE)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed.map(|()| Self::append(layout, &[String::new()])),
        }
    }

    fn try_append(layout: &Layout, paths: &[String]) -> io::Result<()> {
        let mut file = layout.open_local_file(FILE, File::options().write(true))?;
        let mut lines = serde_json::to_string(paths)? + "\n";
        if !(1..LONGEST).contains(&file.seek(SeekFrom::End(0))?) {
            file.set_len(0)?;
            file.rewind()?;
            lines = format!("{}\n{lines}", random_hex(16));
        }
        file.write_all(lines.as_bytes())
    }

    fn open(layout: &Layout) -> Option<(Vec<u8>, BufReader<File>)> {
        let path = below(layout.local(), FILE);
        let mut file = BufReader::new(File::open(Some(path).filter(|it| it.is_file())?).ok()?);
        let mut first = Vec::new();
        file.read_until(b'\n', &mut first).ok()?;
        first.ends_with(b"\n").then_some((first, file))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_damage_hides_the_next_write() {
        let damages: [fn(Vec<u8>) -> Vec<u8>; 4] = [
            |_| Vec::new(),
            |log| log[..log.len() - 20].into(),
            |_| b"\xff\n\xfe".into(),
            |log| [&log[..], b"\xff\n"].concat(),
        ];
        for damage in damages {
            let root = tempfile::tempdir().unwrap();
            let layout = Layout::find(root.path());
            WriteLog::append(&layout, &["a note with a long name.md".into()]);
            let (reader, file) = (WriteLog::new(&layout), layout.local().join(FILE));
            std::fs::write(&file, damage(std::fs::read(&file).unwrap())).unwrap();
            WriteLog::append(&layout, &["b.md".into()]);
            let mut refreshed = Vec::new();
            reader.take_in(&layout, |paths| refreshed = paths.to_vec());
            assert!(refreshed.contains(&String::new()), "{refreshed:?}");
        }
    }

    #[test]
    fn losing_the_cache_hides_no_write_before_or_after() {
        let root = tempfile::tempdir().unwrap();
        let layout = Layout::find(root.path());
        let cache = layout.local().join("cache");
        WriteLog::append(&layout, &["a.md".into()]);
        let reader = WriteLog::new(&layout);
        let taken_in = || {
            let mut refreshed = Vec::new();
            reader.take_in(&layout, |paths| refreshed = paths.to_vec());
            refreshed
        };
        WriteLog::append(&layout, &["b.md".into()]);
        std::fs::remove_dir_all(&cache).unwrap();
        std::fs::write(&cache, "a file in the way").unwrap();
        assert_eq!(taken_in(), [""]);
        assert!(taken_in().is_empty());
        WriteLog::append(&layout, &["c.md".into()]);
        assert_eq!(taken_in(), ["c.md"]);
    }
}
