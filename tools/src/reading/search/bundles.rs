//! `search` with `bundles`: each fact or rule with its evidence, its history and what it concerns.

use indexmap::{IndexMap, IndexSet};
use jiff::Timestamp;
use serde::Serialize;
use wikic_compiler::config::Origin;
use wikic_compiler::provenance::{VALID_FROM, VALID_UNTIL};
use wikic_compiler::schema::QUOTE_FIELD;
use wikic_compiler::{EntityId, Scope};
use wikic_engine::evidence::{
    self, Adopted, Backing, KIND, PendingValidation, SourceSummary, shortened_line,
};
use wikic_engine::refusal::Refusal;
use wikic_engine::view::{Edge, Entity, Node, View};
use wikic_engine::{memory, retrieval};
use wikic_search::{Key, Query, Terms, rounded};
use wikic_workspace::clock;

use super::detail::Detail;
use crate::budget;
use crate::tool::Answer;

/// What the search was asked, apart from its words.
pub struct Request<'a> {
    pub is_wanted: &'a (dyn Fn(Key) -> bool + Sync),
    pub detail: Detail,
    pub offset: usize,
    pub limit: usize,
    pub token_budget: usize,
}

#[derive(Serialize)]
pub struct Bundles {
    #[serde(rename = "_total")]
    total: usize,
    bundles: Vec<Bundle>,
    related: IndexMap<EntityId, Related>,
    stages: Vec<Stage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    truncated: Option<Truncated>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pending_validation: Option<PendingValidation>,
}

impl Answer for Bundles {}

#[derive(Clone, Serialize)]
struct Bundle {
    head: Head,
    line: Line,
    groups: Vec<Group>,
    #[serde(skip)]
    related: IndexMap<EntityId, Related>,
}

