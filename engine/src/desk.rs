//! What a person's decision needs from the engine. The decisions themselves are in `wikic-review`,
//! on which no tool depends.

use std::borrow::Cow;
use std::sync::Arc;

use jiff::Timestamp;
use wikic_compiler::config::Visibility;
use wikic_compiler::rules::Rule;
use wikic_compiler::syntax::Document;
use wikic_compiler::{FileId, Snapshot};

use crate::access::Filing;
use crate::changes::{Change, FileRecord, Listing, StoredChange};
use crate::refusal::{Code, Refusal};
use crate::view::{Entity, Indexes, View};
use crate::workspace::Workspace;
use crate::write::{Move, Plan, Request};
use crate::{Caller, Engine, Receipt};

pub use crate::evidence::excerpt::Excerpt;
pub use crate::hash::file_hash;
pub use crate::tools::writing::archive::{ArchiveStamp, own_stamps_with};
pub use crate::view::{is_generated, is_persons_work};
pub use crate::write::FileChange;

/// The workspace and its records, as one person may see them. Every change that it hands out is
/// redacted, except by `stored`.
pub struct Desk<'a> {
    view: &'a View<'a>,
}

/// Keeps the records between desks, for a server that has a workspace and no engine.
#[derive(Default)]
pub struct Records(Indexes);

/// A decision while it is planned.
pub struct Ruling<'a> {
    plan: &'a mut Plan,
}

pub struct DecisionTerms<'a> {
    pub action: &'static str,
    pub reason: Option<&'a str>,
    pub is_dry_run: bool,
    /// The rules whose new errors do not refuse it, and come back as warnings.
    pub tolerated: &'a [&'static Rule],
}

impl Engine {
    pub fn at_desk<T>(
        &self,
        person: &Caller,
        work: impl FnOnce(&Desk<'_>) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        require_person(person)?;
        self.indexes.changes.distrust_inbox();
        self.read(person, |view| work(&Desk { view }))
    }

    /// Takes a decision through the write pipeline, on the files as they are on the disk.
    pub fn decide<T>(
        &self,
        person: &Caller,
        terms: &DecisionTerms,
        planner: impl Fn(&Desk<'_>, &mut Ruling<'_>) -> Result<T, Refusal>,
    ) -> Result<(T, Receipt), Refusal> {
        require_person(person)?;
        let DecisionTerms { action, reason, is_dry_run, tolerated } = *terms;
        crate::write::secrets::check_arguments(&serde_json::json!({ "reason": reason }))?;
        let request = Request {
            action,
            reason,
            is_dry_run,
            tolerated,
            is_direct: true,
            is_decision: true,
            ..Request::default()
        };
        let planner =
            |view: &View<'_>, plan: &mut Plan| planner(&Desk { view }, &mut Ruling { plan });
        self.write(person, &request, planner).map_err(|refusal| {
            // An agent knows which text it sent. A person needs to be told the place.
            let first = &refusal.details["diagnostics"][0];
            let Some(path) = first["path"].as_str() else { return refusal };
            let message = format!("{path}:{}: {}", first["start"]["line"], refusal.message);
            Refusal { message, ..refusal }.with_remedy("mend that first, or decide otherwise")
        })
    }

    /// Takes in the present state of these workspace paths, without waiting for the watcher.
    pub fn reread_paths(&self, paths: &[String]) {
        let inside = paths.iter().filter(|path| !wikic_compiler::paths::leaves_workspace(path));
        self.workspace().write().refresh_paths(inside.map(String::as_str));
    }
}

impl Records {
    /// The desk of the person at this machine.
    pub fn at_desk<T>(&self, workspace: &Workspace, work: impl FnOnce(&Desk<'_>) -> T) -> T {
        work(&Desk { view: &View::new(workspace, &self.0, &Caller::local_person()) })
    }
}

fn require_person(caller: &Caller) -> Result<(), Refusal> {
    match caller.is_person() {
        true => Ok(()),
        false => Err(Refusal::new(Code::PersonRequired, "only a person can review")
            .with_remedy("log in with a person's token")),
    }
}

impl<'a> Desk<'a> {
    /// Every file, also those that the person may not read: ask `may_read` before showing one.
    pub fn snapshot(&self) -> &'a Snapshot<'a> {
        self.view.unfiltered()
    }

