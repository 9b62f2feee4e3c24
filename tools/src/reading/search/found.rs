//! The hits of a search, and the neighbours that they bring along.

use rustc_hash::FxHashSet;
use wikic_engine::refusal::Refusal;
use wikic_engine::retrieval;
use wikic_engine::retrieval::{MeaningStatus, Searcher};
use wikic_engine::view::{Node, View};
use wikic_search::{Facets, Key, Matches, Query, rounded};

use super::hit::{Cause, Expansion, Hit, Wanted};
use super::succession::successors_first;

/// The hits by words, and those that come from the graph.
pub(super) struct Found<'a> {
    pub(super) matches: &'a Matches<'a>,
    pub(super) meaning: Option<MeaningStatus>,
    pub(super) best: Vec<wikic_search::Hit>,
    pub(super) others: Vec<(Node<'a>, f64, Option<Expansion>)>,
    pub(super) facets: Facets,
    pub(super) tokens: usize,
}

impl<'a> Found<'a> {
    pub(super) fn new(
        matches: &'a Matches<'a>,
        meaning: Option<MeaningStatus>,
        count: usize,
    ) -> Found<'a> {
        let mut facets = Facets::default();
        matches.count_into(&mut facets);
        let best = matches.best(count.max(EXPANDED_HITS));
        Found { matches, meaning, best, others: Vec::new(), facets, tokens: matches.tokens() }
    }

    /// Adds the neighbours that fail the query only for lack of its words.
    pub(super) fn expand(
        &mut self,
        view: &'a View<'_>,
        searcher: &Searcher<'a>,
        query: &Query,
        is_wanted: &(dyn Fn(Key) -> bool + Sync),
        allows_stubs: bool,
    ) -> Result<(), Refusal> {
        let wordless =
            Query { any: Vec::new(), all: Vec::new(), text: String::new(), ..query.clone() };
        let eligible =
            searcher.search(&wordless, &|key| !self.matches.contains(key) && is_wanted(key))?;
        let mut seen = FxHashSet::default();
        for hit in self.best.iter().take(EXPANDED_HITS) {
            let Some(entity) = searcher.entity(hit.key) else { continue };
            let neighbours =
                retrieval::neighbours(view, &Node::Entity(entity)).into_iter().filter(|edge| {
                    edge.other.key().map_or(allows_stubs, |key| eligible.contains(key))
                        && seen.insert(edge.other.id())
                });
            for edge in neighbours.take(NEIGHBOURS_PER_HIT) {
                let expansion = Expansion { of: entity.id(), via: edge.rel_type };
                self.others.push((
                    edge.other,
                    rounded(hit.score * NEIGHBOUR_SHARE),
                    Some(expansion),
                ));
            }
        }
        let keys: FxHashSet<Key> = self.others.iter().filter_map(|(node, ..)| node.key()).collect();
        let added = searcher.search(&Query::default(), &|key| keys.contains(&key))?;
        added.count_into(&mut self.facets);
        self.tokens += added.tokens();
        Ok(())
    }

    pub(super) fn page(
        &self,
        view: &View<'_>,
        searcher: &Searcher<'a>,
        offset: usize,
        limit: usize,
        wanted: Wanted<'_>,
    ) -> Vec<Hit> {
        let count = offset.saturating_add(limit);
        let is_hit = |key| {
            self.matches.contains(key) || self.others.iter().any(|it| it.0.key() == Some(key))
        };
        let mut best = self.best.clone();
        // Superseded hits may sink out of the page, and then more are needed to fill it.
        let ordered = loop {
            let is_whole = best.len() == self.matches.total();
            let ranked = self.ranked(searcher, &best, is_whole);
            let ordered = successors_first(view, ranked, count, is_whole, is_hit);
            if is_whole || ordered.len() == count {
                break ordered;
            }
            best = self.matches.best(best.len().saturating_mul(4));
        };
        ordered
            .into_iter()
            .skip(offset)
            .map(|it| Hit::new(view, self.matches, it, wanted))
            .collect()
    }

    /// The best hits by words, and the others that rank among them.
    pub(super) fn ranked(
        &self,
        searcher: &Searcher<'a>,
        best: &[wikic_search::Hit],
        is_whole: bool,
    ) -> Vec<(Node<'a>, f64, Cause)> {
        let direct = best.iter().filter_map(|hit| {
            let cause = Cause { earned: hit.score, by_words: Some(*hit), expansion: None };
            Some((Node::Entity(searcher.entity(hit.key)?), hit.score, cause))
        });
        let lowest = best.last().filter(|_| !is_whole).map_or(0.0, |hit| hit.score);
        let others = self.others.iter().filter(|(_, score, _)| *score >= lowest);
        let others = others.map(|(node, score, why)| {
            (node.clone(), *score, Cause { earned: *score, by_words: None, expansion: why.clone() })
        });
        let mut all: Vec<_> = direct.chain(others).collect();
        if !self.others.is_empty() {
            // Scores are never negative, so their bits are in their order.
            all.sort_by_cached_key(|(node, score, _)| {
                (std::cmp::Reverse(score.to_bits()), node.id())
            });
        }
        all
    }
}

pub(super) const EXPANDED_HITS: usize = 5;

pub(super) const NEIGHBOURS_PER_HIT: usize = 10;

/// A neighbour's share of the score of the hit that it was reached from.
pub(super) const NEIGHBOUR_SHARE: f64 = 0.3;
