//! Making one commit in one repository.
//!
//! `git commit` takes files as they are on the disk, or all that is staged. So the commit is built in
//! an index of its own, which is what the hooks see, and the real one is touched only at the end.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use wikic_workspace::disk::{below, cause, read_bytes};
use wikic_workspace::git;
use wikic_workspace::git::entries::{Entry, LIST_INDEX, parse_index};

use super::hooks::Hooks;
use super::repository::{Repository, line_of};
use super::scratch::Scratch;
use super::selection::{Edit, Part, Selection, Updates};

/// How often a commit is made anew because someone else committed or staged meanwhile.
const ATTEMPTS: usize = 5;
/// How long another git command may hold a lock.
const LOCK_PATIENCE: Duration = Duration::from_secs(5);
const RETRY_INTERVAL: Duration = Duration::from_millis(20);

pub(super) struct Committed {
    /// `None` if nothing could be committed.
    pub commit: Option<String>,
    pub left_out: Vec<(String, &'static str)>,
}

/// Why files are not committed.
#[derive(Clone)]
pub enum Cause {
    /// The repository is not to be touched now.
    Busy(String),
    /// The file has, or is, something that wikic did not write.
    Mixed(&'static str),
    /// In the words of git or of a hook, which may name any file.
    Failed(String),
}

impl From<String> for Cause {
    fn from(words: String) -> Cause {
        Cause::Failed(words)
    }
}

/// After a failure the index and the branch are as they were.
pub(super) fn commit(
    repository: &Repository,
    part: &Part,
    message_for: impl Fn(&[Edit]) -> String,
) -> Result<Committed, Cause> {
    let scratch = Scratch::create(&repository.git_directory).map_err(unwritable)?;
    let attempt = Attempt {
        repository,
        scratch: scratch.path(),
        hooks: Hooks::of(repository, scratch.path())?,
        any_object: repository.ask(&["hash-object", "--stdin"])?,
    };
    for _ in 0..ATTEMPTS {
        attempt.require_idle()?;
        let mut selection = Selection::of(repository, part, attempt.scratch)?;
        if selection.committed.is_empty() {
            return Ok(Committed { commit: None, left_out: selection.left_out });
        }
        let tree = attempt.checked_tree(&mut selection)?;
        let message = attempt.checked_message(&message_for(&selection.committed))?;
        let commit = attempt.commit_object(&selection, &tree, &message)?;
        if attempt.publish(&selection, &commit, &message)? {
            attempt.finish();
            return Ok(Committed { commit: Some(commit), left_out: selection.left_out });
        }
    }
    Err(Cause::Busy("another program keeps committing or staging".into()))
}

struct Attempt<'a> {
    repository: &'a Repository,
    scratch: &'a Path,
    hooks: Hooks<'a>,
    /// A removal from an index has to name one, in the repository's kind of hash.
    any_object: String,
}

impl Attempt<'_> {
    fn require_idle(&self) -> Result<(), Cause> {
        self.repository.obstacle()?.map_or(Ok(()), |obstacle| Err(Cause::Busy(obstacle)))
    }

    /// The tree, once the pre-commit hook has passed it. Of what the hook stages, only its own
    /// rewriting of a file of the commit counts, as by a formatter.
    fn checked_tree(&self, selection: &mut Selection) -> Result<String, String> {
        let tree = self.write_tree(selection)?;
        let as_written = self.paths_without_drafts(selection);
        self.hooks.run("pre-commit", &[], &self.own_index())?;
        if self.in_own_index(&["write-tree"], b"")?.trim_ascii() == tree.as_bytes() {
            return Ok(tree);
        }
        let mut staged = parse_index(&self.in_own_index(&LIST_INDEX, b"")?);
        for (path, entry) in as_written.iter().filter_map(|path| staged.remove_entry(path)) {
            selection.tree.insert(path.clone(), Some(entry.clone()));
            selection.index.insert(path, Some(entry));
        }
        self.write_tree(selection)
    }

    /// The files that the commit has just as they are on the disk, and as they are to be staged.
    fn paths_without_drafts(&self, selection: &Selection) -> Vec<String> {
        let is_as_written = |edit: &&Edit| {
            let path = edit.path();
            selection.whole.contains(path)
                && read_bytes(&below(&self.repository.top, path)).ok() == edit.after.to_bytes()
        };
        selection.committed.iter().filter(is_as_written).map(|it| it.path().to_owned()).collect()
    }

    fn write_tree(&self, selection: &Selection) -> Result<String, String> {
        // The copy has the files' time stamps, without which a hook's `git diff` would read them all.
        if fs::copy(self.real_index(), self.own_index()).is_err() {
            let _ = fs::remove_file(self.own_index());
        }
        match &selection.head {
            Some(head) => self.in_own_index(&["read-tree", "--reset", head], b"")?,
            None => self.in_own_index(&["read-tree", "--empty"], b"")?,
        };
        self.in_own_index(&UPDATE_INDEX, &self.index_info(&selection.tree))?;
        Ok(line_of(&self.in_own_index(&["write-tree"], b"")?))
    }

