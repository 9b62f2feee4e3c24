//! The links that were written after a rename was recorded. When it is undone or applied again, its
//! record restores the links that it knew, and these have to follow too.

use std::cell::Cell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::lineage::{Step, ancestors, links_and_paths, words_around};
use super::new_files::FormerLinks;
use super::referrers::{Origin, follows_definition, possible_referrers};
use super::{EditsByFile, Moves, NewFile, Removal, World, companions, fragments, targets};
use crate::resolve::{Found, FragmentTarget, Resolution, find_target};
use crate::syntax::{Fragment, Link};
use crate::text::{TextEdit, apply_edits};
use crate::{FileId, Snapshot};

/// Tells one link of one file from the others. It is stored, and names neither.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LinkKey(String);

/// How a rename has changed the reading of a link that it did not edit.
#[derive(Clone, Copy)]
enum Shift {
    /// It led nowhere, or somewhere else.
    Meaning,
    /// It finds the same file in another way, such as by its whole path.
    Route,
}

impl LinkKey {
    fn of(shift: Shift, path: &str, text: &str, links: &[Link], index: usize) -> LinkKey {
        let [lead, _] = words_around(text, links, index);
        LinkKey::hashed(&[&(shift as u8).to_string(), path, lead, &text[links[index].span]])
    }

    pub(super) fn hashed(parts: &[&str]) -> LinkKey {
        LinkKey(format!("{:016x}", xxh3_64(parts.join("\0").as_bytes())))
    }
}

/// How many links have each key.
type Adopted = FxHashMap<LinkKey, usize>;

/// What replaying some records makes of one file.
pub struct Outcome<'a> {
    pub file: FileId,
    /// `None` if it is removed.
    pub path: Option<Arc<str>>,
    /// Where it is between the records.
    pub passed_paths: Vec<&'a str>,
    pub text: &'a str,
    /// The way there from the present text.
    pub steps: Vec<Step<'a>>,
    /// Whether a rename has edited it, and so may have changed its title or headings.
    pub is_renamed: bool,
}

/// What replaying some records makes of the workspace.
pub struct Replayed<'a> {
    pub outcomes: &'a [Outcome<'a>],
    pub new_files: &'a [NewFile<'a>],
    pub adopted: &'a [LinkKey],
    /// Whether a link may be given the path of a file, which whoever decides could then read.
    pub may_name: &'a dyn Fn(FileId) -> bool,
}

pub struct FollowedText {
    pub file: FileId,
    pub text: String,
    /// Whether a link in it was respelled only to keep it from a note that comes back.
    pub avoids_new_file: bool,
}

/// The new text of each file with a link that would go astray. A link that cannot follow is
/// left to validation.
pub fn follow_later_links(snapshot: &Snapshot, replayed: &Replayed) -> Vec<FollowedText> {
    let Replayed { outcomes, adopted, .. } = *replayed;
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
    let worlds = Worlds::new(snapshot, &moves, &renamed, &removed, replayed);

    // Renames that cancel out change no name, and their records still respell links.
    let respelled = kept.iter().filter(|it| it.is_renamed).map(|it| it.file);
    let mut referrers = FxHashSet::from_iter(respelled.chain(possible_referrers(worlds.whole())));
    referrers.retain(|it| !removed.contains(it));
    let outcomes = FxHashMap::from_iter(kept.into_iter().map(|it| (it.file, it)));
    let mut counts = Adopted::default();
    adopted.iter().for_each(|key| *counts.entry(key.clone()).or_default() += 1);
    let followed = |file| follow(&worlds, file, outcomes.get(&file).copied(), &mut counts);
    referrers.into_iter().filter_map(followed).collect()
}

/// The workspace as the records leave it.
struct Worlds<'a> {
    /// A link is not respelled just because a new file shares its name and makes it ambiguous.
    without_new_files: World<'a>,
    /// `None` if there are none.
    with_new_files: Option<World<'a>>,
    new_by_id: FxHashMap<FileId, &'a NewFile<'a>>,
    may_name: &'a dyn Fn(FileId) -> bool,
}

