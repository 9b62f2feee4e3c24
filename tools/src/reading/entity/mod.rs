//! `entity`: reading one entity.

mod chunks;
mod metadata;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use wikic_compiler::EntityId;
use wikic_compiler::config::Origin;
use wikic_compiler::provenance::{CREATED, GENERATED, MODIFIED, SOURCES, STALE_AFTER, VERIFIED};
use wikic_compiler::text::{closest, excerpt, snake_case};
use wikic_engine::approval::{self, Review};
use wikic_engine::history;
use wikic_engine::memory::{self, Confidence};
use wikic_engine::refusal::{Code, Detail, Refusal};
use wikic_engine::view::{self, Node, Proposal, ProposalKeys, View};
use wikic_search::token_count;
use wikic_workspace::ContentHash;

use crate::breadcrumbs::Breadcrumbs;
use crate::budget::{self, Chunk};
use crate::supersession::SupersessionKeys;
use crate::tool::{Answer, ReadTool, Tool};

pub struct Entity;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    /// An id, or any text that would resolve in a `[[link]]`.
    id: String,
    /// Only these sections, by key. `content` stands for the text outside all sections.
    #[serde(default)]
    sections: Vec<String>,
    /// What to add: the edges that end here, who wrote and confirmed it, or its changes.
    #[serde(default)]
    include: Vec<Extra>,
    /// The most tokens that the answer may take. A longer entity comes in chunks.
    #[serde(default = "budget::of::<20_000>")]
    token_budget: usize,
    /// Which chunk, from 1. `_partial` names the sections of which it holds only a part.
    #[serde(default = "budget::of::<1>")]
    #[schemars(range(min = 1))]
    chunk: usize,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Extra {
    Backlinks,
    Stamps,
    History,
}

impl Tool for Entity {
    const NAME: &str = "entity";
    const DESCRIPTION: &str = "Reads one entity as it is on disk now: its fields, sections and \
        relationships, and the `_hash` that a write to it needs as `expected_hash`.";
    type Arguments = Arguments;
    type Answer = Reading;
}

impl ReadTool for Entity {
    fn rereads(arguments: &Arguments) -> Option<&str> {
        Some(&arguments.id)
    }

    fn run(view: &View<'_>, arguments: Arguments) -> Result<Reading, Refusal> {
        let node = view.find(&arguments.id)?;
        let entity = node.entity();
        let includes = |extra| arguments.include.contains(&extra);
        let mut body = match &entity {
            Some(entity) => Body::of(entity, &arguments.sections)?,
            None => Body::default(),
        };
        body.relationships =
            memory::all_edges_from(view, &node).iter().map(Edge::outgoing).collect();
        // All that there is to know about a stub is who links to it.
        if includes(Extra::Backlinks) || entity.is_none() {
            body.backlinks = Some(view.edges_to(&node).iter().map(Edge::incoming).collect());
        }
        if includes(Extra::History) {
            body.history =
                Some(entity.map(|it| history::of_path(view, it.path())).unwrap_or_default());
        }
        let provenance = entity.filter(|_| includes(Extra::Stamps)).map(|it| Stamps::of(&it));
        let mut untrusted = Vec::new();
        if node.has_foreign_name() {
            untrusted.push("title");
        }
        if node.has_foreign_name() || entity.is_some_and(|entity| entity.traits().quoted) {
            untrusted.push("metadata");
        }
        if entity.is_some_and(|entity| entity.has_foreign_text()) {
            untrusted.extend(["content", "sections", "relationships"]);
            untrusted.extend(provenance.as_ref().map(|_| "provenance"));
        }
        let breadcrumbs = entity.and_then(|entity| Breadcrumbs::of(view, entity));
        untrusted.extend(breadcrumbs.as_ref().map(|_| "path"));
        let is_memory = |it: &view::Entity<'_>| {
            it.mem().keeps_memories()
                && it.entity_type().is_some_and(|it| !it.traits.named && !it.traits.raw)
        };
        let reading = Reading {
            id: node.id(),
            mem: node.mem().name.into(),
            type_name: entity
                .and_then(|entity| entity.type_name())
                .map(|name| excerpt(name).into()),
            title: node.short_title(),
            file_path: entity.map(|entity| entity.path().into()),
            origin: node.origin(),
            stub: entity.is_none(),
            hash: entity.and_then(|entity| entity.hash()),
            mem_schema: node.mem().schema_reference(),
            tokens: entity.map_or(0, |entity| token_count(entity.text())),
            chunk: Chunk::new(1, 1)?,
            omitted: None,
            body,
            review: entity.map(|entity| approval::review(view, &entity)),
            supersession: SupersessionKeys::of(view, entity),
            confidence: entity.filter(is_memory).map(|entity| memory::confidence(view, &entity)),
            provenance,
            breadcrumbs,
            untrusted,
        };
        chunks::chunk(reading, arguments.chunk, arguments.token_budget)
    }
}

#[derive(Serialize)]
pub struct Reading {
    pub id: EntityId,
    mem: String,
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    pub title: String,
    pub file_path: Option<String>,
    origin: Origin,
    stub: bool,
    #[serde(rename = "_hash")]
    hash: Option<ContentHash>,
    #[serde(rename = "_mem_schema")]
    mem_schema: Option<String>,
    /// Of the whole file.
    #[serde(rename = "_tokens")]
    tokens: usize,
    #[serde(flatten)]
    chunk: Chunk,
    /// How many fields and edges are in no chunk, because each is larger than one.
    #[serde(rename = "_omitted", skip_serializing_if = "Option::is_none")]
    omitted: Option<usize>,
    #[serde(flatten)]
    pub body: Body,
    review: Option<Review>,
    #[serde(flatten)]
    supersession: SupersessionKeys,
    #[serde(skip_serializing_if = "Option::is_none")]
    confidence: Option<Confidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    provenance: Option<Stamps>,
    #[serde(flatten)]
    breadcrumbs: Option<Breadcrumbs>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untrusted: Vec<&'static str>,
}

