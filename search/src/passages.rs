//! Cutting Markdown into passages that can stand alone. Each is a slice of the text.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use wikic_compiler::text::sentence_ends;

pub const LONGEST_PASSAGE_BYTES: usize = 700;

/// Visits each passage with the headings above it, outermost first.
///
/// A passage is a paragraph, with the line that leads into it and the code that follows it. One
/// shorter than `shortest` bytes takes in the next as well. What shows no words of its own, such as
/// an embed or a comment, is in no passage.
pub fn for_each_passage<'a>(
    text: &'a str,
    shortest: usize,
    mut visit: impl FnMut(&[&'a str], &'a str),
) {
    let (mut levels, mut headings) = (Vec::new(), Vec::new());
    let mut open: Option<Range<usize>> = None;
    let mut close = |open: Option<Range<usize>>, headings: &[&'a str]| {
        let mut rest = open.map_or("", |range| text[range].trim());
        if is_lead_in(rest) && rest.split_whitespace().nth(LONGEST_LABEL_WORDS).is_none() {
            return;
        }
        while !rest.is_empty() {
            let (piece, later) = rest.split_at(end_of_piece(rest));
            visit(headings, piece.trim_end());
            rest = later.trim_start();
        }
    };
    for (kind, range) in blocks(text) {
        if let Kind::Heading(level) = kind {
            close(open.take(), &headings);
            levels.retain(|outer| *outer < level);
            headings.truncate(levels.len());
            levels.push(level);
            headings.push(text[range].trim().trim_matches('#').trim());
            continue;
        }
        if kind == Kind::Silent {
            close(open.take(), &headings);
            continue;
        }
        let joins = |before: &Range<usize>| {
            let fits = range.end - before.start <= LONGEST_PASSAGE_BYTES;
            (fits && (kind == Kind::Code || before.len() < shortest))
                || is_lead_in(text[before.clone()].trim())
        };
        match open.take() {
            Some(before) if joins(&before) => open = Some(before.start..range.end),
            before => {
                close(before, &headings);
                open = Some(range);
            }
        }
    }
    close(open, &headings);
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Heading(usize),
    Paragraph,
    Code,
    /// It shows no words of its own.
    Silent,
}

/// A lead-in that leads nowhere says something only if it is longer than this.
const LONGEST_LABEL_WORDS: usize = 4;

fn blocks(text: &str) -> Vec<(Kind, Range<usize>)> {
    let mut blocks: Vec<(Kind, Range<usize>)> = Vec::new();
    let (mut end, mut is_in_paragraph) = (0, false);
    // What ends the code or comment that the line is in.
    let mut closer: Option<(Kind, &str)> = None;
    for whole in text.split_inclusive('\n') {
        end += whole.len();
        let line = whole.trim();
        let continues = std::mem::take(&mut is_in_paragraph);
        if let Some(((kind, mark), last)) = closer.zip(blocks.last_mut()) {
            last.1.end = end;
            let is_closed = match kind {
                Kind::Code => line.starts_with(mark) && line.trim_matches(['`', '~']).is_empty(),
                _ => line.contains(mark),
            };
            if is_closed {
                closer = None;
            }
            continue;
        }
        if line.is_empty() {
            continue;
        }
        closer = opened_by(line);
        let level = line.len() - line.trim_start_matches('#').len();
        let kind = match closer {
            Some((kind, _)) => kind,
            None if level > 0 && whole[level..].starts_with(' ') => Kind::Heading(level),
            // An image within a list does not end the list.
            None if is_silent(line) && !(continues && line.starts_with('!')) => Kind::Silent,
            None => Kind::Paragraph,
        };
        is_in_paragraph = kind == Kind::Paragraph;
        match blocks.last_mut() {
            Some(last) if continues && is_in_paragraph => last.1.end = end,
            _ => blocks.push((kind, end - whole.len()..end)),
        }
    }
    blocks
}

/// The block of several lines that a line opens, with the mark that ends it.
fn opened_by(line: &str) -> Option<(Kind, &str)> {
    for sign in ['`', '~'] {
        let info = line.trim_start_matches(sign);
        if line.len() - info.len() >= 3 && !info.contains(sign) {
            return Some((Kind::Code, &line[..line.len() - info.len()]));
        }
    }
    for (open, close) in [("<!--", "-->"), ("%%", "%%")] {
        if line.strip_prefix(open).is_some_and(|rest| !rest.contains(close)) {
            return Some((Kind::Silent, close));
        }
    }
    None
}

