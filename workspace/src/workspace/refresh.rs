//! Bringing a workspace up to date with the disk and with an editor's buffers.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use wikic_compiler::config::private_owner;
use wikic_compiler::flavor::is_marker;
use wikic_compiler::text::fold;
use wikic_compiler::{Content, Project, paths};

use super::admission::{Admission, Verdict};
use super::read::read_all;
use super::setup::Setup;
use super::surroundings::Surroundings;
use super::watch::DiskChange;
use super::{RealDisk, Update, Workspace, markers, walk};
use crate::disk::{below, entries_in, exists, is_real_folder, is_regular};
use crate::owners::warn_of_former_owners;
use crate::state::Layout;

const CHANGE_LOG_LENGTH: usize = 100_000;

impl Workspace {
    /// Reads again what a watcher has named. Events are hints: only the disk is believed.
    pub fn refresh(&mut self, change: &DiskChange) -> Update {
        match change {
            DiskChange::Unknown => self.refresh_paths([""]),
            DiskChange::Unwatched => {
                self.left_out.forget_if_outdated();
                Update::Files(self.project.recheck_disk(|_| true))
            }
            DiskChange::Paths(changed) => {
                let changed: Vec<_> =
                    changed.iter().filter_map(|path| self.relative(path)).collect();
                self.refresh_paths(changed.iter().map(String::as_str))
            }
        }
    }

