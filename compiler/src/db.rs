//! The salsa inputs and the per-file queries.
//!
//! No query reads the whole workspace. A link depends only on the slots of the names that it
//! looked up, so creating a file invalidates exactly the links that could mean it.

use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use salsa::Durability;

use crate::config::{Config, MemId};
use crate::resolve::{self, Anchors, Claim, Claims, Exports, NameKey, Names, Resolution};
use crate::rules::{self, Diagnostic};
use crate::schema::EntityType;
use crate::syntax::{self, Document};
use crate::verbatim::without_verbatim;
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
    pub content: Content,
}

#[derive(Debug)]
pub(crate) struct Place {
    pub index: u32,
    pub path: Arc<str>,
    pub mem: MemId,
}

/// The files that go by one name. A name that is only looked up has an empty slot.
#[salsa::input]
pub(crate) struct NameSlot {
    pub claims: Claims,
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
}

pub(crate) struct Shared {
    /// Fixed for the life of the database: any file's facts may depend on any part of it.
    pub settings: Arc<Settings>,
    pub disk: Arc<dyn Disk>,
    pub name_slots: DashMap<NameKey, NameSlot, FxBuildHasher>,
    pub disk_slots: DashMap<Box<str>, DiskSlot, FxBuildHasher>,
    pub left_out_slots: DashMap<Box<str>, LeftOutSlot, FxBuildHasher>,
}

#[salsa::db]
#[derive(Clone)]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
    shared: Arc<Shared>,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn shared(&self) -> &Shared {
        &self.shared
    }
}

impl Database {
    pub fn new(settings: Arc<Settings>, disk: Arc<dyn Disk>, files: usize) -> Database {
        let name_slots = DashMap::with_capacity_and_hasher(2 * files, FxBuildHasher);
        let shared = Shared {
            settings,
            disk,
            name_slots,
            disk_slots: DashMap::default(),
            left_out_slots: DashMap::default(),
        };
        #[cfg(test)]
        let storage = salsa::Storage::new(Some(Box::new(crate::fixture::record_event)));
        #[cfg(not(test))]
        let storage = salsa::Storage::new(None);
        Database { storage, shared: Arc::new(shared) }
    }

    pub fn new_file(&self, place: Place, content: Content) -> FileId {
        let index = place.index;
        let builder =
            SourceFile::builder(place, content).place_durability(Durability::NEVER_CHANGE);
        FileId { index, input: builder.new(self) }
    }
}

pub(crate) fn name_slot(db: &dyn Db, key: &NameKey) -> NameSlot {
    let slots = &db.shared().name_slots;
    let known = slots.get(key).map(|slot| *slot);
    known.unwrap_or_else(|| {
        *slots.entry(key.clone()).or_insert_with(|| NameSlot::new(db, Claims::new()))
    })
}

impl Names for dyn Db + '_ {
    fn config(&self) -> &Config {
        &self.shared().settings.config
    }

    fn claims(&self, key: &NameKey) -> &[Claim] {
        name_slot(self, key).claims(self)
    }

    fn exists_on_disk(&self, path: &str) -> bool {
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
        let new_slot = || LeftOutSlot::new(self, shared.disk.left_out(&name));
        let slot = *shared.left_out_slots.entry(name.as_str().into()).or_insert_with(new_slot);
        slot.paths(self).clone()
    }
}

#[salsa::tracked]
pub(crate) fn parse(db: &dyn Db, file: SourceFile) -> Document {
    let content = file.content(db);
    content.text().map_or_else(|| Document::of(content), |text| parse_as(db, file, text))
}

/// What `parse` would give if the file had this text.
pub(crate) fn parse_as(db: &dyn Db, file: SourceFile, text: &str) -> Document {
    let (settings, place) = (&db.shared().settings, file.place(db));
    let mem = settings.config.mem(place.mem);
    let document = syntax::parse_file(&place.path, text, mem.site_of(&place.path).dialect);
    as_its_type_reads(db, file, document, text)
}

/// Leaves out what stands in the parts that the file's type keeps verbatim.
pub(crate) fn as_its_type_reads(
    db: &dyn Db,
    file: SourceFile,
    document: Document,
    text: &str,
) -> Document {
    let (settings, place) = (&db.shared().settings, file.place(db));
    let mem = settings.config.mem(place.mem);
    match settings.schemas(place.mem).type_of(document.declared_type(), mem.relative(&place.path)) {
        Some(of) if of.traits.raw || of.traits.quoted => without_verbatim(document, text, of),
        _ => document,
    }
}

/// What other files can see of this one. It has no offsets, so an edit of the body stops here.
#[salsa::tracked]
pub(crate) fn exports(db: &dyn Db, file: SourceFile) -> Exports {
    let (settings, document) = (&db.shared().settings, parse(db, file));
    let path = &file.place(db).path;
    let text = file.content(db).shown_text();
    let entity_type = settings.type_of_note(path, document, text);
    let site = settings.config.mem(file.place(db).mem).site_of(path);
    Exports::of(document, text, site, entity_type, settings.config.unchecked.matches(path))
}

/// Apart from `exports`, because few files are ever linked to by heading. `None` if what the file
/// holds is not known, and for a canvas.
#[salsa::tracked]
pub(crate) fn anchors(db: &dyn Db, file: SourceFile) -> Option<Anchors> {
    let document = parse(db, file);
    if document.is_malformed() || crate::paths::is_canvas(&file.place(db).path) {
        return None;
    }
    Some(Anchors::of(document, file.content(db).text()?))
}

/// One resolution for each of `Document::links`.
#[salsa::tracked]
pub(crate) fn resolutions(db: &dyn Db, file: SourceFile) -> Box<[Resolution]> {
    resolve::resolve_links(db, source(db, file), parse(db, file))
}

/// The findings of the rules that need only this file and what it links to.
#[salsa::tracked]
pub(crate) fn check_file(db: &dyn Db, file: SourceFile) -> Box<[Diagnostic]> {
    rules::check_file(db, file).into()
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
