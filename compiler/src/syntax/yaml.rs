//! YAML as a small tree with byte spans. The only module that knows the YAML event parser.

use compact_str::CompactString;
use granit_parser::{Event, Parser, ScalarStyle, StructureStyle};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::text::{Span, excerpt};

const MAX_NESTING: usize = 64;
/// How many bytes all the aliases of one block may expand to.
const ALIAS_BUDGET: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub key: CompactString,
    pub key_span: Span,
    pub value: Node,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Node {
    /// The source, with its quotes or brackets. All that an alias stands for has the alias's span.
    pub span: Span,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Value {
    Scalar(Scalar),
    List(Box<[Node]>),
    Map(Box<[Entry]>),
}

/// Scalars keep their text: whether `007` is a number is for the schema to say.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scalar {
    pub text: CompactString,
    pub quoting: Quoting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Quoting {
    Plain,
    Single,
    Double,
    /// `|` or `>`.
    Block,
    /// `[[kim]]` without quotes: a nested list to YAML, a link to its writer.
    BareLink,
}

impl Node {
    /// The text of a scalar that is not null.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar(scalar) if !self.is_null() => Some(&scalar.text),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(&self.value, Value::Scalar(Scalar { text, quoting: Quoting::Plain })
            if matches!(text.as_str(), "" | "~" | "null" | "Null" | "NULL"))
    }

    /// The items of a list. Null has none, and any other value is a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ if self.is_null() => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        let Value::Map(entries) = &self.value else { return None };
        entries.iter().find(|entry| entry.key == key).map(|entry| &entry.value)
    }

    /// Calls `visit` with each scalar value. The nesting limit bounds the recursion.
    pub fn for_each_scalar<'a>(&'a self, visit: &mut impl FnMut(Span, &'a Scalar)) {
        match &self.value {
            Value::Scalar(scalar) => visit(self.span, scalar),
            Value::List(items) => items.iter().for_each(|item| item.for_each_scalar(visit)),
            Value::Map(entries) => entries.iter().for_each(|it| it.value.for_each_scalar(visit)),
        }
    }

    /// Moves the node and all within it to `span`, and returns its depth and rough size.
    fn relocate(&mut self, span: Span) -> (usize, usize) {
        self.span = span;
        let merge = |(depth, size): (usize, usize), (inner_depth, inner_size): (usize, usize)| {
            (depth.max(inner_depth + 1), size + inner_size)
        };
        let empty = (0, size_of::<Entry>());
        match &mut self.value {
            Value::Scalar(scalar) => (0, empty.1 + scalar.text.len()),
            Value::List(items) => items.iter_mut().map(|it| it.relocate(span)).fold(empty, merge),
            Value::Map(entries) => entries.iter_mut().fold(empty, |total, entry| {
                entry.key_span = span;
                merge((total.0, total.1 + entry.key.len()), entry.value.relocate(span))
            }),
        }
    }
}

/// `text` as a YAML string in double quotes.
pub fn double_quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            '\t' => quoted.push_str("\\t"),
            c if c.is_control()
                || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}') =>
            {
                quoted.push_str(&format!("\\u{:04X}", c as u32));
            }
            c => quoted.push(c),
        }
    }
    quoted + "\""
}

#[derive(Debug)]
pub(crate) struct YamlError {
    pub offset: usize,
    pub message: String,
}

struct OpenCollection {
    start: usize,
    is_flow: bool,
    anchor: usize,
    /// For a mapping, keys and values in turn.
    children: Vec<Node>,
}

/// Reads `part` of `text`. `None` if it holds only comments and blank lines.
pub(crate) fn parse(text: &str, part: Span) -> Result<Option<Node>, YamlError> {
    let offset_of = |marker: &granit_parser::Marker| {
        let offset = part.start() + marker.byte_offset().unwrap_or_default();
        text.floor_char_boundary(offset.min(part.end()))
    };
    let options = granit_parser::options! { emit_comments: false };
    let mut open: Vec<OpenCollection> = Vec::new();
    let mut anchors = Anchors { nodes: FxHashMap::default(), budget: ALIAS_BUDGET };
    let mut root = None;
    for event in Parser::new_from_str_with_options(&text[part], options) {
        let (event, span) = event.map_err(|error| YamlError {
            offset: offset_of(error.marker()),
            message: error.info(),
        })?;
        let span = Span::new(offset_of(&span.start), offset_of(&span.end));
        let (node, anchor) = match event {
            Event::SequenceStart { style, anchor_id, .. }
            | Event::MappingStart { style, anchor_id, .. } => {
                if open.len() == MAX_NESTING {
                    return Err(too_deep(span));
                }
                let is_flow = matches!(style, StructureStyle::Flow);
                let children = Vec::with_capacity(if open.is_empty() { 16 } else { 0 });
                open.push(OpenCollection {
                    start: span.start(),
                    is_flow,
                    anchor: anchor_id,
                    children,
                });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(collection) = open.pop() else { continue };
                let anchor = collection.anchor;
                (close(text, collection, span, matches!(event, Event::MappingEnd { .. }))?, anchor)
            }
            Event::Scalar { value, style, anchor_id, .. } => {
                (scalar(&value, style, span), anchor_id)
            }
            Event::Alias { anchor_id, .. } => (anchors.expand(anchor_id, span, open.len())?, 0),
            _ => continue,
        };
        if anchor != 0 {
            anchors.nodes.insert(anchor, node.clone());
        }
        match open.last_mut() {
            Some(parent) => parent.children.push(node),
            None if root.is_none() => root = Some(node),
            None => return Err(error(span, "a second YAML document starts here")),
        }
    }
    Ok(root.filter(|root| !root.is_null()))
}

