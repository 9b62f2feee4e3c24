//! `ask`: the passages that have a question's words, or the reason why there are none to trust.

use jiff::Timestamp;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_compiler::config::Origin;
use wikic_compiler::schema::QUOTE_FIELD;
use wikic_compiler::{EntityId, Scope};
use wikic_engine::evidence::{
    self, Adopted, Assertion, Backing, PendingValidation, passages, shortened_line,
};
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments};
use wikic_engine::view::{Entity, Node, View, records};
use wikic_engine::{memory, retrieval};
use wikic_search::{Key, Query, Shortlist, TermSet, Terms, rounded};
use wikic_workspace::clock;

use crate::tool::{Answer, ReadTool, Tool};

pub struct Ask;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    /// In the words that the answer would use.
    #[schemars(length(max = 2000))]
    question: String,
    /// Only what is filed at this `mem/folder`, below it or above it.
    scope: Option<Scope>,
}

#[derive(Serialize)]
pub struct Finding {
    pub abstained: bool,
    pub reason: Reason,
    pub coverage: f64,
    pub missing_terms: Vec<String>,
    pub passages: Vec<Citation>,
    /// Changes in the inbox. One of them may hold the answer.
    pub awaiting_review: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pending_validation: Option<PendingValidation>,
}

impl Answer for Finding {}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Answered,
    NoCoverage,
    LowCoverage,
    Conflict,
    Recheck,
}

#[derive(Serialize)]
pub struct Citation {
    pub id: EntityId,
    title: String,
    pub section: String,
    pub text: String,
    pub date: Option<Timestamp>,
    pub review: Backing,
    coverage: f64,
    origin: Origin,
    file_path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    quote: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<EntityId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    adopted: Option<Adopted>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    recheck: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untrusted: Vec<&'static str>,
}

struct Passage<'a> {
    entity: Entity<'a>,
    section: String,
    text: String,
    /// With those of the title and headings above it.
    terms: TermSet,
    coverage: f64,
    /// That of the title alone, which settles a tie.
    title_coverage: f64,
}

const ANSWERS_FROM: f64 = 0.4;
const CITES_FROM: f64 = 0.2;
/// A further passage needs this share of the best one's coverage.
const SHARE_OF_BEST: f64 = 0.6;
const MAX_PASSAGES: usize = 3;
const MAX_ENTITIES_READ: usize = 30;

impl Tool for Ask {
    const NAME: &str = "ask";
    const DESCRIPTION: &str = "Cites up to three verbatim passages for a question, or abstains and says why. \
        It matches words, so check that a passage answers before you rely on it.";
    type Arguments = Arguments;
    type Answer = Finding;

    fn stores_questions(view: &View<'_>) -> bool {
        evidence::may_ask(view)
    }
}

impl ReadTool for Ask {
    fn run(view: &View<'_>, Arguments { question, scope }: Arguments) -> Result<Finding, Refusal> {
        if question.trim().is_empty() {
            return Err(invalid_arguments([Fault::new("question", "is empty")]));
        }
        let (now, scope) = (clock::now(), view.scope(scope.as_ref(), None));
        let excluded =
            vec![retrieval::type_filter(view, |it| it.traits.raw), retrieval::archived_filter()];
        let query = Query { text: question, excluded, ..Query::default() };
        let is_in_scope = |entity: &Entity<'_>| scope.as_ref().is_none_or(|it| it.covers(entity));
        let is_citable = |entity: &Entity<'_>| {
            is_in_scope(entity) && evidence::is_current_knowledge(view, entity, now)
        };
        let searcher = retrieval::searcher(view)?;
        let leading = |keys: &[Key]| {
            let entities = keys.iter().filter_map(|key| searcher.entity(*key));
            Vec::from_iter(entities.filter(is_citable).take(MAX_ENTITIES_READ))
        };
        let Shortlist { keys, is_complete, terms } = searcher.shortlist(&query, &|_| true)?;
        let mut entities = leading(&keys);
        // Listing a scope costs more than the search, so it waits until the leaders lie outside it.
        if entities.len() < MAX_ENTITIES_READ && !is_complete {
            let wanted: FxHashSet<Key> =
                view.entities().filter(is_in_scope).map(|it| it.key()).collect();
            entities = leading(&searcher.shortlist(&query, &|key| wanted.contains(&key))?.keys);
        }

