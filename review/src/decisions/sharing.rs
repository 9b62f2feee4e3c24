//! What confirming a claim shares of the private source that it quotes.

use serde_json::Value;
use wikic_compiler::config::{Visibility, private_owner};
use wikic_engine::changes::{Change, FileRecord};
use wikic_engine::refusal::Refusal;

use super::Sitting;

impl Sitting<'_, '_, '_> {
    /// What is shared cannot rest on a source that only its owner can read.
    pub(super) fn share_source(
        &mut self,
        change: &Change,
        subjects: &[(&FileRecord, String)],
    ) -> Result<(), Refusal> {
        let source = change
            .data
            .get("source")
            .and_then(Value::as_str)
            .map(|it| self.files.locate(change, it));
        let is_private = |path: &String| {
            private_owner(path).is_some_and(|it| Some(it) == change.owner.as_deref())
        };
        let is_shared = subjects.iter().any(|(_, path)| private_owner(path).is_none());
        match source.filter(|it| is_shared && is_private(it) && self.files.text(it).is_ok()) {
            Some(source) => self.widen(&source, Visibility::Project),
            None => Ok(()),
        }
    }
}
