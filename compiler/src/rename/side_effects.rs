//! What a move changes that no edit can keep, and that no later check would show.

use indexmap::IndexMap;

use super::{SettingsEdits, World};
use crate::FileId;
use crate::config::{Mem, private_owner};
use crate::flavor::Flavor;
use crate::resolve::Names;
use crate::text::{LineIndex, excerpt, fold};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SideEffect {
    pub message: String,
    /// The files that the message tells of, by their paths before the move.
    pub paths: Vec<String>,
}

pub(super) fn of(world: &World, settings: &[SettingsEdits]) -> Vec<SideEffect> {
    let before = world.before;
    // A schema or a mem that follows the move takes its types along.
    let types_follow = settings.iter().any(|it| !it.path.ends_with(".json"));
    let mut effects = unread_settings(world);
    let mut losers = IndexMap::<String, Vec<FileId>>::new();
    for (file, _) in world.moves.files.iter().filter(|(file, _)| before.is_entity(*file)) {
        let lost_type = if types_follow { None } else { lost_type(world, *file) };
        for loss in [lost_site(world, *file), lost_type].into_iter().flatten() {
            losers.entry(loss).or_default().push(*file);
        }
        effects.extend(lost_wildcards(world, *file));
    }
    effects.extend(losers.into_iter().map(|(loss, files)| {
        let others = match files.len() - 1 {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        SideEffect {
            message: format!("`{}`{others} will no longer {loss}", excerpt(world.path(files[0]))),
            paths: files.iter().map(|it| before.path(*it).to_string()).collect(),
        }
    }));
    effects
}

fn unread_settings(world: &World) -> Vec<SideEffect> {
    let ends = || world.moves.on_disk.iter().flat_map(|it| [&it.from, &it.to]);
    let sites = world.before.config().mems().iter().flat_map(Mem::sites);
    let touched = sites.filter(|site| ends().any(|end| site.path_in(&site.folder, end).is_some()));
    let mut files = Vec::from_iter(touched.filter_map(|site| site.unread_settings.as_ref()));
    files.sort();
    files.dedup();
    let effect = |path: &String| SideEffect {
        message: format!(
            "`{}` is broken, so links in the notes of its site may have been missed; mend it, and run `wikic check`",
            excerpt(path)
        ),
        paths: vec![path.clone()],
    };
    files.into_iter().map(effect).collect()
}

fn lost_site(world: &World, file: FileId) -> Option<String> {
    let (was, is) = (world.before.site(file), world.site(file));
    let is_kept = is.id == was.id && is.shows(world.path(file));
    let is_made_private = private_owner(world.path(file)).is_some();
    if was.flavor == Flavor::Plain
        || !was.shows(world.before.path(file))
        || is_kept
        || is_made_private
    {
        return None;
    }
    Some(format!("be among the pages that {} shows", was.flavor.name()))
}

fn lost_type(world: &World, file: FileId) -> Option<String> {
    let before = world.before;
    let (old, document) = (before.type_definition(file)?, before.document(file));
    let new = before.settings().type_of_note(world.path(file), document, before.text(file));
    if document.declared_type().is_some() || new.is_some_and(|it| it.name == old.name) {
        return None;
    }
    Some(format!("have the type `{}`", excerpt(&old.name)))
}

/// `![[parent.*]]` shows whichever notes are below `parent`.
fn lost_wildcards(world: &World, file: FileId) -> Vec<SideEffect> {
    let (before, new_path) = (world.before, world.path(file));
    let kept = world.exports(file).page_names(world.site(file), new_path);
    let mut lost = before.exports(file).page_names(before.site(file), before.path(file));
    lost.retain(|name| name.ends_with(".*") && !kept.contains(name));
    if lost.is_empty() {
        return Vec::new();
    }
    let mut effects = Vec::new();
    for holder in before.files_mentioning(lost.iter().map(String::as_str)) {
        let links = before.document(holder).links.iter();
        for link in links.filter(|link| lost.iter().any(|name| fold(name) == fold(&link.target))) {
            let line = LineIndex::new(before.text(holder)).line_of(link.span.start()) + 1;
            let [target, place, note] =
                [link.target.as_str(), &**world.path(holder), &**new_path].map(excerpt);
            effects.push(SideEffect {
                message: format!("`{target}` at {place}:{line} will no longer show `{note}`"),
                paths: vec![before.path(holder).to_string(), before.path(file).to_string()],
            });
        }
    }
    effects
}
