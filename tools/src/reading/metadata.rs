//! Frontmatter as JSON.

use serde_json::{Map, Number, Value as Json};
use wikic_compiler::schema::{Field, FieldType};
use wikic_compiler::syntax::{Entry, Node, Quoting, Value};
use wikic_engine::view::{self, Entity};

use crate::defaults::default_of;

/// Whether its frontmatter holds text from outside, such as a customer's name or a quote.
pub(super) fn has_foreign_fields(node: &view::Node<'_>) -> bool {
    node.has_foreign_name() || node.entity().is_some_and(|entity| entity.traits().quoted)
}

/// The value that a search filter of this name tests: nested keys are joined with dots, `tags` has
/// those of the body too, and a field that is left out has its schema's default.
pub(super) fn named(entity: &Entity<'_>, name: &str) -> Option<Json> {
    let document = entity.document();
    if name == "tags" {
        let tags = document.tags(entity.text()).map(|(tag, _)| tag);
        return Some(indexmap::IndexSet::<&str>::from_iter(tags).into_iter().collect());
    }
    let declared = entity.entity_type().and_then(|it| it.field(name));
    let nested = || {
        let mut keys = name.split('.');
        let top = document.field(keys.next()?)?;
        keys.try_fold(top, Node::get)
    };
    let written = document.field(name).or_else(nested);
    let default = declared.filter(|_| written.is_none_or(Node::is_null)).and_then(default_of);
    default.or_else(|| Some(value(written?, declared)))
}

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
