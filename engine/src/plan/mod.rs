//! What a write is going to do, before any of it is checked or done.

mod diff;
mod renaming;

use std::cell::RefCell;
use std::sync::Arc;

use jiff::Timestamp;
pub use renaming::plan_rename;
pub(crate) use renaming::{
    mentions_warning, plan_with_leftovers, refusal as rename_refusal, warnings_of_moves,
};
use rustc_hash::FxHashMap;
use serde_json::{Map, Value};
use wikic_compiler::provenance::MODIFIED;
use wikic_compiler::schema::{ReviewMode, parse_instant};
use wikic_compiler::syntax::Document;
use wikic_compiler::text::Encoding;
use wikic_compiler::{Content, edit, syntax};
use wikic_workspace::changes::{ChangeKind, StoredChange};
use wikic_workspace::{ChangeId, ContentHash, FileChange, Move};

use crate::refusal::Refusal;
use crate::view::Entity;
use crate::warning::Warning;

#[derive(Default)]
pub struct Plan {
    pub now: Timestamp,
    /// One line for people, which names files by path and never by id.
    pub summary: String,
    pub files: Vec<FileChange>,
    /// The renames on disk that bring each file of `files` from `from` to `to`.
    pub moves: Vec<Move>,
    /// Faults that did not keep the rest from being planned. They are refused together with the rest's.
    pub faults: Vec<Refusal>,
    pub review: Routing,
    /// What the caller has to be told, if the write is not refused.
    pub(crate) notices: Vec<Warning>,
    /// Whether a person has said that its new files may hold credentials.
    pub(crate) allows_secrets: bool,
    /// The ids of the changes that it undoes.
    pub(crate) reverts: Vec<ChangeId>,
    pub(crate) amendments: Vec<(StoredChange, Amendment)>,
    by_source: FxHashMap<Arc<str>, usize>,
    /// By the address of the text, which is kept so that no other can get that address.
    documents: RefCell<FxHashMap<usize, (Content, Arc<Document>)>>,
}

/// What a write does to an earlier record.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Amendment {
    Rewrite,
    Remove,
    /// It is removed, and does not come back from git either.
    Purge,
}

impl Plan {
    pub fn new(now: Timestamp) -> Plan {
        Plan { now, ..Plan::default() }
    }

    /// The same plan with other files, only to be checked.
    pub(crate) fn with_files(&self, files: Vec<FileChange>) -> Plan {
        let (moves, amendments) = (self.moves.clone(), self.amendments.clone());
        Plan {
            files,
            moves,
            amendments,
            allows_secrets: self.allows_secrets,
            ..Plan::new(self.now)
        }
    }

    /// Rewrites an earlier record, in the folder that its status asks for.
    pub(crate) fn amend(&mut self, record: StoredChange) {
        self.amendments.push((record, Amendment::Rewrite));
    }

    pub(crate) fn forget(&mut self, record: StoredChange) {
        self.amendments.push((record, Amendment::Remove));
    }

    pub(crate) fn purge(&mut self, record: StoredChange) {
        self.amendments.push((record, Amendment::Purge));
    }

    /// The time as stamps give it.
    pub fn stamp(&self) -> String {
        self.now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
    }

    pub fn create(&mut self, path: &str, text: String) {
        let after = content(text, Encoding::Utf8);
        self.files.push(FileChange {
            from: None,
            to: Some(path.into()),
            before: Content::Missing,
            after,
            is_referrer: false,
        });
    }

    /// An entity's text with the edits planned so far.
    pub fn text_of<'a>(&'a self, entity: &Entity<'a>) -> &'a str {
        self.content_of(entity).text().map_or(entity.text(), |text| text)
    }

    /// Each text is parsed once, however many steps look at it. No text gives an empty document.
    pub fn document(&self, content: &Content) -> Arc<Document> {
        let Some(text) = content.text() else { return Arc::default() };
        let mut documents = self.documents.borrow_mut();
        let parse = || (content.clone(), Arc::new(syntax::parse(text)));
        documents.entry(text.as_ptr().addr()).or_insert_with(parse).1.clone()
    }

    /// An entity's document with the edits planned so far.
    pub fn document_of(&self, entity: &Entity<'_>) -> Arc<Document> {
        self.document(self.content_of(entity))
    }

