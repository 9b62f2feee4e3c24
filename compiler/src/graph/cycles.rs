//! Which edges of acyclic relationships lie on a cycle.
//!
//! This lives outside salsa, where one entity's answer would depend on every other. It keeps the
//! strongly connected components, and after an edit searches only outward from the changed edges.

use std::collections::VecDeque;
use std::sync::Arc;

use compact_str::CompactString;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

/// An entity, by `FileId::index`, in the graph of one relationship.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Vertex {
    relationship: u32,
    pub file: u32,
}

/// The relationship and target of each acyclic edge of one entity, in source order.
pub(crate) type AcyclicEdges = SmallVec<[(CompactString, u32); 2]>;

#[derive(Default)]
pub(crate) struct Cycles {
    relationships: IndexSet<CompactString, FxBuildHasher>,
    /// By source.
    successors: Vec<SmallVec<[Vertex; 2]>>,
    /// For each vertex on a cycle, the sorted members of its component.
    components: FxHashMap<Vertex, Arc<[Vertex]>>,
}

impl Cycles {
    /// Sets the edges of some entities, and returns those whose cycles may now differ.
    pub fn update(&mut self, files: impl IntoIterator<Item = (u32, AcyclicEdges)>) -> Vec<u32> {
        let mut roots = Vec::new();
        let mut affected = Vec::new();
        for (file, edges) in files {
            let vertex = |(name, file)| Vertex {
                relationship: self.relationships.insert_full(name).0 as u32,
                file,
            };
            let new: SmallVec<[Vertex; 2]> = edges.into_iter().map(vertex).collect();
            if self.successors.len() <= file as usize {
                self.successors.resize(file as usize + 1, SmallVec::new());
            }
            if self.successors[file as usize] == new {
                continue;
            }
            let mut old = std::mem::replace(&mut self.successors[file as usize], new);
            old.sort_unstable();
            let new = &self.successors[file as usize];
            // A new cycle runs through the target of a new edge.
            roots.extend(new.iter().filter(|target| old.binary_search(target).is_err()));
            // An old one may have lost an edge, so its component is found afresh.
            for Vertex { relationship, .. } in old {
                let members = self.components.get(&Vertex { relationship, file }).cloned();
                for member in members.iter().flat_map(|members| members.iter()) {
                    self.components.remove(member);
                    roots.push(*member);
                    affected.push(member.file);
                }
            }
        }
        for mut members in self.components_reachable_from(roots) {
            members.sort_unstable();
            if self.components.get(&members[0]).is_some_and(|known| **known == *members) {
                continue;
            }
            let members: Arc<[Vertex]> = members.into();
            affected.extend(members.iter().map(|member| member.file));
            self.components.extend(members.iter().map(|member| (*member, members.clone())));
        }
        affected
    }

