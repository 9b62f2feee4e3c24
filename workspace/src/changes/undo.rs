//! What a record keeps of a file's text: the lines that differ, and all of a short note.

use serde::{Deserialize, Serialize};
use similar::DiffableStr;
use wikic_compiler::Content;
use wikic_compiler::text::Encoding;

use super::hunks::{self, Hunk};
use crate::file_change::FileChange;

/// A longer note is recorded by its hunks alone, so that a record grows with the edit.
pub const LONGEST_KEPT_TEXT: usize = 8 << 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Undo {
    #[serde(with = "EncodingName")]
    pub encoding: Encoding,
    /// Empty for a new file.
    pub hunks: Vec<Hunk>,
    /// The lines of the whole text afterwards, which show every later edit of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<Vec<String>>,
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
        let [before, after] = file.texts();
        let mut hunks =
            if file.from.is_some() { hunks::between(before, after) } else { Vec::new() };
        if file.from.is_some() && after.len() > LONGEST_KEPT_TEXT {
            hunks::add_places(&mut hunks, after);
            hunks::shorten(&mut hunks);
            return Some(Undo { encoding: *encoding, hunks, text: None });
        }
        let text = match after.len() > LONGEST_KEPT_TEXT {
            true => vec![after.to_owned()],
            false => after.tokenize_lines().into_iter().map(String::from).collect(),
        };
        Some(Undo { encoding: *encoding, hunks, text: Some(text) })
    }
}