#[derive(Clone, Serialize)]
struct Head {
    #[serde(rename = "ref")]
    id: EntityId,
    title: String,
    kind: Option<String>,
    status: Status,
    scope: Scope,
    origin: Origin,
    statement: String,
    quote: Option<String>,
    source: Option<SourceSummary>,
    date: Option<Timestamp>,
    valid_from: Option<String>,
    valid_until: Option<String>,
    recheck: bool,
    /// `None` for a search without words.
    coverage: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    adopted: Option<Adopted>,
    untrusted: [&'static str; 3],
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Archived,
    Superseded,
    NotInForce,
    Contested,
    #[serde(untagged)]
    Current(Backing),
}

#[derive(Clone, Serialize)]
struct Line {
    replaces: Vec<EntityId>,
    replaced_by: Vec<EntityId>,
}

#[derive(Clone, Serialize)]
struct Group {
    rel_type: String,
    /// `out` and `in` are the rule's own edges, and `source` are those from its source.
    direction: &'static str,
    count: usize,
    refs: Vec<EntityId>,
    /// Those of `refs` whose link no person has confirmed.
    proposed_refs: Vec<EntityId>,
}

#[derive(Clone, Serialize)]
struct Related {
    title: String,
    #[serde(rename = "type")]
    type_name: Option<String>,
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untrusted: Vec<&'static str>,
}

#[derive(Clone, Copy, Serialize)]
struct Stage {
    name: &'static str,
    /// The bundles that it added.
    results: usize,
}

#[derive(Serialize)]
struct Truncated {
    omitted: usize,
}

/// How many matching sources, and how many other matching entities, lead to rules.
const MAX_LEADS: usize = 20;
const MAX_OF_LINE: usize = 10;

pub(crate) fn search(
    view: &View<'_>,
    mut query: Query,
    request: Request<'_>,
) -> Result<Bundles, Refusal> {
    let (now, searcher) = (clock::now(), retrieval::searcher(view)?);
    let words =
        Vec::from_iter(query.any.iter().chain(&query.all).chain([&query.text]).map(String::as_str))
            .join(" ");
    let terms = query
        .has_words()
        .then(|| searcher.shortlist(&Query { text: words, ..Query::default() }, &|_| false));
    let terms = terms.transpose()?.map(|it| it.terms);
    let best = |query: &Query, is_wanted, count| {
        let hits = searcher.find(query, is_wanted)?.0.best(count);
        Ok::<_, Refusal>(Vec::from_iter(hits.iter().filter_map(|hit| searcher.entity(hit.key))))
    };
    let [quoted, raw] = [
        retrieval::type_filter(view, |it| it.traits.quoted),
        retrieval::type_filter(view, |it| it.traits.raw),
    ];
    let of_sources = Query { filters: vec![raw.clone()], excluded: Vec::new(), ..query.clone() };
    let of_others = Query {
        filters: Vec::new(),
        excluded: vec![quoted.clone(), raw, retrieval::archived_filter()],
        ..query.clone()
    };
    query.filters.push(quoted);
    let wordless = Query { any: Vec::new(), all: Vec::new(), text: String::new(), ..query.clone() };
    let eligible = searcher.search(&wordless, request.is_wanted)?;

    let (mut heads, mut stages) = (IndexMap::<Key, Entity<'_>>::new(), Vec::new());
    let mut add = |name, found: Vec<_>| {
        let (found, before): (Vec<Entity<'_>>, _) = (found, heads.len());
        heads.extend(
            found.into_iter().filter(|it| eligible.contains(it.key())).map(|it| (it.key(), it)),
        );
        stages.push(Stage { name, results: heads.len() - before });
    };
    let by_words = best(&query, request.is_wanted, usize::MAX)?;
    add("rules", by_words.clone());
    if query.has_words() {
        add("sources", quoting(view, best(&of_sources, &|_| true, MAX_LEADS)?));
        let leads = best(&of_others, &|_| true, MAX_LEADS)?.into_iter().map(Node::Entity);
        add("links", leads.flat_map(|lead| linked_to(view, &lead)).collect());
        add(
            "successors",
            by_words.iter().flat_map(|it| memory::all_successors(view, it)).collect(),
        );
    }
    let mut heads = Vec::from_iter(heads.into_values());
    heads.sort_by_cached_key(|head| !evidence::is_current_knowledge(view, head, now));

    let page = Vec::from_iter(heads.iter().copied().skip(request.offset).take(request.limit));
    let bundles = Vec::from_iter(
        page.iter().map(|it| Bundle::of(view, it, terms.as_ref(), request.detail, now)),
    );
    let answer = |count: usize| Bundles {
        total: heads.len(),
        bundles: bundles[..count].into(),
        related: bundles[..count].iter().flat_map(|it| it.related.clone()).collect(),
        stages: stages.clone(),
        truncated: Some(heads.len().saturating_sub(request.offset) - count)
            .filter(|it| *it > 0)
            .map(|omitted| Truncated { omitted }),
        pending_validation: None,
    };
    let mut answer = budget::fit(request.token_budget, bundles.len(), answer)?;
    if budget::cost(&answer) + evidence::MAX_QUESTION_TOKENS <= request.token_budget {
        let shown = page[..answer.bundles.len()]
            .iter()
            .filter(|it| evidence::is_current_knowledge(view, it, now));
        answer.pending_validation =
            evidence::choose_question(view, &Vec::from_iter(shown.copied()), now);
    }
    Ok(answer)
}

/// What has an edge to or from a node, and what quotes a source that has one: a rule concerns what
/// its mail does.
pub(super) fn linked_to<'v>(view: &'v View<'_>, node: &Node<'_>) -> Vec<Entity<'v>> {
    let edges = view.edges_to(node).into_iter().chain(view.edges_from(node));
    let mut linked =
        Vec::from_iter(edges.filter(|it| counts(view, it)).filter_map(|it| it.other.entity()));
    // A rule's own source says nothing of the other rules that quote it.
    let own_source = node.entity().and_then(|it| evidence::source_of(view, &it)).map(|it| it.key());
    let sources = linked.iter().filter(|it| it.traits().raw && Some(it.key()) != own_source);
    linked.extend(quoting(view, sources.copied().collect()));
    linked
}

fn quoting<'v>(view: &'v View<'_>, sources: Vec<Entity<'_>>) -> Vec<Entity<'v>> {
    let edges = sources.into_iter().flat_map(|source| view.edges_to(&Node::Entity(source)));
    edges.filter(|it| counts(view, it)).filter_map(|it| it.other.entity()).collect()
}

/// A proposed link counts once it is sure enough.
fn counts(view: &View<'_>, edge: &Edge<'_>) -> bool {
    let least = evidence::config(view).proposed_min_confidence;
    edge.proposal.is_none_or(|proposal| proposal.confidence.is_some_and(|it| it >= least))
}

