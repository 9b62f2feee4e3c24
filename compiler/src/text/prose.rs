//! Words as a person gets to see them.

/// Whether a character shows nothing itself. It may still join, vary or reorder its neighbours.
pub fn is_invisible(character: char) -> bool {
    matches!(character,
        '\u{AD}' | '\u{34F}' | '\u{200B}'..='\u{200D}' | '\u{2060}'..='\u{2064}' | '\u{FEFF}'
        | '\u{61C}' | '\u{200E}' | '\u{200F}' // marks of direction
        | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' // changes of direction
        | '\u{FE00}'..='\u{FE0F}' // variation selectors
        | '\u{E0000}'..='\u{E007F}' // tags
    )
}

/// The words of a text, with one space for each run of whitespace and control characters.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

/// Like [`one_line`], but control characters stay, to be compared or refused.
pub fn single_spaced(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// `1 file`, `2 files`, `3 entities`.
pub fn counted(count: usize, noun: &str) -> String {
    match noun.strip_suffix("ity") {
        _ if count == 1 => format!("1 {noun}"),
        Some(stem) => format!("{count} {stem}ities"),
        None => format!("{count} {noun}s"),
    }
}

/// The offsets at which a sentence or list item ends and another follows.
pub fn sentence_ends(text: &str) -> impl Iterator<Item = usize> {
    const ABBREVIATIONS: [&str; 10] =
        ["mr", "mrs", "ms", "dr", "prof", "no", "st", "vs", "e.g", "i.e"];
    text.char_indices().filter_map(move |(at, character)| {
        let end = at + character.len_utf8();
        let after = &text[end..];
        let starts_anew = || {
            after.starts_with(char::is_whitespace)
                && !after.trim_start().starts_with(char::is_lowercase)
        };
        let is_end = match character {
            '。' | '！' | '？' => true,
            '!' | '?' => after.starts_with(char::is_whitespace),
            '\n' => after.starts_with("- ") || after.starts_with("* "),
            '.' if starts_anew() => {
                let word = text[..at].rsplit(char::is_whitespace).next().unwrap_or_default();
                let is_initial = word.len() == 1 && word.starts_with(char::is_uppercase);
                !is_initial && !ABBREVIATIONS.iter().any(|it| it.eq_ignore_ascii_case(word))
            }
            _ => false,
        };
        is_end.then_some(end)
    })
}
