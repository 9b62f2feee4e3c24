//! Completion and hover in schema files and `wikic.toml`, from their JSON Schemas.

use std::sync::LazyLock;

use serde_json::Value;

use super::expressions;
use super::{Completion, CompletionKind, Completions, Hover};
use crate::Snapshot;
use crate::config::config_json_schema;
use crate::schema::{builtin_references, schema_file_json_schema};
use crate::text::{Span, line_end, line_start};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingsFormat {
    /// `wikic.toml`
    Config,
    /// A schema, in YAML.
    Schema,
}

/// Where a cursor is in a file that need not parse.
#[derive(Default)]
struct Place<'a> {
    /// The keys that lead there.
    keys: Vec<&'a str>,
    is_value: bool,
    is_table_header: bool,
    is_quoted: bool,
    word: Span,
}

pub fn settings_completions(
    snapshot: &Snapshot,
    format: SettingsFormat,
    text: &str,
    offset: usize,
) -> Option<Completions> {
    if let Some(place) = format.expression_at(text, offset) {
        return Some(expressions::complete(snapshot, text, &place))
            .filter(|it| !it.items.is_empty());
    }
    let (place, root) = (Place::at(format, text, offset)?, format.json_schema());
    let shapes = shapes_at(root, &place.keys);
    let items: Vec<Completion> = if place.is_value {
        let needs_quotes = format == SettingsFormat::Config && !place.is_quoted;
        let space = if text[..place.word.start()].ends_with([':', '=']) { " " } else { "" };
        let named = known_names(snapshot, place.keys.last()?)
            .into_iter()
            .map(|name| (Value::from(name), None));
        let item = |(value, about): (Value, _)| {
            let label = value.as_str().map_or_else(|| value.to_string(), String::from);
            let text =
                format!("{space}{}", if needs_quotes { value.to_string() } else { label.clone() });
            Completion::new(CompletionKind::Value, &label, text).described("", about)
        };
        shapes.into_iter().flat_map(fixed_values).chain(named).map(item).collect()
    } else {
        let is_complete = place.is_table_header
            || text[place.word.end()..].trim_start_matches(' ').starts_with([':', '=']);
        let separator = match format {
            _ if is_complete => "",
            SettingsFormat::Config => " = ",
            SettingsFormat::Schema => ": ",
        };
        let keys = shapes.into_iter().filter_map(|shape| shape["properties"].as_object()).flatten();
        keys.map(|(key, shape)| {
            Completion::new(CompletionKind::Key, key, format!("{key}{separator}"))
                .described("", description(root, shape))
        })
        .collect()
    };
    (!items.is_empty()).then_some(Completions { span: place.word, items, is_filtered: false })
}

pub fn settings_hover(format: SettingsFormat, text: &str, offset: usize) -> Option<(Span, Hover)> {
    if let Some(place) = format.expression_at(text, offset) {
        return expressions::explain(None, text, &place);
    }
    let (place, root) = (Place::at(format, text, offset)?, format.json_schema());
    let word = &text[place.word];
    let about =
        shapes_at(root, &place.keys).into_iter().find_map(|shape| match place.is_value {
            true => fixed_values(shape).into_iter().find(|(value, _)| value == word)?.1,
            false => description(root, shape["properties"].get(word)?),
        })?;
    Some((place.word, Hover { title: word.into(), paragraphs: vec![about], ..Hover::default() }))
}

impl SettingsFormat {
    fn expression_at(self, text: &str, offset: usize) -> Option<expressions::Place> {
        match self {
            SettingsFormat::Schema => expressions::Place::in_schema(text, offset),
            SettingsFormat::Config => None,
        }
    }

    fn json_schema(self) -> &'static Value {
        static CONFIG: LazyLock<Value> = LazyLock::new(config_json_schema);
        static SCHEMA: LazyLock<Value> = LazyLock::new(schema_file_json_schema);
        match self {
            SettingsFormat::Config => &CONFIG,
            SettingsFormat::Schema => &SCHEMA,
        }
    }
}

