//! Creating the entity that a link asks for.

use super::MayCreate;
use crate::graph::Node;
use crate::ide::Change;
use crate::new_notes::{starting_text, usual_folder};
use crate::rules::{Diagnostic, UNRESOLVED_LINK};
use crate::schema::EntityType;
use crate::text::{excerpt, is_portable_name};
use crate::{FileId, Snapshot, paths};

/// The ways to create what an unresolved link asks for: one for each type that it may have.
pub(super) fn missing_entity(
    snapshot: &Snapshot,
    file: FileId,
    diagnostic: &Diagnostic,
    may_create: MayCreate,
) -> Vec<(String, Change)> {
    let links = &snapshot.document(file).links;
    let index = links
        .iter()
        .position(|it| it.span == diagnostic.span && *diagnostic.rule == UNRESOLVED_LINK);
    let Some(edge) = index.and_then(|index| snapshot.edge_of_link(file, index)) else {
        return Vec::new();
    };
    let Node::Stub(stub) = &edge.to else { return Vec::new() };
    // Such a file would not be read, or could not be made on some system.
    let name = format!("{}.md", stub.name);
    if name.split('/').any(|part| part.starts_with('.') || !is_portable_name(part)) {
        return Vec::new();
    }
    let (link, mem) = (&links[edge.link], snapshot.config().mem(stub.mem));
    let is_free_to_place = link.is_wiki() && !link.target.contains('/');
    let beside =
        Some(paths::folder_of(snapshot.path(file))).filter(|_| snapshot.mem(file).id == mem.id);
    let relationship = snapshot.relationship(file, &edge.rel_type);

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
        Some((title, Change { created: Some((path, text)), ..Change::default() }))
    };
    legal.filter_map(creation).collect()
}
