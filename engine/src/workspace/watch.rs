//! Hearing of other programs' edits.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::{Config, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher as _};

/// Events are merged until none has come for `QUIET`, or for `LONGEST_WAIT` at most.
const QUIET: Duration = Duration::from_millis(15);
const LONGEST_WAIT: Duration = Duration::from_millis(250);
const POLL_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DiskChange {
    /// Absolute paths of files and folders that may have changed.
    Paths(Vec<PathBuf>),
    /// Events were lost.
    Unknown,
}

/// Watches until it is dropped. Start it before `Workspace::open`, so that no edit falls between.
pub struct Watcher {
    _source: Box<dyn notify::Watcher + Send + Sync>,
}

type Events = notify::Result<notify::Event>;

impl Watcher {
    /// Calls `on_change` on a thread of its own. Polls where the system has no watch to give.
    pub fn start(
        root: &Path,
        mut on_change: impl FnMut(DiskChange) + Send + 'static,
    ) -> std::io::Result<Watcher> {
        let (sender, events) = mpsc::channel();
        // The default mask would also report our own reads.
        let config =
            Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let watching = |mut source: Box<dyn notify::Watcher + Send + Sync>| {
            source.watch(root, RecursiveMode::Recursive).map(|()| source)
        };
        let source = RecommendedWatcher::new(sender.clone(), config.clone())
            .and_then(|source| watching(Box::new(source)))
            .or_else(|error| {
                tracing::warn!(%error, "cannot watch the workspace, so it is polled");
                watching(Box::new(PollWatcher::new(
                    sender,
                    config.with_poll_interval(POLL_INTERVAL),
                )?))
            })
            .map_err(std::io::Error::other)?;

        let root = root.to_owned();
        std::thread::Builder::new().name("watcher".into()).spawn(move || {
            while let Some(change) = next_change(&root, &events) {
                if change != DiskChange::Paths(Vec::new()) {
                    on_change(change);
                }
            }
        })?;
        Ok(Watcher { _source: source })
    }
}

fn next_change(root: &Path, events: &Receiver<Events>) -> Option<DiskChange> {
    let first = events.recv().ok()?;
    let deadline = Instant::now() + LONGEST_WAIT;
    let later = std::iter::from_fn(|| {
        (Instant::now() < deadline).then(|| events.recv_timeout(QUIET).ok())?
    });
    let mut paths = BTreeSet::new();
    let mut is_complete = true;
    for event in [first].into_iter().chain(later) {
        match event {
            Ok(event) if event.need_rescan() => is_complete = false,
            // A folder's own time stamp changes with each file in it, and those have their events.
            Ok(event) if is_folder_stamp(&event) => {}
            Ok(event) => paths.extend(event.paths.into_iter().filter(|path| !is_noise(root, path))),
            Err(_) => is_complete = false,
        }
    }
    Some(if is_complete { DiskChange::Paths(Vec::from_iter(paths)) } else { DiskChange::Unknown })
}

fn is_folder_stamp(event: &notify::Event) -> bool {
    use notify::event::{EventKind, MetadataKind, ModifyKind};
    let is_stamp = matches!(
        event.kind,
        EventKind::Modify(ModifyKind::Any | ModifyKind::Metadata(MetadataKind::WriteTime))
    );
    is_stamp && event.paths.iter().all(|path| path.is_dir())
}

fn is_noise(root: &Path, path: &Path) -> bool {
    let inside = path.strip_prefix(root).unwrap_or(path);
    let is_in_state = inside.starts_with(".git") || inside.starts_with(".wikic/local");
    is_in_state && !inside.iter().any(|name| name == "private" || name == "inbox")
}
