//! Writing the nodes of a note.

use pulldown_cmark::Alignment;
use rustc_hash::FxHashMap;

use super::tree::{Kind, Node, Tree};
use super::{Renderer, Target, element_id};
use crate::FileId;
use crate::flavor::Flavor;
use crate::text::{capitalised, fold};

/// A note, or a part of one, that is being written.
pub(super) struct Part<'t> {
    pub file: FileId,
    /// Only the page's own note has ids: a link to an embedded heading leads to that heading's note.
    has_ids: bool,
    /// Whether a line ending within a paragraph is shown as one.
    keeps_lines: bool,
    pub is_in_link: bool,
    /// By folded label. Those that the part has referred to have a number, from 1.
    footnotes: FxHashMap<String, (&'t [Node], Option<usize>)>,
    /// Each with what sets its id apart on the page.
    used_footnotes: Vec<(&'t [Node], usize)>,
}

impl Part<'_> {
    /// For text that stands outside the note's blocks.
    pub fn bare(file: FileId) -> Part<'static> {
        Part {
            file,
            has_ids: false,
            keeps_lines: false,
            is_in_link: false,
            footnotes: FxHashMap::default(),
            used_footnotes: Vec::new(),
        }
    }
}

impl Renderer<'_> {
    /// Writes some nodes of a tree, and then the footnotes that they refer to.
    pub(super) fn write_part<'t>(&mut self, file: FileId, tree: &'t Tree, nodes: &'t [Node]) {
        let site = self.snapshot.site(file);
        // The first definition of a label is the one that counts.
        let footnotes = tree.footnotes().into_iter().rev();
        let mut part = Part {
            has_ids: self.open.len() == 1,
            keeps_lines: site.dialect.outliner
                || site.flavor == Flavor::Obsidian
                || self.snapshot.traits(file).raw,
            footnotes: footnotes.map(|(label, it)| (fold(label).into(), (it, None))).collect(),
            ..Part::bare(file)
        };
        match nodes.first() {
            Some(first) if first.kind == Kind::Item => {
                self.write_list(&mut part, tree.number_of(first), nodes);
            }
            _ => self.write_flow(&mut part, nodes),
        }
        if part.used_footnotes.is_empty() {
            return;
        }
        self.html.markup("<ol class=\"wikic-footnotes\">");
        // A footnote may refer to a further one.
        let mut next = 0;
        while let Some(&(nodes, id)) = part.used_footnotes.get(next) {
            self.html.markup("<li").attribute("id", &format!("wikic-footnote-{id}")).markup(">");
            self.write_flow(&mut part, nodes);
            self.html.markup("</li>");
            next += 1;
        }
        self.html.markup("</ol>");
    }

    /// Writes nodes where a block may stand, and so an embedded note too.
    fn write_flow(&mut self, part: &mut Part, nodes: &[Node]) {
        let mut after_block = true;
        for node in nodes {
            if self.html.is_full() {
                return;
            }
            if let Some(index) = self.embedded_link(part.file, node) {
                self.write_embed(part, index, &node.children);
                after_block = true;
            } else if !(after_block && matches!(node.kind, Kind::SoftBreak | Kind::HardBreak)) {
                self.write_node(part, node);
                after_block = node.kind == Kind::CalloutTitle || (after_block && node.is_blank());
            }
        }
    }

    pub(super) fn write_inline(&mut self, part: &mut Part, nodes: &[Node]) {
        nodes.iter().for_each(|node| self.write_node(part, node));
    }

    fn write_element(&mut self, part: &mut Part, name: &'static str, children: &[Node]) {
        self.html.markup("<").markup(name).markup(">");
        self.write_flow(part, children);
        self.html.markup("</").markup(name).markup(">");
    }

    fn write_node(&mut self, part: &mut Part, node: &Node) {
        if self.html.is_full() {
            return;
        }
        let children = node.children.as_slice();
        match &node.kind {
            Kind::Paragraph => self.write_paragraph(part, children),
            Kind::Heading(level) => self.write_heading(part, *level, node),
            Kind::Quote => self.write_element(part, "blockquote", children),
            Kind::Callout { name, is_open } => self.write_callout(part, name, *is_open, children),
            Kind::CodeBlock { language, code } => {
                self.html.markup("<pre");
                if !language.is_empty() {
                    self.html.attribute("data-language", language);
                }
                self.html.markup("><code>").text(code).markup("</code></pre>");
            }
            Kind::BaseBlock(yaml) => self.write_base_block(part.file, yaml),
            Kind::List(start) => self.write_list(part, *start, children),
            Kind::Item => self.write_element(part, "li", children),
            Kind::Table(alignments) => self.write_markdown_table(part, alignments, children),
            Kind::HtmlBlock if node.is_blank() => self.write_anchors(part, children),
            Kind::HtmlBlock => {
                self.html.markup("<div class=\"wikic-html-block\">");
                self.write_inline(part, children);
                self.html.markup("</div>");
            }
            Kind::Rule => _ = self.html.markup("<hr>"),
            Kind::Text(text) if part.is_in_link => _ = self.html.text(text),
            Kind::Text(text) => self.html.prose(text),
            Kind::Html(text) => {
                self.html.markup("<code class=\"wikic-html\">").text(text).markup("</code>");
            }
            Kind::Code(code) => _ = self.html.markup("<code>").text(code).markup("</code>"),
            Kind::Math(math) => {
                self.html.markup("<code class=\"wikic-math\">").text(math).markup("</code>");
            }
            Kind::Styled(name) => {
                self.html.markup("<").markup(name).markup(">");
                self.write_inline(part, children);
                self.html.markup("</").markup(name).markup(">");
            }
            Kind::Link { index, is_embed } => self.write_link(part, *index, *is_embed, children),
            Kind::Url { url, is_embed } => self.write_url(part, url, *is_embed, children),
            Kind::Tag(name) if part.is_in_link => _ = self.html.markup("#").text(name),
            Kind::Tag(name) => self.write_tag(name),
            Kind::Anchor(anchor) if part.has_ids => {
                self.html.markup("<span").attribute("id", &element_id(anchor)).markup("></span>");
            }
            Kind::Task(status) => {
                self.html
                    .markup("<span class=\"wikic-task\"")
                    .attribute("data-status", status)
                    .markup(">");
                self.html.checkbox(matches!(status.as_str(), "x" | "X" | "-"));
                self.html.markup("</span>");
            }
            Kind::FootnoteReference(label) => self.write_footnote_reference(part, label),
            Kind::SoftBreak if !part.keeps_lines => _ = self.html.markup("\n"),
            Kind::SoftBreak | Kind::HardBreak => _ = self.html.markup("<br>"),
            // These are written by their parents, or not at all.
            Kind::Anchor(_)
            | Kind::Footnote(_)
            | Kind::CalloutTitle
            | Kind::TableHead
            | Kind::TableRow
            | Kind::TableCell
            | Kind::HighlightSign { .. } => {}
        }
    }

    /// An embedded note cannot stand within a `<p>`, so the text around one makes two.
    fn write_paragraph(&mut self, part: &mut Part, mut nodes: &[Node]) {
        while !nodes.is_empty() {
            let embed = nodes.iter().position(|it| self.embedded_link(part.file, it).is_some());
            let (words, rest) = nodes.split_at(embed.unwrap_or(nodes.len()));
            if words.iter().all(Node::is_blank) {
                self.write_anchors(part, words);
            } else {
                self.write_element(part, "p", words);
            }
            let (embed, rest) = rest.split_at(rest.len().min(1));
            self.write_flow(part, embed);
            nodes = rest;
        }
    }

    fn write_anchors(&mut self, part: &mut Part, nodes: &[Node]) {
        for node in nodes.iter().filter(|it| matches!(it.kind, Kind::Anchor(_))) {
            self.write_node(part, node);
        }
    }

    fn write_heading(&mut self, part: &mut Part, level: usize, node: &Node) {
        let name = ["h1", "h2", "h3", "h4", "h5", "h6"][level.clamp(1, 6) - 1];
        self.html.markup("<").markup(name);
        let headings = &self.snapshot.document(part.file).headings;
        let index = headings.partition_point(|it| it.span.start() < node.span.start());
        if part.has_ids && headings.get(index).is_some_and(|it| node.span.overlaps(it.span)) {
            let id = element_id(&self.heading_slug(part.file, index));
            self.html.attribute("id", &id);
        }
        self.html.markup(">");
        self.write_inline(part, &node.children);
        self.html.markup("</").markup(name).markup(">");
    }

    /// The parser is given admonitions as items, so not all children of a list are items.
    fn write_list(&mut self, part: &mut Part, start: Option<u64>, nodes: &[Node]) {
        for run in nodes.chunk_by(|a, b| (a.kind == Kind::Item) == (b.kind == Kind::Item)) {
            match start {
                _ if run[0].kind != Kind::Item => self.write_flow(part, run),
                None => self.write_element(part, "ul", run),
                Some(1) => self.write_element(part, "ol", run),
                Some(start) => {
                    self.html.markup("<ol").attribute("start", &start.to_string()).markup(">");
                    self.write_flow(part, run);
                    self.html.markup("</ol>");
                }
            }
        }
    }

    fn write_callout(
        &mut self,
        part: &mut Part,
        name: &str,
        is_open: Option<bool>,
        nodes: &[Node],
    ) {
        let (outer, inner) =
            if is_open.is_some() { ("details", "summary") } else { ("div", "div") };
        self.html.markup("<").markup(outer).markup(" class=\"wikic-callout\"");
        self.html.attribute("data-callout", name);
        self.html.markup(if is_open == Some(true) { " open><" } else { "><" });
        self.html.markup(inner).markup(" class=\"wikic-callout-title\">");
        match nodes.first() {
            Some(title) if !title.is_blank() => self.write_inline(part, &title.children),
            _ => _ = self.html.text(&capitalised(name)),
        }
        self.html.markup("</").markup(inner).markup(">");
        self.write_flow(part, nodes);
        self.html.markup("</").markup(outer).markup(">");
    }

    fn write_markdown_table(&mut self, part: &mut Part, alignments: &[Alignment], rows: &[Node]) {
        self.html.markup("<div class=\"wikic-table\"><table>");
        for row in rows {
            let is_head = row.kind == Kind::TableHead;
            let name = if is_head { "th" } else { "td" };
            self.html.markup(if is_head { "<thead><tr>" } else { "<tr>" });
            for (cell, alignment) in row.children.iter().zip(alignments) {
                self.html.markup("<").markup(name).markup(match alignment {
                    Alignment::Center => " class=\"wikic-center\">",
                    Alignment::Right => " class=\"wikic-right\">",
                    Alignment::Left | Alignment::None => ">",
                });
                self.write_flow(part, &cell.children);
                self.html.markup("</").markup(name).markup(">");
            }
            self.html.markup(if is_head { "</tr></thead>" } else { "</tr>" });
        }
        self.html.markup("</table></div>");
    }

    fn write_footnote_reference(&mut self, part: &mut Part, label: &str) {
        let Some((nodes, number)) = part.footnotes.get_mut(fold(label).as_str()) else {
            self.html.markup("[^").text(label).markup("]");
            return;
        };
        let number = *number.get_or_insert_with(|| {
            self.footnote_count += 1;
            part.used_footnotes.push((*nodes, self.footnote_count));
            part.used_footnotes.len()
        });
        let address = format!("#wikic-footnote-{}", part.used_footnotes[number - 1].1);
        self.html.markup("<sup><a").attribute("href", &address).markup(">");
        self.html.text(&number.to_string()).markup("</a></sup>");
    }

    pub(super) fn write_tag(&mut self, name: &str) {
        let end = self.open_link("wikic-tag", Target::Tag(name));
        self.html.markup("#").text(name).markup(end);
    }
}
