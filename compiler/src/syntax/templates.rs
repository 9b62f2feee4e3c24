//! The tags of site generators that name a file or a page.
//!
//! A generator fills most of them in before it reads any Markdown, so they count in code too.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::blocks::{Layout, SpanSet};
use super::{Found, Link, LinkSyntax, Templates, html, pattern};
use crate::text::Span;

/// The first group of each pattern is the target, and a second one its fragment.
type Tags = LazyLock<Vec<(LinkSyntax, Regex)>>;

const FRAGMENT: &str = r#"(?:/?#([^\s()<>"'{}]+))?"#;

static LIQUID: Tags = LazyLock::new(|| {
    let url = r#"(/[^\s()<>"'{}]*)"#;
    vec![
        (
            LinkSyntax::FromRoot,
            pattern(&format!(r#"\{{%-?\s*link\s+["']?([^{{}}%"'\n]+?)["']?\s*-?%\}}{FRAGMENT}"#)),
        ),
        (
            LinkSyntax::Post,
            pattern(&format!(r"\{{%-?\s*post_url\s+([^\s{{}}%]+)\s*-?%\}}{FRAGMENT}")),
        ),
        (LinkSyntax::Include, pattern(r"\{%-?\s*include_relative\s+([^\s{}%]+)[^{}]*%\}")),
        (
            LinkSyntax::Html,
            pattern(&format!(
                r#"\{{\{{-?\s*["']{url}["']\s*\|\s*(?:relative|absolute)_url\s*-?\}}\}}{FRAGMENT}"#
            )),
        ),
        (LinkSyntax::Html, pattern(&format!(r"\{{\{{\s*site\.baseurl\s*\}}\}}{url}"))),
    ]
});

static SHORTCODES: Tags = LazyLock::new(|| {
    let start = r"\{\{[<%]\s*(?:rel)?ref\s+(?:path=)?";
    vec![
        (
            LinkSyntax::PageRef,
            pattern(&format!(r#"{start}["`]([^"`\n]+)["`]\s*[>%]\}}\}}{FRAGMENT}"#)),
        ),
        (LinkSyntax::PageRef, pattern(&format!(r#"{start}([^\s"`=<>%]+)\s*[>%]\}}\}}{FRAGMENT}"#))),
    ]
});

static HANDLEBARS: Tags = LazyLock::new(|| {
    let tag = r"\{\{\s*#(?:include|rustdoc_include|playground)\s+([^\s:{}]+)[^{}]*\}\}";
    vec![(LinkSyntax::Include, pattern(tag))]
});

static MODULES: Tags = LazyLock::new(|| {
    let path = r#"["']((?:\.\.?|@site)/[^"'\n]*\.(?i:mdx?|markdown|png|jpe?g|gif|svg|webp|avif|pdf|mp4))["']"#;
    let base_url = pattern(r#"\buseBaseUrl\(["'](/[^"'\n]*)["']\)"#);
    [
        &format!(r"(?m)^import\s[^\n]*?\sfrom\s+{path}"),
        &format!(r"\brequire\({path}\)"),
        r"(?m)^<<<[ \t]+([^\s#{\[]+)",
        r"<!--\s*@include:\s*([^\s#{>]+\.md)",
    ]
    .into_iter()
    .map(|it| (LinkSyntax::Include, pattern(it)))
    .chain([(LinkSyntax::Html, base_url)])
    .collect()
});

pub(super) fn scan(
    text: &str,
    body: Span,
    templates: Templates,
    layout: &Layout,
    found: &mut Found,
) {
    let source = &text[body];
    let (tags, raw) = match templates {
        Templates::None => return,
        Templates::Liquid => (&LIQUID, &liquid_raw_blocks(text, body)),
        Templates::Shortcodes => (&SHORTCODES, &SpanSet::default()),
        Templates::Handlebars => (&HANDLEBARS, &SpanSet::default()),
        Templates::Modules => (&MODULES, &layout.code),
    };
    for (syntax, tag) in tags.iter() {
        let links = tag.captures_iter(source).filter_map(|it| link(text, *syntax, &it));
        let is_live = |link: &Link| {
            !raw.contains(link.span.start()) && !text[..link.span.start()].ends_with('\\')
        };
        for mut link in links.filter(is_live) {
            // The build follows no URL, and in code no reader does.
            let is_idle =
                link.syntax == LinkSyntax::Html && layout.code.contains(link.span.start());
            // A code snippet often lies outside the notes, and a build fails by itself without it.
            link.is_optional = is_idle || text[link.span].starts_with("<<<");
            found.links.push(link);
        }
    }
    if templates == Templates::Shortcodes {
        static SHORTCODE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"\{\{[<%]\s*([\w/-]+)(\s[^{}]*)\}\}"));
        for (_, [name, attributes]) in SHORTCODE.captures_iter(source).map(|it| it.extract()) {
            // `figure` is built in. What a theme's shortcode does with its `src` is unknown.
            let element = if name == "figure" { name } else { "shortcode" };
            html::scan_attributes(text, element, attributes, found);
        }
    }
}

fn link(text: &str, syntax: LinkSyntax, captures: &Captures) -> Option<Link> {
    let (span, target) = (Span::of(captures.get_match().as_str(), text), captures.get(1)?.as_str());
    // The rest of the URL comes from another tag.
    if syntax == LinkSyntax::Html && text[span.end()..].starts_with('{') {
        return None;
    }
    let mut link = Link::bare(text, syntax, span, target, target)?;
    if let Some(fragment) = captures.get(2) {
        link.set_fragment(text, fragment.as_str());
    }
    Some(link)
}

fn liquid_raw_blocks(text: &str, body: Span) -> SpanSet {
    static RAW: LazyLock<Regex> = LazyLock::new(|| {
        let block =
            |name| format!(r"\{{%-?\s*{name}\s*-?%\}}.*?(?:\{{%-?\s*end{name}\s*-?%\}}|\z)");
        pattern(&format!("(?s){}|{}", block("raw"), block("comment")))
    });
    let mut blocks = SpanSet::default();
    if text[..body.start()].contains("render_with_liquid: false") {
        blocks.extend([body]);
    }
    blocks.extend(RAW.find_iter(&text[body]).map(|it| Span::of(it.as_str(), text)));
    blocks
}
