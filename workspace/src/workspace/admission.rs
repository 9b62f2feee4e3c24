//! Whether a file or folder at some path belongs to a workspace.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use ignore::{IncrementalIgnore, WalkBuilder};
use rustc_hash::FxHashMap;
use wikic_compiler::config::{CONFIG_FILE, Config, PRIVATE_FOLDER, private_owner};
use wikic_compiler::paths;

use crate::disk::{below, exists};
use crate::git;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Admitted,
    /// By git, so that links may still lead there.
    Ignored,
    Excluded,
    /// Hidden, or in no mem.
    Outside,
}

#[derive(Clone)]
pub(crate) struct Admission<'a> {
    root: &'a Path,
    config: &'a Config,
    ignore: Vec<IncrementalIgnore>,
    /// The files that git tracks although a pattern ignores them. Clones share one answer of git's.
    tracked: Arc<OnceLock<BTreeSet<String>>>,
    /// By folder, so that the disk is asked once for each.
    other_checkouts: FxHashMap<String, bool>,
}

impl<'a> Admission<'a> {
    pub fn new(root: &'a Path, config: &'a Config) -> Admission<'a> {
        // Only `.gitignore` files count, and none above the repository, so that every clone agrees.
        let in_repository = git::repository_of(root).is_some();
        let mut builder = WalkBuilder::new(root);
        builder
            .standard_filters(false)
            .git_ignore(true)
            .parents(in_repository)
            .require_git(in_repository);
        Admission {
            root,
            config,
            ignore: builder.build_matchers(),
            tracked: Arc::default(),
            other_checkouts: FxHashMap::default(),
        }
    }

    pub fn admits(&mut self, path: &str, is_folder: bool) -> bool {
        self.judge(path, is_folder) == Verdict::Admitted
    }

    pub(super) fn judge(&mut self, path: &str, is_folder: bool) -> Verdict {
        let config = self.config;
        if path.is_empty() || is_private(config, path, is_folder) {
            return Verdict::Admitted;
        }
        let leads_to_mem = || {
            is_folder
                && config.mems().iter().any(|mem| paths::strip_folder(&mem.path, path).is_some())
        };
        if config.exclude.matches(path) {
            return Verdict::Excluded;
        }
        let is_shared = private_owner(path).is_none() && is_in_mem(config, path);
        if !is_shared && !leads_to_mem() {
            return Verdict::Outside;
        }
        if self.is_in_other_checkout(if is_folder { path } else { paths::folder_of(path) }) {
            return Verdict::Excluded;
        }
        let is_kept = !self.has_pattern_for(path, is_folder)
            || self.is_included(path, is_folder)
            || self.is_tracked(path);
        if is_kept { Verdict::Admitted } else { Verdict::Ignored }
    }

    /// Whether `include` has the file, or may have something in the folder.
    pub(super) fn is_included(&self, path: &str, is_folder: bool) -> bool {
        self.config.include.matches(path) || (is_folder && self.config.include.may_match_in(path))
    }

    pub(super) fn has_pattern_for(&mut self, path: &str, is_folder: bool) -> bool {
        self.ignore.iter_mut().any(|rules| rules.matched(path, is_folder).is_ignore())
    }

    /// A clone, work tree or submodule with a config of its own is another workspace, unless this
    /// one names it as a mem.
    fn is_in_other_checkout(&mut self, folder: &str) -> bool {
        if folder.is_empty() {
            return false;
        }
        if let Some(known) = self.other_checkouts.get(folder) {
            return *known;
        }
        let (place, mems) = (below(self.root, folder), self.config.mems());
        let is_top = [CONFIG_FILE, ".git"].iter().all(|name| exists(&place.join(name)))
            && !mems.iter().any(|mem| paths::strip_folder(&mem.path, folder).is_some());
        let is_inside = is_top || self.is_in_other_checkout(paths::folder_of(folder));
        self.other_checkouts.insert(folder.to_owned(), is_inside);
        is_inside
    }

    /// Whether git tracks this file, or one in this folder.
    pub(super) fn is_tracked(&self, path: &str) -> bool {
        let tracked = self.tracked.get_or_init(|| {
            if git::repository_of(self.root).is_none() {
                return BTreeSet::new();
            }
            let arguments = [
                "-c",
                "core.fsmonitor=false",
                "ls-files",
                "-z",
                "--cached",
                "--ignored",
                "--exclude-standard",
            ];
            BTreeSet::from_iter(git::list(self.root, &arguments))
        });
        let folder = format!("{path}/");
        let mut after =
            tracked.range::<str, _>((Bound::Included(folder.as_str()), Bound::Unbounded));
        tracked.contains(path) || after.next().is_some_and(|it| it.starts_with(&folder))
    }
}

/// No `.gitignore` bears on private storage.
fn is_private(config: &Config, path: &str, is_folder: bool) -> bool {
    let is_owners_folder = paths::folder_of(path) == PRIVATE_FOLDER;
    let leads_there = is_owners_folder || paths::strip_folder(PRIVATE_FOLDER, path).is_some();
    (is_folder && leads_there) || (private_owner(path).is_some() && is_in_mem(config, path))
}

fn is_in_mem(config: &Config, path: &str) -> bool {
    config.mem_of(path).is_some_and(|mem| {
        let in_mem = mem.relative(path);
        !in_mem.starts_with('.') && !in_mem.contains("/.")
    })
}
