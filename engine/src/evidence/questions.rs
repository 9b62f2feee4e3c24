//! Questions that a read puts to the person in passing, and the limits that keep them rare.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::claim::KEY;
use super::source::shortened_line;
use crate::replace::{Owner, replace_file};
use crate::state::{Layout, random_hex};
use crate::view::{Backing, Entity, View};

/// The most that a question adds to an answer.
pub(crate) const MOST_TOKENS: usize = 500;

const FORMAT: u32 = 1;
const TIME_TO_CHOOSE: Duration = Duration::from_millis(15);
const DAY: SignedDuration = SignedDuration::from_hours(24);
/// After this, or the wait before a repeat if that is longer, a question is forgotten.
const KEPT_HOURS: u32 = 30 * 24;

/// What an answer carries under `pending_validation`.
#[derive(Clone, Serialize)]
pub(crate) struct PendingValidation {
    question_id: String,
    id: String,
    #[serde(rename = "_hash")]
    hash: String,
    question: String,
    untrusted: [&'static str; 1],
}

/// One person's questions and limits, locked for as long as it lives.
pub(crate) struct QuestionBook {
    pub state: State,
    file: PathBuf,
    _lock: File,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    format: u32,
    pub limits: Limits,
    pub asked: Vec<Question>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Limits {
    pub per_session: u32,
    pub per_day: u32,
    pub repeat_after_hours: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Question {
    pub id: String,
    pub at: Timestamp,
    /// The principal that it was handed to.
    pub caller: String,
    session: String,
    pub path: String,
    pub hash: String,
    pub text: String,
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Confirm,
    Reject,
    Unsure,
    Skip,
}

/// A question about the first of these that no person has settled. Whatever goes wrong or takes
/// too long, the read goes on without one.
pub(crate) fn choose(
    view: &View<'_>,
    relevant: &[Entity<'_>],
    now: Timestamp,
) -> Option<PendingValidation> {
    if view.caller().is_read_only {
        return None;
    }
    let is_open = |entity: &&Entity<'_>| match view.backing(entity) {
        Backing::Provisional | Backing::Unconfirmed => true,
        _ => entity.is_private() && entity.traits().quoted && entity.is_due_for_recheck(now),
    };
    let open = Vec::from_iter(relevant.iter().filter(is_open));
    open.first()?;
    let (started, mut book) =
        (Instant::now(), QuestionBook::open(QuestionBook::place(view), File::try_lock).ok()?);
    let State { limits, asked, .. } = &mut book.state;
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
        // A reply says nothing without what it answers.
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

impl QuestionBook {
    /// The folder in local state of the caller's person.
    pub fn place(view: &View<'_>) -> Option<(Layout, String)> {
        view.person_asked().map(|(layout, person)| (layout.clone(), format!("private/{person}")))
    }

    pub fn exists(layout: &Layout, folder: &str) -> bool {
        layout.absolute(&format!(".wikic/{folder}/questions.json")).exists()
    }

    pub fn open<E: Into<io::Error>>(
        place: Option<(Layout, String)>,
        take: fn(&File) -> Result<(), E>,
    ) -> io::Result<QuestionBook> {
        let (layout, folder) = &place.ok_or(io::ErrorKind::PermissionDenied)?;
        let lock = layout
            .open_local_file(&format!("{folder}/questions.lock"), File::options().write(true))?;
        take(&lock).map_err(Into::into)?;
        let file = layout.create_local_folder(folder)?.join("questions.json");
        let state = match fs::read(&file) {
            Ok(bytes) => State::read(&bytes)?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => State {
                format: FORMAT,
                limits: Limits { per_session: 3, per_day: 10, repeat_after_hours: 48 },
                asked: Vec::new(),
            },
            Err(error) => return Err(error),
        };
        Ok(QuestionBook { state, file, _lock: lock })
    }

    pub fn save(&self) -> io::Result<()> {
        let owner = Owner::Wikic { staging_folder: self.file.parent().unwrap_or(&self.file) };
        replace_file(&self.file, &serde_json::to_vec_pretty(&self.state)?, owner)
    }
}

impl State {
    fn read(bytes: &[u8]) -> io::Result<State> {
        let value: serde_json::Value = serde_json::from_slice(bytes)?;
        if value["format"].as_u64() > Some(FORMAT.into()) {
            return Err(io::Error::other("a newer wikic wrote it"));
        }
        Ok(serde_json::from_value(value)?)
    }
}
