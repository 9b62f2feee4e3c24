//! A folder on disk, compiled, and kept current as its files and an editor's buffers change.

mod admission;
mod destinations;
mod left_out;
mod locate;
mod markers;
mod neighbours;
mod preview;
mod read;
mod refresh;
mod setup;
mod surroundings;
mod tentative;
mod walk;
mod watch;

#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::Builder;

use left_out::LeftOut;
pub use locate::{LocateError, Located, locate};
pub use preview::Preview;
use rustc_hash::FxHashMap;
pub use setup::FOLDER_IS_GONE;
use setup::Setup;
pub(crate) use setup::{read_content, read_text, text_of};
use surroundings::Surroundings;
pub use tentative::Tentative;
pub use walk::list;
pub use watch::{DiskChange, Watcher};
use wikic_compiler::config::{CONFIG_FILE, Config, private_owner};
use wikic_compiler::{Cache, Content, Disk, FileId, Metadata, Project, Settings, Snapshot};

use crate::cache::{CacheFile, stamps};
use crate::clock::now;
use crate::owners::warn_of_former_owners;
use crate::progress::Progress;
use crate::report::FileReport;
use crate::state::Layout;

pub struct Workspace {
    layout: Layout,
    surroundings: Surroundings,
    setup: Setup,
    project: Project,
    /// An editor's unsaved texts, which win over the disk.
    buffers: FxHashMap<Arc<str>, Arc<str>>,
    /// Folders that could not be listed.
    pub(crate) unlisted: Vec<FileReport>,
    left_out: Arc<LeftOut>,
    /// The latest changed paths. The last one made revision `revision`.
    change_log: VecDeque<Arc<str>>,
    revision: u64,
    is_shared_only: bool,
    /// Folders that `check` and `plan_fixes` leave to the workspaces there.
    ceded: Vec<String>,
    /// While the buffers are suspended: what the editor has yet to hear of.
    missed: Option<Update>,
}

/// What a change may have altered.
#[derive(Debug, PartialEq, Eq)]
pub enum Update {
    /// The links and findings of these files, some of which may now be missing.
    Files(Vec<FileId>),
    /// The settings changed. Every earlier `FileId` is void.
    Everything,
}

#[derive(Default)]
pub struct OpenOptions<'a> {
    /// Rules that are errors whatever the config says.
    pub denied: Vec<String>,
    pub progress: Option<&'a Progress>,
    /// Leaves out private entities, as a report or an export has to.
    pub is_shared_only: bool,
    /// Logs no warning of private entities that have lost their owner.
    pub is_quiet: bool,
}

impl Workspace {
    /// Reads and compiles the workspace at a root that `locate` gave. It creates nothing there and
    /// cannot fail: see `is_configured` and `setup_reports` for what is wrong with it.
    pub fn open(root: &Path, options: OpenOptions) -> Workspace {
        let buffers = FxHashMap::default();
        let surroundings = Surroundings::of(root);
        let layout = Layout::find(root);
        let cache_file = CacheFile::of(root, &options.denied);
        let ((setup, mut listing), found) = std::thread::scope(|scope| {
            // Not on rayon's threads, which would run this after the walk.
            let reading =
                cache_file.as_ref().map(|it| Builder::new().spawn_scoped(scope, || it.read()));
            let listed = Setup::load_and_list(&layout, &buffers, options.denied);
            (listed, reading.and_then(|it| it.ok()?.join().ok()?))
        });
        if setup.is_configured && !options.is_quiet {
            warn_of_former_owners(&layout, &setup.settings.config);
        }
        let quiet = Progress::default();
        let progress = options.progress.unwrap_or(&quiet);
        listing.files.retain(|path| !options.is_shared_only || private_owner(path).is_none());
        progress.begin("reading", listing.files.len());
        let left_out = Arc::new(LeftOut::default());
        left_out.replace(|_| true, listing.left_out);
        let disk = Arc::new(RealDisk { layout: layout.clone(), left_out: left_out.clone() });
        let reader = || {
            let mut read = read::reader(&layout);
            move |_, path: &str| {
                progress.advance(1);
                read(path)
            }
        };
        let (cache_file, settings) = (cache_file.filter(|_| setup.is_configured), setup.digest());
        let (files, cache) = if cache_file.is_some() {
            let found = found.filter(|it| it.settings == settings);
            (stamps(&layout, listing.files), Some(found.map_or_else(Cache::empty, |it| it.cache)))
        } else {
            (listing.files.into_iter().map(|path| (path, None)).collect(), None)
        };
        let (project, renewed) = Project::load(setup.settings.clone(), disk, files, cache, reader);
        if let Some((file, parts)) = cache_file.zip(renewed) {
            file.write(settings, &parts);
        }
        Workspace {
            layout,
            surroundings,
            project,
            setup,
            buffers,
            unlisted: listing.unlisted,
            left_out,
            change_log: VecDeque::new(),
            revision: 0,
            ceded: Vec::new(),
            missed: None,
            is_shared_only: options.is_shared_only,
        }
    }

