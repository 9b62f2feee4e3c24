//! Putting the body of one note into another, each part under the heading that it was under.

use std::collections::VecDeque;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{is_closed, title_span};
use super::sections::continued;
use super::trailer::{end_before_trailer, last_line_end, prose_end};
use super::{EditError, without_blank_lines};
use crate::syntax::{Document, Heading, is_relationships, parse};
use crate::text::{Span, TextEdit, apply_edits, fold, line_end, line_ending, with_line_ending};

const OPEN: EditError =
    EditError::Escapes("one of them ends inside a code fence or comment that is never closed");
const HEADINGS_CHANGE: EditError =
    EditError::Escapes("together their texts would be read with other headings");

pub struct Merged {
    pub text: String,
    /// The headings that it has gained, although it had one of that name in another place.
    pub repeated: Vec<CompactString>,
}

/// `text` with the body of `source`, apart from that one's title and Relationships rows.
pub fn merge_bodies(text: &str, source: &str) -> Result<Merged, EditError> {
    let mut rows = Vec::from_iter(parse(source).rows.iter().map(|it| TextEdit::delete(it.span)));
    rows.dedup_by(|later, earlier| earlier.span.covers(later.span));
    let source: &str = &apply_edits(source, &rows).ok_or(EditError::NoSuchPart)?;
    if !is_closed(text) || !is_closed(source) {
        return Err(OPEN);
    }
    let (own, theirs) = (parse(text), parse(source));
    let (own_title, their_title) = (own.h1().map(|it| it.span), title_span(&theirs));
    let own_top = Part::top(&own, text, own_title);
    let their_top = Part::top(&theirs, source, their_title);
    let banner = their_title.map_or("", |it| &source[theirs.body_start()..it.start()]);
    let intro = [banner, &source[their_top.own_text()]].map(without_blank_lines).join("\n\n");

    let end = end_before_trailer(text, own.body_start()).unwrap_or(last_line_end(text));
    let mut merger = Merger { text, source, end, insertions: Vec::new(), added: Vec::new() };
    merger.add_text(&own_top, &intro, if own_title.is_some() { 2 } else { 1 });
    merger.add_parts(&own_top, &their_top);
    let merged = merger.merged_text();

    let is_added = |it: &&Heading| {
        their_title.is_some_and(|title| it.span.start() < title.start())
            || merger.added.iter().any(|part| part.covers(it.span))
    };
    let added = Vec::from_iter(headings(&theirs).filter(is_added));
    if headings(&parse(&merged)).count() != headings(&own).count() + added.len() {
        return Err(HEADINGS_CHANGE);
    }
    let known = FxHashSet::from_iter(headings(&own).map(|it| fold(&it.text)));
    let repeated = added.iter().filter(|it| known.contains(&fold(&it.text)));
    Ok(Merged { text: merged, repeated: repeated.map(|it| it.text.clone()).collect() })
}

fn headings(document: &Document) -> impl Iterator<Item = &Heading> {
    document.headings.iter().filter(|it| !it.nested)
}

/// A heading with all under it. The top has the level 0, so parts nest at most seven deep.
struct Part {
    level: u8,
    /// Folded.
    name: CompactString,
    span: Span,
    /// The end of the heading's last line.
    body_start: usize,
    children: Vec<Part>,
}

impl Part {
    fn top(document: &Document, text: &str, title: Option<Span>) -> Part {
        let start = match title {
            Some(title) => line_end(text, title.end()),
            None => last_line_end(&text[..document.body_start()]),
        };
        let below = Vec::from_iter(headings(document).filter(|it| it.span.start() >= start));
        let (span, children) = (Span::new(start, text.len()), Part::all(&below, text, text.len()));
        Part { level: 0, name: CompactString::default(), span, body_start: start, children }
    }

