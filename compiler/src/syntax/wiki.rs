//! Wiki-links, in the body and in frontmatter strings.

use super::blocks::{Layout, SpanSet};
use super::{
    Dialect, Found, Fragment, LabelPlace, Link, LinkPlace, LinkSyntax, MarkKind, Problem,
    ProblemKind,
};
use crate::text::{Span, TextEdit, apply_edits, line_start};

pub(super) fn scan_body(text: &str, body: Span, layout: &Layout, found: &mut Found) {
    let dialect = found.dialect;
    found.marks.sort_by_key(|mark| mark.span);
    for mut link in scan(text, body, dialect, &layout.opaque, LineBreaks::End) {
        // `[[text]][label]` is a reference link whose text is in brackets.
        let first = found.marks.partition_point(|mark| mark.span.start() < link.span.start());
        if found.marks.get(first).is_some_and(|mark| {
            matches!(mark.kind, MarkKind::Reference { .. }) && mark.span.covers(link.span)
        }) {
            continue;
        }
        if layout.tables.contains(link.span.start()) {
            if is_in_split_code(text, link.span) {
                continue;
            }
            link.place = LinkPlace::Table;
            if dialect.label != LabelPlace::None {
                found.problems.extend(split_link(text, &link));
            }
        }
        found.links.push(link);
    }
    found.links.sort_by_key(|link| link.span);
    for heading in found.headings.iter_mut().filter(|heading| heading.text.contains("[[")) {
        let first = found.links.partition_point(|link| link.span.start() < heading.span.start());
        if found.links.get(first).is_some_and(|link| heading.span.covers(link.span)) {
            heading.text = as_shown(&heading.text, dialect).into();
        }
    }
}

/// A heading's words with each wiki-link as a reader sees it, so that the heading keeps its name
/// when a labelled link gets another target.
fn as_shown(words: &str, dialect: Dialect) -> String {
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
    let edits = Vec::from_iter(scan(words, whole, dialect, &opaque, LineBreaks::End).map(shown));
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
    dialect: Dialect,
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
        link(text, open, close, dialect)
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

fn link(text: &str, open: usize, close: usize, dialect: Dialect) -> Option<Link> {
    let (destination, label) = split_label(&text[open + 2..close], dialect.label);
    let (target, fragment) = match destination.split_once('#') {
        Some((target, fragment)) if !dialect.outliner => (target.trim(), fragment.trim()),
        _ => (destination.trim(), ""),
    };
    // GitLab and Azure DevOps put a table of contents in the place of these.
    let is_macro = matches!(target, "_TOC_" | "_TOSP_");
    let is_external =
        target.contains("://") && !(dialect.ranges && target.starts_with(VAULT_SCHEME));
    if (target.is_empty() && fragment.is_empty()) || is_external || is_macro {
        return None;
    }
    let is_embed = text[..open].ends_with('!') && !is_escaped(text.as_bytes(), open - 1);
    let span = Span::new(open - usize::from(is_embed), close + 2);
    let mut link = Link {
        target_span: Span::of(target, text),
        label_span: label.map_or(Span::empty(close + 2), |label| Span::of(label, text)),
        is_embed,
        // So do VitePress and others with `[[toc]]`, but a note may have that name too.
        is_optional: dialect.pages_without_files || target.eq_ignore_ascii_case("toc"),
        ..Link::plain(LinkSyntax::Wiki, span, target)
    };
    if dialect.ranges {
        link.fragment = range(text, fragment);
    } else {
        link.set_fragment(text, fragment);
    }
    Some(link)
}

/// Starts a link that names its vault: `dendron://vault/note`.
pub(crate) const VAULT_SCHEME: &str = "dendron://";

/// The destination and the label.
fn split_label(inside: &str, place: LabelPlace) -> (&str, Option<&str>) {
    let Some((first, second)) = inside.split_once('|') else { return (inside, None) };
    let first = first.trim_end_matches('\\');
    // A wiki's picture comes first, and its caption or options follow: `[[a.png|alt=Boat]]`.
    let is_picture = [".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp"]
        .iter()
        .any(|it| crate::paths::without_extension(first.trim(), it).is_some());
    match place {
        LabelPlace::None => (inside, None),
        LabelPlace::First if !is_picture => (second, Some(first)),
        _ => (first, Some(second)),
    }
}

/// `first,1:#last`. Either end may be one that every note has, and then there is nothing to find.
fn range(text: &str, fragment: &str) -> Option<Box<Fragment>> {
    let end = |source: &str| {
        let name = match source.rsplit_once(',') {
            Some((name, offset)) if offset.parse::<u32>().is_ok() => name,
            _ => source,
        };
        match name {
            "" | "*" | "^begin" | "^end" => None,
            _ => Some(Fragment::new(Span::of(name, text), name)),
        }
    };
    let (first, last) = fragment.split_once(":#").unwrap_or((fragment, ""));
    match end(first) {
        Some(first) => Some(Box::new(Fragment { until: end(last), ..*first })),
        None => end(last),
    }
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
