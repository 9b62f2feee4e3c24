//! From the bytes of a file that was saved anywhere to one form of its text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Believes a byte order mark, then valid UTF-8, and only then guesses.
pub(super) fn decode(bytes: &[u8]) -> Result<String, String> {
    if matches!(bytes, [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..]) {
        return Err("it is UTF-32; save it as UTF-8".into());
    }
    let (encoding, skipped) = marked_encoding(bytes).unwrap_or_else(|| (guess(bytes), 0));
    match encoding.decode_without_bom_handling_and_without_replacement(&bytes[skipped..]) {
        Some(text) if !text.contains('\0') => Ok(text.into_owned()),
        Some(_) => Err("it is binary, not text".into()),
        None => Err(format!("it is cut off, or not valid {}", encoding.name())),
    }
}

/// The encoding that the start of a file gives away, and the length of its byte order mark.
pub(super) fn marked_encoding(bytes: &[u8]) -> Option<(&'static Encoding, usize)> {
    Encoding::for_bom(bytes).or(match bytes {
        [1..=127, 0, 1..=127, 0, ..] => Some((UTF_16LE, 0)),
        [0, 1..=127, 0, 1..=127, ..] => Some((UTF_16BE, 0)),
        _ => None,
    })
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    match std::str::from_utf8(bytes) {
        Ok(_) => return UTF_8,
        // UTF-8 that ends within a character is damaged, and not another encoding.
        Err(error) if error.error_len().is_none() && !bytes[..error.valid_up_to()].is_ascii() => {
            return UTF_8;
        }
        Err(_) => {}
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}
