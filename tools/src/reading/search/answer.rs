//! What `search` answers.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;
use wikic_compiler::EntityId;
use wikic_compiler::config::Origin;
use wikic_compiler::text::excerpt;
use wikic_engine::hierarchy::{Step, path_to};
use wikic_engine::view::{Node, View};
use wikic_search::{Breakdown, Explanation, Record, TermMatch, opening, rounded};

use super::found::{Expansion, Found};
use crate::supersession::SupersessionKeys;
use crate::tool::Answer;

#[derive(Serialize)]
pub struct Results {
    #[serde(rename = "_total")]
    pub total: usize,
    #[serde(rename = "_returned")]
    returned: usize,
    #[serde(rename = "_offset")]
    offset: usize,
    /// What reading every hit, returned or not, would cost.
    #[serde(rename = "_total_tokens")]
    total_tokens: usize,
    #[serde(rename = "_omitted", skip_serializing_if = "Option::is_none")]
    omitted: Option<Omitted>,
    facets: IndexMap<String, IndexMap<String, usize>>,
    pub hits: Vec<Hit>,
}

impl Answer for Results {}

/// What the budget had no room for.
#[derive(Serialize)]
struct Omitted {
    hits: usize,
    facet_values: usize,
}

#[derive(Clone, Serialize)]
pub struct Hit {
    pub id: EntityId,
    pub title: String,
    entity_type: Option<String>,
    mem: String,
    pub file_path: Option<String>,
    origin: Origin,
    stub: bool,
    score: f64,
    score_breakdown: Breakdown,
    matched_terms: IndexMap<String, Vec<TermMatch>>,
    pub snippet: String,
    summary_heading: Option<String>,
    summary_value: String,
    tokens: usize,
    #[serde(flatten)]
    supersession: SupersessionKeys,
    /// Of a `named` entity.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    path: Vec<Step>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expansion: Option<Expansion>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untrusted: Vec<&'static str>,
}

const SUMMARY_WORDS: usize = 24;

impl Results {
    /// With the first `count` of `hits`.
    pub(super) fn new(
        found: &Found<'_>,
        offset: usize,
        hits: &[Hit],
        count: usize,
        budget: usize,
    ) -> Results {
        let expanded = found.others.iter().filter(|(.., expansion)| expansion.is_some()).count();
        let total = found.matches.total() + found.others.len();
        let by_expansion =
            BTreeMap::from([("primary".into(), total - expanded), ("expanded".into(), expanded)]);
        let (fields, none) = (&found.facets.fields, BTreeMap::new());
        let mut all = IndexMap::from([
            ("type", fields.get("type").unwrap_or(&none)),
            ("mem", fields.get("mem").unwrap_or(&none)),
            ("expansion", &by_expansion),
            ("subsection", &found.facets.sections),
        ]);
        fields.iter().for_each(|(name, counts)| _ = all.entry(name).or_insert(counts));

        // A vault can have thousands of different headings, and the hits matter more.
        let most_values = (budget / 200).clamp(2, 50);
        let mut omitted = Omitted { hits: hits.len() - count, facet_values: 0 };
        let facets = all.into_iter().map(|(name, counts)| {
            let mut commonest = Vec::from_iter(counts);
            commonest.sort_by_key(|(_, count)| Reverse(**count));
            omitted.facet_values += commonest.len().saturating_sub(most_values);
            let shown = commonest.into_iter().take(most_values);
            (
                format!("by_{name}"),
                shown.map(|(value, count)| (excerpt(value).into(), *count)).collect(),
            )
        });
        Results {
            facets: facets.collect(),
            total,
            returned: count,
            offset,
            total_tokens: found.tokens,
            omitted: Some(omitted).filter(|omitted| omitted.hits + omitted.facet_values > 0),
            hits: hits[..count].into(),
        }
    }
}

impl Hit {
    /// A superseded hit's `score` may be less than it `earned`. `explain` has nothing to say about a hit that was not found by its words.
    pub(super) fn new(
        view: &View<'_>,
        node: &Node<'_>,
        (earned, score): (f64, f64),
        explain: impl FnOnce(&Record<'_>) -> Option<Explanation>,
        expansion: Option<Expansion>,
    ) -> Hit {
        let entity = node.entity();
        let record = entity.map(|entity| entity.record()).unwrap_or_default();
        let mut explanation = explain(&record).unwrap_or_default();
        if expansion.is_some() {
            explanation.breakdown.field_weights.insert("expansion".into(), earned);
        }
        if score < earned {
            explanation
                .breakdown
                .field_weights
                .insert("superseded".into(), rounded(score - earned));
        }
        let (heading, summary) = entity.map(|entity| entity.summary()).unwrap_or_default();
        let summary_value = opening(&summary, SUMMARY_WORDS);
        let mut untrusted = Vec::new();
        // Where only the names are foreign, a snippet may still be cut from one.
        if node.has_foreign_name() {
            untrusted.extend(["title", "matched_terms", "snippet"]);
        }
        if entity.is_some_and(|entity| entity.has_foreign_text()) {
            untrusted =
                vec!["title", "matched_terms", "snippet", "summary_heading", "summary_value"];
        }
        let path = path_to(view, entity.filter(|it| it.traits().named));
        untrusted.extend((!path.is_empty()).then_some("path"));
        Hit {
            id: node.id(),
            title: node.short_title(),
            entity_type: record.entity_type.map(String::from),
            mem: node.mem().name.into(),
            file_path: entity.map(|entity| entity.path().into()),
            origin: node.origin(),
            stub: entity.is_none(),
            score,
            score_breakdown: explanation.breakdown,
            matched_terms: explanation.matched_terms,
            snippet: explanation.snippet.unwrap_or_else(|| summary_value.clone()),
            summary_heading: heading.map(|heading| excerpt(heading).into()),
            summary_value,
            tokens: record.tokens,
            supersession: SupersessionKeys::of(view, entity),
            path,
            expansion,
            untrusted,
        }
    }
}
