//! What is linked to one entity.

use rustc_hash::FxHashSet;

use crate::memory;
use crate::view::{Edge, Node, View};

/// One edge for each other node that is joined to this one, the weightiest first.
pub fn neighbours<'v>(view: &'v View<'_>, node: &Node<'_>) -> Vec<Edge<'v>> {
    let mut edges = memory::all_edges_from(view, node);
    edges.extend(view.edges_to(node));
    edges.sort_by(|one, other| other.weight.total_cmp(&one.weight));
    let mut seen = FxHashSet::from_iter([node.to_graph()]);
    edges.retain(|edge| seen.insert(edge.other.to_graph()));
    edges
}
