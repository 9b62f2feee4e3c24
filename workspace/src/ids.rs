//! The names of a file's states and of changes.

use std::hash::{BuildHasher, RandomState};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use wikic_compiler::{Content, reads_as_text};

/// The first 16 hex digits of the SHA-256 of a file's bytes: the `_hash` of answers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ContentHash(String);

reads_as_text!(ContentHash);

impl ContentHash {
    pub fn of_bytes(bytes: &[u8]) -> ContentHash {
        ContentHash(hex(&Sha256::digest(bytes)[..8]))
    }

    /// `None` if the file is missing, or has no text.
    pub fn of(content: &Content) -> Option<ContentHash> {
        content.to_bytes().map(|bytes| ContentHash::of_bytes(&bytes))
    }
}

/// It is also the name of the record's file, so nothing else parses as one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ChangeId(String);

reads_as_text!(ChangeId);

impl ChangeId {
    /// Ids sort by time, and the random end keeps those of two clones apart.
    pub fn new(at: Timestamp) -> ChangeId {
        ChangeId(format!("{}-{}", at.strftime("%Y%m%d-%H%M%S-%6f"), random_hex(6)))
    }

    pub fn parse(text: &str) -> Option<ChangeId> {
        let is_allowed = |byte: u8| byte.is_ascii_hexdigit() || byte == b'-';
        if text.len() != 29 || !text.bytes().all(is_allowed) {
            return None;
        }
        text[..8].parse::<u32>().ok().map(|_| ChangeId(text.into()))
    }
}

impl TryFrom<String> for ChangeId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<ChangeId, Self::Error> {
        ChangeId::parse(&text).ok_or("its `id` is not the id of a change")
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Up to 16 digits for names that must not collide. Not for secrets.
pub fn random_hex(digits: usize) -> String {
    let mut hex = format!("{:016x}", RandomState::new().hash_one(std::process::id()));
    hex.truncate(digits);
    hex
}
