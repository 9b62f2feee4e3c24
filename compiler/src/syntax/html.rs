//! What HTML holds: links, anchors, and our own directive comments.

use std::sync::LazyLock;

use regex::Regex;

use super::{Found, Link, LinkSyntax, Mark, MarkKind, marks, pattern};
use crate::text::Span;

const NAME: &str = r"[A-Za-z][\w.:-]*";
const ATTRIBUTES: &str = r#"(?:[^<>"']|"[^"]*"|'[^']*')*"#;

/// The patterns here have no groups: those take a slower engine, and some vaults are full of HTML.
pub(super) fn scan(text: &str, html: Span, found: &mut Found) {
    // A script's own tag counts, and what is in it does not.
    static COMMENT_OR_TAG: LazyLock<Regex> = LazyLock::new(|| {
        let raw = "(?i:script|style)";
        pattern(&format!(
            r"(?s)<!--.*?(?:-->|\z)|<{raw}(?:[\s/]{ATTRIBUTES})?>.*?(?:</{raw}>|\z)|<{NAME}{ATTRIBUTES}"
        ))
    });
    static START: LazyLock<[Regex; 2]> =
        LazyLock::new(|| [NAME, ATTRIBUTES].map(|it| pattern(&format!("^{it}"))));
    for source in COMMENT_OR_TAG.find_iter(&text[html]).map(|it| it.as_str()) {
        if let Some(comment) = source.strip_prefix("<!--") {
            if marks::is_directive(comment.strip_suffix("-->").unwrap_or(comment)) {
                found.marks.push(Mark { kind: MarkKind::Directive, span: Span::of(source, text) });
            }
            continue;
        }
        let [name, attributes] = &*START;
        if let Some(element) = name.find(&source[1..])
            && let Some(attributes) = attributes.find(&source[1 + element.end()..])
        {
            scan_attributes(text, element.as_str(), attributes.as_str(), found);
        }
    }
}

/// `source` is the part of `text` that holds the attributes of one element.
pub(super) fn scan_attributes(text: &str, element: &str, source: &str, found: &mut Found) {
    static ATTRIBUTE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"[^\s"'=<>/]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'>]+)"#));
    for attribute in ATTRIBUTE.find_iter(source).map(|it| it.as_str()) {
        let Some((name, value)) = attribute.split_once('=') else { continue };
        let value = value.trim_start();
        let value = if value.starts_with(['"', '\'']) { &value[1..value.len() - 1] } else { value };
        let (whole, value) = (Span::of(attribute, text), value.trim());
        let name = name.trim_end().to_ascii_lowercase();
        let mut add = |span: Span, url: &str| {
            // Braces and angle brackets belong to a template or an expression.
            if url.is_empty() || url == "#" || url.contains(['{', '<', '\n', '\r']) {
                return;
            }
            let link = Link::bare(text, LinkSyntax::Html, span, url, &url.replace("&amp;", "&"));
            found.links.extend(link.map(|link| Link {
                is_embed: !matches!(name.as_str(), "href" | "to"),
                is_optional: !is_known_element(element),
                ..link
            }));
        };
        match name.as_str() {
            "id" | "name" if !value.is_empty() => {
                found.marks.push(Mark { kind: MarkKind::Anchor, span: Span::of(value, text) });
            }
            "href" | "src" | "poster" | "xlink:href" => add(whole, value),
            "data" if element.eq_ignore_ascii_case("object") => add(whole, value),
            "to" if element == "Link" => add(whole, value),
            "srcset" if !value.contains(['{', ':']) => {
                let urls = value.split(',').filter_map(|it| it.split_whitespace().next());
                urls.for_each(|url| add(Span::of(url, text), url));
            }
            _ => {}
        }
    }
}

/// What a component does with its `src` is unknown: it may be the id of a video.
fn is_known_element(name: &str) -> bool {
    let elements =
        "a area audio embed figure iframe image img link object script source track use video";
    name == "Link" || elements.split(' ').any(|it| it == name || it.to_ascii_uppercase() == name)
}

/// Whether `html` starts with a tag that stands within a paragraph.
pub(super) fn starts_inline(html: &str) -> bool {
    let elements = "a abbr b br code em i img input kbd mark small span strong sub sup u";
    let tag = html.trim_start().trim_start_matches(['<', '/']);
    let name = tag.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
    elements.split(' ').any(|it| it.eq_ignore_ascii_case(name))
}

/// The lines of an HTML block that a dialect reads as Markdown, without the tags that start them.
pub(super) fn markdown_lines(text: &str, block: Span) -> impl Iterator<Item = Span> {
    static LEADING_TAGS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:\s*</?[A-Za-z][^<>]*>)*\s*"));
    let source = text[block].trim_start();
    let is_raw = ["<!--", "<script", "<style", "<pre"].iter().any(|it| source.starts_with(it));
    let candidates = crate::text::lines(if is_raw { "" } else { source });
    candidates.filter(|line| line.contains("](")).map(move |line| {
        let tags = LEADING_TAGS.find(line).map_or(0, |it| it.end());
        Span::of(&line[tags..], text)
    })
}
