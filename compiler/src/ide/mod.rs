//! What an editor offers, as functions of a snapshot and a byte offset.
//!
//! Nothing here knows a protocol, a URI or a column. Every function takes half-typed text.

mod actions;
mod catalog;
mod completion;
mod expressions;
mod forbidden_links;
mod highlights;
mod hover;
mod mentions;
mod navigation;
mod outline;
mod renaming;
mod settings;
mod subject;

#[cfg(test)]
mod tests;

use crate::FileId;
use crate::rename::{Move, SettingsEdits};
use crate::text::{Span, TextEdit};

pub use actions::{Action, ActionKind, Creation, Followed, actions, follow_target, missing_links};
pub use catalog::{Catalog, NameMatch, TypeCount};
pub use completion::{Completion, CompletionKind, Completions, completions};
pub use forbidden_links::forbidden_links;
pub use highlights::{Highlight, highlights};
pub use hover::{Hover, hover};
pub use mentions::{link_mention, unlinked_mentions};
pub use navigation::{Definition, Incoming, backlink_counts, definition, links_to, references};
pub use outline::{OutlineEntry, outline};
pub use renaming::{Renameable, renameable_at};
pub use settings::{SettingsFormat, settings_completions, settings_hover};
pub use subject::Subject;
pub(crate) use subject::subject_at;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileSpan {
    pub file: FileId,
    pub span: Span,
}

/// A change of several files, which the editor applies in the order of these fields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Change {
    /// The workspace path and the text of a new file.
    pub created: Option<(String, String)>,
    pub edits: Vec<(FileId, Vec<TextEdit>)>,
    pub settings: Vec<SettingsEdits>,
    pub moves: Vec<Move>,
}

impl Change {
    fn in_file(file: FileId, edits: Vec<TextEdit>) -> Change {
        Change { edits: vec![(file, edits)], ..Change::default() }
    }
}
