//! The edges of which a caller may see both ends.

use rustc_hash::FxHashSet;
use wikic_compiler::FileId;
use wikic_compiler::graph::{self, EdgeSource, REFERENCES};
use wikic_compiler::schema::SchemaSet;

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

/// Closely linked entities.
pub(crate) struct Cluster<'a> {
    view: &'a View<'a>,
    files: Vec<FileId>,
}

impl<'a> Cluster<'a> {
    pub(crate) fn size(&self) -> usize {
        self.files.len()
    }

    /// The best connected first.
    pub(crate) fn members(&self) -> impl Iterator<Item = Entity<'a>> {
        self.files.iter().filter_map(|file| self.view.entity(*file))
    }
}

impl View<'_> {
    /// In the order in which they are written.
    pub(crate) fn edges_from(&self, node: &Node<'_>) -> Vec<Edge<'_>> {
        let edges = node.entity().map(|it| self.graph_edges_from(&[it.file])).unwrap_or_default();
        edges.iter().filter_map(|edge| self.edge(edge, edge.to.clone())).collect()
    }

    /// By the path of the entity that they start at.
    pub(crate) fn edges_to(&self, node: &Node<'_>) -> Vec<Edge<'_>> {
        let edges = self.graph_edges_to(&node.to_graph());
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
    pub(crate) fn communities(&self) -> (Vec<Cluster<'_>>, f64) {
        // Whole entities, or every file's own list of edges, would add a tenth to the peak memory.
        const FILES_AT_ONCE: usize = 4096;
        let (files, types): (Vec<_>, Vec<_>) =
            self.entities().map(|it| (it.file, (it.mem.schemas, it.type_name()))).unzip();
        let mut numbers = vec![None; self.snapshot.file_id_limit()];
        for (number, file) in (0u32..).zip(&files) {
            numbers[file.index()] = Some(number);
        }
        let weighted = |edge: graph::Edge| {
            let graph::Node::Entity(target) = edge.to else { return None };
            let (from, to) = (numbers[edge.from.index()]?, numbers[target.index()]?);
            let (schemas, type_name) = types[from as usize];
            Some(WeightedEdge { from, to, weight: weight(schemas, type_name, &edge.rel_type) })
        };
        let edges = files.chunks(FILES_AT_ONCE).map(|some| {
            let of_each = self.snapshot.map_files(some, |snapshot, file| {
                Vec::from_iter(snapshot.edges(file).into_iter().filter_map(weighted))
            });
            of_each.concat()
        });
        let found = find_communities(files.len(), Vec::from_iter(edges).iter().flatten());
        let cluster = |members: &Vec<u32>| Cluster {
            view: self,
            files: members.iter().map(|it| files[*it as usize]).collect(),
        };
        (found.clusters.iter().map(cluster).collect(), found.modularity)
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
            weight: weight(from.mem.schemas, from.type_name(), &edge.rel_type),
        })
    }
}

/// Where no schema says, a link in passing counts half as much as a named relationship.
fn weight(schemas: &SchemaSet, type_name: Option<&str>, rel_type: &str) -> f32 {
    let undeclared = if rel_type == REFERENCES { 0.5 } else { 1.0 };
    let declared = schemas.relationship(type_name, rel_type);
    declared.map_or(undeclared, |relationship| relationship.default_weight as f32)
}
