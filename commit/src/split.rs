//! Dividing a write among the repositories that its files lie in.

use std::path::{Path, PathBuf};

use wikic_compiler::{Content, paths};
use wikic_workspace::changes::{Change, committed_part};
use wikic_workspace::disk::{below, relative};
use wikic_workspace::git::repository_of;
use wikic_workspace::state::Layout;
use wikic_workspace::{FileChange, Move};

use super::repository::Repository;
use super::selection::{Edit, Origin, Part, Role};

/// What a write has done to the disk, by workspace paths.
pub struct Written<'a> {
    pub root: &'a Path,
    pub change: &'a Change,
    /// Private ones too.
    pub files: Vec<&'a FileChange>,
    pub moves: &'a [Move],
    /// The entries of the shared inbox, each with its content before and after.
    pub entries: Vec<(&'a str, [Content; 2])>,
}

/// One repository's part of a write.
pub(super) struct Share {
    pub top: PathBuf,
    pub part: Part,
    root: PathBuf,
}

impl Share {
    pub fn in_workspace(&self, path: &str) -> String {
        relative(&self.root, &below(&self.top, path)).unwrap_or_default()
    }
}

/// The top of a repository, and a path from there.
type Location = (PathBuf, String);

/// The shares, those with a subject of the write first, and the files that no repository is around.
pub(super) fn by_repository(written: &Written<'_>) -> (Vec<Share>, Vec<String>) {
    let mut split = Split { written, shares: Vec::new(), outside: Vec::new() };
    for file in &written.files {
        split.add(file, if file.is_referrer { Role::Follower } else { Role::Subject });
    }
    for (path, [before, after]) in &written.entries {
        let after = &match before {
            Content::Missing => committed_part(written.root, after, &written.files),
            _ => after.clone(),
        };
        if (before, after) == (&Content::Missing, &Content::Missing) {
            continue;
        }
        let at = |content: &Content| {
            if *content == Content::Missing { None } else { Some((*path).into()) }
        };
        let (from, to) = (at(before), at(after));
        let (before, after) = (before.clone(), after.clone());
        split.add(&FileChange { from, to, before, after, is_referrer: false }, Role::InboxEntry);
    }
    for moved in written.moves {
        if let (Some((top, from)), Some((other, to))) =
            (split.locate(&moved.from), split.locate(&moved.to))
            && top == other
        {
            split.part_in(&top).moves.push((from, to));
        }
    }
    split.shares.sort_by_key(|it| !it.part.edits.iter().any(|edit| edit.role == Role::Subject));
    (split.shares, split.outside)
}

struct Split<'a> {
    written: &'a Written<'a>,
    shares: Vec<Share>,
    outside: Vec<String>,
}

impl Split<'_> {
    fn add(&mut self, file: &FileChange, role: Role) {
        let (before, after) = (file.before.clone(), file.after.clone());
        let edit = Edit { from: Origin::New, to: None, before, after, role };
        let to = file.to.as_deref().and_then(|path| self.locate(path));
        let from = match &to {
            Some(to) if file.from.is_some() && self.has_moved_whole(&to.0) => Some(to.clone()),
            _ => file.from.as_deref().and_then(|path| self.locate(path)),
        };
        if to.is_none() && file.to.as_deref().is_some_and(|path| !Layout::is_local(path)) {
            self.outside.push(file.path().to_owned());
        }

        let origin = match (from, &to) {
            (Some((top, from)), Some((other, _))) if top == *other => Origin::Path(from),
            (Some((top, from)), _) => {
                let repository = to.as_ref().and_then(|_| Repository::open(&top).ok());
                let bytes = repository.and_then(|it| it.committed_bytes(&from));
                let from = Origin::Path(from);
                self.part_in(&top).edits.push(Edit {
                    from,
                    after: Content::Missing,
                    ..edit.clone()
                });
                Origin::Elsewhere(bytes)
            }
            // To share a private note is to have it committed.
            (None, _) if file.from.as_deref().is_none_or(Layout::is_local) => Origin::New,
            (None, _) => Origin::Elsewhere(None),
        };
        if let Some((top, to)) = to {
            self.part_in(&top).edits.push(Edit { from: origin, to: Some(to), ..edit });
        }
    }

    fn locate(&self, path: &str) -> Option<Location> {
        if Layout::is_local(path) {
            return None;
        }
        let root = self.written.root;
        let top = repository_of(&below(root, paths::folder_of(path)))?.to_owned();
        let path = relative(&top, &below(root, path))?;
        Some((top, path))
    }

    /// Whether a repository lies in a folder that the write moved, so that its own paths are as before.
    fn has_moved_whole(&self, top: &Path) -> bool {
        self.written.moves.iter().any(|it| top.starts_with(below(self.written.root, &it.to)))
    }

    fn part_in(&mut self, top: &Path) -> &mut Part {
        let known = self.shares.iter().position(|share| share.top == top);
        let index = known.unwrap_or_else(|| {
            let root = self.written.root.to_owned();
            self.shares.push(Share { top: top.to_owned(), part: Part::default(), root });
            self.shares.len() - 1
        });
        &mut self.shares[index].part
    }
}
