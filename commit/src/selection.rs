//! Which part of a write can be committed by itself, and what the tree and the index hold then.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rustc_hash::FxHashSet;
use wikic_compiler::{Content, paths};
use wikic_workspace::disk::below;
use wikic_workspace::exposure;
use wikic_workspace::git::entries::{Entries, Entry};

use super::blobs::{Blobs, Stored, Unstored};
use super::replay::replay;
use super::repository::Repository;

const NEVER_COMMITTED: &str = "the last commit has no earlier version";
const ENTANGLED: &str = "the write cannot be told apart from edits that are not committed";
const SET_ASIDE: &str = "git is told to leave the file as it is";
const NOW_IGNORED: &str = "git ignores the new path";
const PATH_TAKEN: &str = "git has something else at the new path";
const SUBMODULE: &str = "git has to be told that a submodule has moved";

/// What a write did in one repository, by paths from its top.
#[derive(Default)]
pub(super) struct Part {
    pub edits: Vec<Edit>,
    /// The files and folders that moved, from and to.
    pub moves: Vec<(String, String)>,
}

#[derive(Clone)]
pub(super) struct Edit {
    pub from: Origin,
    /// `None` if the file has left the repository.
    pub to: Option<String>,
    pub before: Content,
    pub after: Content,
    pub role: Role,
}

