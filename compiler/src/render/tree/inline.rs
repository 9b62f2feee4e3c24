//! What can only be settled once all the children of a node are known.

use super::{Kind, Node};
use crate::text::Span;

/// Makes a highlight of what stands between two `==`, and joins the texts that follow each other.
pub(super) fn with_highlights(nodes: Vec<Node>) -> Vec<Node> {
    let mut paired: Vec<Node> = Vec::with_capacity(nodes.len());
    let mut opener: Option<usize> = None;
    for node in nodes {
        match (&node.kind, opener) {
            (Kind::HighlightSign { closes: true, .. }, Some(index)) => {
                let children = joined(paired.split_off(index + 1));
                let span = Span::new(paired[index].span.start(), node.span.end());
                paired[index] = Node { kind: Kind::Styled("mark"), span, children };
                opener = None;
            }
            (Kind::HighlightSign { opens: true, .. }, _) => {
                opener = Some(paired.len());
                paired.push(node);
            }
            _ => paired.push(node),
        }
    }
    joined(paired)
}

fn joined(nodes: Vec<Node>) -> Vec<Node> {
    let mut joined: Vec<Node> = Vec::with_capacity(nodes.len());
    for mut node in nodes {
        if matches!(node.kind, Kind::HighlightSign { .. }) {
            node.kind = Kind::Text("==".into());
        }
        match (joined.last_mut().map(|it| &mut it.kind), &node.kind) {
            (Some(Kind::Text(before)), Kind::Text(text))
            | (Some(Kind::Html(before)), Kind::Html(text)) => before.push_str(text),
            _ => joined.push(node),
        }
    }
    joined
}

/// Moves the first line of a callout's first paragraph into a title before it.
pub(super) fn split_off_title(callout: &mut Node) {
    let mut title = Node::leaf(Kind::CalloutTitle, Span::empty(callout.span.start()));
    if let Some(paragraph) = callout.children.first_mut() {
        let is_break = |it: &Node| matches!(it.kind, Kind::SoftBreak | Kind::HardBreak);
        let end = paragraph.children.iter().position(is_break);
        let end = end.map_or(paragraph.children.len(), |it| it + 1);
        title.children = paragraph.children.drain(..end).filter(|it| !is_break(it)).collect();
    }
    callout.children.insert(0, title);
}
