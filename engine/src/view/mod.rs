//! The workspace as one caller may see it.
//!
//! A read tool gets a [`View`], and no other way to the workspace. Every entity that a view hands
//! out has passed `may_read` in `grants.rs`, which is the one place where access is decided. What is
//! unfiltered cannot be reached from outside this crate.

mod edges;
mod entity;
mod entity_index;
mod grants;
mod links;
mod lookup;
mod meaning;
mod proposal;
pub mod records;
mod scope;

use std::cell::OnceCell;
use std::sync::Arc;

pub(crate) use edges::weight;
pub use edges::{Edge, LinkContext};
pub use entity::{Entity, Mem, Node};
pub(crate) use entity_index::{EntityIndex, is_active, links_with_role};
pub(crate) use meaning::{Meaning, Upkeep};
pub use proposal::{Proposal, ProposalKeys};
use records::RecordCache;
use rustc_hash::FxHashSet;
pub use scope::Reach;
pub(crate) use scope::{Distance, ReadScope, filed_under, folder_key, place_of};
use wikic_compiler::config::MemId;
use wikic_compiler::schema::{EntityType, Schema};
use wikic_compiler::{FileId, Snapshot};
use wikic_workspace::Workspace;
use wikic_workspace::changes::ChangeIndex;
use wikic_workspace::derived::DerivedIndexes;
use wikic_workspace::state::Layout;

use crate::access::{Access, Caller};

pub struct View<'a> {
    pub(crate) workspace: &'a Workspace,
    /// Has every file, also those that the caller may not read. Nothing read from it may reach an answer.
    pub(crate) snapshot: Snapshot<'a>,
    pub(crate) indexes: &'a Indexes,
    pub(crate) caller: &'a Caller,
    pub(crate) access: Access<'a>,
    /// By mem: whether it holds anything that the caller may read without a grant in it.
    open_mems: Vec<OnceCell<bool>>,
    /// The files whose text the caller has written in the plan that this view validates.
    authored: FxHashSet<FileId>,
    sees_all_shared: OnceCell<bool>,
    records: RecordCache,
    /// The address of the review pages, if a server is known.
    pub(crate) server: OnceCell<Option<String>>,
}

/// What is derived from a workspace on first use, and shared by the views of all callers.
#[derive(Default)]
pub(crate) struct Indexes {
    pub(crate) derived: DerivedIndexes,
    pub(crate) changes: ChangeIndex,
    pub(crate) cache_use: CacheUse,
    pub(crate) meaning: Arc<Meaning>,
}

/// What the search index does with its cache in local state.
#[derive(Clone, Copy, Default)]
pub(crate) enum CacheUse {
    #[default]
    Always,
    /// It stays in memory unless the workspace has a cache already.
    IfPresent,
    ReadOnly,
}

impl<'a> View<'a> {
    pub(crate) fn new(
        workspace: &'a Workspace,
        indexes: &'a Indexes,
        caller: &'a Caller,
    ) -> View<'a> {
        let config = workspace.config();
        View {
            workspace,
            snapshot: workspace.snapshot(),
            indexes,
            caller,
            access: Access::of(config, &caller.identity),
            open_mems: vec![OnceCell::new(); config.mems().len()],
            records: RecordCache::default(),
            server: OnceCell::new(),
            authored: FxHashSet::default(),
            sees_all_shared: OnceCell::new(),
        }
    }

    pub fn caller(&self) -> &Caller {
        self.caller
    }

    /// Whom the caller is, or acts for.
    pub fn owner(&self) -> Option<&str> {
        self.access.owner()
    }

    pub(crate) fn layout(&self) -> &Layout {
        self.workspace.layout()
    }

    pub fn mems(&self) -> impl Iterator<Item = Mem<'_>> {
        let mems = self.snapshot.config().mems().iter();
        mems.filter(|mem| self.may_see_mem(mem)).map(|mem| self.mem(mem.id))
    }

    /// Those that some mem uses, each once.
    pub fn schemas(&self) -> Vec<&Schema> {
        let mut schemas: Vec<&Schema> = Vec::new();
        for schema in self.mems().flat_map(|mem| mem.schemas.schemas()) {
            if !schemas.iter().any(|known| known.fingerprint == schema.fingerprint) {
                schemas.push(schema);
            }
        }
        schemas
    }

    pub fn mems_using(&self, schema: &Schema) -> Vec<String> {
        let uses = |mem: &Mem<'_>| {
            mem.schemas.schemas().iter().any(|it| it.fingerprint == schema.fingerprint)
        };
        self.mems().filter(uses).map(|mem| mem.name.into()).collect()
    }

    /// Of all declared types, each once.
    pub fn type_names(&self) -> Vec<&str> {
        let names = self.mems().flat_map(|mem| mem.schemas.types()).map(|it| it.name.as_str());
        Vec::from_iter(indexmap::IndexSet::<&str>::from_iter(names))
    }

    pub fn mem_at(&self, path: &str) -> Option<Mem<'_>> {
        Some(self.mem(self.snapshot.config().mem_of(path)?.id))
    }

    pub fn has_type(&self, is_wanted: impl Fn(&EntityType) -> bool) -> bool {
        self.mems().flat_map(|mem| mem.schemas.types()).any(is_wanted)
    }

    /// Sorted by path.
    pub fn entities(&self) -> impl Iterator<Item = Entity<'_>> {
        self.entities_after("")
    }

    pub fn entities_after(&self, path: &str) -> impl Iterator<Item = Entity<'_>> {
        let later =
            self.snapshot.entities().skip_while(move |file| **self.snapshot.path(*file) <= *path);
        later.filter_map(|file| self.entity(file))
    }

    pub(crate) fn entity(&self, file: FileId) -> Option<Entity<'_>> {
        self.may_read(file).then(|| self.entity_unchecked(file))
    }

    /// Only for the search index, which all callers share.
    pub(crate) fn entity_unchecked(&self, file: FileId) -> Entity<'_> {
        let snapshot = &self.snapshot;
        Entity {
            file,
            path: snapshot.path(file),
            id_form: snapshot.id_form(file),
            mem: self.mem(snapshot.mem(file).id),
            title: snapshot.title(file),
            data: snapshot.data(file),
            declared_type: snapshot.exports(file).declared_type.as_deref(),
            entity_type: snapshot.type_definition(file),
        }
    }

    fn mem(&self, id: MemId) -> Mem<'_> {
        let config = self.snapshot.config().mem(id);
        let schemas = self.snapshot.schemas(id);
        Mem { name: &config.name, version: config.version.as_deref(), schemas, config }
    }
}
