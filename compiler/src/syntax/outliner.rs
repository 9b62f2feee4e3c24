//! What an outliner adds to Markdown: `key:: value` lines, and tags that link to pages.

use super::blocks::Layout;
use super::{Entry, Found, Link, LinkSyntax, MarkKind, Node, Quoting, Scalar, Value};
use crate::text::{Span, lines};

/// The properties of the page, which are those of its first block. `alias` and `tags` are lists.
pub(super) fn page_properties(text: &str, body: Span) -> Vec<Entry> {
    let mut block = lines(text[body].trim_start());
    let first = block.next().map(|line| line.strip_prefix("- ").unwrap_or(line));
    let properties = first.into_iter().chain(block).map_while(property);
    let scalar = |value: &str| Node {
        span: Span::of(value, text),
        value: Value::Scalar(Scalar { text: value.into(), quoting: Quoting::Plain }),
    };
    let entry = |(key, value): (&str, &str)| Entry {
        key: key.to_lowercase().into(),
        key_span: Span::of(key, text),
        value: match is_list(key) {
            true => Node {
                span: Span::of(value, text),
                value: Value::List(page_names(value).map(scalar).collect()),
            },
            false => scalar(value),
        },
    };
    properties.map(entry).collect()
}

/// Adds the links that have no brackets: `#page`, and the values of `tags::`.
pub(super) fn scan_tags(text: &str, body: Span, layout: &Layout, found: &mut Found) {
    let tags = found.marks.iter().filter(|mark| mark.kind == MarkKind::Tag).map(|mark| mark.span);
    let properties =
        lines(&text[body]).filter_map(|line| property(line.trim_start_matches([' ', '\t', '-'])));
    let values = properties.filter(|(key, _)| key.eq_ignore_ascii_case("tags"));
    let values = values.flat_map(|(_, value)| page_names(value)).map(|name| Span::of(name, text));
    let values = values
        .filter(|span| !layout.opaque.contains(span.start()) && !text[*span].contains(['#', '[']));
    let links = tags.chain(values.filter(|span| !text[..span.start()].ends_with('#')));
    let link =
        |span| Link { is_optional: true, ..Link::plain(LinkSyntax::Wiki, span, &text[span]) };
    found.links.extend(links.map(link));
}

fn property(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.trim().split_once("::")?;
    let is_key = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
    if is_key && (value.is_empty() || value.starts_with(' ')) {
        Some((key, value.trim()))
    } else {
        None
    }
}

fn is_list(key: &str) -> bool {
    key.eq_ignore_ascii_case("alias") || key.eq_ignore_ascii_case("tags")
}

/// The names in `a, [[b, c]] [[d]], #e`.
fn page_names(mut value: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        value = value.trim_start_matches([' ', '\t', ',', '，', '#']);
        let in_brackets = value.strip_prefix("[[").and_then(|rest| rest.split_once("]]"));
        let (name, rest) = in_brackets
            .or_else(|| value.split_once([',', '，']))
            .unwrap_or_else(|| value.split_at(value.len()));
        if value.is_empty() {
            return None;
        }
        value = rest;
        Some(name.trim())
    })
    .filter(|name| !name.is_empty())
}
