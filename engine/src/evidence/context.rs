//! A quote within its source, for a person who has to judge it.

use jiff::Timestamp;
use wikic_compiler::FileId;

use super::quote;
use super::source::{SENDER, TIMESTAMP};
use crate::view::Entity;

pub struct QuoteContext<'a> {
    pub source: FileId,
    pub sender: Option<&'a str>,
    pub sent_at: Option<Timestamp>,
    /// What the source says before the quote, as the quote, and after it. `None` if it lacks the quote.
    pub passage: Option<[&'a str; 3]>,
}

impl<'a> QuoteContext<'a> {
    pub(crate) fn of(source: &Entity<'a>, quote: &str) -> QuoteContext<'a> {
        let text = source.stored_text();
        let passage = quote::find(text, quote).first().map(|place| {
            [&text[..place.bytes.start], &text[place.bytes.clone()], &text[place.bytes.end..]]
        });
        QuoteContext {
            source: source.file,
            sender: source.field_text(SENDER),
            sent_at: source.instant(TIMESTAMP),
            passage,
        }
    }
}
