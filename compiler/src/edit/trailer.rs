//! What closes a text and has to stay last: comments, such as a board's settings, definitions of
//! links and footnotes, and a rule.

use super::{Edited, before_line_ending};
use crate::text::{line_end, line_ending, line_start, lines};

/// The end of the last line before the trailer, or 0 if there is nothing else.
pub(super) fn prose_end(text: &str) -> usize {
    let mut end = last_line_end(text);
    // Indented paragraphs between `end` and here count only if a footnote turns out to own them.
    let mut confirmed = end;
    while end > 0 {
        let (rest, is_confirmed) = (&text[..end], end == confirmed);
        let comment = if is_confirmed { comment_start(rest) } else { None };
        let start = comment.unwrap_or_else(|| paragraph_start(rest));
        let block = &rest[start..];
        let has_only_definitions =
            || lines(block).all(|it| is_definition(it) || it.starts_with([' ', '\t']));
        end = last_line_end(&text[..start]);
        // Among other rules, it only parts one entry from the next.
        let is_last_rule = is_confirmed && is_rule(block) && !lines(&text[..start]).any(is_rule);
        let defines = is_definition(block)
            && (is_confirmed || block.contains("[^"))
            && has_only_definitions();
        if comment.is_some() || is_last_rule || defines {
            confirmed = end;
        } else if !(block.starts_with("    ") || block.starts_with('\t')) {
            break;
        }
    }
    confirmed
}

/// Where the prose of a note's body ends, if a trailer stands apart from it.
pub fn end_before_trailer(text: &str, body_start: usize) -> Option<usize> {
    let end = body_start + prose_end(&text[body_start..]);
    let rest = &text[end..];
    let is_apart = lines(rest).nth(1).is_some_and(|it| it.trim().is_empty());
    (end > body_start && is_apart && !rest.trim().is_empty()).then_some(end)
}

/// Where the text ends that comes before a plugin's closing block, such as `%% kanban:settings`.
pub(super) fn end_before_settings(text: &str) -> Option<usize> {
    let start = comment_start(text)?;
    let first_line = text[start..line_end(text, start)].trim_end();
    if !first_line.starts_with("%%") || !first_line.ends_with(":settings") {
        return None;
    }
    Some(last_line_end(&text[..start]))
}

/// Makes an edit as if the note stopped at `end`, which is the end of a line.
pub(super) fn edit_before(text: &str, end: usize, edit: impl FnOnce(&str) -> Edited) -> Edited {
    let edited = edit(&[&text[..end], line_ending(text)].concat())?;
    Ok([edited.trim_end_matches(['\n', '\r']), &text[end..]].concat())
}

pub(super) fn last_line_end(text: &str) -> usize {
    text.rfind(|it: char| !it.is_whitespace()).map_or(0, |last| line_end(text, last))
}

fn paragraph_start(text: &str) -> usize {
    let mut start = line_start(text, text.len());
    while start > 0 {
        let above = line_start(text, before_line_ending(text, start));
        if text[above..start].trim().is_empty() {
            break;
        }
        start = above;
    }
    start
}

/// Of a comment that has the last lines to itself. One that closes a region, as `<!-- /toc -->`
/// does, belongs to the text above it.
fn comment_start(text: &str) -> Option<usize> {
    let marks = [("%%", "%%"), ("<!--", "-->")];
    let (before, inside) = marks
        .into_iter()
        .find_map(|(opener, closer)| text.trim_end().strip_suffix(closer)?.rsplit_once(opener))?;
    let is_end = |word: &str| ["end", "stop"].iter().any(|it| word.eq_ignore_ascii_case(it));
    let mut words = inside.split(|it: char| !it.is_alphabetic()).filter(|it| !it.is_empty());
    let closes = inside.trim_start().starts_with('/')
        || words.next().is_some_and(is_end)
        || words.next_back().is_some_and(is_end);
    let is_alone = line_start(text, before.len()) == before.len() && !inside.contains("-->");
    (is_alone && !closes).then_some(before.len())
}

/// By its first line.
fn is_definition(text: &str) -> bool {
    let line = &text[..line_end(text, 0)];
    let Some((label, rest)) = line.strip_prefix('[').and_then(|it| it.split_once("]:")) else {
        return false;
    };
    let title = rest.split_whitespace().nth(1);
    let is_destination = rest.trim_start().starts_with('<')
        || title.is_none_or(|it| it.starts_with(['"', '\'', '(']));
    !label.contains(['[', ']']) && (label.starts_with('^') || is_destination)
}

fn is_rule(line: &str) -> bool {
    let line = line.trim_end();
    line.len() >= 3 && [b'-', b'*', b'_'].iter().any(|sign| line.bytes().all(|it| it == *sign))
}
