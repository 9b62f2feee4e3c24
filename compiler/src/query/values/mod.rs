//! What an expression computes with.

mod dates;
mod durations;
mod moment;
mod operators;
mod order;
mod pattern;
mod statistics;
mod types;

use std::borrow::Cow;
use std::sync::Arc;

use compact_str::CompactString;
use serde_json::Value as Json;

pub(crate) use dates::Date;
pub(crate) use durations::Duration;
pub(crate) use operators::{compare, operate};
pub(crate) use order::{Identity, order, sort_key};
pub(crate) use pattern::{Pattern, Search};
pub(crate) use statistics::{conform, statistic};
pub(crate) use types::Mismatch;
pub use types::Type;

use crate::paths;
use crate::text::fold;

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Boolean(bool),
    /// Never NaN.
    Number(f64),
    Text(CompactString),
    /// Text that compares as tags do: in any letter case, with or without `#`. As in Obsidian, those
    /// of `file.tags` start with `#`, which a cell does not show.
    Tag(CompactString),
    Date(Date),
    Duration(Duration),
    List(Arc<Collection<Value>>),
    Object(Arc<Collection<(CompactString, Value)>>),
    Link(Arc<Link>),
    File(File),
    Pattern(Arc<Pattern>),
    /// HTML, an icon or an image, which only Obsidian draws.
    Markup(Type, CompactString),
}

/// Items are shared, so a value can be far larger than the memory that it takes. `bytes` is its size
/// when written out.
#[derive(Debug)]
pub struct Collection<T> {
    pub items: Vec<T>,
    bytes: usize,
    depth: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// `FileId::index`
    pub(crate) index: u32,
    pub(crate) path: Arc<str>,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub(crate) target: CompactString,
    pub(crate) fragment: Option<CompactString>,
    pub(crate) label: Option<CompactString>,
    /// `None` if it leads nowhere, or to something that the reader may not know of.
    pub(crate) file: Option<File>,
}

impl Value {
    pub(crate) fn text(text: impl Into<CompactString>) -> Value {
        Value::Text(text.into())
    }

    pub(crate) fn number(number: f64) -> Value {
        // Adding zero turns -0 into 0.
        if number.is_nan() { Value::Null } else { Value::Number(number + 0.0) }
    }

    pub(crate) fn count(count: usize) -> Value {
        Value::Number(count as f64)
    }

    pub(crate) fn list(items: impl IntoIterator<Item = Value>) -> Value {
        Value::List(Collection::new(Vec::from_iter(items), |item| (0, item)))
    }

    pub(crate) fn object<K: Into<CompactString>>(
        entries: impl IntoIterator<Item = (K, Value)>,
    ) -> Value {
        let entries = entries.into_iter().map(|(key, value)| (key.into(), value)).collect();
        Value::Object(Collection::new(entries, |(key, value)| (key.len(), value)))
    }

    /// Roughly, when written out.
    pub(crate) fn bytes(&self) -> usize {
        16 + match self {
            Value::Text(text) | Value::Tag(text) | Value::Markup(_, text) => text.len(),
            Value::List(list) => list.bytes,
            Value::Object(object) => object.bytes,
            Value::Link(link) => {
                link.target.len()
                    + link.label.iter().chain(&link.fragment).map(|it| it.len()).sum::<usize>()
            }
            Value::File(file) => file.path.len(),
            _ => 0,
        }
    }

