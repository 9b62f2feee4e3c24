//! The system's own notices of changes.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::PathBuf;

use notify::event::{EventKind, MetadataKind, ModifyKind};
use notify::{Config, EventHandler, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use wikic_compiler::paths;

use super::coverage::{Coverage, LOCAL_STATE};
use crate::state::Layout;
use crate::workspace::walk::scope_of_change;

/// There one watch covers a tree at no cost for each folder. Elsewhere each takes one of a limited number.
const WATCHES_TREES: bool = cfg!(any(target_os = "macos", windows));

pub(super) struct Watches {
    source: RecommendedWatcher,
    /// The place of each watched folder, by workspace path.
    folders: BTreeMap<String, PathBuf>,
}

impl Watches {
    pub fn start(coverage: &Coverage, on_event: impl EventHandler) -> notify::Result<Watches> {
        // The default mask would also report our own reads.
        let config =
            Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let source = RecommendedWatcher::new(on_event, config)?;
        let mut watches = Watches { source, folders: BTreeMap::new() };
        watches.add(coverage, &[""])?;
        Ok(watches)
    }

    /// Watches what is covered now at and below the changed paths, and nothing else there.
    pub fn renew(&mut self, coverage: &Coverage, changed: &BTreeSet<String>) -> notify::Result<()> {
        let scopes = BTreeSet::from_iter(changed.iter().map(|path| scope_of_change(path)));
        let is_outermost = |path: &&str| {
            let mut around = paths::ancestors(path).filter(|it| it != path);
            !around.any(|it| scopes.contains(it) && is_walked_from(path, it))
        };
        let mut starts = Vec::from_iter(scopes.iter().copied().filter(is_outermost));
        if WATCHES_TREES {
            starts.retain(|path| LOCAL_STATE.contains(path));
        }
        for start in &starts {
            let from_start = self.folders.range((*start).to_owned()..).map(|(path, _)| path);
            let near = from_start.take_while(|path| path.starts_with(start));
            for path in Vec::from_iter(near.filter(|path| is_walked_from(path, start)).cloned()) {
                // The system has dropped the watch of a folder that is gone.
                let _ = self.folders.remove(&path).map(|place| self.source.unwatch(&place));
            }
        }
        self.add(coverage, &starts)
    }

    fn add(&mut self, coverage: &Coverage, starts: &[&str]) -> notify::Result<()> {
        let layout = coverage.layout();
        if !WATCHES_TREES {
            let watch = |path: &str| self.watch(layout, path, RecursiveMode::NonRecursive);
            return coverage.walk(starts, watch, |_| {});
        }
        let trees = ["", LOCAL_STATE[0]].into_iter();
        let missing = Vec::from_iter(trees.filter(|path| !self.folders.contains_key(*path)));
        for path in missing {
            // A watch inside the workspace would keep Windows from renaming its folder.
            if path.is_empty() || !layout.local().starts_with(layout.root()) {
                self.watch(layout, path, RecursiveMode::Recursive)?;
            }
        }
        Ok(())
    }

    fn watch(&mut self, layout: &Layout, path: &str, mode: RecursiveMode) -> notify::Result<()> {
        let place = layout.absolute(path);
        match self.source.watch(&place, mode) {
            Ok(()) => _ = self.folders.insert(path.to_owned(), place),
            // The folder around it tells when it comes back or is opened up.
            Err(error) if is_out_of_reach(&error) || !place.is_dir() => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

/// Whether a walk from `start` leads to `path`. One from `.wikic` does not enter local state.
fn is_walked_from(path: &str, start: &str) -> bool {
    paths::strip_folder(path, start).is_some()
        && (start.is_empty() || Layout::is_local(path) == Layout::is_local(start))
}

fn is_out_of_reach(error: &notify::Error) -> bool {
    match &error.kind {
        notify::ErrorKind::PathNotFound => true,
        notify::ErrorKind::Io(error) => {
            matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied)
        }
        _ => false,
    }
}

/// A folder's own time stamp changes with each file in it, and those have their events.
pub(super) fn is_folder_stamp(event: &notify::Event) -> bool {
    let is_stamp = matches!(
        event.kind,
        EventKind::Modify(ModifyKind::Any | ModifyKind::Metadata(MetadataKind::WriteTime))
    );
    is_stamp && event.paths.iter().all(|path| path.is_dir())
}
