//! The headings of a note, and the text that each one governs.

use crate::syntax::{Document, Heading};
use crate::text::Span;

pub struct OutlineEntry<'a> {
    pub heading: &'a Heading,
    /// From the heading to the next one that is not below it.
    pub span: Span,
}

/// In source order. Headings in quotes and lists govern nothing, and are left out.
pub fn outline<'a>(document: &'a Document, text: &str) -> Vec<OutlineEntry<'a>> {
    let headings: Vec<&Heading> = document.headings.iter().filter(|it| !it.nested).collect();
    let entries = headings.iter().enumerate().map(|(index, heading)| {
        let next = headings[index + 1..].iter().find(|next| next.level <= heading.level);
        let end = next.map_or(text.len(), |next| next.span.start());
        let end = text[..end].trim_end().len().max(heading.span.end());
        OutlineEntry { heading, span: Span::new(heading.span.start(), end) }
    });
    entries.collect()
}
