//! `::: tip Title` up to `:::`, the callouts of VitePress and Docusaurus.
//!
//! The parser is given each such line as a rule, which ends the block above it.

use super::{Kind, Node};
use crate::text::{Span, lines};

const MAX_NESTING: usize = 4;

pub(super) fn mask(text: &str, masked: &mut String) {
    for line in lines(text).filter(|line| line.starts_with(":::")) {
        masked.replace_range(Span::of(line, text).range(), &"_".repeat(line.len()));
    }
}

/// Moves the blocks between two such lines into a callout. One that is never closed ends with the note.
pub(super) fn group(text: &str, nodes: Vec<Node>) -> Vec<Node> {
    let (mut grouped, mut open) = (Vec::new(), Vec::<Node>::new());
    let mut add = |open: &mut Vec<Node>, node: Node| match open.last_mut() {
        Some(callout) => {
            callout.span = Span::new(callout.span.start(), node.span.end());
            callout.children.push(node);
        }
        None => grouped.push(node),
    };
    for node in nodes {
        let source = text[node.span].trim();
        if node.kind != Kind::Rule || !source.starts_with(":::") {
            add(&mut open, node);
            continue;
        }
        let words = source.trim_start_matches([':', ' ']);
        if (words.is_empty() || open.len() == MAX_NESTING)
            && let Some(callout) = open.pop()
        {
            add(&mut open, callout);
        }
        if !words.is_empty() {
            open.push(callout(words, node.span));
        }
    }
    while let Some(callout) = open.pop() {
        add(&mut open, callout);
    }
    grouped
}

/// `tip Title` or `tip[Title]`
fn callout(words: &str, span: Span) -> Node {
    let (name, title) = words.split_at(words.find([' ', '[', '{']).unwrap_or(words.len()));
    let title = Node::leaf(Kind::Text(title.trim_matches([' ', '[', ']']).into()), span);
    let is_open = if name == "details" { Some(false) } else { None };
    let children = vec![Node { kind: Kind::CalloutTitle, span, children: vec![title] }];
    Node { kind: Kind::Callout { name: name.to_lowercase(), is_open }, span, children }
}
