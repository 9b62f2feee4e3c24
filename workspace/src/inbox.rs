//! What waits for a person, by file. It is kept between calls, so that a write does not cost more
//! as the inbox grows.

use std::convert::Infallible;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::Snapshot;
use wikic_compiler::text::fold;

use crate::changes::{
    Change, ChangeIndex, ChangeList, Damage, InboxUpdate, InboxVersion, RenameHistory,
};
use crate::derived::DerivedIndexes;
use crate::workspace::Workspace;

/// All that waits, whoever may see it.
#[derive(Clone, Default)]
pub struct Inbox {
    /// The oldest first.
    pub changes: Vec<Arc<Change>>,
    pub damaged: Vec<Damage>,
    /// The changes of each file, by where it is now, the oldest first.
    pub by_path: FxHashMap<String, Vec<Arc<Change>>>,
    /// The folded paths at which held changes would put a file.
    pub reserved: FxHashSet<String>,
    /// The paths at which a change's file was looked for in vain.
    absent: FxHashSet<String>,
}

/// The latest inbox, with the state of the records that it is of.
#[derive(Default)]
struct Latest(Mutex<(Arc<Inbox>, InboxVersion)>);

impl Inbox {
    pub fn current(
        workspace: &Workspace,
        derived: &DerivedIndexes,
        index: &ChangeIndex,
    ) -> Arc<Inbox> {
        let (layout, snapshot) = (workspace.layout(), workspace.snapshot());
        let Ok(latest) = derived.current(workspace, |latest: &mut Latest, changed| {
            let (inbox, seen) = latest.0.get_mut();
            let is_in_place =
                |path: &Arc<str>| snapshot.file(path).is_some() && !inbox.absent.contains(&**path);
            if !changed.into_iter().flatten().all(is_in_place) {
                *seen = InboxVersion::default();
            }
            Ok::<_, Infallible>(())
        });
        let (inbox, seen) = &mut *latest.0.lock();
        let (mut version, mut update) = index.inbox(layout, *seen);
        if matches!(&update, InboxUpdate::Added(added) if !added.iter().all(|it| is_plain(&snapshot, it)))
        {
            (version, update) = index.inbox(layout, InboxVersion::default());
        }
        match update {
            InboxUpdate::All(listing) => *inbox = Arc::new(Inbox::of(workspace, index, listing)),
            InboxUpdate::Added(added) => {
                for change in added {
                    Arc::make_mut(inbox).add(&snapshot, &RenameHistory::new(&[]), change);
                }
            }
        }
        *seen = version;
        inbox.clone()
    }

    fn of(workspace: &Workspace, index: &ChangeIndex, listing: ChangeList) -> Inbox {
        let snapshot = workspace.snapshot();
        let is_in_place =
            |change: &Arc<Change>| paths_after(change).all(|it| snapshot.file(it).is_some());
        let trail = match listing.changes.iter().all(is_in_place) {
            true => RenameHistory::new(&listing.changes),
            false => RenameHistory::new(&index.all(workspace.layout()).changes),
        };
        let mut inbox = Inbox { damaged: listing.damaged, ..Inbox::default() };
        listing.changes.into_iter().rev().for_each(|it| inbox.add(&snapshot, &trail, it));
        inbox
    }

    fn add(&mut self, snapshot: &Snapshot, trail: &RenameHistory, change: Arc<Change>) {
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
