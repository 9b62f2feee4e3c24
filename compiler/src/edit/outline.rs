//! The parts of a body: the sections, and the content outside them.

use super::without_blank_lines;
use crate::syntax::{Document, Section};
use crate::text::Span;

/// The stretches of the body that are neither the title nor in a section, without blank lines
/// around them. Empty ones are left out.
pub fn content_pieces(document: &Document, text: &str) -> Vec<Span> {
    let sections =
        document.sections(text).map(|it| Span::new(it.heading.span.start(), it.body.end()));
    let mut taken = Vec::from_iter(sections.chain(title_span(document)));
    taken.sort_unstable();
    let mut start = document.body_start();
    let mut pieces = Vec::new();
    for hole in taken.into_iter().chain([Span::empty(text.len())]) {
        pieces.push(Span::of(
            without_blank_lines(&text[start.min(hole.start())..hole.start()]),
            text,
        ));
        start = start.max(hole.end());
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// The H1, if it is the title.
pub(super) fn title_span(document: &Document) -> Option<Span> {
    document.h1().filter(|h1| document.title() == Some(&h1.text)).map(|h1| h1.span)
}

/// All that an edit of one part must leave alone.
#[derive(PartialEq)]
pub(super) struct Outline {
    pub frontmatter: String,
    pub title: Option<String>,
    pub content: Vec<String>,
    /// Each heading with its body.
    pub sections: Vec<(String, String)>,
    /// Whether a section added at the end would be one, and not part of a fence or comment.
    pub is_closed: bool,
}

impl Outline {
    pub fn of(text: &str) -> Outline {
        // First, so that a large note is not held parsed twice.
        let is_closed = is_closed(text);
        let document = crate::syntax::parse(text);
        let section = |it: Section| {
            (it.heading.text.to_string(), without_blank_lines(&text[it.body]).to_owned())
        };
        Outline {
            frontmatter: text[..document.body_start()].trim_end().to_owned(),
            title: document.title().map(Into::into),
            content: content_pieces(&document, text)
                .into_iter()
                .map(|it| text[it].to_owned())
                .collect(),
            sections: document.sections(text).map(section).collect(),
            is_closed,
        }
    }

    /// Whether it is as `expected`. Closing what the note had left open is welcome.
    pub fn keeps(self, expected: &Outline) -> bool {
        self.is_closed >= expected.is_closed
            && Outline { is_closed: expected.is_closed, ..self } == *expected
    }
}

pub(super) fn is_closed(text: &str) -> bool {
    let probe = format!("{text}\n\n## End\n\nEnd %% %%\n");
    let document = crate::syntax::parse(&probe);
    document.sections(&probe).last().is_some_and(|last| last.heading.span.start() > text.len())
}