        let mut cited =
            Vec::from_iter(entities.iter().flat_map(|entity| best_passages(entity, &terms)));
        cited.sort_by(|one, other| {
            other
                .coverage
                .total_cmp(&one.coverage)
                .then(other.title_coverage.total_cmp(&one.title_coverage))
        });
        let (coverage, found) = cited.first().map(|it| (it.coverage, it.terms)).unwrap_or_default();
        cited.retain(|it| it.coverage >= CITES_FROM.max(coverage * SHARE_OF_BEST));
        let rival = cited
            .split_first()
            .and_then(|(best, rest)| rival_of(view, best, rest).filter(is_citable));
        if let Some(rival) = rival {
            cited.retain(|it| it.entity.key() != rival.key());
            cited.splice(1..1, best_passages(&rival, &terms).into_iter().take(1));
        }
        cited.truncate(MAX_PASSAGES);
        let reason = match coverage {
            _ if cited.is_empty() => Reason::NoCoverage,
            ..ANSWERS_FROM => Reason::LowCoverage,
            _ if rival.is_some() => Reason::Conflict,
            _ if cited[0].entity.is_due_for_recheck(now) => Reason::Recheck,
            _ => Reason::Answered,
        };
        Ok(Finding {
            abstained: reason != Reason::Answered,
            reason,
            coverage,
            missing_terms: terms.missing(found),
            awaiting_review: records::pending(view).len(),
            pending_validation: evidence::choose_question(
                view,
                &Vec::from_iter(cited.iter().map(|it| it.entity)),
                now,
            ),
            passages: cited.into_iter().map(|it| Citation::of(view, it, now)).collect(),
        })
    }
}

/// An entity's best passage, and then each that has a term which those before it lack.
fn best_passages<'a>(entity: &Entity<'a>, terms: &Terms) -> Vec<Passage<'a>> {
    let quote = entity.field_text(QUOTE_FIELD).filter(|_| entity.traits().quoted);
    let names = [entity.title()].into_iter().chain(entity.document().aliases()).chain(quote);
    let named = names.fold(TermSet::default(), |set, name| set.with(terms.found_in(name)));
    let parts = entity.parts();
    let sections =
        parts.sections.iter().map(|(key, part)| (key.as_str(), part.heading, &*part.text));
    let mut all = Vec::new();
    for (section, heading, text) in [("content", "", &*parts.content)].into_iter().chain(sections) {
        let above = named.with(terms.found_in(heading));
        for (subheading, text) in passages(text) {
            all.push((
                section,
                text,
                above.with(terms.found_in(subheading)).with(terms.found_in(text)),
            ));
        }
    }
    if all.is_empty() {
        all.push(("title", entity.title(), named));
    }
    all.sort_by(|one, other| terms.coverage(other.2).total_cmp(&terms.coverage(one.2)));
    let mut seen = None::<TermSet>;
    all.retain(|(.., found)| {
        let more = Some(found.with(seen.unwrap_or_default()));
        std::mem::replace(&mut seen, more) != more
    });
    let passage = |(section, text, found): (&str, &str, TermSet)| Passage {
        entity: *entity,
        section: section.into(),
        text: text.into(),
        terms: found,
        coverage: rounded(terms.coverage(found)),
        title_coverage: terms.coverage(terms.found_in(entity.title())),
    };
    all.into_iter().take(MAX_PASSAGES).map(passage).collect()
}

/// What an edge sets against the best passage, or what fits the question as well and says otherwise.
fn rival_of<'a>(
    view: &'a View<'_>,
    best: &Passage<'a>,
    rest: &[Passage<'a>],
) -> Option<Entity<'a>> {
    let assertion = Assertion::of(&best.text);
    let equals =
        rest.iter().filter(|it| it.terms == best.terms && it.entity.key() != best.entity.key());
    let contrary = equals.into_iter().find(|it| assertion.contradicts(&Assertion::of(&it.text)));
    contrary
        .map(|it| it.entity)
        .or_else(|| memory::supersession(view, &best.entity).contested_by.first().copied())
}

impl Citation {
    fn of(view: &View<'_>, passage: Passage<'_>, now: Timestamp) -> Citation {
        let Passage { entity, section, text, coverage, .. } = passage;
        let (node, is_quoted) = (Node::Entity(entity), entity.traits().quoted);
        // A statement can be a sentence of its source, word for word.
        let untrusted = match () {
            () if entity.has_foreign_text() => vec!["title", "section", "text", "quote"],
            () if is_quoted => vec!["title", "text", "quote"],
            () if node.has_foreign_name() => vec!["title", "text"],
            () => Vec::new(),
        };
        Citation {
            id: entity.id(),
            title: node.short_title(),
            section,
            text,
            date: entity.date(),
            review: evidence::backing(view, &entity),
            coverage,
            origin: entity.origin(),
            file_path: entity.path().into(),
            quote: entity
                .field_text(QUOTE_FIELD)
                .filter(|_| is_quoted)
                .map(|it| shortened_line(it, 700)),
            source: evidence::source_of(view, &entity).map(|source| source.id()),
            adopted: evidence::adopted(view, &entity),
            recheck: entity.is_due_for_recheck(now),
            untrusted,
        }
    }
}
