//! Where the files of a workspace lie, and what wikic keeps beside them.
//!
//! Local state is all that belongs to one copy of a workspace: private entities, change records,
//! tokens, the journal and the cache. It lies where git neither commits nor deletes it. The rest of
//! wikic names its files by workspace paths all the same, which a [`Layout`] maps to the disk.

mod folder;
mod home;
mod moving;
mod renames;

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

pub use folder::LOCAL_FOLDER;
pub(crate) use folder::{LASTING, holds_anything};
use folder::{close_to_others, create_closed_folder};
use home::{Home, OrphanedState};
pub(crate) use moving::{Source, merge_into, remove_empty_folders};
use wikic_compiler::config::PRIVATE_FOLDER;
use wikic_compiler::paths;

use crate::disk::{below, entries_in, is_real_folder, is_regular, relative};

/// Within local state. Raise the number with every change to what the index stores, so that each
/// version of the program keeps to its own files.
pub const SEARCH_CACHE: &str = "cache/search-2";
/// Likewise, for the vectors of search by meaning.
pub const VECTOR_CACHE: &str = "cache/vectors-1";

/// The places of one workspace on the disk. Finding them creates nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    root: PathBuf,
    /// Where local state belongs.
    home: Home,
    /// Where it is. That is elsewhere after a `git init` or a rename, until a writer moves it.
    local: PathBuf,
    private: PathBuf,
}

impl Layout {
    /// `root` is one that `locate` gave.
    pub fn find(root: &Path) -> Layout {
        Layout::with_fallback(root, |home| home.state_of_earlier_name(root))
    }

    /// The layout as it is now. It is cheap enough for every call, since it never runs git.
    pub fn refreshed(&self) -> Layout {
        let is_current = |home: &Home| match home.existing_folders().next() {
            Some(_) => holds_anything(&self.local),
            None => self.local.is_dir(),
        };
        Layout::with_fallback(&self.root, |home| {
            if is_current(home) { Some(self.local.clone()) } else { None }
        })
    }

    fn with_fallback(root: &Path, fallback: impl FnOnce(&Home) -> Option<PathBuf>) -> Layout {
        let home = Home::of(root);
        // A command that only read may have made an empty one before a rename could be known.
        let in_use = home.existing_folders().find(|it| holds_anything(it)).cloned();
        let local =
            in_use.or_else(|| fallback(&home)).or_else(|| home.existing_folders().next().cloned());
        let local = local.unwrap_or_else(|| home.folder.clone());
        // Format 1 kept private storage in the work tree, where it is read until it is migrated.
        let places = [local.join("private"), below(root, PRIVATE_FOLDER)];
        let private = places.iter().find(|it| is_real_folder(it)).unwrap_or(&places[0]).clone();
        Layout { root: root.to_owned(), home, local, private }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder of local state, which may not exist yet.
    pub fn local(&self) -> &Path {
        &self.local
    }

    /// Whether a workspace path stands for something in local state.
    pub fn is_local(path: &str) -> bool {
        [LOCAL_FOLDER, PRIVATE_FOLDER].iter().any(|it| paths::strip_folder(path, it).is_some())
    }

    pub fn absolute(&self, path: &str) -> PathBuf {
        let (base, rest) = self.split(path);
        below(base, rest)
    }

    /// The folder on the disk that a workspace path starts from, and the way from there.
    pub(crate) fn split<'a>(&self, path: &'a str) -> (&Path, &'a str) {
        if let Some(rest) = paths::strip_folder(path, PRIVATE_FOLDER) {
            return (&self.private, rest);
        }
        match paths::strip_folder(path, LOCAL_FOLDER) {
            Some(rest) => (&self.local, rest),
            None => (&self.root, path),
        }
    }

    /// The workspace path of a place on the disk, if that is spelled as this layout spells it.
    pub fn relative(&self, place: &Path) -> Option<String> {
        let bases =
            [(&self.private, PRIVATE_FOLDER), (&self.local, LOCAL_FOLDER), (&self.root, "")];
        bases.iter().find_map(|(base, folder)| Some(paths::join(folder, &relative(base, place)?)))
    }

