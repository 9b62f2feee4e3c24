//! Sources, and what is quoted from them. Nothing here interprets a text: it compares characters,
//! counts words and matches patterns.

mod answer;
mod assertion;
mod backing;
mod citable;
mod claim;
mod context;
mod excerpt;
mod guard;
mod points;
mod qualifiers;
mod questions;
mod quote;
mod replies;
mod sentences;
mod signals;
mod source;
#[cfg(test)]
mod tests;
mod times;
mod wanted;

pub use answer::{Answer, Reason, answer};
pub use backing::{
    Adopted, Backing, SourceSummary, adopted, backing, config, has_lapsed, is_current_knowledge,
    is_in_force, source_of,
};
pub use citable::Passage;
pub use claim::{Claim, Rival, Signal, Source};
pub use context::QuoteContext;
pub(crate) use excerpt::Excerpt;
pub use guard::added_text;
pub(crate) use guard::guard;
pub use questions::{MAX_QUESTION_TOKENS, PendingValidation, choose_question, may_ask};
pub use quote::is_name;
pub use replies::is_non_answer;
pub use sentences::statements;
pub use signals::{domain_of, has_injection, has_payment_data};
pub(crate) use source::{ANSWERED_ID, ATTACHED_TO, IN_REPLY_TO, LINK, header};
pub use source::{
    EXTERNAL_ID, KIND, Kind, NewSource, folder_for_sources, link_to, path_for, provenance,
    shortened_line,
};
pub use times::{clock_time, parse_seconds};
