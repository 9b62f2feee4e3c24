//! The text of a document that is open in the editor.

use std::sync::Arc;

use tower_lsp_server::ls_types::Uri;
use wikic_compiler::text::without_bom;

use super::saved_file::SavedFile;

pub(super) struct Buffer {
    pub uri: Uri,
    pub version: i32,
    pub text: String,
    pub state: State,
    pub file: SavedFile,
    /// The saved text that the person was last told could not be merged.
    pub collided_with: Option<Arc<str>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Compiled,
    Edited,
    /// Edited, and compiled once the typing pauses.
    Postponed,
}

impl Buffer {
    /// Without the byte order mark that some editors pass on.
    pub fn text(&self) -> &str {
        without_bom(&self.text)
    }
}
