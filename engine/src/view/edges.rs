//! The edges of which a caller may see both ends.

use rustc_hash::FxHashSet;
use wikic_compiler::graph::{self, EdgeSource, REFERENCES};

use super::{Entity, Node, Proposal, View};
use crate::communities::{WeightedEdge, find_communities};

/// An edge as seen from one of its ends.
pub(crate) struct Edge<'a> {
    pub(crate) other: Node<'a>,
    pub(crate) rel_type: String,
    pub(crate) source: EdgeSource,
    pub(crate) description: Option<&'a str>,
    pub(crate) proposal: Option<Proposal>,
    pub(super) weight: f32,
}

impl View<'_> {
    /// In the order in which they are written.
    pub(crate) fn edges_from(&self, node: &Node<'_>) -> Vec<Edge<'_>> {
        let edges =
            node.entity().map(|entity| self.snapshot.edges(entity.file)).unwrap_or_default();
        edges.iter().filter_map(|edge| self.edge(edge, edge.to.clone())).collect()
    }

    /// By the path of the entity that they start at.
    pub(crate) fn edges_to(&self, node: &Node<'_>) -> Vec<Edge<'_>> {
        let edges = self.snapshot.backlinks(&node.to_graph());
        edges.iter().filter_map(|edge| self.edge(edge, graph::Node::Entity(edge.from))).collect()
    }

    /// One edge for each other node that is joined to this one, the weightiest first.
    pub(crate) fn neighbours(&self, node: &Node<'_>) -> Vec<Edge<'_>> {
        let mut edges = self.all_edges_from(node);
        edges.extend(self.edges_to(node));
        edges.sort_by(|one, other| other.weight.total_cmp(&one.weight));
        let mut seen = FxHashSet::from_iter([node.to_graph()]);
        edges.retain(|edge| seen.insert(edge.other.to_graph()));
        edges
    }

    /// The clusters that the entities form, and their modularity. Stubs take no part.
    pub(crate) fn communities(&self) -> (Vec<Vec<Entity<'_>>>, f64) {
        let entities = Vec::from_iter(self.entities());
        let mut numbers = vec![None; self.snapshot.file_id_limit()];
        for (number, entity) in (0u32..).zip(&entities) {
            numbers[entity.file.index()] = Some(number);
        }
        let files = Vec::from_iter(entities.iter().map(|entity| entity.file));
        let edges = self.snapshot.map_files(&files, |snapshot, file| {
            let weighted = |edge: graph::Edge| {
                let graph::Node::Entity(target) = edge.to else { return None };
                let (from, to) = (numbers[file.index()]?, numbers[target.index()]?);
                Some(WeightedEdge {
                    from,
                    to,
                    weight: weight(&entities[from as usize], &edge.rel_type),
                })
            };
            Vec::from_iter(snapshot.edges(file).into_iter().filter_map(weighted))
        });
        let all = edges.concat();
        drop(edges);
        let found = find_communities(entities.len(), &all);
        let members =
            |cluster: &Vec<u32>| cluster.iter().map(|it| entities[*it as usize]).collect();
        (found.clusters.iter().map(members).collect(), found.modularity)
    }

    fn edge(&self, edge: &graph::Edge, other: graph::Node) -> Option<Edge<'_>> {
        let from = self.entity(edge.from)?;
        let rows = &from.document.rows;
        let row = rows.binary_search_by_key(&edge.link, |row| row.link as usize).ok();
        Some(Edge {
            other: self.node(other)?,
            rel_type: edge.rel_type.to_string(),
            source: edge.source,
            description: row
                .map(|row| &from.text()[rows[row].description])
                .filter(|it| !it.is_empty()),
            proposal: row.and_then(|row| Proposal::of_row(from.text(), &rows[row])),
            weight: weight(&from, &edge.rel_type),
        })
    }
}

/// Where no schema says, a link in passing counts half as much as a named relationship.
fn weight(from: &Entity<'_>, rel_type: &str) -> f32 {
    let undeclared = if rel_type == REFERENCES { 0.5 } else { 1.0 };
    let declared = from.mem.schemas.relationship(from.type_name(), rel_type);
    declared.map_or(undeclared, |relationship| relationship.default_weight as f32)
}
