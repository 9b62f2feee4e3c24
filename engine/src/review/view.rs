//! The workspace as a reviewer sees it.

use std::borrow::Cow;
use std::sync::Arc;

use wikic_compiler::config::Visibility;
use wikic_compiler::rename::Move;
use wikic_compiler::syntax::Document;
use wikic_compiler::{Content, FileId, Snapshot};
use wikic_workspace::ChangeId;
use wikic_workspace::changes::{Change, ChangeList, FileRecord, StoredChange};

use crate::access::Filing;
use crate::evidence::Excerpt;
use crate::refusal::{Code, Refusal};
use crate::view::{View, records};
use crate::warning::Warning;
use crate::{approval, hierarchy, plan};

/// The workspace and its records, as one person may see them. Every change that it hands out is
/// redacted, except by `stored`.
pub struct ReviewView<'a> {
    pub(crate) view: &'a View<'a>,
}

impl<'a> ReviewView<'a> {
    /// Every file, also those that the person may not read: ask `may_read` before showing one.
    pub fn snapshot(&self) -> &'a Snapshot<'a> {
        &self.view.snapshot
    }

    /// What is at a path. Only the operator gets the text of a settings file or a baseline.
    pub fn content(&self, path: &str) -> Content {
        if !self.view.is_bound_by_grants() {
            return self.view.workspace.content_to_rewrite(path);
        }
        self.snapshot().content_at(path).clone()
    }

    /// Whom stamps credit.
    pub fn person(&self) -> String {
        self.view.caller().credit()
    }

    pub fn may_read(&self, path: &str) -> bool {
        self.view.may_know_of_path(path)
    }

    /// False for the operator, and for everyone while no principals are listed.
    pub fn is_bound_by_grants(&self) -> bool {
        self.view.is_bound_by_grants()
    }

    /// Refuses unless the person may decide on what is filed at a workspace path.
    pub fn require_review(&self, path: &str) -> Result<(), Refusal> {
        self.view.check_review(path)
    }

    pub fn visibility(&self, path: &str) -> Visibility {
        let snapshot = self.snapshot();
        let filing = |file| Filing::at(snapshot.mem(file), path, snapshot.summary(file).visibility);
        snapshot.file(path).map_or(Visibility::Project, |file| filing(file).visibility)
    }

    /// The entity that an id or a link text means.
    pub fn find(&self, name: &str) -> Result<FileId, Refusal> {
        Ok(self.view.find_entity(name)?.file)
    }

    /// The way from the root of the hierarchy to the parent that a note at `path` names.
    pub fn ancestors(&self, path: &str, document: &Document, text: &str) -> Vec<FileId> {
        let entity_type = self.snapshot().settings().type_of_note(path, document, text);
        let links = self.view.mem_at(path).map(|mem| mem.parent_links(document, entity_type));
        let link = links.and_then(|links| Some(&document.links[links.first()?.link]));
        let parent = link.and_then(|it| hierarchy::parent_by_link(self.view, path, it));
        hierarchy::way_to(self.view, parent).iter().map(|it| it.file).collect()
    }

    /// Some of the children of an entity, or of the roots, by name; and how many there are in all.
    pub fn children(
        &self,
        parent: Option<FileId>,
        skipped: usize,
        count: usize,
    ) -> (Vec<FileId>, usize) {
        let entity = parent.and_then(|file| self.view.entity(file));
        if entity.is_none() && parent.is_some() {
            return (Vec::new(), 0);
        }
        let (children, total) = hierarchy::children(self.view, entity.as_ref(), skipped, count);
        (children.iter().map(|it| it.file).collect(), total)
    }

