//! The records as they are stored, whoever may see them. None of this is for showing.

use wikic_compiler::Content;
use wikic_workspace::changes::{Change, FileRecord, RenameHistory};
use wikic_workspace::inbox::Inbox;
use wikic_workspace::{ChangeId, ContentHash};

use super::cache::{Lineage, Version};
use crate::view::View;

pub(crate) fn inbox<'v>(view: &'v View<'_>) -> &'v Inbox {
    view.records.inbox.get_or_init(|| {
        Inbox::current(view.workspace, &view.indexes.derived, &view.indexes.changes)
    })
}

pub(crate) fn trail<'v>(view: &'v View<'_>) -> &'v RenameHistory {
    view.records
        .trail
        .get_or_init(|| RenameHistory::new(&view.indexes.changes.all(view.layout()).changes))
}

pub(crate) fn lineage<'v>(view: &'v View<'_>) -> &'v Lineage {
    let all = || view.indexes.changes.all(view.layout()).changes;
    view.records.lineage.get_or_init(|| Lineage::new(all()))
}

/// The later writes of one file of a change, through its renames, the oldest first.
pub(crate) fn later_steps<'v>(
    view: &'v View<'_>,
    change: &Change,
    file: &FileRecord,
) -> impl Iterator<Item = (&'v Change, &'v FileRecord)> {
    let lineage = lineage(view);
    let first = lineage.step_after(Version::left_by(change, file));
    std::iter::successors(first, |(change, file)| {
        lineage.step_after(Version::left_by(change, file))
    })
}

/// Whether some recorded write left this content at this path.
pub(crate) fn is_recorded(view: &View<'_>, path: &str, content: &Content) -> bool {
    let steps = lineage(view).steps.get(path).into_iter().flatten().rev();
    let mut files = steps.map(|(change, index)| &change.files[*index]);
    let hash = ContentHash::of(content);
    files.next().is_some_and(|last| last.has_left(content)) || files.any(|it| it.hash_after == hash)
}

/// The decisions that undid any of the wanted changes.
pub(crate) fn reverters_of(
    view: &View<'_>,
    is_wanted: impl Fn(&ChangeId) -> bool,
) -> Vec<ChangeId> {
    let changes = lineage(view).by_id.values();
    changes.filter(|it| it.reverts.iter().any(&is_wanted)).map(|it| it.id.clone()).collect()
}
