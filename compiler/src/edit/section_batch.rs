//! Changing and adding many sections, at a cost that follows the edits and not their number times
//! the note's size.
//!
//! Each edit is made on an excerpt: its section and the next heading. The whole note is parsed only
//! at the end, to see that it has the sections that the excerpts had.

use std::borrow::Cow;

use super::outline::Outline;
use super::without_blank_lines;
use crate::syntax::{Document, parse};
use crate::text::{line_ending, line_start};

pub struct SectionBatch<'a> {
    text: &'a str,
    /// All before the first section.
    lead: Cow<'a, str>,
    /// The note's own sections, and then the added ones.
    parts: Vec<Part<'a>>,
    own_count: usize,
    /// The index of the section before which the added ones go, or `own_count` for the end.
    place: usize,
}

/// From the start of a section's first line to that of the next section's.
struct Part<'a> {
    source: Cow<'a, str>,
    heading_end: usize,
    /// The heading's text and the body, if the section is new or has changed.
    expected: Option<(String, String)>,
}

impl<'a> SectionBatch<'a> {
    /// New sections will go before the one at index `before`, or at the end.
    pub fn new(text: &'a str, document: &Document, before: Option<usize>) -> SectionBatch<'a> {
        let headings = Vec::from_iter(document.sections(text).map(|it| it.heading.span));
        let start_of = |index: usize| {
            headings.get(index).map_or(text.len(), |it| line_start(text, it.start()))
        };
        let parts = Vec::from_iter(headings.iter().enumerate().map(|(index, heading)| Part {
            source: text[start_of(index)..start_of(index + 1)].into(),
            heading_end: heading.end() - start_of(index),
            expected: None,
        }));
        let own_count = parts.len();
        let place = before.unwrap_or(own_count);
        SectionBatch { text, lead: text[..start_of(0)].into(), parts, own_count, place }
    }

    /// `edit` gets a note whose first section is the one at `index`. Gives whether that changed.
    pub fn edit(
        &mut self,
        index: usize,
        edit: impl FnOnce(&str) -> Option<String>,
    ) -> Option<bool> {
        // New text takes the ending of a note's first line.
        let ending = line_ending(self.text);
        let next = self.parts.get(self.next_of(index));
        let next_heading = next.map_or("", |it| &it.source[..it.heading_end]);
        let excerpt = [ending, &self.parts.get(index)?.source, next_heading].concat();
        let edited = edit(&excerpt)?;
        if edited == excerpt {
            return Some(false);
        }
        let source = edited.strip_prefix(ending)?.strip_suffix(next_heading)?;
        self.parts[index] = Part::new(source.into())?;
        Some(true)
    }

    /// `add` gets a blank note and adds the section to it. Gives the text of the new heading. The
    /// section gets the next index.
    pub fn add(&mut self, add: impl FnOnce(&str) -> Option<String>) -> Option<&str> {
        let ending = line_ending(self.text);
        let added = add(ending)?;
        let section = added.trim_matches(['\n', '\r']);
        let source = if self.place < self.own_count {
            [section, ending, ending].concat()
        } else {
            // As in `add_section`, the file's end stays as it was, with or without a line ending.
            let last = self.parts.last_mut().map_or(&mut self.lead, |it| &mut it.source);
            let (gap, end) = match &**last {
                "" => (0, ending),
                text if text.ends_with(['\n', '\r']) => (1, ending),
                _ => (2, ""),
            };
            last.to_mut().push_str(&ending.repeat(gap));
            [section, end].concat()
        };
        self.parts.push(Part::new(source)?);
        Some(&self.parts.last()?.expected.as_ref()?.0)
    }

    /// `None` if an edit reaches beyond its excerpt.
    pub fn finish(self) -> Option<String> {
        let mut expected = Outline::of(self.text);
        let mut own = std::mem::take(&mut expected.sections).into_iter();
        let (own_count, count) = (self.own_count, self.parts.len());
        let mut edited = String::from(self.lead);
        for index in (0..self.place).chain(own_count..count).chain(self.place..own_count) {
            let part = &self.parts[index];
            let old = if index < own_count { own.next() } else { None };
            expected.sections.push(match (old, part.expected.clone()) {
                (Some((heading, _)), Some((_, body))) => (heading, body),
                (old, new) => old.or(new)?,
            });
            edited.push_str(&part.source);
        }
        if Outline::of(&edited).keeps(&expected) { Some(edited) } else { None }
    }

    /// The index of the part that follows in the note. Past the end for the last.
    fn next_of(&self, index: usize) -> usize {
        let (next, count) = (index + 1, self.parts.len());
        match next {
            _ if self.place == self.own_count || count == self.own_count => next,
            _ if next == self.place => self.own_count,
            _ if next == self.own_count => count,
            _ if next == count => self.place,
            _ => next,
        }
    }
}

impl Part<'_> {
    fn new(source: String) -> Option<Part<'static>> {
        let document = parse(&source);
        let section = document.sections(&source).next()?;
        let body = without_blank_lines(&source[section.body.range()]).to_owned();
        let (heading, heading_end) = (section.heading.text.to_string(), section.heading.span.end());
        Some(Part { source: source.into(), heading_end, expected: Some((heading, body)) })
    }
}
