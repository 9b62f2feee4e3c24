//! How a link in a note spells what a caller has named.

use wikic_compiler::config::may_refer_to;
use wikic_compiler::resolve::Resolution;
use wikic_compiler::syntax::{self, Link, LinkSyntax};
use wikic_compiler::text::{TextEdit, apply_edits, fold};
use wikic_compiler::{EntityId, FileId, paths};

use crate::view::{Entity, View};

/// The target with which a note at `path` links to what a caller named, which may not exist.
pub fn link_target(view: &View<'_>, path: &str, name: &str) -> String {
    let by_id = view.snapshot.entity_with_id(name);
    let name = name.trim();
    let name = name.strip_prefix("[[").and_then(|it| it.strip_suffix("]]")).unwrap_or(name);
    let by_link = || view.snapshot.resolve_from_path(path, name).file();
    let file = by_id
        .or_else(|| view.snapshot.entity_with_id(name))
        .or_else(by_link)
        .or_else(|| view.snapshot.find_entity(name));
    let known =
        file.filter(|it| view.may_read(*it)).and_then(|it| view.snapshot.link_target(path, it));
    let config = view.snapshot.config();
    known.unwrap_or_else(|| match config.split_mem_prefix(name) {
        Some((mem, rest)) if config.mem_of(path).is_some_and(|own| own.id == mem.id) => rest.into(),
        Some((mem, rest)) => format!("{}:{rest}", mem.name),
        None => name.into(),
    })
}

/// The id of the entity or stub that an edge from `from` to what a caller named would end at.
pub fn id_of_target(view: &View<'_>, from: &Entity<'_>, name: &str) -> EntityId {
    let target = link_target(view, from.path(), name);
    let found = view.snapshot.resolve_from_path(from.path(), &target).file();
    let (mem, rest) =
        view.snapshot.config().split_mem_prefix(&target).unwrap_or((from.mem.config, &target));
    let known = found.and_then(|file| view.entity(file)).map(|entity| entity.id());
    known.unwrap_or_else(|| mem.entity_id(&paths::join(&mem.path, rest)))
}

/// `text` with each `[[id]]` as an ordinary link from `path`, since a mem's name may change.
pub fn with_ordinary_links(view: &View<'_>, path: &str, text: &str) -> String {
    let names_mem = |link: &&Link| match view.snapshot.resolve_from_path(path, &link.target) {
        Resolution::File(found) => found.names_mem,
        _ => view.snapshot.config().split_mem_prefix(&link.target).is_some(),
    };
    // The line before keeps a leading `---` from reading as frontmatter.
    let source = format!(".\n\n{text}");
    let document = syntax::parse(&source);
    let by_id = document.links.iter().filter(|link| link.is_wiki()).filter(names_mem);
    let edits: Vec<TextEdit> =
        by_id.filter_map(|it| it.retarget(&source, &link_target(view, path, &it.target))).collect();
    apply_edits(&source, &edits).unwrap_or(source).split_off(3)
}

/// The wiki-link target for a file at `to` in a note at `from`. The whole path within the mem is
/// the one spelling that no other file can answer to. `None` if `from` may not name it.
pub fn target_of_planned(view: &View<'_>, from: &str, to: &str) -> Option<String> {
    let (source, target) = (view.mem_at(from)?, view.mem_at(to)?);
    let name = paths::without_note_extension(target.relative(to));
    let prefix =
        if source.name == target.name { String::new() } else { format!("{}:", target.name) };
    may_refer_to(from, to).then(|| prefix + name)
}

/// Equal for two links that lead to one file, or else have one name. It tells nothing of that file.
#[derive(PartialEq, Eq, Hash)]
pub struct LinkKey(Result<FileId, String>);

/// Of a link in the note at `path`, which need not exist yet.
pub fn link_key(view: &View<'_>, path: &str, target: &str, syntax: LinkSyntax) -> LinkKey {
    let found = view.resolve_at(path, target, syntax);
    LinkKey(found.ok_or_else(|| fold(paths::without_note_extension(target)).into()))
}

/// The id that an entity at this workspace path has or would have.
pub fn id_at(view: &View<'_>, path: &str) -> EntityId {
    view.snapshot.id_at(path).unwrap_or_default()
}
