//! One hit, as a search shows it.

use indexmap::IndexMap;
use serde::Serialize;
use wikic_compiler::EntityId;
use wikic_compiler::config::Origin;
use wikic_compiler::text::excerpt;
use wikic_engine::hierarchy::{Step, path_to};
use wikic_engine::view::{Node, View};
use wikic_search::{Breakdown, Explanation, Record, TermMatch, opening, rounded};

use crate::supersession::SupersessionKeys;

/// How a hit without the query's words was reached.
#[derive(Clone, Serialize)]
pub(crate) struct Expansion {
    pub(super) of: EntityId,
    pub(super) via: String,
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
