//! Finding the links that a rename could lead astray, and mending those that it would.

use rustc_hash::FxHashSet;

use super::{EditsByFile, Obstacle, RenameError, World, companions, fragments, targets};
use crate::config::Config;
use crate::resolve::{Names, Resolution, Route, Source};
use crate::syntax::{Document, Link};
use crate::text::{Span, TextEdit, apply_edits};
use crate::{FileId, paths};

/// Where a link stands, before and after the rename.
#[derive(Clone, Copy)]
pub(super) struct Origin<'a> {
    /// `None` in a settings file. The paths are then those of the folder that its links start at.
    pub file: Option<FileId>,
    pub old_path: &'a str,
    pub new_path: &'a str,
    pub text: &'a str,
}

impl<'a> Origin<'a> {
    /// `path` is the old or the new one.
    pub fn source(self, config: &Config, path: &'a str) -> Option<Source<'a>> {
        let mem = config.mem_of(path)?.id;
        Some(match self.file {
            Some(_) => Source::at_path(self.file, path, mem),
            None => Source::in_folder(path, mem),
        })
    }

    pub fn new_folder(self) -> &'a str {
        if self.file.is_some() { paths::folder_of(self.new_path) } else { self.new_path }
    }
}

/// A link that cannot be made to lead where it did.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Astray {
    /// A target would lead there, but this link cannot hold it.
    Unspellable,
    /// No target of this kind leads there.
    Unreachable,
    /// Its note moves to where the same text is read in another way.
    Misread,
}

/// A new target or fragment: what it says, and the edit that makes the link say it.
pub(super) struct Respelled {
    pub meaning: String,
    pub edit: TextEdit,
}

/// `own_edits`, and the edits that keep every link right in `world`.
pub(super) fn mend(world: &World, own_edits: &EditsByFile) -> Result<EditsByFile, RenameError> {
    let mut edits = own_edits.clone();
    let mut obstacles = Vec::new();
    for file in possible_referrers(world) {
        let own = own_edits.get(&file).map_or(&[][..], Vec::as_slice);
        match mend_file(world, file, own) {
            Ok(mended) if mended.is_empty() => {}
            Ok(mended) => edits.entry(file).or_default().extend(mended),
            Err(links) => {
                let (path, text) = (world.before.path(file), world.before.text(file));
                obstacles.extend(
                    links
                        .into_iter()
                        .map(|(span, cause)| Obstacle::astray(cause, path, text, span)),
                );
            }
        }
    }
    if obstacles.is_empty() { Ok(edits) } else { Err(RenameError { obstacles }) }
}

/// The changed files, and all that mention a name which is lost or gained. Sorted by path.
pub(super) fn possible_referrers(world: &World) -> Vec<FileId> {
    let before = world.before;
    let mut names = FxHashSet::<String>::default();
    let names_of = |file| {
        let path = &**world.path(file);
        let new = world.config().mem_of(path).map(|mem| (mem, path, world.exports(file)));
        new.into_iter().chain([(before.mem(file), &**before.path(file), before.exports(file))])
    };
    // A Markdown link can name a folder, or a file in it that the project does not know.
    let ends = || world.moves.on_disk.iter().flat_map(|it| [it.from.as_str(), it.to.as_str()]);
    names.extend(ends().map(String::from));
    let new_folders = (world.moves.on_disk.iter())
        .flat_map(|it| paths::ancestors(&it.to).skip(1))
        .filter(|folder| !folder.is_empty() && before.files_under(folder).next().is_none());
    names.extend(new_folders.map(String::from));

    let mut files = before.files_mentioning(names.iter().map(String::as_str));
    files.extend(before.files_naming(world.changed_files().flat_map(names_of)));
    files.extend(before.files_linking_through(ends()));
    files.extend(world.changed_files());
    files.sort_by_key(|file| before.path(*file));
    files.dedup();
    files
}

