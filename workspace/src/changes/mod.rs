//! The record of each write: who, when, why, and how to undo it.
//!
//! One JSON file a change, in local state. One that is applied and waits also has an entry in the
//! work tree, with no text, named by its unique id so that branches never conflict. Files are named
//! by workspace path, never by id, since a mem's name may follow the folder of the clone.

mod entry;
mod folder;
mod format_1;
mod from_git;
mod handover;
mod hunks;
mod index;
mod json;
mod orphans;
mod reason;
mod splices;
mod store;
mod trail;
mod undo;
mod versions;

pub use entry::committed_part;
pub(crate) use format_1::{follow_private_folder, has_old_history, migrate};
pub(crate) use handover::records_handed_over;
pub use index::{ChangeIndex, ChangeList};
pub(crate) use index::{InboxUpdate, InboxVersion};
use jiff::Timestamp;
pub use reason::{is_fit_for_git, names_another_note};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
pub use store::{Damage, StoredChange, files_of, tombstone_path};
pub use trail::RenameHistory;
pub use undo::LONGEST_KEPT_TEXT;
use undo::Undo;
pub use versions::NoText;
use wikic_compiler::config::{Visibility, private_owner};
use wikic_compiler::provenance::SOURCE;
use wikic_compiler::syntax::DeclaredVisibility;
use wikic_compiler::{Content, paths};

use crate::file_change::FileChange;
use crate::ids::{ChangeId, ContentHash};

const FORMAT: u32 = 2;
/// The key of `Change::data` by which a repeated batch is known.
pub const BATCH_ID: &str = "batch_id";
/// The key of a decision's `Change::data` for the changes that it settled, by id.
pub const SETTLED: &str = "settled";
/// The key of a rename's `Change::data` for `rename::Plan::adopted`.
pub const ADOPTED_LINKS: &str = "adopted_links";
/// The key of `Change::data` for a list of `refactor::Plan::whole_rename`, in the order of making.
pub const WHOLE_RENAMES: &str = "whole_renames";
/// The key of a decision's `Change::data` for the moves that its files show as edits, since a path
/// passed from one note to another. Each is a pair of paths.
pub const HANDOVERS: &str = "handovers";
/// The key in a decision's `Change::data` that says that it replayed renames and nothing else.
pub const ONLY_RENAMES: &str = "only_renames";
/// The key of `Change::data` for the `rename::incoming_links` of the notes that it removes.
pub const FORMER_LINKS: &str = "former_links";
/// The key of `Change::data` for the `rename::link_meanings` of its notes, before and after.
pub const LINK_MEANINGS: &str = "link_meanings";
/// What only an undo reads.
pub const UNDO_DATA: [&str; 6] =
    [ADOPTED_LINKS, WHOLE_RENAMES, HANDOVERS, ONLY_RENAMES, FORMER_LINKS, LINK_MEANINGS];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    format: u32,
    pub id: ChangeId,
    pub summary: String,
    pub status: ChangeStatus,
    pub at: Timestamp,
    /// `human:<name>`, `process:<name>` or an agent's `<name>/<version>`.
    pub by: String,
    /// The tool or command.
    pub action: String,
    pub session: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default)]
    pub kind: ChangeKind,
    /// Whether it left the files as they were. If it was confirmed, the decision changed them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_held: bool,
    /// Why it waits, or waited.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<String>,
    /// What its tool adds, such as a batch id or a quote.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub data: Map<String, Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deferred_until: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
    /// The ids of the changes that it undoes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reverts: Vec<ChangeId>,
    /// Whether it was given an entry in the work tree, which says from then on whether it waits.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_entry: bool,
    /// Whose private records it is among, which its folder says.
    #[serde(skip)]
    pub owner: Option<String>,
    pub files: Vec<FileRecord>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeStatus {
    /// It applies, and no person is asked.
    Applied,
    /// It applies, and waits in the inbox.
    Unconfirmed,
    /// It is held: it exists only in its inbox file.
    Proposed,
    Confirmed,
    Rejected,
    Reverted,
}

/// The inbox keeps these apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    #[default]
    Content,
    /// It makes, moves or changes a `named` entity.
    Structure,
    /// It proposes a link.
    Link,
}

/// Who settled a change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decision {
    pub by: String,
    pub at: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// A remark for whoever decides.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Note {
    pub by: String,
    pub at: Timestamp,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileRecord {
    /// `None` for a new file.
    pub from: Option<String>,
    /// `None` for a removed file.
    pub to: Option<String>,
    /// The `_hash` before and after, where the file is a note.
    pub hash_before: Option<ContentHash>,
    pub hash_after: Option<ContentHash>,
    /// Whether only its links changed, to follow another file's rename.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_referrer: bool,
    /// The narrower of what the file declared before and after. `None` counts as the default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub visibility: Option<Visibility>,
    /// `None` if the text did not change, is purged, or is recorded on another clone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    undo: Option<Undo>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_purged: bool,
    /// Whether the change is held or was dropped, so that the file is as it was before.
    #[serde(skip)]
    is_unapplied: bool,
    /// The contents before and after, where `undo` lacks them.
    #[serde(skip)]
    from_git: [Option<Content>; 2],
}

impl ChangeStatus {
    pub fn name(self) -> &'static str {
        match self {
            ChangeStatus::Applied => "applied",
            ChangeStatus::Unconfirmed => "unconfirmed",
            ChangeStatus::Proposed => "proposed",
            ChangeStatus::Confirmed => "confirmed",
            ChangeStatus::Rejected => "rejected",
            ChangeStatus::Reverted => "reverted",
        }
    }
}

impl Change {
    pub fn is_pending(&self) -> bool {
        matches!(self.status, ChangeStatus::Unconfirmed | ChangeStatus::Proposed)
    }

