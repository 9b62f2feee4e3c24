//! Mending a message that the library could not parse, and would leave without an answer.

use serde_json::Value;
use wikic_tools::replace_lone_surrogates;

/// Takes one JSON-RPC message, and keeps the line ending after it.
pub(crate) fn repair(message: &mut Vec<u8>) {
    replace_lone_surrogates(message);
    if let Some(decoded) = with_decoded_arguments(message) {
        message.splice(..message.trim_ascii_end().len(), decoded.to_string().into_bytes());
    }
}

/// Some clients pass a call's arguments on as the model gave them, as JSON in a string.
fn with_decoded_arguments(message: &[u8]) -> Option<Value> {
    const KEY: &str = r#""arguments":"#;
    let text = str::from_utf8(message).ok()?;
    // This spares nearly every message a second parse.
    if !text.split(KEY).skip(1).any(|after| after.trim_start().starts_with('"')) {
        return None;
    }
    let mut message: Value = serde_json::from_str(text).ok()?;
    let arguments = message.pointer_mut("/params/arguments")?;
    *arguments = wikic_tools::parse_arguments(arguments.as_str()?.as_bytes()).ok()?;
    Some(message)
}
