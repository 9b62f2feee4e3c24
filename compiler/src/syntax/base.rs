//! The links of an Obsidian base, and its views, which a link can name as it does a heading.

use std::sync::LazyLock;

use regex::Regex;

use super::data::{Unquoted, parse_yaml};
use super::{Document, Heading, Link, LinkPlace, LinkSyntax, Node, Quoting, pattern};
use crate::text::Span;

pub(super) fn parse(text: &str) -> Document {
    let root = match parse_yaml(text) {
        Ok(Some(root)) => root,
        Ok(None) => return Document::default(),
        Err(problem) => return Document { problems: [problem].into(), ..Document::default() },
    };
    let views = root.get("views").map_or(&[][..], Node::items);
    let view_heading = |view: &Node| {
        let name = view.get("name")?;
        let (span, text) = (name.span, name.text()?.into());
        Some(Heading { level: 2, nested: true, span, text_span: span, text })
    };
    Document {
        links: links(text, &root).into(),
        headings: views.iter().filter_map(view_heading).collect(),
        ..Document::default()
    }
}

/// The links of a base that stands in a note, in a code block that starts at `part`.
pub(super) fn embedded_links(text: &str, part: Span) -> Vec<Link> {
    match super::yaml::parse(text, part) {
        Ok(Some(root)) => links(text, &root),
        _ => Vec::new(),
    }
}

pub(super) fn links(text: &str, root: &Node) -> Vec<Link> {
    let mut links = Vec::new();
    root.for_each_scalar(&mut |span, scalar| {
        if !text[span].starts_with('*') {
            scan_formula(&Unquoted::of(text, span, scalar.quoting), scalar.quoting, &mut links);
        }
    });
    links.sort_by_key(|link| link.span);
    links
}

/// Reads string after string, so that what looks like a call within one is passed over.
fn scan_formula(formula: &Unquoted, quoting: Quoting, links: &mut Vec<Link>) {
    static STRING: LazyLock<Regex> = LazyLock::new(|| {
        let name = r"\b(?:link|file|hasLink|linksTo)\(";
        let path = r"\binFolder\(|\bfile\.(?:folder|path)\s*[!=]=";
        let part = r"\bfile\.(?:folder|path)\.(?:startsWith|contains)\(";
        pattern(&format!(
            r#"(?:({name})|({path})|({part}))?\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"#
        ))
    });
    let source = &formula.text;
    for captures in STRING.captures_iter(source) {
        let Some(literal) = captures.get(4).map(|it| it.as_str()) else { continue };
        let inside = &literal[1..literal.len() - 1];
        let is_joined = source[captures.get_match().end()..].trim_start().starts_with('+');
        let [is_name, is_path, is_part] = [1, 2, 3].map(|group| captures.get(group).is_some());
        let link = if inside.starts_with("[[") || is_name {
            name_link(source, inside)
        } else if is_path || is_part {
            let path = inside.trim_matches('/');
            let link = Link::plain(LinkSyntax::VaultPath, Span::of(path, source), path);
            // A part of a path is followed only where it happens to be a whole one.
            Some(Link { is_optional: is_part, ..link })
        } else {
            None
        };
        let Some(mut link) = link.filter(|it| !it.target.is_empty() && !is_joined) else {
            continue;
        };
        link.target = link.target.replace("\\\"", "\"").replace("\\'", "'").into();
        link.place = LinkPlace::Formula { quoting, is_single_quoted: literal.starts_with('\'') };
        links.push(link.with_spans(|span| formula.source(span)));
    }
}

/// `Books`, `Books#Part` or `[[Books|label]]`
fn name_link(source: &str, inside: &str) -> Option<Link> {
    let destination = inside.trim_start_matches("[[").trim_end_matches("]]").split('|').next()?;
    let (name, fragment) = destination.split_once('#').unwrap_or((destination, ""));
    if name.contains("://") || name.starts_with("mailto:") {
        return None;
    }
    let mut link = Link::plain(LinkSyntax::Wiki, Span::of(inside, source), name.trim());
    link.target_span = Span::of(name.trim(), source);
    link.set_fragment(source, fragment);
    Some(link)
}
