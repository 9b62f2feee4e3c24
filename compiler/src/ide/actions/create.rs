//! Creating the entity that a link asks for.

use super::MayCreate;
use crate::graph::REFERENCES;
use crate::new_notes::{starting_text, usual_folder};
use crate::resolve::Resolution;
use crate::schema::EntityType;
use crate::syntax::{Link, parse};
use crate::text::{excerpt, is_portable_name};
use crate::{FileId, Snapshot, paths};

/// One way to create the note that a link asks for.
#[derive(Debug)]
pub struct Creation {
    /// How it is offered.
    pub title: String,
    pub path: String,
    pub text: String,
    pub has_type: bool,
}

/// Where following a link leads.
pub enum Followed {
    File(FileId),
    /// Empty if no note that could be created would be what the link asks for.
    Missing(Vec<Creation>),
}

/// The links that ask for a note which does not exist.
pub fn missing_links<'a>(snapshot: &'a Snapshot, file: FileId) -> Vec<&'a Link> {
    let unresolved = snapshot.links(file).filter(|(_, to)| **to == Resolution::Unresolved);
    let links = unresolved.map(|(link, _)| link);
    links.filter(|link| snapshot.stub_of_link(file, link).is_some()).collect()
}

/// `written` is a link's target, with or without its fragment. One that is not in the file, such as
/// one in the table of a base, counts as a wiki-link there.
pub fn follow_target(
    snapshot: &Snapshot,
    file: FileId,
    written: &str,
    may_create: MayCreate,
) -> Followed {
    let target = written.split('#').next().unwrap_or_default().trim();
    let (links, text) = (&snapshot.document(file).links, snapshot.text(file));
    let is_meant = |it: &Link| it.target == target || text[it.target_span] == *target;
    if let Some(index) = links.iter().position(is_meant) {
        return match snapshot.resolutions(file)[index].file() {
            Some(found) => Followed::File(found),
            None => Followed::Missing(for_link(snapshot, file, index, may_create)),
        };
    }
    let document = parse(&format!("[[{target}]]"));
    let Some(link) = document.links.first() else { return Followed::Missing(Vec::new()) };
    match snapshot.resolve(file, &link.target, link.syntax).file() {
        Some(found) => Followed::File(found),
        None => Followed::Missing(creations(snapshot, file, link, REFERENCES, may_create)),
    }
}

/// `index` counts `Document::links`.
pub(super) fn for_link(
    snapshot: &Snapshot,
    file: FileId,
    index: usize,
    may_create: MayCreate,
) -> Vec<Creation> {
    if snapshot.resolutions(file)[index] != Resolution::Unresolved {
        return Vec::new();
    }
    let edge = snapshot.edge_of_link(file, index);
    let relationship = edge.as_ref().map_or(REFERENCES, |it| it.rel_type.as_str());
    creations(snapshot, file, &snapshot.document(file).links[index], relationship, may_create)
}

/// One for each type that the note may have.
fn creations(
    snapshot: &Snapshot,
    file: FileId,
    link: &Link,
    relationship: &str,
    may_create: MayCreate,
) -> Vec<Creation> {
    let Some(stub) = snapshot.stub_of_link(file, link) else { return Vec::new() };
    // Such a file would not be read, or could not be made on some system.
    let name = format!("{}.md", stub.name);
    if name.split('/').any(|part| part.starts_with('.') || !is_portable_name(part)) {
        return Vec::new();
    }
    let mem = snapshot.config().mem(stub.mem);
    let is_free_to_place = link.is_wiki() && !link.target.contains('/');
    let beside =
        Some(paths::folder_of(snapshot.path(file))).filter(|_| snapshot.mem(file).id == mem.id);
    let relationship = snapshot.relationship(file, relationship);

    let plain = (!mem.require_type).then_some(None);
    let types = plain.into_iter().chain(snapshot.schemas(mem.id).types().map(Some));
    let legal = types.filter(|it| {
        relationship.is_none_or(|rule| rule.allows_target(it.map(|it| it.name.as_str())))
    });
    let usual = usual_folder(mem);
    let creation = |entity_type: Option<&EntityType>| {
        let type_name = entity_type.map(|it| &it.name);
        let home =
            entity_type.and_then(EntityType::usual_folder).map(|it| paths::join(&mem.path, it));
        let home = home.filter(|it| !paths::leaves_workspace(it));
        let folders = [home.as_deref(), usual.as_deref(), beside]
            .into_iter()
            .flatten()
            .filter(|_| is_free_to_place);
        let mut candidates = folders.chain([mem.path.as_str()]).map(|it| paths::join(it, &name));
        // A folder may give its files a type, which must then be the chosen one.
        let path = candidates.find(|path| {
            snapshot.settings().type_of(path, None).is_none_or(|it| Some(&it.name) == type_name)
                && may_create(path)
        })?;
        let kind = type_name.map(|name| format!(" as {name}")).unwrap_or_default();
        let title = format!("Create `{}`{kind}", excerpt(&path));
        let text = starting_text(mem, entity_type, &path, paths::file_name(&stub.name));
        Some(Creation { title, path, text, has_type: entity_type.is_some() })
    };
    legal.filter_map(creation).collect()
}
