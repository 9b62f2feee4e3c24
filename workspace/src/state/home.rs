//! The folder in which the local state of a workspace belongs.
//!
//! In a repository that is `.git/wikic/<name>/`, with one name for each workspace and work tree.
//! Without one it lies in the workspace, out of the reach of any repository that is made later.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use wikic_compiler::config::CONFIG_FILE;

use super::folder::{LOCAL_FOLDER, close_to_others, create_closed_folder, holds_anything};
use super::moving::{Source, merge_into};
use super::renames;
use crate::disk::{below, create_real_folder, is_real_folder, names_in, relative};
use crate::git::GitFolders;
use crate::ids::ContentHash;

/// Git neither adds nor checks out a path with `.git` in it, not even by force.
const WITHOUT_REPOSITORY: &str = ".wikic/local/.git/wikic";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Home {
    pub folder: PathBuf,
    /// `None` without a repository.
    place: Option<Place>,
    /// Where it belonged before the innermost repository was made.
    earlier: Vec<PathBuf>,
}

/// Where a workspace is in its repository.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Place {
    /// Empty for the main work tree.
    work_tree: String,
    /// From the top of the work tree.
    folder: String,
}

/// Kept as `<name>.json` beside a folder of local state, to know its workspace after a rename.
#[derive(PartialEq, Serialize, Deserialize)]
struct Label {
    #[serde(flatten)]
    place: Place,
    has_config: bool,
    /// What a `mv` keeps of the workspace's folder: its inode and its time of creation.
    identity: (Option<u64>, Option<SystemTime>),
    /// For a linked work tree, which git names anew each time that it is added.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    checkout: Option<Checkout>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Checkout {
    top: String,
    /// `None` on a detached HEAD.
    branch: Option<String>,
}

/// Local state whose workspace is not where it was.
pub(super) struct OrphanedState {
    pub folder: PathBuf,
    /// Where the workspace was.
    pub workspace: PathBuf,
}

impl Home {
    pub fn of(root: &Path) -> Home {
        let mut in_repositories = root.ancestors().filter_map(|top| {
            let GitFolders { own, common } = GitFolders::of(top)?;
            let linked = if own == common { None } else { own.file_name() };
            let work_tree = linked.unwrap_or_default().to_string_lossy().into_owned();
            let place = Place { work_tree, folder: relative(top, root)? };
            Some((common.join("wikic").join(place.name()), place))
        });
        let in_workspace = below(root, WITHOUT_REPOSITORY);
        let Some((folder, place)) = in_repositories.next() else {
            return Home { folder: in_workspace, place: None, earlier: Vec::new() };
        };
        let earlier = [in_workspace].into_iter().chain(in_repositories.map(|it| it.0)).collect();
        Home { folder, place: Some(place), earlier }
    }

