//! Where a person goes to decide.

/// The port that the servers take unless they are told otherwise.
pub const DEFAULT_PORT: u16 = 7717;

/// The path of a change's page, or with no id that of the inbox.
pub fn change_route(id: Option<&str>) -> String {
    id.map_or("/review".into(), |id| format!("/review/changes/{id}"))
}

pub fn entity_route(id: &str) -> String {
    use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    format!("/review/entities/{}", utf8_percent_encode(id, RESERVED))
}
