//! Finding the links that a rename could lead astray, and mending those that it would.

use rustc_hash::FxHashSet;

use super::{EditsByFile, Obstacle, RenameError, World, fragments, targets};
use crate::syntax::Link;
use crate::text::{Span, TextEdit, apply_edits, slug};
use crate::{FileId, db, paths};

/// A link that cannot be made to lead where it did.
pub(super) struct Astray;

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
                obstacles.extend(links.into_iter().map(|it| Obstacle::unspellable(path, text, it)));
            }
        }
    }
    if obstacles.is_empty() { Ok(edits) } else { Err(RenameError { obstacles }) }
}

/// The changed files, and all that mention a name which is lost or gained. Sorted by path.
fn possible_referrers(world: &World) -> Vec<FileId> {
    let before = world.before;
    let mut names = FxHashSet::<String>::default();
    for file in world.changed_files() {
        for exports in [before.exports(file), world.exports(file)] {
            let titles = exports.title.iter().flat_map(|title| [title.clone(), slug(title)]);
            names.extend(titles.chain(exports.aliases.iter().cloned()).map(String::from));
        }
        names.extend([before.path(file).to_string(), world.path(file).to_string()]);
    }
    // A Markdown link can name a folder, or a file in it that the project does not know.
    let ends = || world.moves.on_disk.iter().flat_map(|it| [it.from.as_str(), it.to.as_str()]);
    names.extend(ends().map(String::from));
    let new_folders = (world.moves.on_disk.iter())
        .flat_map(|it| paths::ancestors(&it.to).skip(1))
        .filter(|folder| !folder.is_empty() && before.files_under(folder).next().is_none());
    names.extend(new_folders.map(String::from));

    let mut files = before.files_mentioning(names.iter().map(String::as_str));
    files.extend(before.files_linking_through(ends()));
    files.extend(world.changed_files());
    files.sort_by_key(|file| before.path(*file));
    files.dedup();
    files
}

/// The edits of one file's links, or the spans of the links that cannot be mended.
fn mend_file(world: &World, file: FileId, own: &[TextEdit]) -> Result<Vec<TextEdit>, Vec<Span>> {
    let mut wanted = Vec::new();
    let mut edits = Vec::new();
    let mut astray = Vec::new();
    for (link, resolution) in world.before.links(file) {
        let mut words = words_of(link);
        if !own.iter().any(|edit| edit.span.overlaps(link.span)) {
            let target = targets::respell(world, file, link, resolution);
            match (target, fragments::respell(world, file, link, resolution)) {
                (Ok(target), Ok(fragment)) => {
                    for (part, respelled) in words.iter_mut().zip([target, fragment]) {
                        let Some(Respelled { meaning, edit }) = respelled else { continue };
                        *part = meaning;
                        edits.push((link.span, edit));
                    }
                }
                _ => astray.push(link.span),
            }
        }
        wanted.push(words);
    }
    let (mut edited_links, edits): (Vec<_>, Vec<_>) = edits.into_iter().unzip();
    // A name can pair up with markup that stands elsewhere, such as a lone backtick.
    if astray.is_empty() && !edits.is_empty() && !reads_as(world, file, &edits, &wanted) {
        edited_links.dedup();
        return Err(edited_links);
    }
    if astray.is_empty() { Ok(edits) } else { Err(astray) }
}

fn reads_as(world: &World, file: FileId, edits: &[TextEdit], wanted: &[[String; 2]]) -> bool {
    let Some(text) = apply_edits(world.before.text(file), edits) else { return false };
    let old = world.before.document(file);
    let new = db::parse_as(world.before.db(), file.input, &text);
    new.links.iter().map(words_of).eq(wanted.iter().cloned())
        && new.links.iter().map(|it| it.place).eq(old.links.iter().map(|it| it.place))
        && new.problems.len() <= old.problems.len()
}

fn words_of(link: &Link) -> [String; 2] {
    let fragment = link.fragment.as_ref().map(|it| it.text.to_string());
    [link.target.to_string(), fragment.unwrap_or_default()]
}