    pub fn existing_folders(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.folder].into_iter().chain(&self.earlier).filter(|it| is_real_folder(it))
    }

    /// The state that this workspace had under another name in the same repository.
    pub fn state_of_earlier_name(&self, root: &Path) -> Option<PathBuf> {
        let others = self.others();
        if others.is_empty() {
            return None;
        }
        let (own, top) = (self.label(root)?, self.top(root)?);
        let is_in_work_tree = |label: &Label| label.place.work_tree == own.place.work_tree;
        // Without a time of creation, the inode may be that of a deleted folder, used again.
        let was_moved = |label: &Label| {
            is_in_work_tree(label) && label.identity == own.identity && own.identity.1.is_some()
        };
        let was_moved_by_git = |label: &Label| {
            is_in_work_tree(label)
                && self.is_gone(root, label)
                && renames::has_become(top, &label.place.folder, &own.place.folder)
        };
        let was_added_again = |label: &Label| {
            let (Some(old), Some(new)) = (&label.checkout, &own.checkout) else { return false };
            label.place.folder == own.place.folder
                && (old.top == new.top || (old.branch.is_some() && old.branch == new.branch))
                && self.is_gone(root, label)
        };
        let tests: [&dyn Fn(&Label) -> bool; 3] = [&was_moved, &was_moved_by_git, &was_added_again];
        let found = tests.iter().find_map(|test| others.iter().find(|it| test(&it.0)))?;
        Some(found.1.clone())
    }

    pub fn stranded(&self, root: &Path) -> Vec<OrphanedState> {
        let others = self.others().into_iter().filter(|it| self.is_gone(root, &it.0));
        let stranded = |(label, folder): (Label, PathBuf)| {
            let top = match &label.checkout {
                Some(checkout) => Path::new(&checkout.top),
                None => self.top(root).unwrap_or(root),
            };
            OrphanedState { folder, workspace: below(top, &label.place.folder) }
        };
        others.map(stranded).collect()
    }

    /// The other folders of local state in this repository that hold anything.
    fn others(&self) -> Vec<(Label, PathBuf)> {
        let (Some(parent), Some(_)) = (self.folder.parent(), &self.place) else {
            return Vec::new();
        };
        let folders = names_in(parent).into_iter().map(|name| parent.join(name));
        let folders = folders.filter(|it| *it != self.folder && is_real_folder(it));
        let labelled = folders.filter_map(|folder| Some((Label::read(&folder)?, folder)));
        labelled.filter(|it| holds_anything(&it.1)).collect()
    }

    /// Of another work tree, it is known only whether git still has that.
    fn is_gone(&self, root: &Path, other: &Label) -> bool {
        let (Some(place), Some(top)) = (&self.place, self.top(root)) else { return false };
        if other.place.work_tree == place.work_tree {
            let folder = below(top, &other.place.folder);
            return !folder.is_dir() || (other.has_config && !folder.join(CONFIG_FILE).exists());
        }
        let Some(GitFolders { common, .. }) = GitFolders::of(top) else { return false };
        let own_folder = common.join("worktrees").join(&other.place.work_tree);
        !other.place.work_tree.is_empty() && !own_folder.exists()
    }

    /// The top of the work tree.
    fn top<'a>(&self, root: &'a Path) -> Option<&'a Path> {
        root.ancestors().nth(self.place.as_ref()?.folder.split_terminator('/').count())
    }

    pub fn create(&self, root: &Path) -> io::Result<()> {
        if self.place.is_none() {
            return create_in_workspace(root);
        }
        if !is_real_folder(&self.folder) {
            self.create_parent(root)?;
            create_closed_folder(&self.folder, root)?;
            self.remember(root);
        }
        Ok(())
    }

    /// Moves the state in another folder here.
    pub fn take_in(&self, root: &Path, stray: &Path) -> io::Result<()> {
        self.create_parent(root)?;
        if is_real_folder(&self.folder) || fs::rename(stray, &self.folder).is_err() {
            self.create(root)?;
            for name in ["cache", ".git"] {
                let _ = fs::remove_dir_all(stray.join(name));
            }
            let _ = fs::remove_file(stray.join("lock"));
            merge_into(stray, &self.folder, Source::Removed)?;
        }
        close_to_others(&self.folder, root);
        let _ = fs::remove_dir_all(self.folder.join(".git"));
        let _ = fs::remove_file(stray.with_extension("json"));
        if stray == below(root, WITHOUT_REPOSITORY) {
            let _ = fs::remove_file(below(root, LOCAL_FOLDER).join(".gitignore"));
            stray.ancestors().skip(1).take(3).for_each(|it| _ = fs::remove_dir(it));
        }
        Ok(())
    }

    /// Brings the label up to date. Without it the state is still found by its name.
    pub fn remember(&self, root: &Path) {
        if let Some(label) = self.label(root)
            && Label::read(&self.folder).as_ref() != Some(&label)
        {
            let bytes = serde_json::to_vec_pretty(&label).unwrap_or_default();
            let _ = fs::write(self.folder.with_extension("json"), bytes);
        }
    }

    fn create_parent(&self, root: &Path) -> io::Result<()> {
        match self.folder.parent() {
            Some(parent) if self.place.is_some() => create_closed_folder(parent, root),
            _ => create_in_workspace(root),
        }
    }

    fn label(&self, root: &Path) -> Option<Label> {
        let metadata = root.metadata().ok()?;
        #[cfg(unix)]
        let inode = Some(std::os::unix::fs::MetadataExt::ino(&metadata));
        #[cfg(not(unix))]
        let inode = None;
        let (place, top) = (self.place.clone()?, self.top(root)?);
        Some(Label {
            checkout: if place.work_tree.is_empty() { None } else { Checkout::of(top) },
            place,
            has_config: root.join(CONFIG_FILE).exists(),
            identity: (inode, metadata.created().ok()),
        })
    }
}

impl Place {
    fn name(&self) -> String {
        if self.work_tree.is_empty() && self.folder.is_empty() {
            return "local".into();
        }
        format!(
            "local-{}",
            ContentHash::of_bytes(format!("{}\0{}", self.work_tree, self.folder).as_bytes())
        )
    }
}

impl Checkout {
    fn of(top: &Path) -> Option<Checkout> {
        let head = fs::read_to_string(GitFolders::of(top)?.own.join("HEAD")).ok()?;
        // Where refs are kept in a reftable, the file names `.invalid`.
        let branch = head.trim().strip_prefix("ref: refs/heads/").filter(|it| *it != ".invalid");
        Some(Checkout { top: top.to_string_lossy().into_owned(), branch: branch.map(String::from) })
    }
}

impl Label {
    fn read(folder: &Path) -> Option<Label> {
        serde_json::from_slice(&fs::read(folder.with_extension("json")).ok()?).ok()
    }
}

/// The folder ignores itself, which is not enough after a `git init`: `git clean -x` deletes what
/// is ignored. It spares a repository, so the folder holds an empty one.
fn create_in_workspace(root: &Path) -> io::Result<()> {
    let folder = below(root, WITHOUT_REPOSITORY);
    create_real_folder(&root.join(".wikic"))?;
    for outer in Vec::from_iter(folder.ancestors().take(3)).into_iter().rev() {
        create_closed_folder(outer, root)?;
    }
    // An empty file was cut off by a full disk or a crash.
    let is_whole = |file: &Path| file.symlink_metadata().is_ok_and(|found| found.len() > 0);
    let (ignore_file, head) =
        (below(root, LOCAL_FOLDER).join(".gitignore"), folder.join(".git/HEAD"));
    if !is_whole(&ignore_file) {
        fs::write(ignore_file, "*\n")?;
    }
    if !is_whole(&head) {
        fs::create_dir_all(folder.join(".git/objects"))?;
        fs::create_dir_all(folder.join(".git/refs"))?;
        fs::write(head, "ref: refs/heads/main\n")?;
    }
    Ok(())
}
