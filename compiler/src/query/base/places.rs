//! Where bases stand in files, and where expressions stand in YAML.

use std::borrow::Cow;

use crate::paths;
use crate::query::{Dialect, Expression, Problem};
use crate::syntax::{Document, MarkKind};
use crate::text::{Span, line_end, line_start, lines};

/// The YAML of each base in a file, as parts of a text that has the file's offsets. In that text the
/// `>` signs of a callout around a code block are spaces.
pub(crate) fn base_texts<'a>(
    path: &str,
    text: &'a str,
    document: &Document,
) -> (Cow<'a, str>, Vec<Span>) {
    if paths::is_base(path) {
        return (text.into(), vec![Span::new(0, text.len())]);
    }
    let (mut masked, mut parts) = (Cow::Borrowed(text), Vec::new());
    for block in document.marks_of(MarkKind::BaseBlock) {
        let quotes = text[line_start(text, block.start())..block.start()].matches('>').count();
        let inside = Vec::from_iter(lines(&text[block]).skip(1));
        let is_fence =
            |line: &&str| line.trim_start_matches([' ', '\t', '>']).starts_with(['`', '~']);
        let start = inside.first().map_or(block.end(), |line| Span::of(line, text).start());
        let end = inside
            .last()
            .copied()
            .filter(is_fence)
            .map_or(block.end(), |line| Span::of(line, text).start());
        parts.push(Span::new(start, end));
        for line in inside {
            let margin = &line[..line.len() - line.trim_start_matches([' ', '\t', '>']).len()];
            for (_, sign) in margin.match_indices('>').take(quotes) {
                masked.to_mut().replace_range(Span::of(sign, text).range(), " ");
            }
        }
    }
    (masked, parts)
}

/// Reads `source`, the value of the YAML scalar at `span` of `text`.
pub(crate) fn expression_in_yaml(
    text: &str,
    span: Span,
    source: &str,
    dialect: Dialect,
) -> Result<Expression, Problem> {
    if follows_tag(text, span) {
        let line = Span::new(line_start(text, span.start()), line_end(text, span.start()));
        let start = line.start() + text[line].find('!').unwrap_or(0);
        return Err(dropped_negation(Span::new(start, line.end())));
    }
    Expression::parse_at(source, dialect, Some(span))
}

pub(crate) fn dropped_negation(span: Span) -> Problem {
    let message = "YAML reads a leading `!` as a tag, and drops it";
    Problem::without_expression(Some(span), message, "put the expression in single quotes")
}

/// Whether an unquoted `!` comes before a scalar, as in `when: !done && late`.
pub(super) fn follows_tag(text: &str, scalar: Span) -> bool {
    const REACH: usize = 1024;
    let before =
        &text[text.ceil_char_boundary(scalar.start().saturating_sub(REACH))..scalar.start()];
    let before = &before[line_start(before, before.len())..];
    let is_property = |word: &&str| word.starts_with(['!', '&']);
    let mut properties = before.split_whitespace().rev().take_while(is_property);
    let after = if scalar.is_empty() { text[scalar.end()..].trim_start_matches(' ') } else { "" };
    after.starts_with('!') || properties.any(|word| word.starts_with('!') && word != "!!str")
}

impl Problem {
    /// Where it stands in the YAML `text` that its expression came from.
    pub fn span_in(&self, text: &str) -> Option<Span> {
        let scalar = self.written_at?;
        let (source, span) = (&*self.source, self.fault.span);
        let mut written = &text[scalar];
        let quote = written.chars().next().filter(|it| matches!(it, '"' | '\''));
        if quote.is_some() {
            written = &written[1..];
        } else if written.starts_with(['|', '>']) {
            written = &written[line_end(written, 0)..];
        }
        // Folding changes only spaces, so the other characters pair up in order.
        let mut found: Option<Span> = None;
        for (at, character) in
            source[..span.end()].char_indices().filter(|it| !it.1.is_whitespace())
        {
            let length = loop {
                written = written.trim_start();
                match (quote, written.as_bytes()) {
                    (Some('"'), [b'\\', b'n' | b'r' | b't' | b' ' | b'\n' | b'\r', ..]) => {
                        written = &written[2..]
                    }
                    (Some('"'), [b'\\', code, ..]) => {
                        break [(b'x', 4), (b'u', 6), (b'U', 10)]
                            .iter()
                            .find(|it| it.0 == *code)
                            .map_or(2, |it| it.1);
                    }
                    (Some('\''), [b'\'', b'\'', ..]) => break 2,
                    _ if written.starts_with(character) => break character.len_utf8(),
                    _ => return Some(scalar),
                }
            };
            let Some((spelling, rest)) = written.split_at_checked(length) else {
                return Some(scalar);
            };
            if at >= span.start() {
                let spelling = Span::of(spelling, text);
                found = Some(Span::new(found.unwrap_or(spelling).start(), spelling.end()));
            }
            written = rest;
        }
        found.or(Some(scalar))
    }
}
