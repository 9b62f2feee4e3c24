//! Changing the content: the text that is neither the title nor in a section.
//!
//! It can lie in several pieces: a banner above the title, the main text after it, and later parts
//! that each start with an H1. Callers see them joined, and each piece keeps its place.

use super::outline::{Outline, content_pieces, is_closed, title_span};
use super::sections::{LEFT_OPEN, appended, cause, fillings, patched};
use super::{EditError, Edited, spliced, without_blank_lines};
use crate::syntax::{Document, parse};
use crate::text::{Span, TextEdit, apply_edits, line_end, line_ending, lines, with_line_ending};

const WOULD_MOVE: &str =
    "would move text past a section: keep the H1 that a later part starts with, or patch it";
const WOULD_DROP: &str = "lacks a later part of the content, which starts with an H1: keep that H1, or remove the part with `edits`";
const UNCLEAR_PLACE: &str =
    "may move text past a heading: the first line of a part occurs more or less often, so patch it";

/// Adds Markdown at the end of the note. It may bring sections of its own.
pub fn add_text(text: &str, new: &str) -> Edited {
    let (ending, new) =
        (line_ending(text), with_line_ending(without_blank_lines(new), line_ending(text)));
    let gap = match text.chars().next_back() {
        None => 0,
        Some('\n' | '\r') => 1,
        Some(_) => 2,
    };
    let edited = if new.is_empty() {
        text.to_owned()
    } else {
        [text, &ending.repeat(gap), &new, ending].concat()
    };
    if is_closed(&edited) { Ok(edited) } else { Err(EditError::Escapes(LEFT_OPEN)) }
}

pub fn set_content(text: &str, new: &str) -> Edited {
    let places = Places::of(text);
    let new = with_line_ending(new, "\n");
    let mut rest = without_blank_lines(&new);
    let mut edits = Vec::new();
    for (index, piece) in places.later.iter().enumerate().rev() {
        let earlier = places.banner.iter().chain([&places.main]).chain(&places.later[..index]);
        let start = start_in(rest, &text[*piece], earlier.map(|it| &text[*it]))?;
        let (before, part) = rest.split_at(start.unwrap_or(rest.len()));
        let survives =
            |line: &str| !line.trim().is_empty() && lines_equal_to(rest, line).next().is_some();
        if part.is_empty() {
            let moves = lines(&text[*piece]).take(20).any(survives);
            return Err(EditError::Escapes(if moves { WOULD_MOVE } else { WOULD_DROP }));
        }
        edits.extend(replacement(text, *piece, part));
        rest = without_blank_lines(before);
    }
    if let Some(banner) = places.banner {
        let (old, main) =
            (with_line_ending(&text[banner], "\n"), without_blank_lines(&text[places.main]));
        let is_kept =
            rest.strip_prefix(&old).is_some_and(|it| it.is_empty() || it.starts_with('\n'));
        let end = match main {
            _ if is_kept => old.len(),
            "" => rest.len(),
            _ => start_in(rest, main, [old.as_str()].into_iter())?.unwrap_or(0),
        };
        edits.extend(replacement(text, banner, without_blank_lines(&rest[..end])));
        rest = without_blank_lines(&rest[end..]);
    }
    let old_main = without_blank_lines(&text[places.main]);
    let body = if with_line_ending(old_main, "\n") == rest {
        old_main.to_owned()
    } else {
        with_line_ending(rest, line_ending(text))
    };
    let attempts = fillings(text, places.main, &body, places.lead);
    let mut attempts = attempts.filter_map(|edit| apply_edits(text, edits.iter().chain([&edit])));
    attempts.find(|edited| keeps_the_rest(text, edited, &new)).ok_or_else(|| cause(&body))
}

/// Goes on after the last piece.
pub fn append_to_content(text: &str, new: &str) -> Edited {
    let places = Places::of(text);
    let region = places.later.last().copied().unwrap_or(places.main);
    let old = without_blank_lines(&text[region]);
    let body = appended(text, old, new)?;
    let earlier =
        content_pieces(&parse(text), text).into_iter().filter(|it| it.start() < region.start());
    let expected = Vec::from_iter(earlier.map(|it| &text[it]).chain([body.as_str()])).join("\n");
    // A first text keeps a blank line between itself and the heading below.
    let needs_gap = old.is_empty() && !body.is_empty() && region.end() < text.len();
    let is_apart = |edit: &TextEdit| {
        let filled = [edit.text.as_str(), &text[edit.span.end()..region.end()]].concat();
        !needs_gap
            || with_line_ending(&filled[filled.trim_end().len()..], "\n").matches('\n').count() > 1
    };
    let attempts = fillings(text, region, &body, places.lead).filter(is_apart);
    let mut attempts = attempts.map(|it| spliced(text, it.span, &it.text));
    attempts.find(|edited| keeps_the_rest(text, edited, &expected)).ok_or_else(|| cause(new))
}

