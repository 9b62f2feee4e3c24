//! Reading arguments as a client means them.
//!
//! Some clients send objects, lists and numbers as JSON in a string, and some fill in every optional
//! argument. Both are undone here, so that no tool has to know of either.

use serde_json::{Map, Value};

use super::json::replace_lone_surrogates;
use super::schema::{choices, has_type, list, types};

pub(crate) fn normalized(schema: &Value, mut given: Value) -> Value {
    normalize(schema, &mut given);
    given
}

/// The depth of this recursion is that of our own schema, whatever the caller sends.
fn normalize(schema: &Value, given: &mut Value) {
    if let Some(decoded) = given.as_str().and_then(|text| decoded(schema, text)) {
        *given = decoded;
    }
    if let Some(choice) = choices(schema).iter().find(|choice| has_type(choice, given)) {
        normalize(choice, given);
    }
    match given {
        Value::Array(items) if schema["items"].is_object() => {
            items.iter_mut().for_each(|item| normalize(&schema["items"], item));
        }
        Value::Object(entries) => normalize_entries(schema, entries),
        _ => {}
    }
}

/// What a string holds as JSON, if the schema takes that.
fn decoded(schema: &Value, text: &str) -> Option<Value> {
    let types = types(schema);
    // Where any value will do, as in `metadata`, a string is the caller's data.
    if types.is_empty() || types == ["string"] {
        return None;
    }
    let mut json = text.as_bytes().to_vec();
    replace_lone_surrogates(&mut json);
    let value: Value = serde_json::from_slice(&json).ok()?;
    if !types.contains(&"string") {
        return (value.is_null() || has_type(schema, &value)).then_some(value);
    }
    // A string would do too, so only what is hardly meant as one is decoded. `[[2024]]` is a link.
    let is_encoded = match &value {
        Value::Array(items) => !items.iter().any(Value::is_array),
        Value::Object(entries) => {
            !entries.is_empty() && entries.keys().all(|key| schema["properties"].get(key).is_some())
        }
        other => other.is_null(),
    };
    (is_encoded && has_type(schema, &value)).then_some(value)
}

/// Only a declared, optional property can be left out. Under the keys of a map, such as the
/// properties of a note, an empty value is data.
fn normalize_entries(schema: &Value, entries: &mut Map<String, Value>) {
    entries.retain(|key, value| {
        let Some(property) = schema["properties"].get(key) else {
            if schema["additionalProperties"].is_object() {
                normalize(&schema["additionalProperties"], value);
            }
            return true;
        };
        normalize(property, value);
        list(&schema["required"]).iter().any(|name| name == key) || !is_empty(property, value)
    });
}

fn is_empty(schema: &Value, value: &Value) -> bool {
    match value {
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        // Such as `{"source": "", "quote": ""}`.
        Value::Object(entries) => entries.iter().all(|(key, inner)| {
            let property = schema["properties"].get(key);
            property.is_some_and(|property| inner.is_null() || is_empty(property, inner))
        }),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}