impl Answer for Reading {}

/// What is spread over the chunks.
#[derive(Clone, Default, Serialize)]
pub struct Body {
    #[serde(rename = "_partial", skip_serializing_if = "Vec::is_empty")]
    partial: Vec<String>,
    metadata: Map<String, Value>,
    content: String,
    sections: IndexMap<String, String>,
    pub relationships: Vec<Edge>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backlinks: Option<Vec<Edge>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    history: Option<Vec<history::ChangeSummary>>,
}

impl Body {
    /// With no `wanted` keys, the whole of it.
    fn of(entity: &view::Entity<'_>, wanted: &[String]) -> Result<Body, Refusal> {
        entity.readable_text()?;
        let entity_type = entity.entity_type();
        let parts = entity.parts();
        let declared = entity_type.iter().flat_map(|entity_type| &entity_type.sections);
        let mut sections =
            IndexMap::from_iter(declared.map(|it| (it.key.to_string(), String::new())));
        sections.extend(parts.sections.into_iter().map(|(key, part)| (key, part.text.into())));

        let key_of =
            |name: &String| entity_type.map_or_else(|| snake_case(name), |it| it.section_key(name));
        let wanted: indexmap::IndexSet<String> =
            wanted.iter().map(|name| key_of(name).into()).collect();
        let unknown = wanted.iter().filter(|key| *key != "content" && !sections.contains_key(*key));
        let unknown = Vec::from_iter(unknown.map(String::as_str));
        if !unknown.is_empty() {
            let allowed = sections.keys().map(String::as_str).chain(["content"]);
            return Err(unknown_sections(&entity.id(), &unknown, allowed.collect()));
        }
        let is_wanted = |key: &str| wanted.is_empty() || wanted.contains(key);
        sections.retain(|key, _| is_wanted(key));
        let fields = entity_type.map_or(&[][..], |entity_type| &entity_type.fields);
        Ok(Body {
            metadata: metadata::object(entity.document().entries(), fields),
            content: if is_wanted("content") { parts.content.into() } else { String::new() },
            sections,
            ..Body::default()
        })
    }
}

fn unknown_sections(id: &str, unknown: &[&str], allowed: Vec<&str>) -> Refusal {
    const MOST_LISTED: usize = 200;
    let listed = &unknown[..unknown.len().min(MOST_LISTED)];
    let suggestions = listed.iter().filter_map(|key| closest(key, allowed.iter().copied()));
    let message = format!("`{}` has no section `{}`", excerpt(id), excerpt(&listed.join("`, `")));
    Refusal::new(Code::UnknownSection, message)
        .with_detail("unknown", Vec::from_iter(listed.iter().map(|key| excerpt(key))))
        .with(Detail::Suggestions(suggestions.map(String::from).collect()))
        .with_detail("allowed", &allowed[..allowed.len().min(MOST_LISTED)])
}

#[derive(Clone, Serialize)]
pub struct Edge {
    pub rel_type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<EntityId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<EntityId>,
    /// Of the other end.
    title: String,
    pub(crate) source: &'static str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stub: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) description: Option<String>,
    #[serde(flatten)]
    pub(crate) proposal: Option<ProposalKeys>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untrusted: Vec<&'static str>,
}

impl Edge {
    fn outgoing(edge: &view::Edge<'_>) -> Edge {
        Edge {
            rel_type: edge.rel_type.clone(),
            from: None,
            to: Some(edge.other.id()),
            title: edge.other.short_title(),
            source: edge.source.name(),
            stub: matches!(edge.other, Node::Stub(..)),
            description: edge.description.map(String::from),
            proposal: edge.proposal.map(Proposal::keys),
            untrusted: Vec::from_iter(edge.other.has_foreign_name().then_some("title")),
        }
    }

    fn incoming(edge: &view::Edge<'_>) -> Edge {
        let mut shown = Edge::outgoing(edge);
        shown.from = shown.to.take();
        // The description was written at the other end.
        let is_foreign = edge.other.origin() == Origin::ThirdParty;
        shown.untrusted.extend(edge.description.filter(|_| is_foreign).map(|_| "description"));
        shown
    }
}

/// The keys of the Open Knowledge Format, and our dates.
#[derive(Serialize)]
struct Stamps {
    generated: Value,
    verified: Vec<Value>,
    sources: Vec<Value>,
    stale_after: Value,
    created_date: Value,
    last_modified: Value,
}

impl Stamps {
    fn of(entity: &view::Entity<'_>) -> Stamps {
        let field = |key| entity.document().field(key);
        let one = |key| field(key).map_or(Value::Null, |node| metadata::value(node, None));
        let list = |key| {
            let items = field(key).into_iter().flat_map(|node| node.items());
            items.map(|item| metadata::value(item, None)).collect()
        };
        Stamps {
            generated: one(GENERATED),
            verified: list(VERIFIED),
            sources: list(SOURCES),
            stale_after: one(STALE_AFTER),
            created_date: one(CREATED),
            last_modified: one(MODIFIED),
        }
    }
}
