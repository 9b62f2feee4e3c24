//! What a write does to the change records.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use wikic_workspace::ChangeId;
use wikic_workspace::changes::{Change, ChangeStatus, StoredChange, files_of, tombstone_path};
use wikic_workspace::state::Layout;

use super::request::Request;
use crate::access::Caller;
use crate::plan::{Amendment, Plan};

/// The bytes of records before and after a write, by workspace path.
pub(super) type RecordFiles = BTreeMap<String, [Option<Vec<u8>>; 2]>;

/// Each record file that a write adds, rewrites or removes. It also puts the `orphans` in order,
/// whose entries git has taken away.
pub(super) fn record_files<'a>(
    layout: &Layout,
    plan: &Plan,
    added: impl Iterator<Item = &'a Change>,
    orphans: &[StoredChange],
) -> RecordFiles {
    let amended = FxHashSet::from_iter(plan.amendments.iter().map(|it| &it.0.change.id));
    let orphans = orphans.iter().filter(|it| !amended.contains(&it.change.id));
    let amendments = plan.amendments.iter().map(|(record, amendment)| (record, *amendment));
    let (mut files, mut written) = (RecordFiles::new(), Vec::new());
    for (record, amendment) in amendments.chain(orphans.map(|it| (it, Amendment::Rewrite))) {
        for (path, bytes) in &record.files {
            files.entry(path.clone()).or_default()[0] = Some(bytes.clone());
        }
        let tombstone = tombstone_path(&record.change.id);
        match amendment {
            Amendment::Rewrite => written.extend(files_of(layout, &record.change, &record.files)),
            Amendment::Purge if !layout.absolute(&tombstone).exists() => {
                written.push((tombstone, Vec::new()))
            }
            Amendment::Purge | Amendment::Remove => {}
        }
    }
    if !plan.is_empty() {
        written.extend(added.flat_map(|change| files_of(layout, change, &[])));
    }
    for (path, bytes) in written {
        files.entry(path).or_default()[1] = Some(bytes);
    }
    files.retain(|_, [before, after]| before != after);
    files
}

pub(super) fn new_change(
    id: ChangeId,
    caller: &Caller,
    request: &Request,
    plan: &Plan,
    status: ChangeStatus,
) -> Change {
    let mut change = Change::new(id, plan.now, status, &plan.files);
    change.summary = plan.summary.clone();
    change.by = caller.credit();
    change.action = request.action.into();
    change.session = request.session.unwrap_or(&caller.session).into();
    change.reason = request.reason.map(Into::into);
    change.kind = plan.review.kind;
    change.reasons = plan.review.reasons.clone();
    change.data = plan.review.data.clone();
    change.reverts = plan.reverts.clone();
    change.owner = plan.review.owner.clone();
    change
}
