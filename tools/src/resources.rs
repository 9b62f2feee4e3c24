//! Entities as resources: whole files, by URI.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use wikic_compiler::EntityId;
use wikic_engine::ToolContext;
use wikic_engine::refusal::Refusal;
use wikic_engine::view::{Entity, Node, View};

use crate::outline::untrusted_block;

pub const URI_TEMPLATE: &str = "wikic://entity/{id}";

/// What the expansion of a URI template escapes.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const PAGE_SIZE: usize = 500;

pub struct ResourcePage {
    pub resources: Vec<Resource>,
    pub next_cursor: Option<String>,
}

pub struct Resource {
    pub uri: String,
    pub id: EntityId,
    /// Left out if it is foreign text, which a listing has no way to mark.
    pub title: Option<String>,
}

/// The entities after a cursor. That is a path, so a page stays right while files come and go.
pub fn resources(context: ToolContext<'_>, cursor: Option<&str>) -> Result<ResourcePage, Refusal> {
    context.read(|view| {
        let mut rest = view.entities_after(cursor.unwrap_or_default());
        let page = Vec::from_iter(rest.by_ref().take(PAGE_SIZE));
        let next_cursor = rest.next().and(page.last()).map(|last| last.path().into());
        Ok(ResourcePage { resources: page.into_iter().map(resource).collect(), next_cursor })
    })
}

/// The Markdown of an entity, for a person.
pub fn entity_text(context: ToolContext<'_>, name: &str) -> Result<String, Refusal> {
    context.read(|view| Ok(view.find_entity(name)?.readable_text()?.into()))
}

/// The Markdown of the entity at a URI, in an untrusted block if it holds foreign text.
pub fn read_resource(context: ToolContext<'_>, uri: &str) -> Result<String, Refusal> {
    let id = uri.strip_prefix(URI_TEMPLATE.trim_end_matches("{id}")).unwrap_or(uri);
    let id = percent_decode_str(id).decode_utf8_lossy();
    context.reread(&id);
    context.read(|view: &View<'_>| {
        let entity = view.find_entity(&id)?;
        let text = entity.readable_text()?;
        let is_foreign = Node::Entity(entity).has_foreign_name() || entity.traits().quoted;
        Ok(if is_foreign { untrusted_block(text) } else { text.into() })
    })
}

fn resource(entity: Entity<'_>) -> Resource {
    let (id, node) = (entity.id(), Node::Entity(entity));
    let uri = URI_TEMPLATE.replace("{id}", &utf8_percent_encode(&id, ESCAPED).to_string());
    Resource { uri, id, title: (!node.has_foreign_name()).then(|| node.short_title()) }
}
