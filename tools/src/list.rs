//! An argument that may be an array or one string.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

#[derive(Clone, Deserialize)]
#[serde(untagged)]
pub(crate) enum List {
    Items(Vec<String>),
    Text(String),
}

impl List {
    /// A string is split at its commas. Blanks and repeats are dropped.
    pub(crate) fn items(&self) -> Vec<&str> {
        let items: Vec<&str> = match self {
            List::Items(items) => items.iter().map(String::as_str).collect(),
            List::Text(text) => text.split(',').collect(),
        };
        let items = items.into_iter().map(str::trim).filter(|item| !item.is_empty());
        Vec::from_iter(indexmap::IndexSet::<&str>::from_iter(items))
    }

    /// A string is one item, whose commas are its own.
    pub(crate) fn unsplit(self) -> Vec<String> {
        match self {
            List::Items(items) => items,
            List::Text(text) if text.trim().is_empty() => Vec::new(),
            List::Text(text) => vec![text],
        }
    }

    /// As Markdown. A string is prose, whose commas are its own.
    pub(crate) fn markdown(&self) -> String {
        let bullet = |item: &str| format!("- {}", Vec::from_iter(item.lines()).join("\n  "));
        match (self, self.items()) {
            (List::Text(text), _) => text.clone(),
            (_, items) if items.is_empty() => "None.".into(),
            (_, items) => Vec::from_iter(items.into_iter().map(bullet)).join("\n"),
        }
    }
}

impl Default for List {
    fn default() -> List {
        List::Items(Vec::new())
    }
}

impl JsonSchema for List {
    fn schema_name() -> Cow<'static, str> {
        "List".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        // The first type is the one that clients are told.
        json_schema!({"type": ["array", "string"], "items": {"type": "string"}})
    }
}
