//! What wikic keeps under a note's `wikic` key.

use serde::Serialize;
use serde_json::Value;
use wikic_compiler::{edit, syntax};

/// What `wikic.archived` says.
#[derive(Serialize)]
pub struct ArchiveStamp<'a> {
    pub by: &'a str,
    pub at: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'a str>,
    /// The link target of what takes its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub successor: Option<&'a str>,
}

/// The value of a note's `wikic` key with one stamp set or taken out. Nothing if it is no mapping.
pub fn own_stamps_with(text: &str, key: &str, stamp: Option<Value>) -> Option<Value> {
    let mut stamps = match syntax::parse(text).field("wikic").map(edit::field_value) {
        Some(Value::Object(stamps)) => stamps,
        None | Some(Value::Null) => serde_json::Map::new(),
        Some(_) => return None,
    };
    match stamp {
        Some(stamp) => stamps.insert(key.into(), stamp),
        None => stamps.shift_remove(key),
    };
    Some(stamps.into())
}
