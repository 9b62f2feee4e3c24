//! Attribute lists, which give a heading or a block its id: `{#a}`, `{ #a .wide }`, `{: #a }`.

use std::sync::LazyLock;

use regex::Regex;

use super::blocks::Layout;
use super::{Found, Heading, Mark, MarkKind, pattern};
use crate::text::Span;

static LIST: LazyLock<Regex> = LazyLock::new(|| {
    let item = r#"(?:[#.][^\s{}]+|[\w-]+=(?:"[^"\n]*"|'[^'\n]*'|[^\s{}"']+))"#;
    // MDX wraps the list in a comment.
    pattern(&format!(r"\\?\{{(?::|/\*)?[ \t]*({item}(?:[ \t]+{item})*)[ \t]*(?:\*/)?\\?\}}"))
});

/// Records each id, and keeps it from being read as a tag.
pub(super) fn scan(text: &str, body: Span, layout: &mut Layout, found: &mut Found) {
    if memchr::memchr(b'{', text[body].as_bytes()).is_none() {
        return;
    }
    let mut lists = Vec::new();
    for captures in LIST.captures_iter(&text[body]) {
        let span = Span::of(captures.get_match().as_str(), text);
        let Some(items) = captures.get(1) else { continue };
        let lead = text[..span.start()].trim_end_matches(' ');
        if layout.opaque.contains(span.start()) && !lead.ends_with("```") {
            continue;
        }
        let mut items = items.as_str().split([' ', '\t']);
        let id = items.find_map(|it| it.strip_prefix('#').or(it.strip_prefix("id=")));
        let id = id.map(|id| Span::of(id.trim_matches(['"', '\'', '\\']), text));
        found.marks.extend(id.map(|span| Mark { kind: MarkKind::Anchor, span }));
        lists.push(span);
    }
    layout.opaque.extend(lists);
}

/// Takes a list at the end of a heading off its text.
pub(super) fn strip_from(text: &str, heading: &mut Heading) {
    let source = &text[heading.text_span];
    if !source.ends_with('}') {
        return;
    }
    let Some(list) = LIST.find_iter(source).find(|it| it.end() == source.len()) else { return };
    if let Some(brace) = heading.text.rfind('{') {
        heading.text.truncate(brace);
        heading.text_span = Span::of(source[..list.start()].trim_end(), text);
    }
}
