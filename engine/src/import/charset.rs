//! From the bytes of a file that was saved anywhere to one form of its text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// `€¢£¥§©®°±²³¼½¾` in Windows-1252.
const SIGNS: &[u8] = b"\x80\xA2\xA3\xA5\xA7\xA9\xAE\xB0\xB1\xB2\xB3\xBC\xBD\xBE";

/// Believes a byte order mark, then UTF-8, and only then guesses.
pub(super) fn decode(bytes: &[u8]) -> Result<String, String> {
    if matches!(bytes, [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..]) {
        return Err("it is UTF-32; save it as UTF-8".into());
    }
    let (encoding, skipped) = marked_encoding(bytes).unwrap_or_else(|| (guess(bytes), 0));
    let bytes = &bytes[skipped..];
    let text = match encoding.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) => text.into_owned(),
        None if encoding == UTF_8 && !ends_within_character(bytes) => decode_as(bytes, UTF_8),
        None => return Err(format!("it is cut off, or not valid {}", encoding.name())),
    };
    if text.contains('\0') { Err("it is binary, not text".into()) } else { Ok(text) }
}

/// Never fails. A stray byte in UTF-8 was most likely pasted in from Windows-1252.
pub(super) fn decode_as(bytes: &[u8], encoding: &'static Encoding) -> String {
    if encoding != UTF_8 && std::str::from_utf8(bytes).is_err() {
        return encoding.decode_without_bom_handling(bytes).0.into_owned();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text += &WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0;
    }
    text
}

/// The encoding that the start of a file gives away, and the length of its byte order mark.
pub(super) fn marked_encoding(bytes: &[u8]) -> Option<(&'static Encoding, usize)> {
    Encoding::for_bom(bytes).or(match bytes {
        [1..=127, 0, 1..=127, 0, ..] => Some((UTF_16LE, 0)),
        [0, 1..=127, 0, 1..=127, ..] => Some((UTF_16BE, 0)),
        _ => None,
    })
}

pub(super) fn guess(bytes: &[u8]) -> &'static Encoding {
    if is_mostly_utf8(bytes) {
        return UTF_8;
    }
    // The detector would take the `£` of `£500` for a Polish letter.
    let is_sign = |at: usize| {
        let [before, after] =
            [at.wrapping_sub(1), at + 1].map(|it| *bytes.get(it).unwrap_or(&b' '));
        let is_gap = |byte: u8| byte.is_ascii() && !byte.is_ascii_alphabetic();
        SIGNS.contains(&bytes[at])
            && ((is_gap(before) && is_gap(after)) || (before.is_ascii() && after.is_ascii_digit()))
    };
    let words =
        Vec::from_iter((0..bytes.len()).map(|at| if is_sign(at) { b' ' } else { bytes[at] }));
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&words, true);
    detector.guess(None, Utf8Detection::Deny)
}

/// Text in an older encoding has few runs of bytes that are valid UTF-8 by chance.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut characters, mut strays) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        characters += chunk.valid().chars().filter(|it| !it.is_ascii()).count();
        strays += chunk.invalid().len();
    }
    characters >= strays || (characters > 0 && ends_within_character(bytes))
}

/// Whether that is all that is wrong with it as UTF-8.
fn ends_within_character(bytes: &[u8]) -> bool {
    std::str::from_utf8(bytes).is_err_and(|error| error.error_len().is_none())
}
