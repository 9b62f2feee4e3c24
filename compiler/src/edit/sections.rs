//! Changing the text of one section.
//!
//! A section is named by its index in `Document::sections`.

use super::outline::{Outline, is_closed};
use super::replace::replaced;
use super::trailer::{edit_before, end_before_settings, end_before_trailer, prose_end};
use super::{EditError, Edited, spliced, without_blank_lines};
use crate::syntax::{Document, parse};
use crate::text::{Span, TextEdit, line_ending, line_start, lines, with_line_ending};

const ESCAPES: &str = "would change the note outside its own place: a heading of level 1 or 2 starts another section, so use `###`";
pub(super) const LEFT_OPEN: &str =
    "leaves a code fence, comment or HTML block open, which would swallow what follows";
const PLACE_OPEN: &str =
    "would land inside a code fence or comment that is never closed, so close that first";
const NOTE_OPEN: &str =
    "cannot go at the end of the note, which ends inside a code fence or comment";

pub fn set_section(text: &str, index: usize, new: &str) -> Edited {
    edit_section(text, index, |old| Ok(replacing(text, old, new)))
}

pub fn append_to_section(text: &str, index: usize, new: &str) -> Edited {
    edit_section(text, index, |old| appended(text, old, new))
}

pub fn patch_section(text: &str, index: usize, old: &str, new: &str) -> Edited {
    edit_section(text, index, |body| patched(text, body, old, new))
}

/// What takes the place of `old`, a part of `note`. A board's settings belong to no lane, and stay.
pub(super) fn replacing(note: &str, old: &str, new: &str) -> String {
    let ending = line_ending(note);
    let new = with_line_ending(without_blank_lines(new), ending);
    match end_before_settings(old) {
        Some(_) if end_before_settings(&new).is_some() => new,
        Some(end) if new.is_empty() => without_blank_lines(&old[end..]).to_owned(),
        Some(0) => [&new, ending, ending, old].concat(),
        Some(end) => new + &old[end..],
        None => new,
    }
}

/// `old`, a part of `note`, with more after its prose and before its trailer.
pub(super) fn appended(note: &str, old: &str, new: &str) -> Edited {
    let (prose, trailer) = old.split_at(prose_end(old));
    if new.trim().is_empty() {
        return Ok(old.to_owned());
    }
    let longer = continued(note, prose, new);
    if is_open(old) && is_open(&longer) {
        return Err(EditError::Escapes(PLACE_OPEN));
    }
    if trailer.is_empty() {
        return Ok(longer);
    }
    let blank = lines(trailer).take_while(|it| it.trim().is_empty()).count();
    Ok(longer + &line_ending(note).repeat(2usize.saturating_sub(blank)) + trailer)
}

/// A list or table goes on without a gap, and anything else starts a paragraph.
pub(super) fn continued(note: &str, old: &str, new: &str) -> String {
    let new = with_line_ending(without_blank_lines(new), line_ending(note));
    let marker = |line: &str| {
        let line = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
        ["- ", "* ", "+ ", ". ", "|"].into_iter().find(|marker| line.starts_with(marker))
    };
    let gap = match marker(&new) {
        _ if old.is_empty() || new.is_empty() => 0,
        Some(next) if marker(&old[line_start(old, old.len())..]) == Some(next) => 1,
        _ => 2,
    };
    [old, &line_ending(note).repeat(gap), &new].concat()
}

/// `body`, a part of `note`, with its one occurrence of `old` replaced. Any line ending matches any other.
pub(super) fn patched(note: &str, body: &str, old: &str, new: &str) -> Edited {
    let edited = replaced(body, old, &with_line_ending(new, line_ending(note)), false)?;
    Ok(without_blank_lines(&edited).to_owned())
}

/// Adds a section after all others, and before what closes the note.
pub fn add_last_section(text: &str, heading: &str, body: &str) -> Edited {
    let Some(end) = end_before_trailer(text, Document::of_frontmatter(text).body_start()) else {
        return add_section(text, heading, body, None);
    };
    edit_before(text, end, |text| add_section(text, heading, body, None))
}

/// Adds a section before the one at index `before`, or at the end.
pub fn add_section(text: &str, heading: &str, body: &str, before: Option<usize>) -> Edited {
    let ending = line_ending(text);
    let body = with_line_ending(without_blank_lines(body), line_ending(text));
    let section = [format!("## {heading}"), body.clone()]
        .join(ending)
        .trim_end_matches(['\n', '\r'])
        .to_owned();
    let mut expected = Outline::of(text);
    let next =
        before.and_then(|index| Some((index, parse(text).sections(text).nth(index)?.heading.span)));
    let (index, edited) = match next {
        Some((index, next)) => {
            let at = Span::empty(line_start(text, next.start()));
            (index, spliced(text, at, &[&section, ending, ending].concat()))
        }
        None if !expected.is_closed => return Err(EditError::Escapes(NOTE_OPEN)),
        None if text.is_empty() => (0, section + ending),
        // The file's end stays as it was, with or without a line ending.
        None if text.ends_with(['\n', '\r']) => {
            (expected.sections.len(), [text, ending, &section, ending].concat())
        }
        None => (expected.sections.len(), [text, ending, ending, &section].concat()),
    };
    let shown = parse(&format!("## {heading}")).headings.first().map(|it| it.text.to_string());
    let shown = shown.filter(|shown| !shown.is_empty() && lines(heading).count() == 1);
    let shown = shown.ok_or(EditError::Escapes("needs a heading of one line"))?;
    expected.sections.insert(index, (shown, body.clone()));
    if Outline::of(&edited) == expected { Ok(edited) } else { Err(cause(&body)) }
}

fn edit_section(text: &str, index: usize, new_body: impl FnOnce(&str) -> Edited) -> Edited {
    let body = parse(text).sections(text).nth(index).ok_or(EditError::NoSuchPart)?.body;
    let old = without_blank_lines(&text[body]);
    let new = new_body(old)?;
    if with_line_ending(&new, "\n") == with_line_ending(old, "\n") {
        return Ok(text.to_owned());
    }
    let mut expected = Outline::of(text);
    expected.sections[index].1.clone_from(&new);
    let mut attempts =
        fillings(text, body, &new, 1).map(|edit| spliced(text, edit.span, &edit.text));
    let found = attempts.find(|edited| Outline::of(edited).keeps(&expected));
    found.ok_or_else(|| cause(&new))
}

/// Ways to make `new` the text of `region`, with ever more line endings after it, since a list or
/// HTML block at its end can swallow the next heading. Blank lines that are there stay. In a blank
/// region, `lead` line endings come first.
pub(super) fn fillings<'a>(
    text: &'a str,
    region: Span,
    new: &'a str,
    lead: usize,
) -> impl Iterator<Item = TextEdit> + 'a {
    let ending = line_ending(text);
    let old = Span::of(without_blank_lines(&text[region]), text);
    let lead = ending.repeat(if old.is_empty() && !new.is_empty() { lead } else { 0 });
    let span = if new.is_empty() { Span::new(region.start(), old.end()) } else { old };
    let at_line_start = old.is_empty() && lead.is_empty() && !new.is_empty();
    (usize::from(at_line_start)..3)
        .map(move |extra| TextEdit::replace(span, [&lead, new, &ending.repeat(extra)].concat()))
}

pub(super) fn cause(new: &str) -> EditError {
    EditError::Escapes(if is_open(new) { LEFT_OPEN } else { ESCAPES })
}

/// Whether a part of a body ends inside a fence or comment.
pub(super) fn is_open(part: &str) -> bool {
    !is_closed(&format!("# Title\n{part}"))
}
