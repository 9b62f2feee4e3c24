//! All the files of a workspace, compiled, and the one function that changes them.

mod apply;
mod diagnostics;
mod mentions;
mod settings;
mod snapshot;
mod suggestions;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Content;
use crate::db::{self, Database, Db, FileId, NameSlot, Place};
use crate::graph::Structure;
use crate::resolve::{Claim, NameKey, claimed_names};
use mentions::Mentions;
use suggestions::Suggestions;

pub use settings::{SchemaFinding, Settings};
pub use snapshot::Snapshot;

/// All that the compiler asks of the world outside the files that it was given.
pub trait Disk: Send + Sync {
    /// Whether a file or folder is at this workspace path, which may start with `..`.
    fn exists(&self, path: &str) -> bool;

    fn now(&self) -> jiff::Timestamp;
}

pub struct Project {
    /// A salsa handle belongs to one thread, so each `Snapshot` clones this one.
    db: Mutex<Database>,
    /// Every path that ever was a file, by `FileId::index`. Salsa never frees an input.
    ids: Vec<FileId>,
    present: BTreeMap<Arc<str>, FileId>,
    removed: FxHashMap<Arc<str>, FileId>,
    // A one-off check often needs none of these, so they are built on first use.
    mentions: OnceLock<Mentions>,
    suggestions: OnceLock<Suggestions>,
    structure: OnceLock<Structure>,
}

impl Project {
    /// The cold path. Files outside every mem are left out.
    pub fn new(
        settings: Arc<Settings>,
        disk: Arc<dyn Disk>,
        mut files: Vec<(Arc<str>, Content)>,
    ) -> Project {
        let config = &settings.config;
        files.retain(|(path, content)| {
            *content != Content::Missing && config.mem_of(path).is_some()
        });
        let db = Mutex::new(Database::new(settings.clone(), disk, files.len()));
        let handle = || db.lock().clone();

        let claims: Vec<Claim> = (files.into_par_iter().enumerate())
            .map_init(handle, |db, (index, (path, content))| {
                let mem = config.mem_of(&path)?.id;
                let place = Place { index: index as u32, path: path.clone(), mem };
                Some(Claim { file: db.new_file(place, content), path })
            })
            .flatten_iter()
            .collect();

        let mut names: Vec<(NameKey, &Claim)> = (claims.par_iter())
            .map_init(handle, |db, claim| {
                names_of(db, claim.file).into_iter().map(move |key| (key, claim))
            })
            .flatten_iter()
            .collect();
        names.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.rank().cmp(&b.1.rank())));
        names.par_chunk_by(|a, b| a.0 == b.0).for_each_init(handle, |db, group| {
            let slot = NameSlot::new(db, group.iter().map(|(_, claim)| (*claim).clone()).collect());
            db.shared().name_slots.insert(group[0].0.clone(), slot);
        });
        drop(names);

        Project {
            db,
            ids: claims.iter().map(|claim| claim.file).collect(),
            present: claims.into_iter().map(|claim| (claim.path, claim.file)).collect(),
            removed: FxHashMap::default(),
            mentions: OnceLock::new(),
            suggestions: OnceLock::new(),
            structure: OnceLock::new(),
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
    }
}

/// The names that a file goes by now: none if it is missing.
fn names_of(db: &dyn Db, file: FileId) -> smallvec::SmallVec<[NameKey; 4]> {
    if *file.input.content(db) == Content::Missing {
        return Default::default();
    }
    let place = file.input.place(db);
    claimed_names(
        db.shared().settings.config.mem(place.mem),
        &place.path,
        db::exports(db, file.input),
    )
}
