//! `search`: finding and listing entities.

mod answer;
mod bundles;
mod filters;
mod succession;

pub use answer::Results;
use answer::{Expansion, Hit};
use bundles::{Bundles, Detail};
use filters::FilterValue;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use succession::successors_first;
use wikic_compiler::Scope;
use wikic_engine::evidence;
use wikic_engine::refusal::Refusal;
use wikic_engine::retrieval::{self, Searcher};
use wikic_engine::view::{Entity, Node, Reach, View};
use wikic_search::{Facets, Key, Matches, Query, Record, rounded};

use crate::budget;
use crate::tool::{Answer, ReadTool, Tool};

pub struct Search;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    /// Words to match as given, apart from case and accents.
    #[serde(default)]
    #[schemars(with = "Option<Words>", !default)]
    query: Words,
    /// A question or a pasted error. Other forms of its words match too. It has no syntax.
    #[serde(default)]
    text: String,
    /// Only entities of this type.
    entity_type: Option<String>,
    /// Only entities filed at this `mem/folder`, below it or above it.
    scope: Option<Scope>,
    /// Which of those `scope` covers. By default `both`.
    reach: Option<Reach>,
    /// By frontmatter key, or `tags`, `mem`, `session` or `review`: a value, a list of values
    /// to choose from, or a range.
    #[serde(default)]
    filters: IndexMap<String, FilterValue>,
    /// Only entities with an edge to or from this one.
    related_to: Option<String>,
    /// `thorough` adds the graph neighbours of the best hits.
    profile: Option<Profile>,
    /// Group by fact or rule, each with its quote, history and links.
    #[serde(default)]
    bundles: bool,
    /// How much of each bundle. By default `brief`.
    detail: Option<Detail>,
    /// The most hits to return.
    #[serde(default = "budget::of::<10>")]
    #[schemars(range(max = 1000))]
    limit: usize,
    /// How many hits to skip.
    #[serde(default)]
    offset: usize,
    /// The most tokens that the answer may take.
    #[serde(default = "budget::of::<12_000>")]
    token_budget: usize,
}

#[derive(Default, Deserialize, JsonSchema)]
struct Words {
    /// A hit has at least one. The more it has, the higher it ranks.
    #[serde(default)]
    #[schemars(length(max = 64), inner(length(max = 200)))]
    any: Vec<String>,
    /// A hit has each.
    #[serde(default)]
    #[schemars(length(max = 64), inner(length(max = 200)))]
    all: Vec<String>,
    /// A hit has none.
    #[serde(default)]
    #[schemars(length(max = 64), inner(length(max = 200)))]
    not: Vec<String>,
    /// A hit has these words in a row.
    #[schemars(length(max = 1000))]
    phrase: Option<String>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Profile {
    Fast,
    Thorough,
}

impl Tool for Search {
    const NAME: &str = "search";
    const DESCRIPTION: &str = "Finds entities by their words, best first, with snippets and counts \
        by type and field. Give `text` for a question or `query` for exact words. With neither, it \
        lists by id. Search before you create, so that you do not write a duplicate.";
    type Arguments = Arguments;
    type Answer = SearchAnswer;

