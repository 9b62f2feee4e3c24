//! The folder in which the local state of a workspace belongs.
//!
//! In a repository that is `.git/wikic/<name>/`, with one name for each workspace and work tree.
//! Without one it lies in the workspace, out of the reach of any repository that is made later.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use wikic_compiler::config::CONFIG_FILE;
use wikic_compiler::paths;

use super::moving::{Source, merge_into};
use super::{LOCAL_FOLDER, close_to_others, create_closed_folder};
use crate::disk::{below, create_real_folder, is_real_folder, relative};
use crate::git::{self, GitFolders};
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
}

impl Home {
    pub fn of(root: &Path) -> Home {
        let mut in_repositories = root.ancestors().filter_map(|top| {
            let GitFolders { own, common } = GitFolders::of(top)?;
            let linked = own.file_name().filter(|_| own != common).unwrap_or_default();
            let work_tree = linked.to_string_lossy().into_owned();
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
        let own = self.label(root)?;
        let top = root.ancestors().nth(own.place.folder.split_terminator('/').count())?;
        let entries = fs::read_dir(self.folder.parent()?).ok()?.flatten().map(|it| it.path());
        let mut others = Vec::from_iter(entries.filter_map(|folder| {
            let label = Label::read(&folder).filter(|it| it.place.work_tree == own.place.work_tree);
            Some((label?, folder)).filter(|it| is_real_folder(&it.1))
        }));
        others.sort_by(|a, b| a.1.cmp(&b.1));
        let is_gone = |label: &Label| {
            let folder = below(top, &label.place.folder);
            !folder.is_dir() || (label.has_config && !folder.join(CONFIG_FILE).exists())
        };
        // Without a time of creation, the inode may be that of a deleted folder, used again.
        let was_moved = |label: &Label| label.identity == own.identity && own.identity.1.is_some();
        // A pull or a switch of branches makes a new folder, in either direction.
        let was_moved_by_git = |label: &Label| {
            let (old, new) = (&label.place.folder, &own.place.folder);
            is_gone(label) && (has_rename(top, old, new) || has_rename(top, new, old))
        };
        let found = others.iter().find(|it| was_moved(&it.0));
        Some(found.or_else(|| others.iter().find(|it| was_moved_by_git(&it.0)))?.1.clone())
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
        Some(Label {
            place: self.place.clone()?,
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

/// Whether the last commit that took files out of the folder `old` put most of them into `new`.
fn has_rename(top: &Path, old: &str, new: &str) -> bool {
    let [old_spec, new_spec] = [old, new].map(|it| if it.is_empty() { "." } else { it });
    let last =
        ["log", "--all", "-1", "--format=%H", "--no-renames", "--diff-filter=D", "--", old_spec];
    let Ok(commit) = git::run(top, &last, b"") else { return false };
    let commit = String::from_utf8_lossy(&commit);
    let diff = ["diff-tree", "-r", "-z", "--name-status", "--no-commit-id", "--no-renames"];
    let diff = [&diff[..], &[commit.trim(), "--", old_spec, new_spec]].concat();
    let fields = git::fields(&git::run(top, &diff, b"").unwrap_or_default());
    let names_in = |status: &str, folder: &str| {
        let files = fields.chunks_exact(2).filter(|it| it[0] == status);
        files
            .filter_map(|it| paths::strip_folder(&it[1], folder))
            .collect::<rustc_hash::FxHashSet<_>>()
    };
    let removed = names_in("D", old);
    2 * removed.intersection(&names_in("A", new)).count() > removed.len()
}
