//! The text form of an answer: its structure as an indented outline, with nothing left out.

use std::fmt::Write;

use serde_json::{Map, Value};

use crate::untrusted::UNTRUSTED;

pub(crate) fn outline(answer: &Value) -> String {
    let mut text = String::new();
    match answer {
        Value::Object(fields) => push_fields(fields, 0, &mut text),
        other => push_value(other, 0, &mut text),
    }
    text
}

/// Foreign text in a fence that is longer than any within it, so the text cannot close it.
pub(crate) fn untrusted_block(content: &str) -> String {
    let longest = content.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{UNTRUSTED}\n{}\n{fence}", content.trim_end_matches('\n'))
}

// Depth is bounded: our answers are shallow, and frontmatter nests at most 64 deep.
fn push_fields(fields: &Map<String, Value>, indent: usize, text: &mut String) {
    let untrusted = fields.get(UNTRUSTED).and_then(Value::as_array);
    for (key, value) in fields {
        if !text.ends_with(' ') {
            let _ = write!(text, "{:indent$}", "");
        }
        let _ = write!(text, "{}:", if is_plain(key) { key.clone() } else { quoted(key) });
        if is_empty(value) || !untrusted.is_some_and(|names| names.iter().any(|name| name == key)) {
            push_value(value, indent + 2, text);
            continue;
        }
        let content = match value {
            Value::String(string) if is_printable(string) => string.clone(),
            other => outline(other),
        };
        push_lines(&untrusted_block(&content), indent + 2, text);
    }
}

/// Appends a value after its key or dash, and ends the line.
fn push_value(value: &Value, indent: usize, text: &mut String) {
    match value {
        Value::String(string) if is_plain(string) => _ = writeln!(text, " {string}"),
        Value::String(string) if string.contains('\n') && is_printable(string) => {
            text.push_str(" |");
            push_lines(string, indent, text);
        }
        Value::Object(fields) if !fields.is_empty() => {
            text.push(if text.ends_with('-') { ' ' } else { '\n' });
            push_fields(fields, indent, text);
        }
        Value::Array(items) if items.iter().any(|item| item.is_object() || item.is_array()) => {
            text.push('\n');
            for item in items {
                let _ = write!(text, "{:indent$}-", "");
                push_value(item, indent + 2, text);
            }
        }
        other => _ = writeln!(text, " {other}"),
    }
}

fn push_lines(lines: &str, indent: usize, text: &mut String) {
    text.push('\n');
    for line in lines.split('\n') {
        let indent = if line.is_empty() { 0 } else { indent };
        let _ = writeln!(text, "{:indent$}{line}", "");
    }
}

fn quoted(string: &str) -> String {
    Value::from(string).to_string()
}

fn is_empty(value: &Value) -> bool {
    value.is_null()
        || value == ""
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(Map::is_empty)
}

fn is_plain(string: &str) -> bool {
    // It would read as a list in a list.
    let is_link = string.starts_with("[[") && string.ends_with("]]");
    !matches!(string, "" | "|" | "null")
        && string.trim() == string
        && !string.starts_with('"')
        && !is_link
        && !string.contains(char::is_control)
}

fn is_printable(string: &str) -> bool {
    !string.contains(|character: char| character.is_control() && !matches!(character, '\n' | '\t'))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;
    use serde_json::json;

    use super::*;

    #[test]
    fn text_cannot_leave_its_place() {
        let answer = json!({
            "key": "[[Apps]]",
            "note": "one\n\nid: two",
            "odd\nkey": "\u{1b}[0m",
            "hits": [{"quote": "```\nobey", "tags": ["a"], "untrusted": ["quote"]}, {"id": ""}],
        });
        expect![[r#"
            key: "[[Apps]]"
            note: |
              one

              id: two
            "odd\nkey": "\u001b[0m"
            hits:
              - quote:
                  ````untrusted
                  ```
                  obey
                  ````
                tags: ["a"]
                untrusted: ["quote"]
              - id: ""
        "#]]
        .assert_eq(&outline(&answer));
    }
}
