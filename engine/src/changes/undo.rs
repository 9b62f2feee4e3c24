//! A file's texts before and after a change, kept as the later text and the lines that differ.

use serde::{Deserialize, Serialize};
use similar::{DiffTag, DiffableStr};
use wikic_compiler::Content;
use wikic_compiler::text::Encoding;

use super::FileRecord;
use crate::hash::file_hash;
use crate::write::FileChange;

/// A longer note is recorded by its hunks alone, and can be undone only while it is unchanged.
const LONGEST_KEPT_TEXT: usize = 1 << 20;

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

impl Undo {
    pub(super) fn of(file: &FileChange) -> Option<Undo> {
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

    pub(super) fn holds_secret(&self) -> bool {
        let hunks = self.hunks.iter().flat_map(|hunk| hunk.removed.iter().chain(&hunk.added));
        let text: String = hunks.chain(self.text.iter().flatten()).map(String::as_str).collect();
        !crate::write::secrets::kinds_in(&text).is_empty()
    }

    /// The text on the other side of the change. Nothing if the hunks do not fit.
    fn across(&self, text: &str, is_forward: bool) -> Option<String> {
        let lines = text.tokenize_lines();
        let (mut other, mut next, mut shift) = (String::new(), 0, 0isize);
        for hunk in &self.hunks {
            let (old, new) = if is_forward {
                (&hunk.removed, &hunk.added)
            } else {
                (&hunk.added, &hunk.removed)
            };
            let start = hunk.line.checked_sub(1)?.checked_add_signed(shift)?;
            other.extend(lines.get(next..start)?.iter().copied());
            other.extend(new.iter().map(String::as_str));
            next = start + old.len();
            if is_forward {
                shift += old.len() as isize - new.len() as isize;
            }
        }
        other.extend(lines.get(next..)?.iter().copied());
        Some(other)
    }
}

impl FileRecord {
    /// The file's content before and after the change, or why the record no longer gives them.
    /// `present` stands in for a text that was too long to keep.
    pub fn versions(&self, present: &Content) -> Result<[Content; 2], &'static str> {
        const DAMAGED: &str =
            "the recorded text does not match its hash, so the record has been edited";
        let Some(undo) = &self.undo else {
            return match self.hash_before == self.hash_after {
                true => Ok([present.clone(), present.clone()]),
                false => Err(
                    "the text holds a credential, and is recorded only on the machine that wrote it",
                ),
            };
        };
        let hash = |content: &Content| content.to_bytes().map(|bytes| file_hash(&bytes));
        let after = match (&undo.text, present.text()) {
            (Some(lines), _) => lines.concat(),
            (None, Some(text)) if hash(present) == self.hash_after => text.to_string(),
            (None, Some(text)) if hash(present) == self.hash_before => {
                undo.across(text, true).ok_or(DAMAGED)?
            }
            _ => {
                return Err(
                    "the note is over 1 MiB, so it is not recorded whole, and it has changed since",
                );
            }
        };
        let before = undo.across(&after, false).ok_or(DAMAGED)?;
        let versions = [(&self.from, before), (&self.to, after)].map(|(path, text)| match path {
            Some(_) => Content::Text { text: text.into(), encoding: undo.encoding },
            None => Content::Missing,
        });
        let is_whole =
            hash(&versions[0]) == self.hash_before && hash(&versions[1]) == self.hash_after;
        is_whole.then_some(versions).ok_or(DAMAGED)
    }
}
