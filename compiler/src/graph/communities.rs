//! Clusters of closely linked entities, by the Louvain method.
//!
//! Nothing depends on a random source or a hash order, so the same graph gives the same clusters.

use std::cmp::Reverse;
use std::collections::VecDeque;

use xxhash_rust::xxh3::xxh3_64;

/// A link between two nodes. Its direction does not matter, and repeated links add up.
#[derive(Debug, Clone, Copy)]
pub struct WeightedEdge {
    pub from: u32,
    pub to: u32,
    pub weight: f32,
}

#[derive(Debug, PartialEq)]
pub struct Communities {
    /// Every node is in one. The largest comes first, and in each the best connected node.
    pub clusters: Vec<Vec<u32>>,
    pub modularity: f64,
}

/// Clusters the nodes `0..node_count`. The edges come in parts, so that no list is ever copied.
pub fn find_communities(node_count: usize, parts: Vec<Vec<WeightedEdge>>) -> Communities {
    let edges = parts.iter().flatten().filter(|edge| edge.weight > 0.0 && edge.weight.is_finite());
    let both_ways = edges
        .flat_map(|&WeightedEdge { from, to, weight }| [(from, to, weight), (to, from, weight)]);
    let mut levels = vec![Graph::new(node_count, both_ways)];
    drop(parts);
    let mut merges: Vec<Vec<u32>> = Vec::new();
    let mut labels = loop {
        let graph = &levels[levels.len() - 1];
        let mut labels: Vec<u32> = (0..graph.node_count() as u32).collect();
        graph.move_nodes(&mut labels);
        let count = renumber(&mut labels);
        if count == graph.node_count() {
            break labels;
        }
        let merged = graph.merged(&labels);
        levels.push(merged);
        merges.push(labels);
    };
    // On the way back down, nodes get to leave a cluster that an early merge had tied them to.
    for (graph, merge) in levels.iter().zip(&merges).rev() {
        labels = merge.iter().map(|group| labels[*group as usize]).collect();
        graph.move_nodes(&mut labels);
    }

    let graph = &levels[0];
    let mut clusters = vec![Vec::new(); renumber(&mut labels)];
    for (node, label) in (0u32..).zip(&labels) {
        clusters[*label as usize].push(node);
    }
    let degree = |node: &u32| graph.degrees[*node as usize];
    for cluster in &mut clusters {
        cluster.sort_by(|one, other| degree(other).total_cmp(&degree(one)));
    }
    clusters.sort_by_key(|cluster| Reverse(cluster.len()));
    Communities { modularity: graph.modularity(&labels), clusters }
}

/// An undirected graph that holds each edge once from either end.
struct Graph {
    /// Where each node's neighbours begin, and where the last node's end.
    starts: Vec<usize>,
    neighbours: Vec<(u32, f32)>,
    degrees: Vec<f64>,
    total_degree: f64,
}

impl Graph {
    /// Goes over the arcs twice, so that they are never held in a second list.
    fn new(node_count: usize, arcs: impl Iterator<Item = (u32, u32, f32)> + Clone) -> Graph {
        let mut starts = vec![0; node_count + 1];
        arcs.clone().for_each(|(from, ..)| starts[from as usize + 1] += 1);
        (0..node_count).for_each(|node| starts[node + 1] += starts[node]);
        let (mut neighbours, mut ends) = (vec![(0, 0.0); starts[node_count]], starts.clone());
        for (from, to, weight) in arcs {
            neighbours[ends[from as usize]] = (to, weight);
            ends[from as usize] += 1;
        }

        let (mut degrees, mut own, mut kept) = (Vec::with_capacity(node_count), Vec::new(), 0);
        for node in 0..node_count {
            neighbours[starts[node]..ends[node]].clone_into(&mut own);
            degrees.push(join_parallel(&mut own));
            neighbours[kept..kept + own.len()].copy_from_slice(&own);
            (starts[node], kept) = (kept, kept + own.len());
        }
        starts[node_count] = kept;
        neighbours.truncate(kept);
        Graph { starts, neighbours, total_degree: degrees.iter().sum(), degrees }
    }

    fn node_count(&self) -> usize {
        self.degrees.len()
    }

    fn neighbours(&self, node: usize) -> &[(u32, f32)] {
        &self.neighbours[self.starts[node]..self.starts[node + 1]]
    }

    /// Moves each node to the neighbouring cluster that gains most. After the first round, only
    /// the neighbours of a node that moved are looked at again.
    fn move_nodes(&self, labels: &mut [u32]) {
        const SMALLEST_GAIN: f64 = 1e-9;
        let mut cluster_degrees = self.cluster_degrees(labels);
        // Ids follow the alphabet or the folders, and that order would bias the result.
        let mut order: Vec<u32> = (0..self.node_count() as u32).collect();
        order.sort_by_cached_key(|node| xxh3_64(&node.to_le_bytes()));
        let mut queue = VecDeque::from(order);
        let mut is_queued = vec![true; self.node_count()];
        let (mut pull, mut pulling) = (vec![0.0; self.node_count()], Vec::new());
        while let Some(node) = queue.pop_front().map(|node| node as usize) {
            is_queued[node] = false;
            let others =
                || self.neighbours(node).iter().filter(|(other, _)| *other as usize != node);
            for (other, weight) in others() {
                let cluster = labels[*other as usize] as usize;
                if pull[cluster] == 0.0 {
                    pulling.push(cluster);
                }
                pull[cluster] += f64::from(*weight);
            }
            let (own, degree) = (labels[node] as usize, self.degrees[node]);
            cluster_degrees[own] -= degree;
            let gain = |cluster: usize| {
                pull[cluster] - cluster_degrees[cluster] * degree / self.total_degree
            };
            let best = pulling.iter().fold(own, |best, cluster| {
                if gain(*cluster) > gain(best) + SMALLEST_GAIN * degree { *cluster } else { best }
            });
            cluster_degrees[best] += degree;
            pulling.drain(..).for_each(|cluster| pull[cluster] = 0.0);
            if best == own {
                continue;
            }
            labels[node] = best as u32;
            for (other, _) in others().filter(|(other, _)| labels[*other as usize] != best as u32) {
                if !std::mem::replace(&mut is_queued[*other as usize], true) {
                    queue.push_back(*other);
                }
            }
        }
    }

