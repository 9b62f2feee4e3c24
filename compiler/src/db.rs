//! The salsa inputs and the per-file queries.
//!
//! No query reads the whole workspace. A link depends only on the slots of the names that it
//! looked up, so creating a file invalidates few links but those that could mean it.

use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use salsa::Durability;

use crate::cache::{ReadKey, ReadLog};
use crate::config::{Config, MemId};
use crate::file_data::{FileData, Origin};
use crate::name_table::{self, NameTable};
use crate::resolve::{self, Anchors, Claim, Exports, NameKey, Names, Resolution};
use crate::rules::{self, Diagnostic};
use crate::schema::EntityType;
use crate::{Content, Disk, Settings};

/// A path in a `Project`. It stays the same when the file is edited, removed or created again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId {
    pub(crate) index: u32,
    pub(crate) input: SourceFile,
}

impl FileId {
    /// A number below `Snapshot::file_id_limit`, for tables. It differs from run to run.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

#[salsa::input(debug)]
pub(crate) struct SourceFile {
    pub place: Place,
    pub data: FileData,
    /// What other files can see of this one. It has no offsets, so an edit of the body leaves it.
    pub exports: Exports,
}

#[derive(Debug)]
pub(crate) struct Place {
    pub index: u32,
    pub path: Arc<str>,
    pub mem: MemId,
}

/// Whether anything is at a path that is not one of the project's files.
#[salsa::input]
pub(crate) struct DiskSlot {
    #[returns(copy)]
    pub exists: bool,
}

/// The files of one name that are on the disk and not among the project's.
#[salsa::input]
pub(crate) struct LeftOutSlot {
    pub paths: Vec<String>,
}

#[salsa::db]
pub(crate) trait Db: salsa::Database {
    fn shared(&self) -> &Shared;
    fn log(&self) -> &ReadLog;
}

pub(crate) struct Shared {
    /// Fixed for the life of the database: any file's facts may depend on any part of it.
    pub settings: Arc<Settings>,
    pub disk: Arc<dyn Disk>,
    pub origin: Arc<Origin>,
    pub names: OnceLock<NameTable>,
    pub disk_slots: DashMap<Box<str>, DiskSlot, FxBuildHasher>,
    pub left_out_slots: DashMap<Box<str>, LeftOutSlot, FxBuildHasher>,
}

#[salsa::db]
#[derive(Clone)]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
    shared: Arc<Shared>,
    log: ReadLog,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn shared(&self) -> &Shared {
        &self.shared
    }

    fn log(&self) -> &ReadLog {
        &self.log
    }
}

impl Database {
    pub fn new(origin: Arc<Origin>) -> Database {
        let shared = Shared {
            settings: origin.settings.clone(),
            disk: origin.disk.clone(),
            origin,
            names: OnceLock::new(),
            disk_slots: DashMap::default(),
            left_out_slots: DashMap::default(),
        };
        #[cfg(test)]
        let storage = salsa::Storage::new(Some(Box::new(crate::fixture::record_event)));
        #[cfg(not(test))]
        let storage = salsa::Storage::new(None);
        Database { storage, shared: Arc::new(shared), log: ReadLog::default() }
    }

    pub fn new_file(&self, place: Place, data: FileData, exports: Exports) -> FileId {
        let index = place.index;
        let builder =
            SourceFile::builder(place, data, exports).place_durability(Durability::NEVER_CHANGE);
        FileId { index, input: builder.new(self) }
    }

    /// `None` outside the mems.
    pub fn new_missing_file(&self, index: usize, path: &Arc<str>) -> Option<FileId> {
        let mem = self.shared.settings.config.mem_of(path)?.id;
        let (data, exports) =
            FileData::parsed(&self.shared.origin, path.clone(), mem, Content::Missing);
        Some(self.new_file(Place { index: index as u32, path: path.clone(), mem }, data, exports))
    }
}

impl Names for dyn Db + '_ {
    fn config(&self) -> &Config {
        &self.shared().settings.config
    }

    fn claims(&self, key: &NameKey) -> &[Claim] {
        let name = key.hashed();
        self.log().note(|| ReadKey::claims(name));
        name_table::claims(self, name)
    }

    fn exists_on_disk(&self, path: &str) -> bool {
        self.log().note(|| ReadKey::on_disk(path));
        let shared = self.shared();
        let new_slot = || DiskSlot::new(self, shared.disk.exists(path));
        let slot = *shared.disk_slots.entry(path.into()).or_insert_with(new_slot);
        slot.exists(self)
    }

    fn exports(&self, file: FileId) -> &Exports {
        exports(self, file.input)
    }

    fn left_out(&self, name: &str) -> Vec<String> {
        let (shared, name) = (self.shared(), crate::text::fold(name));
        self.log().note(|| ReadKey::left_out(&name));
        let new_slot = || LeftOutSlot::new(self, shared.disk.left_out(&name));
        let slot = *shared.left_out_slots.entry(name.as_str().into()).or_insert_with(new_slot);
        slot.paths(self).clone()
    }
}

pub(crate) fn data(db: &dyn Db, file: SourceFile) -> &FileData {
    db.log().note(|| ReadKey::content(&file.place(db).path));
    file.data(db)
}

pub(crate) fn exports(db: &dyn Db, file: SourceFile) -> &Exports {
    db.log().note(|| ReadKey::exports(&file.place(db).path));
    file.exports(db)
}

/// `None` if what the file holds is not known, and for a canvas.
pub(crate) fn anchors(db: &dyn Db, file: SourceFile) -> Option<&Anchors> {
    db.log().note(|| ReadKey::content(&file.place(db).path));
    find_anchors(db, file).as_ref()
}

/// Apart from `exports`, because few files are ever linked to by heading.
#[salsa::tracked]
fn find_anchors(db: &dyn Db, file: SourceFile) -> Option<Anchors> {
    let data = data(db, file);
    if data.document().is_malformed() || crate::paths::is_canvas(&file.place(db).path) {
        return None;
    }
    Some(Anchors::of(data.document(), data.content().text()?))
}

/// One resolution for each of `Document::links`.
#[salsa::tracked]
pub(crate) fn resolutions(db: &dyn Db, file: SourceFile) -> Box<[Resolution]> {
    resolve::resolve_links(db, source(db, file), data(db, file).document())
}

/// The findings of the rules that need only this file and what it links to.
#[salsa::tracked]
pub(crate) fn check_file(db: &dyn Db, file: SourceFile) -> Box<[Diagnostic]> {
    rules::check_file_with(db, file, resolutions(db, file)).into()
}

/// The schema's type for a note, from its `type:`, its path or a `match`.
pub(crate) fn type_definition(db: &dyn Db, file: SourceFile) -> Option<&EntityType> {
    let (settings, place) = (&db.shared().settings, file.place(db));
    let schemas = settings.schemas(place.mem);
    if schemas.is_empty() || !crate::paths::is_note(&place.path) {
        return None;
    }
    schemas.entity_type(exports(db, file).type_name()?)
}

/// The name of that type, or else the `type:` as it is written.
pub(crate) fn type_name(db: &dyn Db, file: SourceFile) -> Option<&str> {
    let defined = type_definition(db, file).map(|it| it.name.as_str());
    defined.or_else(|| exports(db, file).declared_type.as_deref())
}

pub(crate) fn source(db: &dyn Db, input: SourceFile) -> resolve::Source<'_> {
    let place = input.place(db);
    resolve::Source::at_path(Some(FileId { index: place.index, input }), &place.path, place.mem)
}
