//! What a plan needs to know about files that it has yet to create.

use std::sync::Arc;

use wikic_compiler::config::may_refer_to;
use wikic_compiler::paths;

use super::{Entity, Mem, Node, View};
use crate::changes::Change;

impl View<'_> {
    pub(crate) fn mem_at(&self, path: &str) -> Option<Mem<'_>> {
        Some(self.mem(self.snapshot.config().mem_of(path)?.id))
    }

    /// The caller's own, whichever version of their program made them.
    pub(crate) fn own_changes(&self, is_wanted: impl Fn(&Change) -> bool) -> Vec<Arc<Change>> {
        let credit = self.caller().credit();
        let is_own = |change: &Change| change.by.split('/').next() == credit.split('/').next();
        let mut changes = self.indexes.changes.all(self.workspace.layout()).changes;
        changes.retain(|change| is_wanted(change) && is_own(change));
        changes
    }

    /// Whether a new file at this path could take over the links to a person's note of that name.
    pub(crate) fn would_take_links(&self, path: &str) -> bool {
        let namesake = self.entity_linked(path, paths::without_md(paths::file_name(path)));
        namesake
            .is_some_and(|it| it.is_persons_work() && !self.edges_to(&Node::Entity(it)).is_empty())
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
