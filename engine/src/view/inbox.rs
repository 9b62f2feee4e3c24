//! What waits for a person, by file. It is kept between calls, so that a write does not cost more
//! as the inbox grows.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::Snapshot;
use wikic_compiler::text::fold;

use crate::changes::{Change, ChangeIndex, Damage, InboxNews, InboxVersion, Listing, Trail};
use crate::workspace::Workspace;

/// All that waits, whoever may see it.
#[derive(Clone, Default)]
pub(crate) struct Inbox {
    /// The oldest first.
    pub(super) changes: Vec<Arc<Change>>,
    pub(crate) damaged: Vec<Damage>,
    /// The changes of each file, by where it is now, the oldest first.
    pub(crate) by_path: FxHashMap<String, Vec<Arc<Change>>>,
    /// The folded paths at which held changes would put a file.
    pub(super) reserved: FxHashSet<String>,
    /// The paths at which a change's file was looked for in vain.
    absent: FxHashSet<String>,
}

/// The latest inbox, with the state of the records and the revision of the workspace that it is of.
#[derive(Default)]
pub(crate) struct InboxCache(Mutex<(Arc<Inbox>, InboxVersion, u64)>);

impl InboxCache {
    pub(crate) fn current(&self, workspace: &Workspace, index: &ChangeIndex) -> Arc<Inbox> {
        let (inbox, seen, revision) = &mut *self.0.lock();
        let (layout, snapshot) = (workspace.layout(), workspace.snapshot());
        let is_in_place =
            |path: &Arc<str>| snapshot.file(path).is_some() && !inbox.absent.contains(&**path);
        if !workspace.changed_since(*revision).is_some_and(|mut paths| paths.all(is_in_place)) {
            *seen = InboxVersion::default();
        }
        let (mut version, mut news) = index.inbox(layout, *seen);
        if matches!(&news, InboxNews::Added(added) if !added.iter().all(|it| is_plain(&snapshot, it)))
        {
            (version, news) = index.inbox(layout, InboxVersion::default());
        }
        match news {
            InboxNews::All(listing) => *inbox = Arc::new(Inbox::of(workspace, index, listing)),
            InboxNews::Added(added) => {
                for change in added {
                    Arc::make_mut(inbox).add(&snapshot, &Trail::new(&[]), change);
                }
            }
        }
        (*seen, *revision) = (version, workspace.revision());
        inbox.clone()
    }

    pub(super) fn reset(&self) {
        *self.0.lock() = Default::default();
    }
}

impl Inbox {
    fn of(workspace: &Workspace, index: &ChangeIndex, listing: Listing) -> Inbox {
        let snapshot = workspace.snapshot();
        let is_in_place =
            |change: &Arc<Change>| paths_after(change).all(|it| snapshot.file(it).is_some());
        let trail = match listing.changes.iter().all(is_in_place) {
            true => Trail::new(&listing.changes),
            false => Trail::new(&index.all(workspace.layout()).changes),
        };
        let mut inbox = Inbox { damaged: listing.damaged, ..Inbox::default() };
        listing.changes.into_iter().rev().for_each(|it| inbox.add(&snapshot, &trail, it));
        inbox
    }

    fn add(&mut self, snapshot: &Snapshot, trail: &Trail, change: Arc<Change>) {
        for path in paths_after(&change) {
            let found = trail.find(snapshot, path, &change.id);
            self.by_path.entry(found.into()).or_default().push(change.clone());
            let absent = [path, found].into_iter().filter(|it| snapshot.file(it).is_none());
            self.absent.extend(absent.map(String::from));
        }
        let arrivals = change.authored().filter(|file| change.was_held && file.from != file.to);
        self.reserved.extend(arrivals.filter_map(|file| Some(fold(file.to.as_ref()?).into())));
        self.changes.push(change);
    }
}

fn paths_after(change: &Change) -> impl Iterator<Item = &str> {
    change.authored().filter_map(|file| change.path_after(file))
}

/// Whether its files are where it left them, and it moved none that another change is about.
fn is_plain(snapshot: &Snapshot, change: &Change) -> bool {
    let moves_none = change.files.iter().all(|file| file.from.is_none() || file.from == file.to);
    (change.was_held || moves_none) && paths_after(change).all(|path| snapshot.file(path).is_some())
}
