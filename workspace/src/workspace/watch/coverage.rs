//! Which folders have to be watched: those that the workspace reads, and no others.

use std::fs::DirEntry;
use std::path::Path;

use wikic_compiler::config::PRIVATE_FOLDER;
use wikic_compiler::paths;

use crate::disk::{entries_in, is_real_folder};
use crate::state::{LOCAL_FOLDER, Layout};
use crate::workspace::admission::Admission;
use crate::workspace::setup::Setup;
use crate::workspace::surroundings::{FolderIdentity, Surroundings};

/// Local state may lie anywhere, so no walk from the root finds these.
pub(super) const LOCAL_STATE: [&str; 2] = [LOCAL_FOLDER, PRIVATE_FOLDER];
const SHARED_STATE: &str = ".wikic";
/// What changes with every write, and is read only when it is needed.
const NOISE: [&str; 6] = ["cache", "journal", "history", "lock", "local", "tokens"];

pub(super) struct Coverage {
    layout: Layout,
    surroundings: Surroundings,
    setup: Setup,
    local_state: [Option<FolderIdentity>; 2],
}

/// What has changed that no event tells of.
pub(super) enum Shift {
    None,
    /// A folder of local state has been made or replaced.
    LocalState,
    Everything,
}

impl Coverage {
    pub fn of(root: &Path) -> Coverage {
        let surroundings = Surroundings::of(root);
        let layout = Layout::find(root);
        let local_state = local_state(&layout);
        Coverage { setup: Setup::load(&layout), surroundings, local_state, layout }
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Catches up with the folder's surroundings, and with the settings, wherever their files are.
    pub fn shift(&mut self) -> Shift {
        let root = self.layout.root();
        let is_outdated = Surroundings::of(root) != self.surroundings
            || self.layout.refreshed() != self.layout
            || self.setup.is_outdated(root, &Default::default())
            || (!self.setup.is_configured && Setup::load(&self.layout).is_configured);
        if is_outdated {
            *self = Coverage::of(root);
            return Shift::Everything;
        }
        let now = local_state(&self.layout);
        if now == self.local_state {
            return Shift::None;
        }
        self.local_state = now;
        Shift::LocalState
    }

    /// The workspace path to read again after an event at a place, unless it is of no concern.
    pub fn concern(&self, place: &Path) -> Option<String> {
        let path = self.layout.relative(place)?;
        // The rules of the repository around it end where another one starts.
        if !Layout::is_local(&path) && paths::file_name(&path) == ".git" {
            return Some(paths::folder_of(&path).to_owned()).filter(|folder| !folder.is_empty());
        }
        let is_in_git = path.split('/').any(|name| name == ".git");
        if is_in_git || is_noise(&path) { None } else { Some(path) }
    }

    /// Goes through the covered folders at and below each of `starts`. A folder is listed only
    /// after `on_folder`, so what is made in it meanwhile is either listed or heard of.
    pub fn walk<E>(
        &self,
        starts: &[&str],
        mut on_folder: impl FnMut(&str) -> Result<(), E>,
        mut on_file: impl FnMut(&DirEntry),
    ) -> Result<(), E> {
        let mut admission = Admission::new(self.layout.root(), &self.setup.settings.config);
        let mut covers = |path: &str| match paths::strip_folder(path, SHARED_STATE) {
            _ if path.is_empty() || LOCAL_STATE.contains(&path) => true,
            Some(_) => !is_noise(path) && !path.split('/').any(|name| name == ".git"),
            None => admission.admits(path, true),
        };
        let mut waiting = Vec::from_iter(starts.iter().map(|it| (*it).to_owned()));
        if starts.contains(&"") {
            waiting.extend(LOCAL_STATE.map(String::from));
        }
        waiting.retain(|path| is_real_folder(&self.layout.absolute(path)) && covers(path));
        while let Some(folder) = waiting.pop() {
            on_folder(&folder)?;
            for entry in entries_in(&self.layout.absolute(&folder)) {
                let Some(path) = self.layout.relative(&entry.path()) else { continue };
                if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    on_file(&entry);
                } else if !LOCAL_STATE.contains(&path.as_str()) && covers(&path) {
                    waiting.push(path);
                }
            }
        }
        Ok(())
    }
}

fn is_noise(path: &str) -> bool {
    if let Some(inside) = paths::strip_folder(path, PRIVATE_FOLDER) {
        // An owner's folder has the mems, and beside them dot folders of records.
        return inside.split('/').skip(1).take(2).any(|name| name == ".history");
    }
    let inside =
        paths::strip_folder(path, LOCAL_FOLDER).or(paths::strip_folder(path, SHARED_STATE));
    inside.is_some_and(|inside| NOISE.iter().any(|it| paths::strip_folder(inside, it).is_some()))
}

fn local_state(layout: &Layout) -> [Option<FolderIdentity>; 2] {
    LOCAL_STATE.map(|path| FolderIdentity::of(&layout.absolute(path)))
}