    /// An entity's `_hash` after the edits planned so far.
    pub fn hash_of(&self, entity: &Entity<'_>) -> Option<ContentHash> {
        ContentHash::of(self.content_of(entity))
    }

    /// Gives an entity a new text, and moves its `last_modified` on unless that text has set it.
    pub fn edit(&mut self, entity: &Entity<'_>, text: String) {
        let modified = |it: &Document| it.field(MODIFIED).map(edit::field_value);
        let is_callers =
            || modified(entity.document()) != modified(&Document::of_frontmatter(&text));
        let text = if text == entity.text() || is_callers() { text } else { self.stamped(text) };
        self.change(entity.path(), entity.content(), Some(entity.path()), Some(text));
    }

    /// Plans what becomes of the file at `from`: where it goes, and its new text if it gets one.
    pub fn change(&mut self, from: &str, before: &Content, to: Option<&str>, text: Option<String>) {
        let after = match (before, text) {
            _ if to.is_none() => Content::Missing,
            (Content::Text { encoding, .. }, Some(text)) => content(text, *encoding),
            _ => before.clone(),
        };
        let change = FileChange {
            from: Some(from.into()),
            to: to.map(Into::into),
            before: before.clone(),
            after,
            is_referrer: false,
        };
        match self.by_source.get(from) {
            Some(index) => self.files[*index] = change,
            None if change.is_void() => {}
            None => {
                self.by_source.insert(from.into(), self.files.len());
                self.files.push(change);
            }
        }
    }

    /// Marks the latest change of the file at `from` as one that only follows a rename.
    pub fn mark_referrer(&mut self, from: &str) {
        if let Some(index) = self.by_source.get(from) {
            self.files[*index].is_referrer = true;
        }
    }

    /// The changes that the caller asks for, and needs a grant for.
    pub fn authored(&self) -> impl Iterator<Item = &FileChange> {
        self.files.iter().filter(|file| !file.is_void() && !file.is_referrer)
    }

    pub fn is_empty(&self) -> bool {
        self.moves.is_empty() && self.files.iter().all(FileChange::is_void)
    }

    /// A `last_modified` that holds only a date stays a date. One that holds neither is a person's data.
    pub fn stamped(&self, text: String) -> String {
        let document = Document::of_frontmatter(&text);
        let Some(old) = document
            .field(MODIFIED)
            .and_then(|it| it.text())
            .filter(|it| parse_instant(it).is_some())
        else {
            return text;
        };
        let stamp = self.stamp();
        let stamp =
            if old.contains(':') { &stamp } else { stamp.split('T').next().unwrap_or(&stamp) };
        edit::set_field(&text, MODIFIED, &stamp.into()).unwrap_or(text)
    }

    fn content_of<'a>(&'a self, entity: &Entity<'a>) -> &'a Content {
        self.by_source
            .get(entity.path())
            .map_or(entity.content(), |index| &self.files[*index].after)
    }
}

/// What reading the file back would give, which past a limit or with a NUL in it is no text.
fn content(text: String, encoding: Encoding) -> Content {
    Content::from_bytes(&encoding.encode(&text))
}

/// What a planner tells the review step, and what it has kept on the record.
#[derive(Default)]
pub struct Routing {
    pub kind: ChangeKind,
    /// Such as a batch id or a quote.
    pub data: Map<String, Value>,
    /// Whether the policy does not apply. What is required still does.
    pub(crate) is_exempt: bool,
    /// Set by validation. Such a write changes what a person's note says, without touching it.
    pub(crate) captures_persons_link: bool,
    /// Files the record with this person's private ones, even if its files are shared.
    pub(crate) owner: Option<String>,
    /// Why the write waits.
    pub(crate) reasons: Vec<String>,
    pub(crate) least: Option<ReviewMode>,
}

impl Routing {
    /// Makes the mode at least this strict, whatever the policy says.
    pub fn require(&mut self, mode: ReviewMode, reason: &str) {
        self.least = self.least.max(Some(mode));
        if !self.reasons.iter().any(|known| known == reason) {
            self.reasons.push(reason.into());
        }
    }
}