    /// Reads again the files and folders at these workspace paths, whether or not they exist.
    pub fn refresh_paths<'a>(&mut self, changed: impl IntoIterator<Item = &'a str>) -> Update {
        let outdated = self.project.take_outdated_files();
        // A tentative write may have put the new text in place without a word.
        self.log_changes(outdated.iter());
        let mut changed: BTreeSet<&str> = changed.into_iter().map(walk::scope_of_change).collect();
        changed.extend(outdated.iter().map(|path| &**path));
        let covers = |path: &str| is_covered(&changed, path);
        let may_be_outdated = self.setup.sources.keys().any(|path| covers(path));
        // A missing mem folder is a fault of the config that mends without an edit of it.
        let may_be_mended =
            !self.is_configured() && changed.iter().any(|it| self.absolute(it).is_dir());
        let is_outdated = may_be_outdated && self.setup.is_outdated(self.root(), &self.buffers);
        // Local state moves after a `git init`.
        let has_moved = || self.layout.refreshed() != self.layout;
        if may_be_mended || is_outdated || has_moved() || self.has_other_surroundings() {
            return self.reload();
        }

        let mut listing = self.list_again(&changed);
        if self.has_other_markers(&changed, std::mem::take(&mut listing.markers)) {
            return self.reload();
        }
        let changes = self.read_again(&changed, listing);
        let mut affected = self.apply(changes);
        // Nothing watches what is above the root, so that is asked again each time.
        affected.extend(
            self.project.recheck_disk(|path| covers(path) || paths::leaves_workspace(path)),
        );
        let snapshot = self.snapshot();
        affected.sort_by_cached_key(|file| snapshot.path(*file));
        affected.dedup();
        self.noted(Update::Files(affected))
    }

    /// Takes in the notes that turned out, when their text was read, to have been saved since they
    /// were listed. If there were any, work that has read them has to be done again.
    pub fn take_in_outdated_files(&mut self) -> bool {
        let is_outdated = self.has_outdated_files();
        if is_outdated {
            self.refresh_paths([]);
        }
        is_outdated
    }

    /// Sets the buffers aside, for work on the files as they are saved.
    pub fn suspend_buffers(&mut self) -> Vec<(Arc<str>, Arc<str>)> {
        self.missed = Some(Update::Files(Vec::new()));
        let buffers = Vec::from_iter(self.buffers.drain());
        self.refresh_paths(buffers.iter().map(|(path, _)| &**path));
        buffers
    }

    /// Gives all that may have been altered since the buffers were set aside.
    pub fn resume_buffers(&mut self, buffers: Vec<(Arc<str>, Arc<str>)>) -> Update {
        for (path, text) in buffers {
            let update = self.set_buffer(&path, Some(text));
            self.noted(update);
        }
        self.missed.take().unwrap_or(Update::Everything)
    }

    fn noted(&mut self, update: Update) -> Update {
        match (&mut self.missed, &update) {
            (Some(Update::Files(missed)), Update::Files(files)) => missed.extend(files),
            (Some(missed), Update::Everything) => *missed = Update::Everything,
            _ => {}
        }
        update
    }

    /// Whether the folder is gone or has been replaced, or other ignore rules bear on it from above.
    pub fn has_other_surroundings(&self) -> bool {
        Surroundings::of(self.root()) != self.surroundings
    }

    /// Lets an editor's text stand for a note or a setup file. `None` goes back to the disk.
    pub fn set_buffer(&mut self, path: &str, text: Option<Arc<str>>) -> Update {
        let Some(text) = text else {
            self.buffers.remove(path);
            return self.refresh_paths([path]);
        };
        self.buffers.insert(path.into(), text.clone());
        if let Some(loaded) = self.setup.sources.get(path) {
            return if loaded.text() == Some(&text) {
                Update::Files(Vec::new())
            } else {
                self.reload()
            };
        }
        let is_known = self.snapshot().file(path).is_some();
        if !paths::is_document(path) || !(is_known || self.admits(path)) {
            return Update::Files(Vec::new());
        }
        let content = self.buffered(path, text);
        Update::Files(self.apply(vec![(path.into(), content)]))
    }

    /// Whether a file at this workspace path would be part of the workspace.
    pub fn admits(&self, path: &str) -> bool {
        Admission::new(self.root(), &self.setup.settings.config).admits(path, false)
    }

    /// Sets contents that the caller knows to be on the disk.
    pub(crate) fn apply(
        &mut self,
        mut changes: Vec<(Arc<str>, Content)>,
    ) -> Vec<wikic_compiler::FileId> {
        let snapshot = self.project.snapshot();
        changes.retain(|(path, new)| !snapshot.has_content(path, new));
        drop(snapshot);
        self.log_changes(changes.iter().map(|(path, _)| path));
        self.project.apply(changes)
    }

    fn log_changes<'p>(&mut self, paths: impl ExactSizeIterator<Item = &'p Arc<str>>) {
        self.revision += paths.len() as u64;
        self.change_log.extend(paths.cloned());
        self.change_log.drain(..self.change_log.len().saturating_sub(CHANGE_LOG_LENGTH));
    }

    /// Starts again from the files and the buffers, also after a panic.
    pub fn reload(&mut self) -> Update {
        self.surroundings = Surroundings::of(self.root());
        self.layout = Layout::find(self.root());
        let listing;
        (self.setup, listing) =
            Setup::load_and_list(&self.layout, &self.buffers, self.setup.denied.clone());
        let disk =
            Arc::new(RealDisk { layout: self.layout.clone(), left_out: self.left_out.clone() });
        if self.is_configured() {
            warn_of_former_owners(&self.layout, self.config());
        }
        // The old project goes first, so that memory holds only one.
        self.project = Project::new(self.setup.settings.clone(), disk.clone(), Vec::new());
        let files = self.read_again(&BTreeSet::from([""]), listing);
        self.project = Project::new(self.setup.settings.clone(), disk, files);
        self.revision += 1;
        self.change_log.clear();
        self.noted(Update::Everything)
    }

    /// Whether a site has come or gone, given the markers that are `found` at the changed paths now.
    fn has_other_markers(&self, changed: &BTreeSet<&str>, mut found: Vec<String>) -> bool {
        let known = &self.config().markers;
        if found.is_empty() && !known.paths.iter().any(|path| is_covered(changed, path)) {
            return false;
        }
        found.extend(known.paths.iter().filter(|path| !is_covered(changed, path)).cloned());
        let now = markers::with_those_around(self.root(), self.config(), found);
        !now.finds_the_sites_of(known)
    }

    /// What is at and below the changed paths now.
    fn list_again(&self, changed: &BTreeSet<&str>) -> walk::FileList {
        let (config, snapshot) = (self.config(), self.project.snapshot());
        let mut admission = Admission::new(self.layout.root(), config);
        let (mut folders, mut single) = (Vec::new(), walk::FileList::default());
        let folded: Vec<_> = changed.iter().map(|path| fold(path)).collect();
        let has_twins = folded.iter().collect::<BTreeSet<_>>().len() < folded.len();
        for path in outermost(changed) {
            if !is_plain_file(&self.layout, path) {
                // The walk knows what to make of a folder, a symlink and what lies behind one.
                if exists(&self.absolute(path)) {
                    folders.push(path);
                }
                continue;
            }
            let may_be_twin = has_twins
                || snapshot.files_spelled_like(path).any(|it| &**snapshot.path(it) != path);
            if may_be_twin && !is_spelled_exactly(&self.layout, path) {
                continue;
            }
            let is_reached = admission.admits(paths::folder_of(path), true);
            if is_reached && is_marker(path) {
                single.markers.push(path.to_owned());
            }
            match admission.judge(path, false) {
                Verdict::Admitted => single.files.push(path.into()),
                verdict if is_reached && !Layout::is_local(path) => {
                    single.left_out.push((path.into(), verdict))
                }
                _ => {}
            }
        }
        if folders.is_empty() {
            return single;
        }
        // Many folders cost less as one walk than as a filter that each entry is held against.
        let listing =
            walk::list(&self.layout, config, if folders.len() > 32 { &[""] } else { &folders });
        let is_new = |path: &str| is_covered(changed, path);
        single.files.extend(listing.files.into_iter().filter(|path| is_new(path)));
        single.unlisted.extend(listing.unlisted.into_iter().filter(|it| is_new(&it.path)));
        single.markers.extend(listing.markers.into_iter().filter(|path| is_new(path)));
        single.left_out.extend(listing.left_out.into_iter().filter(|(path, _)| is_new(path)));
        single
    }

    /// The content of each file that is, or was, at or below one of the paths, and may have changed.
    fn read_again(
        &mut self,
        changed: &BTreeSet<&str>,
        listing: walk::FileList,
    ) -> Vec<(Arc<str>, Content)> {
        let snapshot = self.project.snapshot();
        let mut admission = Admission::new(self.layout.root(), &self.setup.settings.config);
        let known = outermost(changed).flat_map(|path| snapshot.files_under(path));
        let mut contents =
            BTreeMap::from_iter(known.map(|it| (snapshot.path(it).clone(), Content::Missing)));
        self.unlisted.retain(|report| !is_covered(changed, &report.path));
        self.unlisted.extend(listing.unlisted);
        self.left_out.replace(|path| is_covered(changed, path), listing.left_out);
        let mut present = listing.files;
        present.retain(|path| !self.is_shared_only || private_owner(path).is_none());
        for (path, content) in read_all(&self.layout, present, &self.project) {
            match content {
                Some(content) => contents.insert(path, content),
                None => contents.remove(&path),
            };
        }
        for (path, text) in &self.buffers {
            if is_covered(changed, path)
                && paths::is_document(path)
                && admission.admits(path, false)
            {
                contents.insert(path.clone(), self.buffered(path, text.clone()));
            }
        }
        Vec::from_iter(contents)
    }

    /// A buffer keeps the file's encoding, so that opening a file changes nothing.
    fn buffered(&self, path: &str, text: Arc<str>) -> Content {
        if text.len() > wikic_compiler::MAX_FILE_BYTES {
            return Content::from_bytes(text.as_bytes());
        }
        let encoding = match self.snapshot().content_at(path) {
            Content::Text { encoding, .. } => *encoding,
            _ => Default::default(),
        };
        Content::Text { text, encoding }
    }
}

fn outermost<'a>(changed: &BTreeSet<&'a str>) -> impl Iterator<Item = &'a str> {
    changed.iter().copied().filter(|it| it.is_empty() || !is_covered(changed, paths::folder_of(it)))
}

fn is_covered(changed: &BTreeSet<&str>, path: &str) -> bool {
    paths::ancestors(path).any(|ancestor| changed.contains(ancestor))
}

/// Whether a file is at the path, and is reached without a symlink.
fn is_plain_file(layout: &Layout, path: &str) -> bool {
    let (base, path) = layout.split(path);
    let mut folders = path.match_indices('/').map(|(slash, _)| &path[..slash]);
    folders.all(|folder| is_real_folder(&below(base, folder))) && is_regular(&below(base, path))
}

/// Where the file system ignores case, `Moss.md` still opens after a rename to `moss.md`.
fn is_spelled_exactly(layout: &Layout, path: &str) -> bool {
    let folder = layout.absolute(paths::folder_of(path));
    entries_in(&folder).any(|it| it.file_name() == paths::file_name(path))
}
