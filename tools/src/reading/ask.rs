//! `ask`: the passages that have a question's words, or the reason why there are none to trust.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_compiler::config::Origin;
use wikic_compiler::schema::QUOTE_FIELD;
use wikic_compiler::{EntityId, Scope};
pub use wikic_engine::evidence::Reason;
use wikic_engine::evidence::{self, Adopted, Backing, Passage, PendingValidation, shortened_line};
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments};
use wikic_engine::retrieval::MeaningStatus;
use wikic_engine::view::{Node, View, records};
use wikic_search::Corrections;
use wikic_workspace::clock;

use crate::tool::{Answer, ReadTool, Tool};

pub struct Ask;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    /// In the words that the answer would use.
    #[schemars(length(max = 2000))]
    question: String,
    /// Only at, below or above this `mem/folder`.
    scope: Option<Scope>,
}

#[derive(Serialize)]
pub struct AskAnswer {
    pub abstained: bool,
    pub reason: Reason,
    pub coverage: f64,
    pub missing_terms: Vec<String>,
    #[serde(skip_serializing_if = "Corrections::is_empty")]
    pub corrections: Corrections,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub semantic: Option<MeaningStatus>,
    /// If it abstains for lack of coverage, these are only leads.
    pub passages: Vec<Citation>,
    /// Changes in the inbox. One of them may hold the answer.
    pub awaiting_review: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pending_validation: Option<PendingValidation>,
}

impl Answer for AskAnswer {}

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

impl Tool for Ask {
    const NAME: &str = "ask";
    const DESCRIPTION: &str = "Cites up to three verbatim passages for a question, or abstains, says why, \
        and gives the nearest as leads. Check that a passage answers before you rely on it.";
    type Arguments = Arguments;
    type Answer = AskAnswer;

    fn stores_questions(view: &View<'_>) -> bool {
        evidence::may_ask(view)
    }
}

impl ReadTool for Ask {
    fn run(
        view: &View<'_>,
        Arguments { question, scope }: Arguments,
    ) -> Result<AskAnswer, Refusal> {
        if question.trim().is_empty() {
            return Err(invalid_arguments([Fault::new("question", "is empty")]));
        }
        let now = clock::now();
        let found = evidence::answer(view, &question, scope.as_ref(), now)?;
        let cited = Vec::from_iter(found.passages.iter().map(|it| it.entity));
        Ok(AskAnswer {
            abstained: found.reason != Reason::Answered,
            reason: found.reason,
            coverage: found.coverage,
            missing_terms: found.missing_terms,
            corrections: found.corrections,
            semantic: found.meaning,
            awaiting_review: records::pending(view).len(),
            pending_validation: evidence::choose_question(view, &cited, now),
            passages: found.passages.into_iter().map(|it| Citation::of(view, it, now)).collect(),
        })
    }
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
