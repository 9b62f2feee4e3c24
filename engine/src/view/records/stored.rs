//! The records as they are stored, whoever may see them. None of this is for showing.

use wikic_workspace::changes::RenameHistory;
use wikic_workspace::inbox::Inbox;

use super::cache::Lineage;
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
