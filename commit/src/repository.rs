//! What a repository holds, and whether someone else is at work in it.

use std::env;
use std::path::{Path, PathBuf};

use wikic_workspace::git::entries::{Entries, LIST_INDEX, parse_index, parse_tree};
use wikic_workspace::git::{self, GitFolders};

/// What git keeps in its directory while an operation waits for a person, the operation, and the
/// command whose `--abort` puts the files back.
const OPERATIONS: [(&str, &str, Option<&str>); 7] = [
    ("rebase-merge", "a rebase", Some("rebase")),
    ("rebase-apply/applying", "`git am`", Some("am")),
    ("rebase-apply", "a rebase", Some("rebase")),
    ("MERGE_HEAD", "a merge", Some("merge")),
    ("SQUASH_MSG", "a squash merge", None),
    ("sequencer", "a cherry-pick or revert", Some("cherry-pick")),
    ("BISECT_LOG", "a bisection", None),
];
/// These are no files where refs are kept in a reftable.
const OPERATION_REFS: [(&str, &str, Option<&str>); 2] = [
    ("CHERRY_PICK_HEAD", "a cherry-pick", Some("cherry-pick")),
    ("REVERT_HEAD", "a revert", Some("revert")),
];

pub(super) struct Repository {
    /// The top of the work tree, where every path starts.
    pub top: PathBuf,
    /// A linked work tree has its own.
    pub git_directory: PathBuf,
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
        if let Some((_, name, command)) =
            operations.find(|it| self.git_directory.join(it.0).exists())
        {
            return Ok(Some(in_progress(name, *command)));
        }
        for (reference, name, command) in OPERATION_REFS {
            if self.commit_named(reference)?.is_some() {
                return Ok(Some(in_progress(name, command)));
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
        Ok(parse_tree(&listing))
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

fn in_progress(operation: &str, command: Option<&str>) -> String {
    let risk = match command {
        Some("rebase") => {
            ", and `git rebase --abort` discards this edit of any tracked file".into()
        }
        // These spare a file that the operation has not touched.
        Some(command) => format!(", and `git {command} --abort` may discard this edit"),
        None => String::new(),
    };
    format!("{operation} is in progress{risk}")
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