impl<'a> Worlds<'a> {
    fn new(
        snapshot: &'a Snapshot<'a>,
        moves: &'a Moves,
        renamed: &[(FileId, &str)],
        removed: &FxHashSet<FileId>,
        replayed: &Replayed<'a>,
    ) -> Worlds<'a> {
        let with_id = |(number, new): (usize, &'a NewFile<'a>)| {
            Some((snapshot.absent_file(number, &new.path)?, new))
        };
        let new_by_id =
            FxHashMap::from_iter(replayed.new_files.iter().enumerate().filter_map(with_id));
        let mut with_new_files = None;
        if !new_by_id.is_empty() {
            let texts = new_by_id.iter().map(|(file, new)| (*file, new.text));
            let texts = Vec::from_iter(texts.chain(renamed.iter().copied()));
            with_new_files = Some(World::with_texts(snapshot, moves, &texts, removed));
        }
        let without_new_files = World::with_texts(snapshot, moves, renamed, removed);
        Worlds { without_new_files, with_new_files, new_by_id, may_name: replayed.may_name }
    }

    fn whole(&self) -> &World<'a> {
        self.with_new_files.as_ref().unwrap_or(&self.without_new_files)
    }

    /// The removal of the note that a link would lead to, if that comes back.
    fn removal_of_target(&self, origin: Origin, link: &Link) -> Option<&'a Removal> {
        match self.with_new_files.as_ref()?.find(origin, &link.target, link.syntax)? {
            Found::File(found) => self.new_by_id.get(&found.file)?.removal.as_deref(),
            Found::OnDisk(..) => None,
        }
    }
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
        let shift = |link: &Link| {
            let old = find_target(before.db(), source, &link.target, link.syntax);
            match (old, world.find(origin, &link.target, link.syntax)) {
                (Some(Found::File(old)), Some(Found::File(new)))
                    if old.file == new.file
                        && !link.fragments().any(|it| gains_place(world, old.file, it)) =>
                {
                    (old != new).then_some(Shift::Route)
                }
                (Some(Found::OnDisk(..)), Some(Found::OnDisk(..))) | (None, None) => None,
                _ => Some(Shift::Meaning),
            }
        };
        let links = links_and_paths(document);
        let key =
            |at: usize| Some(LinkKey::of(shift(&links[at])?, origin.new_path, text, &links, at));
        keys.extend((0..links.len()).filter(|at| !is_edited(&links[*at])).filter_map(key));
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

/// Has each link in the text that the records leave mean what its ancestor means now.
fn follow(
    worlds: &Worlds,
    file: FileId,
    outcome: Option<&Outcome>,
    adopted: &mut Adopted,
) -> Option<FollowedText> {
    let world = worlds.whole();
    let before = world.before;
    let present = before.content(file).text()?;
    let text = outcome.map_or(&**present, |it| it.text);
    let (origin, document) = (origin(world, file, text), before.parse_as(file, text));
    let steps = outcome.into_iter().flat_map(|it| &it.steps).copied().chain([Step::Edited(text)]);
    let (links, present_links) =
        (links_and_paths(&document), links_and_paths(before.document(file)));
    let parse = |text: &str| before.parse_as(file, text);
    let ancestors = ancestors(present, &present_links, &Vec::from_iter(steps), &parse);

    let passed_paths = outcome.into_iter().flat_map(|it| it.passed_paths.iter().copied());
    let paths = Vec::from_iter([origin.old_path, origin.new_path].into_iter().chain(passed_paths));
    let mut former = FormerLinks::new(&paths, text, &links);
    let mut former_now = FormerLinks::new(&paths, present, &present_links);

    let (mut edits, mut avoids_new_file) = (Vec::new(), false);
    for (index, ancestor) in ancestors.into_iter().enumerate() {
        let Some(at) = ancestor else { continue };
        let Some(link) = links.get(index) else { break };
        let ancestor = &present_links[at];
        let resolution = before.resolutions(file).get(at);
        if follows_definition(before.document(file), ancestor, resolution) {
            continue;
        }
        let target = resolution.and_then(Resolution::file);
        let mut take = |shift| {
            paths.iter().any(|it| take_one(adopted, &LinkKey::of(shift, it, text, &links, index)))
        };
        let removal = worlds.removal_of_target(origin, link);
        let is_respelled = link.target != ancestor.target;
        if removal.is_some_and(|it| {
            former.contains(index, it) || (is_respelled && former_now.contains(at, it))
        }) {
            continue;
        }
        let goes_astray = target_edit(&worlds.without_new_files, origin, link, ancestor).is_some();
        let is_captured = removal.is_some_and(|it| !it.restored_files.contains(&file))
            && target.is_some_and(worlds.may_name);
        let mut own = Vec::new();
        if goes_astray || is_captured {
            own.extend(target_edit(world, origin, link, ancestor));
        }
        if !own.is_empty() && leads_alike(world, origin, link, ancestor) && take(Shift::Route) {
            own.clear();
        }
        let fragments = link.fragments().zip(ancestor.fragments());
        own.extend(fragments.filter_map(|it| fragment_edit(world, text, link, it.into(), target?)));
        if !own.is_empty() && !take(Shift::Meaning) {
            avoids_new_file |= is_captured && !goes_astray;
            edits.extend(own);
        }
    }
    edits.sort_by_key(|edit| edit.span);
    edits.extend(companions::definition_labels(&document, text, &edits));
    let text = apply_edits(text, &edits).filter(|_| !edits.is_empty())?;
    Some(FollowedText { file, text, avoids_new_file })
}

