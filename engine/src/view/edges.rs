//! The edges of which a caller may see both ends.

use wikic_compiler::graph::{self, EdgeSource, REFERENCES};
use wikic_compiler::schema::SchemaSet;
use wikic_compiler::syntax::Link;
use wikic_compiler::text::{Span, excerpt, line_number, sentence_around};

use super::View;
use super::entity::Node;
use super::proposal::Proposal;

/// An edge as seen from one of its ends.
pub struct Edge<'a> {
    pub other: Node<'a>,
    pub rel_type: String,
    pub source: EdgeSource,
    pub description: Option<&'a str>,
    pub proposal: Option<Proposal>,
    pub(crate) weight: f32,
    /// The link that makes it, in the entity that it starts at. A computed edge has none.
    pub(crate) link: Option<&'a Link>,
}

/// Where a link is written.
pub struct LinkContext {
    /// From 1.
    pub line: usize,
    /// For a link in frontmatter, the key and the link.
    pub sentence: String,
}

impl Edge<'_> {
    /// Only for an edge from `edges_to`, whose other end holds the link.
    pub fn incoming_context(&self) -> Option<LinkContext> {
        let (from, span) = (self.other.entity()?, self.link?.span);
        let (text, body_start) = (from.text(), from.document().body_start());
        let sentence = match span.start().checked_sub(body_start) {
            Some(start) => {
                sentence_around(&text[body_start..], Span::new(start, start + span.len()))
            }
            None => {
                let mut entries = from.document().entries().iter();
                let entry = entries.rfind(|it| it.key_span.start() <= span.start());
                let key = entry.map(|it| format!("{}: ", excerpt(&it.key))).unwrap_or_default();
                key + &excerpt(&text[span])
            }
        };
        Some(LinkContext { line: line_number(text, span.start()), sentence })
    }
}

impl View<'_> {
    /// In the order in which they are written.
    pub fn edges_from(&self, node: &Node<'_>) -> Vec<Edge<'_>> {
        let edges = node.entity().map(|it| self.graph_edges_from(&[it.file])).unwrap_or_default();
        edges.iter().filter_map(|edge| self.edge(edge, edge.to.clone())).collect()
    }

    /// By the path of the entity that they start at.
    pub fn edges_to(&self, node: &Node<'_>) -> Vec<Edge<'_>> {
        let edges = self.graph_edges_to(&node.to_graph());
        edges.iter().filter_map(|edge| self.edge(edge, graph::Node::Entity(edge.from))).collect()
    }

    fn edge(&self, edge: &graph::Edge, other: graph::Node) -> Option<Edge<'_>> {
        let from = self.entity(edge.from)?;
        let rows = &from.document().rows;
        let row = rows.binary_search_by_key(&edge.link, |row| row.link as usize).ok();
        Some(Edge {
            other: self.node(other)?,
            rel_type: edge.rel_type.to_string(),
            source: edge.source,
            description: row
                .map(|row| &from.text()[rows[row].description])
                .filter(|it| !it.is_empty()),
            proposal: row.and_then(|row| Proposal::of_row(from.text(), &rows[row])),
            weight: weight(from.mem.schemas, from.type_name(), &edge.rel_type),
            link: from.document().links.get(edge.link),
        })
    }
}

/// Where no schema says, a link in passing counts half as much as a named relationship.
pub(crate) fn weight(schemas: &SchemaSet, type_name: Option<&str>, rel_type: &str) -> f32 {
    let undeclared = if rel_type == REFERENCES { 0.5 } else { 1.0 };
    let declared = schemas.relationship(type_name, rel_type);
    declared.map_or(undeclared, |relationship| relationship.default_weight as f32)
}