    /// `confirmed`, `auto` or `unconfirmed`.
    pub fn status(&self, path: &str) -> Option<&'static str> {
        Some(approval::review(self.view, &self.view.entity_at(path)?).status.name())
    }

    pub fn inbox(&self) -> ChangeList {
        let damaged = records::inbox(self.view)
            .damaged
            .iter()
            .filter(|it| records::may_see_damage(self.view, it));
        ChangeList { changes: records::pending(self.view), damaged: damaged.cloned().collect() }
    }

    /// What waits of the entity at a workspace path, the newest first.
    pub fn inbox_of(&self, path: &str) -> Vec<Arc<Change>> {
        let entity = self.view.entity_at(path);
        entity
            .map(|it| records::redact_all(self.view, records::pending_of(self.view, &it)))
            .unwrap_or_default()
    }

    /// Whether something waits of that entity which the person may not see.
    pub fn has_hidden_inbox(&self, path: &str) -> bool {
        let Some(entity) = self.view.entity_at(path) else { return false };
        records::pending_of(self.view, &entity)
            .any(|change| !records::may_see_all_of(self.view, change))
    }

    /// Every change, waiting or settled.
    pub fn history(&self) -> ChangeList {
        let (changes, damaged) = records::visible(self.view);
        ChangeList { changes, damaged }
    }

    /// Of the entity at a workspace path, under its earlier names too.
    pub fn history_of(&self, path: &str) -> Vec<Arc<Change>> {
        let mut changes = self.history().changes;
        records::retain_history_of(path, &mut changes);
        changes
    }

    /// Where the file that was at `path` just after a change is now, or was last.
    pub fn locate(&self, change_id: &str, path: &str) -> String {
        records::trail(self.view).find(self.snapshot(), path, change_id).into()
    }

    /// The later change that deleted that file.
    pub fn deletion_since(&self, change_id: &str, path: &str) -> Option<ChangeId> {
        records::trail(self.view).deletion(path, change_id).cloned()
    }

    /// Whether that file has been removed since, so that `locate` may give another's path.
    pub fn was_removed_since(&self, change_id: &str, path: &str) -> bool {
        records::trail(self.view).was_removed(path, change_id)
    }

    /// The paths that a file has left since a change, in that order.
    pub fn paths_left_since(&self, change_id: &str) -> Vec<String> {
        records::trail(self.view).left_after(change_id).into_iter().map(Into::into).collect()
    }

    /// What still has the old names after these moves, and cannot follow them.
    pub fn warnings_of_moves(
        &self,
        moves: Vec<Move>,
        is_edited: &dyn Fn(&str) -> bool,
    ) -> Vec<Warning> {
        plan::warnings_of_moves(self.view, moves, is_edited)
    }

    /// One change with its texts.
    pub fn shown(&self, change_id: &str) -> Result<Change, Refusal> {
        let change = records::stored(self.view, change_id)?.change;
        let shown = records::redacted(self.view, &change).map(Cow::into_owned);
        shown.ok_or_else(|| Refusal::new(Code::InternalError, "a visible change has no files"))
    }

    /// The whole record, to decide on and never to show. Nobody decides on what they cannot see.
    pub fn stored(&self, change_id: &str) -> Result<StoredChange, Refusal> {
        let stored = records::stored(self.view, change_id)?;
        if records::may_see_all_of(self.view, &stored.change) {
            return Ok(stored);
        }
        let message = format!("you may not review all of {}", stored.change.id);
        Err(Refusal::new(Code::ScopeNotGranted, message)
            .with_remedy("leave it to a person with wider grants"))
    }

    /// The summary of a stored change, as it is shown.
    pub fn summary_of(&self, change: &Change) -> String {
        records::redacted(self.view, change)
            .map_or_else(|| change.id.to_string(), |it| it.summary.clone())
    }

    /// For a change that was made on another clone. It runs git, so it is asked for where needed.
    pub fn find_texts_in_git(&self, change: &mut Change) {
        change.find_texts_in_git(self.view.layout());
    }

    pub fn may_read_record(&self, change: &Change, file: &FileRecord) -> bool {
        records::may_read_record(self.view, change, file)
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
