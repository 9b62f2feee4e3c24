//! What an undo needs to know of other changes. It holds whatever the person's grants, so it is
//! read from whole records, and is to decide on and never to show.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use wikic_compiler::rename::Removal;
use wikic_workspace::changes::{Change, FORMER_LINKS, WHOLE_RENAMES};

use super::view::ReviewView;
use crate::view::records;

impl ReviewView<'_> {
    /// The later changes that renamed a tag, a field or the like in every note, the oldest first.
    pub fn whole_renames_since(&self, change: &Change) -> Vec<Arc<Change>> {
        let mut changes = self.whole_records();
        changes.retain(|it| {
            it.id > change.id
                && !it.was_held
                && it.data.contains_key(WHOLE_RENAMES)
                && records::may_see_change(self.view, it)
        });
        changes.reverse();
        changes
    }

    /// How each of some notes was last removed. A note is given as the ids of the changes that bring
    /// it back: it was removed by one of those, or by a decision on one.
    pub fn last_removals(&self, notes: &[&[&str]]) -> Vec<Option<Rc<Removal>>> {
        let changes = self.whole_records();
        let mut removers = FxHashMap::<&str, &Change>::default();
        for change in changes.iter().rev().filter(|it| it.data.contains_key(FORMER_LINKS)) {
            let ids = change.decided_ids().chain([change.id.as_str()]);
            removers.extend(ids.map(|id| (id, &**change)));
        }
        let mut removals = FxHashMap::default();
        let removal = |ids: &&[&str]| {
            let last = ids.iter().filter_map(|id| removers.get(id)).max_by_key(|it| &it.id)?;
            let read = || Rc::new(self.removal(last, &changes));
            Some(removals.entry(&last.id).or_insert_with(read).clone())
        };
        notes.iter().map(removal).collect()
    }

    fn removal(&self, remover: &Change, changes: &[Arc<Change>]) -> Removal {
        let keys = remover.data.get(FORMER_LINKS).and_then(|it| Vec::deserialize(it).ok());
        let mut links = FxHashMap::default();
        keys.into_iter().flatten().for_each(|key| *links.entry(key).or_default() += 1);
        let mut restored_files = FxHashSet::default();
        for later in changes.iter().take_while(|it| it.id > remover.id) {
            if later.decided_ids().any(|id| id < remover.id.as_str()) {
                let paths = later.authored().filter_map(|it| it.to.as_deref());
                let file = |path| self.snapshot().file(&self.locate(&later.id, path));
                restored_files.extend(paths.filter_map(file));
            }
        }
        Removal { links, restored_files }
    }

    /// The newest first.
    fn whole_records(&self) -> Vec<Arc<Change>> {
        self.view.indexes.changes.all(self.view.layout()).changes
    }
}
