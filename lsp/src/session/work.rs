//! What the session does while no message waits.

use tower_lsp_server::ls_types::request::{CodeLensRefresh, SemanticTokensRefresh};

use super::buffer::State;
use super::root::Root;
use super::saved_file::SAVE_TIME;
use super::state::Session;
use super::status::{Status, StatusNotification};

impl Session {
    pub fn has_work(&self) -> bool {
        self.documents.values().any(|it| it.state == State::Edited)
            || self.roots.iter().any(Root::has_work)
    }

    /// One short step of checking and publishing.
    pub fn work(&mut self) {
        self.compile_edits();
        self.is_idle = false;
        self.publish_some();
    }

    /// Runs the work that is postponed until the typing pauses.
    pub fn on_idle(&mut self) {
        self.is_idle = true;
        self.restore_times(SAVE_TIME);
        self.offer_merges();
        self.compile_postponed_edits();
        if self.has_work() {
            return;
        }
        if self.editor.refreshes_lenses {
            self.outbox.request::<CodeLensRefresh>(());
        }
        if self.editor.refreshes_tokens {
            self.outbox.request::<SemanticTokensRefresh>(());
        }
        if self.editor.has_extension {
            self.outbox.notify::<StatusNotification>(Status::of(self));
        }
    }
}
