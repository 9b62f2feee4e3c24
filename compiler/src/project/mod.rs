//! All the files of a workspace, compiled, and the one function that changes them.

mod apply;
mod diagnostics;
mod ids;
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
mod tests;

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Content;
use crate::db::{self, Database, Db, FileId, NameSlot, Place};
use crate::graph::{LinkIndex, Structure};
use crate::resolve::{Claim, NameKey, claimed_names};
use mentions::Mentions;
use property_names::PropertyNames;
use suggestions::Suggestions;
use verdicts::Verdicts;

pub use ids::IdForm;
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
    // A one-off check often needs none of these, so they are built on first use.
    mentions: OnceLock<Mentions>,
    suggestions: OnceLock<Suggestions>,
    structure: OnceLock<Structure>,
    link_index: OnceLock<LinkIndex>,
    verdicts: OnceLock<Verdicts>,
    property_names: OnceLock<PropertyNames>,
}

impl Project {
    /// The cold path. Files outside every mem are left out.
    pub fn new(
        settings: Arc<Settings>,
        disk: Arc<dyn Disk>,
        files: Vec<(Arc<str>, Content)>,
    ) -> Project {
        let (paths, contents): (_, Vec<_>) = files.into_iter().unzip();
        Project::load(settings, disk, paths, || |index: usize, _: &str| contents[index].clone())
    }

    /// Like `new`, but parses each text while it is still in the processor's cache. Each thread
    /// makes a `reader`, which is given a path and its index in `paths`.
    pub fn load<Read: FnMut(usize, &str) -> Content>(
        settings: Arc<Settings>,
        disk: Arc<dyn Disk>,
        paths: Vec<Arc<str>>,
        reader: impl Fn() -> Read + Sync + Send,
    ) -> Project {
        let in_mem =
            |(at, path): (usize, Arc<str>)| Some((at, settings.config.mem_of(&path)?.id, path));
        let paths = Vec::from_iter(paths.into_iter().enumerate().filter_map(in_mem));
        let db = Mutex::new(Database::new(settings.clone(), disk, paths.len()));
        let handle = || db.lock().clone();

        let (claims, mut names): (Vec<Claim>, Vec<Names>) = (paths.into_par_iter().enumerate())
            .map_init(
                || (handle(), reader()),
                |(db, read), (index, (at, mem, path))| {
                    let place = Place { index: index as u32, path: path.clone(), mem };
                    let file = db.new_file(place, read(at, &path));
                    (Claim { file, path }, names_of(db, file))
                },
            )
            .unzip();
        let (mut present, mut removed) = (Vec::new(), FxHashMap::default());
        for (claim, names) in claims.iter().zip(&names) {
            match names.is_empty() {
                true => _ = removed.insert(claim.path.clone(), claim.file),
                false => present.push((claim.path.clone(), claim.file)),
            }
        }

        // Hashes first, so that sorting seldom has to look at a name.
        let mut all: Vec<(u64, NameKey, &Claim)> = (names.par_drain(..).zip(&claims))
            .flat_map_iter(|(keys, claim)| {
                keys.into_iter().map(move |key| (FxBuildHasher.hash_one(&key), key, claim))
            })
            .collect();
        drop(names);
        all.par_sort_unstable_by(|a, b| {
            (a.0, &a.1).cmp(&(b.0, &b.1)).then_with(|| a.2.rank().cmp(&b.2.rank()))
        });
        all.par_chunk_by_mut(|a, b| (a.0, &a.1) == (b.0, &b.1)).for_each_init(
            handle,
            |db, group| {
                let slot = NameSlot::new(db, group.iter().map(|it| it.2.clone()).collect());
                let key = std::mem::replace(&mut group[0].1, NameKey::Path(Default::default()));
                db.shared().name_slots.insert(key, slot);
            },
        );
        drop(all);

        Project {
            db,
            ids: claims.iter().map(|claim| claim.file).collect(),
            present: BTreeMap::from_iter(present),
            removed,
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
}

type Names = smallvec::SmallVec<[NameKey; 4]>;

/// The names that a file goes by now: none if it is missing.
fn names_of(db: &dyn Db, file: FileId) -> Names {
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
