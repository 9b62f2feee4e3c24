//! Renaming and moving, so that afterwards every link resolves to what it did before.
//!
//! A rename first becomes moves and edits of the thing itself. `World` is the workspace as those
//! would leave it, and each link that would go astray there is spelled again.

mod carried;
mod companions;
mod fragments;
mod in_place;
mod later_links;
mod leftovers;
mod lineage;
mod meanings;
mod moves;
mod new_files;
mod obstacle;
mod referrers;
mod settings;
mod side_effects;
mod site_targets;
mod targets;
mod world;

#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::text::TextEdit;
use crate::{FileId, Snapshot, paths};
use moves::Moves;
use world::World;

pub use carried::{Displacement, EarlierText, History, carry_links, link_name};
pub(crate) use in_place::renamed_in;
pub use later_links::{FollowedText, LinkKey, Outcome, Replayed, follow_later_links};
pub use leftovers::OldName;
pub use lineage::Step;
pub use meanings::{Meanings, link_meanings};
pub use new_files::{NewFile, Removal, incoming_links};
pub use obstacle::{Obstacle, RenameError};
pub use settings::SettingsEdits;
pub use side_effects::SideEffect;

/// What to rename, and to what.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rename {
    /// Notes, attachments and folders, all at once.
    Paths(Vec<Move>),
    /// A note's title, and its workspace path, which may stay as it is. The title is written to
    /// `title:` and to an H1 that repeats it, else to the H1. A note with neither gets an H1,
    /// unless its new name is the title.
    Entity { file: FileId, title: String, path: String },
    /// `index` counts `Document::headings`, and `text` is Markdown source.
    Heading { file: FileId, index: usize, text: String },
    /// `index` counts the document's block ids.
    BlockId { file: FileId, index: usize, id: String },
    /// A tag in any letter case, with the tags nested under it, in every note.
    Tag { from: String, to: String },
}

/// Two workspace paths of one file or folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub from: String,
    pub to: String,
}

/// All that a rename changes. Edits refer to the texts and paths before any move.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    /// What to move on disk, in any order. A folder moves whole, also with its ignored files:
    /// links to those follow it.
    pub moves: Vec<Move>,
    /// Each note and attachment that `moves` takes along, with its new path.
    pub moved_files: Vec<(FileId, Arc<str>)>,
    /// Sorted by path.
    pub edits: Vec<FileEdits>,
    pub settings: Vec<SettingsEdits>,
    pub side_effects: Vec<SideEffect>,
    /// The links that stay as they are but are read in another way, such as a broken one that comes
    /// to mean the renamed file. An undo must not take them for links that were written since.
    pub adopted: Vec<LinkKey>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEdits {
    pub file: FileId,
    /// Sorted, disjoint and never empty.
    pub edits: Vec<TextEdit>,
}

impl Plan {
    /// Where the thing at a workspace path is afterwards.
    pub fn follow(&self, path: &str) -> String {
        let moved = |it: &Move| Some(paths::join(&it.to, paths::strip_folder(path, &it.from)?));
        self.moves.iter().find_map(moved).unwrap_or_else(|| path.into())
    }
}

/// What a rename has to say of `Snapshot::unread_files`. `None` if there are none.
pub fn unread_warning(paths: &[&Arc<str>]) -> Option<String> {
    const MAX_NAMED: usize = 50;
    let named = Vec::from_iter(paths.iter().take(MAX_NAMED).map(|path| format!("`{path}`")));
    let others = match paths.len() - named.len() {
        _ if paths.is_empty() => return None,
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    Some(format!("{}{others} could not be read, so no link there was updated", named.join(", ")))
}

type EditsByFile = FxHashMap<FileId, Vec<TextEdit>>;

/// A link in a heading is part of that heading's name, so one mended link can unsettle another.
const MAX_ROUNDS: usize = 8;

/// Works out a rename without changing anything. A link that resolves to nothing is left alone,
/// so it may come to mean the renamed file.
pub fn plan(snapshot: &Snapshot, rename: &Rename) -> Result<Plan, RenameError> {
    plan_among(snapshot, std::slice::from_ref(rename), &|_| true)
}

/// Several renames at once, of different things. A tag is renamed only in the `wanted` notes.
pub(crate) fn plan_among(
    snapshot: &Snapshot,
    renames: &[Rename],
    wanted: &dyn Fn(FileId) -> bool,
) -> Result<Plan, RenameError> {
    let mut obstacles = Vec::new();
    let requested = renames.iter().flat_map(|rename| match rename {
        Rename::Paths(moves) => moves.clone(),
        Rename::Entity { file, path, .. } => {
            vec![Move { from: snapshot.path(*file).to_string(), to: path.clone() }]
        }
        _ => Vec::new(),
    });
    let moves = Moves::checked(snapshot, &Vec::from_iter(requested), &mut obstacles);
    let mut own_edits = EditsByFile::default();
    for rename in renames {
        for (file, edits) in in_place::edits(snapshot, rename, wanted, &mut obstacles) {
            own_edits.entry(file).or_default().extend(edits);
        }
    }
    if !obstacles.is_empty() {
        return Err(RenameError { obstacles });
    }

    let mut world = World::new(snapshot, &moves, &own_edits);
    for _ in 0..MAX_ROUNDS {
        let edits = referrers::mend(&world, &own_edits)?;
        let next = World::new(snapshot, &moves, &edits);
        if next.has_names_of(&world) {
            let settings = settings::follow(&next, &mut obstacles);
            if !obstacles.is_empty() {
                return Err(RenameError { obstacles });
            }
            let side_effects = side_effects::of(&next, &settings);
            let adopted = later_links::adopted(&next, &edits);
            drop((world, next));
            return Ok(Plan {
                settings,
                side_effects,
                adopted,
                ..assemble(snapshot, moves, edits)
            });
        }
        world = next;
    }
    let paths = world.rewritten_files().map(|file| snapshot.path(file).to_string());
    let obstacles = paths.min().map(|path| Obstacle::CircularHeading { path });
    Err(RenameError { obstacles: Vec::from_iter(obstacles) })
}

fn assemble(snapshot: &Snapshot, moves: Moves, edits: EditsByFile) -> Plan {
    let mut edits: Vec<_> =
        edits.into_iter().map(|(file, edits)| FileEdits { file, edits }).collect();
    edits.iter_mut().for_each(|file| file.edits.sort_by_key(|edit| edit.span));
    edits.sort_by_key(|it| snapshot.path(it.file));
    Plan { moves: moves.on_disk, moved_files: moves.files, edits, ..Plan::default() }
}
