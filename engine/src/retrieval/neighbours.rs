//! What is linked to one entity, and the clusters that all of them form.

use rustc_hash::FxHashSet;
use wikic_compiler::FileId;
use wikic_compiler::graph::{self, WeightedEdge, find_communities};

use crate::memory;
use crate::view::{Edge, Entity, Node, View, weight};

/// Closely linked entities.
pub struct Cluster<'a> {
    view: &'a View<'a>,
    files: Vec<FileId>,
}

impl<'a> Cluster<'a> {
    pub fn size(&self) -> usize {
        self.files.len()
    }

    /// The best connected first.
    pub fn members(&self) -> impl Iterator<Item = Entity<'a>> {
        self.files.iter().filter_map(|file| self.view.entity(*file))
    }
}

/// One edge for each other node that is joined to this one, the weightiest first.
pub fn neighbours<'v>(view: &'v View<'_>, node: &Node<'_>) -> Vec<Edge<'v>> {
    let mut edges = memory::all_edges_from(view, node);
    edges.extend(view.edges_to(node));
    edges.sort_by(|one, other| other.weight.total_cmp(&one.weight));
    let mut seen = FxHashSet::from_iter([node.to_graph()]);
    edges.retain(|edge| seen.insert(edge.other.to_graph()));
    edges
}

/// The clusters that the entities form, and their modularity. Stubs take no part.
pub fn clusters<'v>(view: &'v View<'_>) -> (Vec<Cluster<'v>>, f64) {
    // Whole entities, or every file's own list of edges, would add a tenth to the peak memory.
    const FILES_AT_ONCE: usize = 4096;
    let (files, types): (Vec<_>, Vec<_>) =
        view.entities().map(|it| (it.file, (it.mem.schemas, it.type_name()))).unzip();
    let mut numbers = vec![None; view.snapshot.file_id_limit()];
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
        let of_each = view.snapshot.map_files(some, |snapshot, file| {
            Vec::from_iter(snapshot.edges(file).into_iter().filter_map(weighted))
        });
        of_each.concat()
    });
    let found = find_communities(files.len(), Vec::from_iter(edges).iter().flatten());
    let cluster = |members: &Vec<u32>| Cluster {
        view,
        files: members.iter().map(|it| files[*it as usize]).collect(),
    };
    (found.clusters.iter().map(cluster).collect(), found.modularity)
}
