//! Values as YAML that every parser reads the same way.

use serde_json::Value as Json;

use crate::syntax::{Node, Quoting, Value, double_quoted};

/// `key: value` on one line, without a line ending.
pub fn yaml_entry(key: &str, value: &Json) -> String {
    format!("{}: {}", yaml_scalar(key), inline(value))
}

/// A string that is safe as a key, as a value and in brackets.
pub fn yaml_scalar(text: &str) -> String {
    string(text, true)
}

/// A frontmatter value as data for `set_field`, so that a caller can change a part of it.
pub fn field_value(node: &Node) -> Json {
    match &node.value {
        Value::Scalar(_) if node.is_null() => Json::Null,
        Value::Scalar(scalar) => {
            let typed = serde_json::from_str::<Json>(&scalar.text).ok().filter(|it| {
                scalar.quoting == Quoting::Plain && (it.is_boolean() || it.is_number())
            });
            typed
                .filter(|it| scalar.text == it.to_string())
                .unwrap_or_else(|| scalar.text.as_str().into())
        }
        Value::List(items) => items.iter().map(field_value).collect(),
        Value::Map(entries) => {
            entries.iter().map(|it| (it.key.as_str(), field_value(&it.value))).collect()
        }
    }
}

pub(super) fn inline(value: &Json) -> String {
    render(value, false)
}

fn render(value: &Json, in_brackets: bool) -> String {
    match value {
        Json::String(text) => string(text, in_brackets),
        Json::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(|item| render(item, true))).join(", "))
        }
        Json::Object(entries) if !entries.is_empty() => {
            let entries = entries
                .iter()
                .map(|(key, value)| format!("{}: {}", string(key, true), render(value, true)));
            format!("{{ {} }}", Vec::from_iter(entries).join(", "))
        }
        _ => value.to_string(),
    }
}

fn string(text: &str, in_brackets: bool) -> String {
    if is_plain(text, in_brackets) { text.to_owned() } else { double_quoted(text) }
}

/// Errs towards quotes: YAML 1.1, which many tools still read, takes `no` and `1:30` for non-text.
fn is_plain(text: &str, in_brackets: bool) -> bool {
    const WORDS: [&str; 9] = ["true", "false", "yes", "no", "on", "off", "y", "n", "null"];
    let is_safe =
        |c: char| c.is_alphanumeric() || " -_./:@+()'".contains(c) || (c == ',' && !in_brackets);
    let is_date =
        text.parse::<jiff::civil::Date>().is_ok() || text.parse::<jiff::Timestamp>().is_ok();
    let starts_well =
        text.starts_with(char::is_alphabetic) || (is_date && text.get(4..5) == Some("-"));
    starts_well
        && text.chars().all(is_safe)
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Whether the frontmatter already says `value`.
pub(super) fn says(node: &Node, value: &Json) -> bool {
    match (&node.value, value) {
        (_, Json::Null) => node.is_null(),
        (Value::Scalar(_), Json::String(_)) => field_value(node) == *value,
        (Value::Scalar(scalar), Json::Bool(_) | Json::Number(_)) => {
            scalar.quoting == Quoting::Plain && scalar.text == value.to_string()
        }
        (Value::List(nodes), Json::Array(items)) => {
            nodes.len() == items.len()
                && nodes.iter().zip(items).all(|(node, item)| says(node, item))
        }
        (Value::Map(entries), Json::Object(map)) => {
            let is_said = |entry: &crate::syntax::Entry| {
                map.get(entry.key.as_str()).is_some_and(|it| says(&entry.value, it))
            };
            entries.len() == map.len() && entries.iter().all(is_said)
        }
        _ => false,
    }
}