    /// Whether the files have it, as far as the records tell.
    pub fn is_in_force(&self) -> bool {
        use ChangeStatus::{Applied, Confirmed, Unconfirmed};
        matches!(self.status, Applied | Unconfirmed | Confirmed)
    }

    /// The files that the change is about.
    pub fn authored(&self) -> impl Iterator<Item = &FileRecord> + Clone {
        self.files.iter().filter(|file| !file.is_referrer)
    }

    /// Where one of its files was once the change had been made, or held.
    pub fn path_after<'a>(&self, file: &'a FileRecord) -> Option<&'a str> {
        let is_unapplied = self.was_held && !self.is_in_force();
        if is_unapplied { file.from.as_deref() } else { file.to.as_deref() }
    }

    /// Of an applied write to both shared and private files, keeps what all may know, and gives the
    /// rest as a record of its own. The reason and the data may speak of either, and so are private.
    pub fn split_off_private(&mut self) -> Option<Change> {
        let is_shared = |file: &FileRecord| file.paths().all(|path| private_owner(path).is_none());
        let is_mixed = self.owner.is_some() && !self.was_held;
        let first = self.authored().find(|file| is_mixed && is_shared(file))?.paths().next()?;
        let summary = format!("Write {first}");
        let (shared, files) = std::mem::take(&mut self.files).into_iter().partition(is_shared);
        let (id, status, reasons) = (ChangeId::new(self.at), ChangeStatus::Applied, Vec::new());
        let private = Change { id, status, reasons, files, ..self.clone() };
        (self.summary, self.files, self.owner, self.reason) = (summary, shared, None, None);
        self.data.retain(|key, _| key == BATCH_ID);
        Some(private)
    }

    /// Whether it was made to wait, but this work tree has no entry for it. See `orphans`.
    pub fn waits_elsewhere(&self) -> bool {
        self.has_entry && self.status == ChangeStatus::Applied && self.decision.is_none()
    }

    /// The path of the source that it quotes.
    pub fn source(&self) -> Option<&str> {
        self.data.get(SOURCE)?.as_str()
    }

    /// For a decision, the ids of the changes that it settled or undid.
    pub fn decided_ids(&self) -> impl Iterator<Item = &str> {
        let settled = self.data.get(SETTLED).and_then(Value::as_object).into_iter();
        let settled = settled.flat_map(Map::keys).map(String::as_str);
        settled.chain(self.reverts.iter().map(ChangeId::as_str))
    }

    /// Respells its paths for a folder that moves. Gives whether it has any in there.
    fn follow_folder(&mut self, old: &str, new: &str) -> bool {
        let source = self.data.get_mut(SOURCE).and_then(|it| match it {
            Value::String(path) => Some(path),
            _ => None,
        });
        let ends = self.files.iter_mut().flat_map(|it| [&mut it.from, &mut it.to]).flatten();
        let mut has_any = false;
        for end in ends.chain(source) {
            if let Some(rest) = paths::strip_folder(end, old) {
                (*end, has_any) = (paths::join(new, rest), true);
            }
        }
        self.summary = self.summary.replace(&format!("{old}/"), &format!("{new}/"));
        has_any
    }

    /// The caller fills in who made it and why.
    pub fn new(id: ChangeId, at: Timestamp, status: ChangeStatus, files: &[FileChange]) -> Change {
        Change {
            format: FORMAT,
            id,
            summary: String::new(),
            status,
            at,
            by: String::new(),
            action: String::new(),
            session: String::new(),
            reason: None,
            kind: ChangeKind::default(),
            was_held: status == ChangeStatus::Proposed,
            reasons: Vec::new(),
            data: Map::new(),
            notes: Vec::new(),
            deferred_until: None,
            decision: None,
            reverts: Vec::new(),
            has_entry: false,
            owner: None,
            files: files.iter().filter(|file| !file.is_void()).map(FileRecord::of).collect(),
        }
    }
}

/// By what the notes declare. `None` for an attachment.
fn narrower_visibility(contents: [&Content; 2]) -> Option<Visibility> {
    let notes = contents.into_iter().filter(|content| content.is_note());
    notes.map(|note| DeclaredVisibility::of(note).effective()).min()
}

impl FileRecord {
    /// For a record of format 1, as far as it has the texts.
    fn infer_visibility(&mut self) {
        if let Ok([before, after]) = self.versions(&Content::Missing) {
            self.visibility = narrower_visibility([&before, &after]);
        }
    }

    fn of(file: &FileChange) -> FileRecord {
        FileRecord {
            from: file.from.as_deref().map(Into::into),
            to: file.to.as_deref().map(Into::into),
            hash_before: ContentHash::of(&file.before),
            hash_after: ContentHash::of(&file.after),
            is_referrer: file.is_referrer,
            visibility: narrower_visibility([&file.before, &file.after]),
            undo: if file.before == file.after { None } else { Undo::of(file) },
            is_purged: false,
            is_unapplied: false,
            from_git: Default::default(),
        }
    }

    fn without_text(&self) -> FileRecord {
        FileRecord {
            from: self.from.clone(),
            to: self.to.clone(),
            hash_before: self.hash_before.clone(),
            hash_after: self.hash_after.clone(),
            is_referrer: self.is_referrer,
            visibility: self.visibility,
            undo: None,
            is_purged: self.is_purged,
            is_unapplied: false,
            from_git: Default::default(),
        }
    }

    /// Forgets the file's text for good.
    pub fn purge(&mut self) {
        *self = FileRecord { is_purged: true, ..self.without_text() };
    }

    pub fn is_purged(&self) -> bool {
        self.is_purged
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.to.iter().chain(&self.from).map(String::as_str)
    }
}