    pub(crate) fn depth(&self) -> usize {
        match self {
            Value::List(list) => list.depth,
            Value::Object(object) => object.depth,
            _ => 0,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    pub(crate) fn is_empty(&self) -> bool {
        match self {
            Value::Null => true,
            Value::Text(text) => text.is_empty(),
            Value::List(list) => list.items.is_empty(),
            Value::Object(object) => object.items.is_empty(),
            _ => false,
        }
    }

    pub(crate) fn is_truthy(&self) -> bool {
        match self {
            Value::Boolean(holds) => *holds,
            Value::Number(_) | Value::Duration(_) => self.as_number() != Some(0.0),
            _ => !self.is_empty(),
        }
    }

    /// The items of a list. Null has none, and any other value is a list of one.
    pub(crate) fn items(&self) -> &[Value] {
        match self {
            Value::List(list) => &list.items,
            Value::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// The value of an object's key.
    pub(crate) fn get(&self, key: &str) -> Option<&Value> {
        let Value::Object(object) = self else { return None };
        object.items.iter().find(|entry| entry.0 == key).map(|entry| &entry.1)
    }

    /// A duration counts in milliseconds.
    pub(crate) fn as_number(&self) -> Option<f64> {
        match self {
            Value::Number(number) => Some(*number),
            Value::Duration(duration) => Some(duration.milliseconds()),
            _ => None,
        }
    }

    /// What the functions of text work on. Of a link, that is its target.
    pub(crate) fn as_str(&self) -> Option<&str> {
        match self {
            Value::Text(text) | Value::Tag(text) | Value::Markup(_, text) => Some(text),
            Value::Link(link) => Some(&link.target),
            _ => None,
        }
    }

    pub(crate) fn as_file(&self) -> Option<&File> {
        match self {
            Value::File(file) => Some(file),
            Value::Link(link) => link.file.as_ref(),
            _ => None,
        }
    }

    /// As `toString()` gives it.
    pub(crate) fn to_text(&self) -> Cow<'_, str> {
        match self {
            Value::Null => "".into(),
            Value::Boolean(holds) => holds.to_string().into(),
            Value::Number(number) => number_text(*number).into(),
            Value::Markup(Type::Image, source) if source.contains("://") => {
                format!("![]({source})").into()
            }
            Value::Markup(Type::Image, source) => format!("![[{source}]]").into(),
            Value::Text(text) | Value::Tag(text) | Value::Markup(_, text) => text.as_str().into(),
            Value::Date(date) => date.to_string().into(),
            Value::Duration(duration) => moment::in_words(duration.milliseconds()).into(),
            Value::List(list) => {
                Vec::from_iter(list.items.iter().map(Value::to_text)).join(", ").into()
            }
            Value::Object(_) => self.to_json().to_string().into(),
            Value::Link(link) => link.to_string().into(),
            Value::File(file) => (*file.path).into(),
            Value::Pattern(pattern) => pattern.source.as_str().into(),
        }
    }

    /// As a cell of a table shows it.
    pub fn to_cell(&self) -> Cow<'_, str> {
        match (self, self.as_number()) {
            // The digits after the fifteenth are the noise of binary fractions.
            (_, Some(number)) if number.fract() != 0.0 => {
                number_text(format!("{number:.14e}").parse().unwrap_or(number)).into()
            }
            (_, Some(number)) => number_text(number).into(),
            (Value::Tag(tag), _) => tag_name(tag).into(),
            (Value::List(list), _) => {
                Vec::from_iter(list.items.iter().map(Value::to_cell)).join(", ").into()
            }
            _ => self.to_text(),
        }
    }

    pub fn to_json(&self) -> Json {
        const LARGEST_EXACT: f64 = (1u64 << 53) as f64;
        match (self, self.as_number()) {
            (_, Some(number)) if number.fract() == 0.0 && number.abs() <= LARGEST_EXACT => {
                (number as i64).into()
            }
            (_, Some(number)) => number.into(),
            (Value::Null, _) => Json::Null,
            (Value::Tag(tag), _) => tag_name(tag).into(),
            (Value::Boolean(holds), _) => (*holds).into(),
            (Value::List(list), _) => list.items.iter().map(Value::to_json).collect(),
            (Value::Object(object), _) => {
                object.items.iter().map(|(key, value)| (key.to_string(), value.to_json())).collect()
            }
            _ => self.to_text().into(),
        }
    }
}

impl<T> Collection<T> {
    /// `parts` gives the length of an item's key, and its value.
    fn new(items: Vec<T>, parts: fn(&T) -> (usize, &Value)) -> Arc<Collection<T>> {
        let (mut bytes, mut depth) = (0usize, 0);
        for (key, value) in items.iter().map(parts) {
            bytes = bytes.saturating_add(key + value.bytes());
            depth = depth.max(value.depth());
        }
        Arc::new(Collection { items, bytes, depth: depth + 1 })
    }
}

impl Link {
    /// Reads `target#fragment|label`, with or without its brackets. It is not resolved yet.
    pub(crate) fn read(text: &str) -> Link {
        let text = text.trim();
        if text.contains("://") {
            return Link { target: text.into(), fragment: None, label: None, file: None };
        }
        let inside =
            text.trim_start_matches('!').strip_prefix("[[").and_then(|it| it.strip_suffix("]]"));
        let split = |text, separator| match str::split_once(text, separator) {
            Some((before, after)) => (before, Some(CompactString::from(after))),
            None => (text, None),
        };
        let (place, label) = split(inside.unwrap_or(text), '|');
        let (target, fragment) = split(place, '#');
        Link { target: target.trim().into(), fragment, label, file: None }
    }
}

impl std::fmt::Display for Link {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let target = &self.target;
        match &self.label {
            Some(label) if target.contains("://") => write!(formatter, "[{label}]({target})"),
            None if target.contains("://") => formatter.write_str(target),
            label => {
                let part = |sign, part: &Option<CompactString>| {
                    part.as_ref().map(|it| format!("{sign}{it}")).unwrap_or_default()
                };
                write!(formatter, "[[{target}{}{}]]", part('#', &self.fragment), part('|', label))
            }
        }
    }
}

/// Whether two link texts or paths can mean one file, going by their spelling alone: `[[Books]]`,
/// `[[books|All]]` and `Categories/Books.md` do.
pub(crate) fn same_target(left: &str, right: &str) -> bool {
    let plain = |text: &str| {
        fold(paths::without_note_extension(written_target(text).trim_start_matches(['.', '/'])))
    };
    let (left, right) = (plain(left), plain(right));
    let ends = |long: &str, short: &str| {
        long.strip_suffix(short).is_some_and(|it| it.is_empty() || it.ends_with('/'))
    };
    ends(&left, &right) || ends(&right, &left)
}

/// The target of a wiki-link or a Markdown link. Any other text is its own target.
pub(crate) fn written_target(text: &str) -> CompactString {
    let markdown =
        text.trim().strip_suffix(')').and_then(|it| it.strip_prefix('[')?.split_once("]("));
    let decoded = markdown.map(|(_, it)| {
        percent_encoding::percent_decode_str(it.trim_matches(['<', '>'])).decode_utf8_lossy()
    });
    Link::read(decoded.as_deref().unwrap_or(text)).target
}

pub(crate) fn tag_name(tag: &str) -> &str {
    tag.trim_start_matches('#')
}

fn number_text(number: f64) -> String {
    match number.abs() {
        f64::INFINITY if number < 0.0 => "-Infinity".into(),
        f64::INFINITY => "Infinity".into(),
        size if size >= 1e21 || (size > 0.0 && size < 1e-6) => format!("{number:e}"),
        _ => number.to_string(),
    }
}
