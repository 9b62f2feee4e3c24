//! One hit, as a search shows it.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Map, Value};
use wikic_compiler::EntityId;
use wikic_compiler::config::Origin;
use wikic_compiler::text::excerpt;
use wikic_engine::hierarchy::{Step, path_to};
use wikic_engine::retrieval::{LocatedSnippet, located_passage, located_snippet, nearest_passage};
use wikic_engine::view::{Node, View};
use wikic_search::{Breakdown, Matches, SNIPPET_WORDS, TermMatch, opening, rounded};

use super::detail::Detail;
use crate::reading::metadata::{self, has_foreign_fields};
use crate::supersession::SupersessionKeys;

/// How a hit without the query's words was reached.
#[derive(Clone, Serialize)]
pub(crate) struct Expansion {
    pub(super) of: EntityId,
    pub(super) via: String,
}

/// Why something is a hit: by its words, through the graph, or as part of a listing.
pub(super) struct Cause {
    /// Its score, before a successor lowered it.
    pub(super) earned: f64,
    pub(super) by_words: Option<wikic_search::Hit>,
    pub(super) expansion: Option<Expansion>,
}

/// What the caller wants to see of each hit.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    pub(super) detail: Detail,
    pub(super) fields: &'a [&'a str],
}

#[derive(Clone, Serialize)]
pub struct Hit {
    pub id: EntityId,
    pub title: String,
    entity_type: Option<String>,
    pub file_path: Option<String>,
    score: f64,
    pub snippet: String,
    #[serde(flatten)]
    details: Details,
    #[serde(skip_serializing_if = "Option::is_none")]
    fields: Option<Map<String, Value>>,
    #[serde(flatten)]
    supersession: SupersessionKeys,
    /// Of a `named` entity, whose title alone may not tell it from another.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    path: Vec<Step>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expansion: Option<Expansion>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untrusted: Vec<&'static str>,
}

#[derive(Clone, Serialize)]
#[serde(untagged)]
enum Details {
    Brief {
        #[serde(skip_serializing_if = "Option::is_none")]
        heading: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        line: Option<usize>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        stub: bool,
    },
    Full {
        mem: String,
        origin: Origin,
        stub: bool,
        score_breakdown: Breakdown,
        matched_terms: IndexMap<String, Vec<TermMatch>>,
        summary_heading: Option<String>,
        summary_value: String,
        tokens: usize,
    },
}

const SUMMARY_WORDS: usize = 24;

impl Hit {
    pub(super) fn new(
        view: &View<'_>,
        matches: &Matches<'_>,
        (node, score, cause): (Node<'_>, f64, Cause),
        wanted: Wanted<'_>,
    ) -> Hit {
        let entity = node.entity();
        let (snippet, details) = match wanted.detail {
            Detail::Brief => brief(matches, &node, &cause),
            Detail::Full => full(matches, &node, score, &cause),
        };
        let field = |name: &&str| Some((name.to_string(), metadata::named(&entity?, name)?));
        let has_fields = !wanted.fields.is_empty();
        let path = path_to(view, entity.filter(|it| it.traits().named));

        let mut untrusted = foreign_keys(&node, wanted.detail).to_vec();
        untrusted.extend((has_fields && has_foreign_fields(&node)).then_some("fields"));
        untrusted.extend((!path.is_empty()).then_some("path"));
        Hit {
            id: node.id(),
            title: node.short_title(),
            entity_type: entity.and_then(|it| it.type_name()).map(String::from),
            file_path: entity.map(|entity| entity.path().into()),
            score,
            snippet,
            details,
            fields: has_fields.then(|| wanted.fields.iter().filter_map(field).collect()),
            supersession: SupersessionKeys::of(view, entity),
            path,
            expansion: cause.expansion,
            untrusted,
        }
    }

    /// Of the snippet of a brief hit, from 1.
    pub fn line(&self) -> Option<usize> {
        match self.details {
            Details::Brief { line, .. } => line,
            Details::Full { .. } => None,
        }
    }
}

fn brief(matches: &Matches<'_>, node: &Node<'_>, cause: &Cause) -> (String, Details) {
    let Some(entity) = node.entity() else {
        return (String::new(), Details::Brief { heading: None, line: None, stub: true });
    };
    let by_meaning = cause.by_words.and_then(|hit| nearest_passage(&entity, &hit));
    let LocatedSnippet { snippet, heading, line } = match by_meaning {
        Some((key, passage)) => located_passage(&entity, &key, &passage),
        None => {
            let record = entity.record();
            located_snippet(&entity, cause.by_words.and_then(|hit| matches.excerpt(&hit, &record)))
        }
    };
    (snippet, Details::Brief { heading: heading.map(|it| excerpt(it).into()), line, stub: false })
}

fn full(matches: &Matches<'_>, node: &Node<'_>, score: f64, cause: &Cause) -> (String, Details) {
    let entity = node.entity();
    let record = entity.map(|entity| entity.record()).unwrap_or_default();
    let explanation = cause.by_words.map(|hit| matches.explain(&hit, &record)).unwrap_or_default();
    let mut breakdown = explanation.breakdown;
    if cause.expansion.is_some() {
        breakdown.field_weights.insert("expansion".into(), cause.earned);
    }
    if score < cause.earned {
        breakdown.field_weights.insert("superseded".into(), rounded(score - cause.earned));
    }
    let (heading, summary) = entity.map(|entity| entity.summary()).unwrap_or_default();
    let summary_value = opening(&summary, SUMMARY_WORDS);
    let by_meaning = entity.zip(cause.by_words).and_then(|(it, hit)| nearest_passage(&it, &hit));
    let snippet = by_meaning.map(|(_, passage)| opening(&passage, SNIPPET_WORDS));
    let snippet = snippet.or(explanation.snippet).unwrap_or_else(|| summary_value.clone());
    let details = Details::Full {
        mem: node.mem().name.into(),
        origin: node.origin(),
        stub: entity.is_none(),
        score_breakdown: breakdown,
        matched_terms: explanation.matched_terms,
        summary_heading: heading.map(|heading| excerpt(heading).into()),
        summary_value,
        tokens: record.tokens,
    };
    (snippet, details)
}

/// Where only names or a quote are foreign, a snippet may still be cut from one.
fn foreign_keys(node: &Node<'_>, detail: Detail) -> &'static [&'static str] {
    let is_foreign = node.entity().is_some_and(|entity| entity.has_foreign_text());
    match detail {
        Detail::Brief if is_foreign => &["title", "snippet", "heading"],
        Detail::Full if is_foreign => {
            &["title", "matched_terms", "snippet", "summary_heading", "summary_value"]
        }
        Detail::Brief if node.has_foreign_name() => &["title", "snippet"],
        Detail::Full if node.has_foreign_name() => &["title", "matched_terms", "snippet"],
        Detail::Brief if has_foreign_fields(node) => &["snippet"],
        Detail::Full if has_foreign_fields(node) => &["matched_terms", "snippet"],
        _ => &[],
    }
}