    fn checked_message(&self, message: &str) -> Result<Vec<u8>, String> {
        let file = self.scratch.join("COMMIT_EDITMSG");
        fs::write(&file, message).map_err(unwritable)?;
        let name = file.to_string_lossy();
        self.hooks.run("prepare-commit-msg", &[&name, "message"], &self.own_index())?;
        self.hooks.run("commit-msg", &[&name], &self.own_index())?;
        match fs::read(&file) {
            Ok(message) if !message.trim_ascii().is_empty() => Ok(message),
            _ => Err("a hook has emptied the message".into()),
        }
    }

    fn commit_object(
        &self,
        selection: &Selection,
        tree: &str,
        message: &[u8],
    ) -> Result<String, String> {
        let mut arguments = vec!["commit-tree", tree];
        arguments.extend(selection.head.iter().flat_map(|head| ["-p", head]));
        let signs = ["config", "--type=bool", "--default=false", "--get", "commit.gpgsign"];
        if self.repository.ask(&signs)? == "true" {
            arguments.push("--gpg-sign");
        }
        Ok(line_of(&self.repository.run(&arguments, message)?))
    }

    /// False if the repository is no longer as the commit assumes.
    ///
    /// The index goes first: if the process dies in between, the write is merely staged. The other
    /// way round, the next commit would undo it.
    fn publish(&self, selection: &Selection, commit: &str, message: &[u8]) -> Result<bool, Cause> {
        let repository = self.repository;
        let is_staged = retry_while_locked(|| {
            if repository.git_directory.join("index.lock").exists() {
                return Err(Cause::Failed("another git command holds `index.lock`".into()));
            }
            self.require_idle()?;
            if repository.head()? != selection.head
                || selection.entries_in(&repository.index()?) != selection.index_before
            {
                return Ok(false);
            }
            repository.run(&UPDATE_INDEX, &self.index_info(&selection.index))?;
            Ok(true)
        })?;
        if !is_staged {
            return Ok(false);
        }
        let message = String::from_utf8_lossy(message);
        let log = format!("commit: {}", message.lines().next().unwrap_or_default());
        let parent = selection.head.as_deref().unwrap_or_default();
        let is_moved = retry_while_locked(|| {
            match repository.run(&["update-ref", "-m", &log, "HEAD", commit, parent], b"") {
                Ok(_) => Ok(true),
                Err(_) if repository.head()? != selection.head => Ok(false),
                Err(words) => Err(words.into()),
            }
        });
        if !matches!(is_moved, Ok(true)) {
            retry_while_locked(|| Ok(self.unstage(selection)?))?;
        }
        is_moved
    }

    /// Takes back each entry that nobody has committed or replaced since.
    fn unstage(&self, selection: &Selection) -> Result<(), String> {
        let tree = self.repository.tree(self.repository.head()?.as_deref())?;
        let index = self.repository.index()?;
        let mut earlier = selection.index_before.clone();
        earlier.retain(|path, _| {
            let ours = selection.index[path].as_ref();
            index.get(path) == ours && tree.get(path) != ours
        });
        self.repository.run(&UPDATE_INDEX, &self.index_info(&earlier)).map(drop)
    }

    /// The rest of what `git commit` does. The commit stands whatever becomes of it.
    fn finish(&self) {
        let steps = [
            self.repository
                .run(&["update-index", "-q", "--ignore-submodules", "--refresh"], b"")
                .map(drop),
            self.repository.run(&["gc", "--auto", "--quiet"], b"").map(drop),
            self.hooks.run("post-commit", &[], &self.real_index()),
        ];
        for words in steps.into_iter().filter_map(Result::err) {
            tracing::debug!(words, "a step after the commit failed");
        }
    }

    fn in_own_index(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
        let mut command = git::command(&self.repository.top);
        command.env("GIT_INDEX_FILE", self.own_index()).args(arguments);
        git::output_of(&mut command, input)
    }

    /// The input of `UPDATE_INDEX`. Removals go first, since a file may take the place of a folder.
    fn index_info(&self, updates: &Updates) -> Vec<u8> {
        let mut updates = Vec::from_iter(updates);
        updates.sort_by_key(|(_, entry)| entry.is_some());
        let line = |(path, entry): (&String, &Option<Entry>)| match entry {
            Some(Entry { mode, object, .. }) => format!("{mode} {object}\t{path}\0"),
            None => format!("0 {}\t{path}\0", self.any_object),
        };
        String::from_iter(updates.into_iter().map(line)).into_bytes()
    }

    fn own_index(&self) -> PathBuf {
        self.scratch.join("index")
    }

    fn real_index(&self) -> PathBuf {
        self.repository.git_directory.join("index")
    }
}

const UPDATE_INDEX: [&str; 3] = ["update-index", "-z", "--index-info"];

/// Any failure may be a lock that is taken: git has no exit code for that, and its words differ by language.
fn retry_while_locked<T>(mut step: impl FnMut() -> Result<T, Cause>) -> Result<T, Cause> {
    let deadline = Instant::now() + LOCK_PATIENCE;
    loop {
        match step() {
            Err(Cause::Failed(_)) if Instant::now() < deadline => {
                std::thread::sleep(RETRY_INTERVAL)
            }
            result => return result,
        }
    }
}

fn unwritable(error: std::io::Error) -> String {
    format!("cannot write in git's directory: {}", cause(&error))
}