    /// Whom stamps credit.
    pub fn person(&self) -> String {
        self.view.caller().credit()
    }

    pub fn may_read(&self, path: &str) -> bool {
        self.view.may_know_of_path(path)
    }

    /// Refuses unless the person may decide on what is filed at a workspace path.
    pub fn require_review(&self, path: &str) -> Result<(), Refusal> {
        self.view.check_review(path)
    }

    pub fn visibility(&self, path: &str) -> Visibility {
        let snapshot = self.snapshot();
        let filing = |file| Filing::of(snapshot.mem(file), path, Some(snapshot.document(file)));
        snapshot.file(path).map_or(Visibility::Project, |file| filing(file).visibility)
    }

    /// The entity that an id or a link text means.
    pub fn find(&self, name: &str) -> Result<FileId, Refusal> {
        let path = self.view.find_entity(name)?.path();
        self.snapshot().file(path).ok_or_else(|| self.view.not_found(name))
    }

    /// The way from the root of the hierarchy to the parent that a note at `path` names.
    pub fn ancestors(&self, path: &str, document: &Document) -> Vec<FileId> {
        let entity_type = self.snapshot().settings().type_of(path, document.declared_type());
        let links = self.view.mem_at(path).map(|mem| mem.parent_links(document, entity_type));
        let link = links.and_then(|links| Some(&document.links[links.first()?.link]));
        self.files_of(self.view.lineage(link.and_then(|it| self.view.parent_by_link(path, it))))
    }

    /// Some of the children of an entity, or of the roots, by name; and how many there are in all.
    pub fn children(
        &self,
        parent: Option<FileId>,
        skipped: usize,
        count: usize,
    ) -> (Vec<FileId>, usize) {
        let entity = parent.and_then(|file| self.view.entity_at(self.snapshot().path(file)));
        if entity.is_none() && parent.is_some() {
            return (Vec::new(), 0);
        }
        let (children, total) = self.view.children(entity.as_ref(), skipped, count);
        (self.files_of(children), total)
    }

    fn files_of(&self, entities: Vec<Entity<'_>>) -> Vec<FileId> {
        entities.iter().filter_map(|it| self.snapshot().file(it.path())).collect()
    }

    /// `confirmed`, `auto` or `unconfirmed`.
    pub fn status(&self, path: &str) -> Option<&'static str> {
        Some(self.view.review(&self.view.entity_at(path)?).status.name())
    }

    pub fn inbox(&self) -> Listing {
        let damaged = self.view.inbox().damaged.iter().filter(|it| self.view.may_see_damage(it));
        Listing { changes: self.view.pending(), damaged: damaged.cloned().collect() }
    }

    /// What waits of the entity at a workspace path, the newest first.
    pub fn inbox_of(&self, path: &str) -> Vec<Arc<Change>> {
        let entity = self.view.entity_at(path);
        entity.map(|it| self.view.redact_all(self.view.pending_of(&it))).unwrap_or_default()
    }

    /// Whether something waits of that entity which the person may not see.
    pub fn has_hidden_inbox(&self, path: &str) -> bool {
        let Some(entity) = self.view.entity_at(path) else { return false };
        self.view.pending_of(&entity).any(|change| !self.view.may_see_all_of(change))
    }

    /// Every change, waiting or settled.
    pub fn history(&self) -> Listing {
        let (changes, damaged) = self.view.changes();
        Listing { changes, damaged }
    }

