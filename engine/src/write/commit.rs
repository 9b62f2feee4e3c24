//! The last step of a write, with `commit = true` under `[git]`.

use super::{Plan, Receipt, RecordFiles, Warning, git};
use crate::Engine;
use crate::changes::Change;

impl Engine {
    /// `entries` are the shared entries that the write added, changed or removed.
    pub(super) fn commit(
        &self,
        plan: &Plan,
        change: &Change,
        entries: &RecordFiles,
        receipt: &mut Receipt,
    ) {
        if !self.workspace().read().snapshot().config().git.commit {
            return;
        }
        let files = plan.files.iter().filter(|_| !change.was_held);
        let files = files.flat_map(|file| [&file.from, &file.to]).flatten().map(|it| &**it);
        match git::commit(self.root(), files.chain(entries.keys().map(String::as_str)), change) {
            Ok(sha) => receipt.commit_sha = sha,
            Err(cause) => receipt.warnings.push(Warning::Notice {
                rule: "not-committed",
                message: format!("the files are written, but git did not commit them: {cause}"),
                help: "commit them by hand, or set `commit = false` under `[git]`",
            }),
        }
    }
}
