//! What the compiler found in a note and Markdown does not know: wiki-links, tags, ids and comments.
//!
//! The parser reads a copy in which those are letters, so that no `|`, `*` or `_` in one is markup.

use super::{Kind, Node};
use crate::resolve::github_slug;
use crate::syntax::{self, Document, Link, LinkSyntax, Mark, MarkKind};
use crate::text::{Span, fold};
use crate::{FileId, Snapshot};

/// A stretch of text that is shown as something else.
#[derive(Clone, Copy)]
pub(super) struct Atom {
    pub span: Span,
    pub meaning: Meaning,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Link(usize),
    Mark(Mark),
    Hidden,
}

/// The atoms by where they start, and the copy for the parser.
pub(super) fn find(snapshot: &Snapshot, file: FileId) -> (Vec<Atom>, String) {
    let (text, document) = (snapshot.text(file), snapshot.document(file));
    let (mut masked, mut hidden) =
        syntax::as_markdown(snapshot.path(file), text, snapshot.site(file).dialect);
    // No part of a source is ours to hide.
    if snapshot.traits(file).raw {
        hidden.clear();
    }
    hidden.extend(syntax::toml_frontmatter(text));
    let mut atoms = Vec::new();
    let mut add = |span: Span, meaning: Meaning, is_masked: bool| {
        if is_masked {
            masked.replace_range(span.range(), &"x".repeat(span.len()));
        }
        atoms.push(Atom { span, meaning });
    };
    for span in hidden {
        add(span, Meaning::Hidden, true);
    }
    for (index, link) in document.links.iter().enumerate() {
        let is_masked = link.is_wiki() || is_destination(text, link);
        add(link.span, Meaning::Link(index), is_masked);
    }
    for &mark in &document.marks {
        let with_sign = Span::new(mark.span.start().saturating_sub(1), mark.span.end());
        let meaning = Meaning::Mark(mark);
        match mark.kind {
            // An outliner's tag is a link.
            MarkKind::Tag if link_starting_at(document, mark.span.start()).is_some() => {}
            MarkKind::Tag | MarkKind::BlockId => add(with_sign, meaning, false),
            MarkKind::Task => add(mark.span, meaning, true),
            MarkKind::Anchor => {
                let list = attribute_list(text, mark.span);
                add(list.unwrap_or(Span::empty(mark.span.start())), meaning, false);
            }
            MarkKind::Caption => add(Span::empty(mark.span.start()), meaning, false),
            _ => {}
        }
    }
    atoms.sort_by_key(|atom| atom.span.start());
    (atoms, masked)
}

impl Atom {
    pub fn node(self, document: &Document, text: &str) -> Option<Node> {
        let kind = match self.meaning {
            Meaning::Hidden => return None,
            Meaning::Link(index) => return Some(link_node(document, text, index)),
            Meaning::Mark(Mark { kind: MarkKind::Tag, span }) => Kind::Tag(text[span].into()),
            Meaning::Mark(Mark { kind: MarkKind::Task, span }) => {
                Kind::Task(text[span.start() + 1..span.end() - 1].into())
            }
            Meaning::Mark(Mark { kind, span }) => Kind::Anchor(anchor_of_mark(kind, &text[span])),
        };
        Some(Node::leaf(kind, self.span))
    }
}

pub(super) fn link_node(document: &Document, text: &str, index: usize) -> Node {
    let link = &document.links[index];
    let label = Node::leaf(Kind::Text(shown_label(link, text)), link.span);
    let kind = Kind::Link { index, is_embed: link.is_embed };
    Node { kind, span: link.span, children: vec![label] }
}

/// What a reader sees of a link whose label is not read as Markdown.
pub(in crate::render) fn shown_label(link: &Link, text: &str) -> String {
    let label = text[link.label_span].trim();
    if !label.is_empty() {
        return label.replace("\\|", "|");
    }
    if link.syntax == LinkSyntax::Html && !link.is_embed {
        return text[link.span].into();
    }
    let fragment = link.fragment.as_ref().map_or("", |it| it.text.as_str());
    let steps = [link.target.as_str()].into_iter().chain(fragment.split('#'));
    Vec::from_iter(steps.filter(|it| !it.is_empty())).join(" › ")
}

pub(in crate::render) fn anchor_of_mark(kind: MarkKind, name: &str) -> String {
    match kind {
        MarkKind::BlockId => format!("block-{}", fold(name)),
        _ => github_slug(name).into(),
    }
}

pub(super) fn link_starting_at(document: &Document, offset: usize) -> Option<usize> {
    document.links.binary_search_by_key(&offset, |link| link.span.start()).ok()
}

/// Whether it stands where a Markdown link has its URL: `[label]({% link a.md %})`.
pub(super) fn is_destination(text: &str, link: &Link) -> bool {
    let before = &text[..link.span.start()];
    let is_markdown = matches!(link.syntax, LinkSyntax::Inline | LinkSyntax::Definition);
    !is_markdown && (before.ends_with("](") || before.ends_with("]: "))
}

/// The `{#id .class}` around an id, if it stands in one and not in HTML.
fn attribute_list(text: &str, id: Span) -> Option<Span> {
    const REACH: usize = 200;
    let before = &text[text.ceil_char_boundary(id.start().saturating_sub(REACH))..id.start()];
    let after = &text[id.end()..text.floor_char_boundary(id.end() + REACH)];
    let is_end = |it: char| matches!(it, '{' | '}' | '<' | '>' | '\n');
    let (open, close) = (before.rfind(is_end)?, after.find(is_end)?);
    if !before[open..].starts_with('{') || !after[close..].starts_with('}') {
        return None;
    }
    Some(Span::new(id.start() - before.len() + open, id.end() + close + 1))
}
