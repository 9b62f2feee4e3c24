//! The links in a text that was written before some files moved, and so has missed their renames.

use std::sync::Arc;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use super::referrers::Origin;
use super::{Meanings, Moves, World, companions, targets};
use crate::resolve::{Found, Route};
use crate::syntax::Link;
use crate::text::{apply_edits, fold};
use crate::{FileId, Snapshot, paths};

pub struct EarlierText<'a> {
    pub text: &'a str,
    /// `None` if its note is about to be created or to come back.
    pub file: Option<FileId>,
    pub old_path: &'a str,
    pub new_path: &'a str,
}

/// Where a file was when the text was written, and where it is to be taken to be now.
pub struct Displacement {
    /// `None` for a note that is about to come back.
    pub file: Option<FileId>,
    pub old_path: Arc<str>,
    pub new_path: Arc<str>,
}

/// What is known of the time since the text was written.
pub struct History<'a> {
    /// The files that had or have the `link_name` of a link's target. `None` leaves the link alone.
    pub displaced: &'a dyn Fn(&str) -> Option<Vec<Displacement>>,
    pub meanings: &'a Meanings,
    /// Whether a link may be given a path, which whoever decides could then read.
    pub may_name: &'a dyn Fn(&str) -> bool,
}

pub fn link_name(path: &str) -> CompactString {
    fold(paths::without_note_extension(paths::file_name(path)))
}

/// Has each link mean what it did. `None` if no link has to change.
pub fn carry_links(
    snapshot: &Snapshot,
    earlier: &EarlierText,
    history: &History,
) -> Option<String> {
    let EarlierText { text, old_path, new_path, .. } = *earlier;
    let mem = snapshot.config().mem_of(old_path)?.id;
    let document = crate::file_data::parse_as(snapshot.settings(), old_path, mem, text);
    let (mut links, mut displaced) = (Vec::new(), FxHashMap::default());
    for link in document.links.iter().filter(|it| document.definition_of(it).is_none()) {
        let split = snapshot.config().split_mem_prefix(&link.target);
        let target = split.map_or(link.target.as_str(), |(_, rest)| rest);
        let Some(files) = (history.displaced)(target) else { continue };
        if old_path != new_path || files.iter().any(|it| it.old_path != it.new_path) {
            links.push(link);
        }
        displaced.extend(files.into_iter().map(|it| (it.old_path.clone(), it)));
    }
    if links.is_empty() {
        return None;
    }

    if earlier.file.is_none() {
        // The note itself may be what a link meant, or take a link from a namesake.
        let own = Displacement { file: None, old_path: old_path.into(), new_path: new_path.into() };
        displaced.insert(own.old_path.clone(), own);
    }
    let with_id = |(number, it): (usize, Displacement)| {
        Some((it.file.or_else(|| snapshot.absent_file(number, &it.new_path))?, it))
    };
    let displaced = FxHashMap::from_iter(displaced.into_values().enumerate().filter_map(with_id));
    let then = Time::new(snapshot, &displaced, |it| &it.old_path);
    let now = Time::new(snapshot, &displaced, |it| &it.new_path);
    let (old_world, new_world) = (then.world(&[]), now.world(&[]));
    let own = || displaced.iter().find(|(_, it)| &*it.old_path == old_path).map(|(file, _)| *file);
    let file = Some(earlier.file.or_else(own)?);
    let origin = Origin { file, old_path, new_path, text };
    let edit = |link: &&Link| {
        let meant = then.meaning(&old_world, origin, link, history.meanings)?;
        if matches!(&meant, Found::File(it) if !(history.may_name)(new_world.path(it.file))) {
            return None;
        }
        Some(targets::respell_for(&new_world, origin, link, meant, Some(&old_world)).ok()??.edit)
    };
    let mut edits = Vec::from_iter(links.iter().filter_map(edit));
    edits.sort_by_key(|edit| edit.span);
    edits.extend(companions::definition_labels(&document, text, &edits));
    apply_edits(text, &edits).filter(|_| !edits.is_empty())
}

/// How the workspace differs from the snapshot at one time.
struct Time<'a> {
    snapshot: &'a Snapshot<'a>,
    moves: Moves,
    /// The notes that come back, with no text.
    added: Vec<(FileId, &'static str)>,
    /// The files at paths that others have at this time.
    removed: FxHashSet<FileId>,
}

impl<'a> Time<'a> {
    fn new(
        snapshot: &'a Snapshot<'a>,
        displaced: &FxHashMap<FileId, Displacement>,
        path: fn(&Displacement) -> &Arc<str>,
    ) -> Time<'a> {
        let places = displaced.iter().map(|(file, it)| (*file, path(it).clone()));
        let moved = places.filter(|(file, to)| to != snapshot.path(*file)).collect();
        let added =
            displaced.iter().filter(|(_, it)| it.file.is_none()).map(|(file, _)| (*file, ""));
        let occupants = displaced.values().filter_map(|it| snapshot.file(path(it)));
        let removed = occupants.filter(|it| !displaced.contains_key(it)).collect();
        Time { snapshot, moves: Moves::of_files(snapshot, moved), added: added.collect(), removed }
    }

    fn world(&self, without: &[FileId]) -> World<'_> {
        let removed = FxHashSet::from_iter(self.removed.iter().chain(without).copied());
        World::with_texts(self.snapshot, &self.moves, &self.added, &removed)
    }

    /// Where a link led. It passes over the namesakes that the record rules out.
    fn meaning(
        &self,
        world: &World,
        origin: Origin,
        link: &Link,
        known: &Meanings,
    ) -> Option<Found> {
        /// Each costs a new `World`.
        const MAX_NAMESAKES: usize = 8;
        let origin = Origin { new_path: origin.old_path, ..origin };
        let (mut found, mut ruled_out) =
            (world.find(origin, &link.target, link.syntax)?, Vec::new());
        while let Found::File(target) = &found {
            match known.led_to(link, world.path(target.file)) {
                Some(true) => break,
                // The titles of that time are not known.
                None if target.route != Route::Title => break,
                Some(false) if ruled_out.len() < MAX_NAMESAKES => ruled_out.push(target.file),
                _ => return None,
            }
            found = self.world(&ruled_out).find(origin, &link.target, link.syntax)?;
        }
        Some(found)
    }
}