    /// The graph whose nodes are this one's clusters. It is made cluster by cluster, so that arcs
    /// take no memory before they are joined.
    fn merged(&self, labels: &[u32]) -> Graph {
        let label = |node: &u32| labels[*node as usize];
        let mut nodes = Vec::from_iter(0..self.node_count() as u32);
        nodes.sort_unstable_by_key(label);
        let (mut starts, mut degrees, mut own) = (vec![0], Vec::new(), Vec::new());
        let mut neighbours = Vec::with_capacity(self.neighbours.len());
        for members in nodes.chunk_by(|one, other| label(one) == label(other)) {
            let arcs = members.iter().flat_map(|node| self.neighbours(*node as usize));
            own.extend(arcs.map(|(other, weight)| (label(other), *weight)));
            degrees.push(join_parallel(&mut own));
            neighbours.append(&mut own);
            starts.push(neighbours.len());
        }
        Graph { starts, neighbours, total_degree: degrees.iter().sum(), degrees }
    }

    fn modularity(&self, labels: &[u32]) -> f64 {
        if self.total_degree == 0.0 {
            return 0.0;
        }
        let inner = self
            .arcs_between(labels)
            .filter(|(from, to, _)| from == to)
            .map(|arc| f64::from(arc.2));
        let shares = self.cluster_degrees(labels).into_iter().map(|sum| sum / self.total_degree);
        inner.sum::<f64>() / self.total_degree - shares.map(|share| share * share).sum::<f64>()
    }

    fn arcs_between(&self, labels: &[u32]) -> impl Iterator<Item = (u32, u32, f32)> {
        labels.iter().enumerate().flat_map(move |(node, label)| {
            let neighbours = self.neighbours(node).iter();
            neighbours.map(move |(other, weight)| (*label, labels[*other as usize], *weight))
        })
    }

    fn cluster_degrees(&self, labels: &[u32]) -> Vec<f64> {
        let mut sums = vec![0.0; self.node_count()];
        labels
            .iter()
            .zip(&self.degrees)
            .for_each(|(label, degree)| sums[*label as usize] += degree);
        sums
    }
}

/// Leaves one arc for each neighbour of a node, and gives the node's degree.
fn join_parallel(arcs: &mut Vec<(u32, f32)>) -> f64 {
    // Sorting by weight too makes the sums independent of the order of the input.
    arcs.sort_unstable_by_key(|(to, weight)| (*to, weight.to_bits()));
    let sum = |same: &[(u32, f32)]| same.iter().map(|it| f64::from(it.1)).sum::<f64>() as f32;
    *arcs = arcs.chunk_by(|one, other| one.0 == other.0).map(|it| (it[0].0, sum(it))).collect();
    arcs.iter().map(|it| f64::from(it.1)).sum()
}

/// Numbers the labels from 0 in the order of their first use, and counts them.
fn renumber(labels: &mut [u32]) -> usize {
    let mut numbers = vec![None; labels.len()];
    let mut count = 0;
    for label in labels {
        *label = *numbers[*label as usize].get_or_insert_with(|| {
            count += 1;
            count - 1
        });
    }
    count as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edges(list: &[(u32, u32, f32)]) -> Vec<Vec<WeightedEdge>> {
        list.iter().map(|&(from, to, weight)| vec![WeightedEdge { from, to, weight }]).collect()
    }

    #[test]
    fn splits_two_triangles_at_their_bridge() {
        let pairs = [(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3), (2, 3)];
        let mut graph = edges(&pairs.map(|(from, to)| (from, to, 1.0)));
        let found = find_communities(7, graph.clone());
        assert_eq!(found.clusters, [vec![2, 0, 1], vec![3, 4, 5], vec![6]]);
        assert!((found.modularity - (6.0 / 7.0 - 0.5)).abs() < 1e-12);
        graph.reverse();
        assert_eq!(find_communities(7, graph), found);
    }

    #[test]
    fn weights_decide_where_a_ring_is_cut() {
        let ring = |even, odd| edges(&[(0, 1, even), (1, 2, odd), (2, 3, even), (3, 0, odd)]);
        assert_eq!(find_communities(4, ring(3.0, 0.5)).clusters, [[0, 1], [2, 3]]);
        assert_eq!(find_communities(4, ring(0.5, 3.0)).clusters, [[0, 3], [1, 2]]);
    }

    #[test]
    fn copes_with_no_edges_loops_and_a_long_chain() {
        assert_eq!(find_communities(0, vec![]), Communities { clusters: vec![], modularity: 0.0 });
        assert_eq!(find_communities(2, edges(&[(0, 0, 1.0), (0, 1, 0.0)])).clusters, [[0], [1]]);
        let chain: Vec<_> = (1..5_000).map(|node| (node - 1, node, 1.0)).collect();
        assert!(find_communities(5_000, edges(&chain)).modularity > 0.96);
    }
}