#[derive(Clone)]
pub(super) enum Origin {
    New,
    Path(String),
    /// Another repository, and the bytes of the file in its last commit.
    Elsewhere(Option<Vec<u8>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// The write is about it.
    Subject,
    /// It follows a rename: its links changed, or its folder moved.
    Follower,
    /// It is an entry of the shared inbox.
    InboxEntry,
}

/// New entries by path. `None` removes one.
pub(super) type Updates = BTreeMap<String, Option<Entry>>;

#[derive(Default)]
pub(super) struct Selection {
    /// The commit that all this starts from.
    pub head: Option<String>,
    pub tree: Updates,
    /// The same edits, made in what a person has staged.
    pub index: Updates,
    /// What the index has now at those paths.
    pub index_before: Updates,
    /// The edits that the commit holds, wholly or in part.
    pub committed: Vec<Edit>,
    /// The paths whose new entries hold all that is in the file, in the commit and in the index.
    pub whole: BTreeSet<String>,
    /// Paths with the cause. A file that git ignores is not among them.
    pub left_out: Vec<(String, &'static str)>,
}

/// An edit with the file's entries in the last commit and in the index.
struct Candidate<'a> {
    edit: &'a Edit,
    entries: Option<[&'a Entry; 2]>,
}

/// An edit with the file's new entries for the commit and for the index, unless it is gone.
type Taken<'a> = (&'a Edit, Option<[Entry; 2]>);

enum Verdict<'a> {
    Take(Candidate<'a>),
    /// Git has nothing to do with it, or has it already.
    Pass,
    LeaveOut(&'static str),
}

impl Edit {
    pub fn source(&self) -> Option<&str> {
        match &self.from {
            Origin::Path(path) => Some(path),
            Origin::New | Origin::Elsewhere(_) => None,
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.to.as_deref().into_iter().chain(self.source())
    }

    /// Where the file is afterwards or, if nowhere, was before.
    pub fn path(&self) -> &str {
        self.paths().next().unwrap_or_default()
    }

    fn moves_a_subject_of(&self, tree: &Entries) -> bool {
        let (Some(from), Some(to)) = (self.source(), &self.to) else { return false };
        self.role == Role::Subject && from != to && tree.contains_key(from)
    }

    /// The bytes of another version of the file with this edit made in them.
    fn replayed(&self, base: &[u8]) -> Option<Vec<u8>> {
        if self.before == self.after {
            return Some(base.to_vec());
        }
        let Content::Text { text, encoding } = Content::from_bytes(base) else { return None };
        Some(encoding.encode(&replay(&text, self.before.text()?, self.after.text()?)?))
    }
}

impl Selection {
    /// Changes nothing but git's store of objects. `scratch` is a folder in git's directory.
    pub fn of(repository: &Repository, part: &Part, scratch: &Path) -> Result<Selection, String> {
        let head = repository.head()?;
        let (tree, index) = (repository.tree(head.as_deref())?, repository.index()?);
        let carried = carried_along(repository, part, &tree);
        let edits = Vec::from_iter(part.edits.iter().chain(&carried));
        let untracked = edits.iter().filter_map(|edit| edit.to.as_deref());
        let untracked = Vec::from_iter(untracked.filter(|path| !index.contains_key(*path)));
        let state = State {
            tree: &tree,
            index: &index,
            ignored: exposure::ignored(&repository.top, &untracked),
            vacated: edits
                .iter()
                .filter(|it| it.source() != it.to.as_deref())
                .filter_map(|it| it.source())
                .collect(),
        };

        let mut selection = Selection { head, ..Selection::default() };
        let mut candidates = Vec::new();
        for &edit in &edits {
            match state.judge(edit) {
                Verdict::Take(candidate) => candidates.push(candidate),
                Verdict::Pass => {}
                // In the commit the file would stay, and the links to it would not.
                Verdict::LeaveOut(cause) if edit.moves_a_subject_of(&tree) => {
                    selection.left_out.clear();
                    let notes = edits.iter().filter(|it| !matches!(state.judge(it), Verdict::Pass));
                    notes.for_each(|it| selection.leave_out(it, cause));
                    return Ok(selection);
                }
                Verdict::LeaveOut(cause) => selection.leave_out(edit, cause),
            }
        }
        let blobs = Blobs::new(repository, candidates.iter().flat_map(|it| it.edit.paths()))?;
        let results = selection.new_entries(&blobs, &candidates, scratch)?;
        selection.take(results, &tree);
        selection.index_before = selection.entries_in(&index);
        Ok(selection)
    }

    /// What an index has at the paths that this would change in it.
    pub fn entries_in(&self, index: &Entries) -> Updates {
        self.index.keys().map(|path| (path.clone(), index.get(path).cloned())).collect()
    }

    fn leave_out(&mut self, edit: &Edit, cause: &'static str) {
        if edit.role != Role::InboxEntry {
            self.left_out.push((edit.path().to_owned(), cause));
        }
    }

    fn new_entries<'a>(
        &mut self,
        blobs: &Blobs<'_>,
        candidates: &[Candidate<'a>],
        scratch: &Path,
    ) -> Result<Vec<Taken<'a>>, String> {
        let mut results = Vec::new();
        let mut rewritten = Vec::new();
        for Candidate { edit, entries } in candidates {
            match (edit.source(), edit.to.as_deref(), entries) {
                (_, None, _) => results.push((*edit, None)),
                (Some(from), Some(to), Some(entries))
                    if edit.before == edit.after && blobs.are_stored_alike(from, to) =>
                {
                    results.push((*edit, Some(entries.map(Entry::clone))));
                }
                _ => rewritten.push((*edit, versions(*entries))),
            }
        }

        let wanted = rewritten.iter().flat_map(|(edit, versions)| {
            versions.iter().map(|entry| Stored {
                path: edit.source().unwrap_or_default(),
                object: &entry.object,
                likely: edit.before.to_bytes(),
            })
        });
        let mut bases = blobs.read(wanted.collect())?.into_iter();
        let (mut files, mut taken) = (Vec::new(), Vec::new());
        for (edit, versions) in rewritten {
            let bases = Vec::from_iter(bases.by_ref().take(versions.len()));
            let has_stored_endings = bases.iter().any(|base| base.contains(&b'\r'));
            let Some(texts) = self.new_texts(edit, bases) else { continue };
            let path = edit.path();
            files.extend(texts.into_iter().map(|bytes| Unstored {
                path,
                bytes,
                has_stored_endings,
            }));
            taken.push((edit, versions));
        }

        let mut objects = blobs.store(&files, scratch)?.into_iter();
        for (edit, versions) in taken {
            let mut next_entry = |old: Option<&&Entry>| Entry {
                mode: old.map_or("100644", |it| &it.mode).to_owned(),
                object: objects.next().unwrap_or_default(),
                is_set_aside: false,
            };
            let committed = next_entry(versions.first());
            let staged =
                if versions.len() > 1 { next_entry(versions.get(1)) } else { committed.clone() };
            results.push((edit, Some([committed, staged])));
        }
        Ok(results)
    }

    /// One text for each of `bases`, or for a file that is new here just one.
    fn new_texts(&mut self, edit: &Edit, bases: Vec<Vec<u8>>) -> Option<Vec<Vec<u8>>> {
        let before = edit.before.to_bytes();
        if bases.iter().all(|base| Some(base) == before.as_ref())
            && !matches!(edit.from, Origin::Elsewhere(_))
        {
            self.whole.insert(edit.path().to_owned());
        }
        let bases = match &edit.from {
            Origin::New => return Some(vec![edit.after.to_bytes()?]),
            Origin::Elsewhere(bytes) => vec![bytes.clone()?],
            Origin::Path(_) => bases,
        };
        if let Some(texts) = bases.iter().map(|base| edit.replayed(base)).collect() {
            return Some(texts);
        }
        self.leave_out(edit, ENTANGLED);
        // It moves all the same, because the links to it do.
        if edit.source() == edit.to.as_deref() { None } else { Some(bases) }
    }

    fn take(&mut self, results: Vec<Taken<'_>>, tree: &Entries) {
        let changes_tree = |(edit, entries): &Taken<'_>| {
            edit.source() != edit.to.as_deref()
                || entries.as_ref().map(|it| &it[0]) != tree.get(edit.path())
        };
        // Without any of its notes, an entry would tell of a change that no clone has.
        let is_note = |edit: &Edit| edit.role != Role::InboxEntry;
        if !self.left_out.is_empty() && !results.iter().any(|it| is_note(it.0) && changes_tree(it))
        {
            return;
        }
        // One file may take the path that another has left, so all leave first.
        for path in results.iter().filter_map(|(edit, _)| edit.source()) {
            self.tree.insert(path.into(), None);
            self.index.insert(path.into(), None);
        }
        for result in results {
            if changes_tree(&result) {
                self.committed.push(result.0.clone());
            }
            if let (Some(to), Some([committed, staged])) = (&result.0.to, result.1) {
                self.tree.insert(to.clone(), Some(committed));
                self.index.insert(to.clone(), Some(staged));
            }
        }
    }
}

/// The committed version, and the staged one if it is another.
fn versions(entries: Option<[&Entry; 2]>) -> Vec<&Entry> {
    let mut versions = Vec::from_iter(entries.into_iter().flatten());
    versions.dedup();
    versions
}

/// The tracked files of a moved folder that are no part of the workspace, such as a `.gitignore`.
fn carried_along(repository: &Repository, part: &Part, tree: &Entries) -> Vec<Edit> {
    let planned = BTreeSet::from_iter(part.edits.iter().filter_map(Edit::source));
    let mut carried = Vec::new();
    for (from, to) in &part.moves {
        let itself = tree.get_key_value(from).map(|(path, _)| path);
        for path in itself.into_iter().chain(paths_below(tree, from)) {
            let moved = paths::join(to, paths::strip_folder(path, from).unwrap_or_default());
            if !planned.contains(path.as_str())
                && below(&repository.top, &moved).symlink_metadata().is_ok()
            {
                carried.push(Edit {
                    from: Origin::Path(path.clone()),
                    to: Some(moved),
                    before: Content::Attachment,
                    after: Content::Attachment,
                    role: Role::Follower,
                });
            }
        }
    }
    carried
}

fn paths_below<'a>(
    entries: &'a Entries,
    folder: &str,
) -> impl Iterator<Item = &'a String> + use<'a> {
    // `0` follows `/`.
    entries.range(format!("{folder}/")..format!("{folder}0")).map(|(path, _)| path)
}

