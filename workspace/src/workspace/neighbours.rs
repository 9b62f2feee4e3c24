//! What lies in a workspace's folder besides its notes: other workspaces, and other files.

use ignore::WalkBuilder;
use wikic_compiler::config::{CONFIG_FILE, private_owner};
use wikic_compiler::flavor::Flavor;
use wikic_compiler::paths;

use super::Workspace;
use super::admission::{Admission, Verdict};

/// Programs keep their own records in these.
const NOT_WRITTEN_BY_PEOPLE: [&str; 5] = [".git", ".wikic", ".trash", ".venv", "node_modules"];

impl Workspace {
    /// The outermost folders in this workspace whose notes `locate` gives to another. Sorted.
    pub fn inner_workspaces(&self) -> Vec<String> {
        let (snapshot, config) = (self.snapshot(), self.config());
        let files = snapshot.files().map(|file| snapshot.path(file));
        let folders = files.filter_map(|path| path.strip_suffix(CONFIG_FILE)?.strip_suffix('/'));
        let mut folders = Vec::from_iter(folders.map(String::from));
        // A submodule with a config of its own is left out of the walk, and still has to be checked.
        let mut admission = Admission::new(self.root(), config);
        for (path, verdict) in self.left_out.paths() {
            let is_checkout = verdict == Verdict::Excluded && !config.exclude.matches(&path);
            if is_checkout && !admission.has_pattern_for(&path, true) {
                folders.push(path);
            }
        }
        if !self.root().ancestors().any(|folder| folder.join(CONFIG_FILE).exists()) {
            let sites = config.mems().iter().flat_map(|mem| mem.sites());
            let vaults = sites.filter(|it| it.flavor == Flavor::Obsidian).map(|it| &it.folder);
            folders.extend(
                vaults.filter(|it| !it.is_empty() && !paths::leaves_workspace(it)).cloned(),
            );
        }
        folders.retain(|folder| private_owner(folder).is_none());
        folders.sort();
        folders.dedup();
        let all = folders.clone();
        let is_listed = |folder: &str| all.binary_search_by(|it| it.as_str().cmp(folder)).is_ok();
        folders.retain(|folder| !paths::ancestors(folder).skip(1).any(is_listed));
        folders
    }

    /// Stops checking and fixing what is in the inner workspaces. Links may still lead there.
    pub fn cede_inner_workspaces(&mut self) {
        self.ceded = self.inner_workspaces();
    }

    pub fn ceded(&self) -> &[String] {
        &self.ceded
    }

    pub(crate) fn is_ceded(&self, path: &str) -> bool {
        self.ceded.iter().any(|folder| paths::strip_folder(path, folder).is_some())
    }

    /// The documents that links can lead to, and that are not compiled.
    pub(crate) fn ignored_documents(&self) -> Vec<String> {
        self.left_out.documents(&self.layout)
    }

    /// The workspace paths of the files that are not compiled and that git does not ignore.
    pub(crate) fn other_files(&self) -> Vec<String> {
        let snapshot = self.snapshot();
        let known = snapshot.files().map(|file| &**snapshot.path(file));
        let known = known.filter(|path| !paths::is_document(path) && private_owner(path).is_none());
        let mut files = Vec::from_iter(known.map(String::from));
        let mut admission = Admission::new(self.root(), self.config());
        let is_wanted = |name: &str| !NOT_WRITTEN_BY_PEOPLE.contains(&name);
        for (top, verdict) in self.left_out.paths() {
            let place = self.absolute(&top);
            if verdict == Verdict::Ignored
                || !is_wanted(paths::file_name(&top))
                || place.is_symlink()
                || admission.has_pattern_for(&top, place.is_dir())
            {
                continue;
            }
            let mut builder = WalkBuilder::new(place);
            builder.standard_filters(false).git_ignore(true).parents(true).require_git(false);
            builder.filter_entry(move |it| is_wanted(&it.file_name().to_string_lossy()));
            let entries = builder
                .build()
                .flatten()
                .filter(|it| it.file_type().is_some_and(|it| it.is_file()));
            files.extend(entries.filter_map(|it| self.relative(it.path())));
        }
        // Obsidian rewrites its list of open files by itself.
        files.retain(|path| !path.contains(".obsidian/workspace") && !path.ends_with("/main.js"));
        files
    }
}
