//! The answer of `entity`.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Map, Value};
use wikic_compiler::EntityId;
use wikic_compiler::config::Origin;
use wikic_compiler::provenance::{CREATED, GENERATED, MODIFIED, SOURCES, STALE_AFTER, VERIFIED};
use wikic_engine::approval::Review;
use wikic_engine::memory::Confidence;
use wikic_engine::refusal::Refusal;
use wikic_engine::view::{LinkContext, Node, Proposal, ProposalKeys};
use wikic_engine::{history, view};
use wikic_workspace::ContentHash;

use crate::breadcrumbs::Breadcrumbs;
use crate::budget::Chunk;
use crate::reading::metadata::{self, has_foreign_fields};
use crate::supersession::SupersessionKeys;
use crate::tool::Answer;

#[derive(Serialize)]
pub struct Reading {
    pub id: EntityId,
    pub(super) mem: String,
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    pub title: String,
    pub file_path: Option<String>,
    pub(super) origin: Origin,
    pub(super) stub: bool,
    #[serde(rename = "_hash")]
    pub(super) hash: Option<ContentHash>,
    #[serde(rename = "_mem_schema")]
    pub(super) mem_schema: Option<String>,
    /// Of the whole file.
    #[serde(rename = "_tokens")]
    pub(super) tokens: usize,
    #[serde(flatten)]
    pub(super) chunk: Chunk,
    /// How many fields and edges are in no chunk, because each is larger than one.
    #[serde(rename = "_omitted", skip_serializing_if = "Option::is_none")]
    pub(super) omitted: Option<usize>,
    #[serde(flatten)]
    pub body: Body,
    pub(super) review: Option<Review>,
    #[serde(flatten)]
    pub(super) supersession: SupersessionKeys,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) confidence: Option<Confidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) provenance: Option<Stamps>,
    #[serde(flatten)]
    pub(super) breadcrumbs: Option<Breadcrumbs>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) untrusted: Vec<&'static str>,
}

impl Answer for Reading {}

/// What is spread over the chunks.
#[derive(Clone, Default, Serialize)]
pub struct Body {
    #[serde(rename = "_partial", skip_serializing_if = "Vec::is_empty")]
    pub(super) partial: Vec<String>,
    pub(super) metadata: Map<String, Value>,
    pub(super) content: String,
    pub(super) sections: IndexMap<String, String>,
    pub relationships: Vec<Edge>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backlinks: Option<Vec<Edge>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) history: Option<Vec<history::ChangeSummary>>,
}

impl Body {
    /// With no `wanted` keys, the whole of it.
    pub(super) fn of(entity: &view::Entity<'_>, wanted: &[String]) -> Result<Body, Refusal> {
        entity.readable_text()?;
        let entity_type = entity.entity_type();
        let parts = entity.parts();
        let declared = entity_type.iter().flat_map(|entity_type| &entity_type.sections);
        let mut sections =
            IndexMap::from_iter(declared.map(|it| (it.key.to_string(), String::new())));
        sections.extend(parts.sections.into_iter().map(|(key, part)| (key, part.text.into())));

        if !wanted.is_empty() {
            sections = super::parts::select(entity, sections, wanted)?;
        }
        let has_content = wanted.is_empty() || wanted.iter().any(|it| it == "content");
        let fields = entity_type.map_or(&[][..], |entity_type| &entity_type.fields);
        Ok(Body {
            metadata: metadata::object(entity.document().entries(), fields),
            content: if has_content { parts.content.into() } else { String::new() },
            sections,
            ..Body::default()
        })
    }
}

#[derive(Clone, Serialize)]
pub struct Edge {
    pub rel_type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<EntityId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<EntityId>,
    /// Of the other end.
    pub(super) title: String,
    pub(crate) source: &'static str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stub: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) description: Option<String>,
    /// Of a backlink, in the file that it comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sentence: Option<String>,
    #[serde(flatten)]
    pub(crate) proposal: Option<ProposalKeys>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) untrusted: Vec<&'static str>,
}

impl Edge {
    pub(super) fn outgoing(edge: &view::Edge<'_>) -> Edge {
        Edge {
            rel_type: edge.rel_type.clone(),
            from: None,
            to: Some(edge.other.id()),
            title: edge.other.short_title(),
            source: edge.source.name(),
            stub: matches!(edge.other, Node::Stub(..)),
            description: edge.description.map(String::from),
            line: None,
            sentence: None,
            proposal: edge.proposal.map(Proposal::keys),
            untrusted: Vec::from_iter(edge.other.has_foreign_name().then_some("title")),
        }
    }

    pub(super) fn incoming(edge: &view::Edge<'_>) -> Edge {
        let mut shown = Edge::outgoing(edge);
        shown.from = shown.to.take();
        // The description was written at the other end.
        let is_foreign = edge.other.origin() == Origin::ThirdParty;
        shown.untrusted.extend(edge.description.filter(|_| is_foreign).map(|_| "description"));
        if let Some(LinkContext { line, sentence }) = edge.incoming_context() {
            (shown.line, shown.sentence) = (Some(line), Some(sentence));
            shown.untrusted.extend(has_foreign_fields(&edge.other).then_some("sentence"));
        }
        shown
    }
}

/// The keys of the Open Knowledge Format, and our dates.
#[derive(Serialize)]
pub(super) struct Stamps {
    pub(super) generated: Value,
    pub(super) verified: Vec<Value>,
    pub(super) sources: Vec<Value>,
    pub(super) stale_after: Value,
    pub(super) created_date: Value,
    pub(super) last_modified: Value,
}

impl Stamps {
    pub(super) fn of(entity: &view::Entity<'_>) -> Stamps {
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