    /// If the edge lies on a cycle, the way back from its target, which is first, towards its
    /// source. The way is a shortest one and ends at the source if a search of `budget` steps
    /// finds one. Otherwise it is only a start.
    pub fn way_back(
        &self,
        relationship: &str,
        from: u32,
        to: u32,
        budget: usize,
    ) -> Option<Vec<u32>> {
        let relationship = self.relationships.get_index_of(relationship)? as u32;
        let (goal, start) =
            (Vertex { relationship, file: from }, Vertex { relationship, file: to });
        let component = self.components.get(&goal)?;
        let is_member =
            |it: &Vertex| self.components.get(it).is_some_and(|it| Arc::ptr_eq(it, component));
        if !is_member(&start) {
            return None;
        }
        let mut came_from = FxHashMap::from_iter([(start, start)]);
        let mut queue = VecDeque::from([start]);
        let (mut last, mut steps) = (start, 0);
        'search: while let Some(vertex) = queue.pop_front().filter(|_| last != goal) {
            for next in self.successors_of(vertex) {
                steps += 1;
                if last == goal || steps > budget {
                    break 'search;
                }
                if is_member(&next) && !came_from.contains_key(&next) {
                    came_from.insert(next, vertex);
                    queue.push_back(next);
                    last = next;
                }
            }
        }
        let back = std::iter::successors(Some(last), |it| (*it != start).then(|| came_from[it]));
        let mut way: Vec<u32> = back.map(|vertex| vertex.file).collect();
        way.reverse();
        Some(way)
    }

    /// Whether an edge from this entity lies on a cycle.
    pub fn has_file(&self, file: u32) -> bool {
        let mut relationships = 0..self.relationships.len() as u32;
        relationships
            .any(|relationship| self.components.contains_key(&Vertex { relationship, file }))
    }

    fn successors_of(&self, vertex: Vertex) -> impl Iterator<Item = Vertex> {
        let all = self.successors.get(vertex.file as usize).into_iter().flatten().copied();
        all.filter(move |next| next.relationship == vertex.relationship)
    }

    /// Tarjan's algorithm, with its own stack. Components without a cycle are left out.
    fn components_reachable_from(&self, roots: Vec<Vertex>) -> Vec<Vec<Vertex>> {
        const DONE: usize = usize::MAX;
        // A vertex's place in `open`, until its component is complete.
        let mut places: FxHashMap<Vertex, usize> = FxHashMap::default();
        let mut open: Vec<Vertex> = Vec::new();
        let mut found = Vec::new();
        // Each entry: a place in `open`, the lowest place it reaches, and its remaining successors.
        let mut path = Vec::new();
        for root in roots {
            let mut entering = (!places.contains_key(&root)).then_some(root);
            loop {
                if let Some(vertex) = entering.take() {
                    places.insert(vertex, open.len());
                    path.push((open.len(), open.len(), self.successors_of(vertex)));
                    open.push(vertex);
                }
                let Some((place, lowest, successors)) = path.last_mut() else { break };
                if let Some(next) = successors.next() {
                    match places.get(&next) {
                        Some(reached) => *lowest = (*lowest).min(*reached),
                        None => entering = Some(next),
                    }
                    continue;
                }
                let (place, lowest) = (*place, *lowest);
                path.pop();
                if let Some((_, parents_lowest, _)) = path.last_mut() {
                    *parents_lowest = (*parents_lowest).min(lowest);
                }
                if lowest < place {
                    continue;
                }
                let first = open[place];
                if open.len() - place > 1 || self.successors_of(first).any(|next| next == first) {
                    found.push(open[place..].to_vec());
                }
                places.extend(open.drain(place..).map(|vertex| (vertex, DONE)));
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn edge(from: u32, to: u32) -> (u32, AcyclicEdges) {
        (from, AcyclicEdges::from_iter([("PART_OF".into(), to)]))
    }

    #[test]
    fn a_long_chain_becomes_a_ring_and_a_chain_again() {
        const LAST: u32 = 99_999;
        let mut cycles = Cycles::default();
        assert!(cycles.update((0..LAST).map(|n| edge(n, n + 1))).is_empty());
        assert_eq!(cycles.update([edge(LAST, 0)]).len(), 100_000);
        assert_eq!(cycles.way_back("PART_OF", LAST, 0, 2).unwrap(), [0, 1, 2]);
        assert_eq!(cycles.way_back("PART_OF", LAST, 0, usize::MAX).unwrap().len(), 100_000);
        assert_eq!(cycles.update([(5, AcyclicEdges::new())]).len(), 100_000);
        assert!(!cycles.has_file(0));
    }

    const FILES: u32 = 7;

    fn reaches(targets: &[Vec<u32>], from: u32, goal: u32) -> bool {
        let mut seen = vec![from];
        for _ in 0..FILES {
            seen.extend(seen.clone().iter().flat_map(|file| &targets[*file as usize]));
            seen.sort_unstable();
            seen.dedup();
        }
        seen.contains(&goal)
    }

    proptest! {
        #![proptest_config(crate::fixture::seeded(300))]

        #[test]
        fn agrees_with_plain_reachability_after_any_edits(
            batches in prop::collection::vec(
                prop::collection::btree_map(0..FILES, prop::collection::vec(0..FILES, 0..3), 1..4),
                1..10,
            ),
        ) {
            let mut cycles = Cycles::default();
            let mut targets = vec![Vec::new(); FILES as usize];
            let mut ways = vec![Vec::new(); FILES as usize];
            for batch in batches {
                let edges = |to: &Vec<u32>| to.iter().map(|it| ("R".into(), *it)).collect();
                let affected = cycles.update(batch.iter().map(|(from, to)| (*from, edges(to))));
                batch.iter().for_each(|(from, to)| targets[*from as usize].clone_from(to));
                for (from, to) in (0..FILES).zip(&targets) {
                    let now: Vec<_> = to.iter().map(|it| cycles.way_back("R", from, *it, 99)).collect();
                    for (to, way) in to.iter().zip(&now) {
                        let end = way.as_ref().and_then(|way| way.last().copied());
                        prop_assert_eq!(end, reaches(&targets, *to, from).then_some(from));
                    }
                    let is_reported = batch.contains_key(&from) || affected.contains(&from);
                    prop_assert!(is_reported || now == ways[from as usize]);
                    ways[from as usize] = now;
                }
            }
        }
    }
}
