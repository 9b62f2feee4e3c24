//! Keeping the paths, scopes and links in settings files on what they named.

use std::sync::Arc;

use super::referrers::{Astray, Origin};
use super::{Move, Obstacle, World, targets};
use crate::config::{Globs, MemId, PathKind, PathSetting, composed};
use crate::edit::yaml_scalar;
use crate::resolve::Names;
use crate::schema::path_glob;
use crate::syntax::double_quoted;
use crate::text::{TextEdit, fold, line_ending, line_start};
use crate::{SettingsFile, paths};

/// The edits of a settings file, which is no note and so has no `FileId`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SettingsEdits {
    /// Its workspace path before any move.
    pub path: Arc<str>,
    /// The text that the edits refer to.
    pub text: Arc<str>,
    /// Sorted, disjoint and never empty.
    pub edits: Vec<TextEdit>,
}

pub(super) fn follow(world: &World, found: &mut Vec<Obstacle>) -> Vec<SettingsEdits> {
    let mut followed = Vec::new();
    for file in world.before.settings().files() {
        let mut edits = Vec::new();
        let mut stuck =
            |cause, span| found.push(Obstacle::astray(cause, &file.path, &file.text, span));
        for setting in &file.paths {
            match new_values(world, file, setting) {
                Some(values) if values == [setting.value.as_str()] => {}
                Some(values) => {
                    edits.push(TextEdit::replace(setting.span, spell(file, setting, &values)))
                }
                None => stuck(Astray::Unreachable, setting.span),
            }
        }
        for (mem, link) in
            file.links.iter().flat_map(|(mem, links)| links.iter().map(move |it| (mem, it)))
        {
            let [old_path, new_path] =
                [world.before.config(), world.config()].map(|it| it.mem(*mem).path.as_str());
            let origin = Origin { file: None, old_path, new_path, text: &file.text };
            match targets::respell(world, origin, link) {
                Ok(respelled) => edits.extend(respelled.map(|it| it.edit)),
                Err(cause) => stuck(cause, link.span),
            }
        }
        edits.sort_by_key(|edit| edit.span);
        if !edits.is_empty() {
            followed.push(SettingsEdits {
                path: file.path.clone(),
                text: file.text.clone(),
                edits,
            });
        }
    }
    followed
}

/// What has to stand in the place of a value. `None` if nothing would do.
fn new_values(world: &World, file: &SettingsFile, setting: &PathSetting) -> Option<Vec<String>> {
    let value = setting.value.as_str();
    match &setting.kind {
        PathKind::Path { from } => Some(vec![new_path(world, &file.path, from, value)]),
        PathKind::Scope => Some(vec![new_scope(world, value, '/')?]),
        PathKind::Pattern => new_patterns(world, None, value),
        PathKind::TypePattern(mems) => {
            let mut all = Vec::new();
            for mem in mems {
                let needed = new_patterns(world, Some(*mem), value)?;
                // A mem in which the old pattern matched nothing has no need of it.
                let is_idle = needed == [value] && !is_matched(world, *mem, value);
                if !is_idle {
                    all.extend(Vec::from_iter(needed.into_iter().filter(|it| !all.contains(it))));
                }
            }
            Some(if all.is_empty() { vec![value.into()] } else { all })
        }
        PathKind::TypeName => Some(vec![value.into()]),
    }
}

fn new_path(world: &World, file: &str, from: &str, value: &str) -> String {
    let follow = |path: &str| world.moves.follow(path);
    let (old, note) =
        (paths::join(from, &value.replace('\\', "/")), paths::join(from, &format!("{value}.md")));
    let new = match follow(&note) {
        // Obsidian names a template without its extension.
        moved if moved != note && follow(&old) == old => {
            paths::without_note_extension(&moved).into()
        }
        _ => follow(&old),
    };
    let start = if from == paths::folder_of(file) {
        paths::folder_of(&follow(file)).into()
    } else {
        follow(from)
    };
    if paths::join(&start, &value.replace('\\', "/")) == new {
        return value.into();
    }
    let slash = if value.ends_with('/') { "/" } else { "" };
    paths::relative(&start, &new) + slash
}

/// `<mem><separator><folder>` after the moves. `None` if the folder leaves the mems.
pub(super) fn new_scope(world: &World, scope: &str, separator: char) -> Option<String> {
    let (name, folder) = scope.split_once(separator).unwrap_or((scope, ""));
    let Some(mem) = world.before.config().mem_named(name) else { return Some(scope.into()) };
    let old = paths::join(&mem.path, folder.trim());
    // Scopes are compared as names in links are.
    let moved = world.moves.on_disk.iter().find_map(|Move { from, to }| {
        let start = paths::ancestors(&old).find(|it| fold(it) == fold(from))?;
        Some(format!("{to}{}", &old[start.len()..]))
    });
    let Some(new) =
        moved.filter(|new| *new != paths::join(&world.config().mem(mem.id).path, folder.trim()))
    else {
        return Some(scope.into());
    };
    let holder = world.config().mem_of(&new)?;
    let name = if holder.id == mem.id { name } else { &holder.name };
    Some(format!("{name}{separator}{}", holder.relative(&new)))
}

