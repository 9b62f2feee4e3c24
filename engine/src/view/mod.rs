//! The workspace as one caller may see it.
//!
//! A read tool gets a [`View`], and no other way to the workspace. Every entity that a view hands
//! out, counts, ranks or suggests has passed [`View::may_read`], so that is the one place where
//! access is decided. It is in `grants.rs`.

mod checkpoints;
mod derived;
mod edges;
mod entity;
mod evidence;
mod grants;
mod hierarchy;
mod history;
mod inbox;
mod lineage;
mod links;
mod lookup;
mod names;
mod planned;
mod proposal;
mod record;
mod redaction;
mod review;
mod scope;
mod searcher;
mod shelves;
mod similar;
mod standing;
mod writing;

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use wikic_compiler::config::{self, MemId};
use wikic_compiler::rules::Severity;
use wikic_compiler::schema::{Schema, SchemaSet};
use wikic_compiler::{FileId, Snapshot};

pub(crate) use checkpoints::CheckpointSummary;
pub(crate) use edges::{Cluster, Edge};
pub(crate) use entity::{Entity, Node};
pub(crate) use evidence::{Adopted, Backing, SourceSummary};
pub(crate) use history::ChangeSummary;
pub(crate) use inbox::{Inbox, InboxCache};
pub(crate) use names::Namesake;
pub(crate) use proposal::{Proposal, ProposalKeys};
pub(crate) use record::{ARCHIVED_FIELD, SESSION_FIELD};
pub(crate) use review::{Review, ReviewStatus};
pub use review::{Waiting, is_generated, is_persons_work};
pub(crate) use scope::{Reach, ReadScope};
pub(crate) use searcher::{CacheUse, LazyIndex, Searcher};
pub(crate) use shelves::{Kind, is_free_text, is_in_force};
pub(crate) use similar::{Similar, Suggestion};
pub(crate) use standing::Confidence;
pub(crate) use wikic_compiler::config::Origin;
pub(crate) use writing::Folder;

use crate::Caller;
use crate::access::Access;
use crate::changes::ChangeIndex;
use crate::check::{FileReport, Finding, Summary};
use crate::progress::Progress;
use crate::workspace::Workspace;

pub(crate) struct View<'a> {
    workspace: &'a Workspace,
    snapshot: Snapshot<'a>,
    indexes: &'a Indexes,
    caller: &'a Caller,
    access: Access<'a>,
    /// By mem: whether it holds anything that the caller may read without a grant in it.
    open_mems: Vec<OnceCell<bool>>,
    /// The files whose text the caller has written in the plan that this view tries out.
    authored: FxHashSet<FileId>,
    inbox: OnceCell<std::sync::Arc<Inbox>>,
    trail: OnceCell<crate::changes::Trail>,
    lineage: OnceCell<lineage::Lineage>,
    /// The times of the decisions that gave a reason, and settled something hidden.
    hidden_decisions: OnceCell<FxHashSet<jiff::Timestamp>>,
    /// The address of the review pages, if a server is known.
    server: OnceCell<Option<String>>,
}

/// What is derived from a workspace on first use, and shared by the views of all callers.
#[derive(Default)]
pub(crate) struct Indexes {
    pub(crate) search: LazyIndex,
    pub(crate) changes: ChangeIndex,
    inbox: InboxCache,
    derived: derived::DerivedIndexes,
}

impl Indexes {
    /// For a workspace that has been opened anew, and counts its revisions from the start.
    pub(crate) fn reset(&self) {
        self.search.reset();
        self.inbox.reset();
        self.derived.reset();
    }