/// Replaces the one occurrence of `old`, which has to lie within one piece.
pub fn patch_content(text: &str, old: &str, new: &str) -> Edited {
    let pieces = content_pieces(&parse(text), text);
    let mut found = Vec::new();
    let mut count = 0;
    for (index, piece) in pieces.iter().enumerate() {
        match patched(text, &text[*piece], old, new) {
            Ok(body) => found.push((index, body)),
            Err(EditError::Occurrences(more)) => count += more,
            Err(other) => return Err(other),
        }
    }
    let ([(index, body)], 0) = (&found[..], count) else {
        return Err(EditError::Occurrences(count + found.len()));
    };
    let edited = spliced(text, pieces[*index], body);
    let mut expected = Vec::from_iter(pieces.iter().map(|piece| &text[*piece]));
    expected[*index] = body;
    if keeps_the_rest(text, &edited, &expected.join("\n")) { Ok(edited) } else { Err(cause(new)) }
}

struct Places {
    banner: Option<Span>,
    /// From the title to the first section, with its blank lines.
    main: Span,
    /// How many line endings come before a text that is put into an empty `main`.
    lead: usize,
    later: Vec<Span>,
}

impl Places {
    fn of(text: &str) -> Places {
        let document: Document = parse(text);
        let title = title_span(&document);
        let start = title.map_or(document.body_start(), Span::end);
        let end = document.sections(text).map(|it| it.heading.span.start()).find(|at| *at >= start);
        let main = Span::new(start, end.unwrap_or(text.len()));
        let is_mid_line = start > 0 && !text[..start].ends_with(['\n', '\r']);
        let pieces = content_pieces(&document, text);
        Places {
            banner: pieces.first().copied().filter(|piece| piece.start() < start),
            main,
            lead: if title.is_some() { 2 } else { usize::from(is_mid_line) },
            later: pieces.into_iter().filter(|piece| piece.start() >= main.end()).collect(),
        }
    }
}

/// `None` if the piece already says that, whatever its line endings.
fn replacement(text: &str, piece: Span, new: &str) -> Option<TextEdit> {
    (with_line_ending(&text[piece], "\n") != new)
        .then(|| TextEdit::replace(piece, with_line_ending(new, line_ending(text))))
}

fn keeps_the_rest(text: &str, edited: &str, content: &str) -> bool {
    let (before, after) = (Outline::of(text), Outline::of(edited));
    let words = |text: &str| {
        Vec::from_iter(lines(text).filter(|it| !it.trim().is_empty()).map(String::from))
    };
    words(&after.content.join("\n")) == words(content)
        && (after.title == before.title || before.title.is_none())
        && (after.frontmatter, after.sections) == (before.frontmatter, before.sections)
        && after.is_closed >= before.is_closed
}

/// Where an old piece starts in the new content, going by its first line. That line may also stand
/// in the `earlier` pieces and further down in this one.
fn start_in<'a>(
    new: &str,
    piece: &str,
    earlier: impl Iterator<Item = &'a str>,
) -> Result<Option<usize>, EditError> {
    let first_line = &piece[..line_end(piece, 0)];
    let count_in = |text: &str| lines_equal_to(text, first_line).count();
    let skipped: usize = earlier.map(count_in).sum();
    match count_in(new) {
        0 => Ok(None),
        count if count == skipped + count_in(piece) => {
            Ok(lines_equal_to(new, first_line).nth(skipped))
        }
        _ => Err(EditError::Escapes(UNCLEAR_PLACE)),
    }
}

/// Their offsets.
fn lines_equal_to<'a>(text: &'a str, wanted: &'a str) -> impl Iterator<Item = usize> {
    let equal = lines(text).filter(move |line| line.trim_end() == wanted.trim_end());
    equal.map(move |line| Span::of(line, text).start())
}
