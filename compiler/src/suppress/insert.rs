//! Writing a suppression comment where it disturbs nothing.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::Reach;
use super::comment::{self, MARGIN, can_be_suppressed};
use crate::rules::{Diagnostic, Fix};
use crate::syntax::{Document, MARKDOWN_OPTIONS, MarkKind};
use crate::text::{Span, TextEdit, apply_edits, line_end, line_ending, line_start};
use crate::{FileId, Snapshot};

/// The edit that hides one of a file's findings, or all that its rule finds there.
///
/// `None` if no comment can go there without changing how the file reads. Each place is tried by
/// parsing the result, so ask only for the findings under a cursor.
pub fn suppression_fix(
    snapshot: &Snapshot,
    file: FileId,
    diagnostic: &Diagnostic,
    reach: Reach,
) -> Option<Fix> {
    // A comment would break a canvas or a base.
    if !snapshot.is_entity(file) {
        return None;
    }
    let text = snapshot.content(file).text().filter(|_| can_be_suppressed(diagnostic.rule))?;
    let document = snapshot.document(file);
    let (rule, at) = (diagnostic.rule, diagnostic.span.start());
    let words = format!("{} {}", reach.keyword(), rule.name);
    let places = match reach {
        Reach::File => file_comments(text, document, &words),
        Reach::Line if at < document.body_start() => yaml_comments(text, document, at, &words),
        Reach::Line => body_comments(text, document, diagnostic.span, &words),
    };
    let (present, _) = comment::read(snapshot.settings(), text, document);
    let extended = (present.iter().find(|it| it.reach == reach && it.covered.touches(at)))
        .and_then(|it| it.rules.last())
        .map(|(_, last)| TextEdit::insert(last.end(), format!(", {}", rule.name)));

    let before = reading(text, document);
    let edit = extended.into_iter().chain(places).find(|edit| {
        let Some(edited) = apply_edits(text, [edit]) else { return false };
        let document = snapshot.parse_as(file, &edited);
        let moved = if edit.span.start() <= at { at + edit.text.len() } else { at };
        let hides = |it: &comment::Suppression| {
            it.covered.touches(moved) && it.rules.iter().any(|(named, _)| *named == rule)
        };
        comment::read(snapshot.settings(), &edited, &document).0.iter().any(hides)
            && reading(&edited, &document) == before
    })?;
    let title = match reach {
        Reach::Line => format!("ignore `{}` on this line", rule.name),
        Reach::File => format!("ignore `{}` in this file", rule.name),
    };
    Some(Fix { title, edits: vec![edit], is_safe: false })
}

/// The body comes first, because editors with a form for frontmatter drop its comments.
fn file_comments(text: &str, document: &Document, words: &str) -> Vec<TextEdit> {
    let newline = line_ending(text);
    let line_at = |offset: usize| {
        let lead = if line_start(text, offset) == offset { "" } else { newline };
        TextEdit::insert(offset, format!("{lead}<!-- {words} -->{newline}"))
    };
    vec![line_at(document.body_start()), line_at(text.len())]
}

fn yaml_comments(text: &str, document: &Document, at: usize, words: &str) -> Vec<TextEdit> {
    let key = document.entries().iter().rfind(|entry| entry.key_span.start() <= at);
    let lines = [at].into_iter().chain(key.map(|entry| entry.key_span.start()));
    lines.map(|offset| line_above(text, offset, &format!("# {words}"))).collect()
}

fn body_comments(text: &str, document: &Document, finding: Span, words: &str) -> Vec<TextEdit> {
    let comment = format!("<!-- {words} -->");
    let line = Span::new(line_start(text, finding.start()), line_end(text, finding.start()));
    let after = |offset| TextEdit::insert(offset, format!(" {comment}"));
    vec![
        after(end_of_words(text, document, line)),
        line_above(text, line.start(), &comment),
        after(finding.end()),
        TextEdit::insert(finding.start(), format!("{comment} ")),
    ]
}

fn line_above(text: &str, offset: usize, comment: &str) -> TextEdit {
    let start = line_start(text, offset);
    let line = &text[start..];
    let margin = &line[..line.len() - line.trim_start_matches(MARGIN).len()];
    TextEdit::insert(start, format!("{margin}{comment}{}", line_ending(text)))
}

/// Before whatever has to end the line: a table's pipe, a hard break, a block id, an edge's facts.
fn end_of_words(text: &str, document: &Document, line: Span) -> usize {
    let words = text[line].trim_end();
    let words = words.strip_suffix(['|', '\\']).unwrap_or(words).trim_end();
    let last = document.marks.iter().find(|it| it.span.end() == line.start() + words.len());
    let end = match last.filter(|mark| line.covers(mark.span)) {
        Some(mark) if mark.kind == MarkKind::BlockId => mark.span.start() - 1,
        Some(mark) if mark.kind == MarkKind::Directive => mark.span.start(),
        _ => line.start() + words.len(),
    };
    line.start() + text[line.start()..end].trim_end().len()
}

/// All that a reader or the compiler takes from a file, without positions and our comments.
#[derive(PartialEq)]
struct Reading {
    facts: Vec<String>,
    blocks: Vec<TagEnd>,
    breaks: usize,
    words: String,
}

fn reading(text: &str, document: &Document) -> Reading {
    let mut facts = Vec::new();
    for entry in document.entries() {
        facts.push(entry.key.to_string());
        entry.value.for_each_scalar(&mut |_, scalar| facts.push(scalar.text.to_string()));
    }
    let marks = document
        .marks
        .iter()
        .filter(|mark| !matches!(mark.kind, MarkKind::Directive | MarkKind::MalformedRow));
    let spans = (document.links.iter().map(|link| link.span))
        .chain(document.headings.iter().map(|heading| heading.span))
        .chain(document.rows.iter().flat_map(|row| [row.name_span, row.description]))
        .chain(marks.map(|mark| mark.span));
    facts.extend(spans.map(|span| text[span].to_owned()));
    facts.extend(document.problems.iter().map(|it| format!("{:?}", it.kind)));

    let mut reading = Reading { facts, blocks: Vec::new(), breaks: 0, words: String::new() };
    for event in Parser::new_ext(&text[document.body_start()..], MARKDOWN_OPTIONS) {
        match event {
            Event::Start(Tag::HtmlBlock) | Event::End(TagEnd::HtmlBlock) => {}
            Event::Start(tag) => reading.blocks.push(tag.to_end()),
            Event::End(tag) => reading.blocks.push(tag),
            Event::HardBreak | Event::Rule => reading.breaks += 1,
            Event::Text(words)
            | Event::Code(words)
            | Event::InlineMath(words)
            | Event::DisplayMath(words) => reading.words.extend(words.split_whitespace()),
            _ => {}
        }
    }
    reading
}
