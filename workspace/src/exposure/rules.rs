//! Asking git how it treats paths, now or once files have moved.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use ignore::WalkBuilder;
use ignore::gitignore::GitignoreBuilder;
use rustc_hash::FxHashSet;
use tempfile::TempDir;
use wikic_compiler::paths;

use crate::disk::{below, is_real_folder, is_regular, read_bytes, relative};
use crate::git::entries::{Entries, Entry, LIST_INDEX, parse_index};
use crate::git::{self, GitFolders, fields, joined, output_of};

const ATTRIBUTES: &str = ".gitattributes";

/// What one repository is told about the files in it.
pub(super) struct Rules {
    top: PathBuf,
    /// A work tree with nothing but the files of rules, each where it will be.
    stand_in: Option<TempDir>,
    /// `None` if git is not installed, or refuses to work here.
    index: OnceCell<Option<Entries>>,
}

impl Rules {
    pub fn of(top: &Path) -> Rules {
        Rules { top: top.to_owned(), stand_in: None, index: OnceCell::new() }
    }

    /// The rules that will bear on `places`. A folder takes its own along, and they may say
    /// something else in the new place, or nothing.
    pub fn after_moves(
        top: &Path,
        places: &[&Path],
        present_place: impl Fn(&Path) -> PathBuf,
    ) -> io::Result<Rules> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let stand_in = builder.prefix("wikic-rules-").tempdir()?;
        let folders = places.iter().flat_map(|it| it.ancestors());
        for folder in FxHashSet::from_iter(folders) {
            let (Ok(inside), present) = (folder.strip_prefix(top), present_place(folder)) else {
                continue;
            };
            if !is_real_folder(&present) {
                continue;
            }
            let copy = stand_in.path().join(inside);
            fs::create_dir_all(&copy)?;
            for name in [".gitignore", ATTRIBUTES] {
                // Git follows no symlink to its rules.
                if is_regular(&present.join(name)) {
                    fs::copy(present.join(name), copy.join(name))?;
                }
            }
        }
        // For `matching_lists`, which finds this list by its place.
        if let Ok(list) = read_bytes(&top.join(".git/info/exclude")) {
            fs::create_dir_all(stand_in.path().join(".git/info"))?;
            fs::write(stand_in.path().join(".git/info/exclude"), list)?;
        }
        Ok(Rules { stand_in: Some(stand_in), ..Rules::of(top) })
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    /// One answer for each place. A tracked file is never ignored.
    pub fn are_ignored(&self, places: &[&Path]) -> Vec<bool> {
        let paths = self.paths_of(places);
        let paths = Vec::from_iter(paths.iter().map(String::as_str));
        let by_git = self.git().and_then(|git| check_ignore(git, &["--no-index"], &paths));
        let matching = by_git.unwrap_or_else(|| matching_lists(self.work_tree(), &paths));
        let matching = FxHashSet::from_iter(matching);
        let is_ignored = |(place, path)| matching.contains(path) && self.entry(place).is_none();
        places.iter().copied().zip(paths.iter().copied()).map(is_ignored).collect()
    }

    /// The name of each place's filter, if it has one.
    pub fn filters(&self, places: &[&Path]) -> Vec<Option<String>> {
        let paths = self.paths_of(places);
        let paths = Vec::from_iter(paths.iter().map(String::as_str));
        if let Some(names) = self.git().and_then(|git| filter_names(git, &paths)) {
            return names;
        }
        paths.iter().map(|path| filter_by_lists(self.work_tree(), path)).collect()
    }

    /// Git passes over a filter that its config does not define.
    pub fn has_driver(&self, filter: &str) -> bool {
        ["clean", "process"].iter().any(|kind| {
            let key = format!("filter.{filter}.{kind}");
            git::run(&self.top, &["config", "--get", &key], b"").is_ok()
        })
    }

    pub fn is_submodule(&self, place: &Path) -> bool {
        self.entry(place).is_some_and(Entry::is_submodule)
    }

