//! Which workspaces are loaded: those of the editor's folders, and of the files that it opens.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tower_lsp_server::ls_types::notification::ShowMessage;
use tower_lsp_server::ls_types::{
    MessageType, ShowMessageParams, Uri, WorkspaceFoldersChangeEvent,
};
use wikic_compiler::config::CONFIG_FILE;
use wikic_compiler::paths;
use wikic_engine::Engine;
use wikic_engine::access::Caller;
use wikic_workspace::progress::Progress;
use wikic_workspace::{DiskChange, Watcher, locate};

use super::buffer::State;
use super::root::Root;
use super::state::Session;
use crate::{file_uri, from_proto};

impl Session {
    pub fn load_folders(&mut self) {
        self.is_idle = false;
        for folder in self.editor.folders.clone() {
            match locate(&folder, Path::new(".")) {
                Ok(located) => {
                    self.record_symlink(&folder, &located.root);
                    self.load(located.root);
                }
                Err(error) => self.warn(&error.to_string()),
            }
        }
    }

    pub fn change_folders(&mut self, event: WorkspaceFoldersChangeEvent) {
        let removed =
            Vec::from_iter(event.removed.iter().filter_map(|it| file_uri::to_path(&it.uri)));
        self.editor.folders.retain(|folder| !removed.contains(folder));
        self.editor.folders.extend(event.added.iter().filter_map(|it| file_uri::to_path(&it.uri)));
        self.load_folders();
        self.unload_unused_roots();
    }

    /// Rereads files that the editor reports as changed, without waiting for the watcher.
    pub fn reread(&mut self, uris: impl Iterator<Item = Uri>) {
        let change = DiskChange::Paths(uris.filter_map(|uri| self.path_of(&uri)).collect());
        self.roots.iter_mut().for_each(|root| root.refresh(&change));
        self.reread_open_files(|path| is_named(&change, path));
    }

    /// Applies a change on disk to the workspace at `folder`.
    pub fn apply_disk_change(&mut self, folder: &Path, change: &DiskChange) {
        for root in self.roots.iter_mut().filter(|root| root.workspace().root() == folder) {
            root.refresh(change);
            // The lenses and the inbox can change while no note does.
            let state = [&folder.join(".wikic"), root.workspace().layout().local()];
            if let DiskChange::Paths(paths) = change {
                self.is_idle &=
                    !paths.iter().any(|path| state.iter().any(|it| path.starts_with(it)));
            }
        }
        self.reread_open_files(|path| is_named(change, path));
    }

    /// Lets `work` write to the workspace at `folder`. `None` if it panics.
    pub fn on_saved_files<T>(
        &mut self,
        folder: &Path,
        work: impl FnOnce(&Engine, &Caller) -> T,
    ) -> Option<T> {
        self.is_idle = false;
        self.roots.iter_mut().find(|root| root.workspace().root() == folder)?.on_saved_files(work)
    }

    pub(super) fn load_root_of_file(&mut self, file: &Path) {
        let is_config = file.file_name().is_some_and(|name| name == CONFIG_FILE);
        if !is_config && !paths::is_document(&file.to_string_lossy()) {
            return;
        }
        // The file may be new, and so may its folder.
        let Some(folder) = file.ancestors().skip(1).find(|it| it.is_dir()) else { return };
        let real = from_proto::real_path(file);
        let holder = self.root_of(&real).map(|root| root.workspace().root().to_owned());
        let Ok(located) = locate(folder, Path::new(".")) else { return };
        let is_marked = [CONFIG_FILE, ".obsidian"].iter().any(|it| located.root.join(it).exists());
        let is_too_wide = |root: &Path| {
            root.parent().is_none() || std::env::home_dir().is_some_and(|home| home == root)
        };
        let root = match holder {
            _ if is_marked => located.root,
            Some(root) => root,
            None if self.editor.folders.is_empty()
                && real.starts_with(&self.directory)
                && !is_too_wide(&self.directory) =>
            {
                self.directory.clone()
            }
            // One stray note must not make us read and watch a whole home folder.
            None if is_too_wide(&located.root) => return,
            None => located.root,
        };
        self.record_symlink(folder, &root);
        self.load(root);
    }