/// A pattern that names something that moves has to match the same files afterwards. One that only
/// covers a moved file, as `docs/**` does, lets it go. With a `mem`, it is one of a type's `paths`.
fn new_patterns(world: &World, mem: Option<MemId>, pattern: &str) -> Option<Vec<String>> {
    let [old_start, new_start] =
        [world.before.config(), world.config()].map(|it| mem.map_or("", |mem| &it.mem(mem).path));
    let mut patterns = vec![pattern.to_owned()];
    for Move { from, to } in &world.moves.on_disk {
        let (Some(from), Some(to)) =
            (paths::strip_folder(from, old_start), paths::strip_folder(to, new_start))
        else {
            continue;
        };
        let Some(replacements) = replacements(pattern, from, to, mem.is_none()) else { continue };
        let keeps = |patterns: &Vec<String>| matches_the_same(world, mem, pattern, patterns);
        let alone = replacements.iter().map(|it| vec![it.clone()]);
        let added =
            replacements.iter().map(|it| [&patterns[..], std::slice::from_ref(it)].concat());
        let is_anchored = paths::strip_folder(&fold(trimmed(pattern)), &fold(from)).is_some()
            && pattern.trim_end_matches('/').contains('/');
        let unchanged = if is_anchored { None } else { Some(patterns.clone()) };
        patterns = unchanged.into_iter().chain(alone).chain(added).find(keeps)?;
    }
    Some(patterns)
}

fn trimmed(pattern: &str) -> &str {
    pattern.trim_start_matches("./").trim_start_matches('/')
}

/// Ways to put `to` in the place of `from`, the closest first. `None` if the pattern does not name it.
fn replacements(pattern: &str, from: &str, to: &str, floats: bool) -> Option<Vec<String>> {
    let body = trimmed(pattern);
    let lead = &pattern[..pattern.len() - body.len()];
    let (old_name, new_name) =
        (fold(paths::file_name(from)), globset::escape(paths::file_name(to)));
    let is_separator = |c: char| matches!(c, '/' | '{' | '}' | ',');
    let names = Vec::from_iter(body.split(is_separator).filter(|name| fold(name) == old_name));
    let mut replacements = Vec::new();
    if let Some(start) = paths::ancestors(body).find(|it| !it.is_empty() && fold(it) == fold(from))
    {
        replacements.push(format!("{lead}{}{}", globset::escape(to), &body[start.len()..]));
    }
    for name in names {
        let span = crate::text::Span::of(name, body);
        let (before, after) = (&body[..span.start()], &body[span.end()..]);
        replacements.push(format!("{lead}{before}{new_name}{after}"));
        let below = after.find('/').map_or("", |slash| &after[slash..]);
        replacements.push(format!(
            "{}{}{below}",
            if floats { "/" } else { "" },
            globset::escape(to)
        ));
    }
    if replacements.is_empty() { None } else { Some(replacements) }
}

type Matcher = Box<dyn Fn(&str) -> bool>;

/// It takes a path from the workspace's root, or for a type from the mem's.
fn matcher(is_of_type: bool, pattern: &str) -> Matcher {
    if !is_of_type {
        let globs = Globs::new([pattern]).unwrap_or_default();
        return Box::new(move |path| globs.matches(path));
    }
    let glob = path_glob(pattern).ok().map(|it| it.compile_matcher());
    Box::new(move |path| glob.as_ref().is_some_and(|it| it.is_match(&*composed(path))))
}

fn is_matched(world: &World, mem: MemId, pattern: &str) -> bool {
    let (before, matches) = (world.before, matcher(true, pattern));
    let mut notes = before.entities().filter(|it| before.mem(*it).id == mem);
    notes.any(|file| matches(before.mem(file).relative(before.path(file))))
}

fn matches_the_same(world: &World, mem: Option<MemId>, old: &str, new: &[String]) -> bool {
    let before = world.before;
    let (old, new) = (
        matcher(mem.is_some(), old),
        Vec::from_iter(new.iter().map(|it| matcher(mem.is_some(), it))),
    );
    let [old_start, new_start] =
        [before.config(), world.config()].map(|it| mem.map_or("", |mem| &it.mem(mem).path));
    // What is excluded is not among the files, so the moved thing itself stands in for it.
    let ends = world
        .moves
        .on_disk
        .iter()
        .filter(|_| mem.is_none())
        .map(|it| (it.from.as_str(), it.to.as_str()));
    let files = before.files().map(|file| (&**before.path(file), &**world.path(file)));
    files.chain(ends).all(|(from, to)| {
        let was = paths::strip_folder(from, old_start).is_some_and(&old);
        let is =
            paths::strip_folder(to, new_start).is_some_and(|path| new.iter().any(|it| it(path)));
        was == is || (!was && from != to && paths::strip_folder(to, new_start).is_some_and(&old))
    })
}

/// One value in the style of the old one, or several as items of its list.
fn spell(file: &SettingsFile, setting: &PathSetting, values: &[String]) -> String {
    let (text, source) = (&*file.text, &file.text[setting.span]);
    let one = |value: &String| match source.chars().next() {
        Some('\'') if !value.contains('\'') => format!("'{value}'"),
        Some('\'' | '"') => double_quoted(value),
        _ if value.contains([',', '[', ']', '{', '}']) => double_quoted(value),
        _ => yaml_scalar(value),
    };
    let items = Vec::from_iter(values.iter().map(one));
    let lead = &text[line_start(text, setting.span.start())..setting.span.start()];
    if lead.trim() == "-" {
        return items.join(&format!("{}{lead}", line_ending(text)));
    }
    let is_lone_value = lead.trim_end().ends_with(':') && items.len() > 1;
    if is_lone_value { format!("[{}]", items.join(", ")) } else { items.join(", ") }
}
