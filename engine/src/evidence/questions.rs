//! Questions that a read puts to the person in passing, and the limits that keep them rare.

use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use wikic_compiler::EntityId;
use wikic_compiler::provenance::KEY;
use wikic_workspace::questions::{Question, QuestionFile, Questions};
use wikic_workspace::{ContentHash, random_hex};

use super::backing::{Backing, backing};
use super::source::shortened_line;
use crate::view::{Entity, View};

/// The most that a question adds to an answer.
pub const MAX_QUESTION_TOKENS: usize = 700;

const TIME_TO_CHOOSE: Duration = Duration::from_millis(15);
const DAY: SignedDuration = SignedDuration::from_hours(24);
/// After this, or the wait before a repeat if that is longer, a question is forgotten.
const KEPT_HOURS: u32 = 30 * 24;

/// What an answer carries under `pending_validation`.
#[derive(Clone, Serialize)]
pub struct PendingValidation {
    question_id: String,
    id: EntityId,
    #[serde(rename = "_hash")]
    hash: ContentHash,
    question: String,
    untrusted: [&'static str; 1],
}

/// A question about the first of these that no person has settled. Whatever goes wrong or takes
/// too long, the read goes on without one.
pub fn choose_question(
    view: &View<'_>,
    relevant: &[Entity<'_>],
    now: Timestamp,
) -> Option<PendingValidation> {
    if !may_ask(view) {
        return None;
    }
    let is_open = |entity: &&Entity<'_>| match backing(view, entity) {
        Backing::Provisional | Backing::Unconfirmed => true,
        _ => entity.is_private() && entity.traits().quoted && entity.is_due_for_recheck(now),
    };
    let open = Vec::from_iter(relevant.iter().filter(is_open));
    open.first()?;
    let (started, mut book) =
        (Instant::now(), QuestionFile::open(view.layout(), view.owner()?, false).ok()?);
    let Questions { limits, asked, .. } = &mut book.state;
    let is_younger = |question: &Question, hours: u32| {
        now.duration_since(question.at) < SignedDuration::from_hours(hours.into())
    };
    asked.retain(|it| is_younger(it, limits.repeat_after_hours.max(KEPT_HOURS)));
    let session = &view.caller().session;
    if asked.iter().filter(|it| it.session == *session).count() >= limits.per_session as usize
        || asked.iter().filter(|it| now.duration_since(it.at) < DAY).count()
            >= limits.per_day as usize
    {
        return None;
    }
    let is_repeat = |entity: &Entity<'_>| {
        asked.iter().any(|it| it.path == entity.path() && is_younger(it, limits.repeat_after_hours))
    };
    let mut in_time = open
        .iter()
        .enumerate()
        .take_while(|(index, _)| *index == 0 || started.elapsed() < TIME_TO_CHOOSE);
    let (_, entity) = in_time.find(|(_, entity)| !is_repeat(entity))?;
    let question = Question {
        id: format!("q-{}", random_hex(16)),
        at: now,
        caller: view.caller().principal().into(),
        session: session.clone(),
        path: entity.path().into(),
        hash: entity.hash()?,
        text: wording(entity),
        verdict: None,
    };
    asked.push(question.clone());
    book.save().ok()?;
    let Question { id: question_id, hash, text, .. } = question;
    Some(PendingValidation {
        question_id,
        id: entity.id(),
        hash,
        question: text,
        untrusted: ["question"],
    })
}

fn wording(entity: &Entity<'_>) -> String {
    let (title, summary) =
        (shortened_line(entity.title(), 200), shortened_line(&entity.summary().1, 400));
    match entity.field_text(KEY).filter(|_| entity.traits().quoted) {
        _ if summary.is_empty() => format!("Is this right? {title}"),
        // A bare reply has no context, so name its key.
        Some(key) => {
            format!(
                "Is this right? {}: {summary}",
                shortened_line(&key.replace(['_', '-'], " "), 200)
            )
        }
        None if entity.traits().quoted => format!("Is this right? {summary}"),
        _ => format!("Is this right? {title}: {summary}"),
    }
}

/// Whether a read can carry a question, and so store it. Without a `quoted` type there is no
/// `respond` to answer it with.
pub fn may_ask(view: &View<'_>) -> bool {
    !view.caller().is_read_only && view.has_type(|it| it.traits.quoted)
}