impl<'a> Place<'a> {
    /// `None` in a comment.
    fn at(format: SettingsFormat, text: &'a str, offset: usize) -> Option<Place<'a>> {
        let start = line_start(text, offset);
        let is_in_word = |it: char| it.is_alphanumeric() || "_-@".contains(it);
        let lead = text[start..offset].trim_end_matches(is_in_word);
        let rest = text[offset..line_end(text, offset)].trim_start_matches(is_in_word);
        let word = Span::new(start + lead.len(), Span::of(rest, text).start());
        let mut place = Place { word, ..Place::default() };
        match (format, lead.trim_start().strip_prefix('[')) {
            (SettingsFormat::Config, Some(header)) => {
                return Some(Place { keys: dotted_keys(header), is_table_header: true, ..place });
            }
            (SettingsFormat::Config, None) => {
                let header = text[..start].lines().rev().find(|line| line.starts_with('['));
                place.keys =
                    header.and_then(|it| it.split(']').next()).map(dotted_keys).unwrap_or_default();
            }
            (SettingsFormat::Schema, _) => {
                place.is_value = lead.trim_start().starts_with("- ");
                // A list may stand at the indentation of its key.
                let indentation =
                    lead.len() - lead.trim_start().len() + usize::from(place.is_value);
                place.keys = enclosing_keys(&text[..start], indentation);
            }
        }
        place.follow(lead, if format == SettingsFormat::Config { '=' } else { ':' })
    }

    /// Goes on through the keys and inline tables on the cursor's own line.
    fn follow(mut self, lead: &'a str, assignment: char) -> Option<Place<'a>> {
        let (mut key_start, mut is_in_list) = (0, false);
        for (index, character) in lead.char_indices() {
            match character {
                '"' => self.is_quoted = !self.is_quoted,
                _ if self.is_quoted => {}
                '#' => return None,
                _ if character == assignment && !self.is_value => {
                    self.keys.push(lead[key_start..index].trim().trim_matches('"'));
                    self.is_value = true;
                }
                '[' | ']' => is_in_list = character == '[',
                '{' => (self.is_value, is_in_list, key_start) = (false, false, index + 1),
                ',' | '}' if !is_in_list => {
                    self.keys.truncate(self.keys.len().saturating_sub(usize::from(self.is_value)));
                    (self.is_value, key_start) = (character == '}', index + 1);
                }
                _ => {}
            }
        }
        Some(self)
    }
}

fn dotted_keys(header: &str) -> Vec<&str> {
    header
        .split('.')
        .map(|key| key.trim_matches(['[', '"', ' ']))
        .filter(|key| !key.is_empty())
        .collect()
}

fn enclosing_keys(above: &str, mut indentation: usize) -> Vec<&str> {
    let mut keys = Vec::new();
    for line in above.lines().rev() {
        let content = line.trim_start();
        let Some((key, _)) = content.split_once(':').filter(|_| !content.starts_with(['#', '-']))
        else {
            continue;
        };
        if line.len() - content.len() < indentation {
            indentation = line.len() - content.len();
            keys.push(key.trim_matches(['"', '\'', ' ']));
        }
    }
    keys.reverse();
    keys
}

/// Every shape that the value at a path of keys may have.
fn shapes_at<'s>(root: &'s Value, keys: &[&str]) -> Vec<&'s Value> {
    keys.iter().fold(alternatives(root, root), |shapes, key| {
        let inner = shapes
            .into_iter()
            .map(|it| it["properties"].get(key).unwrap_or(&it["additionalProperties"]));
        inner.flat_map(|shape| alternatives(root, shape)).collect()
    })
}

/// A shape and all that it refers to. A list stands for its items.
fn alternatives<'s>(root: &'s Value, shape: &'s Value) -> Vec<&'s Value> {
    let mut found = vec![shape];
    let mut next = 0;
    while let Some(&shape) = found.get(next) {
        let referred =
            shape["$ref"].as_str().and_then(|it| root.pointer(it.trim_start_matches('#')));
        let choices =
            ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|it| shape[it].as_array()).flatten();
        for inner in referred.into_iter().chain(choices).chain(shape.get("items")) {
            if !found.iter().any(|known| std::ptr::eq(*known, inner)) {
                found.push(inner);
            }
        }
        next += 1;
    }
    found
}

fn description(root: &Value, shape: &Value) -> Option<String> {
    alternatives(root, shape)
        .into_iter()
        .find_map(|it| it["description"].as_str())
        .map(String::from)
}

fn fixed_values(shape: &Value) -> Vec<(Value, Option<String>)> {
    if shape["type"] == "boolean" || shape["type"] == serde_json::json!(["boolean", "null"]) {
        return vec![(true.into(), None), (false.into(), None)];
    }
    let about = shape.get("const").and(shape["description"].as_str());
    let values =
        shape.get("const").into_iter().chain(shape["enum"].as_array().into_iter().flatten());
    values
        .filter(|value| !value.is_null())
        .map(|value| (value.clone(), about.map(String::from)))
        .collect()
}

/// The values of a key that are names from this workspace, which no JSON Schema can list.
fn known_names(snapshot: &Snapshot, key: &str) -> Vec<String> {
    let mems = snapshot.config().mems();
    let schemas = mems.iter().map(|mem| snapshot.schemas(mem.id));
    let mut names: Vec<String> = match key {
        "extends" | "schemas" => builtin_references(),
        "links_to" => mems.iter().map(|mem| mem.name.clone()).collect(),
        "from" | "to" => schemas.flat_map(|it| it.types()).map(|it| it.name.to_string()).collect(),
        "relationship" | "propagating_relationships" => {
            schemas.flat_map(|it| it.relationships(None)).map(|it| it.name.to_string()).collect()
        }
        _ => Vec::new(),
    };
    names.sort();
    names.dedup();
    names
}
