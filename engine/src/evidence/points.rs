//! The single points that a passage makes: its sentences, list items, table rows and code.

use wikic_compiler::text::{Span, sentence_ends};

use super::qualifiers::is_question;

pub(super) struct Point<'a> {
    /// Without the marker of a list item.
    pub text: &'a str,
    /// What it is read with: a lead-in, a table's head, or the sentence that it refers to.
    pub context: Vec<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Prose,
    /// With its indent.
    Item(usize),
    Row,
    Code,
}

/// A question or a lead-in makes no point, and is only the context of what follows it.
pub(super) fn points(passage: &str) -> Vec<Point<'_>> {
    let mut found = Vec::new();
    let (mut lead_in, mut head) = (Vec::new(), None);
    let mut outer_items: Vec<(usize, &str)> = Vec::new();
    for (kind, block) in blocks(passage) {
        let mut context = lead_in.clone();
        match kind {
            Kind::Prose => {
                let mut before: Vec<&str> = Vec::new();
                for text in sentences(block) {
                    if !refers_back(text) && !before.last().is_some_and(|it| announces(it)) {
                        before.clear();
                    }
                    if !announces(text) {
                        found.push(Point { text, context: [&context[..], &before[..]].concat() });
                    }
                    before.push(text);
                }
                lead_in = before;
                continue;
            }
            Kind::Item(indent) => {
                outer_items.retain(|(outer, _)| *outer < indent);
                context.extend(outer_items.iter().map(|it| it.1));
                outer_items.push((indent, block));
            }
            Kind::Row => context.extend(head.replace(head.unwrap_or(block))),
            Kind::Code => context.extend(outer_items.last().map(|it| it.1)),
        }
        if kind == Kind::Code || !block.trim_end().ends_with(['?', '？']) {
            found.push(Point { text: block, context });
        }
    }
    found
}

fn blocks(passage: &str) -> Vec<(Kind, &str)> {
    let mut blocks: Vec<(Kind, &str)> = Vec::new();
    let (mut is_in_code, mut is_open) = (false, false);
    for whole in passage.lines() {
        let line = whole.trim_start_matches([' ', '\t', '>']).trim_end();
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        let start = match item_text(line) {
            _ if is_in_code => None,
            _ if is_fence => Some((Kind::Code, line)),
            _ if line.is_empty() => None,
            Some(text) => Some((Kind::Item(whole.len() - whole.trim_start().len()), text)),
            None if line.starts_with('|') => Some((Kind::Row, line)),
            None if is_open => None,
            None => Some((Kind::Prose, line)),
        };
        if let Some(block) = start {
            blocks.push(block);
        } else if !line.is_empty()
            && let Some((_, text)) = blocks.last_mut()
        {
            *text = &passage[Span::of(text, passage).start()..Span::of(line, passage).end()];
        }
        is_in_code ^= is_fence;
        is_open = !line.is_empty() && !is_fence;
    }
    blocks
}

fn item_text(line: &str) -> Option<&str> {
    let (marker, text) = line.split_once([' ', '\t']).unwrap_or((line, &line[line.len()..]));
    let is_number = |it: &str| it.len() <= 3 && it.parse::<u16>().is_ok();
    let is_item =
        matches!(marker, "-" | "*" | "+") || marker.strip_suffix(['.', ')']).is_some_and(is_number);
    if is_item { Some(text) } else { None }
}

fn sentences(text: &str) -> Vec<&str> {
    let (mut found, mut start) = (Vec::new(), 0);
    for end in sentence_ends(text).chain([text.len()]) {
        found.push(text[start..end].trim());
        start = end;
    }
    found.retain(|it| !it.is_empty());
    found
}

fn announces(sentence: &str) -> bool {
    let last_word = sentence.rsplit(' ').next().unwrap_or_default();
    // A long sentence says something of its own before its colon.
    let is_short = sentence.split_whitespace().nth(6).is_none();
    is_question(last_word) || (is_short && last_word.trim_end_matches(['*', '_']).ends_with(':'))
}

fn refers_back(sentence: &str) -> bool {
    let words = super::qualifiers::words(sentence);
    words.take(4).any(|word| {
        let mut pronouns = "it its this that these those they their them he she his her".split(' ');
        pronouns.any(|it| it.eq_ignore_ascii_case(word))
    })
}
