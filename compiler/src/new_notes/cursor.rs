//! Where a person goes on typing in text that was written for them.

use crate::schema::TO_DO;
use crate::syntax::parse;
use crate::text::{Span, line_ending, lines};

/// A new note's text, and what the first keystroke replaces in it: the first open field, else the
/// first section to write, else the end. The text gains the space or line ending that typing needs.
pub fn ready_for_typing(mut text: String) -> (String, Span) {
    let document = parse(&text);
    let yaml = document.frontmatter.as_ref().map_or("", |it| &text[it.yaml.range()]);
    if let Some(offset) = open_field(yaml, &text) {
        if !text[..offset].ends_with(':') {
            return (text, Span::empty(offset));
        }
        text.insert(offset, ' ');
        return (text, Span::empty(offset + 1));
    }
    if let Some(prompt) = first_prompt(&text) {
        return (text, prompt);
    }
    let mut sections = document.headings.iter().filter(|it| it.level > 1);
    let empty_line = sections.find_map(|heading| {
        let below = lines(&text[heading.span.end()..]).nth(1)?;
        if below.is_empty() { Some(Span::of(below, &text)) } else { None }
    });
    if let Some(line) = empty_line {
        return (text, line);
    }
    if !text.is_empty() && !text.ends_with(['\n', '\r']) {
        text.push_str(line_ending(&text));
    }
    let end = Span::empty(text.len());
    (text, end)
}

/// What is left to fill in, in the key or the section that a fix adds.
pub(crate) fn left_open(added: &str) -> Option<Span> {
    first_prompt(added).or_else(|| {
        let key = lines(added).find(|line| line.ends_with(": "))?;
        Some(Span::empty(Span::of(key, added).end()))
    })
}

/// The offset in `text` of the first value that is absent, `[]` or `""`.
fn open_field(yaml: &str, text: &str) -> Option<usize> {
    let is_part = |line: &str| line.starts_with([' ', '\t', '-', '#']);
    let mut all = lines(yaml).filter(|line| !line.trim().is_empty()).peekable();
    while let Some(line) = all.next() {
        let Some((_, value)) = line.split_once(':') else { continue };
        if is_part(line) || all.peek().is_some_and(|next| is_part(next)) {
            continue;
        }
        match value.trim() {
            "" => return Some(Span::of(line, text).end()),
            empty @ ("[]" | "\"\"") => return Some(Span::of(empty, text).start() + 1),
            _ => {}
        }
    }
    None
}

fn first_prompt(text: &str) -> Option<Span> {
    let start = text.find(TO_DO)?;
    Some(Span::new(start, start + text[start..].find("-->")? + "-->".len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typing_fills_in_the_first_thing_that_is_open() {
        for (text, typed) in [
            ("", "X"),
            ("# A", "# A\nX"),
            ("---\na:\n  - b\nc:\nd:\n---\n", "---\na:\n  - b\nc: X\nd:\n---\n"),
            ("---\r\na: 1\r\nb: []\r\n---\r\n", "---\r\na: 1\r\nb: [X]\r\n---\r\n"),
            ("# A\n\n## B\n<!-- To do: Why. -->\n", "# A\n\n## B\nX\n"),
            ("## Notes\n\n![[Daily.base]]", "## Notes\nX\n![[Daily.base]]"),
            ("Guests:\n", "Guests:\nX"),
        ] {
            let (mut text, place) = ready_for_typing(text.into());
            text.replace_range(place.range(), "X");
            assert_eq!(text, typed);
        }
    }
}
