//! From the Markdown parser's events and the atoms to nodes.

use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Parser, Tag};
use regex::Regex;

use super::atoms::{self, Atom};
use super::{Kind, Node, containers, inline};
use crate::flavor::Flavor;
use crate::render::is_picture;
use crate::render::limits::NESTING;
use crate::syntax::{Document, MARKDOWN_OPTIONS, MarkKind, pattern};
use crate::text::{Span, line_end};
use crate::{FileId, Snapshot};

struct Builder<'a> {
    text: &'a str,
    masked: &'a str,
    document: &'a Document,
    atoms: &'a [Atom],
    /// Whether the note is a source, whose code blocks are no bases.
    is_raw: bool,
    /// The innermost node that is open, and those around it.
    current: Node,
    parents: Vec<Node>,
    /// How many open elements lie deeper than `NESTING`, and have no node.
    too_deep: usize,
    /// The text before this offset is shown already, or is never shown.
    done: usize,
}

pub(super) fn build(snapshot: &Snapshot, file: FileId, body: Span) -> Vec<Node> {
    let (text, (atoms, mut masked)) = (snapshot.text(file), atoms::find(snapshot, file));
    if matches!(snapshot.site(file).flavor, Flavor::Vitepress | Flavor::Docusaurus) {
        containers::mask(text, &mut masked);
    }
    let mut builder = Builder {
        text,
        masked: &masked,
        document: snapshot.document(file),
        atoms: &atoms,
        is_raw: snapshot.traits(file).raw,
        current: Node::leaf(Kind::Quote, body),
        parents: Vec::new(),
        too_deep: 0,
        done: 0,
    };
    for (event, range) in
        Parser::new_ext(&masked[body.range()], MARKDOWN_OPTIONS).into_offset_iter()
    {
        let boundary = |offset: usize| text.floor_char_boundary(body.start() + offset);
        builder.read(event, Span::new(boundary(range.start), boundary(range.end)));
    }
    containers::group(text, builder.current.children)
}

