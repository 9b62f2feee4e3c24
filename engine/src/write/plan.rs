//! What a write is going to do, before any of it is checked or done.

use std::sync::Arc;

use jiff::Timestamp;
use rustc_hash::FxHashMap;
use wikic_compiler::schema::parse_instant;
use wikic_compiler::text::Encoding;
use wikic_compiler::{Content, edit, syntax};

use super::Routing;
use super::diff::unified_diff;
use crate::changes::StoredChange;
use crate::hash::file_hash;
use crate::refusal::Refusal;
use crate::view::{Entity, View};

#[derive(Default)]
pub(crate) struct Plan {
    pub now: Timestamp,
    /// One line for people, which names files by path and never by id.
    pub summary: String,
    pub files: Vec<FileChange>,
    /// The renames on disk that bring each file of `files` from `from` to `to`.
    pub moves: Vec<Move>,
    /// Faults that did not keep the rest from being planned. They are refused together with the rest's.
    pub faults: Vec<Refusal>,
    pub review: Routing,
    /// Whether a person has said that its new files may hold credentials.
    pub allows_secrets: bool,
    /// The ids of the changes that it undoes.
    pub reverts: Vec<String>,
    pub(super) amendments: Vec<(StoredChange, Amendment)>,
    by_source: FxHashMap<Arc<str>, usize>,
}

#[derive(Clone)]
pub struct FileChange {
    /// `None` for a new file.
    pub from: Option<Arc<str>>,
    /// `None` for a file that is removed.
    pub to: Option<Arc<str>>,
    pub before: Content,
    pub after: Content,
    /// Whether only its links change, to follow another file's rename.
    pub is_referrer: bool,
}

/// What a write does to an earlier record.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Amendment {
    Rewrite,
    Remove,
    /// It is removed, and does not come back from git either.
    Purge,
}

/// Of a file or a folder.
pub(crate) struct Move {
    pub from: String,
    pub to: String,
}

impl Plan {
    pub fn new(now: Timestamp) -> Plan {
        Plan { now, ..Plan::default() }
    }

    /// Rewrites an earlier record, in the folder that its status asks for.
    pub fn amend(&mut self, record: StoredChange) {
        self.amendments.push((record, Amendment::Rewrite));
    }

    pub fn forget(&mut self, record: StoredChange) {
        self.amendments.push((record, Amendment::Remove));
    }

    pub fn purge(&mut self, record: StoredChange) {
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

    /// An entity's `_hash` after the edits planned so far.
    pub fn hash_of(&self, entity: &Entity<'_>) -> Option<String> {
        self.content_of(entity).to_bytes().map(|bytes| file_hash(&bytes))
    }

    /// Gives an entity a new text, and moves its `last_modified` on unless that text has set it.
    pub fn edit(&mut self, entity: &Entity<'_>, text: String) {
        let modified = |it: &syntax::Document| it.field("last_modified").map(edit::field_value);
        let is_callers =
            || modified(entity.document()) != modified(&syntax::Document::of_frontmatter(&text));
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
        let document = syntax::Document::of_frontmatter(&text);
        let Some(old) = document
            .field("last_modified")
            .and_then(|it| it.text())
            .filter(|it| parse_instant(it).is_some())
        else {
            return text;
        };
        let stamp = self.stamp();
        let stamp =
            if old.contains(':') { &stamp } else { stamp.split('T').next().unwrap_or(&stamp) };
        edit::set_field(&text, "last_modified", &stamp.into()).unwrap_or(text)
    }

    pub fn diff(&self, view: &View<'_>) -> String {
        let is_shown = |file: &&FileChange| !file.is_referrer || view.may_know_of_path(file.path());
        self.files
            .iter()
            .filter(|file| !file.is_void())
            .filter(is_shown)
            .map(FileChange::diff)
            .collect()
    }

    fn content_of<'a>(&'a self, entity: &Entity<'a>) -> &'a Content {
        self.by_source
            .get(entity.path())
            .map_or(entity.content(), |index| &self.files[*index].after)
    }
}

impl FileChange {
    /// Where the file is afterwards or, if nowhere, was before.
    pub fn path(&self) -> &str {
        self.to.as_deref().or(self.from.as_deref()).unwrap_or_default()
    }

    pub fn is_void(&self) -> bool {
        self.from == self.to && self.before == self.after
    }

    /// The texts before and after. Either is empty where there is none.
    pub fn texts(&self) -> [&str; 2] {
        [&self.before, &self.after].map(|content| content.text().map_or("", |text| text))
    }

    fn diff(&self) -> String {
        let name = |side: &str, path: &Option<Arc<str>>| {
            path.as_ref().map_or("/dev/null".into(), |path| format!("{side}/{path}"))
        };
        format!(
            "--- {}\n+++ {}\n{}",
            name("a", &self.from),
            name("b", &self.to),
            unified_diff(self.texts())
        )
    }
}

/// What reading the file back would give, which past a limit or with a NUL in it is no text.
fn content(text: String, encoding: Encoding) -> Content {
    Content::from_bytes(&encoding.encode(&text))
}
