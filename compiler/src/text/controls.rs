//! Characters that steer a terminal, reorder text or hide it, and so are never shown as they are.

use std::borrow::Cow;

use super::is_invisible;

const BLACK_FLAG: char = '\u{1F3F4}';
const CANCEL_TAG: char = '\u{E007F}';

/// A user's text that stays on its line, cannot steer a terminal and hides nothing.
pub fn printable(text: &str) -> Cow<'_, str> {
    replace_controls(text, |control| control.escape_default().to_string())
}

/// Like [`printable`], for a line of a note: its tabs stay.
pub fn printable_line(line: &str) -> Cow<'_, str> {
    replace_controls(line, |control| match control {
        '\t' => control.to_string(),
        _ => control.escape_default().to_string(),
    })
}

/// A line of JSON with the same meaning, and its [`controls`] as escapes.
pub fn printable_json(line: &str) -> Cow<'_, str> {
    replace_controls(line, |control| {
        control.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
    })
}

/// `text` with each of its [`controls`] as a format spells it.
pub fn replace_controls(text: &str, spell: impl Fn(char) -> String) -> Cow<'_, str> {
    let mut replaced = String::new();
    let mut copied = 0;
    for (offset, control) in controls(text) {
        replaced.push_str(&text[copied..offset]);
        replaced.push_str(&spell(control));
        copied = offset + control.len_utf8();
    }
    if copied == 0 { text.into() } else { (replaced + &text[copied..]).into() }
}

/// The control, direction and invisible characters of a text, with their offsets. Those that spell
/// a word or an emoji where they stand are not among them.
pub fn controls(text: &str) -> impl Iterator<Item = (usize, char)> {
    text.char_indices().filter(|&(offset, character)| {
        shows_nothing(character)
            && !is_spelling(&text[..offset], character, &text[offset + character.len_utf8()..])
    })
}

fn shows_nothing(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_control();
    }
    character.is_control()
        || is_invisible(character)
        || matches!(character,
            '\u{2028}' | '\u{2029}' // line and paragraph separators
            | '\u{115F}' | '\u{1160}' | '\u{3164}' | '\u{FFA0}' // Hangul fillers
            | '\u{17B4}' | '\u{17B5}' | '\u{180B}'..='\u{180F}' // Khmer and Mongolian
            | '\u{2065}' | '\u{206A}'..='\u{206F}' | '\u{FFF0}'..='\u{FFFB}' // retired formats
            | '\u{1BCA0}'..='\u{1BCA3}' | '\u{1D173}'..='\u{1D17A}' // shorthand and music
            | '\u{E0080}'..='\u{E0FFF}' // more variation selectors
        )
}

/// One joiner or selector beside a letter is spelling. A run of them can carry a hidden text.
fn is_spelling(before: &str, character: char, after: &str) -> bool {
    let (previous, next) = (before.chars().next_back(), after.chars().next());
    let is_glyph = |it: char| !it.is_ascii() && !shows_nothing(it);
    match character {
        '\u{200C}' | '\u{200D}' => {
            let follows_emoji = previous == Some('\u{FE0F}') && next.is_some_and(is_glyph);
            let starts_ending = !previous.is_some_and(shows_nothing) && next.is_some_and(is_glyph);
            previous.is_some_and(is_glyph) || follows_emoji || starts_ending
        }
        // A keycap is a digit, a selector and U+20E3.
        '\u{FE00}'..='\u{FE0F}' => previous.is_some_and(is_glyph) || next == Some('\u{20E3}'),
        '\u{180B}'..='\u{180F}' | '\u{E0100}'..='\u{E01EF}' => previous.is_some_and(is_glyph),
        // Thai, Lao, Burmese and Khmer part their words with it.
        '\u{200B}' => matches!(
            previous,
            Some('\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}')
        ),
        _ if is_region_tag(character) || character == CANCEL_TAG => {
            is_in_flag(before, character, after)
        }
        _ => false,
    }
}

/// The flag of a region, such as Wales, is a black flag, the region's code as tags, and an end.
fn is_in_flag(before: &str, character: char, after: &str) -> bool {
    const LONGEST_CODE: usize = 7;
    let mut earlier = before.chars().rev().take(LONGEST_CODE + 1);
    let mut later = [character].into_iter().chain(after.chars()).take(LONGEST_CODE + 1);
    earlier.find(|it| !is_region_tag(*it)) == Some(BLACK_FLAG)
        && later.find(|it| !is_region_tag(*it)) == Some(CANCEL_TAG)
}

fn is_region_tag(character: char) -> bool {
    matches!(character, '\u{E0030}'..='\u{E0039}' | '\u{E0061}'..='\u{E007A}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_and_emoji_keep_their_joiners_and_selectors() {
        for text in [
            "שלום مرحبا",
            "می\u{200C}خواهم PDF\u{200C}ها",
            "ന്\u{200D} ภาษา\u{200B}ไทย 葛\u{E0100}",
            "👩\u{200D}💻 ❤\u{FE0F}\u{200D}🔥 1\u{FE0F}\u{20E3}",
            "🏴\u{E0067}\u{E0062}\u{E0077}\u{E006C}\u{E0073}\u{E007F}",
        ] {
            assert_eq!(printable(text), text);
        }
    }

    #[test]
    fn what_steers_or_hides_is_spelled_out() {
        for (text, shown) in [
            ("a\u{202E}b\u{2066}\u{200F}", r"a\u{202e}b\u{2066}\u{200f}"),
            ("\u{1B}[2J\u{9B}\t\u{2028}", r"\u{1b}[2J\u{9b}\t\u{2028}"),
            ("pay\u{200D}pal\u{200B}\u{FE0F}", r"pay\u{200d}pal\u{200b}\u{fe0f}"),
            ("é\u{FE01}\u{FE02}", "é\u{FE01}\\u{fe02}"),
            ("🏴\u{E0067}a\u{E0062}\u{E007F}", r"🏴\u{e0067}a\u{e0062}\u{e007f}"),
        ] {
            assert_eq!(printable(text), shown);
        }
    }
}