    pub(crate) fn with_search(search: LazyIndex) -> Indexes {
        Indexes { search, ..Indexes::default() }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Mem<'a> {
    pub(crate) name: &'a str,
    pub(crate) version: Option<&'a str>,
    pub(crate) schemas: &'a SchemaSet,
    config: &'a config::Mem,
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
            inbox: OnceCell::new(),
            trail: OnceCell::new(),
            lineage: OnceCell::new(),
            hidden_decisions: OnceCell::new(),
            server: OnceCell::new(),
            authored: FxHashSet::default(),
        }
    }

    pub(crate) fn caller(&self) -> &Caller {
        self.caller
    }

    pub(crate) fn mems(&self) -> impl Iterator<Item = Mem<'_>> {
        let mems = self.snapshot.config().mems().iter();
        mems.filter(|mem| self.may_see_mem(mem)).map(|mem| self.mem(mem.id))
    }

    /// Those that some mem uses, each once.
    pub(crate) fn schemas(&self) -> Vec<&Schema> {
        let mut schemas: Vec<&Schema> = Vec::new();
        for schema in self.mems().flat_map(|mem| mem.schemas.schemas()) {
            if !schemas.iter().any(|known| known.fingerprint == schema.fingerprint) {
                schemas.push(schema);
            }
        }
        schemas
    }

    pub(crate) fn mems_using(&self, schema: &Schema) -> Vec<String> {
        let uses = |mem: &Mem<'_>| {
            mem.schemas.schemas().iter().any(|it| it.fingerprint == schema.fingerprint)
        };
        self.mems().filter(uses).map(|mem| mem.name.into()).collect()
    }

    /// Of all declared types, each once.
    pub(crate) fn type_names(&self) -> Vec<&str> {
        let names = self.mems().flat_map(|mem| mem.schemas.types()).map(|it| it.name.as_str());
        Vec::from_iter(indexmap::IndexSet::<&str>::from_iter(names))
    }

    /// Sorted by path.
    pub(crate) fn entities(&self) -> impl Iterator<Item = Entity<'_>> {
        self.entities_after("")
    }

    pub(crate) fn entities_after(&self, path: &str) -> impl Iterator<Item = Entity<'_>> {
        let later =
            self.snapshot.entities().skip_while(move |file| **self.snapshot.path(*file) <= *path);
        later.filter_map(|file| self.entity(file))
    }

    /// The findings of `wikic check`, each with whether it may quote foreign text.
    pub(crate) fn check(&self, scope: Option<&ReadScope>) -> (Vec<(Finding, bool)>, Summary) {
        let is_covered = |entity: &Entity<'_>| scope.is_none_or(|scope| scope.covers(entity));
        let selection: Vec<String> = match scope.is_some() || self.is_restricted() {
            true => self.entities().filter(is_covered).map(|entity| entity.path().into()).collect(),
            false => vec![String::new()],
        };
        let mut report = self.workspace.check(&selection, &Progress::default());
        if self.is_bound_by_grants() {
            // A sound file has findings for those who cannot see what it links to.
            let listed = FxHashSet::from_iter(report.files.iter().map(|file| file.path.clone()));
            let sound = selection.iter().filter(|path| !listed.contains(path.as_str()));
            let sound = sound.filter_map(|path| self.entity_at(path)).map(|entity| FileReport {
                path: entity.path().into(),
                content: entity.content().clone(),
                diagnostics: Vec::new(),
            });
            report.files.extend(sound);
            report.files.sort_by(|a, b| a.path.cmp(&b.path));
        }
        report.files.iter_mut().for_each(|file| self.censor(file));
        report.files.retain(|file| !file.diagnostics.is_empty());
        let is_foreign = |path: &str| {
            self.snapshot
                .file(path)
                .and_then(|it| self.entity(it))
                .is_some_and(|it| it.has_foreign_text())
        };
        let findings = report.findings().map(|finding| (is_foreign(&finding.path), finding));
        let entities = self.snapshot.entities().filter(|file| self.may_read(*file)).count();
        let findings = findings.map(|(is_foreign, finding)| (finding, is_foreign)).collect();
        (findings, Summary { entities, ..report.summary() })
    }

    /// The first errors in the schemas, one line each.
    pub(crate) fn problems(&self) -> Vec<String> {
        const MOST_SHOWN: usize = 5;
        let mut reports = self.workspace.setup_reports().to_vec();
        reports.iter_mut().for_each(|report| self.censor(report));
        let findings = reports.iter().flat_map(|report| report.findings());
        let mut errors = findings.filter(|finding| finding.severity == Severity::Error.name());
        let line =
            |error: Finding| format!("{}:{}: {}", error.path, error.start.line, error.message);
        let mut lines = Vec::from_iter(errors.by_ref().take(MOST_SHOWN).map(line));
        let more = Some(errors.count()).filter(|more| *more > 0);
        lines.extend(
            more.map(|more| format!("and {more} more: see `{}`", self.caller().tool_name("check"))),
        );
        lines
    }

    fn entity(&self, file: FileId) -> Option<Entity<'_>> {
        self.may_read(file).then(|| self.entity_unchecked(file))
    }

    /// Only for the search index, which all callers share.
    fn entity_unchecked(&self, file: FileId) -> Entity<'_> {
        let snapshot = &self.snapshot;
        Entity {
            file,
            path: snapshot.path(file),
            id_form: snapshot.id_form(file),
            mem: self.mem(snapshot.mem(file).id),
            title: snapshot.title(file),
            content: snapshot.content(file),
            document: snapshot.document(file),
            entity_type: snapshot.type_definition(file),
        }
    }

    fn mem(&self, id: MemId) -> Mem<'_> {
        let config = self.snapshot.config().mem(id);
        let schemas = self.snapshot.schemas(id);
        Mem { name: &config.name, version: config.version.as_deref(), schemas, config }
    }
}

impl Mem<'_> {
    /// `default@1.0.0`, or several with commas between them.
    pub(crate) fn schema_reference(&self) -> Option<String> {
        let references =
            Vec::from_iter(self.schemas.schemas().iter().map(|it| it.reference.as_str()));
        Some(references.join(", ")).filter(|joined| !joined.is_empty())
    }
}
