//! What the records know of the notes that a decision brings back.

use rustc_hash::FxHashSet;
use wikic_compiler::rename::{LinkKey, NewFile};
use wikic_workspace::changes::FORMER_LINKS;

use super::files::Files;
use super::renames;

impl Files<'_> {
    /// The notes that the decision creates, and the links that they had when they were removed.
    pub(super) fn new_files(&self) -> (Vec<NewFile<'_>>, FxHashSet<LinkKey>) {
        let created = self.created();
        let wanted = FxHashSet::from_iter(created.iter().flat_map(|it| it.changes.iter().copied()));
        let (mut known, mut links) = (FxHashSet::default(), FxHashSet::default());
        if !wanted.is_empty() {
            let history = self.view.history().changes;
            // A note was removed by a change itself, or by the decision that undid or applied it.
            for removal in history.iter().filter(|it| it.data.contains_key(FORMER_LINKS)) {
                let ids = removal.decided_ids().chain([removal.id.as_str()]);
                let ids = Vec::from_iter(ids.filter_map(|id| wanted.get(id).copied()));
                if !ids.is_empty() {
                    links.extend(renames::former_links(removal));
                    known.extend(ids);
                }
            }
        }
        let files = created.into_iter().map(|it| NewFile {
            has_former_links: it.changes.iter().any(|id| known.contains(id)),
            path: it.path,
            text: it.text,
        });
        (files.collect(), links)
    }

    /// Every path under which the records know the file that is at `path` now.
    pub(super) fn former_paths(&self, path: &str) -> Vec<String> {
        let (mut paths, history) = (self.paths_passed_by(path), self.view.history_of(path));
        let mut last = path;
        for change in history.iter().filter(|it| !it.was_held) {
            let file = change.files.iter().find(|it| it.to.as_deref() == Some(last));
            if let Some(from) = file.and_then(|it| it.from.as_deref()).filter(|it| *it != last) {
                paths.push(from.into());
                last = from;
            }
        }
        paths
    }
}
