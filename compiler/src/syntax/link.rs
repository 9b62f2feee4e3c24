use compact_str::CompactString;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::Quoting;
use crate::text::Span;

/// A link into the workspace. External URLs are not kept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Whether it is no fault if it leads nowhere. If it does lead somewhere, it is like any other.
    pub is_optional: bool,
}

/// What follows the first `#` of a link.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fragment {
    pub span: Span,
    pub text: CompactString,
    /// Where the range ends that starts here: `#first:#last`.
    pub until: Option<Box<Fragment>>,
}

impl Fragment {
    pub(super) fn new(span: Span, text: impl Into<CompactString>) -> Box<Fragment> {
        Box::new(Fragment { span, text: text.into(), until: None })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LinkSyntax {
    /// `[[target]]`, or a name without brackets: an outliner's tag, or `link("target")` in a base.
    Wiki,
    /// `[label](target)`
    Inline,
    /// `[label]: target`
    Definition,
    /// A URL that no generator rewrites: `src` or `href` in HTML.
    Html,
    /// A path from the site's folder: `{% link target %}`.
    FromRoot,
    /// The name of a post: `{% post_url target %}`.
    Post,
    /// A page by its path or its name: `{{< ref "target" >}}`.
    PageRef,
    /// A file that the build reads: `{{#include target}}`, or an import.
    Include,
    /// The whole path of a file or folder in the vault, in a canvas or a base.
    VaultPath,
    /// A frontmatter value that is a file's path. `Document::path_values` has these.
    Value,
}

impl LinkSyntax {
    /// Whether the target is percent-encoded, and may have a query.
    pub fn is_url(self) -> bool {
        matches!(self, LinkSyntax::Inline | LinkSyntax::Definition | LinkSyntax::Html)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// In a JSON string of a canvas.
    Canvas,
    /// In a string of a base's formula, which is itself a YAML string.
    Formula {
        quoting: Quoting,
        is_single_quoted: bool,
    },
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
        // Most links of a real vault are long addresses, whose ends need not be found.
        if is_external(destination) {
            return None;
        }
        let source = destination_source(text.get(from..span.end())?);
        let link = Link::bare(text, syntax, span, source, destination)?;
        Some(Link { label_span, is_embed: text[span].starts_with('!'), ..link })
    }

    /// A link with no label. `source` is the part of `text` that spells `destination`.
    pub(super) fn bare(
        text: &str,
        syntax: LinkSyntax,
        span: Span,
        source: &str,
        destination: &str,
    ) -> Option<Link> {
        // Site generators fill in `{{ … }}` and `{% … %}`, so the real target is unknown.
        if is_external(destination) || destination.contains("{{") || destination.contains("{%") {
            return None;
        }
        let decoded =
            |part: &str| if syntax.is_url() { percent_decoded(part) } else { part.into() };
        let (path_source, fragment_source) = split_destination(source);
        let (path, fragment) = split_destination(destination);
        let fragment = fragment_source.zip(fragment);
        Some(Link {
            target_span: Span::of(path_source, text),
            fragment: fragment
                .map(|(source, it)| Fragment::new(Span::of(source, text), decoded(it))),
            ..Link::plain(syntax, span, decoded(path))
        })
    }

    /// A link that is nothing but its target.
    pub(super) fn plain(syntax: LinkSyntax, span: Span, target: impl Into<CompactString>) -> Link {
        Link {
            span,
            target_span: span,
            target: target.into(),
            fragment: None,
            label_span: Span::empty(span.end()),
            syntax,
            place: LinkPlace::Body,
            is_embed: false,
            is_optional: false,
        }
    }

    /// `source` is a part of `text`. An empty one is no fragment.
    pub(super) fn set_fragment(&mut self, text: &str, source: &str) {
        if !source.is_empty() {
            self.fragment = Some(Fragment::new(Span::of(source, text), source));
        }
    }

    /// For a link that was found in a string, and has to point into the file that holds the string.
    pub(super) fn with_spans(mut self, in_file: impl Fn(Span) -> Span) -> Link {
        let fragment = self.fragment.as_mut().map(|it| &mut it.span);
        for span in [&mut self.span, &mut self.target_span, &mut self.label_span]
            .into_iter()
            .chain(fragment)
        {
            *span = in_file(*span);
        }
        self
    }

    /// The fragment, and the end of its range if it has one.
    pub fn fragments(&self) -> impl Iterator<Item = &Fragment> {
        std::iter::successors(self.fragment.as_deref(), |it| it.until.as_deref())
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
