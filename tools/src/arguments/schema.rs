//! The JSON Schema of a tool's arguments, with all that they accept.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};
use wikic_compiler::text::one_line;

/// The schema of an argument struct, without references and as short as it can be said.
pub(crate) fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    shorten(&mut schema);
    if let Some(root) = schema.as_object_mut() {
        root.shift_remove("description");
        root.entry("properties").or_insert_with(|| Map::new().into());
    }
    schema
}

fn shorten(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    if let Some(Value::String(description)) = keywords.get_mut("description") {
        *description = one_line(description);
    }
    // Null means "left out", unless the description gives it a meaning of its own.
    let description = keywords.get("description").and_then(Value::as_str);
    if !description.is_some_and(|description| description.contains("null")) {
        remove_null(keywords);
    }
    let is_empty = |value: &Value| match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
        other => other.is_null() || other == "" || other == false,
    };
    keywords.retain(|keyword, value| match keyword.as_str() {
        "title" | "format" => false,
        "default" => !is_empty(value),
        _ => true,
    });
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(shorten),
            ("anyOf" | "oneOf", Value::Array(choices)) => choices.iter_mut().for_each(shorten),
            ("items" | "additionalProperties", inner) => shorten(inner),
            _ => {}
        }
    }
}

fn remove_null(keywords: &mut Map<String, Value>) {
    for keyword in ["type", "enum", "anyOf"] {
        let Some(Value::Array(choices)) = keywords.get_mut(keyword) else { continue };
        choices.retain(|choice| {
            !(choice.is_null()
                || choice["type"] == "null"
                || (keyword == "type" && choice == "null"))
        });
        match (keyword, &mut choices[..]) {
            ("type", [only]) => keywords[keyword] = only.take(),
            ("anyOf", [Value::Object(only)]) => {
                let only = std::mem::take(only);
                keywords.shift_remove(keyword);
                only.into_iter().for_each(|(key, value)| _ = keywords.entry(key).or_insert(value));
            }
            _ => {}
        }
    }
}

/// The JSON types that a schema accepts. None means all.
pub(crate) fn types(schema: &Value) -> Vec<&str> {
    let own = list(&schema["type"]).iter().filter_map(Value::as_str);
    let mut types: Vec<&str> = own.chain(choices(schema).iter().flat_map(self::types)).collect();
    types.dedup();
    types
}

/// The only strings that a schema accepts, if it lists them.
pub(crate) fn constants(schema: &Value) -> Vec<&str> {
    let own =
        [&schema["enum"], &schema["const"]].into_iter().flat_map(list).filter_map(Value::as_str);
    own.chain(list(&schema["oneOf"]).iter().flat_map(constants)).collect()
}

pub(super) fn choices(schema: &Value) -> &[Value] {
    list(schema.get("anyOf").unwrap_or(&schema["oneOf"]))
}

pub(super) fn list(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        single => std::slice::from_ref(single),
    }
}

pub(super) fn has_type(schema: &Value, given: &Value) -> bool {
    let types = types(schema);
    let is_whole = given.as_f64().is_some_and(|number| number.fract() == 0.0);
    types.is_empty() || types.contains(&type_of(given)) || (is_whole && types.contains(&"integer"))
}

pub(super) fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