struct Anchors {
    nodes: FxHashMap<usize, Node>,
    budget: usize,
}

impl Anchors {
    fn expand(&mut self, anchor: usize, alias: Span, depth: usize) -> Result<Node, YamlError> {
        let node = self.nodes.get(&anchor).cloned();
        let mut node = node.ok_or_else(|| error(alias, "this alias refers to itself"))?;
        let (inner_depth, size) = node.relocate(alias);
        if depth + inner_depth > MAX_NESTING {
            return Err(too_deep(alias));
        }
        let left = self.budget.checked_sub(size);
        self.budget = left.ok_or_else(|| error(alias, "aliases expand to more than 1 MiB"))?;
        Ok(node)
    }
}

fn scalar(text: &str, style: ScalarStyle, span: Span) -> Node {
    let (text, quoting, span) = match style {
        ScalarStyle::Plain { implicit: true, .. } => {
            ("", Quoting::Plain, Span::empty(span.start()))
        }
        ScalarStyle::Plain { .. } => (text, Quoting::Plain, span),
        ScalarStyle::SingleQuoted { .. } => (text, Quoting::Single, span),
        ScalarStyle::DoubleQuoted { .. } => (text, Quoting::Double, span),
        _ => (text, Quoting::Block, span),
    };
    Node { span, value: Value::Scalar(Scalar { text: text.into(), quoting }) }
}

fn close(text: &str, open: OpenCollection, end: Span, is_map: bool) -> Result<Node, YamlError> {
    let last_child_end = open.children.last().map_or(open.start, |child| child.span.end());
    let span = Span::new(open.start, if open.is_flow { end.end() } else { last_child_end });
    if !is_map {
        let value = match is_bare_link(&text[span]) {
            true => Value::Scalar(Scalar { text: text[span].into(), quoting: Quoting::BareLink }),
            false => Value::List(open.children.into()),
        };
        return Ok(Node { span, value });
    }

    let mut entries = Vec::with_capacity(open.children.len() / 2);
    let mut children = open.children.into_iter();
    while let (Some(key), Some(mut value)) = (children.next(), children.next()) {
        let Value::Scalar(Scalar { text: name, .. }) = key.value else {
            let at = if open.is_flow { span } else { key.span };
            return Err(error(at, "a list or mapping cannot be a key"));
        };
        if value.span.is_empty() && value.is_null() {
            // The parser puts a missing value at whatever comes next.
            let after_key = &text[key.span.end()..];
            let colon = after_key.trim_start_matches([' ', '\t']).strip_prefix(':');
            value.span = Span::empty(text.len() - colon.unwrap_or(after_key).len());
        }
        entries.push(Entry { key: name, key_span: key.span, value });
    }
    if let Some(entry) = repeated_key(&entries) {
        return Err(error(
            entry.key_span,
            format!("the key `{}` appears twice", excerpt(&entry.key)),
        ));
    }
    let end = entries.last().filter(|_| !open.is_flow).map_or(span.end(), |it| it.value.span.end());
    Ok(Node { span: Span::new(span.start(), end), value: Value::Map(entries.into()) })
}

fn repeated_key(entries: &[Entry]) -> Option<&Entry> {
    let mut seen = FxHashSet::with_capacity_and_hasher(entries.len(), Default::default());
    entries.iter().find(|entry| !seen.insert(entry.key.as_str()))
}

/// `[[kim]]` and `[[Lee, Kim]]` are links. `[[1, 2]]` and `[["a"]]` are the lists that they seem.
fn is_bare_link(source: &str) -> bool {
    let Some(inside) = source.strip_prefix("[[").and_then(|it| it.strip_suffix("]]")) else {
        return false;
    };
    let is_numbers =
        inside.contains(',') && inside.split(',').all(|it| it.trim().parse::<f64>().is_ok());
    !inside.trim().is_empty()
        && !inside.contains(['[', ']', '\n', '\r'])
        && !inside.trim_start().starts_with(['"', '\'', '{'])
        && !is_numbers
}

fn too_deep(span: Span) -> YamlError {
    error(span, format!("values are nested more than {MAX_NESTING} deep"))
}

fn error(span: Span, message: impl Into<String>) -> YamlError {
    YamlError { offset: span.start(), message: message.into() }
}
