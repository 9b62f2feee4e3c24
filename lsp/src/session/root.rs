//! One workspace, and the files whose findings have yet to be published.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tower_lsp_server::ls_types::Diagnostic;
use wikic_compiler::ide::Catalog;
use wikic_compiler::paths;
use wikic_engine::access::Caller;
use wikic_engine::{EditorEngine, Engine};
use wikic_workspace::progress::Progress;
use wikic_workspace::{DiskChange, Update, Watcher, Workspace};

pub(super) struct Root {
    pub engine: EditorEngine,
    catalog: OnceCell<Catalog>,
    /// The open documents, by workspace path.
    buffers: BTreeMap<Arc<str>, Arc<str>>,
    /// Files to check again. Open ones are in `urgent`.
    pub stale: BTreeSet<Arc<str>>,
    pub urgent: BTreeSet<Arc<str>>,
    /// What the editor shows now, for each file that has findings.
    pub published: BTreeMap<Arc<str>, Vec<Diagnostic>>,
    pub is_warm: bool,
    /// The folders of workspaces within this one.
    pub nested: Vec<String>,
    _watcher: Option<Watcher>,
}

impl Root {
    pub fn open(folder: &Path, watcher: Option<Watcher>, progress: &Progress) -> Root {
        let mut root = Root {
            engine: EditorEngine::open(folder, progress),
            catalog: OnceCell::new(),
            buffers: BTreeMap::new(),
            stale: BTreeSet::new(),
            urgent: BTreeSet::new(),
            published: BTreeMap::new(),
            is_warm: false,
            nested: Vec::new(),
            _watcher: watcher,
        };
        root.apply_update(Update::Everything);
        root
    }

    pub fn workspace(&self) -> &Workspace {
        self.engine.workspace()
    }

    /// `None` if `work` panics.
    pub fn on_saved_files<T>(&mut self, work: impl FnOnce(&Engine, &Caller) -> T) -> Option<T> {
        let (done, update) = self.engine.on_saved_files(work);
        self.apply_update(update);
        done
    }

    pub fn catalog(&self) -> &Catalog {
        self.catalog.get_or_init(|| Catalog::new(&self.workspace().snapshot()))
    }

    pub fn has_work(&self) -> bool {
        !self.is_warm
            || !self.urgent.is_empty()
            || !self.stale.is_empty()
            || self.workspace().has_outdated_files()
    }

    pub fn owns(&self, path: &str) -> bool {
        self.nested.iter().all(|folder| paths::strip_folder(path, folder).is_none())
    }

    /// `None` goes back to the disk. A file outside this workspace is ignored.
    pub fn set_buffer(&mut self, file: &Path, text: Option<Arc<str>>) {
        let Some(path) = self.workspace().relative(file).map(Arc::<str>::from) else { return };
        match &text {
            Some(text) => self.buffers.insert(path.clone(), text.clone()),
            None => self.buffers.remove(&path),
        };
        self.update(|workspace| workspace.set_buffer(&path, text));
        self.urgent.insert(path);
    }

    pub fn refresh(&mut self, change: &DiskChange) {
        let revision = self.workspace().revision();
        self.update(|workspace| workspace.refresh(change));
        // A new name can change a "did you mean" anywhere. Only open files are checked again for
        // it.
        if self.workspace().revision() != revision {
            self.stale.extend(self.buffers.keys().cloned());
            // It can also be the first or last match of a pattern.
            let snapshot = self.engine.workspace().snapshot();
            let settings = snapshot.settings().files().iter().filter(|it| !it.paths.is_empty());
            self.stale.extend(settings.map(|file| file.path.clone()));
        }
    }

    pub fn inner_workspaces(&self) -> Vec<PathBuf> {
        self.workspace().inner_workspaces().iter().map(|it| self.workspace().absolute(it)).collect()
    }

    /// Excludes the files of nested workspaces. Returns the files whose findings must be cleared.
    pub fn exclude_nested(&mut self, roots: &[PathBuf]) -> Vec<PathBuf> {
        let inner = roots.iter().filter_map(|root| self.workspace().relative(root));
        let nested: Vec<String> = inner.filter(|folder| !folder.is_empty()).collect();
        if nested == self.nested {
            return Vec::new();
        }
        self.nested = nested.clone();
        self.check_everything_again();
        self.forget_findings(|path| nested.iter().any(|it| paths::strip_folder(path, it).is_some()))
    }

    pub fn forget_findings(&mut self, is_forgotten: impl Fn(&str) -> bool) -> Vec<PathBuf> {
        let forgotten = self.published.extract_if(.., |path, _| is_forgotten(path));
        forgotten.map(|(path, _)| self.engine.workspace().absolute(&path)).collect()
    }

    fn update(&mut self, change: impl FnOnce(&mut Workspace) -> Update) {
        let workspace = self.engine.workspace_mut();
        let update = catch_unwind(AssertUnwindSafe(|| change(workspace)));
        // A panic may leave the change half applied, so load the workspace again.
        let update = update.unwrap_or_else(|_| workspace.reload());
        self.apply_update(update);
    }

    fn apply_update(&mut self, update: Update) {
        let Update::Files(files) = update else {
            (self.catalog, self.is_warm) = (OnceCell::new(), false);
            return self.check_everything_again();
        };
        let snapshot = self.engine.workspace().snapshot();
        if let Some(catalog) = self.catalog.get_mut() {
            catalog.update(&snapshot, &files);
        }
        for path in files.into_iter().map(|file| snapshot.path(file)) {
            let queue =
                if self.buffers.contains_key(path) { &mut self.urgent } else { &mut self.stale };
            queue.insert(path.clone());
        }
    }

    fn check_everything_again(&mut self) {
        let workspace = self.engine.workspace();
        let snapshot = workspace.snapshot();
        let checked =
            snapshot.files().filter(|it| snapshot.is_entity(*it) || snapshot.is_checked(*it));
        self.stale = checked.map(|file| snapshot.path(file).clone()).collect();
        self.stale.extend(self.published.keys().cloned());
        let setup = workspace.setup_reports().iter().map(|report| &report.path);
        self.urgent.extend(self.buffers.keys().chain(setup).cloned());
        self.stale.extend(snapshot.settings().files().iter().map(|file| file.path.clone()));
    }
}