fn take_one(adopted: &mut Adopted, key: &LinkKey) -> bool {
    adopted.get_mut(key).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
}

/// A target that a record has put back stays, unless it now leads somewhere else.
fn target_edit(world: &World, origin: Origin, link: &Link, ancestor: &Link) -> Option<TextEdit> {
    if link.target == ancestor.target {
        return Some(targets::respell(world, origin, link).ok()??.edit);
    }
    if leads_alike(world, origin, link, ancestor) {
        return None;
    }
    let as_now = Link { target: ancestor.target.clone(), ..link.clone() };
    let respelled = targets::respell(world, origin, &as_now).ok()?;
    respelled.map(|it| it.edit).or_else(|| link.retarget(origin.text, &ancestor.target))
}

/// Whether a link leads afterwards where its ancestor does now, if that leads anywhere.
fn leads_alike(world: &World, origin: Origin, link: &Link, ancestor: &Link) -> bool {
    let source = origin.source(world.before.config(), origin.old_path);
    let meant =
        source.and_then(|it| find_target(world.before.db(), it, &ancestor.target, ancestor.syntax));
    match (meant, world.find(origin, &link.target, link.syntax)) {
        (Some(Found::File(meant)), Some(Found::File(found))) => meant.file == found.file,
        (Some(Found::OnDisk(..)), Some(_)) | (None, _) => true,
        _ => false,
    }
}

fn fragment_edit(
    world: &World,
    text: &str,
    link: &Link,
    [own, ancestor]: [&Fragment; 2],
    target: FileId,
) -> Option<TextEdit> {
    let anchors = world.rewritten(target).map(|it| &it.anchors).or(world.before.anchors(target))?;
    if anchors.find(&own.text).is_some() {
        return None;
    }
    if anchors.find(&ancestor.text).is_some() {
        return Some(TextEdit::replace(own.span, link.spell(text, &ancestor.text)?));
    }
    if !is_renamed_heading(world, target, ancestor) {
        return None;
    }
    let as_now = Fragment { text: ancestor.text.clone(), ..own.clone() };
    Some(fragments::respell(world, text, link, &as_now, Some(target)).ok()??.edit)
}

/// Other records may add or remove sections, and then a heading's position says nothing.
fn is_renamed_heading(world: &World, file: FileId, fragment: &Fragment) -> bool {
    let Some(new) = world.rewritten(file) else { return false };
    let place = world.before.anchors(file).and_then(|it| it.find(&fragment.text));
    let Some(FragmentTarget::Heading(index)) = place else { return false };
    let (old, headings) = (&world.before.document(file).headings, &new.document.headings);
    old.len() == headings.len() && old.iter().all(|it| it.text != headings[index].text)
}
