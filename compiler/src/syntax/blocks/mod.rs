//! The pass over the Markdown parser's events: headings, Markdown links, and where code is.

mod pieces;

use std::ops::Range;

use compact_str::CompactString;
use pulldown_cmark::{BrokenLink, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{Found, Heading, Link, LinkSyntax, Mark, MarkKind, marks};
use crate::text::Span;
use pieces::{Definitions, LONGEST_PIECE};

/// Wiki-links are off: the parser loses one that a table splits, and we scan frontmatter for them
/// too. Metadata blocks are off because they swallow `---` pairs in the body.
pub(crate) const MARKDOWN_OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_MATH);

#[derive(Default)]
pub(super) struct Layout {
    /// Code, math, HTML and link destinations: nothing that starts in here is a link or a tag.
    pub opaque: SpanSet,
    pub tables: SpanSet,
    /// List items that are not inside another block.
    pub items: Vec<Span>,
}

/// Sorted, disjoint spans.
#[derive(Default)]
pub(super) struct SpanSet(Vec<Span>);

impl SpanSet {
    pub fn contains(&self, offset: usize) -> bool {
        let after = self.0.partition_point(|span| span.start() <= offset);
        after > 0 && self.0[after - 1].contains(offset)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn extend(&mut self, spans: impl IntoIterator<Item = Span>) {
        self.0.extend(spans);
        self.0.sort();
        self.0.dedup_by(|next, kept| {
            let overlaps = next.start() < kept.end();
            if overlaps {
                *kept = Span::new(kept.start(), kept.end().max(next.end()));
            }
            overlaps
        });
    }

    pub fn into_vec(self) -> Vec<Span> {
        self.0
    }
}

struct OpenLink<'a> {
    link_type: LinkType,
    destination: CowStr<'a>,
    id: CowStr<'a>,
}

/// Reads `part` of `text` as Markdown.
pub(super) fn scan(text: &str, part: Span, found: &mut Found) -> Layout {
    scan_in_pieces(text, part, LONGEST_PIECE, found)
}

fn scan_in_pieces(text: &str, part: Span, longest: usize, found: &mut Found) -> Layout {
    let mut layout = Layout::default();
    if part.len() <= longest {
        scan_piece(text, part, None, &mut layout, found);
        return layout;
    }
    let (pieces, definitions) = pieces::split(text, part, longest);
    for piece in pieces {
        scan_piece(text, piece, Some(&definitions), &mut layout, found);
    }
    layout
}

/// `definitions` are those of all pieces, if there are several.
fn scan_piece(
    text: &str,
    part: Span,
    definitions: Option<&Definitions>,
    layout: &mut Layout,
    found: &mut Found,
) {
    let mut opaque = Vec::new();
    let mut open_links: Vec<OpenLink> = Vec::new();
    let mut open_heading: Option<Heading> = None;
    let mut depth = 0;
    // Where the latest text or closed element ended, which is where a link's label ends.
    let mut content_end = 0;

    let start_of = |label: &str| definitions?.start_of(label);
    let elsewhere = |link: BrokenLink| start_of(&link.reference).map(|_| ("".into(), "".into()));
    let parser =
        Parser::new_with_broken_link_callback(&text[part], MARKDOWN_OPTIONS, Some(elsewhere));
    let mut events = parser.into_offset_iter();
    while let Some((event, range)) = events.next() {
        let span = within(text, part, range);
        let is_start = matches!(event, Event::Start(_));
        found.marks.extend(super::tasks::mark_of(&event, text, span));
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                open_heading = Some(heading(text, span, level as u8, depth > 0));
            }
            Event::End(TagEnd::Heading(_)) => {
                if let Some(heading) = open_heading.take() {
                    finish_heading(text, heading, found);
                }
            }
            Event::Start(
                Tag::Link { link_type, dest_url, id, .. }
                | Tag::Image { link_type, dest_url, id, .. },
            ) => {
                open_links.push(OpenLink { link_type, destination: dest_url, id });
                content_end = span.start();
            }
            Event::End(TagEnd::Link | TagEnd::Image) => match open_links.pop() {
                Some(OpenLink { link_type: LinkType::Inline, destination, .. }) => {
                    opaque.extend(inline_link(text, span, content_end, &destination, found));
                }
                Some(OpenLink { link_type: LinkType::Autolink | LinkType::Email, .. }) => {
                    opaque.push(span);
                }
                Some(OpenLink { id, .. }) => {
                    let own = events.reference_definitions().get(&id);
                    if let Some(start) =
                        start_of(&id).or(own.map(|it| part.start() + it.span.start))
                    {
                        let definition = start as u32;
                        found.marks.push(Mark { kind: MarkKind::Reference { definition }, span });
                    }
                }
                None => {}
            },
            Event::Start(Tag::BlockQuote(_) | Tag::FootnoteDefinition(_)) => depth += 1,
            Event::Start(Tag::Item) => {
                if depth == 0 {
                    layout.items.push(span);
                }
                depth += 1;
            }
            Event::End(TagEnd::BlockQuote(_) | TagEnd::FootnoteDefinition | TagEnd::Item) => {
                depth -= 1;
            }
            Event::Start(Tag::Table(_)) => layout.tables.0.push(span),
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                marks::scan_html(text, span, &mut found.marks);
                opaque.push(span);
            }
            Event::Start(Tag::CodeBlock(_)) | Event::DisplayMath(_) => opaque.push(span),
            Event::Code(code) | Event::InlineMath(code) => {
                opaque.push(span);
                open_heading.iter_mut().for_each(|heading| heading.text.push_str(&code));
            }
            Event::Text(words) => {
                open_heading.iter_mut().for_each(|heading| heading.text.push_str(&words));
            }
            Event::SoftBreak => open_heading.iter_mut().for_each(|heading| heading.text.push(' ')),
            _ => {}
        }
        if !is_start {
            content_end = span.end();
        }
    }

    for (label, definition) in events.reference_definitions().iter() {
        let span = within(text, part, definition.span.clone());
        // The first definition of a label is the one that counts.
        if start_of(label).is_some_and(|first| first != span.start()) {
            continue;
        }
        opaque.push(span);
        found.links.extend(definition_link(text, span, &definition.dest));
    }
    layout.opaque.extend(opaque);
}

