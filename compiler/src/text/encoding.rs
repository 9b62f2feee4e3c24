//! The one place where a user's bytes become text, and text becomes bytes again.

use std::borrow::Cow;
use std::fmt;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use super::lines::{line_end, lines};
use super::span::Span;

/// How a file's text is stored. Decoding and encoding again gives the same bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8Bom,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// What the byte order mark says. Without one it is UTF-8.
    pub fn of(bytes: &[u8]) -> Encoding {
        match encoding_rs::Encoding::for_bom(bytes) {
            None => Encoding::Utf8,
            Some((marked, _)) if marked == UTF_16LE => Encoding::Utf16Le,
            Some((marked, _)) if marked == UTF_16BE => Encoding::Utf16Be,
            Some(_) => Encoding::Utf8Bom,
        }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
        match self {
            Encoding::Utf8 => text.into(),
            Encoding::Utf8Bom => ["\u{feff}", text].concat().into(),
            Encoding::Utf16Le => units().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => units().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// Why some bytes are not text that we can read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EncodingError {
    pub message: String,
    pub help: &'static str,
    /// The text up to the end of the faulty line, as far as it can be shown.
    pub preview: String,
    /// The place of the fault in `preview`.
    pub span: Span,
}

/// The cause, its line and what to do, for places that show no excerpt.
impl fmt::Display for EncodingError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match lines(&self.preview).count() {
            _ if self.preview.is_empty() => write!(out, "{}; {}", self.message, self.help),
            line => write!(out, "{} (line {line}); {}", self.message, self.help),
        }
    }
}

/// Reads UTF-8 with or without a byte order mark, and UTF-16 with one. Nothing is guessed.
pub fn decode(bytes: &[u8]) -> Result<(Cow<'_, str>, Encoding), EncodingError> {
    // Decoding a picture as far as it goes would be slow.
    let has_nul = match Encoding::of(bytes) {
        Encoding::Utf8 | Encoding::Utf8Bom => memchr::memchr(0, bytes).is_some(),
        Encoding::Utf16Le | Encoding::Utf16Be => bytes.chunks(2).any(|unit| unit == [0, 0]),
    };
    if has_nul {
        return Err(whole_file(
            "the file is binary, or UTF-32, or UTF-16 with no byte order mark: it holds NUL bytes",
            "save the file as UTF-8 or, if it is not text, give it its real extension",
        ));
    }
    let (text, used, is_malformed) = UTF_8.decode(bytes);
    if !is_malformed {
        return Ok((text, Encoding::of(bytes)));
    }
    if used != UTF_8 {
        let message = "the file starts as UTF-16 but is cut off or damaged";
        return Err(whole_file(message, "save the file as UTF-8"));
    }
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let (at, byte) = (without_bom(valid).len(), bytes[valid.len()]);
    Err(EncodingError {
        message: format!("the file is not UTF-8: byte 0x{byte:02X} is not valid here"),
        help: "it may be in an older encoding such as Windows-1252; save the file as UTF-8",
        preview: text[..line_end(&text, at)].into(),
        span: Span::new(at, at + char::REPLACEMENT_CHARACTER.len_utf8()),
    })
}

/// For text that another program has decoded, such as an editor, and left the mark on.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

fn whole_file(message: &str, help: &'static str) -> EncodingError {
    EncodingError { message: message.into(), help, preview: String::new(), span: Span::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_round_trips() {
        for encoding in [Encoding::Utf8, Encoding::Utf8Bom, Encoding::Utf16Le, Encoding::Utf16Be] {
            let bytes = encoding.encode("crème 🧭\r\n");
            assert_eq!(decode(&bytes), Ok(("crème 🧭\r\n".into(), encoding)));
        }
    }

    #[test]
    fn names_the_cause() {
        let cause = |bytes: &[u8]| decode(bytes).unwrap_err().to_string();
        assert!(cause(b"ok\r\ncr\xE8me\nok").contains("0xE8 is not valid here (line 2)"));
        assert!(cause(b"a\0b\0c\0").contains("UTF-16 with no byte order mark"));
        assert!(cause(b"\x89PNG\0\0\0\rIHDR").contains("binary"));
        assert!(cause(b"\xFF\xFEa\0b").contains("cut off"));
        assert!(cause(b"\xFF\xFE\0\0a\0\0\0").contains("UTF-32"));
    }

    #[test]
    fn a_fault_is_placed_past_the_mark_and_past_real_replacement_characters() {
        let error =
            decode(&["\u{feff}\u{fffd} cr".as_bytes(), b"\xE8me\nmore"].concat()).unwrap_err();
        assert_eq!((&*error.preview, error.span), ("\u{fffd} cr\u{fffd}me", Span::new(6, 9)));
    }
}
