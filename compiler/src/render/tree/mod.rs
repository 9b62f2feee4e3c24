//! A note's body as nested nodes, and the part of it that a fragment names.

mod atoms;
mod builder;
mod containers;
mod inline;

use pulldown_cmark::Alignment;

use super::limits::NOTE_BYTES;
use crate::resolve::FragmentTarget;
use crate::syntax::Document;
use crate::text::Span;
use crate::{FileId, Snapshot};
pub(super) use atoms::{anchor_of_mark, shown_label};

pub(super) struct Tree {
    pub nodes: Vec<Node>,
    /// Whether the note goes on beyond `NOTE_BYTES`.
    pub is_cut: bool,
}

#[derive(Debug)]
pub(super) struct Node {
    pub kind: Kind,
    pub span: Span,
    pub children: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    Paragraph,
    Heading(usize),
    Quote,
    /// Its first child is a `CalloutTitle`. `is_open` is `None` if it cannot be folded.
    Callout {
        name: String,
        is_open: Option<bool>,
    },
    CalloutTitle,
    CodeBlock {
        language: String,
        code: String,
    },
    BaseBlock(String),
    /// With its first number.
    List(Option<u64>),
    Item,
    Footnote(String),
    Table(Vec<Alignment>),
    TableHead,
    TableRow,
    TableCell,
    HtmlBlock,
    Rule,

    Text(String),
    Html(String),
    Code(String),
    Math(String),
    /// With the name of its element.
    Styled(&'static str),
    /// One of `Document::links`. The children are its label.
    Link {
        index: usize,
        is_embed: bool,
    },
    /// A Markdown link or picture that does not lead into the workspace.
    Url {
        url: String,
        is_embed: bool,
    },
    Tag(String),
    Anchor(String),
    /// With what is in its box.
    Task(String),
    FootnoteReference(String),
    SoftBreak,
    HardBreak,
    /// A `==`, until its parent pairs them.
    HighlightSign {
        opens: bool,
        closes: bool,
    },
}

impl Tree {
    pub fn of(snapshot: &Snapshot, file: FileId) -> Tree {
        let (text, start) = (snapshot.text(file), snapshot.document(file).body_start());
        let body = Span::new(start, text.floor_char_boundary(start + NOTE_BYTES));
        Tree { nodes: builder::build(snapshot, file, body), is_cut: body.end() < text.len() }
    }

    /// A heading with its section, or a block. With `until`, all from there up to that heading, or
    /// through that block.
    pub fn part(
        &self,
        document: &Document,
        place: FragmentTarget,
        until: Option<FragmentTarget>,
    ) -> Option<&[Node]> {
        let path = self.path_to(place.span(document).start());
        let &(top, first) = path.first()?;
        if let Some(until) = until
            && let Some(&(_, last)) = self.path_to(until.span(document).start()).first()
            && last > first
        {
            let is_included = !matches!(until, FragmentTarget::Heading(_));
            return Some(&top[first..last + usize::from(is_included)]);
        }
        for &(siblings, index) in path.iter().rev() {
            match (&siblings[index].kind, place) {
                (Kind::Heading(level), FragmentTarget::Heading(_) | FragmentTarget::Html(_)) => {
                    let is_below =
                        |it: &&Node| !matches!(it.kind, Kind::Heading(next) if next <= *level);
                    let length = siblings[index + 1..].iter().take_while(is_below).count();
                    return Some(&siblings[index..=index + length]);
                }
                (Kind::Item, _) => return Some(&siblings[index..=index]),
                _ => {}
            }
        }
        // An id on a line of its own names the block above it.
        let index = if top[first].is_blank() { first.saturating_sub(1) } else { first };
        Some(&top[index..=index])
    }

    /// The number that an item has in its list. `None` if that has bullets.
    pub fn number_of(&self, item: &Node) -> Option<u64> {
        let path = self.path_to(item.span.start());
        let depth = path.iter().position(|&(nodes, index)| std::ptr::eq(&nodes[index], item))?;
        let (parents, parent) = path[depth.checked_sub(1)?];
        let Kind::List(Some(first)) = parents[parent].kind else { return None };
        let (siblings, index) = path[depth];
        Some(first + siblings[..index].iter().filter(|it| it.kind == Kind::Item).count() as u64)
    }

    pub fn footnotes(&self) -> Vec<(&str, &[Node])> {
        let mut footnotes = Vec::new();
        visit(&self.nodes, &mut |node| {
            if let Kind::Footnote(label) = &node.kind {
                footnotes.push((label.as_str(), node.children.as_slice()));
            }
        });
        footnotes
    }

    pub fn base_blocks(&self) -> Vec<&str> {
        let mut blocks = Vec::new();
        visit(&self.nodes, &mut |node| {
            if let Kind::BaseBlock(yaml) = &node.kind {
                blocks.push(yaml.as_str());
            }
        });
        blocks
    }

    /// The nodes that hold an offset, the outermost first, each as a place among its siblings.
    fn path_to(&self, offset: usize) -> Vec<(&[Node], usize)> {
        let (mut path, mut siblings) = (Vec::new(), self.nodes.as_slice());
        while let Some(index) = siblings.iter().position(|it| it.span.contains(offset)) {
            path.push((siblings, index));
            siblings = &siblings[index].children;
        }
        path
    }
}

impl Node {
    pub fn leaf(kind: Kind, span: Span) -> Node {
        Node { kind, span, children: Vec::new() }
    }

    /// Whether a reader would see nothing of it.
    pub fn is_blank(&self) -> bool {
        match &self.kind {
            Kind::Text(text) | Kind::Html(text) => text.trim().is_empty(),
            Kind::Anchor(_) | Kind::SoftBreak | Kind::HardBreak => true,
            Kind::Paragraph | Kind::HtmlBlock | Kind::CalloutTitle => {
                self.children.iter().all(Node::is_blank)
            }
            _ => false,
        }
    }
}

/// The words of some nodes, without their markup.
pub(super) fn plain_text(nodes: &[Node]) -> String {
    let mut words = String::new();
    visit(nodes, &mut |node| {
        if let Kind::Text(text) | Kind::Code(text) | Kind::Html(text) = &node.kind {
            words.push_str(text);
        }
    });
    words
}

/// The builder bounds the recursion.
fn visit<'a>(nodes: &'a [Node], see: &mut impl FnMut(&'a Node)) {
    for node in nodes {
        see(node);
        visit(&node.children, see);
    }
}