fn is_silent(line: &str) -> bool {
    static SILENT: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?x) \A (?:
              (?: !\[\[ [^\]]* \]\] \s* | \[? !\[ [^\]]* \] \( [^)]* \) (?: \] \( [^)]* \) )? \s* )+
            | \[ [^\]^] (?:[^\]\\]|\\.)* \]: \s* (?:<[^>]*>|\S+) (?: \s+ (?:".*"|'.*'|\(.*\)) )?
            | [-*] \s+ \[ [^\]]* \] \( \# [^)]* \)  # A line of a table of contents.
            | <!-- .* --> | %% .* %% | (?: </? [a-zA-Z] [^<>@:]* (?: =" [^<>]* )? > \s* )+
            | [-*_=:\s]{3,} ) \z"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    line.starts_with(['!', '[', '<', '%', '-', '*', '_', '=', ':']) && SILENT.is_match(line)
}

/// Whether the last line only announces what follows: it ends in a colon, or is a label in bold.
fn is_lead_in(text: &str) -> bool {
    let line = text.rsplit('\n').next().unwrap_or_default().trim();
    let bold = line.strip_prefix("**").and_then(|rest| rest.strip_suffix("**"));
    let is_label = |it: &str| !it.contains("**") && !it.contains(": ") && !it.ends_with(['.', '!']);
    line.trim_end_matches(['*', '_']).ends_with([':', '：']) || bold.is_some_and(is_label)
}

fn end_of_piece(text: &str) -> usize {
    if text.len() <= LONGEST_PASSAGE_BYTES {
        return text.len();
    }
    let room = &text[..text.floor_char_boundary(LONGEST_PASSAGE_BYTES)];
    let rows = ["\n|", "\n- ", "\n* "].into_iter().filter_map(|start| room.rfind(start)).max();
    let ends = [rows, sentence_ends(room).last(), room.rfind('\n'), room.rfind(' ')];
    // A cut near the start would leave a lead-in on its own.
    ends.into_iter().flatten().find(|end| *end > room.len() / 3).unwrap_or(room.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passages(text: &str, shortest: usize) -> Vec<(String, &str)> {
        let mut found = Vec::new();
        for_each_passage(text, shortest, |above, it| found.push((above.join("/"), it)));
        found
    }

    #[test]
    fn a_passage_keeps_its_lead_in_and_code_and_leaves_out_what_shows_no_words() {
        let text = "![[Map.base]]\n\n### Oven\n**Steps**\n\n- heat\n- wait\n\nRun it.\n\n\
            ```sh\n# fire\n\nnow\n```\n#### Door\n<!--\n\nhidden\n-->\n![a](b.png)\n\nShut.\n\n---\n\
            ### Shelf\n- [Oven](#oven)\n\nHigh.\n\n**See also:**\n";
        let expected = [
            ("Oven", "**Steps**\n\n- heat\n- wait"),
            ("Oven", "Run it.\n\n```sh\n# fire\n\nnow\n```"),
            ("Oven/Door", "Shut."),
            ("Shelf", "High."),
        ];
        assert_eq!(passages(text, 0), expected.map(|(above, it)| (above.to_owned(), it)));
        assert_eq!(passages("One.\n\nTwo.\n\nThree.", 8).len(), 2);
    }

    #[test]
    fn a_long_paragraph_is_cut_between_sentences_and_loses_no_word() {
        let text = format!("### Part\n{}\n\n{}", "Ünë wörd hérë. ".repeat(99), "é".repeat(400));
        let found = passages(&text, 0);
        assert!(found.iter().all(|it| it.0 == "Part" && it.1.len() <= LONGEST_PASSAGE_BYTES));
        assert!(found[..3].iter().all(|it| it.1.starts_with("Ünë") && it.1.ends_with('.')));
        assert_eq!(found.iter().map(|it| it.1.matches('é').count()).sum::<usize>(), 499);
    }
}
