//! The record of each write: who, when, why, and how to undo it.
//!
//! One JSON file a change, named by a unique id, so that branches never conflict. Files are named by
//! workspace path, never by id, since a mem's name may follow the folder of the clone.

mod store;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use similar::DiffTag;
use wikic_compiler::Content;
use wikic_compiler::text::Encoding;

use crate::Caller;
use crate::hash::file_hash;
use crate::state::random_hex;
use crate::write::{FileChange, Plan, Request};

pub(crate) use store::{ChangeIndex, Damage, files_of};

const FORMAT: u32 = 1;
/// A longer note is recorded by its hunks alone, and can be undone only while it is unchanged.
const LONGEST_KEPT_TEXT: usize = 1 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Change {
    pub format: u32,
    pub id: String,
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
    pub files: Vec<FileRecord>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ChangeStatus {
    Applied,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FileRecord {
    /// `None` for a new file.
    pub from: Option<String>,
    /// `None` for a removed file.
    pub to: Option<String>,
    /// The `_hash` before and after, where the file is a note.
    pub hash_before: Option<String>,
    pub hash_after: Option<String>,
    /// Whether only its links changed, to follow another file's rename.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_referrer: bool,
    /// `None` if the text did not change, or is kept out of git.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undo: Option<Undo>,
}

/// Lines keep their endings, so that the texts come back byte for byte.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Undo {
    #[serde(with = "EncodingName")]
    pub encoding: Encoding,
    /// Empty for a new file.
    pub hunks: Vec<Hunk>,
    /// The whole text afterwards: the base from which to tell this change from later ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<Vec<String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Hunk {
    /// Where `added` starts in the text afterwards, from 1.
    pub line: usize,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Encoding")]
enum EncodingName {
    #[serde(rename = "utf-8")]
    Utf8,
    #[serde(rename = "utf-8-bom")]
    Utf8Bom,
    #[serde(rename = "utf-16le")]
    Utf16Le,
    #[serde(rename = "utf-16be")]
    Utf16Be,
}

/// Ids sort by time, and the random end keeps those of two clones apart.
pub(crate) fn new_id(at: Timestamp) -> String {
    format!("{}-{}", at.strftime("%Y%m%d-%H%M%S-%6f"), random_hex(6))
}

impl Change {
    /// The files that the change is about.
    pub fn authored(&self) -> impl Iterator<Item = &FileRecord> {
        self.files.iter().filter(|file| !file.is_referrer)
    }

    pub fn new(
        id: String,
        caller: &Caller,
        request: &Request,
        plan: &Plan,
        status: ChangeStatus,
    ) -> Change {
        Change {
            format: FORMAT,
            id,
            summary: plan.summary.clone(),
            status,
            at: plan.now,
            by: caller.credit(),
            action: request.action.into(),
            session: request.session.unwrap_or(&caller.session).into(),
            reason: request.reason.map(Into::into),
            files: plan.files.iter().filter(|file| !file.is_void()).map(FileRecord::of).collect(),
        }
    }
}

impl FileRecord {
    fn of(file: &FileChange) -> FileRecord {
        let hash = |content: &Content| content.to_bytes().map(|bytes| file_hash(&bytes));
        FileRecord {
            from: file.from.as_deref().map(Into::into),
            to: file.to.as_deref().map(Into::into),
            hash_before: hash(&file.before),
            hash_after: hash(&file.after),
            is_referrer: file.is_referrer,
            undo: Undo::of(file).filter(|_| file.before != file.after),
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.to.iter().chain(&self.from).map(String::as_str)
    }
}

impl Undo {
    fn of(file: &FileChange) -> Option<Undo> {
        let ((Content::Text { encoding, .. }, _) | (_, Content::Text { encoding, .. })) =
            (&file.after, &file.before)
        else {
            return None;
        };
        let diff = file.line_diff();
        let old = |range: std::ops::Range<usize>| {
            range.filter_map(|it| diff.old_slice(it)).map(String::from).collect()
        };
        let new = |range: std::ops::Range<usize>| {
            range.filter_map(|it| diff.new_slice(it)).map(String::from).collect()
        };
        let mut hunks = Vec::new();
        let mut line = 0;
        for operation in diff.ops() {
            let (tag, removed, added) = operation.as_tag_tuple();
            let start = line;
            line += added.len();
            if tag != DiffTag::Equal && file.from.is_some() {
                hunks.push(Hunk { line: start + 1, removed: old(removed), added: new(added) });
            }
        }
        let is_kept = file.from.is_none() || file.texts()[1].len() <= LONGEST_KEPT_TEXT;
        Some(Undo { encoding: *encoding, hunks, text: is_kept.then(|| new(0..line)) })
    }

    fn holds_secret(&self) -> bool {
        let hunks = self.hunks.iter().flat_map(|hunk| hunk.removed.iter().chain(&hunk.added));
        let text: String = hunks.chain(self.text.iter().flatten()).map(String::as_str).collect();
        !crate::write::secrets::kinds_in(&text).is_empty()
    }
}
