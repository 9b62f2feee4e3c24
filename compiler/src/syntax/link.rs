use compact_str::CompactString;
use percent_encoding::percent_decode_str;

use super::Quoting;
use crate::text::Span;

/// A link into the workspace. External URLs are not kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// The whole link, with its `!`.
    pub span: Span,
    /// The source of the target, without spaces around it, `<>`, the query or the fragment.
    pub target_span: Span,
    /// The target with every escape decoded. Empty for a link within the file.
    pub target: CompactString,
    pub fragment: Option<Box<Fragment>>,
    /// The source of the label. Empty, at the link's end, if a wiki-link has no `|`.
    pub label_span: Span,
    pub syntax: LinkSyntax,
    pub place: LinkPlace,
    pub is_embed: bool,
}

/// What follows the first `#` of a link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fragment {
    pub span: Span,
    pub text: CompactString,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkSyntax {
    /// `[[target]]`
    Wiki,
    /// `[label](target)`
    Inline,
    /// `[label]: target`
    Definition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkPlace {
    Body,
    /// In a table, where a pipe needs a backslash.
    Table,
    /// The target of a Relationships row.
    Row,
    /// In a YAML string that is quoted this way.
    Frontmatter(Quoting),
    /// In a `%%` comment: renamed with the rest, but not reported and not an edge.
    Comment,
}

impl Link {
    pub fn is_wiki(&self) -> bool {
        self.syntax == LinkSyntax::Wiki
    }

    pub fn has_label(&self) -> bool {
        self.label_span != Span::empty(self.span.end())
    }

    /// A Markdown link whose destination's source begins at or after `from`. `destination` is
    /// that source as the Markdown parser unescaped it.
    pub(super) fn markdown(
        text: &str,
        syntax: LinkSyntax,
        span: Span,
        label_span: Span,
        from: usize,
        destination: &str,
    ) -> Option<Link> {
        // Site generators fill in `{{ … }}` and `{% … %}`, so the real target is unknown.
        if is_external(destination) || destination.contains("{{") || destination.contains("{%") {
            return None;
        }
        let source = destination_source(text.get(from..span.end())?);
        let (path_source, fragment_source) = split_destination(source);
        let (path, fragment) = split_destination(destination);
        let fragment = fragment_source.zip(fragment).map(|(source, fragment)| {
            Box::new(Fragment { span: Span::of(source, text), text: percent_decoded(fragment) })
        });
        Some(Link {
            span,
            target_span: Span::of(path_source, text),
            target: percent_decoded(path),
            fragment,
            label_span,
            syntax,
            place: LinkPlace::Body,
            is_embed: text[span].starts_with('!'),
        })
    }
}

fn is_external(destination: &str) -> bool {
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+.-".contains(c))
    };
    destination.starts_with("//") || destination.split_once(':').is_some_and(|it| is_scheme(it.0))
}

/// The destination at the start of `source`, without its angle brackets.
fn destination_source(source: &str) -> &str {
    let mut source = source.trim_start_matches([' ', '\t']);
    if source.starts_with(['\r', '\n']) {
        source = source.trim_start_matches([' ', '\t', '\r', '\n', '>']);
    }
    let in_angles = source.starts_with('<');
    let source = &source[usize::from(in_angles)..];
    let (mut depth, mut escaped) = (0, false);
    for (index, byte) in source.bytes().enumerate() {
        match byte {
            _ if escaped && byte.is_ascii_punctuation() => {}
            b'>' if in_angles => return &source[..index],
            _ if in_angles => {}
            b'(' => depth += 1,
            b')' if depth > 0 => depth -= 1,
            b')' | ..=b' ' => return &source[..index],
            _ => {}
        }
        escaped = !escaped && byte == b'\\';
    }
    source
}

/// The path without a query such as `?raw=true`, and the fragment.
fn split_destination(destination: &str) -> (&str, Option<&str>) {
    let is_entity = |at: usize| destination[..at].ends_with('&') && destination[at..].contains(';');
    let hash = destination.match_indices('#').map(|(at, _)| at).find(|at| !is_entity(*at));
    let path = &destination[..hash.unwrap_or(destination.len())];
    let path = match path.split_once('?') {
        Some((before, query)) if query.contains('=') => before,
        _ => path,
    };
    (path.trim(), hash.map(|at| &destination[at + 1..]).filter(|it| !it.is_empty()))
}

fn percent_decoded(text: &str) -> CompactString {
    percent_decode_str(text).decode_utf8().map_or_else(|_| text.into(), Into::into)
}
