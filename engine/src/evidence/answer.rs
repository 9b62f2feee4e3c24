//! Answering a question with passages, or finding that none can be trusted to.

use jiff::Timestamp;
use rustc_hash::FxHashSet;
use serde::Serialize;
use wikic_compiler::Scope;
use wikic_search::{Corrections, Hit, Key, Query, Shortlist, rounded};

use super::assertion::Assertion;
use super::backing::is_current_knowledge;
use super::citable::{Passage, best_passages};
use super::wanted::Wanted;
use crate::refusal::Refusal;
use crate::retrieval::MeaningStatus;
use crate::view::{Entity, View};
use crate::{memory, retrieval};

pub struct Answer<'a> {
    pub reason: Reason,
    pub coverage: f64,
    pub missing_terms: Vec<String>,
    pub corrections: Corrections,
    /// How far the leads could go by meaning.
    pub meaning: Option<MeaningStatus>,
    /// For lack of coverage, these are only leads.
    pub passages: Vec<Passage<'a>>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Answered,
    NoCoverage,
    LowCoverage,
    Conflict,
    Recheck,
}

const LOW_COVERAGE_FROM: f64 = 0.2;
const MAX_PASSAGES: usize = 3;
const MAX_ENTITIES_READ: usize = 30;

pub fn answer<'v>(
    view: &'v View<'_>,
    question: &str,
    scope: Option<&Scope>,
    now: Timestamp,
) -> Result<Answer<'v>, Refusal> {
    let scope = view.scope(scope, None);
    let excluded =
        vec![retrieval::type_filter(view, |it| it.traits.raw), retrieval::archived_filter()];
    let query = Query { text: question.into(), excluded, ..Query::default() };
    let is_in_scope = |entity: &Entity<'_>| scope.as_ref().is_none_or(|it| it.covers(entity));
    let is_citable =
        |entity: &Entity<'_>| is_in_scope(entity) && is_current_knowledge(view, entity, now);
    let keys_in_scope =
        || FxHashSet::from_iter(view.entities().filter(is_in_scope).map(|it| it.key()));
    let searcher = retrieval::searcher(view)?;
    let leading = |keys: &[Key]| {
        let entities = keys.iter().filter_map(|key| searcher.entity(*key));
        Vec::from_iter(entities.filter(is_citable).take(MAX_ENTITIES_READ))
    };
    let Shortlist { keys, is_complete, terms } = searcher.shortlist(&query, &|_| true)?;
    let mut entities = leading(&keys);
    // Listing a scope costs more than the search, so it waits until the leaders lie outside it.
    if entities.len() < MAX_ENTITIES_READ && !is_complete {
        let wanted = keys_in_scope();
        entities = leading(&searcher.shortlist(&query, &|key| wanted.contains(&key))?.keys);
    }

    let kind = Wanted::by(question);
    let all = entities.iter().flat_map(|entity| best_passages(entity, &terms, kind));
    let (mut passages, mut leads): (Vec<_>, Vec<_>) = all.partition(|it| it.is_answer);
    let Some((best, rest)) = passages.split_first() else {
        leads.retain(|it| terms.are_touched_by(it.terms));
        let nearest = leads.iter().map(|it| (it.coverage, it.terms));
        let (coverage, found) = nearest
            .reduce(|best, next| if next.0 > best.0 { next } else { best })
            .unwrap_or_default();
        // The passage that `coverage` speaks of comes first, and then one for each further entity.
        leads.sort_by_key(|it| it.terms != found);
        let mut seen = FxHashSet::default();
        leads.retain(|it| seen.insert(it.entity.key()));
        let mut meaning = None;
        if view.snapshot.config().search.semantic {
            let wanted = scope.as_ref().map(|_| keys_in_scope());
            let is_wanted = |key| wanted.as_ref().is_none_or(|keys| keys.contains(&key));
            let (matches, status) = searcher.find(&query, &is_wanted)?;
            if matches!(status, Some(MeaningStatus::Used { embedded: 1.., .. })) {
                let lead = |hit: &Hit| {
                    let entity = searcher.entity(hit.key).filter(is_citable)?;
                    match retrieval::nearest_passage(&entity, hit).filter(|it| it.0 != "title") {
                        Some((section, text)) => {
                            Some(Passage::lead(entity, &section, &text, &terms))
                        }
                        None => best_passages(&entity, &terms, kind).into_iter().next(),
                    }
                };
                leads = matches
                    .best(MAX_ENTITIES_READ)
                    .iter()
                    .filter_map(lead)
                    .take(MAX_PASSAGES)
                    .collect();
            }
            meaning = status;
        }
        leads.truncate(MAX_PASSAGES);
        return Ok(Answer {
            reason: if coverage < LOW_COVERAGE_FROM {
                Reason::NoCoverage
            } else {
                Reason::LowCoverage
            },
            coverage,
            missing_terms: terms.missing(found),
            corrections: terms.corrections(),
            meaning,
            passages: leads,
        });
    };
    let found = best.terms;
    let rival = rival_of(view, best, rest).filter(is_citable);
    let reason = match rival {
        Some(_) => Reason::Conflict,
        None if best.entity.is_due_for_recheck(now) => Reason::Recheck,
        None => Reason::Answered,
    };
    if let Some(rival) = rival {
        passages.retain(|it| it.entity.key() != rival.key());
        passages.splice(1..1, best_passages(&rival, &terms, kind).into_iter().take(1));
    } else if let Some(text) = passages[0].sequel.take() {
        let sequel = Passage::lead(passages[0].entity, &passages[0].section, &text, &terms);
        passages.retain(|it| it.entity.key() != sequel.entity.key() || it.text != text);
        passages.insert(1, sequel);
    }
    passages.truncate(MAX_PASSAGES);
    Ok(Answer {
        reason,
        coverage: rounded(terms.coverage(found)),
        missing_terms: terms.missing(found),
        corrections: terms.corrections(),
        meaning: None,
        passages,
    })
}

/// What an edge sets against the best passage, or what fits the question as well and says otherwise.
fn rival_of<'a>(
    view: &'a View<'_>,
    best: &Passage<'a>,
    rest: &[Passage<'a>],
) -> Option<Entity<'a>> {
    let assertion = |it: &Passage<'_>| Assertion::of(&it.text, it.entity.mem().language());
    let claimed = assertion(best);
    // Two films may well have different ratings.
    let mut equals = rest.iter().filter(|it| {
        it.terms == best.terms && it.entity.key() != best.entity.key() && !it.is_properties
    });
    let contrary = equals.find(|it| claimed.contradicts(&assertion(it)));
    contrary
        .map(|it| it.entity)
        .or_else(|| memory::supersession(view, &best.entity).contested_by.first().copied())
}
