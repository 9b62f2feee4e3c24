//! `search`: finding and listing entities.

mod bundles;
mod detail;
mod filters;
mod found;
mod hit;
mod results;
mod succession;

use bundles::Bundles;
use detail::Detail;
use filters::FilterValue;
use found::Found;
use hit::Wanted;
use indexmap::IndexMap;
pub use results::Results;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_compiler::Scope;
use wikic_engine::evidence;
use wikic_engine::refusal::Refusal;
use wikic_engine::retrieval::{self};
use wikic_engine::view::{Entity, Reach, View};
pub use wikic_search::Corrections;
use wikic_search::{Key, Query};

use crate::budget;
use crate::list::List;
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
    /// Only at, below or above this `mem/folder`.
    scope: Option<Scope>,
    /// Which of those `scope` covers. By default `both`.
    reach: Option<Reach>,
    /// By frontmatter key, or `tags`, `mem`, `session` or `review`: a value, a list to choose
    /// from, or a range such as `{"gte": 3, "lt": 7}`.
    #[serde(default)]
    filters: IndexMap<String, FilterValue>,
    /// Only entities with an edge to or from this one.
    related_to: Option<String>,
    /// `thorough` adds the graph neighbours of the best hits.
    profile: Option<Profile>,
    /// Group by fact or rule, each with its quote, history and links.
    #[serde(default)]
    bundles: bool,
    /// `full` adds facets and the reasons for each score. It is the default only with `query`.
    detail: Option<Detail>,
    /// Frontmatter keys to give with each hit.
    #[schemars(length(max = 64))]
    fields: Option<List>,
    /// The most hits to return.
    #[serde(default = "budget::of::<10>")]
    #[schemars(range(max = 1000))]
    limit: usize,
    /// How many hits to skip.
    #[serde(default)]
    offset: usize,
    /// The most tokens to return.
    #[serde(default = "budget::of::<8000>")]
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
    const DESCRIPTION: &str = "Finds entities by their words (and meaning, if that is on), best first, each with a snippet and \
        its heading and line. Give `text` for a question or `query` for exact words. With neither, \
        it lists by id.";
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
        let is_exact = text.is_empty() && !(any.is_empty() && all.is_empty() && not.is_empty());
        let mut query = Query { any, all, not, text, ..Query::default() };
        let entity_type = arguments.entity_type.as_deref();
        let unindexed = filters::add_to(&mut query, view, entity_type, arguments.filters)?;
        let scope = view.scope(arguments.scope.as_ref(), arguments.reach);
        let centre = arguments.related_to.map(|name| view.find(&name)).transpose()?;
        let related = centre.as_ref().map(|centre| retrieval::neighbours(view, centre));
        let is_narrowed = scope.is_some() || !unindexed.is_empty();
        let passes = |entity: &Entity<'_>| {
            scope.as_ref().is_none_or(|scope| scope.covers(entity))
                && unindexed.accepts(view, entity)
        };
        let key = |entity: Entity<'_>| entity.key();
        let wanted: Option<FxHashSet<Key>> = match centre.as_ref().zip(related.as_ref()) {
            Some((centre, _)) if arguments.bundles => {
                Some(bundles::linked_to(view, centre).into_iter().filter(passes).map(key).collect())
            }
            Some((_, edges)) => Some(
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
        let (matches, meaning) = searcher.find(&query, &is_wanted)?;
        if matches.total() == 0 {
            filters::explain_no_hits(view, &matches, &query, entity_type)?;
        }
        // A stub has no text, fields or folder, so it can be a hit only where none is asked for.
        let allows_stubs = query.filters.is_empty() && !is_narrowed;
        let mut found = Found::new(&matches, meaning, offset.saturating_add(limit));
        if let Some(related) = related.as_ref().filter(|_| allows_stubs && !query.has_words()) {
            let stubs = related.iter().filter(|edge| edge.other.key().is_none());
            found.others.extend(stubs.map(|edge| (edge.other.clone(), 0.0, None)));
        }
        if arguments.profile == Some(Profile::Thorough) && query.has_words() {
            let allows_stubs = allows_stubs && related.is_none();
            found.expand(view, &searcher, &query, &is_wanted, allows_stubs)?;
        }
        let detail =
            arguments.detail.unwrap_or(if is_exact { Detail::Full } else { Detail::Brief });
        let fields = arguments.fields.as_ref().map(List::items).unwrap_or_default();
        let hits = found.page(view, &searcher, offset, limit, Wanted { detail, fields: &fields });
        budget::fit(arguments.token_budget, hits.len(), |count| {
            Results::new(&found, offset, &hits, count, detail, arguments.token_budget)
        })
        .map(SearchAnswer::Hits)
    }
}
