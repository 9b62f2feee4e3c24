//! A statement with its quote: whether the source has the quote, and what speaks for a review.

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use wikic_compiler::EntityId;
use wikic_compiler::config::private_owner;
use wikic_compiler::provenance::{SIGNALS, SOURCE};
use wikic_compiler::schema::{ReviewMode, parse_instant};
use wikic_compiler::syntax::{Document, Node};
use wikic_compiler::text::excerpt;
use wikic_search::Query;

use super::assertion::{Assertion, goes_beyond, is_negated};
use super::backing::{config, is_current_knowledge};
use super::excerpt::is_excerpt;
use super::qualifiers::casts_doubt;
use super::quote::{self, LEEWAY_SECONDS, SHORTEST_QUOTE};
use super::sentences::{is_struck_out, lead_ins, rest_of_sentence};
use super::signals::{has_injection, has_payment_data, is_external};
use super::source::{KIND, RECIPIENTS, SENDER, TIMESTAMP, stored_text};
use super::times::{clock_time, parse_seconds};
use crate::naming::Folder;
use crate::plan::Plan;
use crate::refusal::{Code, Fault, Refusal, invalid_arguments};
use crate::retrieval;
use crate::view::{Entity, View};

/// Joins texts so that the digits of two do not run together into a card number.
pub(super) const APART: &str = "\n|\n";

/// A source, which may be only planned as yet.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub path: &'a str,
    pub document: &'a Document,
    pub file_text: &'a str,
}

pub struct Claim<'a> {
    pub source: Source<'a>,
    pub title: &'a str,
    pub statement: &'a str,
    pub quote: &'a str,
    /// All else that its file is to say, such as metadata and the descriptions of rows.
    pub details: &'a str,
    pub replaces: &'a [Entity<'a>],
    /// Whether its writer says that it contradicts something.
    pub is_opposed: bool,
}

/// Why a claim waits for a person, whatever the policy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    PaymentData,
    Contradiction,
    PromptInjection,
    ExternalSender,
    ReplacesConfirmedRule,
    UncheckedQuote,
}

pub struct Assessment {
    pub signals: Vec<Signal>,
    pub possible_duplicates: Vec<Rival>,
}

/// A current fact or rule in nearly the same words.
#[derive(Serialize)]
pub struct Rival {
    id: EntityId,
    title: String,
    contradicts: bool,
}

impl<'a> Source<'a> {
    pub fn of(entity: &Entity<'a>) -> Source<'a> {
        Source { path: entity.path(), document: entity.document(), file_text: entity.text() }
    }

    /// Gives the time at which a transcript has the quote. `argument` names the quote in a refusal.
    pub fn verify(
        &self,
        argument: &str,
        quote: &str,
        at: Option<&str>,
    ) -> Result<Option<String>, Refusal> {
        let not_found = |cause: &str, message: String| {
            let refusal = Refusal::new(Code::QuoteNotFound, format!("`{argument}` {message}"));
            refusal.with_detail("argument", argument).with_detail("cause", cause)
        };
        let length = quote::length(quote);
        if length < SHORTEST_QUOTE {
            let message = format!("has {length} characters, and needs at least {SHORTEST_QUOTE}");
            return Err(not_found("too_short", message).with_detail("minimum", SHORTEST_QUOTE));
        }
        let places = quote::find(self.text(), quote);
        if places.is_empty() {
            return Err(not_found(
                "absent",
                "does not occur in the source as whole words and numbers".into(),
            ));
        }
        let times = places.iter().filter_map(|place| Some(clock_time(place.seconds?.0)));
        let Some(at) = at.filter(|_| times.clone().next().is_some()) else {
            return Ok(times.clone().next().or(at.map(|it| excerpt(it).into())));
        };
        let seconds = self.seconds_into(at).ok_or_else(|| {
            invalid_arguments([Fault::new(
                "evidence.at",
                "is not a time in the meeting, such as `00:12:30`",
            )])
        })?;
        match places.iter().find(|place| place.is_near(seconds)) {
            Some(place) => Ok(place.seconds.map(|it| clock_time(it.0))),
            None => {
                let message =
                    format!("is not spoken within {LEEWAY_SECONDS} s of {}", clock_time(seconds));
                Err(not_found("wrong_time", message)
                    .with_detail("spoken_at", Vec::from_iter(times.take(5))))
            }
        }
    }

    fn text(&self) -> &'a str {
        stored_text(self.document, self.file_text)
    }

    /// Whether the quote leaves out what negates, limits or disputes it, in any place where it stands.
    fn undermines(&self, quote: &str) -> bool {
        let text = self.text();
        quote::find(text, quote).into_iter().any(|quote::Place { bytes, .. }| {
            let start = bytes.start;
            let mut quoted = quote.split_whitespace().peekable();
            let spanned = text[bytes.clone()].split_whitespace();
            let skipped = spanned.filter(|word| quoted.next_if_eq(word).is_none());
            let interjected = Vec::from_iter(skipped).join(" ");
            let around = rest_of_sentence(text, bytes).into_iter().chain(lead_ins(text, start));
            is_struck_out(text, start)
                || around.chain([&*interjected]).any(|it| is_negated(it) || casts_doubt(it))
        })
    }

