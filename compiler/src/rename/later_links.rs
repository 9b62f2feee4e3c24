//! The links that were written after a rename was recorded. When it is undone or applied again, its
//! record restores the links that it knew, and these have to follow too.

use std::cell::Cell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::referrers::{Origin, follows_definition, possible_referrers};
use super::{EditsByFile, Moves, World, companions, fragments, targets};
use crate::resolve::{Found, FragmentTarget, Resolution, find_target, resolve_links};
use crate::syntax::{self, Document, Fragment, Link};
use crate::text::{Span, TextEdit, apply_edits, lines};
use crate::{FileId, Snapshot};

/// Tells one link of one file from the others. It is stored, and names neither.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LinkKey(String);

impl LinkKey {
    fn of(path: &str, source: &str) -> LinkKey {
        LinkKey(format!("{:016x}", xxh3_64(format!("{path}\0{source}").as_bytes())))
    }
}

/// What replaying some records makes of one file.
pub struct Outcome<'a> {
    pub file: FileId,
    /// `None` if it is removed.
    pub path: Option<Arc<str>>,
    pub text: &'a str,
    /// The lines that the records have put in.
    pub restored: Vec<&'a str>,
    /// Whether a rename changed its title or headings, and not only its links.
    pub is_renamed: bool,
}

/// The new text of each file with a later link that would go astray. A link that cannot follow is
/// left to validation.
pub fn follow_later_links(
    snapshot: &Snapshot,
    outcomes: &[Outcome],
    adopted: &FxHashSet<LinkKey>,
) -> Vec<(FileId, String)> {
    let moved = outcomes.iter().filter_map(|it| Some((it.file, it.path.clone()?)));
    let moved = Vec::from_iter(moved.filter(|(file, to)| to != snapshot.path(*file)));
    let moves = Moves::of_files(snapshot, moved);
    if empties_a_configured_folder(snapshot, &moves) {
        return Vec::new();
    }
    let (kept, removed): (Vec<_>, Vec<_>) = outcomes.iter().partition(|it| it.path.is_some());
    let removed = FxHashSet::from_iter(removed.iter().map(|it| it.file));
    let renamed = kept.iter().filter(|it| it.is_renamed && snapshot.is_entity(it.file));
    let renamed = Vec::from_iter(renamed.map(|it| (it.file, it.text)));
    let world = World::with_texts(snapshot, &moves, &renamed, &removed);

    let outcomes = FxHashMap::from_iter(kept.into_iter().map(|it| (it.file, it)));
    let referrers = possible_referrers(&world).into_iter().filter(|it| !removed.contains(it));
    let followed =
        |file| Some((file, follow(&world, file, outcomes.get(&file).copied(), adopted)?));
    referrers.filter_map(followed).collect()
}

/// See `Plan::adopted`. Each key has the file's new path.
pub(super) fn adopted(world: &World, edits: &EditsByFile) -> Vec<LinkKey> {
    let (before, mut keys) = (world.before, Vec::new());
    for file in possible_referrers(world) {
        let (document, text) = (before.document(file), before.text(file));
        let origin = origin(world, file, text);
        let Some(source) = origin.source(before.config(), origin.old_path) else { continue };
        let edits = edits.get(&file).into_iter().flatten();
        let mut edited = Vec::from_iter(edits.map(|edit| edit.span.start()));
        edited.sort();
        let is_edited = |link: &Link| {
            let next = edited.get(edited.partition_point(|start| *start < link.span.start()));
            next.is_some_and(|start| *start < link.span.end())
        };
        let is_read_alike = |link: &Link| {
            let old = find_target(before.db(), source, &link.target, link.syntax);
            match (old, world.find(origin, &link.target, link.syntax)) {
                (Some(Found::File(old)), Some(Found::File(new))) => {
                    old == new && !link.fragments().any(|it| gains_place(world, old.file, it))
                }
                (Some(Found::OnDisk(..)), Some(Found::OnDisk(..))) | (None, None) => true,
                _ => false,
            }
        };
        let values = document.path_values();
        let links = document.links.iter().chain(&values);
        let links = links.filter(|link| !is_edited(link) && !is_read_alike(link));
        keys.extend(links.map(|link| LinkKey::of(origin.new_path, &text[link.span])));
    }
    keys
}

fn gains_place(world: &World, file: FileId, fragment: &Fragment) -> bool {
    let old = world.before.anchors(file).and_then(|it| it.find(&fragment.text));
    let new = world.rewritten(file).and_then(|it| it.anchors.find(&fragment.text));
    old.is_none() && new.is_some()
}

/// The settings would have to move with such a folder, and records move files one by one.
fn empties_a_configured_folder(snapshot: &Snapshot, moves: &Moves) -> bool {
    let (moved, is_emptied) =
        (FxHashSet::from_iter(moves.files.iter().map(|it| it.0)), Cell::new(false));
    snapshot.config().following(&|folder| {
        let mut files = snapshot.files_under(folder).peekable();
        if !folder.is_empty() && files.peek().is_some() && files.all(|it| moved.contains(&it)) {
            is_emptied.set(true);
        }
        folder.into()
    });
    is_emptied.get()
}

