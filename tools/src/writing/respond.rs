//! `respond`: the person's answer to a question that a read has carried.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wikic_compiler::EntityId;
use wikic_compiler::edit::field_value;
use wikic_compiler::provenance::{VERIFIED, credit_for_person};
use wikic_compiler::text::excerpt;
use wikic_engine::plan::Plan;
use wikic_engine::refusal::{Code, Fault, Refusal, invalid_arguments};
use wikic_engine::view::View;
use wikic_engine::write::Receipt;
use wikic_engine::{ToolContext, approval};
use wikic_workspace::questions::{Limits, Question, Verdict};

use super::archive::archive;
use super::draft::Draft;
use super::{Terms, text_form};
use crate::tool::{Answer, Effect, Tool, WriteTool};

pub(crate) struct Respond;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// From `pending_validation`.
    question_id: Option<String>,
    /// What the person said.
    verdict: Option<Verdict>,
    /// To be asked less. Limits only tighten.
    limits: Option<WantedLimits>,
    #[serde(flatten)]
    terms: Terms,
}

#[derive(Deserialize, JsonSchema)]
struct WantedLimits {
    /// Questions a session.
    per_session: Option<u32>,
    /// Questions a day.
    per_day: Option<u32>,
    /// The wait before a repeat.
    repeat_after_hours: Option<u32>,
}

#[derive(Serialize)]
pub(crate) struct Response {
    #[serde(flatten)]
    outcome: Option<Outcome>,
    limits: Limits,
    #[serde(flatten)]
    receipt: Receipt,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untrusted: Vec<&'static str>,
}

impl Answer for Response {
    fn text(&self) -> String {
        text_form::of_write(self)
    }
}

#[derive(Serialize)]
struct Outcome {
    id: Option<EntityId>,
    verdict: Verdict,
    /// `confirmed`, `archived`, `noted` or `none`.
    effect: &'static str,
    /// Where a person decides on a shared item.
    #[serde(skip_serializing_if = "Option::is_none")]
    approval_url: Option<String>,
}

impl Tool for Respond {
    const NAME: &str = "respond";
    const DESCRIPTION: &str = "Passes on the person's answer to a `pending_validation`; never answer one yourself. \
        It settles their private item, and leaves a note for reviewers on a shared one.";
    type Arguments = Arguments;
    type Answer = Response;

    fn is_served(view: &View<'_>) -> bool {
        view.has_type(|it| it.traits.quoted)
    }
}

impl WriteTool for Respond {
    const EFFECT: Effect = Effect::Changes { is_idempotent: true };

    fn run(context: ToolContext<'_>, arguments: Arguments) -> Result<Response, Refusal> {
        let answer = match (&arguments.question_id, arguments.verdict) {
            (Some(id), Some(verdict)) => Some((id, verdict)),
            (None, None) if arguments.limits.is_some() => None,
            (Some(_), None) => {
                return Err(invalid_arguments([Fault::new(
                    "verdict",
                    "is needed with `question_id`",
                )]));
            }
            (None, _) => {
                return Err(invalid_arguments([Fault::new(
                    "question_id",
                    "is needed, unless you give only `limits`",
                )]));
            }
        };
        let unusable = |error: std::io::Error| {
            Refusal::new(
                Code::WriteFailed,
                format!("cannot use the person's `questions.json` in private storage: {error}"),
            )
            .with_remedy(
                "Tell the person. Deleting that file forgets open questions and lowered limits.",
            )
        };
        let mut book = context.questions()?.map_err(unusable)?;
        let request = arguments.terms.request(Self::NAME, []);
        let (mut outcome, mut receipt) =
            (None, Receipt { dry_run: request.is_dry_run, ..Receipt::default() });
        if let Some((id, verdict)) = answer {
            let is_own =
                |it: &&mut Question| it.id == *id && it.caller == context.caller.principal();
            let question = book
                .state
                .asked
                .iter_mut()
                .find(is_own)
                .filter(|it| it.verdict.is_none_or(|it| it == verdict));
            let question = question.ok_or_else(|| {
                Refusal::new(
                    Code::QuestionNotFound,
                    format!("you have no open question `{}`", excerpt(id)),
                )
            })?;
            let written = context.write(&request, |view, plan| {
                settle(view, plan, question, verdict, request.reason)
            })?;
            (outcome, receipt) = (Some(written.0), written.1);
            question.verdict = Some(verdict);
        }
        let limits = &mut book.state.limits;
        if let Some(wanted) = &arguments.limits {
            limits.per_session = limits.per_session.min(wanted.per_session.unwrap_or(u32::MAX));
            limits.per_day = limits.per_day.min(wanted.per_day.unwrap_or(u32::MAX));
            limits.repeat_after_hours =
                limits.repeat_after_hours.max(wanted.repeat_after_hours.unwrap_or(0));
        }
        if !request.is_dry_run {
            book.save().map_err(unusable)?;
        }
        let untrusted = Vec::from_iter(receipt.diff.as_ref().map(|_| "diff"));
        Ok(Response { outcome, limits: book.state.limits, receipt, untrusted })
    }
}

fn settle(
    view: &View<'_>,
    plan: &mut Plan,
    question: &Question,
    verdict: Verdict,
    reason: Option<&str>,
) -> Result<Outcome, Refusal> {
    let entity = view.entity_at(&question.path);
    let outcome = |effect, approval_url| {
        Ok(Outcome { id: entity.map(|it| it.id()), verdict, effect, approval_url })
    };
    if question.verdict.is_some() || verdict == Verdict::Skip {
        return outcome("none", None);
    }
    let Some(entity) = entity.filter(|it| it.hash().as_ref() == Some(&question.hash)) else {
        return Err(Refusal::new(
            Code::HashMismatch,
            "the item has changed or gone since the question was asked",
        )
        .with_detail("question_id", &question.id)
        .with_remedy("Drop the question: the answer was to a text that no longer stands."));
    };
    let (credit, person) = (view.caller().credit(), view.owner().unwrap_or_default());
    if !entity.is_private() {
        let word = match verdict {
            Verdict::Confirm => "agreed",
            Verdict::Reject => "disagreed",
            _ => "was unsure",
        };
        let why = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
        let note = format!("Reports that {person} {word} when asked{why}");
        return match approval::add_note(view, plan, &entity, note)? {
            Some(change_id) => outcome("noted", Some(approval::url(view, Some(&change_id)))),
            None => outcome("none", None),
        };
    }
    plan.summary = format!("Settle {}", entity.path());
    match verdict {
        Verdict::Confirm => {
            let earlier = entity
                .document()
                .field(VERIFIED)
                .into_iter()
                .flat_map(|it| it.items())
                .map(field_value);
            let stamp = json!({"by": credit_for_person(person), "at": plan.stamp(), "via": credit});
            let mut draft = Draft::of(view, plan, entity)?;
            draft.stamp(VERIFIED, &Value::from_iter(earlier.chain([stamp])));
            draft.finish(plan);
            outcome("confirmed", None)
        }
        Verdict::Reject => {
            archive(view, plan, entity, reason.or(Some("rejected when asked")), None)?;
            outcome("archived", None)
        }
        Verdict::Unsure | Verdict::Skip => outcome("none", None),
    }
}
