//! What a plan needs to know about files that it has yet to create.

use std::sync::Arc;

use wikic_compiler::config::may_refer_to;
use wikic_compiler::paths;

use super::{Entity, Mem, View};
use crate::changes::Change;

impl View<'_> {
    pub(crate) fn mem_at(&self, path: &str) -> Option<Mem<'_>> {
        Some(self.mem(self.snapshot.config().mem_of(path)?.id))
    }

    /// The caller's earliest such change, whichever version of their program made it.
    pub(crate) fn own_change(&self, is_wanted: impl Fn(&Change) -> bool) -> Option<Arc<Change>> {
        let credit = self.caller().credit();
        let is_own = |change: &Change| change.by.split('/').next() == credit.split('/').next();
        let changes = self.indexes.changes.all(self.workspace.root()).changes;
        changes.into_iter().rfind(|change| is_wanted(change) && is_own(change))
    }

    /// The entity that `[[target]]` would open in a note at `path`.
    pub(crate) fn entity_linked(&self, path: &str, target: &str) -> Option<Entity<'_>> {
        self.entity(self.snapshot.resolve_from_path(path, target).file()?)
    }

    /// The wiki-link target for a file at `to` in a note at `from`. The whole path within the mem is
    /// the one spelling that no other file can answer to. Nothing if `from` may not name it.
    pub(crate) fn target_of_planned(&self, from: &str, to: &str) -> Option<String> {
        let (source, target) = (self.mem_at(from)?, self.mem_at(to)?);
        let name = paths::without_md(target.relative(to));
        let prefix =
            if source.name == target.name { String::new() } else { format!("{}:", target.name) };
        may_refer_to(from, to).then(|| prefix + name)
    }
}