    /// Whether a file is `skip-worktree` or `assume-unchanged`, and not as git has it.
    pub fn has_hidden_edits(&self, place: &Path) -> bool {
        let Some(entry) = self.entry(place).filter(|it| it.is_set_aside) else { return false };
        let mut git = git::command(&self.top);
        let hash = output_of(git.args(["hash-object", "--"]).arg(place), b"");
        !hash.is_ok_and(|it| it.trim_ascii() == entry.object.as_bytes())
    }

    fn entry(&self, place: &Path) -> Option<&Entry> {
        self.index()?.get(&relative(&self.top, place)?)
    }

    fn index(&self) -> Option<&Entries> {
        let read = || {
            // Git itself would pass over a `.git` that is no repository, and take the next one.
            GitFolders::of(&self.top)?;
            Some(parse_index(&git::run(&self.top, &LIST_INDEX, b"").ok()?))
        };
        self.index.get_or_init(read).as_ref()
    }

    fn git(&self) -> Option<Command> {
        // Git does not check whose a repository is when it is named outright.
        self.index()?;
        let mut git = git::command(self.work_tree());
        git.env("GIT_DIR", GitFolders::of(&self.top)?.own).env("GIT_WORK_TREE", self.work_tree());
        // A watcher would be started for the stand-in.
        git.args(["-c", "core.fsmonitor="]);
        Some(git)
    }

    fn work_tree(&self) -> &Path {
        self.stand_in.as_ref().map_or(&self.top, TempDir::path)
    }

    fn paths_of(&self, places: &[&Path]) -> Vec<String> {
        places.iter().map(|it| relative(&self.top, it).unwrap_or_default()).collect()
    }
}

/// The paths that git ignores. `None` if it cannot say.
pub(super) fn check_ignore<'a>(
    mut git: Command,
    options: &[&str],
    paths: &[&'a str],
) -> Option<Vec<&'a str>> {
    git.args(["--no-literal-pathspecs", "check-ignore", "-z", "--stdin"]).args(options);
    // With `./`, a name that starts with a colon is only a name.
    let spelled = Vec::from_iter(paths.iter().map(|path| format!("./{path}")));
    let named = match output_of(&mut git, &joined(spelled.iter().map(String::as_str))) {
        Ok(output) => FxHashSet::from_iter(fields(&output)),
        // It fails without a word if none is ignored.
        Err(words) if words.is_empty() => FxHashSet::default(),
        Err(_) => return None,
    };
    Some(paths.iter().zip(&spelled).filter(|it| named.contains(it.1)).map(|it| *it.0).collect())
}

/// The paths that one of git's lists matches, found without git.
pub(super) fn matching_lists<'a>(folder: &Path, paths: &[&'a str]) -> Vec<&'a str> {
    let mut lists =
        WalkBuilder::new(folder).hidden(false).ignore(false).require_git(false).build_matchers();
    let is_listed = |path: &&str| lists.iter_mut().any(|it| it.matched(path, false).is_ignore());
    paths.iter().copied().filter(is_listed).collect()
}

/// One for each path. `None` if git cannot say.
pub(super) fn filter_names(mut git: Command, paths: &[&str]) -> Option<Vec<Option<String>>> {
    git.args(["check-attr", "-z", "--stdin", "filter"]);
    let fields = fields(&output_of(&mut git, &joined(paths.iter().copied())).ok()?);
    let name = |record: &[String]| match record[2].as_str() {
        "unspecified" | "unset" => None,
        name => Some(name.to_owned()),
    };
    Some(fields.chunks_exact(3).map(name).collect())
}

/// The filter that the `.gitattributes` files give a path, found without git.
fn filter_by_lists(top: &Path, path: &str) -> Option<String> {
    paths::ancestors(paths::folder_of(path)).find_map(|folder| {
        let rules = read_bytes(&below(top, folder).join(ATTRIBUTES)).ok()?;
        String::from_utf8_lossy(&rules).lines().rev().find_map(|line| {
            let mut words = line.split_whitespace();
            let pattern = words.next()?;
            let name = words.find_map(|it| it.strip_prefix("filter="))?;
            let matcher = GitignoreBuilder::new("").add_line(None, pattern).ok()?.build().ok()?;
            let is_match = matcher.matched(paths::strip_folder(path, folder)?, false).is_ignore();
            if is_match { Some(name.to_owned()) } else { None }
        })
    })
}
