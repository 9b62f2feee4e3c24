//! What the session does while no message waits.

use tower_lsp_server::ls_types::request::{CodeLensRefresh, SemanticTokensRefresh};

use super::buffer::Buffer;
use super::root::Root;
use super::state::Session;
use super::status::{Status, StatusNotification};

impl Session {
    pub fn has_work(&self) -> bool {
        self.documents.values().any(Buffer::is_edited) || self.roots.iter().any(Root::has_work)
    }

    /// One short step towards having published every finding.
    pub fn work(&mut self) {
        self.compile_edits();
        self.is_settled = false;
        self.publish_some();
    }

    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// What is only worth doing once the typing has paused.
    pub fn settle(&mut self) {
        self.is_settled = true;
        self.compile_postponed_edits();
        if self.has_work() {
            return;
        }
        if self.editor.refreshes_lenses {
            self.outbox.request::<CodeLensRefresh>();
        }
        if self.editor.refreshes_tokens {
            self.outbox.request::<SemanticTokensRefresh>();
        }
        if self.editor.has_extension {
            self.outbox.notify::<StatusNotification>(Status::of(self));
        }
    }
}