fn origin<'a>(world: &'a World, file: FileId, text: &'a str) -> Origin<'a> {
    Origin { file: Some(file), old_path: world.before.path(file), new_path: world.path(file), text }
}

/// Each link is read as it is now, in the text that the records leave.
fn follow(
    world: &World,
    file: FileId,
    outcome: Option<&Outcome>,
    adopted: &FxHashSet<LinkKey>,
) -> Option<String> {
    let before = world.before;
    let present = before.content(file).text()?;
    let text = outcome.map_or(&**present, |it| it.text);
    let (origin, document) = (origin(world, file, text), before.parse_as(file, text));
    let source = origin.source(before.config(), origin.old_path)?;
    let resolutions = resolve_links(before.db(), source, &document);
    let resolutions = resolutions.iter().map(Some).chain(std::iter::repeat(None));

    let in_present = spellings(before.document(file), present);
    let restored = Restored::of(outcome.map_or(&[], |it| &it.restored), &document, text);
    let is_restored = |link: &Link| {
        restored.has(link, text) && world.find(origin, &link.target, link.syntax).is_some()
    };
    let is_later = |link: &Link| {
        let written = &text[link.span];
        let paths = [origin.old_path, origin.new_path];
        in_present.contains(written)
            && !paths.iter().any(|path| adopted.contains(&LinkKey::of(path, written)))
            && !is_restored(link)
    };

    let (values, mut edits) = (document.path_values(), Vec::<TextEdit>::new());
    for (link, resolution) in document.links.iter().chain(&values).zip(resolutions) {
        if follows_definition(&document, link, resolution) {
            continue;
        }
        let target = resolution.and_then(Resolution::file);
        let lost = link.fragments().filter(|it| is_renamed_heading(world, target, it));
        let lost = lost.map(|it| fragments::respell(world, text, link, it, target));
        let parts = [targets::respell(world, origin, link)].into_iter().chain(lost);
        let own = Vec::from_iter(parts.filter_map(|it| Some(it.ok()??.edit)));
        if !own.is_empty() && is_later(link) {
            edits.extend(own);
        }
    }
    edits.sort_by_key(|edit| edit.span);
    edits.extend(companions::definition_labels(&document, text, &edits));
    apply_edits(text, &edits).filter(|_| !edits.is_empty())
}

fn spellings<'t>(document: &Document, text: &'t str) -> FxHashSet<&'t str> {
    document.links.iter().chain(&document.path_values()).map(|link| &text[link.span]).collect()
}

/// The links that records have put back. Where a name has passed from one note to another, such a
/// link is spelled like a later one, and only its line tells them apart.
#[derive(Default)]
struct Restored {
    /// The links in lines that are just as they were recorded.
    spans: FxHashSet<Span>,
    /// The spellings whose recorded lines have all been merged with later edits.
    merged: FxHashSet<String>,
}

impl Restored {
    fn of(recorded: &[&str], document: &Document, text: &str) -> Restored {
        if recorded.is_empty() {
            return Restored::default();
        }
        let joined = Vec::from_iter(recorded.iter().map(|line| line.trim_start())).join("\n\n");
        let mut merged = spellings(&syntax::parse(&joined), &joined);
        let recorded = FxHashSet::from_iter(recorded);
        let intact = lines(text).filter(|line| recorded.contains(line));
        let intact = Vec::from_iter(intact.map(|line| Span::of(line, text)));
        let mut spans = FxHashSet::default();
        for link in document.links.iter().chain(&document.path_values()) {
            let next = intact.partition_point(|line| line.end() <= link.span.start());
            if intact.get(next).is_some_and(|line| line.contains(link.span.start())) {
                spans.insert(link.span);
                merged.remove(&text[link.span]);
            }
        }
        Restored { spans, merged: merged.into_iter().map(String::from).collect() }
    }

    fn has(&self, link: &Link, text: &str) -> bool {
        self.spans.contains(&link.span) || self.merged.contains(&text[link.span])
    }
}

/// Other records may add or remove sections, and then a heading's position says nothing.
fn is_renamed_heading(world: &World, target: Option<FileId>, fragment: &Fragment) -> bool {
    let Some((file, new)) = target.and_then(|it| Some((it, world.rewritten(it)?))) else {
        return false;
    };
    let place = world.before.anchors(file).and_then(|it| it.find(&fragment.text));
    let Some(FragmentTarget::Heading(index)) = place else { return false };
    let (old, headings) = (&world.before.document(file).headings, &new.document.headings);
    new.anchors.find(&fragment.text).is_none()
        && old.len() == headings.len()
        && old.iter().all(|it| it.text != headings[index].text)
}
