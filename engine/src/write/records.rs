//! What a write does to the change records.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Plan;
use super::plan::Amendment;
use crate::changes::{Change, StoredChange, files_of, tombstone_path};
use crate::state::Layout;

/// The bytes of records before and after a write, by workspace path.
pub(super) type RecordFiles = BTreeMap<String, [Option<Vec<u8>>; 2]>;

/// Each record file that a write adds, rewrites or removes. It also puts the `orphans` in order,
/// whose entries git has taken away.
pub(super) fn files<'a>(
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
