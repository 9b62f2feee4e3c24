//! Cutting a long body into pieces that the Markdown parser can read one at a time.
//!
//! The parser holds a tree of all that it is given, which takes up to fifty times the text's memory.

use compact_str::CompactString;
use pulldown_cmark::{Event, Parser, Tag};
use rustc_hash::FxHashMap;

use super::MARKDOWN_OPTIONS;
use crate::text::{Span, fold, line_end, line_start};

pub(super) const LONGEST_PIECE: usize = 2 << 20;
/// Only a longer paragraph is cut between its lines, where a code span could be cut with it.
const LONGEST_PARAGRAPH: usize = 1 << 16;

/// Where each reference definition of the body starts, by its folded label.
#[derive(Default)]
pub(super) struct Definitions(FxHashMap<CompactString, usize>);

impl Definitions {
    pub fn start_of(&self, label: &str) -> Option<usize> {
        self.0.get(&fold(label)).copied()
    }
}

/// A piece is longer than `longest` only where a block is, such as a table.
pub(super) fn split(text: &str, body: Span, longest: usize) -> (Vec<Span>, Definitions) {
    let (mut pieces, mut definitions) = (Vec::new(), Definitions::default());
    let (mut start, mut length) = (body.start(), longest);
    while start < body.end() {
        let end = line_end(text, body.end().min(start + length)).min(body.end());
        let window = &text[start..end];
        let mut events = Parser::new_ext(window, MARKDOWN_OPTIONS).into_offset_iter();
        let cut = if end == body.end() { window.len() } else { last_cut(window, &mut events) };
        if cut == 0 {
            length *= 2;
            continue;
        }
        for (label, definition) in events.reference_definitions().iter() {
            if definition.span.start < cut {
                definitions.0.entry(fold(label)).or_insert(start + definition.span.start);
            }
        }
        pieces.push(Span::new(start, start + cut));
        (start, length) = (start + cut, longest);
    }
    (pieces, definitions)
}

/// The last line at which nothing is open, or 0. It is well before the window's end, since what
/// comes after that end can change the meaning of the lines just before it.
fn last_cut<'a>(
    window: &str,
    events: impl Iterator<Item = (Event<'a>, std::ops::Range<usize>)>,
) -> usize {
    let latest = window.len() - window.len() / 4;
    let (mut cut, mut depth, mut is_in_paragraph) = (0, 0, false);
    for (event, range) in events {
        let start = match &event {
            Event::Start(Tag::Item) if depth == 1 => Some(range.start),
            Event::Start(_) | Event::Rule if depth == 0 => Some(range.start),
            _ => None,
        };
        if let Some(start) = start {
            if start > latest {
                break;
            }
            is_in_paragraph = matches!(event, Event::Start(Tag::Paragraph));
            let is_flush = !window[start..].starts_with(char::is_whitespace);
            // Right after a definition, a line can be text that by itself would start a block.
            let above = &window[..start];
            let stands_apart = matches!(event, Event::Start(Tag::Item))
                || window[start..].starts_with("# ")
                || window[start..].starts_with("## ")
                || above.ends_with("\n\n")
                || above.ends_with("\n\r\n");
            if is_flush && stands_apart && line_start(window, start) == start {
                cut = start;
            }
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            Event::SoftBreak if is_in_paragraph && depth == 1 => {
                // The next line has to read as a paragraph by itself too.
                let next = &window[range.end..];
                let is_prose = next.starts_with(char::is_alphabetic) || next.starts_with("[[");
                if is_prose && range.end > cut + LONGEST_PARAGRAPH && range.end <= latest {
                    cut = range.end;
                }
            }
            _ => {}
        }
    }
    cut
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::super::scan_in_pieces;
    use super::*;
    use crate::syntax::Found;

    fn facts(text: &str, longest: usize) -> String {
        let mut found = Found::default();
        let layout = scan_in_pieces(text, Span::new(0, text.len()), longest, &mut found);
        found.links.sort_by_key(|link| link.span);
        let items = Vec::from_iter(layout.items.iter().map(|it| text[*it].trim()));
        let Found { links, headings, marks, .. } = found;
        format!("{:?}", (links, headings, marks, items, layout.opaque.0, layout.tables.0))
    }

    #[test]
    fn long_paragraphs_and_lists_are_cut_between_their_lines() {
        for line in ["See `this` and [that](b.md).\n", "- [that](b.md)\n"] {
            let (text, longest) = (line.repeat(20_000), 2 * LONGEST_PARAGRAPH);
            let (pieces, _) = split(&text, Span::new(0, text.len()), longest);
            assert!(pieces.iter().all(|piece| piece.len() <= longest + line.len()), "{pieces:?}");
            assert!(facts(&text, longest) == facts(&text, text.len()));
        }
    }

    proptest! {
        #![proptest_config(crate::fixture::seeded(3000))]

        #[test]
        fn pieces_say_what_the_whole_says(lines in prop::collection::vec(select(&[
            "", "", "", "a `b", "c` [d](e.md)", "## F [x]", "```", "    code", "- item", "  more",
            "2. two", "> quote", "---", "<div>", "<!--", "-->", "[x]: g.md", "[X]: h.md", "[x] [y]",
            "| a | b |", "|-|-|",
        ][..]), 0..40)) {
            let text = lines.join("\n");
            prop_assert_eq!(facts(&text, 40), facts(&text, text.len()), "{}", text);
        }
    }
}