struct State<'a> {
    tree: &'a Entries,
    index: &'a Entries,
    /// The new paths that git ignores.
    ignored: FxHashSet<&'a str>,
    /// The paths that a file of the write has left.
    vacated: BTreeSet<&'a str>,
}

impl<'a> State<'a> {
    fn judge(&self, edit: &'a Edit) -> Verdict<'a> {
        let to = edit.to.as_deref();
        let is_ignored = to.is_some_and(|path| self.ignored.contains(path));
        let is_taken = to.is_some_and(|path| edit.source() != to && self.is_taken(path));
        let Some(from) = edit.source() else {
            return match edit.from {
                _ if is_ignored => Verdict::Pass,
                _ if is_taken => Verdict::LeaveOut(PATH_TAKEN),
                Origin::Elsewhere(None) => Verdict::LeaveOut(NEVER_COMMITTED),
                _ => Verdict::Take(Candidate { edit, entries: None }),
            };
        };
        let Some(committed) = self.tree.get(from) else {
            let is_settled = to.is_none_or(|path| is_ignored || self.tree.contains_key(path));
            return if is_settled { Verdict::Pass } else { Verdict::LeaveOut(NEVER_COMMITTED) };
        };
        let Some(staged) = self.index.get(from) else { return Verdict::LeaveOut(ENTANGLED) };
        let has_content = committed.is_regular_file() && staged.is_regular_file();
        if staged.is_set_aside {
            Verdict::LeaveOut(SET_ASIDE)
        } else if committed.is_submodule() {
            Verdict::LeaveOut(SUBMODULE)
        } else if is_ignored {
            Verdict::LeaveOut(NOW_IGNORED)
        } else if is_taken {
            Verdict::LeaveOut(PATH_TAKEN)
        } else if (to.is_none() && staged != committed)
            || (!has_content && edit.before != edit.after)
        {
            Verdict::LeaveOut(ENTANGLED)
        } else {
            Verdict::Take(Candidate { edit, entries: Some([committed, staged]) })
        }
    }

    /// Whether a new entry would replace one: at its path, below it, or in place of its folder.
    fn is_taken(&self, path: &str) -> bool {
        [self.tree, self.index].into_iter().any(|entries| {
            let around = paths::ancestors(path).filter(|it| entries.contains_key(*it));
            let mut taken = around.chain(paths_below(entries, path).map(String::as_str));
            taken.any(|it| !self.vacated.contains(it))
        })
    }
}
