//! Blocks that writers fence off and the Markdown parser reads as prose: display math that holds a
//! blank line or a line like a list item, and site generators' TOML frontmatter, code tags and scripts.

use std::sync::LazyLock;

use regex::Regex;

use super::blocks::{Layout, SpanSet};
use super::{Found, Templates, pattern};
use crate::text::{Span, lines};

/// Makes those blocks opaque, and forgets what was found in them.
pub(super) fn exclude(text: &str, body: Span, layout: &mut Layout, found: &mut Found) {
    let mut fenced = SpanSet::default();
    fenced.extend(toml_frontmatter(text).into_iter().chain(math_blocks(
        text,
        body,
        &layout.opaque,
    )));
    if matches!(found.dialect.templates, Templates::Liquid | Templates::Shortcodes) {
        fenced.extend(code_tags(text, body, &layout.code));
    }
    if found.dialect.templates == Templates::Modules && found.dialect.free_indentation {
        fenced.extend(scripts(text, body, &layout.code));
    }
    if fenced.is_empty() {
        return;
    }
    found.links.retain(|link| !fenced.contains(link.span.start()));
    found.headings.retain(|heading| !fenced.contains(heading.span.start()));
    found.marks.retain(|mark| !fenced.contains(mark.span.start()));
    found.problems.retain(|it| !it.kind.is_in_prose() || !fenced.contains(it.span.start()));
    layout.items.retain(|item| !fenced.contains(item.start()));
    layout.opaque.extend(fenced.into_vec());
}

/// A block between `+++` lines at the top of the file.
pub(crate) fn toml_frontmatter(text: &str) -> Option<Span> {
    let is_fence = |line: &&str| line.trim_end() == "+++";
    let mut rest = lines(text.starts_with("+++").then_some(text)?);
    rest.next().filter(is_fence)?;
    Some(Span::new(0, Span::of(rest.find(is_fence)?, text).end()))
}

fn math_blocks(text: &str, body: Span, opaque: &SpanSet) -> Vec<Span> {
    let mut blocks = Vec::new();
    if memchr::memchr(b'$', text[body].as_bytes()).is_none() {
        return blocks;
    }
    let mut open = None;
    for line in lines(&text[body]).map(|line| line.trim_end().trim_start_matches([' ', '\t', '>']))
    {
        let span = Span::of(line, text);
        match open {
            Some(start) if line.ends_with("$$") => {
                blocks.push(Span::new(start, span.end()));
                open = None;
            }
            None if line.strip_prefix("$$").is_some_and(|rest| !rest.contains('$'))
                && !opaque.contains(span.start()) =>
            {
                open = Some(span.start());
            }
            _ => {}
        }
    }
    blocks
}

/// `{% highlight %}`, and each shortcode with `code` or `highlight` in its name, up to its end tag.
fn code_tags(text: &str, body: Span, code: &SpanSet) -> Vec<Span> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\{\{<\s*(/?)\s*([\w-]*(?:code|highlight)[\w-]*)|\{%-?\s*(end)?(highlight)\b")
    });
    let (mut blocks, mut open) = (Vec::new(), None);
    for tag in TAG.captures_iter(&text[body]) {
        let span = Span::of(tag.get_match().as_str(), text);
        let name = tag.get(2).or(tag.get(4)).map(|it| it.as_str());
        let is_end = tag.get(1).or(tag.get(3)).is_some_and(|it| !it.is_empty());
        match open {
            Some((start, opened)) if is_end && opened == name => {
                blocks.push(Span::new(start, span.end()));
                open = None;
            }
            _ if !is_end && !code.contains(span.start()) => open = Some((span.start(), name)),
            _ => {}
        }
    }
    blocks
}

/// The JavaScript of MDX: an `export`, a list as an attribute, and a comment that is no `{/* #id */}`.
fn scripts(text: &str, body: Span, code: &SpanSet) -> Vec<Span> {
    static SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m)^export (?:[^\r\n]+\r?\n?)+|=\{\s*\[[^{}]*\}|\{/\*\s*[^\s#][^{}]*\*/\}")
    });
    let found = SCRIPT.find_iter(&text[body]).map(|it| Span::of(it.as_str(), text));
    found.filter(|span| !code.contains(span.start())).collect()
}
