//! The text form of a write's answer, without what nearly every write would say.

use serde::Serialize;
use serde_json::Value;

use crate::outline::outline;

pub(super) fn of_write(answer: &impl Serialize) -> String {
    let mut answer = serde_json::to_value(answer).unwrap_or_default();
    if let Value::Object(fields) = &mut answer {
        fields.retain(|key, value| !goes_without_saying(key, value));
        if let Some(Value::Array(warnings)) = fields.get_mut("warnings") {
            warnings.iter_mut().for_each(shorten);
        }
    }
    outline(&answer)
}

fn goes_without_saying(key: &str, value: &Value) -> bool {
    match value {
        // With no `change_id`, nothing was written.
        Value::Null => key != "change_id",
        // `status` says that a change waits.
        Value::Bool(true) => matches!(key, "durable" | "pending"),
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
        _ => false,
    }
}

/// Makes one line of a warning, unless it brings a fix.
fn shorten(warning: &mut Value) {
    if warning["fixes"].as_array().is_some_and(|it| !it.is_empty()) {
        return;
    }
    let [rule, path, message, help] =
        ["rule", "path", "message", "help"].map(|key| warning[key].as_str().unwrap_or_default());
    let place = if path.is_empty() {
        String::new()
    } else {
        format!("{path}:{}: ", warning["start"]["line"])
    };
    *warning = format!("{place}{rule}: {message}; {help}").into();
}
