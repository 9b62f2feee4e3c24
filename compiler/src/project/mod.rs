//! All the files of a workspace, compiled, and the one function that changes them.

mod apply;
mod diagnostics;
mod ids;
mod load;
mod mentions;
mod mistyped;
mod property_names;
mod settings;
mod settings_files;
mod snapshot;
mod suggestions;
mod unmatched;
mod verdicts;

#[cfg(test)]
pub(crate) mod tests;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::cache::KeptResults;
use crate::config::Mem;
use crate::db::{Database, Db, FileId};
use crate::graph::{LinkIndex, Structure};
use crate::resolve::{Exports, NameHash, NameKey, claimed_names};
use crate::{Content, FileData};
use mentions::Mentions;
use property_names::PropertyNames;
use suggestions::Suggestions;
use verdicts::Verdicts;

pub use ids::IdForm;
pub(crate) use mentions::Mention;
pub use settings::{SchemaFinding, Settings};
pub use settings_files::SettingsFile;
pub use snapshot::Snapshot;

/// All that the compiler asks of the world outside the files that it was given.
pub trait Disk: Send + Sync {
    /// Whether a file or folder is at this workspace path, which may start with `..`.
    fn exists(&self, path: &str) -> bool;

    /// The workspace paths of the files that git ignores or that lie behind a symlink, and whose
    /// folded name, without the extension of a note, is `name`. Sorted.
    fn left_out(&self, name: &str) -> Vec<String>;

    fn now(&self) -> jiff::Timestamp;

    /// The content of a file of which only the cache has told so far.
    fn read(&self, _path: &str) -> Content {
        Content::Missing
    }

    /// Of the file at a workspace path. Only queries ask, and nothing keeps the answer.
    fn metadata(&self, _path: &str) -> Option<Metadata> {
        None
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Metadata {
    pub size: u64,
    pub modified: jiff::Timestamp,
    pub created: jiff::Timestamp,
}

pub struct Project {
    /// A salsa handle belongs to one thread, so each `Snapshot` clones this one.
    db: Mutex<Database>,
    /// Every path that ever was a file, by `FileId::index`. Salsa never frees an input.
    ids: Vec<FileId>,
    present: BTreeMap<Arc<str>, FileId>,
    removed: FxHashMap<Arc<str>, FileId>,
    kept: KeptResults,
    // A one-off check often needs none of these, so they are built on first use.
    mentions: OnceLock<Mentions>,
    suggestions: OnceLock<Suggestions>,
    structure: OnceLock<Structure>,
    link_index: OnceLock<LinkIndex>,
    verdicts: OnceLock<Verdicts>,
    property_names: OnceLock<PropertyNames>,
}

impl Project {
    fn with_files(
        db: Mutex<Database>,
        ids: Vec<FileId>,
        present: BTreeMap<Arc<str>, FileId>,
        removed: FxHashMap<Arc<str>, FileId>,
    ) -> Project {
        Project {
            db,
            ids,
            present,
            removed,
            kept: KeptResults::default(),
            mentions: OnceLock::new(),
            suggestions: OnceLock::new(),
            structure: OnceLock::new(),
            link_index: OnceLock::new(),
            verdicts: OnceLock::new(),
            property_names: OnceLock::new(),
        }
    }

    /// A view to read from. It is cheap, and each thread takes its own.
    pub fn snapshot(&self) -> Snapshot<'_> {
        Snapshot::new(self)
    }

    /// Builds now what the first edit or backlink query would otherwise wait for.
    pub fn warm_up(&self) {
        let snapshot = self.snapshot();
        snapshot.mentions();
        snapshot.suggestions();
        snapshot.structure();
        snapshot.verdicts();
    }

    /// Whether a file has turned out, when its text was first needed, to have changed.
    pub fn has_outdated_files(&self) -> bool {
        !self.db.lock().shared().origin.outdated.lock().is_empty()
    }

    /// The paths of those files. They are to be read again, and given to `apply`.
    pub fn take_outdated_files(&mut self) -> Vec<Arc<str>> {
        std::mem::take(&mut self.db.get_mut().shared().origin.outdated.lock())
    }
}

type Names = smallvec::SmallVec<[NameKey; 4]>;
pub(crate) type NameHashes = smallvec::SmallVec<[NameHash; 4]>;

/// The names that a file goes by, sorted: none if it is missing.
fn names_of(mem: &Mem, path: &str, data: &FileData, exports: &Exports) -> Names {
    if data.summary().is_missing { Names::new() } else { claimed_names(mem, path, exports) }
}

/// Sorted.
pub(crate) fn name_hashes(mem: &Mem, path: &str, data: &FileData, exports: &Exports) -> NameHashes {
    hashes_of(&names_of(mem, path, data, exports))
}

fn hashes_of(names: &Names) -> NameHashes {
    let mut hashes = NameHashes::from_iter(names.iter().map(NameKey::hashed));
    hashes.sort_unstable();
    hashes
}
