//! A page of hits, with the counts of all of them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;
use wikic_compiler::text::excerpt;
use wikic_engine::retrieval::MeaningStatus;
use wikic_search::Corrections;

use super::detail::Detail;
use super::found::Found;
use super::hit::Hit;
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
    #[serde(skip_serializing_if = "Corrections::is_empty")]
    pub corrections: Corrections,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub semantic: Option<MeaningStatus>,
    /// Only with `detail: "full"`.
    #[serde(skip_serializing_if = "Option::is_none")]
    facets: Option<Facets>,
    pub hits: Vec<Hit>,
}

impl Answer for Results {}

/// For each `by_…`, how many hits have each value.
type Facets = IndexMap<String, IndexMap<String, usize>>;

/// What the budget had no room for.
#[derive(Serialize)]
struct Omitted {
    hits: usize,
    facet_values: usize,
}

impl Results {
    /// With the first `count` of `hits`.
    pub(super) fn new(
        found: &Found<'_>,
        offset: usize,
        hits: &[Hit],
        count: usize,
        detail: Detail,
        budget: usize,
    ) -> Results {
        let mut omitted = Omitted { hits: hits.len() - count, facet_values: 0 };
        let facets = match detail {
            Detail::Brief => None,
            Detail::Full => Some(facets(found, budget, &mut omitted.facet_values)),
        };
        Results {
            semantic: found.meaning.clone(),
            corrections: found.matches.corrections(),
            facets,
            total: found.matches.total() + found.others.len(),
            returned: count,
            offset,
            total_tokens: found.tokens,
            omitted: Some(omitted).filter(|omitted| omitted.hits + omitted.facet_values > 0),
            hits: hits[..count].into(),
        }
    }
}

fn facets(found: &Found<'_>, budget: usize, omitted_values: &mut usize) -> Facets {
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
    let facets = all.into_iter().map(|(name, counts)| {
        let mut commonest = Vec::from_iter(counts);
        commonest.sort_by_key(|(_, count)| Reverse(**count));
        *omitted_values += commonest.len().saturating_sub(most_values);
        let shown = commonest.into_iter().take(most_values);
        (
            format!("by_{name}"),
            shown.map(|(value, count)| (excerpt(value).into(), *count)).collect(),
        )
    });
    facets.collect()
}
