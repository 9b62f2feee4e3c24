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
