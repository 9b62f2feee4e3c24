//! Text as a reader sees it: without the addresses of links and images.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

pub fn prose(text: &str) -> Cow<'_, str> {
    without(text, &addresses(text))
}

/// The addresses in a text, with the markup around them, in order. None ends within a word.
fn addresses(text: &str) -> Vec<Range<usize>> {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?xm)
              (?<open> !?\[ ) (?: [^\[\]\n] | \[ [^\[\]\n]* \] (?: \( [^()\n]* \) )? )*
                (?<close> \] \( (?: [^()\n] | \( [^()\n]* \) )* \) )
            | ^ \ {0,3} \[ [^\]^\n] [^\]\n]* \]: \ + \S+ (?: \ + ["'(] .* )? \r? $
            | < (?: a | img | iframe | video | source ) \s [^<>]* > | </a>
            | <? (?-u:\b) (?: https? | ftp ) :// [^\s<>]* [^\s<>.,;:!?)\]"'`*] >?"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    let mut found = Vec::new();
    if !["](", "]: ", "://", "href=", "src="].iter().any(|sign| text.contains(sign)) {
        return found;
    }
    for link in ADDRESS.captures_iter(text) {
        let Some((open, close)) = link.name("open").zip(link.name("close")) else {
            found.push(link.get_match().range());
            continue;
        };
        // A label may be an image, or an address itself.
        let within = addresses(&text[open.end()..close.start()]);
        found.push(open.range());
        found.extend(within.into_iter().map(|it| open.end() + it.start..open.end() + it.end));
        found.push(close.range());
    }
    found
}

/// The addresses, and the embeds, comments and table rules, which show no words either. In order.
pub(crate) fn markup(text: &str) -> Vec<Range<usize>> {
    static SILENT: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"!\[\[[^\[\]\n]*\]\]|<!--(?s:.*?)-->|\|(?: *:?-{3,}:? *\|)+";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let mut found = addresses(text);
    found.extend(SILENT.find_iter(text).map(|it| it.range()));
    found.sort_by_key(|it| it.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    found
}

/// The words that are left stay apart.
pub(crate) fn without<'a>(text: &'a str, ranges: &[Range<usize>]) -> Cow<'a, str> {
    if ranges.is_empty() {
        return text.into();
    }
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let (mut kept, mut start) = (String::new(), 0);
    for range in ranges.iter().chain([&(text.len()..text.len())]) {
        let piece = &text[start..range.start];
        if kept.ends_with(is_in_word) && piece.starts_with(is_in_word) {
            kept.push(' ');
        }
        kept.push_str(piece);
        start = range.end;
    }
    kept.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snippet_has_no_embed_comment_or_table_rule() {
        let text = "![[a.png]] Plot <!-- see\nhttps://a.test --> twist |---|:---:|";
        assert_eq!(crate::opening(text, 9), "Plot twist");
    }

    #[test]
    fn labels_stay_and_addresses_go() {
        for (text, expected) in [
            ("See [the guide](https://a.test/x_(y) \"T\").", "See the guide."),
            ("[![Build](b.svg)](https://ci.test) passes", "Build passes"),
            ("At <https://a.test> or https://b.test/c?d=1, daily", "At  or , daily"),
            ("Text\n[kiln]: z.md \"Kiln\"\n[^1]: A note", "Text\n\n[^1]: A note"),
            ("<a href=\"x\">one</a>two [[three]] [x] (y)", "one two [[three]] [x] (y)"),
        ] {
            assert_eq!(prose(text), expected);
        }
    }
}