    fn all(mut headings: &[&Heading], text: &str, end: usize) -> Vec<Part> {
        let mut parts = Vec::new();
        while let [first, rest @ ..] = headings {
            let (below, later) =
                rest.split_at(rest.iter().take_while(|it| it.level > first.level).count());
            let end = later.first().map_or(end, |it| it.span.start());
            parts.push(Part {
                level: first.level,
                name: fold(&first.text),
                span: Span::new(first.span.start(), end),
                body_start: line_end(text, first.span.end()),
                children: Part::all(below, text, end),
            });
            headings = later;
        }
        parts
    }

    /// What comes before its first subheading.
    fn own_text(&self) -> Span {
        let end = self.children.first().map_or(self.span.end(), |it| it.span.start());
        Span::new(self.body_start, end)
    }
}

struct Merger<'a> {
    text: &'a str,
    source: &'a str,
    /// Where the prose of `text` ends.
    end: usize,
    /// Each at the end of a line, with the line endings that come before it.
    insertions: Vec<(usize, String)>,
    /// The parts of `source` that come over with their headings.
    added: Vec<Span>,
}

impl Merger<'_> {
    /// `lead` line endings come before it where the part has no text yet.
    fn add_text(&mut self, part: &Part, new: &str, lead: usize) {
        if new.trim().is_empty() {
            return;
        }
        let old = &self.text[part.own_text()];
        let prose = &old[..prose_end(old)];
        let lead = line_ending(self.text).repeat(if prose.is_empty() { lead } else { 0 });
        let longer = continued(self.text, prose, new);
        self.insertions.push((part.body_start + prose.len(), lead + &longer[prose.len()..]));
    }

    fn add_parts(&mut self, own: &Part, theirs: &Part) {
        let mut namesakes = FxHashMap::<&str, VecDeque<&Part>>::default();
        for part in &own.children {
            namesakes.entry(&part.name).or_default().push_back(part);
        }
        let (source, mut new_parts) = (self.source, Vec::new());
        for part in &theirs.children {
            let body = &source[part.own_text()];
            let candidates = namesakes.entry(&part.name).or_default();
            // Under a heading of another level, subheadings could end up beside it.
            let twin =
                candidates.iter().position(|it| it.level == part.level || part.children.is_empty());
            if let Some(twin) = twin.and_then(|index| candidates.remove(index)) {
                let gap = with_line_ending(&body[..body.len() - body.trim_start().len()], "\n");
                self.add_text(twin, body, gap.matches('\n').count().clamp(1, 2));
                self.add_parts(twin, part);
            } else if !(is_relationships(&part.name)
                && body.trim().is_empty()
                && part.children.is_empty())
            {
                new_parts.push(part);
            }
        }
        let ending = line_ending(self.text);
        for part in new_parts {
            // After a heading of a higher level, it would be under that.
            let next = own.children.iter().find(|it| {
                it.level < part.level || (it.level == part.level && is_relationships(&it.name))
            });
            let limit = next.map_or(own.span.end(), |it| it.span.start());
            let at = if limit == self.text.len() {
                self.end
            } else {
                last_line_end(&self.text[..limit])
            };
            let new = with_line_ending(without_blank_lines(&source[part.span]), ending);
            self.insertions.push((at, ending.repeat(2) + &new));
            self.added.push(part.span);
        }
    }

    fn merged_text(&mut self) -> String {
        let (text, ending) = (self.text, line_ending(self.text));
        self.insertions.sort_by_key(|it| it.0);
        let (mut merged, mut copied) = (String::new(), 0);
        for group in self.insertions.chunk_by(|a, b| a.0 == b.0) {
            let at = group[0].0;
            let new = String::from_iter(group.iter().map(|it| it.1.as_str()));
            merged += &text[copied..at];
            merged += if at == 0 { new.trim_start_matches(['\n', '\r']) } else { &new };
            // A blank line parts it from what follows.
            let rest = &text[at..];
            if !rest.trim().is_empty() {
                let gap = with_line_ending(&rest[..rest.len() - rest.trim_start().len()], "\n");
                merged += &ending.repeat(2usize.saturating_sub(gap.matches('\n').count()));
            }
            copied = at;
        }
        merged + &text[copied..]
    }
}
