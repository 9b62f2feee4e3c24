//! Hearing of other programs' edits.

mod coverage;
mod events;
mod mounts;
mod polling;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use coverage::{Coverage, Shift};
use events::Watches;
use polling::Poller;

/// Events are merged until none has come for `QUIET`, or for `LONGEST_WAIT` at most.
const QUIET: Duration = Duration::from_millis(15);
const LONGEST_WAIT: Duration = Duration::from_millis(250);
/// How often what sends no events is looked at.
const TICK: Duration = Duration::from_secs(1);
const POLL_VARIABLE: &str = "WIKIC_POLL";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DiskChange {
    /// Absolute paths of files and folders that may have changed.
    Paths(Vec<PathBuf>),
    /// Time has passed, in which a file that is linked to but not watched may have come or gone.
    Unwatched,
    /// Anything may have changed.
    Unknown,
}

/// Watches until it is dropped. Start it before `Workspace::open`, so that no edit falls between.
pub struct Watcher(Sender<Message>);

enum Message {
    Event(notify::Result<notify::Event>),
    Stop,
}

impl Watcher {
    /// Calls `on_change` on a thread of its own. It watches a path, whichever folder is there.
    pub fn start(
        root: &Path,
        on_change: impl FnMut(DiskChange) + Send + 'static,
    ) -> std::io::Result<Watcher> {
        let (sender, messages) = mpsc::channel();
        let mut watch = Watch {
            coverage: Coverage::of(root),
            polls: chosen_polling(),
            sender: sender.clone(),
            watches: None,
            poller: None,
        };
        watch.start_again();
        let run = move || watch.run(&messages, on_change);
        std::thread::Builder::new().name("watcher".into()).spawn(run)?;
        Ok(Watcher(sender))
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.send(Message::Stop);
    }
}

/// `None` leaves it to the kind of file system.
fn chosen_polling() -> Option<bool> {
    let value = std::env::var_os(POLL_VARIABLE)?;
    match &*value.to_string_lossy().to_lowercase() {
        "" => None,
        "1" | "true" => Some(true),
        "0" | "false" => Some(false),
        _ => {
            tracing::warn!(?value, "{POLL_VARIABLE} takes 1 or 0; this is read as 1");
            Some(true)
        }
    }
}

struct Watch {
    coverage: Coverage,
    polls: Option<bool>,
    sender: Sender<Message>,
    /// A network disk has both, since its events tell at once of this machine's own edits.
    watches: Option<Watches>,
    poller: Option<Poller>,
}

#[derive(Default)]
struct Batch {
    /// Workspace paths.
    paths: BTreeSet<String>,
    has_lost_events: bool,
}

impl Watch {
    fn run(&mut self, messages: &Receiver<Message>, mut on_change: impl FnMut(DiskChange)) {
        let mut next_tick = Instant::now() + TICK;
        loop {
            let deadline = self.poller.as_ref().map_or(next_tick, |it| it.due().min(next_tick));
            let Some(batch) = self.next_batch(messages, deadline) else { return };
            if let Some(change) = self.follow(batch) {
                on_change(change);
            }
            if Instant::now() >= next_tick {
                on_change(DiskChange::Unwatched);
                next_tick = Instant::now() + TICK;
            }
        }
    }

    /// The events that come close together, or none by `deadline`. `None` once it is to stop.
    fn next_batch(&self, messages: &Receiver<Message>, mut deadline: Instant) -> Option<Batch> {
        let mut batch = Batch::default();
        let mut is_first = true;
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            let event = match messages.recv_timeout(if is_first { left } else { left.min(QUIET) }) {
                Ok(Message::Event(event)) => event,
                Err(RecvTimeoutError::Timeout) => return Some(batch),
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return None,
            };
            if std::mem::take(&mut is_first) {
                deadline = Instant::now() + LONGEST_WAIT;
            }
            match event {
                Ok(event) if event.need_rescan() => batch.has_lost_events = true,
                Ok(event) if events::is_folder_stamp(&event) => {}
                Ok(event) => batch
                    .paths
                    .extend(event.paths.iter().filter_map(|it| self.coverage.concern(it))),
                Err(_) => batch.has_lost_events = true,
            }
            if Instant::now() >= deadline {
                return Some(batch);
            }
        }
    }

    /// Watches what has come into the workspace before it is reported, so that whoever then reads
    /// it misses nothing.
    fn follow(&mut self, batch: Batch) -> Option<DiskChange> {
        let Batch { mut paths, has_lost_events } = batch;
        match self.coverage.shift() {
            Shift::None if !has_lost_events => {}
            Shift::LocalState if !has_lost_events => {
                paths.extend(coverage::LOCAL_STATE.map(String::from))
            }
            _ => {
                self.start_again();
                return Some(DiskChange::Unknown);
            }
        }
        if let Some(watches) = &mut self.watches
            && let Err(error) = watches.renew(&self.coverage, &paths)
        {
            self.fall_back(&error);
            return Some(DiskChange::Unknown);
        }
        if let Some(poller) = &mut self.poller {
            paths.extend(poller.changes_if_due(&self.coverage));
        }
        if paths.is_empty() {
            return None;
        }
        Some(DiskChange::Paths(
            paths.iter().map(|it| self.coverage.layout().absolute(it)).collect(),
        ))
    }

    fn start_again(&mut self) {
        (self.watches, self.poller) = (None, None);
        let layout = self.coverage.layout();
        if !layout.root().is_dir() {
            return;
        }
        if self.polls.unwrap_or_else(|| mounts::may_miss_edits(&[layout.root(), layout.local()])) {
            self.poller = Some(Poller::start(&self.coverage));
        }
        if self.polls != Some(true) {
            let sender = self.sender.clone();
            match Watches::start(&self.coverage, move |event| {
                _ = sender.send(Message::Event(event))
            }) {
                Ok(watches) => self.watches = Some(watches),
                Err(error) => self.fall_back(&error),
            }
        }
    }

    fn fall_back(&mut self, error: &notify::Error) {
        tracing::warn!(%error, "cannot watch the workspace, so it is polled");
        self.watches = None;
        self.poller.get_or_insert_with(|| Poller::start(&self.coverage));
    }
}
