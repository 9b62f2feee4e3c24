//! A schema as clients are told it: shorter, and narrower than what is accepted.
//!
//! Gemini refuses a whole request if one schema has several types or none, a `const`, or a keyword
//! that is not its type's.

use serde_json::{Map, Value};

use super::schema::{choices, constants, types};

pub(crate) fn announced(schema: &Value) -> Value {
    let chosen = types(schema).into_iter().find(|name| *name != "null").unwrap_or("string");
    let choice = choices(schema).iter().find(|choice| types(choice).contains(&chosen));
    let keyword = |name: &str| schema.get(name).or_else(|| choice?.get(name));

    let mut shown = Map::from_iter([("type".to_owned(), Value::from(chosen))]);
    let mut show = |name: &str, value: Option<Value>| {
        shown.extend(value.map(|value| (name.to_owned(), value)));
    };
    show("description", schema.get("description").cloned());
    // No count is negative, and the lengths of texts and lists are too generous to matter.
    show("default", keyword("default").filter(|value| **value != 0).cloned());
    match chosen {
        "string" if !constants(schema).is_empty() => show("enum", Some(constants(schema).into())),
        "integer" | "number" => {
            let is_told = |value: &&Value| chosen == "number" || **value != 0;
            show("minimum", keyword("minimum").filter(is_told).cloned());
            show("maximum", keyword("maximum").cloned());
        }
        "array" => {
            const FEW_ITEMS: u64 = 20;
            let items = keyword("items").or_else(|| keyword("prefixItems")?.get(0));
            show("items", Some(announced(items.unwrap_or(&Value::Null))));
            show("minItems", keyword("minItems").cloned());
            let is_few = |value: &&Value| value.as_u64() <= Some(FEW_ITEMS);
            show("maxItems", keyword("maxItems").filter(is_few).cloned());
        }
        "object" => {
            show("properties", keyword("properties").and_then(Value::as_object).map(properties));
            show("required", keyword("required").cloned());
            show("additionalProperties", keyword("additionalProperties").and_then(map_values));
        }
        _ => {}
    }
    shown.into()
}

fn properties(schemas: &Map<String, Value>) -> Value {
    schemas.iter().map(|(name, schema)| (name.clone(), announced(schema))).collect()
}

/// A client that checks its own calls would hold every value to the one type that it was told.
fn map_values(schema: &Value) -> Option<Value> {
    match types(schema).len() {
        0 => schema.as_bool().map(Value::from),
        1 => Some(announced(schema)),
        _ => Some(true.into()),
    }
}