    /// Of the entity at a workspace path, under its earlier names too.
    pub fn history_of(&self, path: &str) -> Vec<Arc<Change>> {
        let mut changes = self.history().changes;
        self.view.retain_history_of(path, &mut changes);
        changes
    }

    /// Where the file that was at `path` just after a change is now, or was last.
    pub fn locate(&self, change_id: &str, path: &str) -> String {
        self.view.trail().find(self.snapshot(), path, change_id).into()
    }

    /// The paths that a file has left since a change.
    pub fn paths_left_since(&self, change_id: &str) -> Vec<String> {
        self.view.trail().left_after(change_id).map(Into::into).collect()
    }

    /// One change with its texts.
    pub fn shown(&self, change_id: &str) -> Result<Change, Refusal> {
        let change = self.view.stored_change(change_id)?.change;
        let shown = self.view.redacted(&change).map(Cow::into_owned);
        shown.ok_or_else(|| Refusal::new(Code::InternalError, "a visible change has no files"))
    }

    /// The whole record, to decide on and never to show. Nobody decides on what they cannot see.
    pub fn stored(&self, change_id: &str) -> Result<StoredChange, Refusal> {
        let stored = self.view.stored_change(change_id)?;
        if self.view.may_see_all_of(&stored.change) {
            return Ok(stored);
        }
        let message = format!("you may not review all of {}", stored.change.id);
        Err(Refusal::new(Code::ScopeNotGranted, message)
            .with_remedy("leave it to a person with wider grants"))
    }

    /// The summary of a stored change, as it is shown.
    pub fn summary_of(&self, change: &Change) -> String {
        self.view.redacted(change).map_or_else(|| change.id.clone(), |it| it.summary.clone())
    }

    /// For a change that was made on another clone. It runs git, so it is asked for where needed.
    pub fn find_texts_in_git(&self, change: &mut Change) {
        self.view.find_texts_in_git(change);
    }

    pub fn may_read_record(&self, change: &Change, file: &FileRecord) -> bool {
        self.view.may_read_record(change, file)
    }

    /// What the claim at a shared path quotes of the source at another, as a file of its own.
    pub fn excerpt(
        &self,
        source: &str,
        claim_path: &str,
        claim: &Document,
        created: &str,
    ) -> Result<Excerpt, Refusal> {
        let source = self.view.entity_at(source).ok_or_else(|| self.view.not_found(source))?;
        Excerpt::of(&source, claim_path, claim, created)
    }
}

impl Ruling<'_> {
    pub fn now(&self) -> Timestamp {
        self.plan.now
    }

    /// The time as stamps give it.
    pub fn stamp(&self) -> String {
        self.plan.stamp()
    }

    /// A text with its `last_modified` moved on, if it has one.
    pub fn stamped(&self, text: String) -> String {
        self.plan.stamped(text)
    }

    pub fn set_summary(&mut self, summary: String) {
        self.plan.summary = summary;
    }

    /// Each file may be given once.
    pub fn change(&mut self, file: FileChange) {
        if let (Some(from), Some(to)) = (&file.from, &file.to)
            && from != to
        {
            self.plan.moves.push(Move { from: from.to_string(), to: to.to_string() });
        }
        self.plan.files.push(file);
    }

    /// Keeps something on the decision's own record.
    pub fn keep(&mut self, key: &str, value: serde_json::Value) {
        self.plan.review.data.insert(key.into(), value);
    }

    pub fn reverts(&mut self, change_id: &str) {
        self.plan.reverts.push(change_id.into());
    }

    /// Rewrites a record, in the folder that its status asks for.
    pub fn amend(&mut self, record: StoredChange) {
        self.plan.amend(record);
    }

    /// Deletes a record.
    pub fn forget(&mut self, record: StoredChange) {
        self.plan.forget(record);
    }

    /// Deletes a record so that no branch brings it back.
    pub fn purge(&mut self, record: StoredChange) {
        self.plan.purge(record);
    }
}
