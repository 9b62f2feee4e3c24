//! The links of an Obsidian canvas: its file nodes, backgrounds and text cards.

use super::data::{Unquoted, malformed, parse_json};
use super::{Document, Fragment, Link, LinkPlace, LinkSyntax, Node, Problem, Quoting, Value};
use crate::text::Span;

pub(super) fn parse(text: &str) -> Document {
    let root = match parse_json(text) {
        Ok(root) => root,
        Err(problem) => return Document { problems: [problem].into(), ..Document::default() },
    };
    if let Some(problem) = root.as_ref().and_then(|root| misshapen(text, root)) {
        return Document { problems: [problem].into(), ..Document::default() };
    }
    let nodes = root.as_ref().and_then(|it| it.get("nodes")).map_or(&[][..], Node::items);
    let mut links = Vec::new();
    for node in nodes {
        let string = |key| {
            let value = node.get(key).filter(|it| text[it.span].starts_with('"'))?;
            Some(Unquoted::of(text, value.span, Quoting::Double))
        };
        if let Some(mut link) = string("file").and_then(|path| file_link(&path)) {
            link.fragment = string("subpath").and_then(|subpath| fragment(&subpath));
            links.push(link);
        }
        links.extend(string("background").and_then(|path| file_link(&path)));
        if let Some(card) = string("text") {
            links.extend(super::parse(&card.text).links.into_iter().map(|it| in_file(it, &card)));
        }
    }
    links.sort_by_key(|link| link.span);
    Document { links: links.into(), ..Document::default() }
}

/// The first part whose shape would hide a link.
fn misshapen(text: &str, root: &Node) -> Option<Problem> {
    let fault = |node: &Node, cause| Some(malformed(text, node.span.start(), "JSON Canvas", cause));
    if !matches!(root.value, Value::Map(_)) {
        return fault(root, "it has to be an object");
    }
    let nodes = root.get("nodes")?;
    if !matches!(nodes.value, Value::List(_)) {
        return fault(nodes, "`nodes` has to be a list");
    }
    nodes.items().iter().find_map(|node| {
        let is_string = |key| node.get(key).is_some_and(|it| text[it.span].starts_with('"'));
        match node.get("type").and_then(Node::text) {
            _ if !matches!(node.value, Value::Map(_)) => fault(node, "a node has to be an object"),
            Some("file") if !is_string("file") => {
                fault(node, "a file node needs a string in `file`")
            }
            _ => None,
        }
    })
}

fn file_link(path: &Unquoted) -> Option<Link> {
    if path.text.is_empty() {
        return None;
    }
    let link = Link::plain(LinkSyntax::VaultPath, Span::new(0, path.text.len()), &path.text);
    Some(Link { is_embed: true, ..in_file(link, path) })
}

fn fragment(subpath: &Unquoted) -> Option<Box<Fragment>> {
    let name = subpath.text.strip_prefix('#').filter(|name| !name.is_empty())?;
    Some(Fragment::new(subpath.source(Span::of(name, &subpath.text)), name))
}

fn in_file(link: Link, string: &Unquoted) -> Link {
    Link { place: LinkPlace::Canvas, ..link.with_spans(|span| string.source(span)) }
}
