//! From JSON text to a value.

use serde_json::Value;
use wikic_compiler::text::decode;
use wikic_engine::refusal::{Code, Refusal};

/// A tool's arguments from JSON text. Empty text means no arguments.
pub fn parse_arguments(json: &[u8]) -> Result<Value, Refusal> {
    let (json, _) = decode(json).map_err(|_| {
        Refusal::new(Code::InvalidArguments, "the arguments are not JSON: they are not UTF-8 text")
            .with_remedy("Send one JSON object in UTF-8.")
    })?;
    if json.trim_ascii().is_empty() {
        return Ok(Value::Null);
    }
    let mut json = json.as_bytes().to_vec();
    replace_lone_surrogates(&mut json);
    serde_json::from_slice(&json).map_err(|error| {
        Refusal::new(Code::InvalidArguments, format!("the arguments are not JSON: {error}"))
            .with_detail("line", error.line())
            .with_detail("column", error.column())
            .with_remedy(r#"Pass one JSON object, quoted if in a shell: '{"id": "retry"}'."#)
    })
}

/// Puts U+FFFD for each escape that is half of a surrogate pair. JavaScript writes one where it has
/// cut a text inside an emoji. It is valid JSON, but stands for no character, so serde refuses it.
pub fn replace_lone_surrogates(json: &mut [u8]) {
    const ESCAPE_LENGTH: usize = r"\uFFFD".len();
    let mut at = 0;
    while at < json.len() {
        if json[at] != b'\\' {
            at += 1;
            continue;
        }
        at += match (escaped_unit(json, at), escaped_unit(json, at + ESCAPE_LENGTH)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 2 * ESCAPE_LENGTH,
            (Some(0xD800..=0xDFFF), _) => {
                json[at..at + ESCAPE_LENGTH].copy_from_slice(br"\uFFFD");
                ESCAPE_LENGTH
            }
            // What follows a backslash starts no escape, even if it is a backslash.
            _ => 2,
        };
    }
}

/// The UTF-16 code unit of the `\u` escape at this offset.
fn escaped_unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..)?.strip_prefix(br"\u")?.get(..4)?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_halves_without_their_partner_are_replaced() {
        let json = br#"["a\ud83d", "\uDE00\ud83d\ud83d\ude00", "\\ud83d", "\\\ud83d\n\u00e9"]"#;
        let expected = ["a\u{FFFD}", "\u{FFFD}\u{FFFD}😀", r"\ud83d", "\\\u{FFFD}\né"];
        assert_eq!(parse_arguments(json).unwrap(), serde_json::json!(expected));
        assert!(parse_arguments(br#""\ud8"#).is_err() && parse_arguments(br"\").is_err());
    }
}