    /// A workspace path as a person finds it: from the root, or else in full.
    pub fn shown(&self, path: &str) -> String {
        let place = self.absolute(path);
        relative(&self.root, &place).unwrap_or_else(|| place.display().to_string())
    }

    /// Makes the folder of local state, and the folders of `path` within it. None may be a symlink.
    pub fn create_local_folder(&self, path: &str) -> io::Result<PathBuf> {
        if self.local == self.home.folder {
            self.home.create(&self.root)?;
        }
        // The cache may be deleted at any time, and so may a file that has taken its place.
        let cache = self.local.join("cache");
        if path.starts_with("cache") && is_regular(&cache) {
            let _ = fs::remove_file(cache);
        }
        let mut folder = self.local.clone();
        for segment in path.split('/').filter(|segment| !segment.is_empty()) {
            folder.push(segment);
            if folder == self.local.join("private") {
                folder.clone_from(&self.private);
            }
            create_closed_folder(&folder, &self.root)?;
        }
        Ok(folder)
    }

    /// Opens a file of local state, which is made if it is missing, and may not be a symlink either.
    pub fn open_local_file(&self, path: &str, options: &mut OpenOptions) -> io::Result<File> {
        let file = self.create_local_folder(paths::folder_of(path))?.join(paths::file_name(path));
        let found = file.symlink_metadata();
        if found.as_ref().is_ok_and(|it| !it.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let opened = options.create(true).truncate(false).open(&file)?;
        if found.is_err() {
            close_to_others(&file, &self.root);
        }
        Ok(opened)
    }

    /// For what has been moved into local state, and was open to all where it came from.
    pub(crate) fn close_all_in(&self, folder: &Path) {
        close_to_others(folder, &self.root);
        for place in entries_in(folder).map(|it| it.path()) {
            if is_real_folder(&place) {
                self.close_all_in(&place);
            } else if !place.is_symlink() {
                #[cfg(unix)]
                let _ =
                    fs::set_permissions(place, std::os::unix::fs::PermissionsExt::from_mode(0o600));
            }
        }
    }

    /// Whether there is any private entity, record or token.
    pub fn has_local_state(&self) -> bool {
        holds_anything(&self.local)
    }

    pub fn warn_of_stranded_state(&self) {
        for OrphanedState { folder, workspace } in self.stranded() {
            tracing::warn!(
                ?workspace,
                ?folder,
                "a workspace that is gone has left local state; if it has become this one, \
                 run `wikic state --restore` with that folder"
            );
        }
    }

    /// The local state in this repository that no workspace has, as far as can be told from here.
    fn stranded(&self) -> Vec<OrphanedState> {
        let mut stranded = self.home.stranded(&self.root);
        stranded.retain(|it| it.folder != self.local);
        stranded
    }

    /// Once it has been copied. What is not known to be worthless stays.
    pub(crate) fn remove_if_stranded(&self, folder: &Path) {
        if !self.stranded().iter().any(|it| it.folder == folder) {
            return;
        }
        for place in LASTING.iter().chain(&["cache", "lock"]).map(|name| folder.join(name)) {
            let _ = fs::remove_dir_all(&place).or_else(|_| fs::remove_file(&place));
        }
        remove_empty_folders(folder);
        let _ = fs::remove_file(folder.with_extension("json"));
    }

    /// Whether local state lies, in whole or in part, where it no longer belongs.
    pub(crate) fn is_displaced(&self) -> bool {
        self.strays().next().is_some()
    }

    /// Moves local state to where it belongs. The caller holds the write lock.
    pub(crate) fn bring_home(&self) -> io::Result<()> {
        for stray in std::collections::BTreeSet::from_iter(self.strays()) {
            self.home.take_in(&self.root, stray)?;
        }
        self.home.remember(&self.root);
        Ok(())
    }

    fn strays(&self) -> impl Iterator<Item = &PathBuf> {
        let folders = [&self.local].into_iter().chain(self.home.existing_folders());
        folders.filter(|it| **it != self.home.folder && it.is_dir())
    }
}
