//! `%%` comments, tags and block ids.

use super::blocks::{Layout, SpanSet};
use super::{Found, LinkPlace, Mark, MarkKind};
use crate::text::Span;

/// Afterwards `layout.opaque` also covers comments and links.
pub(super) fn scan(text: &str, body: Span, layout: &mut Layout, found: &mut Found) {
    let comments = comments(text, body, &layout.opaque);
    for link in found.links.iter_mut().filter(|link| comments.contains(link.span.start())) {
        link.place = LinkPlace::Comment;
    }
    for heading in &mut found.headings {
        heading.nested |= comments.contains(heading.span.start());
    }
    found.problems.retain(|it| !it.kind.is_in_prose() || !comments.contains(it.span.start()));
    found.marks.retain(|mark| mark.kind != MarkKind::Task || !comments.contains(mark.span.start()));
    layout.items.retain(|item| !comments.contains(item.start()));
    let links = found.links.iter().map(|link| link.span);
    layout.comments = comments.into_vec();
    layout.opaque.extend(layout.comments.iter().copied().chain(links));

    for index in memchr::memchr2_iter(b'#', b'^', text[body].as_bytes()) {
        let at = body.start() + index;
        let (before, after) = (&text[body.start()..at], &text[at + 1..]);
        let starts_word = before.is_empty() || before.ends_with(char::is_whitespace);
        let mark = match text.as_bytes()[at] {
            b'#' if starts_word => tag(after).map(|name| (MarkKind::Tag, name)),
            b'^' if starts_word || before.ends_with("]]") => {
                block_id(after).map(|id| (MarkKind::BlockId, id))
            }
            _ => None,
        };
        if let Some((kind, name)) = mark.filter(|_| !layout.opaque.contains(at)) {
            found.marks.push(Mark { kind, span: Span::of(name, text) });
        }
    }
}

/// An opener that is never closed hides the rest of the file only if it starts its line.
fn comments(text: &str, body: Span, opaque: &SpanSet) -> SpanSet {
    let mut comments = SpanSet::default();
    if memchr::memchr(b'%', text[body].as_bytes()).is_none() {
        return comments;
    }
    let signs =
        memchr::memmem::find_iter(text[body].as_bytes(), "%%").map(|index| body.start() + index);
    let mut signs = signs.filter(|sign| !opaque.contains(*sign));
    comments.extend(std::iter::from_fn(|| {
        let open = signs.next()?;
        let starts_line = open == body.start() || text[..open].ends_with(['\n', '\r']);
        let end = signs.next().map(|close| close + 2).or(starts_line.then_some(body.end()))?;
        Some(Span::new(open, end))
    }));
    comments
}

fn tag(after_hash: &str) -> Option<&str> {
    let name = after_hash.split(|c| !is_tag_character(c)).next()?;
    name.contains(|c: char| !c.is_numeric()).then_some(name)
}

/// Letters, digits, `_`, `-`, `/` and emoji.
pub fn is_tag_character(character: char) -> bool {
    match character {
        '_' | '-' | '/' => true,
        '\u{200D}' | '\u{2600}'..='\u{27BF}' | '\u{2B00}'..='\u{2BFF}' => true,
        '\u{2300}'..='\u{23FF}' | '\u{1F000}'..='\u{1FAFF}' => true,
        _ => {
            character.is_alphanumeric() || unicode_normalization::char::is_combining_mark(character)
        }
    }
}

fn block_id(after_caret: &str) -> Option<&str> {
    let id = after_caret.split(|c| !is_block_id_character(c)).next()?;
    let rest = after_caret[id.len()..].trim_start_matches([' ', '\t']);
    (!id.is_empty() && (rest.is_empty() || rest.starts_with(['\n', '\r', '|']))).then_some(id)
}

pub(super) fn is_block_id(id: &str) -> bool {
    !id.is_empty() && id.chars().all(is_block_id_character)
}

fn is_block_id_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '-' | '_')
}

pub(super) fn is_directive(comment: &str) -> bool {
    comment.trim_start().strip_prefix("wikic").is_some_and(|rest| rest.starts_with(['-', ':']))
}