impl Builder<'_> {
    fn read(&mut self, event: Event, span: Span) {
        match event {
            Event::Start(_) if self.parents.len() >= NESTING => self.too_deep += 1,
            Event::End(_) if self.too_deep > 0 => self.too_deep -= 1,
            Event::Start(tag) => self.open(tag, span),
            Event::End(_) => self.close(),
            Event::Text(words) => self.read_text(&words, span),
            Event::Code(code) => {
                let source = &self.text[span];
                let is_masked = *source != self.masked[span];
                let code = if is_masked { source.trim_matches('`') } else { &*code };
                self.push(Kind::Code(code.into()), span);
            }
            Event::InlineMath(math) | Event::DisplayMath(math) => {
                self.push(Kind::Math(math.trim().into()), span);
            }
            // An HTML block is read whole, since a comment in it may span its lines.
            Event::Html(_) => {}
            Event::InlineHtml(_) => self.read_html(span),
            Event::FootnoteReference(label) => {
                self.push(Kind::FootnoteReference(label.to_string()), span);
            }
            Event::SoftBreak => self.push(Kind::SoftBreak, span),
            Event::HardBreak => self.push(Kind::HardBreak, span),
            Event::Rule => self.push(Kind::Rule, span),
            Event::TaskListMarker(is_done) => {
                self.push(Kind::Task(if is_done { "x" } else { " " }.into()), span);
            }
        }
    }

    fn push(&mut self, kind: Kind, span: Span) {
        if span.end() > self.done {
            self.current.children.push(Node::leaf(kind, span));
        }
    }

    fn open(&mut self, tag: Tag, span: Span) {
        let kind = match tag {
            Tag::Paragraph => {
                self.find_callout(span);
                Kind::Paragraph
            }
            Tag::Heading { level, .. } => Kind::Heading(level as usize),
            Tag::BlockQuote(_) => Kind::Quote,
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) if &*info == "base" && !self.is_raw => {
                Kind::BaseBlock(String::new())
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                let language = info.split_whitespace().next().unwrap_or_default().into();
                Kind::CodeBlock { language, code: String::new() }
            }
            Tag::CodeBlock(_) => Kind::CodeBlock { language: String::new(), code: String::new() },
            Tag::HtmlBlock => Kind::HtmlBlock,
            Tag::List(start) => Kind::List(start),
            Tag::Item => Kind::Item,
            Tag::FootnoteDefinition(label) => Kind::Footnote(label.to_string()),
            Tag::Table(alignments) => Kind::Table(alignments),
            Tag::TableHead => Kind::TableHead,
            Tag::TableRow => Kind::TableRow,
            Tag::TableCell => Kind::TableCell,
            Tag::Emphasis => Kind::Styled("em"),
            Tag::Strong => Kind::Styled("strong"),
            Tag::Strikethrough => Kind::Styled("del"),
            Tag::Link { link_type, dest_url, .. } => self.link(link_type, &dest_url, span, false),
            Tag::Image { link_type, dest_url, .. } => self.link(link_type, &dest_url, span, true),
            // The options leave the others off.
            _ => Kind::Styled("span"),
        };
        self.parents.push(std::mem::replace(&mut self.current, Node::leaf(kind, span)));
        match self.current.kind {
            Kind::HtmlBlock => self.read_html(span),
            Kind::Item => self.find_admonition(span),
            _ => {}
        }
    }

    fn close(&mut self) {
        let Some(parent) = self.parents.pop() else { return };
        let mut node = std::mem::replace(&mut self.current, parent);
        node.children = inline::with_highlights(node.children);
        let has_title = node.children.first().is_some_and(|it| it.kind == Kind::CalloutTitle);
        if matches!(node.kind, Kind::Callout { .. }) && !has_title {
            inline::split_off_title(&mut node);
        }
        self.current.children.push(node);
    }

    /// `> [!tip]- Title`
    fn find_callout(&mut self, paragraph: Span) {
        static START: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"\A\[!([\w-]+)(?:\|[^\]\n]*)?\]([+-]?)[ \t]*"));
        if self.current.kind != Kind::Quote
            || self.parents.is_empty()
            || !self.current.children.is_empty()
        {
            return;
        }
        let Some((start, [name, sign])) =
            START.captures(&self.text[paragraph]).map(|it| it.extract())
        else {
            return;
        };
        let is_open = if sign.is_empty() { None } else { Some(sign == "+") };
        self.current.kind = Kind::Callout { name: name.to_lowercase(), is_open };
        self.done = paragraph.start() + start.len();
    }

    /// `!!! tip "Title"`, a tab or a definition, which the parser was given as a list item.
    fn find_admonition(&mut self, item: Span) {
        let source = self.text[item].trim_start();
        let line = &source[..line_end(source, 0)];
        let (opener, rest) = line.split_once(' ').unwrap_or_default();
        if opener == ":" {
            self.current.kind = Kind::Quote;
        }
        if !opener.starts_with(['!', '?', '=']) {
            return;
        }
        let (names, title) = rest.split_once('"').unwrap_or((rest, ""));
        let name = names.split_whitespace().next().unwrap_or("tab").to_lowercase();
        let is_open = if opener.starts_with('?') { Some(opener.ends_with('+')) } else { None };
        let line = Span::of(line, self.text);
        let mut children = Vec::from_iter(self.atoms_in(line).iter().filter_map(|atom| {
            atom.node(self.document, self.text).filter(|it| matches!(it.kind, Kind::Anchor(_)))
        }));
        children.push(Node::leaf(Kind::Text(title.trim_end().trim_end_matches('"').into()), line));
        self.current.kind = Kind::Callout { name, is_open };
        self.current.children.push(Node { kind: Kind::CalloutTitle, span: line, children });
        self.done = line.end();
    }

    fn link(&self, link_type: LinkType, url: &str, span: Span, is_embed: bool) -> Kind {
        let index = match link_type {
            LinkType::Email => return Kind::Url { url: format!("mailto:{url}"), is_embed },
            LinkType::Autolink => None,
            LinkType::Inline => self.inline_link(span),
            _ => self.defined_link(span),
        };
        match index {
            Some(index) => Kind::Link { index, is_embed },
            None => Kind::Url { url: url.into(), is_embed },
        }
    }

    fn inline_link(&self, span: Span) -> Option<usize> {
        let links = &self.document.links;
        atoms::link_starting_at(self.document, span.start()).or_else(|| {
            let last = links.partition_point(|it| it.span.start() < span.end()).checked_sub(1)?;
            let link = &links[last];
            let is_own = span.covers(link.span)
                && atoms::is_destination(self.text, link)
                && !self.text[link.span.end()..span.end()].contains("](");
            if is_own { Some(last) } else { None }
        })
    }

    fn defined_link(&self, span: Span) -> Option<usize> {
        let (marks, links) = (&self.document.marks, &self.document.links);
        let from = marks.partition_point(|it| it.span < span);
        let start =
            marks[from..].iter().take_while(|it| it.span == span).find_map(|it| match it.kind {
                MarkKind::Reference { definition } => Some(definition as usize),
                _ => None,
            })?;
        let index = links.partition_point(|it| it.span.start() < start);
        if links.get(index)?.span.start() < line_end(self.text, start) { Some(index) } else { None }
    }

    fn read_text(&mut self, words: &str, span: Span) {
        // Otherwise it is an entity, or spaces that stand for a tab.
        let is_source = *words == self.masked[span];
        match &mut self.current.kind {
            Kind::CodeBlock { code, .. } | Kind::BaseBlock(code) => {
                code.push_str(if is_source { &self.text[span] } else { words });
            }
            _ if is_source => self.read_around_atoms(span, Self::read_prose),
            _ if span.start() >= self.done => self.push(Kind::Text(words.into()), span),
            // The parser may join an escape or a NUL to a text that starts in an atom.
            _ => self.read_around_atoms(span, Self::read_prose),
        }
    }

    fn atoms_in(&self, span: Span) -> &[Atom] {
        let from = self.atoms.partition_point(|it| it.span.start() < span.start());
        let length = self.atoms[from..].partition_point(|it| it.span.start() < span.end());
        &self.atoms[from..from + length]
    }

    fn read_around_atoms(&mut self, span: Span, read_between: fn(&mut Self, Span)) {
        let mut start = span.start().max(self.done);
        for atom in self.atoms_in(span).to_vec() {
            if atom.span.start() >= start {
                read_between(self, Span::new(start, atom.span.start()));
                self.current.children.extend(atom.node(self.document, self.text));
                (start, self.done) = (atom.span.end(), atom.span.end());
            }
        }
        read_between(self, Span::new(start, span.end()));
    }

    fn read_prose(&mut self, span: Span) {
        let (text, mut start) = (self.text, span.start());
        let is_word = |it: char| !it.is_whitespace() && it != '=';
        for (_, sign) in text[span].match_indices("==") {
            let sign = Span::of(sign, text);
            let (before, after) = (&text[..sign.start()], &text[sign.end()..]);
            if before.ends_with('\\') {
                continue;
            }
            self.push_source(Kind::Text, Span::new(start, sign.start()));
            let (opens, closes) = (after.starts_with(is_word), before.ends_with(is_word));
            self.push(Kind::HighlightSign { opens, closes }, sign);
            start = sign.end();
        }
        self.push_source(Kind::Text, Span::new(start, span.end()));
    }

    fn push_source(&mut self, kind: fn(String) -> Kind, span: Span) {
        if !span.is_empty() {
            self.push(kind(self.text[span].into()), span);
        }
    }

    /// HTML stays text, apart from comments, line breaks and the workspace's pictures.
    fn read_html(&mut self, span: Span) {
        static SPECIAL: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?is)<!--.*?(?:-->|\z)|<br\s*/?>|<img\s[^<>]*>"));
        let as_text: fn(&mut Self, Span) = |builder, span| builder.push_source(Kind::Html, span);
        let (text, document, mut start) = (self.text, self.document, span.start());
        for found in SPECIAL.find_iter(&text[span]) {
            let tag = Span::of(found.as_str(), text);
            let node = match found.as_str().as_bytes()[1] {
                b'!' if self.is_raw => continue,
                b'!' => None,
                b'b' | b'B' => Some(Node::leaf(Kind::HardBreak, tag)),
                _ => {
                    let index = document.links.partition_point(|it| it.span.start() < tag.start());
                    match document.links.get(index) {
                        Some(link) if tag.covers(link.span) && is_picture(&link.target) => {
                            Some(atoms::link_node(document, text, index))
                        }
                        _ => continue,
                    }
                }
            };
            self.read_around_atoms(Span::new(start, tag.start()), as_text);
            if tag.start() >= self.done {
                self.current.children.extend(node);
            }
            start = tag.end();
        }
        self.read_around_atoms(Span::new(start, span.end()), as_text);
    }
}