    fn stores_questions(view: &View<'_>) -> bool {
        evidence::may_ask(view)
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum SearchAnswer {
    Hits(Results),
    Bundles(Bundles),
}

impl Answer for SearchAnswer {}

impl ReadTool for Search {
    fn run(view: &View<'_>, arguments: Arguments) -> Result<SearchAnswer, Refusal> {
        let Arguments { query: Words { any, mut all, not, phrase }, text, offset, limit, .. } =
            arguments;
        all.extend(phrase);
        let mut query = Query { any, all, not, text, ..Query::default() };
        let entity_type = arguments.entity_type.as_deref();
        let unindexed = filters::add_to(&mut query, view, entity_type, arguments.filters)?;
        let scope = view.scope(arguments.scope.as_ref(), arguments.reach);
        let related = arguments.related_to.map(|name| view.find(&name)).transpose()?;
        let related = related.map(|centre| retrieval::neighbours(view, &centre));
        let is_narrowed = scope.is_some() || !unindexed.is_empty();
        let passes = |entity: &Entity<'_>| {
            scope.as_ref().is_none_or(|scope| scope.covers(entity))
                && unindexed.accepts(view, entity)
        };
        let key = |entity: Entity<'_>| entity.key();
        let wanted: Option<FxHashSet<Key>> = match &related {
            Some(edges) => Some(
                edges.iter().filter_map(|it| it.other.entity()).filter(passes).map(key).collect(),
            ),
            None => is_narrowed.then(|| view.entities().filter(passes).map(key).collect()),
        };
        let is_wanted = |key: Key| wanted.as_ref().is_none_or(|keys| keys.contains(&key));
        if arguments.bundles {
            let (detail, token_budget) =
                (arguments.detail.unwrap_or_default(), arguments.token_budget);
            let request =
                bundles::Request { is_wanted: &is_wanted, detail, offset, limit, token_budget };
            return bundles::search(view, query, request).map(SearchAnswer::Bundles);
        }

        let searcher = retrieval::searcher(view)?;
        let matches = searcher.search(&query, &is_wanted)?;
        if matches.total() == 0 {
            filters::explain_no_hits(view, &matches, &query, entity_type)?;
        }
        // A stub has no text, fields or folder, so it can be a hit only where none is asked for.
        let allows_stubs = query.filters.is_empty() && !is_narrowed;
        let mut found = Found::new(&matches, offset.saturating_add(limit));
        if let Some(related) = related.as_ref().filter(|_| allows_stubs && !query.has_words()) {
            let stubs = related.iter().filter(|edge| edge.other.key().is_none());
            found.others.extend(stubs.map(|edge| (edge.other.clone(), 0.0, None)));
        }
        if arguments.profile == Some(Profile::Thorough) && query.has_words() {
            let allows_stubs = allows_stubs && related.is_none();
            found.expand(view, &searcher, &query, &is_wanted, allows_stubs)?;
        }
        let hits = found.page(view, &searcher, offset, limit);
        budget::fit(arguments.token_budget, hits.len(), |count| {
            Results::new(&found, offset, &hits, count, arguments.token_budget)
        })
        .map(SearchAnswer::Hits)
    }
}

/// The hits by words, and those that come from the graph.
struct Found<'a> {
    matches: &'a Matches<'a>,
    best: Vec<wikic_search::Hit>,
    others: Vec<(Node<'a>, f64, Option<Expansion>)>,
    facets: Facets,
    tokens: usize,
}

const EXPANDED_HITS: usize = 5;
const NEIGHBOURS_PER_HIT: usize = 10;
/// A neighbour's share of the score of the hit that it was reached from.
const NEIGHBOUR_SHARE: f64 = 0.3;

impl<'a> Found<'a> {
    fn new(matches: &'a Matches<'a>, count: usize) -> Found<'a> {
        let mut facets = Facets::default();
        matches.count_into(&mut facets);
        let best = matches.best(count.max(EXPANDED_HITS));
        Found { matches, best, others: Vec::new(), facets, tokens: matches.tokens() }
    }

    /// Adds the neighbours that fail the query only for lack of its words.
    fn expand(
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

    fn page(
        &self,
        view: &View<'_>,
        searcher: &Searcher<'a>,
        offset: usize,
        limit: usize,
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
        let page = ordered.into_iter().skip(offset);
        page.map(|(node, score, (earned, hit, expansion))| {
            let explain = |record: &Record<'_>| hit.map(|hit| self.matches.explain(&hit, record));
            Hit::new(view, &node, (earned, score), explain, expansion)
        })
        .collect()
    }

    /// The best hits by words, and the others that rank among them.
    fn ranked(
        &self,
        searcher: &Searcher<'a>,
        best: &[wikic_search::Hit],
        is_whole: bool,
    ) -> Vec<(Node<'a>, f64, Cause)> {
        let direct = best.iter().filter_map(|hit| {
            Some((
                Node::Entity(searcher.entity(hit.key)?),
                hit.score,
                (hit.score, Some(*hit), None),
            ))
        });
        let lowest = best.last().filter(|_| !is_whole).map_or(0.0, |hit| hit.score);
        let others = self.others.iter().filter(|(_, score, _)| *score >= lowest);
        let others =
            others.map(|(node, score, why)| (node.clone(), *score, (*score, None, why.clone())));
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

/// The score that a hit earned, and whether by its words or through the graph.
type Cause = (f64, Option<wikic_search::Hit>, Option<Expansion>);
