//! The links in a text that was written before some files moved, and so has missed their renames.

use std::sync::Arc;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use super::referrers::Origin;
use super::{Moves, World, companions, targets};
use crate::resolve::{Found, Resolved, Route};
use crate::syntax::Link;
use crate::text::{apply_edits, fold};
use crate::{FileId, Snapshot, paths};

/// Where a file was when the text was written, and where it is to be taken to be now.
pub struct Displacement {
    pub file: FileId,
    pub paths: [Arc<str>; 2],
}

pub struct EarlierText<'a> {
    pub text: &'a str,
    /// `None` if the workspace does not have its note.
    pub file: Option<FileId>,
    /// Of its note, as in a `Displacement`.
    pub paths: [&'a str; 2],
}

/// The name by which `carry_links` asks for a file.
pub fn link_name(path: &str) -> CompactString {
    fold(paths::without_note_extension(paths::file_name(path)))
}

/// Has each link mean what it did. `displaced` gives the files that had or have a name, or `None` to
/// leave the links to it alone. Gives `None` if no link has to change.
pub fn carry_links(
    snapshot: &Snapshot,
    earlier: &EarlierText,
    displaced: &dyn Fn(&str) -> Option<Vec<Displacement>>,
) -> Option<String> {
    let EarlierText { text, paths: [old_path, new_path], .. } = *earlier;
    let mem = snapshot.config().mem_of(old_path)?.id;
    let document = crate::file_data::parse_as(snapshot.settings(), old_path, mem, text);
    let (mut links, mut moved) = (Vec::new(), FxHashMap::default());
    for link in document.links.iter().filter(|it| document.definition_of(it).is_none()) {
        let split = snapshot.config().split_mem_prefix(&link.target);
        if let Some(files) = displaced(&link_name(split.map_or(&link.target, |(_, rest)| rest))) {
            let has_moved = |it: &Displacement| it.paths[0] != it.paths[1];
            if old_path != new_path || files.iter().any(has_moved) {
                links.push(link);
            }
            moved.extend(files.into_iter().map(|it| (it.file, it.paths)));
        }
    }
    if links.is_empty() {
        return None;
    }

    let moves = [0, 1].map(|time| {
        let places = moved.iter().map(|(file, paths)| (*file, paths[time].clone()));
        Moves::of_files(snapshot, places.filter(|(file, to)| to != snapshot.path(*file)).collect())
    });
    let [then, now] = moves.each_ref().map(|moves| {
        let occupants = moves.files.iter().filter_map(|(_, to)| snapshot.file(to));
        let absent = FxHashSet::from_iter(occupants.filter(|it| !moved.contains_key(it)));
        World::with_texts(snapshot, moves, &[], &absent)
    });
    let file = Some(earlier.file.or_else(|| snapshot.absent_file(0, &old_path.into()))?);
    let origin = Origin { file, old_path, new_path, text };
    let edit = |link: &&Link| {
        match then.find(Origin { new_path: old_path, ..origin }, &link.target, link.syntax)? {
            // The titles of that time are not known.
            Found::File(Resolved { route: Route::Title, .. }) => None,
            meant => Some(targets::respell_for(&now, origin, link, meant, Some(&then)).ok()??.edit),
        }
    };
    let mut edits = Vec::from_iter(links.iter().filter_map(edit));
    edits.sort_by_key(|edit| edit.span);
    edits.extend(companions::definition_labels(&document, text, &edits));
    apply_edits(text, &edits).filter(|_| !edits.is_empty())
}
