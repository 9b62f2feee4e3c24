//! The quoted passage of a private source, as a source of its own that can be shared.
//!
//! It holds the quote and the kind of source. Its name and id are made from the quote, so nothing
//! tells of the original's title, sender, time or links.

use serde_json::json;
use wikic_compiler::config::Visibility;
use wikic_compiler::paths;
use wikic_compiler::provenance::{CREATED, OWN};
use wikic_compiler::schema::QUOTE_FIELD;
use wikic_compiler::syntax::{Document, Node};
use wikic_compiler::text::excerpt;
use wikic_workspace::ContentHash;

use super::quote;
use super::source::{EXTERNAL_ID, KIND, NewSource, path_for, shortened_line};
use crate::refusal::{Code, Refusal};
use crate::view::Entity;

const ID_PREFIX: &str = "excerpt:";

pub struct Excerpt {
    pub path: String,
    pub text: String,
}

impl Excerpt {
    /// For the claim at a shared path: beside it, and for the same readers. Each claim gets its own,
    /// so that undoing one leaves the others their sources.
    pub(crate) fn of(
        source: &Entity<'_>,
        claim_path: &str,
        claim: &Document,
        created: &str,
    ) -> Result<Excerpt, Refusal> {
        let quote = claim.field(QUOTE_FIELD).and_then(Node::text).unwrap_or_default();
        let source_type = source.entity_type().filter(|it| it.traits.raw);
        let is_quoted = !quote::find(source.stored_text(), quote).is_empty();
        let Some(source_type) = source_type.filter(|_| is_quoted) else {
            let message =
                format!("the quote of `{}` does not occur in its source", excerpt(claim_path));
            return Err(Refusal::new(Code::QuoteNotFound, message)
                .with_detail("cause", "absent")
                .with_remedy("give `quote` the words that the source has"));
        };
        let kind = serde_json::from_value(source.field_text(KIND).into()).unwrap_or_default();
        let title = format!("Excerpt: {}", shortened_line(quote, 50));
        let mut passage = NewSource::new(kind, &title, quote);
        let id = ContentHash::of_bytes([claim_path, quote].join("\n").as_bytes());
        passage.external_id = Some(format!("{ID_PREFIX}{id}"));

        let mut stamps = vec![(CREATED, created.into())];
        let visibility = claim.visibility.effective();
        if visibility != Visibility::Project {
            stamps.push((OWN, json!({ "visibility": visibility })));
        }
        Ok(Excerpt {
            path: path_for(paths::folder_of(claim_path), &title, &[&id]),
            text: passage.file_text(source_type, stamps),
        })
    }
}

/// Whether a source lacks the sender and the context by which a new quote from it could be judged.
pub(super) fn is_excerpt(source: &Document) -> bool {
    source.field(EXTERNAL_ID).and_then(Node::text).is_some_and(|id| id.starts_with(ID_PREFIX))
}
