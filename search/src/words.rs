//! Splitting text into words, and the forms in which words are compared.

use std::fmt::Write;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use wikic_compiler::text::fold;
use xxhash_rust::xxh3::xxh3_64;

/// Walks over the words of a text. A word is a list of pieces: `retryPolicy` and `retry_policy`
/// have two. In scripts that are written without spaces, each character is a word.
pub(crate) struct Words<'a> {
    text: &'a str,
    offset: usize,
    pieces: Vec<Range<usize>>,
}

impl<'a> Words<'a> {
    pub(crate) fn new(text: &'a str) -> Words<'a> {
        Words { text, offset: 0, pieces: Vec::new() }
    }

    /// The byte ranges of the next word's pieces.
    pub(crate) fn next_word(&mut self) -> Option<&[Range<usize>]> {
        self.pieces.clear();
        let mut start = None;
        let mut previous = Class::Separator;
        while let Some(character) = self.text[self.offset..].chars().next() {
            let (here, class) = (self.offset, classify(character));
            let after = here + character.len_utf8();
            let is_in_word = start.is_some() || !self.pieces.is_empty();
            match class {
                Class::Mark => {}
                _ if previous == Class::Unspaced => break,
                Class::Separator | Class::Unspaced if is_in_word => break,
                Class::Separator => {}
                Class::Underscore => self.pieces.extend(start.take().map(|start| start..here)),
                Class::Upper if start.is_some() && begins_piece(previous, &self.text[after..]) => {
                    self.pieces.extend(start.replace(here).map(|start| start..here));
                }
                _ => start = start.or(Some(here)),
            }
            if class != Class::Mark {
                previous = class;
            }
            self.offset = after;
        }
        if let Some(start) = start {
            if self.offset - start == 1 && matches!(previous, Class::Upper | Class::Lower) {
                self.offset += language_suffix(&self.text[self.offset..]);
            }
            self.pieces.push(start..self.offset);
        }
        if self.pieces.is_empty() { None } else { Some(&self.pieces) }
    }
}

/// Appends the term for these pieces of `text`: joined, and without case and accents.
pub(crate) fn push_term(text: &str, pieces: &[Range<usize>], output: &mut String) {
    const MAX_TERM_BYTES: usize = 64;
    let start = output.len();
    for piece in pieces {
        let piece = &text[piece.clone()];
        if piece.is_ascii() {
            output.push_str(piece);
        } else {
            push_without_accents(piece, output);
        }
    }
    output[start..].make_ascii_lowercase();
    if output.len() - start > MAX_TERM_BYTES {
        let digest = xxh3_64(&output.as_bytes()[start..]);
        output.truncate(output.floor_char_boundary(start + MAX_TERM_BYTES - 16));
        let _ = write!(output, "{digest:016x}");
    }
}

/// The terms of a text, for comparing names as search would.
pub fn terms(text: &str) -> Vec<String> {
    let (mut words, mut terms) = (Words::new(text), Vec::new());
    while let Some(pieces) = words.next_word() {
        terms.extend(pieces.chunks(1).map(|piece| term_text(text, piece)));
    }
    terms
}

pub(crate) fn term_text(text: &str, pieces: &[Range<usize>]) -> String {
    let mut term = String::new();
    push_term(text, pieces, &mut term);
    term
}

/// Whether a character belongs to a script in which spaces do not mark the words.
pub fn is_unspaced(character: char) -> bool {
    matches!(character,
        '\u{0E00}'..='\u{0EFF}' // Thai and Lao
        | '\u{1000}'..='\u{109F}' // Myanmar
        | '\u{1780}'..='\u{17FF}' // Khmer
        | '\u{1100}'..='\u{115F}' | '\u{AC00}'..='\u{D7AF}' // Hangul, which attaches particles
        | '\u{2E80}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}' // Han, kana
        | '\u{FF66}'..='\u{FF9D}' // half-width katakana
    )
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Lower,
    Upper,
    /// A digit, or a letter of a script without case.
    Caseless,
    /// A word on its own.
    Unspaced,
    /// Belongs to the character before it.
    Mark,
    Underscore,
    Separator,
}

fn classify(character: char) -> Class {
    match character {
        'a'..='z' => Class::Lower,
        'A'..='Z' => Class::Upper,
        '0'..='9' => Class::Caseless,
        '_' => Class::Underscore,
        '\0'..='\x7f' => Class::Separator,
        // Hangul vowels and finals in decomposed form, and half-width voicing marks.
        '\u{1160}'..='\u{11FF}' | '\u{FF9E}' | '\u{FF9F}' => Class::Mark,
        _ if is_combining_mark(character) || is_invisible(character) => Class::Mark,
        // Emoji, which people use as tags.
        '\u{2600}'..='\u{27BF}' | '\u{1F300}'..='\u{1FAFF}' => Class::Unspaced,
        _ if !character.is_alphanumeric() => Class::Separator,
        _ if is_unspaced(character) => Class::Unspaced,
        _ if character.is_uppercase() => Class::Upper,
        _ if character.is_lowercase() => Class::Lower,
        _ => Class::Caseless,
    }
}

/// Whether a capital starts a new piece: in `retryPolicy` and `HTTPServer`, but not in `URLs`.
fn begins_piece(previous: Class, rest: &str) -> bool {
    if previous == Class::Lower {
        return true;
    }
    let mut following = rest.chars().map(classify).filter(|class| *class != Class::Mark);
    following.next() == Some(Class::Lower) && following.next() == Some(Class::Lower)
}

/// The length of a leading `++` or `#`, which keeps `C++` and `C#` apart from `C`.
fn language_suffix(rest: &str) -> usize {
    match rest.strip_prefix('#') {
        Some(after) if !after.starts_with(|c: char| c.is_alphanumeric() || c == '^') => 1,
        _ if rest.starts_with("++") => 2,
        _ => 0,
    }
}

fn push_without_accents(piece: &str, output: &mut String) {
    let compatible: String = piece.nfkd().collect();
    let folded = fold(&compatible);
    for character in folded.nfd().filter(|character| !is_ignored(*character)).nfc() {
        // These letters have no decomposition, yet people type them without the stroke.
        match character {
            'ø' => output.push('o'),
            'ł' => output.push('l'),
            'đ' => output.push('d'),
            'ı' => output.push('i'),
            'æ' => output.push_str("ae"),
            'œ' => output.push_str("oe"),
            other => output.push(other),
        }
    }
}

/// Accents and optional vowel points. Other marks, as in Hindi or Japanese, make another word.
fn is_ignored(character: char) -> bool {
    let is_accent = matches!(character,
        '\u{0300}'..='\u{036F}' | '\u{1AB0}'..='\u{1AFF}' | '\u{1DC0}'..='\u{1DFF}'
        | '\u{0591}'..='\u{05C7}' | '\u{064B}'..='\u{065F}' | '\u{FE00}'..='\u{FE0F}');
    is_accent || is_invisible(character) || character.is_whitespace()
}

fn is_invisible(character: char) -> bool {
    matches!(character, '\u{AD}' | '\u{200C}' | '\u{200D}')
}
