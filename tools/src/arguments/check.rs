//! Finding every fault in a call's arguments.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use wikic_compiler::text::excerpt;
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments};

use super::schema::{choices, constants, has_type, list, type_of, types};

/// Takes arguments that are [`normalized`](super::normalized).
pub(crate) fn parse<T: DeserializeOwned>(schema: &Value, mut given: Value) -> Result<T, Refusal> {
    if given.is_null() {
        given = Value::Object(Map::new());
    }
    let mut faults = Vec::new();
    check(schema, &mut given, "", &mut faults);
    if !faults.is_empty() {
        return Err(invalid_arguments(faults));
    }
    serde_json::from_value(given).map_err(|error| {
        invalid_arguments([Fault::new("", format!("do not fit: {}", excerpt(&error.to_string())))])
    })
}

/// The depth of this recursion is that of our own schema, whatever the caller sends.
fn check(schema: &Value, given: &mut Value, path: &str, faults: &mut Vec<Fault>) {
    if !has_type(schema, given) {
        let expected = Vec::from_iter(types(schema).into_iter().map(with_article)).join(" or ");
        let problem = format!("must be {expected}, not {}", with_article(type_of(given)));
        return faults.push(Fault::new(path, problem));
    }
    let constants = constants(schema);
    if !constants.is_empty() && !given.is_null() {
        if let Some(text) = given.as_str().filter(|text| !constants.contains(text)) {
            let problem = format!("must be one of {}", constants.join(", "));
            faults.push(Fault::new(path, problem).allowing(text, constants));
        }
        return;
    }
    if let Some(choice) = choices(schema).iter().find(|choice| has_type(choice, given)) {
        check(choice, given, path, faults);
    }
    let mut check_bounds = |size: f64, lowest: &str, highest: &str, (verb, unit): (&str, &str)| {
        if let Some(bound) = schema[lowest].as_f64().filter(|bound| size < *bound) {
            faults.push(Fault::new(path, format!("must {verb} at least {bound}{unit}")));
        } else if let Some(bound) = schema[highest].as_f64().filter(|bound| size > *bound) {
            faults.push(Fault::new(path, format!("must {verb} at most {bound}{unit}")));
        }
    };
    match given {
        Value::Number(number) => {
            let size = number.as_f64().unwrap_or_default();
            check_bounds(size, "minimum", "maximum", ("be", ""));
            // JSON has no separate integers, and some clients write 10 as `10.0`.
            if number.is_f64() && types(schema) == ["integer"] {
                *given = (size as i64).into();
            }
        }
        Value::String(text) => {
            let size = text.chars().count() as f64;
            check_bounds(size, "minLength", "maxLength", ("have", " characters"));
        }
        Value::Array(items) => {
            check_bounds(items.len() as f64, "minItems", "maxItems", ("have", " items"));
            for (index, item) in
                items.iter_mut().enumerate().filter(|_| schema["items"].is_object())
            {
                check(&schema["items"], item, &format!("{path}[{index}]"), faults);
            }
        }
        Value::Object(entries) => check_object(schema, entries, path, faults),
        Value::Null | Value::Bool(_) => {}
    }
}

fn check_object(
    schema: &Value,
    given: &mut Map<String, Value>,
    path: &str,
    faults: &mut Vec<Fault>,
) {
    let path_to =
        |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
    let properties = schema["properties"].as_object();
    let property = |key: &str| properties.and_then(|properties| properties.get(key));
    given.retain(|key, value| {
        !value.is_null() || property(key).is_none_or(|own| has_type(own, value))
    });
    for key in list(&schema["required"]).iter().filter_map(Value::as_str) {
        if !given.contains_key(key) {
            faults.push(Fault::new(&path_to(key), "is required"));
        }
    }
    for (key, value) in given {
        let others = Some(&schema["additionalProperties"]).filter(|others| others.is_object());
        match (property(key).or(others), properties) {
            (Some(own), _) => check(own, value, &path_to(key), faults),
            (None, Some(properties)) => {
                let fault = Fault::new(&path_to(key), "is not a known argument");
                faults.push(fault.allowing(key, properties.keys().map(String::as_str)));
            }
            (None, None) => {}
        }
    }
}

fn with_article(type_name: &str) -> String {
    match type_name {
        "null" => type_name.into(),
        "array" | "object" | "integer" => format!("an {type_name}"),
        _ => format!("a {type_name}"),
    }
}
