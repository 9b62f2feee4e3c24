//! The pass over the Markdown parser's events: headings, Markdown links, and where code is.

mod masks;
mod pieces;

use std::borrow::Cow;
use std::ops::Range;

use compact_str::CompactString;
use pulldown_cmark::{
    BrokenLink, CodeBlockKind, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd,
};

use super::{
    Found, Heading, Link, LinkSyntax, Mark, MarkKind, Problem, ProblemKind, attributes, base, html,
    marks,
};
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
    /// The code blocks and code spans among them.
    pub code: SpanSet,
    pub tables: SpanSet,
    /// List items that are not inside another block.
    pub items: Vec<Span>,
    /// The `%%` comments, with their signs.
    pub comments: Vec<Span>,
    /// The copy of the text that the parser read, if the dialect or a price called for one.
    pub masked: Option<String>,
    /// Each `$` that the parser took for an end of math, although it is part of a price.
    prices: Vec<usize>,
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

/// Like `scan`, for the whole body of a note in its dialect.
pub(super) fn scan_body(text: &str, body: Span, found: &mut Found) -> Layout {
    let mut masked = masks::for_dialect(text, body, found.dialect);
    let before = (found.links.len(), found.marks.len(), found.problems.len());
    let mut layout = scan(&masked, body, found);
    // Signs that no longer pair up leave others free to, so this can take more than one go.
    for _ in 0..3 {
        if layout.prices.is_empty() {
            break;
        }
        masked = masks::without_dollars(&masked, &layout.prices).into();
        found.links.truncate(before.0);
        found.marks.truncate(before.1);
        found.problems.truncate(before.2);
        found.headings.clear();
        layout = scan(&masked, body, found);
        for heading in &mut found.headings {
            heading.text = heading.text.replace(masks::DOLLAR, "$").into();
        }
        for link in &mut found.links[before.0..] {
            link.target = link.target.replace(masks::DOLLAR, "$").into();
        }
    }
    layout
        .items
        .retain(|item| text.as_bytes().get(item.start()) == masked.as_bytes().get(item.start()));
    if let Cow::Owned(masked) = masked {
        layout.masked = Some(masked);
    }
    layout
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
    let (mut opaque, mut code) = (Vec::new(), Vec::new());
    let mut open_links: Vec<OpenLink> = Vec::new();
    let mut open_heading: Option<Heading> = None;
    let mut open_code_tag = None;
    let mut depth = 0;
    // Where the latest text or closed element ended, which is where a link's label ends.
    let mut content_end = 0;

    let start_of = |label: &str| definitions?.start_of(label);
    let elsewhere = |link: BrokenLink| start_of(&link.reference).map(|_| ("".into(), "".into()));
    let parser =
        Parser::new_with_broken_link_callback(&text[part], MARKDOWN_OPTIONS, Some(elsewhere));
    let mut events = parser.into_offset_iter();
    while let Some((event, range)) = events.next() {
        // Most events are this one.
        if open_heading.is_none() && matches!(event, Event::Text(_)) {
            content_end = text.floor_char_boundary(part.start() + range.end);
            continue;
        }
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
            Event::Start(Tag::HtmlBlock) => {
                html_block(text, span, found);
                opaque.push(span);
            }
            Event::InlineHtml(tag) => {
                html::scan(text, span, found);
                opaque.push(span);
                if &*tag == "<code>" {
                    open_code_tag = Some(span.start());
                } else if &*tag == "</code>" {
                    opaque.extend(open_code_tag.take().map(|start| Span::new(start, span.end())));
                }
            }
            Event::End(TagEnd::Paragraph | TagEnd::TableCell) => open_code_tag = None,
            Event::Start(Tag::CodeBlock(kind)) => {
                if matches!(kind, CodeBlockKind::Fenced(language) if &*language == "base") {
                    found.links.extend(base::embedded_links(text, fenced_lines(text, span)));
                }
                code.push(span);
            }
            Event::DisplayMath(_) => opaque.push(span),
            Event::Code(words) => {
                code.push(span);
                open_heading.iter_mut().for_each(|heading| heading.text.push_str(&words));
            }
            Event::InlineMath(words) => {
                // As in Pandoc, no digit follows the `$` that closes math.
                if text[span.end()..].starts_with(|c: char| c.is_ascii_digit()) {
                    layout.prices.extend([span.start(), span.end() - 1]);
                }
                opaque.push(span);
                open_heading.iter_mut().for_each(|heading| heading.text.push_str(&words));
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
    layout.opaque.extend(opaque.into_iter().chain(code.iter().copied()));
    layout.code.extend(code);
}

fn html_block(text: &str, span: Span, found: &mut Found) {
    html::scan(text, span, found);
    let opening_tag = text[span].split('>').next().unwrap_or_default();
    let is_paragraph = found.dialect.inline_tags && html::starts_inline(opening_tag);
    if !found.dialect.free_indentation && !is_paragraph && !opening_tag.contains(" markdown") {
        return;
    }
    for line in html::markdown_lines(text, span) {
        let mut inner = Found::default();
        scan(text, line, &mut inner);
        found.links.extend(inner.links.into_iter().filter(|it| it.syntax == LinkSyntax::Inline));
    }
}

/// The lines between the fences of a code block.
fn fenced_lines(text: &str, block: Span) -> Span {
    let inside = text[block].split_once('\n').map_or(&text[block][..0], |(_, rest)| rest);
    Span::of(inside.trim_end().trim_end_matches(['`', '~']), text)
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
    // An outliner's `[label]([[page]])` holds a wiki-link, and its `[label](((id)))` names a block.
    if found.dialect.outliner && (destination.starts_with("[[") || destination.starts_with("((")) {
        return None;
    }
    if destination.is_empty() {
        found.problems.push(Problem {
            kind: ProblemKind::InvalidDestination,
            span,
            message: "this link has no destination".into(),
            help: "add one, or keep only the text",
            fix: Vec::new(),
        });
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
    attributes::strip_from(text, &mut heading);
    if let Some((words, suffix)) = text[heading.text_span].rsplit_once(' ')
        && suffix.strip_prefix('^').is_some_and(marks::is_block_id)
        && let Some(kept) = heading.text.strip_suffix(suffix)
    {
        heading.text.truncate(kept.len());
        heading.text_span = Span::of(words.trim_end(), text);
    }
    if heading.text.trim().len() != heading.text.len() {
        heading.text = heading.text.trim().into();
    }
    found.headings.push(heading);
}
