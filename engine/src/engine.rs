//! A workspace that many callers use at once.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, RwLock};
use wikic_compiler::config::CONFIG_FILE;
use wikic_compiler::{Content, paths};
use wikic_search::IndexSummary;
use wikic_workspace::disk::read_bytes;
use wikic_workspace::lock::{WriteLock, WriteQueue};
use wikic_workspace::migration::MigrationTrigger;
use wikic_workspace::progress::Progress;
use wikic_workspace::state::Layout;
use wikic_workspace::write_log::WriteLog;
use wikic_workspace::{
    DiskChange, FOLDER_IS_GONE, OpenOptions, Watcher, Workspace, journal, random_hex, recovery,
};

use crate::access::{Access, Caller, find_token, holder_of};
use crate::refusal::{Code, Detail, Refusal};
use crate::retrieval::{self, EmbeddingSummary, meaning};
use crate::view::{CacheUse, Indexes, Meaning, Upkeep, View};

/// What the servers and `wikic call` talk to. Making one costs nothing: the workspace is read by
/// `load`, or else by the first call.
pub struct Engine {
    root: PathBuf,
    /// The last known place of local state.
    layout: Mutex<Layout>,
    options: EngineOptions,
    workspace: Arc<OnceLock<RwLock<Workspace>>>,
    watcher: OnceLock<Watcher>,
    listener: Arc<OnceLock<Listener>>,
    pub(crate) indexes: Indexes,
    write_log: WriteLog,
    write_queue: WriteQueue,
    /// Tells the sessions of this process from those of others.
    stamp: String,
}

type Listener = Box<dyn Fn() + Send + Sync>;

#[derive(Default)]
pub struct EngineOptions {
    /// Whether to follow other programs' edits, as a server has to.
    pub watches: bool,
    /// Whether to leave every file alone: no recovery, no migration and no cache.
    pub is_read_only: bool,
}

impl Engine {
    /// `root` is one that `locate` gave.
    pub fn new(root: &Path, options: EngineOptions) -> Engine {
        let layout = Layout::find(root);
        let cache_use = if options.is_read_only { CacheUse::ReadOnly } else { CacheUse::Always };
        let upkeep = match options {
            EngineOptions { is_read_only: true, .. } => Upkeep::ReadOnly,
            EngineOptions { watches: true, .. } => Upkeep::Server,
            _ => Upkeep::Command,
        };
        Engine {
            root: root.to_owned(),
            options,
            workspace: Arc::default(),
            watcher: OnceLock::new(),
            listener: Arc::default(),
            indexes: Indexes { cache_use, meaning: Meaning::new(upkeep), ..Indexes::default() },
            write_log: WriteLog::new(&layout),
            layout: Mutex::new(layout),
            write_queue: WriteQueue::default(),
            stamp: random_hex(8),
        }
    }

    /// For a command that has a workspace open, and turns out to have something to write.
    pub fn from_workspace(workspace: Workspace) -> Engine {
        let engine = Engine::new(workspace.root(), EngineOptions::default());
        engine.hold(workspace);
        engine
    }

    pub(crate) fn hold(&self, workspace: Workspace) {
        self.workspace.get_or_init(|| RwLock::new(workspace));
    }