fn within(text: &str, part: Span, range: Range<usize>) -> Span {
    let boundary = |offset: usize| text.floor_char_boundary(part.start() + offset);
    Span::new(boundary(range.start), boundary(range.end))
}

/// Records `[label](destination)`, and returns the part of it in which no wiki-link can start.
fn inline_link(
    text: &str,
    span: Span,
    content_end: usize,
    destination: &str,
    found: &mut Found,
) -> Option<Span> {
    let label_start = span.start() + text[span].find('[')? + 1;
    let from = content_end.max(label_start);
    let label_end = from + text.get(from..span.end())?.find("](")?;
    let label = Span::new(label_start, label_end);

    // `[[1]](notes.md)` is a link with a label in brackets; `[[oak]](tree)` is a wiki-link.
    let in_brackets = text[label].starts_with('[') && text[label].ends_with(']');
    if in_brackets && !destination.contains(['.', '/', '#', ':']) {
        return None;
    }
    let link = Link::markdown(text, LinkSyntax::Inline, span, label, label_end + 2, destination);
    found.links.extend(link);
    Some(if in_brackets { span } else { Span::new(label_end, span.end()) })
}

fn definition_link(text: &str, span: Span, destination: &str) -> Option<Link> {
    let source = &text[span];
    let (label_end, _) =
        source.match_indices("]:").find(|(at, _)| !source[..*at].ends_with('\\'))?;
    let label = Span::of(source.get(source.find('[')? + 1..label_end)?, text);
    // `[//]: words` and `[comment]: words` are the usual ways to hide a remark.
    if text[label].starts_with("//") || text[label].eq_ignore_ascii_case("comment") {
        return None;
    }
    Link::markdown(text, LinkSyntax::Definition, span, label, label.end() + 2, destination)
}

fn heading(text: &str, span: Span, level: u8, nested: bool) -> Heading {
    let source = text[span].trim_end();
    let words = match source.rfind(['\n', '\r']) {
        Some(underline) => &source[..underline],
        None => {
            let words = source.trim_start().trim_start_matches('#');
            let unclosed = words.trim_end_matches('#');
            if unclosed.ends_with([' ', '\t']) { unclosed } else { words }
        }
    };
    Heading {
        level,
        nested,
        span: Span::of(text[span].trim_end_matches(['\n', '\r']), text),
        text_span: Span::of(words.trim(), text),
        text: CompactString::default(),
    }
}

/// Takes a trailing `{#id}` or `^block` off the heading's text, and records the heading.
fn finish_heading(text: &str, mut heading: Heading, found: &mut Found) {
    if let Some((words, suffix)) = text[heading.text_span].rsplit_once(' ') {
        let anchor = suffix.strip_prefix("{#").and_then(|it| it.strip_suffix('}'));
        let is_marker = anchor.or(suffix.strip_prefix('^')).is_some_and(marks::is_block_id);
        if let Some(kept) = heading.text.strip_suffix(suffix).filter(|_| is_marker) {
            heading.text.truncate(kept.len());
            heading.text_span = Span::of(words.trim_end(), text);
            let anchor = anchor.map(|it| Mark { kind: MarkKind::Anchor, span: Span::of(it, text) });
            found.marks.extend(anchor);
        }
    }
    if heading.text.trim().len() != heading.text.len() {
        heading.text = heading.text.trim().into();
    }
    found.headings.push(heading);
}
