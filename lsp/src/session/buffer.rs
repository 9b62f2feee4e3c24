//! The text of a document that is open in the editor.

use tower_lsp_server::ls_types::Uri;
use wikic_compiler::text::without_bom;

pub(super) struct Buffer {
    pub uri: Uri,
    pub version: i32,
    pub text: String,
    pub state: State,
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
