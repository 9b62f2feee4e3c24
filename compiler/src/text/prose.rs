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
