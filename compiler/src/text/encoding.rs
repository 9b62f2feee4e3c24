use std::borrow::Cow;

use super::Span;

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

const SAVE_AS_UTF8: &str = "save the file as UTF-8";

/// Reads UTF-8 with or without a byte order mark, and UTF-16 with one. Nothing is guessed.
pub fn decode(bytes: &[u8]) -> Result<(Cow<'_, str>, Encoding), EncodingError> {
    match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => {
            Err(whole_file("the file is UTF-32, which is not supported", SAVE_AS_UTF8))
        }
        [0xEF, 0xBB, 0xBF, rest @ ..] => Ok((decode_utf8(rest)?.into(), Encoding::Utf8Bom)),
        [0xFF, 0xFE, rest @ ..] => {
            Ok((decode_utf16(rest, u16::from_le_bytes)?.into(), Encoding::Utf16Le))
        }
        [0xFE, 0xFF, rest @ ..] => {
            Ok((decode_utf16(rest, u16::from_be_bytes)?.into(), Encoding::Utf16Be))
        }
        _ => Ok((decode_utf8(bytes)?.into(), Encoding::Utf8)),
    }
}

fn decode_utf8(bytes: &[u8]) -> Result<&str, EncodingError> {
    if memchr::memchr(0, bytes).is_some() {
        return Err(if looks_like_utf16(bytes) {
            whole_file("the file looks like UTF-16 without a byte order mark", SAVE_AS_UTF8)
        } else {
            whole_file(
                "the file is binary, not text: it holds NUL bytes",
                "give the file its real extension, or restore its text",
            )
        });
    }
    std::str::from_utf8(bytes).map_err(|error| {
        let at = error.valid_up_to();
        let end = memchr::memchr2(b'\n', b'\r', &bytes[at..]).map_or(bytes.len(), |n| at + n);
        EncodingError {
            message: format!("the file is not UTF-8: byte 0x{:02X} is not valid here", bytes[at]),
            help: "it may be in an older encoding such as Windows-1252; save the file as UTF-8",
            preview: String::from_utf8_lossy(&bytes[..end]).into_owned(),
            span: Span::new(at, at + char::REPLACEMENT_CHARACTER.len_utf8()),
        }
    })
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, EncodingError> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    char::decode_utf16(pairs.iter().copied().map(unit))
        .collect::<Result<String, _>>()
        .ok()
        .filter(|_| odd_byte.is_empty())
        .ok_or_else(|| {
            whole_file("the file starts as UTF-16 but is cut off or damaged", SAVE_AS_UTF8)
        })
}

/// Latin text in UTF-16 has a zero in most of the odd bytes or of the even ones, never both.
fn looks_like_utf16(bytes: &[u8]) -> bool {
    let (pairs, _) = bytes[..bytes.len().min(512)].as_chunks::<2>();
    let zeros = |side: usize| pairs.iter().filter(|pair| pair[side] == 0).count();
    let (fewer, more) = (zeros(0).min(zeros(1)), zeros(0).max(zeros(1)));
    more * 2 > pairs.len() && fewer * 10 < more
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
        let cause = |bytes: &[u8]| decode(bytes).unwrap_err().message;
        assert!(cause(b"cr\xE8me").contains("0xE8"));
        assert!(cause(b"a\0b\0c\0").contains("UTF-16 without"));
        assert!(cause(b"\x89PNG\0\0\0\rIHDR").contains("binary"));
        assert!(cause(b"\xFF\xFEa\0b").contains("cut off"));
        assert!(cause(b"\xFF\xFE\0\0a\0\0\0").contains("UTF-32"));
    }
}
