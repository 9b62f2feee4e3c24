//! Frontmatter as JSON.

use serde_json::{Map, Number, Value as Json};
use wikic_compiler::schema::{Field, FieldType};
use wikic_compiler::syntax::{Entry, Node, Quoting, Value};

/// `declared` describes the keys, as far as a schema does.
pub(super) fn object(entries: &[Entry], declared: &[Field]) -> Map<String, Json> {
    let field = |entry: &Entry| declared.iter().find(|field| field.name == entry.key);
    entries.iter().map(|entry| (entry.key.to_string(), value(&entry.value, field(entry)))).collect()
}

/// The nesting limit of frontmatter bounds the recursion.
pub(super) fn value(node: &Node, field: Option<&Field>) -> Json {
    match &node.value {
        Value::List(items) => items.iter().map(|item| value(item, field)).collect(),
        Value::Map(entries) => object(entries, field.map_or(&[], |field| &field.fields)).into(),
        Value::Scalar(_) if node.is_null() => Json::Null,
        Value::Scalar(scalar) => {
            let may_be_typed = match field.map(|field| field.value_type) {
                Some(FieldType::Number | FieldType::Integer | FieldType::Boolean) => true,
                None | Some(FieldType::Any) => scalar.quoting == Quoting::Plain,
                Some(_) => false,
            };
            let typed = may_be_typed.then(|| typed(&scalar.text, field.is_some())).flatten();
            typed.unwrap_or_else(|| scalar.text.as_str().into())
        }
    }
}

/// Without a schema's word for it, `007` and `1.10` stay text, since a number would lose a digit.
fn typed(text: &str, is_declared: bool) -> Option<Json> {
    if let Ok(boolean) = text.parse::<bool>() {
        return Some(boolean.into());
    }
    let number: Number = text.parse().ok()?;
    (is_declared || number.to_string() == text).then_some(number.into())
}
