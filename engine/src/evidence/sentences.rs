//! The sentences of a text, and what stands around a quote. Each piece is a slice of the text.

use std::ops::Range;

use wikic_compiler::text::{Span, line_end, line_start, sentence_ends};
use wikic_search::is_unspaced;

const LONGEST_MESSAGE: usize = 1000;
const MAX_STATEMENTS: usize = 6;

/// What stands before and after a part of a text in the sentences that the part touches.
pub(crate) fn rest_of_sentence(text: &str, part: Range<usize>) -> [&str; 2] {
    /// A transcript may have no full stop at all.
    const REACH_BYTES: usize = 300;
    let first = text.floor_char_boundary(part.start.saturating_sub(REACH_BYTES));
    let last = text.floor_char_boundary(part.end + REACH_BYTES);
    let near = &text[first..last];
    let blank_lines = near
        .match_indices('\n')
        .map(|it| it.0)
        .filter(|at| near[at + 1..].trim_start_matches([' ', '\t', '\r']).starts_with('\n'));
    let ends = Vec::from_iter(sentence_ends(near).chain(blank_lines).map(|at| first + at));
    let start = ends.iter().copied().filter(|at| *at <= part.start).max().unwrap_or(first);
    let end = ends.iter().copied().filter(|at| *at >= part.end).min().unwrap_or(last);
    [&text[start..part.start], &text[part.end..end]]
}

/// For a place in a list, the sentences that lead into that list, or one around it, with a colon.
pub(crate) fn lead_ins(text: &str, at: usize) -> Vec<&str> {
    const MAX_LINES: usize = 200;
    let is_item = |line: &str| {
        let (marker, _) = line.trim_start().split_once([' ', '\t']).unwrap_or_default();
        let number = marker.strip_suffix(['.', ')']).filter(|it| it.len() <= 2);
        matches!(marker, "-" | "*" | "+" | "•") || number.is_some()
    };
    let lines = text[..line_end(text, at)].lines().rev().take(MAX_LINES);
    let mut above = lines.map(|line| line.trim_start_matches('>').trim_end()).peekable();
    let (mut found, mut is_in_list) = (Vec::new(), false);
    while let Some(line) = above.next() {
        let before_colon = line.trim_end_matches(['*', '_']).strip_suffix([':', '：']);
        let lead_in = before_colon.filter(|_| is_in_list).map(|it| Span::of(it, text).end());
        found.extend(lead_in.map(|end| rest_of_sentence(text, end..end)[0]));
        is_in_list |= is_item(line);
        let is_prose = !is_item(line) && line.starts_with(|it: char| !it.is_whitespace());
        if is_prose && (lead_in.is_some() || above.peek().is_none_or(|it| it.is_empty())) {
            break;
        }
    }
    found
}

/// Whether a place lies between `~~` and `~~` on its line.
pub(crate) fn is_struck_out(text: &str, at: usize) -> bool {
    text[line_start(text, at)..at].matches("~~").count() % 2 == 1
}

/// The sentences of a short message that state something, as far as their form shows it.
pub fn statements(message: &str) -> Vec<&str> {
    if message.chars().count() > LONGEST_MESSAGE || message.contains("```") {
        return Vec::new();
    }
    let mut found = indexmap::IndexSet::new();
    for mut rest in paragraphs(message) {
        while !rest.is_empty() {
            let (sentence, later) = rest.split_at(sentence_ends(rest).next().unwrap_or(rest.len()));
            found.insert(sentence.trim_start_matches(['-', '*', ' ']).trim_end());
            rest = later.trim_start();
        }
    }
    found.into_iter().filter(|it| is_declarative(it)).take(MAX_STATEMENTS).collect()
}

fn is_declarative(sentence: &str) -> bool {
    const NO_STATEMENT: &str = "please kindly can could would do does did is are what when where \
        which who why how let let's tell give show make send write find help hi hello hey dear \
        thanks thank regards best bye ok okay";
    let first = sentence.split([' ', ',', '!', '.']).next().unwrap_or_default();
    let is_long_enough = sentence.split_whitespace().count() >= 3
        || sentence.chars().filter(|it| is_unspaced(*it)).count() >= 6;
    // "When it rains, we close." begins like a question.
    let is_condition = matches!(first, "When" | "Where") && sentence.ends_with('.');
    is_long_enough
        && !sentence.trim_end_matches(['"', '”', ')', '!']).ends_with(['?', '？', ':', ','])
        && !sentence.starts_with(['>', '#'])
        && (is_condition || !NO_STATEMENT.split(' ').any(|it| it.eq_ignore_ascii_case(first)))
}

fn paragraphs(text: &str) -> Vec<&str> {
    let lines = Vec::from_iter(text.lines());
    let runs = lines.split(|line| line.trim().is_empty());
    let whole = |run: &[&str]| {
        let [first, last] = [run.first()?, run.last()?].map(|line| Span::of(line, text));
        Some(text[first.start()..last.end()].trim())
    };
    runs.filter_map(whole).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_statements_are_taken_from_a_message() {
        let message = "Hi there Ana! Dr. Roth pays 1.5 percent. Can you check? Please call me back.\n\n\
            - We close\n  on Mondays\n- Two things follow:\n\nThanks a lot";
        assert_eq!(statements(message), ["Dr. Roth pays 1.5 percent.", "We close\n  on Mondays"]);
        let many: String = (0..9).map(|it| format!("The count is {it}. ")).collect();
        assert_eq!((statements(&many).len(), statements(&many.repeat(9)).len()), (6, 0));
    }
}