    /// The innermost workspace around a path without symlinks.
    pub(super) fn root_of(&self, path: &Path) -> Option<&Root> {
        let holders = self.roots.iter().filter(|root| root.workspace().relative(path).is_some());
        holders.max_by_key(|root| root.workspace().root().as_os_str().len())
    }

    pub(super) fn unload_unused_roots(&mut self) {
        let folders =
            Vec::from_iter(self.editor.folders.iter().map(|it| from_proto::real_folder(it)));
        let is_used = |root: &Root| {
            let root = root.workspace().root();
            folders.iter().any(|folder| folder.starts_with(root) || root.starts_with(folder))
                || self.documents.keys().any(|path| path.starts_with(root))
        };
        let unused: Vec<Root> = self.roots.extract_if(.., |root| !is_used(root)).collect();
        for mut root in unused {
            let cleared = root.forget_findings(|_| true);
            self.clear_findings(cleared);
            self.share_files_among_roots();
        }
    }

    /// Loads a workspace, and those that have their own `wikic.toml` inside it.
    fn load(&mut self, root: PathBuf) {
        let mut waiting = vec![root];
        while let Some(folder) = waiting.pop() {
            if self.roots.iter().any(|root| root.workspace().root() == folder) {
                continue;
            }
            let progress = Arc::new(Progress::default());
            let title = format!("Reading {}", folder.file_name().unwrap_or_default().display());
            let _progress_bar;
            if self.editor.shows_progress {
                _progress_bar = self.outbox.show_progress(title, progress.clone());
            }
            let root = Root::open(&folder, self.watch(&folder), &progress);
            waiting.extend(root.inner_workspaces());
            self.roots.push(root);
            self.documents.values_mut().for_each(|document| document.state = State::Edited);
            self.share_files_among_roots();
        }
    }

    fn watch(&self, folder: &Path) -> Option<Watcher> {
        let (tell, watched) = (self.on_disk_change.clone(), folder.to_owned());
        let on_change = move |change| tell(watched.clone(), change);
        let warn = |error| {
            self.warn(&format!(
                "other programs' edits in {} will not be noticed: {error}",
                folder.display()
            ))
        };
        Watcher::start(folder, on_change).map_err(warn).ok()
    }

    /// Where one workspace lies in another, only the inner one reports on its files.
    fn share_files_among_roots(&mut self) {
        let folders =
            Vec::from_iter(self.roots.iter().map(|root| root.workspace().root().to_owned()));
        let cleared =
            self.roots.iter_mut().flat_map(|root| root.exclude_nested(&folders)).collect();
        self.clear_findings(cleared);
        self.is_idle = false;
    }

    fn record_symlink(&mut self, folder: &Path, root: &Path) {
        let (mut real, mut spelled) = (from_proto::real_folder(folder), folder.to_owned());
        while real != root && real.file_name().is_some_and(|name| Some(name) == spelled.file_name())
        {
            real.pop();
            spelled.pop();
        }
        let spelling = (real, spelled);
        if spelling.0 != spelling.1 && !self.symlinks.contains(&spelling) {
            self.symlinks.push(spelling);
        }
    }

    pub fn warn(&self, message: &str) {
        // VS Code makes a link of `[text](command:…)` in a message, and a file may have such a name.
        let message = format!("wikic: {}", message.replace("](", "] ("));
        self.outbox.notify::<ShowMessage>(ShowMessageParams { typ: MessageType::WARNING, message });
    }
}

fn is_named(change: &DiskChange, file: &Path) -> bool {
    match change {
        DiskChange::Paths(paths) => paths.iter().any(|it| file.starts_with(it)),
        DiskChange::Unwatched => false,
        DiskChange::Unknown => true,
    }
}
