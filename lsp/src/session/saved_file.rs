//! The file behind a buffer, and how far the buffer has kept up with it.
//!
//! No editor says which saved text a buffer started from, or whether it has reloaded. Both are told
//! from the texts that the buffer and the file go through.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use wikic_compiler::text::lines;
use wikic_compiler::{Content, MAX_FILE_BYTES};

/// More keystrokes than fall between a save and our hearing of it.
const REMEMBERED_TEXTS: usize = 256;
/// A save that the editor has announced, and not made within this time, has failed.
pub(crate) const SAVE_TIME: Duration = Duration::from_secs(5);

pub(super) struct SavedFile {
    presence: Presence,
    /// What the file holds now. `None` if that is not text.
    current: Option<Version>,
    /// What it held when the buffer last had all of it.
    base: Version,
    /// The hashes of the buffer's texts since then. A file with one of them was saved by the editor.
    own_texts: VecDeque<u64>,
    /// The merge that the editor was last asked to apply.
    offer: Option<Offer>,
    /// The file's time when the editor last opened or saved it.
    known_time: Option<SystemTime>,
    /// Whether the buffer has taken in an edit since then, by a merge that the editor knows nothing of.
    is_merged: bool,
    /// Set while the file has `known_time` only to let a save through.
    backdating: Option<Backdating>,
}

struct Backdating {
    true_time: SystemTime,
    since: Instant,
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Present,
    NeverSaved,
    Gone,
}

#[derive(Clone)]
struct Version {
    text: Arc<str>,
    hash: u64,
}

struct Offer {
    merged_hash: u64,
    file: Version,
}

impl SavedFile {
    pub fn open(path: &Path, buffer: &str, may_be_new: bool) -> SavedFile {
        let current = read(path);
        let presence = match exists(path) {
            true => Presence::Present,
            false if may_be_new => Presence::NeverSaved,
            false => Presence::Gone,
        };
        SavedFile {
            presence,
            base: current.clone().unwrap_or_else(|| Version::of("".into())),
            current,
            own_texts: VecDeque::from([hash_of_lines(buffer)]),
            offer: None,
            known_time: modified(path),
            is_merged: false,
            backdating: None,
        }
    }

    /// For a buffer that was opened with text from an earlier state of the file.
    pub fn set_base(&mut self, text: Arc<str>) {
        self.base = Version::of(text);
        self.known_time = None;
    }

    pub fn saved_text(&self) -> Option<&Arc<str>> {
        self.current.as_ref().map(|it| &it.text)
    }

    /// Whether it was moved or deleted, so that its buffer stands for no note.
    pub fn is_gone(&self) -> bool {
        self.presence == Presence::Gone
    }

    /// The text that the buffer started from and the file's, if the buffer lacks an edit of the file.
    pub fn missed_edit(&self) -> Option<[&Arc<str>; 2]> {
        let current = self.current.as_ref()?;
        if current.hash == self.base.hash { None } else { Some([&self.base.text, &current.text]) }
    }

    pub fn has_unsaved_text(&self) -> bool {
        self.own_texts.back() != Some(&self.base.hash)
    }

    pub fn reread(&mut self, path: &Path) {
        self.current = read(path);
        if exists(path) {
            self.presence = Presence::Present;
        } else if self.presence == Presence::Present {
            self.presence = Presence::Gone;
        }
        self.recognise_own_text();
    }

    pub fn on_edit(&mut self, buffer: &str) {
        let hash = hash_of_lines(buffer);
        if self.own_texts.len() == REMEMBERED_TEXTS {
            self.own_texts.pop_front();
        }
        self.own_texts.push_back(hash);
        // An editor may answer that it has applied an edit which it skipped, so only the text counts.
        if let Some(offer) = self.offer.take_if(|it| it.merged_hash == hash) {
            self.is_merged = true;
            self.start_from(offer.file);
        }
        self.recognise_own_text();
    }

    pub fn on_save(&mut self, path: &Path) {
        self.backdating = None;
        self.reread(path);
        (self.known_time, self.is_merged, self.offer) = (modified(path), false, None);
    }

    /// The buffer counts as having the file's edit once its text is `merged`.
    pub fn expect_merge(&mut self, merged: &str) {
        let merged_hash = hash_of_lines(merged);
        self.offer = self.current.clone().map(|file| Offer { merged_hash, file });
    }

    pub fn is_merge_expected(&self) -> bool {
        self.offer.is_some()
    }

    /// An editor refuses to save over a file that is newer than its buffer. If the buffer has all
    /// that made it newer, the file gets back the time that the editor knows.
    pub fn allow_save(&mut self, path: &Path) {
        let Some(time) = self.known_time else { return };
        let is_taken_in = || read(path).is_some_and(|it| it.hash == self.base.hash);
        if !self.is_merged || !is_taken_in() {
            return;
        }
        let Some(found_time) = modified(path) else { return };
        if set_modified(path, time).is_err() {
            return;
        }
        // A write in between has to stop the save after all.
        if !is_taken_in() {
            _ = set_modified(path, SystemTime::now());
            return;
        }
        let true_time = match &self.backdating {
            Some(earlier) if found_time == time => earlier.true_time,
            _ => found_time,
        };
        self.backdating = Some(Backdating { true_time, since: Instant::now() });
    }

    pub fn is_backdated(&self) -> bool {
        self.backdating.is_some()
    }

    /// Undoes `allow_save` if no save has followed for `patience`. A backup that goes by the time
    /// would miss the merged edit.
    pub fn restore_time(&mut self, path: &Path, patience: Duration) {
        if let Some(backdating) = self.backdating.take_if(|it| it.since.elapsed() >= patience)
            && modified(path) == self.known_time
        {
            _ = set_modified(path, backdating.true_time);
        }
    }

    fn recognise_own_text(&mut self) {
        if let Some(current) = &self.current
            && current.hash != self.base.hash
            && self.own_texts.contains(&current.hash)
        {
            self.offer = None;
            self.start_from(current.clone());
        }
    }

    fn start_from(&mut self, base: Version) {
        // Later texts may be on their way to the disk. Earlier ones can come back only by an edit.
        let earlier = self.own_texts.iter().rposition(|it| *it == base.hash);
        self.own_texts.drain(..earlier.unwrap_or(self.own_texts.len() - 1));
        self.base = base;
    }
}

impl Version {
    fn of(text: Arc<str>) -> Version {
        Version { hash: hash_of_lines(&text), text }
    }
}

pub(super) fn read_text(path: &Path) -> Option<Arc<str>> {
    let found = path.metadata().ok()?;
    if !found.is_file() || found.len() > MAX_FILE_BYTES as u64 {
        return None;
    }
    Content::from_bytes(&fs::read(path).ok()?).text().cloned()
}

fn read(path: &Path) -> Option<Version> {
    read_text(path).map(Version::of)
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

fn set_modified(path: &Path, time: SystemTime) -> std::io::Result<()> {
    File::options().read(true).write(cfg!(windows)).open(path)?.set_modified(time)
}

/// Where the file system ignores case, `Moss.md` still opens after a rename to `moss.md`.
fn exists(path: &Path) -> bool {
    let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let Ok(real) = dunce::canonicalize(path) else { return path.exists() };
    let (name, real_name) = (name_of(path), name_of(&real));
    name == real_name || name.to_lowercase() != real_name.to_lowercase() || path.is_symlink()
}

/// Editors change line endings, and add the last one, as they read and save.
fn hash_of_lines(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    lines(text.trim_end_matches(['\r', '\n'])).for_each(|line| line.hash(&mut hasher));
    hasher.finish()
}
