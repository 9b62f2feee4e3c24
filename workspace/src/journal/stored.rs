//! The journal as it lies on disk.
//!
//! Beside the plan, `texts` holds each text that the steps name by its hash, one after the other.
//! Format 1 had a file for each instead, `<step>.old` and `<step>.new`, and not always both.

use std::fs;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::failure::{Stuck, in_journal};
use super::files::{FOLDER, checkpoint};
use super::step::Step;
use crate::ids::ContentHash;
use crate::state::Layout;
use crate::{disk, sharing};

pub(crate) const FOLDER_OF_FORMAT_1: &str = ".wikic/journal";

const FORMAT: u32 = 2;
const PLAN: &str = "plan.json";
const UNDO: &str = "undo.json";
const TEXTS: &str = "texts";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Journal {
    format: u32,
    /// Those that the steps create, outermost first.
    pub new_folders: Vec<String>,
    pub steps: Vec<Step>,
    #[serde(default)]
    text_lengths: Vec<usize>,
    /// By their hashes.
    #[serde(skip)]
    texts: IndexMap<String, Vec<u8>>,
    /// Whether the writer had turned back.
    #[serde(skip)]
    pub is_undoing: bool,
}

pub fn is_pending(layout: &Layout) -> bool {
    [FOLDER, FOLDER_OF_FORMAT_1].iter().any(|it| has_plan(&layout.absolute(it)))
}

pub(crate) fn has_plan(folder: &Path) -> bool {
    plan_file(folder).is_some()
}

pub(super) fn folder(layout: &Layout) -> PathBuf {
    layout.absolute(FOLDER)
}

impl Journal {
    pub fn new() -> Journal {
        Journal { format: FORMAT, ..Journal::default() }
    }

    /// Gives its hash.
    pub fn add_text(&mut self, text: Vec<u8>) -> String {
        let (hash, length) = (ContentHash::of_bytes(&text).to_string(), text.len());
        if self.texts.insert(hash.clone(), text).is_none() {
            self.text_lengths.push(length);
        }
        hash
    }

    pub fn text(&self, hash: &str) -> Option<&[u8]> {
        self.texts.get(hash).map(Vec::as_slice)
    }

    /// Whether a file's bytes, or its absence, are what a step names.
    pub fn matches(&self, hash: Option<&str>, found: Option<&[u8]>) -> bool {
        let (Some(hash), Some(found)) = (hash, found) else {
            return hash.is_none() && found.is_none();
        };
        self.text(hash).map_or_else(|| ContentHash::of_bytes(found) == hash, |text| text == found)
    }

    /// Commits to the plan. False if the disk cannot sync. A failure leaves nothing behind.
    pub fn stage(&self, layout: &Layout) -> io::Result<bool> {
        let folder = layout.create_local_folder("journal")?;
        let commit = || {
            let (draft, plan) = (folder.join("draft.json"), serde_json::to_vec_pretty(self)?);
            let (are_texts_synced, is_plan_synced) = rayon::join(
                || write_synced(&folder.join(TEXTS), self.texts.values()),
                || write_synced(&draft, [&plan]),
            );
            let is_synced = are_texts_synced? & is_plan_synced?;
            checkpoint()?;
            sharing::rename(&draft, &folder.join(PLAN))?;
            Ok(disk::sync_folder(&folder) && is_synced)
        };
        commit().inspect_err(|_| _ = clear(layout))
    }

    /// `None` if no write is pending.
    pub fn read(layout: &Layout) -> Result<Option<Journal>, Stuck> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let folder = folder(layout);
        let Some(file) = plan_file(&folder) else { return Ok(None) };
        let bytes = fs::read(&file).map_err(in_journal)?;
        let header: Header = serde_json::from_slice(&bytes).map_err(|_| Stuck::Damaged)?;
        if header.format > FORMAT {
            return Err(Stuck::Newer);
        }
        let mut journal: Journal = serde_json::from_slice(&bytes).map_err(|_| Stuck::Damaged)?;
        journal.is_undoing = file.ends_with(UNDO);
        // A text that is damaged has another hash, so that no step finds it.
        for text in journal.read_texts(&folder).map_err(in_journal)? {
            journal.add_text(text);
        }
        Ok(Some(journal))
    }

    pub fn is_of_format_1(&self) -> bool {
        self.format == 1
    }

    fn read_texts(&self, folder: &Path) -> io::Result<Vec<Vec<u8>>> {
        let read = |name: &str| match folder.join(name) {
            file if disk::is_regular(&file) => Some(fs::read(file)),
            _ => None,
        };
        if self.is_of_format_1() {
            let names =
                (0..self.steps.len()).flat_map(|it| [format!("{it}.old"), format!("{it}.new")]);
            return names.filter_map(|name| read(&name)).collect();
        }
        let all = read(TEXTS).transpose()?.unwrap_or_default();
        let mut rest = all.as_slice();
        Ok(self.text_lengths.iter().map_while(|it| Some(rest.split_off(..*it)?.to_vec())).collect())
    }
}

/// From here on the plan can only go backwards.
pub(super) fn turn_back(layout: &Layout) -> io::Result<()> {
    let folder = folder(layout);
    if disk::exists(&folder.join(PLAN)) {
        sharing::rename(&folder.join(PLAN), &folder.join(UNDO))?;
        disk::sync_folder(&folder);
    }
    Ok(())
}

/// The plan goes first: without it, whatever else is there means nothing.
pub(super) fn clear(layout: &Layout) -> io::Result<()> {
    let folder = folder(layout);
    // What a symlink leads to is not ours to remove.
    if !disk::is_real_folder(&folder) {
        return Ok(());
    }
    if let Some(plan) = plan_file(&folder) {
        sharing::remove_file(&plan)?;
        // After a power cut, a plan that came back would be judged against later edits.
        disk::sync_folder(&folder);
    }
    fs::read_dir(folder)?.try_for_each(|entry| match sharing::remove_file(&entry?.path()) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    })
}

fn plan_file(folder: &Path) -> Option<PathBuf> {
    [PLAN, UNDO].iter().map(|name| folder.join(name)).find(|it| it.is_file())
}

fn write_synced<'a>(path: &Path, parts: impl IntoIterator<Item = &'a Vec<u8>>) -> io::Result<bool> {
    let file = disk::closed().write(true).create_new(true).open(path)?;
    disk::give_to_owner_of_folder(&file, path);
    let mut file = BufWriter::new(file);
    parts.into_iter().try_for_each(|part| file.write_all(part))?;
    disk::sync(&file.into_inner()?)
}
