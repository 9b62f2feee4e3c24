//! What a repository holds, and whether someone else is at work in it.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use crate::git::{self, GitFolders};

/// What git keeps in its directory while an operation waits for a person.
const OPERATIONS: [(&str, &str); 7] = [
    ("rebase-merge", "a rebase"),
    ("rebase-apply/applying", "`git am`"),
    ("rebase-apply", "a rebase"),
    ("MERGE_HEAD", "a merge"),
    ("SQUASH_MSG", "a squash merge"),
    ("sequencer", "a cherry-pick or revert"),
    ("BISECT_LOG", "a bisection"),
];
/// These are no files where refs are kept in a reftable.
const OPERATION_REFS: [(&str, &str); 2] =
    [("CHERRY_PICK_HEAD", "a cherry-pick"), ("REVERT_HEAD", "a revert")];

pub(super) struct Repository {
    /// The top of the work tree, where every path starts.
    pub top: PathBuf,
    /// A linked work tree has its own.
    pub git_directory: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Entry {
    pub mode: String,
    pub object: String,
    /// Whether git has been told not to look at the file, as by `--assume-unchanged`.
    pub is_set_aside: bool,
}

/// A tree or an index, by path.
pub(super) type Entries = BTreeMap<String, Entry>;

impl Entry {
    pub fn is_regular_file(&self) -> bool {
        self.mode.starts_with("100")
    }
}

impl Repository {
    pub fn open(top: &Path) -> Result<Repository, String> {
        // Git itself would pass over such a `.git`, and take the next one above.
        let folders = GitFolders::of(top).ok_or("the nearest `.git` is not a repository")?;
        Ok(Repository { top: top.to_owned(), git_directory: folders.own })
    }

    pub fn run(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
        git::run(&self.top, arguments, input)
    }

    /// For a command that prints one line.
    pub fn ask(&self, arguments: &[&str]) -> Result<String, String> {
        Ok(line_of(&self.run(arguments, b"")?))
    }

    /// Why a commit would get in someone's way, or be lost.
    pub fn obstacle(&self) -> Result<Option<String>, String> {
        let mut operations = OPERATIONS.iter();
        if let Some((_, name)) = operations.find(|it| self.git_directory.join(it.0).exists()) {
            return Ok(Some(format!("{name} is in progress")));
        }
        for (reference, name) in OPERATION_REFS {
            if self.commit_named(reference)?.is_some() {
                return Ok(Some(format!("{name} is in progress")));
            }
        }
        if !self.run(&["ls-files", "--unmerged"], b"")?.is_empty() {
            return Ok(Some("the index has unresolved conflicts".into()));
        }
        if self.ask(&["branch", "--show-current"])?.is_empty() {
            return Ok(Some("HEAD is detached, so no branch would keep the commit".into()));
        }
        Ok(None)
    }

    /// `None` on a branch that has no commit yet.
    pub fn head(&self) -> Result<Option<String>, String> {
        self.commit_named("HEAD")
    }

    pub fn tree(&self, commit: Option<&str>) -> Result<Entries, String> {
        let Some(commit) = commit else { return Ok(Entries::new()) };
        let listing = self.run(&["ls-tree", "-r", "-z", commit], b"")?;
        Ok(parse_entries(&listing, |[mode, _kind, object]| Entry {
            mode: mode.into(),
            object: object.into(),
            is_set_aside: false,
        }))
    }

    pub fn index(&self) -> Result<Entries, String> {
        self.run(&LIST_INDEX, b"").map(|listing| parse_index(&listing))
    }

    /// A file of the last commit, as a checkout would write it.
    pub fn committed_bytes(&self, path: &str) -> Option<Vec<u8>> {
        self.run(&["cat-file", "--filters", &format!("HEAD:{path}")], b"").ok()
    }

    fn commit_named(&self, name: &str) -> Result<Option<String>, String> {
        match self.ask(&["rev-parse", "--quiet", "--verify", name]) {
            Ok(commit) => Ok(Some(commit)),
            // It fails without a word if there is none.
            Err(words) if words.is_empty() => Ok(None),
            Err(words) => Err(words),
        }
    }
}

pub(super) fn line_of(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim_end().to_owned()
}

/// Whether git has started this process, as it does a hook. Git is then in the middle of something.
pub fn is_run_by_git() -> bool {
    let variables = ["GIT_INDEX_FILE", "GIT_DIR", "GIT_WORK_TREE", "GIT_PREFIX", "PRE_COMMIT"];
    if variables.iter().any(|name| env::var_os(name).is_some()) {
        return true;
    }
    // A hook may unset those. Git also puts the folder of its own programs on the PATH.
    let (Some(programs), Some(path)) = (env::var_os("GIT_EXEC_PATH"), env::var_os("PATH")) else {
        return false;
    };
    env::split_paths(&path).any(|folder| folder == Path::new(&programs))
}

pub(super) const LIST_INDEX: [&str; 4] = ["ls-files", "--stage", "-v", "-z"];

pub(super) fn parse_index(listing: &[u8]) -> Entries {
    parse_entries(listing, |[tag, mode, object]| Entry {
        mode: mode.into(),
        object: object.into(),
        is_set_aside: tag != "H",
    })
}

/// Each record is words, a tab and a path. A path that is not Unicode is none that wikic writes.
fn parse_entries(listing: &[u8], entry_of: impl Fn([&str; 3]) -> Entry) -> Entries {
    let parse = |record: &[u8]| {
        let (words, path) = str::from_utf8(record).ok()?.split_once('\t')?;
        let mut words = words.split(' ');
        Some((path.to_owned(), entry_of([words.next()?, words.next()?, words.next()?])))
    };
    listing.split(|byte| *byte == 0).filter_map(parse).collect()
}