    /// Gives back the workspace that it was handed.
    pub fn take_workspace(&mut self) -> Workspace {
        let held = Arc::get_mut(&mut self.workspace).and_then(OnceLock::take);
        held.map_or_else(|| Workspace::open(&self.root, OpenOptions::default()), RwLock::into_inner)
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// Where the files are now. Local state moves when the workspace gains a repository.
    pub fn layout(&self) -> Layout {
        let mut layout = self.layout.lock();
        *layout = layout.refreshed();
        layout.clone()
    }

    /// Reads the workspace, unless that has been done. Calls that come meanwhile wait for it.
    pub fn load(&self, progress: &Progress) {
        self.load_once(progress);
    }

    /// Has `listener` called whenever the watcher has brought in a change. Only the first one counts.
    pub fn on_disk_change(&self, listener: impl Fn() + Send + Sync + 'static) {
        _ = self.listener.set(Box::new(listener));
    }

    /// False while `wikic.toml` is faulty, so that every call is refused.
    pub fn is_configured(&self) -> bool {
        self.workspace().read().is_configured()
    }

    /// Brings the search index up to date, which otherwise the first search does.
    pub fn update_index(
        &self,
        caller: &Caller,
        progress: &Progress,
    ) -> Result<IndexSummary, Refusal> {
        self.read(caller, |view| retrieval::update_index(view, progress))
    }

    /// Downloads the model if need be, and gives every passage a vector. It is `None` if search by
    /// meaning is off. Writers in this process wait for it.
    pub fn embed_all(
        &self,
        caller: &Caller,
        progress: &Progress,
    ) -> Result<Result<Option<EmbeddingSummary>, String>, Refusal> {
        self.read(caller, |view| Ok(meaning::embed_all(view, progress)))
    }

    /// The only way to a [`View`]. Writers wait while `work` runs, so it must not write or read again.
    pub(crate) fn read<T>(
        &self,
        caller: &Caller,
        work: impl FnOnce(&View<'_>) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        // No event tells that the folder has gone or been replaced.
        if self.workspace().read().has_other_surroundings() {
            self.workspace().write().refresh_paths([""]);
        }
        self.take_in_other_writes();
        let workspace = self.workspace().read();
        require_configured(&workspace)?;
        Access::of(workspace.config(), &caller.identity).require_known()?;
        work(&View::new(&workspace, &self.indexes, caller))
    }

    /// For the write pipeline. A read goes through `read`, which knows who is asking.
    pub(crate) fn workspace(&self) -> &RwLock<Workspace> {
        self.load_once(&Progress::default())
    }

    /// Takes in the present state of the file that a name means, without waiting for the watcher.
    pub(crate) fn reread(&self, name: &str) {
        let outdated = outdated_path(&self.workspace().read(), name);
        if let Some(path) = outdated {
            self.workspace().write().refresh_paths([path.as_str()]);
        }
    }

    /// Whether a text that was read on demand was newer than what else is known of its file. The next
    /// `read` takes that in.
    pub(crate) fn has_outdated_files(&self) -> bool {
        self.workspace().read().has_outdated_files()
    }

    /// Brings in what other wikic processes have written since the last call.
    pub(crate) fn take_in_other_writes(&self) {
        let (workspace, layout) = (self.workspace(), self.layout());
        if *workspace.read().layout() != layout {
            workspace.write().refresh_paths([""]);
        }
        if self.has_outdated_files() {
            workspace.write().refresh_paths([]);
        }
        self.write_log.take_in(&layout, |paths| {
            _ = workspace.write().refresh_paths(paths.iter().map(String::as_str))
        });
    }

    /// Starts again from the files, after a panic that may have left an update half done.
    pub(crate) fn reload(&self) {
        self.workspace().write().reload();
    }

    /// The caller that a bearer token stands for. An edited grant holds from the next request on.
    pub fn authenticate(&self, token: &str) -> Result<Caller, Refusal> {
        // A missing folder must not be reported as a revoked token.
        if !self.root.is_dir() {
            return Err(Refusal::new(Code::WorkspaceUnavailable, FOLDER_IS_GONE));
        }
        let token = find_token(&self.layout(), token)?;
        if self.workspace().read().is_config_outdated() {
            self.workspace().write().refresh_paths([CONFIG_FILE]);
        }
        let workspace = self.workspace().read();
        require_configured(&workspace)?;
        holder_of(&token, workspace.config(), &self.stamp)
    }

    pub(crate) fn lock_and_settle(
        &self,
        occasion: MigrationTrigger,
    ) -> Result<WriteLock<'_>, Refusal> {
        Ok(recovery::lock_and_settle(
            &self.write_queue,
            &self.layout(),
            &self.indexes.changes,
            occasion,
        )?)
    }

    fn settle(&self) {
        let layout = self.layout();
        if !layout.has_local_state() {
            layout.warn_of_stranded_state();
        }
        if self.options.is_read_only {
            if journal::is_pending(&layout) {
                tracing::warn!(
                    "a write is under way or was interrupted; `wikic recover` settles it"
                );
            }
        } else if recovery::is_due(&layout, &self.indexes.changes)
            && let Err(refusal) = self.lock_and_settle(MigrationTrigger::Start)
        {
            tracing::warn!(%refusal, help = refusal.remedy, "the workspace could not be put in order");
        }
    }

    fn load_once(&self, progress: &Progress) -> &RwLock<Workspace> {
        self.workspace.get_or_init(|| {
            self.settle();
            if self.options.watches {
                self.start_watching();
            }
            if self.indexes.meaning.upkeep == Upkeep::Server {
                meaning::start_worker(
                    Arc::downgrade(&self.workspace),
                    self.indexes.meaning.clone(),
                );
            }
            let options = OpenOptions { progress: Some(progress), ..OpenOptions::default() };
            let workspace = Workspace::open(&self.root, options);
            if let Err(refusal) = require_configured(&workspace) {
                tracing::info!(%refusal, "every call is refused until this is mended");
            }
            RwLock::new(workspace)
        })
    }

    fn start_watching(&self) {
        let (workspace, listener) = (Arc::clone(&self.workspace), Arc::clone(&self.listener));
        let take_in = move |change| {
            // Waiting for the lock would block readers, and polling comes again soon.
            let workspace = match change {
                DiskChange::Unwatched => workspace.get().and_then(RwLock::try_write),
                _ => Some(workspace.wait().write()),
            };
            if let Some(mut workspace) = workspace {
                workspace.refresh(&change);
            }
            if let Some(listener) = listener.get()
                && !matches!(change, DiskChange::Unwatched)
            {
                listener();
            }
        };
        match Watcher::start(&self.root, take_in) {
            Ok(watcher) => _ = self.watcher.set(watcher),
            Err(error) => tracing::warn!(%error, "other programs' edits will not be noticed"),
        }
    }
}

/// Without its config a workspace has other ids, and no exclusions, so nothing is served from it.
pub(crate) fn require_configured(workspace: &Workspace) -> Result<(), Refusal> {
    if workspace.is_configured() {
        return Ok(());
    }
    let findings = Vec::from_iter(workspace.setup_reports().iter().flat_map(|it| it.findings()));
    let first = findings.first().map(|it| format!("{}:{}: {}", it.path, it.start.line, it.message));
    Err(Refusal::new(Code::WorkspaceUnavailable, first.unwrap_or_default())
        .with(Detail::Diagnostics(findings)))
}

/// The path that a name means or, as an id, would mean, if the disk has something else there.
fn outdated_path(workspace: &Workspace, name: &str) -> Option<String> {
    let snapshot = workspace.snapshot();
    let Some(file) = snapshot.find_entity(name) else {
        let (mem, rest) = snapshot.config().split_mem_prefix(name.trim())?;
        let is_new =
            |path: &String| !paths::leaves_workspace(path) && workspace.absolute(path).is_file();
        return mem.entity_paths(rest).find(is_new);
    };
    let path = snapshot.path(file);
    let on_disk = read_bytes(&workspace.absolute(path)).map(|bytes| Content::from_bytes(&bytes));
    if on_disk.is_ok_and(|it| snapshot.has_content(path, &it)) {
        None
    } else {
        Some(path.to_string())
    }
}
