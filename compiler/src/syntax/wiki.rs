//! Wiki-links, in the body and in frontmatter strings.

use super::blocks::{Layout, SpanSet};
use super::{Found, Fragment, Link, LinkPlace, LinkSyntax, Problem, ProblemKind};
use crate::text::{Span, TextEdit, apply_edits, line_start};

pub(super) fn scan_body(text: &str, body: Span, layout: &Layout, found: &mut Found) {
    for mut link in scan(text, body, &layout.opaque, LineBreaks::End) {
        if layout.tables.contains(link.span.start()) {
            if is_in_split_code(text, link.span) {
                continue;
            }
            link.place = LinkPlace::Table;
            found.problems.extend(split_link(text, &link));
        }
        found.links.push(link);
    }
    found.links.sort_by_key(|link| link.span);
    for heading in found.headings.iter_mut().filter(|heading| heading.text.contains("[[")) {
        let first = found.links.partition_point(|link| link.span.start() < heading.span.start());
        if found.links.get(first).is_some_and(|link| heading.span.covers(link.span)) {
            heading.text = as_shown(&heading.text).into();
        }
    }
}

/// A heading's words with each wiki-link as a reader sees it, so that the heading keeps its name
/// when a labelled link gets another target.
fn as_shown(words: &str) -> String {
    let (whole, opaque) = (Span::new(0, words.len()), SpanSet::default());
    let shown = |link: Link| {
        let unlabelled = words[link.span].trim_start_matches('!');
        let shown = if link.has_label() {
            &words[link.label_span]
        } else {
            &unlabelled[2..unlabelled.len() - 2]
        };
        TextEdit::replace(link.span, shown.trim())
    };
    let edits = Vec::from_iter(scan(words, whole, &opaque, LineBreaks::End).map(shown));
    apply_edits(words, &edits).unwrap_or_else(|| words.into())
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LineBreaks {
    End,
    /// YAML folds the lines of a long string into one.
    Fold,
}

pub(super) fn scan<'a>(
    text: &'a str,
    part: Span,
    opaque: &'a SpanSet,
    line_breaks: LineBreaks,
) -> impl Iterator<Item = Link> + 'a {
    let bytes = &text.as_bytes()[..part.end()];
    memchr::memchr_iter(b'[', &bytes[part.start()..]).filter_map(move |index| {
        let open = part.start() + index;
        let opens = bytes[open..].starts_with(b"[[") && !bytes[open..].starts_with(b"[[[");
        if !opens || opaque.contains(open) || is_escaped(bytes, open) {
            return None;
        }
        let close = closing_brackets(bytes, open + 2, line_breaks)?;
        link(text, open, close)
    })
}

/// Stops at the next `[[`, so that a line full of openers is read once.
fn closing_brackets(bytes: &[u8], from: usize, line_breaks: LineBreaks) -> Option<usize> {
    let mut depth = 0;
    for index in from..bytes.len() {
        match &bytes[index..] {
            [b'[', b'[', ..] => return None,
            [b'[', ..] => depth += 1,
            [b']', b']', b']', ..] if depth > 0 => depth -= 1,
            [b']', b']', ..] => return Some(index),
            [b']', ..] if depth > 0 => depth -= 1,
            // `[[1](a.md), [2](b.md)]` is Markdown links in brackets.
            [b']', ..] => return None,
            [b'\n' | b'\r', ..] if line_breaks == LineBreaks::End => return None,
            _ => {}
        }
    }
    None
}

fn link(text: &str, open: usize, close: usize) -> Option<Link> {
    let inside = &text[open + 2..close];
    let (destination, label) = match inside.split_once('|') {
        Some((destination, label)) => (destination.trim_end_matches('\\'), Some(label)),
        None => (inside, None),
    };
    let (target, fragment) = match destination.split_once('#') {
        Some((target, fragment)) => (target.trim(), Some(fragment.trim())),
        None => (destination.trim(), None),
    };
    let fragment = fragment.filter(|fragment| !fragment.is_empty());
    // GitLab and Azure DevOps put a table of contents in the place of these.
    let is_macro = matches!(target, "_TOC_" | "_TOSP_");
    if (target.is_empty() && fragment.is_none()) || target.contains("://") || is_macro {
        return None;
    }
    let is_embed = text[..open].ends_with('!') && !is_escaped(text.as_bytes(), open - 1);
    Some(Link {
        span: Span::new(open - usize::from(is_embed), close + 2),
        target_span: Span::of(target, text),
        target: target.into(),
        fragment: fragment
            .map(|it| Box::new(Fragment { span: Span::of(it, text), text: it.into() })),
        label_span: label.map_or(Span::empty(close + 2), |label| Span::of(label, text)),
        syntax: LinkSyntax::Wiki,
        place: LinkPlace::Body,
        is_embed,
    })
}

fn is_escaped(bytes: &[u8], offset: usize) -> bool {
    bytes[..offset].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1
}

/// A table's pipes cut code spans too, so the parser does not report `` `[[a|b]]` `` as code.
fn is_in_split_code(text: &str, link: Span) -> bool {
    const LOOK_BACK: usize = 2000;
    let window =
        &text[text.floor_char_boundary(link.start().saturating_sub(LOOK_BACK))..link.start()];
    let before = &window[line_start(window, window.len())..];
    text[link].contains('|')
        && before.split(|c| c != '`').filter(|run| !run.is_empty()).count() % 2 == 1
}

fn split_link(text: &str, link: &Link) -> Option<Problem> {
    let pipes = text[link.span].match_indices('|').map(|(index, _)| link.span.start() + index);
    let fix: Vec<_> = pipes
        .filter(|pipe| !text[..*pipe].ends_with('\\'))
        .map(|pipe| TextEdit::insert(pipe, "\\"))
        .collect();
    (!fix.is_empty()).then(|| Problem {
        kind: ProblemKind::SplitLink,
        span: link.span,
        message: "this pipe splits the link across two table cells".into(),
        help: "inside a table, write the pipe as `\\|`",
        fix,
    })
}