impl Bundle {
    fn of<'v>(
        view: &'v View<'_>,
        rule: &Entity<'v>,
        terms: Option<&Terms>,
        detail: Detail,
        now: Timestamp,
    ) -> Bundle {
        let (longest, most_refs) = if detail == Detail::Full { (4000, 50) } else { (300, 5) };
        let (node, source, statement) =
            (Node::Entity(*rule), evidence::source_of(view, rule), rule.summary().1);
        let field = |key| rule.field_text(key).map(|it| shortened_line(it, longest));
        let text =
            [rule.title(), &statement, rule.field_text(QUOTE_FIELD).unwrap_or_default()].join("\n");
        let head = Head {
            id: rule.id(),
            title: node.short_title(),
            kind: field(KIND).or(rule.type_name().map(Into::into)),
            status: status(view, rule, now),
            scope: rule.scope(),
            origin: rule.origin(),
            statement: shortened_line(&statement, longest),
            quote: field(QUOTE_FIELD),
            source: source.map(|it| it.source_summary()),
            date: rule.date(),
            valid_from: field(VALID_FROM),
            valid_until: field(VALID_UNTIL),
            recheck: rule.is_due_for_recheck(now),
            coverage: terms
                .map(|terms| rounded(terms.coverage(terms.found_in(&text, rule.mem().language())))),
            adopted: evidence::adopted(view, rule),
            untrusted: ["title", "statement", "quote"],
        };
        let mut related = IndexMap::new();
        let mut name = |entity: &Entity<'_>| {
            related.entry(entity.id()).or_insert_with(|| Related::of(view, entity, detail, now));
            entity.id()
        };
        source.iter().for_each(|source| _ = name(source));
        let [before, after] =
            [memory::predecessors(view, rule, MAX_OF_LINE), memory::all_successors(view, rule)];
        let line = Line {
            replaces: before.iter().take(MAX_OF_LINE).map(&mut name).collect(),
            replaced_by: after.iter().take(MAX_OF_LINE).map(&mut name).collect(),
        };
        let shown = IndexSet::<Key>::from_iter(
            before.iter().chain(&after).chain(&source).chain([rule]).map(Entity::key),
        );
        let of_source = source.map(|it| view.edges_from(&Node::Entity(it))).unwrap_or_default();
        let mut grouped = IndexMap::<_, IndexMap<Key, _>>::new();
        for (direction, edges) in
            [("out", view.edges_from(&node)), ("in", view.edges_to(&node)), ("source", of_source)]
        {
            for edge in edges.into_iter().filter(|it| counts(view, it)) {
                if let Some(other) =
                    edge.other.entity().filter(|it| !shown.contains(&it.key()) && !it.is_archived())
                {
                    grouped
                        .entry((edge.rel_type, direction))
                        .or_default()
                        .insert(other.key(), (other, edge.proposal.is_some()));
                }
            }
        }
        let groups = Vec::from_iter(grouped.into_iter().map(|((rel_type, direction), members)| {
            let named = || members.values().take(most_refs);
            Group {
                rel_type,
                direction,
                count: members.len(),
                refs: named().map(|it| name(&it.0)).collect(),
                proposed_refs: named().filter(|it| it.1).map(|it| it.0.id()).collect(),
            }
        }));
        Bundle { head, line, groups, related }
    }
}

impl Related {
    fn of(view: &View<'_>, entity: &Entity<'_>, detail: Detail, now: Timestamp) -> Related {
        let node = Node::Entity(*entity);
        let summary =
            || if entity.traits().raw { entity.stored_text().into() } else { entity.summary().1 };
        Related {
            title: node.short_title(),
            type_name: entity.type_name().map(Into::into),
            status: status(view, entity, now),
            summary: (detail == Detail::Full).then(|| shortened_line(&summary(), 200)),
            untrusted: if node.has_foreign_name() || entity.traits().quoted {
                vec!["title", "summary"]
            } else {
                Vec::new()
            },
        }
    }
}

fn status(view: &View<'_>, entity: &Entity<'_>, now: Timestamp) -> Status {
    let supersession = memory::supersession(view, entity);
    match () {
        () if entity.is_archived() => Status::Archived,
        () if !supersession.superseded_by.is_empty() => Status::Superseded,
        () if evidence::has_lapsed(view, entity, now) => Status::NotInForce,
        () if !supersession.contested_by.is_empty() => Status::Contested,
        () => Status::Current(evidence::backing(view, entity)),
    }
}
