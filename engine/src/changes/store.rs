//! Where change records are kept, and listing them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::{Change, FORMAT};
use crate::workspace::absolute;

const HISTORY: &str = ".wikic/history";
/// Outside git: the whole record of a change whose undo text holds a credential.
const WITHHELD: &str = ".wikic/private/.withheld";

/// The files that record a change, each with its bytes.
pub(crate) fn files_of(change: &Change) -> Vec<(String, Vec<u8>)> {
    let bytes = |change: &Change| {
        (serde_json::to_string_pretty(change).unwrap_or_default() + "\n").into_bytes()
    };
    let mut shared = change.clone();
    let withheld = shared
        .files
        .iter_mut()
        .filter_map(|file| file.undo.take_if(|undo| undo.holds_secret()))
        .count();
    let id = &change.id;
    let whole = (withheld > 0).then(|| (format!("{WITHHELD}/{id}.json"), bytes(change)));
    let month = format!("{}-{}", &id[..4], &id[4..6]);
    whole.into_iter().chain([(format!("{HISTORY}/{month}/{id}.json"), bytes(&shared))]).collect()
}

/// A record without its undo texts, or why its file cannot be read.
pub(crate) type Entry = Result<Arc<Change>, Damage>;

#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Damage {
    path: String,
    cause: String,
}

/// The records that have been asked for so far. Start-up reads none.
#[derive(Default)]
pub(crate) struct ChangeIndex(Mutex<BTreeMap<String, Folder>>);

#[derive(Default)]
struct Folder {
    /// Its time stamp when it was listed, if that was long enough ago to be sure of.
    listed_at: Option<SystemTime>,
    /// By file name. A settled record is never edited, so a known name is not read again.
    records: BTreeMap<String, Entry>,
}

impl ChangeIndex {
    /// Every record, the newest first.
    pub fn entries(&self, root: &Path) -> Vec<Entry> {
        let mut folders = self.0.lock();
        let months = names_in(&absolute(root, HISTORY));
        folders.retain(|month, _| months.contains(month));
        for month in months {
            let path = format!("{HISTORY}/{month}");
            folders.entry(month).or_default().update(root, &path);
        }
        folders.values().flat_map(|folder| folder.records.values()).rev().cloned().collect()
    }
}

impl Folder {
    fn update(&mut self, root: &Path, path: &str) {
        let folder = absolute(root, path);
        let stamp = folder.metadata().and_then(|it| it.modified()).ok();
        if stamp.is_some() && stamp == self.listed_at {
            return;
        }
        let mut known = std::mem::take(&mut self.records);
        let names = names_in(&folder).into_iter().filter(|name| name.ends_with(".json"));
        let names =
            Vec::from_iter(names.map(|name| (known.remove(&name).filter(Result::is_ok), name)));
        let read = |(entry, name): (Option<Entry>, String)| {
            let entry = entry.unwrap_or_else(|| read_entry(root, &format!("{path}/{name}")));
            (name, entry)
        };
        self.records = names.into_par_iter().map(read).collect();
        // A change within the same tick of a coarse clock would leave the stamp as it is.
        let is_settled = |stamp: &SystemTime| stamp.elapsed().is_ok_and(|age| age.as_secs() > 2);
        self.listed_at =
            stamp.filter(is_settled).filter(|_| self.records.values().all(Result::is_ok));
    }
}

fn read_entry(root: &Path, path: &str) -> Entry {
    let mut change = read(root, path).map_err(|cause| Damage { path: path.into(), cause })?;
    change.files.iter_mut().for_each(|file| file.undo = None);
    Ok(Arc::new(change))
}

fn read(root: &Path, path: &str) -> Result<Change, String> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: u32,
    }
    let file =
        Some(absolute(root, path)).filter(|it| it.is_file()).ok_or("it is not a regular file")?;
    let bytes = fs::read(file).map_err(|error| crate::workspace::cause(&error))?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let change = serde_json::from_slice::<Change>(bytes);
    let format = change
        .as_ref()
        .map(|it| it.format)
        .ok()
        .or_else(|| Some(serde_json::from_slice::<Header>(bytes).ok()?.format));
    match format {
        Some(format) if format > FORMAT => {
            Err(format!("it has format {format}, which needs a newer wikic"))
        }
        _ => change.map_err(|error| format!("it is damaged at line {}", error.line())),
    }
}

fn names_in(folder: &Path) -> std::collections::BTreeSet<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}
