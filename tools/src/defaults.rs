//! The value that a schema gives a field which a note leaves out.

use serde_json::Value;
use wikic_compiler::schema::Field;

pub(crate) fn default_of(field: &Field) -> Option<Value> {
    let typed = |text: &str| {
        let literal =
            field.value_type.is_literal().then(|| serde_json::from_str(text).ok()).flatten();
        literal.unwrap_or_else(|| Value::from(text))
    };
    let first = field.default.first()?;
    Some(if field.is_list {
        field.default.iter().map(|it| typed(it)).collect()
    } else {
        typed(first)
    })
}