/// The edits of one file's links, or the spans of the links that cannot be mended.
fn mend_file(
    world: &World,
    file: FileId,
    own: &[TextEdit],
) -> Result<Vec<TextEdit>, Vec<(Span, Astray)>> {
    let (before, document) = (world.before, world.before.document(file));
    let (old_path, text) = (before.path(file), before.text(file));
    let origin = Origin { file: Some(file), old_path, new_path: world.path(file), text };
    let values = document.path_values();
    let resolutions = before.resolutions(file).iter().map(Some).chain(std::iter::repeat(None));
    let (mut wanted, mut edits, mut astray) = (Vec::new(), Vec::new(), Vec::new());
    for (link, resolution) in document.links.iter().chain(&values).zip(resolutions) {
        let mut words = words_of(link);
        if !follows_definition(document, link, resolution)
            && !own.iter().any(|edit| edit.span.overlaps(link.span))
        {
            let target = resolution.and_then(Resolution::file);
            let fragments =
                link.fragments().map(|it| fragments::respell(world, text, link, it, target));
            let parts = [targets::respell(world, origin, link)].into_iter().chain(fragments);
            for (part, respelled) in words.iter_mut().zip(parts) {
                match respelled {
                    Ok(None) => {}
                    Ok(Some(Respelled { meaning, edit })) => {
                        *part = meaning;
                        edits.push((link.span, edit));
                    }
                    Err(cause) => astray.push((link.span, cause)),
                }
            }
        }
        wanted.push(words);
    }
    astray.dedup();
    if !astray.is_empty() {
        return Err(astray);
    }
    let (mut edited_links, mut edits): (Vec<_>, Vec<_>) = edits.into_iter().unzip();
    edits.sort_by_key(|edit| edit.span);
    edits.extend(companions::definition_labels(document, text, &edits));
    edits.extend(companions::further_scopes(world, origin, document));
    if world.dialect(file) != before.site(file).dialect
        || paths::is_mdx(old_path) != paths::is_mdx(origin.new_path)
    {
        let lost = first_lost(world, file, &edits, &wanted).and_then(|at| document.links.get(at));
        return lost.map_or(Ok(edits), |link| Err(vec![(link.span, Astray::Misread)]));
    }
    // A name can pair up with markup that stands elsewhere, such as a lone backtick.
    if !edited_links.is_empty() && !reads_as(world, file, &edits, &wanted) {
        let lost = first_lost(world, file, &edits, &wanted).map(|at| document.links[at].span);
        if let Some(span) = lost.filter(|span| edited_links.contains(span)) {
            edited_links = vec![span];
        }
        edited_links.dedup();
        return Err(edited_links.into_iter().map(|span| (span, Astray::Unspellable)).collect());
    }
    Ok(edits)
}

/// Whether a link follows a reference definition, which is a link of its own.
pub(super) fn follows_definition(
    document: &Document,
    link: &Link,
    resolution: Option<&Resolution>,
) -> bool {
    document.definition_of(link).is_some()
        && !matches!(resolution, Some(Resolution::File(it)) if it.route != Route::Definition)
}

/// The index of the first link that is not read as it is meant, after the edits and in the new place.
fn first_lost(
    world: &World,
    file: FileId,
    edits: &[TextEdit],
    wanted: &[Vec<String>],
) -> Option<usize> {
    let new = world.parse(file, &apply_edits(world.before.text(file), edits)?);
    let mut read = new.links.iter().map(words_of);
    // A link that led nowhere has nothing to lose.
    let mut links = wanted.iter().zip(world.before.resolutions(file));
    links.position(|(words, old)| *old != Resolution::Unresolved && !read.any(|it| it == *words))
}

fn reads_as(world: &World, file: FileId, edits: &[TextEdit], wanted: &[Vec<String>]) -> bool {
    let Some(text) = apply_edits(world.before.text(file), edits) else { return false };
    let old = world.before.document(file);
    let new = world.parse(file, &text);
    let places = |document: &Document| Vec::from_iter(document.links.iter().map(|it| it.place));
    new.links.iter().chain(&new.path_values()).map(words_of).eq(wanted.iter().cloned())
        && places(&new) == places(old)
        && new.problems.len() <= old.problems.len()
}

/// The target, and each fragment.
fn words_of(link: &Link) -> Vec<String> {
    let fragments = link.fragments().map(|it| it.text.to_string());
    [link.target.to_string()].into_iter().chain(fragments).collect()
}