    pub fn root(&self) -> &Path {
        self.layout.root()
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn config(&self) -> &Config {
        &self.setup.settings.config
    }

    pub fn has_config_file(&self) -> bool {
        self.setup.sources.get(CONFIG_FILE).is_some_and(|it| it.text().is_some())
    }

    /// Whether `wikic.toml` has been edited since it was read.
    pub fn is_config_outdated(&self) -> bool {
        self.setup.sources.get(CONFIG_FILE) != Some(&read_content(self.root(), CONFIG_FILE))
    }

    pub fn snapshot(&self) -> Snapshot<'_> {
        self.project.snapshot()
    }

    /// Builds now what the first edit would otherwise wait for.
    pub fn warm_up(&self) {
        self.project.warm_up();
    }

    /// Whether a file has turned out to have changed, so that `refresh_paths` is due.
    pub fn has_outdated_files(&self) -> bool {
        self.project.has_outdated_files()
    }

    /// False if `wikic.toml` is faulty. The files are then read as if there were none, which is good
    /// enough to follow a link, but not to pass a check, grant access or write.
    pub fn is_configured(&self) -> bool {
        self.setup.is_configured
    }

    /// The findings in `wikic.toml` and the files that it names.
    pub fn setup_reports(&self) -> &[FileReport] {
        &self.setup.reports
    }

    /// The patterns, policies and grants that apply to nothing. This can take a look at every path.
    pub fn unmatched_settings(&self) -> Vec<FileReport> {
        let left_out = self.left_out.paths();
        let left_out = Vec::from_iter(left_out.iter().map(|(path, _)| path.as_str()));
        setup::reports_of(&self.snapshot().unmatched_settings(&left_out)).collect()
    }

    /// Whether the settings are read from this workspace path.
    pub fn is_setup_file(&self, path: &str) -> bool {
        self.setup.sources.contains_key(path)
    }

    /// Grows with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The paths whose content changed after a revision, with repeats. `None` if that is no longer
    /// known or the settings changed, so that anything may differ.
    pub fn changed_since(&self, revision: u64) -> Option<impl Iterator<Item = &Arc<str>>> {
        let count = usize::try_from(self.revision.checked_sub(revision)?).ok()?;
        Some(self.change_log.range(self.change_log.len().checked_sub(count)?..))
    }

    pub fn absolute(&self, path: &str) -> PathBuf {
        self.layout.absolute(path)
    }

    /// The workspace path of an absolute one, if it lies under the root, or in local state, as
    /// those are spelled.
    pub fn relative(&self, path: &Path) -> Option<String> {
        self.layout.relative(path)
    }
}

/// Whether a folder with no config holds any note.
pub(crate) fn has_notes(root: &Path) -> bool {
    let config = wikic_compiler::config::Config::implicit("");
    walk::list(&Layout::find(root), &config, &[""])
        .files
        .iter()
        .any(|path| wikic_compiler::paths::is_note(path))
}

/// Whether a file at `path` would be read under this config.
pub(crate) fn is_admitted(root: &Path, config: &Config, path: &str) -> bool {
    admission::Admission::new(root, config).admits(path, false)
}

/// The config of the workspace at `root`, or its faults, without reading any note.
pub fn read_config(root: &Path) -> Result<Config, Vec<FileReport>> {
    let setup = Setup::load(&Layout::find(root));
    if setup.is_configured { Ok(setup.settings.config.clone()) } else { Err(setup.reports) }
}

/// The settings of the workspace at `root`, as far as they can be read.
pub fn read_settings(root: &Path) -> Arc<Settings> {
    Setup::load(&Layout::find(root)).settings
}

struct RealDisk {
    layout: Layout,
    left_out: Arc<LeftOut>,
}

impl Disk for RealDisk {
    fn exists(&self, path: &str) -> bool {
        self.layout.absolute(path).exists()
    }

    fn left_out(&self, name: &str) -> Vec<String> {
        self.left_out.named(&self.layout, name)
    }

    fn now(&self) -> jiff::Timestamp {
        now()
    }

    fn read(&self, path: &str) -> Content {
        tracing::trace!(path, "a text is read on demand");
        let (folder, path) = self.layout.split(path);
        read_content(folder, path)
    }

    fn metadata(&self, path: &str) -> Option<Metadata> {
        let found = self.layout.absolute(path).metadata().ok()?;
        let modified = found.modified().ok()?;
        // Not every file system keeps the time of creation.
        let created = found.created().unwrap_or(modified);
        Some(Metadata {
            size: found.len(),
            modified: modified.try_into().ok()?,
            created: created.try_into().ok()?,
        })
    }
}
