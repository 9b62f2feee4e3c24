//! Checking what is to move, and following a path through the moves.

use std::sync::Arc;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Move, Obstacle};
use crate::config::{CONFIG_FILE, Mem, private_owner};
use crate::text::{LONGEST_NAME_BYTES, fold};
use crate::{FileId, Snapshot, paths};

#[derive(Default)]
pub(super) struct Moves {
    pub on_disk: Vec<Move>,
    pub files: Vec<(FileId, Arc<str>)>,
    /// Indexes into `on_disk`.
    by_source: FxHashMap<String, usize>,
    by_target: FxHashMap<String, usize>,
    /// The folders that have to exist for the targets to.
    target_folders: FxHashSet<String>,
}

impl Moves {
    pub fn checked(snapshot: &Snapshot, requested: &[Move], found: &mut Vec<Obstacle>) -> Moves {
        let mut moves = Moves::default();
        for request in requested {
            let (Some(from), Some(to)) = (tidy(&request.from, found), tidy(&request.to, found))
            else {
                continue;
            };
            let request = Move { from, to };
            if snapshot.files_under(&request.from).next().is_none()
                && !exists(snapshot, &request.from)
            {
                found.push(Obstacle::SourceMissing { path: request.from });
            } else if request.from != request.to && !moves.on_disk.contains(&request) {
                moves.add(snapshot, request, found);
            }
        }
        found.extend(overlaps(&moves.on_disk));
        found.dedup();
        moves
    }

    /// Moves of single files that are checked elsewhere. One may go where another leaves.
    pub fn of_files(snapshot: &Snapshot, files: Vec<(FileId, Arc<str>)>) -> Moves {
        let mut moves = Moves::default();
        for (file, to) in &files {
            moves.push(Move { from: snapshot.path(*file).to_string(), to: to.to_string() });
        }
        Moves { files, ..moves }
    }

    /// Where the thing at `path` is afterwards.
    pub fn follow(&self, path: &str) -> String {
        let moved = self.covering(&self.by_source, path);
        moved.map_or_else(|| path.into(), |(it, rest)| format!("{}{rest}", it.to))
    }

    /// `Disk::left_out` after the moves.
    pub fn left_out_afterwards(&self, snapshot: &Snapshot, name: &str) -> Vec<String> {
        let name_of = |path: &str| fold(paths::without_note_extension(paths::file_name(path)));
        let arrived = self.on_disk.iter().filter(|it| name_of(&it.to) == fold(name));
        let names = arrived.map(|it| name_of(&it.from)).chain([fold(name)]);
        let before = names.flat_map(|name| snapshot.db().shared().disk.left_out(&name));
        let mut after = Vec::from_iter(before.map(|path| self.follow(&path)));
        after.retain(|path| name_of(path) == fold(name));
        after.sort();
        after
    }

    pub fn exists_afterwards(&self, snapshot: &Snapshot, path: &str) -> bool {
        if let Some((arrived, rest)) = self.covering(&self.by_target, path) {
            return exists(snapshot, &format!("{}{rest}", arrived.from));
        }
        self.target_folders.contains(path)
            || (self.covering(&self.by_source, path).is_none() && exists(snapshot, path))
    }

