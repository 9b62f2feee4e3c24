//! The graph of a whole workspace, or of the surroundings of one node.

use compact_str::CompactString;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Edge, EdgeSource, Node};
use crate::{FileId, Snapshot};

/// The same files give the same graph, in the same order.
pub struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<GraphEdge>,
}

/// `from` and `to` index `Graph::nodes`.
pub struct GraphEdge {
    pub from: usize,
    pub to: usize,
    pub rel_type: CompactString,
    pub source: EdgeSource,
}

type NodeSet = IndexSet<Node, FxBuildHasher>;

impl Snapshot<'_> {
    /// Every entity by path, then every stub in the order in which they are linked.
    pub fn graph(&self) -> Graph {
        let entities: Vec<FileId> = self.entities().collect();
        let edges = self.map_files(&entities, |snapshot, file| snapshot.edges(file));
        let mut nodes: NodeSet = entities.into_iter().map(Node::Entity).collect();
        let stubs = edges.iter().flatten().filter(|edge| matches!(edge.to, Node::Stub(_)));
        nodes.extend(stubs.map(|edge| edge.to.clone()));
        graph_of(nodes, edges)
    }

    /// The nodes within `depth` edges of `centre` in either direction, nearest first, and the edges
    /// among them.
    pub fn graph_around(&self, centre: Node, depth: usize) -> Graph {
        let mut nodes = NodeSet::from_iter([centre]);
        let mut expanded = 0;
        for _ in 0..depth {
            let frontier = expanded..nodes.len();
            if frontier.is_empty() {
                break;
            }
            expanded = frontier.end;
            for index in frontier {
                let node = nodes[index].clone();
                nodes.extend(self.edges_from(&node).into_iter().map(|edge| edge.to));
                nodes.extend(self.backlinks(&node).into_iter().map(|edge| Node::Entity(edge.from)));
            }
        }
        let edges = nodes.iter().map(|node| self.edges_from(node)).collect();
        graph_of(nodes, edges)
    }

    fn edges_from(&self, node: &Node) -> Vec<Edge> {
        match node {
            Node::Entity(file) => self.edges(*file),
            Node::Stub(_) => Vec::new(),
        }
    }
}

/// `edges[n]` holds the edges that start at node `n`.
fn graph_of(nodes: NodeSet, edges: Vec<Vec<Edge>>) -> Graph {
    let mut kept = Vec::new();
    for (from, edges) in edges.into_iter().enumerate() {
        kept.extend(edges.into_iter().filter_map(|Edge { to, rel_type, source, .. }| {
            Some(GraphEdge { from, to: nodes.get_index_of(&to)?, rel_type, source })
        }));
    }
    Graph { nodes: nodes.into_iter().collect(), edges: kept }
}
