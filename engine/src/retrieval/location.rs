//! Where in its file a hit's snippet stands.

use wikic_compiler::edit::{content_pieces, keyed_sections};
use wikic_compiler::text::{Span, line_number, line_start};
use wikic_search::{Excerpt, Part};

use super::passages::PROPERTIES;
use crate::view::Entity;

#[derive(Default)]
pub struct LocatedSnippet<'a> {
    pub snippet: String,
    /// The nearest one above, of any level, unless that is the title.
    pub heading: Option<&'a str>,
    /// Of the match, from 1. `None` for a note without text.
    pub line: Option<usize>,
}

const CONTENT: &str = "content";

/// A match in the title or the path would only repeat what a hit shows anyway, so then, as with no
/// match, the snippet is the start of the summary.
pub fn located_snippet<'a>(entity: &Entity<'a>, found: Option<Excerpt<'_>>) -> LocatedSnippet<'a> {
    let Some((snippet, offset)) =
        found.and_then(|it| locate(entity, it)).or_else(|| opening(entity))
    else {
        return LocatedSnippet::default();
    };
    placed(entity, snippet, offset)
}

/// The start of a passage that was found by its meaning.
pub fn located_passage<'a>(entity: &Entity<'a>, key: &str, passage: &str) -> LocatedSnippet<'a> {
    let start = if key == PROPERTIES { 0 } else { entity.document().body_start() };
    let first_line = passage.lines().next().unwrap_or_default();
    match entity.text()[start..].find(first_line) {
        Some(offset) => placed(entity, Excerpt::opening(key, passage).snippet, start + offset),
        None => located_snippet(entity, None),
    }
}

fn placed<'a>(entity: &Entity<'a>, snippet: String, offset: usize) -> LocatedSnippet<'a> {
    let headings = &entity.document().headings;
    let above = &headings[..headings.partition_point(|it| it.span.start() <= offset)];
    let heading = above.iter().rfind(|it| !it.nested);
    LocatedSnippet {
        snippet,
        heading: heading
            .filter(|it| it.level > 1 || it.text != entity.title())
            .map(|it| it.text.as_str()),
        line: Some(line_number(entity.text(), offset)),
    }
}

/// The snippet as it is shown, and an offset on the line of its match.
fn locate(entity: &Entity<'_>, excerpt: Excerpt<'_>) -> Option<(String, usize)> {
    let (document, text) = (entity.document(), entity.text());
    match &excerpt.part {
        Part::Name => None,
        Part::Tag => {
            let (_, span) = document.tags(text).find(|(tag, _)| *tag == excerpt.passage)?;
            Some((format!("#{}", excerpt.snippet), span.start()))
        }
        Part::Field(name) => {
            let span = value_span(entity, name, excerpt.passage)?;
            let offset = line_within(text, &[span], &excerpt).unwrap_or(span.start());
            Some((format!("{name}: {}", excerpt.snippet), offset))
        }
        Part::Section(key) => {
            // A section may have the same key as the text outside all sections.
            let outside = if key == CONTENT { content_pieces(document, text) } else { Vec::new() };
            let offset = line_within(text, &outside, &excerpt).or_else(|| {
                let section =
                    keyed_sections(document, text, entity.entity_type()).swap_remove(key)?;
                // What is not in the body is in the heading, which is searched with it.
                line_within(text, &[section.body], &excerpt).or(Some(section.heading.span.start()))
            })?;
            Some((excerpt.snippet, offset))
        }
    }
}

fn opening(entity: &Entity<'_>) -> Option<(String, usize)> {
    let (heading, summary) = entity.summary();
    let sections = keyed_sections(entity.document(), entity.text(), entity.entity_type());
    // Two headings may have the same text.
    let is_its = |text: &str| heading.is_some_and(|heading| std::ptr::eq(heading, text));
    let key = sections.iter().find(|(_, it)| is_its(&it.heading.text)).map(|(key, _)| key.as_str());
    locate(entity, Excerpt::opening(key.unwrap_or(CONTENT), &summary))
}

/// Of the first scalar with this text under a dotted name.
fn value_span(entity: &Entity<'_>, name: &str, value: &str) -> Option<Span> {
    let is_above =
        |key: &str| name.strip_prefix(key).is_some_and(|it| it.is_empty() || it.starts_with('.'));
    let mut found = None;
    for entry in entity.document().entries().iter().filter(|it| is_above(&it.key)) {
        entry.value.for_each_scalar(&mut |span, scalar| {
            if found.is_none() && scalar.text.contains(value) {
                found = Some(span);
            }
        });
    }
    found
}

/// An offset on the line of the match. A passage is made of lines of these spans in their order,
/// with some left out and a heading put first, so the two are paired off from their ends.
fn line_within(text: &str, spans: &[Span], excerpt: &Excerpt<'_>) -> Option<usize> {
    let from_match = &excerpt.passage[line_start(excerpt.passage, excerpt.offset)..];
    let mut in_file = spans.iter().rev().flat_map(|span| lines_from_end(&text[*span]));
    let mut paired = None;
    for line in lines_from_end(from_match) {
        paired = Some(in_file.find(|it| *it == line)?);
    }
    Some(Span::of(paired?, text).start())
}

fn lines_from_end(text: &str) -> impl Iterator<Item = &str> {
    text.rsplit(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty())
}
