//! Short cuts past the YAML and Markdown parsers, which take most of a cold start.
//!
//! Each gives exactly what its parser would, and gives up at the first thing that it is not sure of.

use super::blocks::{self, Layout};
use super::{Entry, Found, Node, Quoting, Scalar, Value, exactly_sized};
use crate::text::{Span, lines};

/// Bounds the search for a repeated key.
const MOST_ENTRIES: usize = 32;
const LONGEST_KEY: usize = 64;

/// Reads YAML that is only lines of `key: some words`.
pub(super) fn entries(text: &str, yaml: Span) -> Option<Box<[Entry]>> {
    let mut entries: Vec<Entry> = Vec::with_capacity(8);
    for line in lines(&text[yaml]) {
        let (key, rest) = line.split_at(line.bytes().position(|byte| !is_key_byte(byte))?);
        let value = rest.strip_prefix(": ")?.trim_matches(' ');
        let is_key = key.len() <= LONGEST_KEY && key.starts_with(char::is_alphabetic);
        let is_new = entries.len() < MOST_ENTRIES && entries.iter().all(|it| it.key != key);
        if !is_key || !is_new || !is_plain_value(value) {
            return None;
        }
        let scalar = Scalar { text: value.into(), quoting: Quoting::Plain };
        let value = Node { span: Span::of(value, text), value: Value::Scalar(scalar) };
        entries.push(Entry { key: key.into(), key_span: Span::of(key, text), value });
    }
    Some(exactly_sized(entries))
}

fn is_key_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

fn is_plain_value(value: &str) -> bool {
    let is_text = |c: char| matches!(c, ' '..='~') || c.is_alphabetic();
    value.starts_with(char::is_alphanumeric)
        && value.chars().all(is_text)
        && !value.ends_with(':')
        && !value.as_bytes().array_windows().any(|pair| matches!(pair, b": " | b" #"))
}

/// Reads Markdown that is only headings, paragraphs and flat `-` lists, with no code, math, HTML or
/// Markdown link in them.
pub(super) fn layout(text: &str, body: Span, found: &mut Found) -> Option<Layout> {
    if !has_only_inert_characters(text[body].as_bytes()) {
        return None;
    }
    let (mut layout, mut headings) = (Layout::default(), Vec::with_capacity(8));
    let mut is_in_item = false;
    for line in lines(&text[body]) {
        let span = Span::of(line, text);
        if line.is_empty() {
            is_in_item = false;
        } else if let Some((level, words)) = plain_heading(line) {
            let mut heading = blocks::heading(text, span, level, false);
            heading.text = words.into();
            headings.push(heading);
            is_in_item = false;
        } else if line.strip_prefix("- ").is_some_and(starts_paragraph) {
            layout.items.push(span);
            is_in_item = true;
        } else if is_in_item || !starts_paragraph(line) {
            return None;
        }
    }
    found.headings = headings;
    Some(layout)
}

fn has_only_inert_characters(bytes: &[u8]) -> bool {
    let is_active = |byte: u8| {
        matches!(byte, b'`' | b'$' | b'<' | b'\\')
            | (byte < b' ') & (byte != b'\n') & (byte != b'\r')
    };
    let is_harmless = |at: usize| match bytes[at..] {
        [b']', b'(' | b':', ..] => false,
        [b']', ..] | [b'\r', b'\n', ..] => true,
        _ => false,
    };
    // Unlike `any`, `fold` is vectorised.
    !bytes.iter().fold(false, |found, byte| found | is_active(*byte))
        && memchr::memchr2_iter(b']', b'\r', bytes).all(is_harmless)
}

fn plain_heading(line: &str) -> Option<(u8, &str)> {
    let level = line.bytes().take_while(|byte| *byte == b'#').count();
    let words = line[level..].strip_prefix(' ').filter(|_| (1..=6).contains(&level))?;
    let has_markup = words.bytes().any(|byte| b"*_~[&#^".contains(&byte));
    (!has_markup).then(|| (level as u8, words.trim()))
}

fn starts_paragraph(line: &str) -> bool {
    line.starts_with("[[") || line.trim_start_matches('*').starts_with(char::is_alphabetic)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::syntax::yaml;

    /// Lines that mostly take the short cut, with now and then a piece that may not.
    fn texts(starts: &'static [&'static str]) -> impl Strategy<Value = String> {
        let usual = select(&["a", "Zoë", " ", "b c", "7", "[[x]]", "**", ".", ":", "|", "-"][..]);
        let other = ["\u{a0}", "\u{85}", "\u{2028}", "\u{feff}", "&amp;", "{#i}", " ^i", "東"];
        let ascii = (0u8..128).prop_map(|byte| char::from(byte).to_string());
        let piece = prop_oneof![
            12 => usual.prop_map(String::from),
            1 => select(other.to_vec()).prop_map(String::from),
            2 => ascii,
        ];
        let ending = select(&["\n", "\n", "\r\n"][..]);
        let line = (select(starts), prop::collection::vec(piece, 0..4), ending);
        let line = line.prop_map(|(start, pieces, end)| format!("{start}{}{end}", pieces.concat()));
        prop::collection::vec(line, 1..5).prop_map(|lines| lines.concat())
    }

    #[test]
    fn usual_notes_take_both_short_cuts() {
        let yaml = "type: concept\r\ncreated: 2026-03-02T08:30:00Z\r\n";
        assert_eq!(entries(yaml, Span::new(0, yaml.len())).unwrap().len(), 2);
        let body = "# Crème\n\nSee [[a|b]].\n## Relationships\n- **USES**: [[c]]";
        let layout = layout(body, Span::new(0, body.len()), &mut Found::default());
        assert_eq!(layout.unwrap().items.len(), 1);
    }

    proptest! {
        #![proptest_config(crate::fixture::seeded(10_000))]

        #[test]
        fn the_yaml_parser_agrees(text in texts(&["a: x", "b-c: 1", "D_:  ", "null: y", "e:", ""])) {
            let whole = Span::new(0, text.len());
            if let Some(entries) = entries(&text, whole) {
                let parsed = yaml::parse(&text, whole).unwrap().unwrap();
                prop_assert_eq!(parsed.value, Value::Map(entries));
            }
        }

        #[test]
        fn the_markdown_parser_agrees(
            text in texts(&["", "", "a", "[[", "*", "# ", "## b", "###### ", "- a", "- **", "- [["]),
        ) {
            let whole = Span::new(0, text.len());
            let (mut ours, mut theirs) = (Found::default(), Found::default());
            if let Some(layout) = layout(&text, whole, &mut ours) {
                let parsed = blocks::scan(&text, whole, &mut theirs);
                let items = |layout: &Layout| {
                    Vec::from_iter(layout.items.iter().map(|it| Span::of(text[it.range()].trim(), &text)))
                };
                prop_assert_eq!(items(&layout), items(&parsed));
                prop_assert_eq!(ours.headings, theirs.headings);
                prop_assert!(parsed.opaque.is_empty() && parsed.tables.is_empty());
                prop_assert!(theirs.links.is_empty() && theirs.marks.is_empty());
            }
        }
    }
}
