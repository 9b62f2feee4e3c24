//! A tool's arguments: one JSON Schema both describes them and finds every fault in a call.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use wikic_compiler::text::{excerpt, one_line};
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments};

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

fn choices(schema: &Value) -> &[Value] {
    list(schema.get("anyOf").unwrap_or(&schema["oneOf"]))
}

pub fn list(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        single => std::slice::from_ref(single),
    }
}

fn has_type(schema: &Value, given: &Value) -> bool {
    let types = types(schema);
    let is_whole = given.as_f64().is_some_and(|number| number.fract() == 0.0);
    types.is_empty() || types.contains(&type_of(given)) || (is_whole && types.contains(&"integer"))
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn with_article(type_name: &str) -> String {
    match type_name {
        "null" => type_name.into(),
        "array" | "object" | "integer" => format!("an {type_name}"),
        _ => format!("a {type_name}"),
    }
}
