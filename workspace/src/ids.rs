//! The token by which a caller says which state of a file it has seen.

use std::hash::{BuildHasher, RandomState};

use sha2::{Digest, Sha256};

/// The first 16 hex digits of the SHA-256 of a file's bytes.
pub fn file_hash(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes)[..8])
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
