use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::text::{Encoding, EncodingError, decode};

/// Notes above this size get one finding and are not parsed.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// What is at a path, as far as the compiler cares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Text {
        text: Arc<str>,
        encoding: Encoding,
    },
    /// A note whose bytes are not text that we read. Like the next, it can still be linked to.
    Undecodable(Arc<EncodingError>),
    /// A note that could not be read, and why.
    Unreadable(Arc<str>),
    /// A file that is no note, canvas or base. Only its path matters.
    Attachment,
    Missing,
}

impl Content {
    pub fn from_bytes(bytes: &[u8]) -> Content {
        if bytes.len() > MAX_FILE_BYTES {
            return Content::Unreadable("it is larger than the limit of 16 MiB".into());
        }
        match decode(bytes) {
            Ok((text, encoding)) => Content::Text { text: text.into(), encoding },
            Err(error) => Content::Undecodable(error.into()),
        }
    }

    /// The text, if there is one to parse.
    pub fn text(&self) -> Option<&Arc<str>> {
        match self {
            Content::Text { text, .. } => Some(text),
            _ => None,
        }
    }

    /// The text that the spans of this file's diagnostics refer to.
    pub fn shown_text(&self) -> &str {
        match self {
            Content::Text { text, .. } => text,
            Content::Undecodable(error) => &error.preview,
            _ => "",
        }
    }

    /// Exactly the bytes that the text was read from.
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        match self {
            Content::Text { text, encoding } => Some(encoding.encode(text)),
            _ => None,
        }
    }

    /// The same for equal contents, in every run of one program.
    pub fn digest(&self) -> [u8; 16] {
        let hash = match self {
            Content::Text { text, encoding } => {
                xxh3_128_with_seed(text.as_bytes(), *encoding as u64)
            }
            other => xxh3_128_with_seed(format!("{other:?}").as_bytes(), u64::MAX),
        };
        hash.to_le_bytes()
    }

    pub fn is_note(&self) -> bool {
        !matches!(self, Content::Attachment | Content::Missing)
    }
}