    fn covering<'p>(
        &self,
        ends: &FxHashMap<String, usize>,
        path: &'p str,
    ) -> Option<(&Move, &'p str)> {
        paths::ancestors(path)
            .find_map(|end| Some((&self.on_disk[*ends.get(end)?], &path[end.len()..])))
    }

    fn add(&mut self, snapshot: &Snapshot, request: Move, found: &mut Vec<Obstacle>) {
        let Move { from, to } = &request;
        let config = snapshot.config();
        let by =
            if from == CONFIG_FILE { Some(CONFIG_FILE) } else { config.file_depending_on(from) };
        if let Some(by) = by {
            return found.push(Obstacle::Configured { path: from.clone(), by: by.into() });
        }
        let mut sites = config.mems().iter().flat_map(Mem::sites);
        if sites.any(|site| site.is_unmarked_without(from)) {
            return found.push(Obstacle::Marker { path: from.clone() });
        }
        if let Some(site) = config.site_of(from).filter(|site| site.requires(from)) {
            return found.push(Obstacle::Required { path: from.clone(), by: site.flavor.name() });
        }
        let config = config.following(&|path| match paths::strip_folder(path, from) {
            Some(rest) => paths::join(to, rest),
            None => path.into(),
        });
        found.extend(name_fault(snapshot, &request));
        found.extend(occupant(snapshot, &request).map(|path| Obstacle::TargetExists { path }));

        let mut leaves_mems = false;
        for file in snapshot.files_under(from) {
            let path = format!("{to}{}", &snapshot.path(file)[from.len()..]);
            let is_hidden =
                |mem: &Mem| mem.relative(&path).split('/').any(|it| it.starts_with('.'));
            leaves_mems |= config.mem_of(&path).is_none_or(is_hidden)
                || (private_owner(&path).is_none() && config.exclude.matches(&path));
            let twins = snapshot.files_spelled_like(&path).map(|twin| snapshot.path(twin));
            let staying = twins.filter(|twin| paths::strip_folder(twin, from).is_none());
            found.extend(staying.map(|twin| Obstacle::TargetExists { path: twin.to_string() }));
            self.files.push((file, path.into()));
        }
        found.extend(leaves_mems.then(|| Obstacle::LeavesMems { path: to.clone() }));
        self.push(request);
    }

    fn push(&mut self, request: Move) {
        let Move { from, to } = &request;
        self.by_source.insert(from.clone(), self.on_disk.len());
        self.by_target.insert(to.clone(), self.on_disk.len());
        self.target_folders.extend(paths::ancestors(to).skip(1).map(String::from));
        self.on_disk.push(request);
    }
}

/// Asks the disk itself: a salsa input for each path that is tried would never be freed.
pub(super) fn exists(snapshot: &Snapshot, path: &str) -> bool {
    snapshot.db().shared().disk.exists(path)
}

fn tidy(written: &str, found: &mut Vec<Obstacle>) -> Option<String> {
    let path = paths::join("", written);
    if written.starts_with('/') || path.is_empty() || paths::leaves_workspace(&path) {
        found.push(Obstacle::LeavesMems { path: written.into() });
        return None;
    }
    Some(path)
}

fn name_fault(snapshot: &Snapshot, Move { from, to }: &Move) -> Option<Obstacle> {
    let was_note = snapshot.file(from).is_some_and(|file| snapshot.is_entity(file));
    let cause = if to.contains(|c: char| c.is_control() || c == '\\') {
        "it holds a backslash or a control character"
    } else if to.split('/').any(|name| name.len() > LONGEST_NAME_BYTES) {
        "it is longer than 255 bytes"
    } else if was_note && !paths::is_note(to) {
        "the name of a note ends with `.md`, `.markdown` or `.mdx`"
    } else if snapshot.file(from).is_some()
        && [paths::is_canvas, paths::is_base].iter().any(|is| is(from) != is(to))
    {
        "a canvas or a base keeps its extension"
    } else if to == CONFIG_FILE {
        "it is that of the workspace's settings"
    } else {
        return None;
    };
    Some(Obstacle::InvalidName { name: to.clone(), cause })
}

/// What is at the target already, or is a file where the target needs a folder.
fn occupant(snapshot: &Snapshot, Move { from, to }: &Move) -> Option<String> {
    // Where the file system ignores case, the source itself answers to the new spelling.
    let is_on_disk = fold(from) != fold(to) && exists(snapshot, to);
    if is_on_disk || snapshot.files_under(to).next().is_some() {
        return Some(to.clone());
    }
    let mut files = paths::ancestors(to).skip(1).flat_map(|it| snapshot.files_spelled_like(it));
    files.next().map(|file| snapshot.path(file).to_string())
}

/// Moves are independent only if no source or target lies at or below another.
fn overlaps(moves: &[Move]) -> Vec<Obstacle> {
    let ends = || {
        moves.iter().flat_map(|Move { from, to }| {
            [from].into_iter().chain((fold(from) != fold(to)).then_some(to))
        })
    };
    let overlap = |first: &String, second: &String| Obstacle::Overlap {
        first: first.clone(),
        second: second.clone(),
    };
    let mut found = Vec::new();
    let mut by_name = FxHashMap::<CompactString, &String>::default();
    for end in ends() {
        found.extend(by_name.insert(fold(end), end).map(|earlier| overlap(earlier, end)));
    }
    for end in ends() {
        let outer = paths::ancestors(end).skip(1).find_map(|folder| by_name.get(&fold(folder)));
        found.extend(outer.map(|outer| overlap(outer, end)));
    }
    found
}