    fn field(&self, key: &str) -> Option<&'a str> {
        self.document.field(key)?.text()
    }

    fn seconds_into(&self, at: &str) -> Option<u32> {
        parse_seconds(at).or_else(|| {
            let since = parse_instant(at)?.duration_since(parse_instant(self.field(TIMESTAMP)?)?);
            since.as_secs().try_into().ok()
        })
    }

    /// A meeting or a document has no address to judge by. A mail without one is from anybody.
    fn is_external(&self, own_domains: &[String]) -> bool {
        let sender = self.field(SENDER).unwrap_or_default();
        let recipients = self.document.field(RECIPIENTS).into_iter().flat_map(Node::items);
        (sender.contains('@') || matches!(self.field(KIND), Some("mail" | "attachment")))
            && is_external(sender, &Vec::from_iter(recipients.filter_map(Node::text)), own_domains)
    }
}

impl Claim<'_> {
    /// `folder` is where it is to be filed.
    pub fn assess(
        &self,
        view: &View<'_>,
        folder: &Folder<'_>,
        now: Timestamp,
    ) -> Result<Assessment, Refusal> {
        let rivals = self.rivals(view, folder, now)?;
        let own_words = [self.title, self.statement, self.quote, self.details].join(APART);
        let subject = self.source.document.title().unwrap_or_default();
        let signs = [
            (Signal::PaymentData, has_payment_data(&own_words)),
            (Signal::Contradiction, self.is_opposed || rivals.iter().any(|it| it.contradicts)),
            (
                Signal::PromptInjection,
                [&own_words, subject, self.source.text()].into_iter().any(has_injection),
            ),
            (Signal::ExternalSender, self.source.is_external(&config(view).internal_domains)),
            (Signal::ReplacesConfirmedRule, self.replaces.iter().any(|it| it.is_persons_work())),
            (
                Signal::UncheckedQuote,
                self.source.document.provenance().is_from_agent()
                    || is_excerpt(self.source.document)
                    || goes_beyond(self.title, self.statement, self.quote, folder.mem.language())
                    || self.source.undermines(self.quote),
            ),
        ];
        let signals = signs.into_iter().filter_map(|(signal, is_seen)| is_seen.then_some(signal));
        Ok(Assessment { signals: signals.collect(), possible_duplicates: rivals })
    }

    /// Holds a shared claim that has signals, and keeps on its record what a reviewer is shown.
    pub fn route(&self, plan: &mut Plan, signals: &[Signal]) {
        signals.iter().for_each(|signal| plan.review.require(ReviewMode::Hold, signal.name()));
        if let Some(owner) = private_owner(self.source.path) {
            plan.review.require(ReviewMode::Hold, "private-source");
            plan.review.owner = Some(owner.into());
        }
        // As the source spells it, so that it can be found there again.
        let text = self.source.text();
        let quote = quote::find(text, self.quote)
            .into_iter()
            .next()
            .map_or(self.quote, |it| &text[it.bytes]);
        let names = Vec::from_iter(signals.iter().map(|it| it.name()));
        plan.review.data.insert("quote".into(), quote.into());
        plan.review.data.insert(SOURCE.into(), self.source.path.into());
        plan.review.data.insert(SIGNALS.into(), names.into());
    }

    fn rivals(
        &self,
        view: &View<'_>,
        folder: &Folder<'_>,
        now: Timestamp,
    ) -> Result<Vec<Rival>, Refusal> {
        const MAX_COMPARED: usize = 200;
        const MAX_NAMED: usize = 5;
        const MIN_SIMILARITY: f64 = 0.5;
        let query = Query {
            text: self.statement.into(),
            filters: vec![retrieval::type_filter(view, |it| it.traits.quoted)],
            ..Query::default()
        };
        let searcher = retrieval::searcher(view)?;
        let hits = searcher.search(&query, &|_| true)?.best(MAX_COMPARED);
        let assertion = Assertion::of(self.statement, folder.mem.language());
        let rival = |entity: Entity<'_>| {
            let theirs = Assertion::of(&entity.summary().1, folder.mem.language());
            let is_rival = assertion.similarity(&theirs) >= MIN_SIMILARITY
                && entity.mem().name == folder.mem.name
                && (!entity.is_private() || private_owner(&folder.path).is_some())
                && !self.replaces.iter().any(|it| it.key() == entity.key())
                && is_current_knowledge(view, &entity, now);
            let contradicts = assertion.contradicts(&theirs);
            is_rival.then(|| Rival {
                id: entity.id(),
                title: excerpt(entity.title()).into(),
                contradicts,
            })
        };
        let mut rivals =
            Vec::from_iter(hits.iter().filter_map(|hit| rival(searcher.entity(hit.key)?)));
        rivals.sort_by_key(|rival| !rival.contradicts);
        rivals.truncate(MAX_NAMED);
        Ok(rivals)
    }
}

impl Signal {
    pub fn name(self) -> &'static str {
        match self {
            Signal::PaymentData => "payment-data",
            Signal::Contradiction => "contradiction",
            Signal::PromptInjection => "prompt-injection",
            Signal::ExternalSender => "external-sender",
            Signal::ReplacesConfirmedRule => "replaces-confirmed-rule",
            Signal::UncheckedQuote => "unchecked-quote",
        }
    }
}

impl Serialize for Signal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
