//! The file in local state that holds the hashes of bearer tokens.

use std::io::{self, ErrorKind};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wikic_compiler::text::decode;

use crate::disk::{cause, read_bytes};
use crate::error::StorageError;
use crate::lock::WriteLock;
use crate::replace::{Owner, replace_file};
use crate::state::Layout;

const TOKENS_FILE: &str = ".wikic/local/tokens";

/// Read until it is migrated.
pub(crate) const TOKENS_FILE_OF_FORMAT_1: &str = ".wikic/tokens";

const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TokenRecord {
    /// The start of the hash. It is no secret.
    pub id: String,
    pub principal: String,
    pub created: Timestamp,
    /// Whether it was made for a listed principal. Such a token must not become the local agent's,
    /// who may do everything, when `[principals]` is lost.
    pub is_listed: bool,
    pub sha256: String,
}

#[derive(Serialize, Deserialize)]
struct TokensFile<T> {
    format: u32,
    #[serde(default)]
    tokens: T,
}

/// The oldest first.
pub fn list_tokens(layout: &Layout) -> Result<Vec<TokenRecord>, StorageError> {
    let mut files = [TOKENS_FILE, TOKENS_FILE_OF_FORMAT_1].into_iter();
    let file = files.find(|it| layout.absolute(it).exists()).unwrap_or(TOKENS_FILE);
    let cannot_read = |cause: &str, remedy| StorageError::CannotRead {
        path: layout.shown(file),
        cause: cause.into(),
        remedy,
    };
    let unusable = |cause: &str| {
        cannot_read(cause, "mend the cause, or delete the file and create the tokens again")
    };
    let bytes = match read_bytes(&layout.absolute(file)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        other => other.map_err(|error| unusable(&cause(&error)))?,
    };
    let (text, _) = decode(&bytes).map_err(|error| unusable(&error.message))?;
    // The parser's own message could quote a hash.
    let damaged =
        |error: serde_json::Error| unusable(&format!("it is damaged at line {}", error.line()));
    let header: TokensFile<serde::de::IgnoredAny> = serde_json::from_str(&text).map_err(damaged)?;
    if header.format != FORMAT {
        let cause =
            format!("it has format {}, and this wikic reads format {FORMAT}", header.format);
        return Err(cannot_read(&cause, "upgrade wikic"));
    }
    Ok(serde_json::from_str::<TokensFile<_>>(&text).map_err(damaged)?.tokens)
}

/// Adds or removes tokens under the write lock.
pub fn edit_tokens<T>(
    layout: &Layout,
    edit: impl FnOnce(&mut Vec<TokenRecord>) -> T,
) -> Result<T, StorageError> {
    let lock = WriteLock::take(layout)?;
    let layout = lock.layout();
    let mut tokens = list_tokens(layout)?;
    let count = tokens.len();
    let outcome = edit(&mut tokens);
    if tokens.len() != count {
        store(layout, &tokens)
            .map_err(|it| StorageError::writing(&layout.shown(TOKENS_FILE), &it))?;
    }
    Ok(outcome)
}

fn store(layout: &Layout, tokens: &[TokenRecord]) -> io::Result<()> {
    let text = serde_json::to_string_pretty(&TokensFile { format: FORMAT, tokens })? + "\n";
    let cache = layout.create_local_folder("cache")?;
    let owner = Owner::Wikic { staging_folder: &cache };
    replace_file(&layout.absolute(TOKENS_FILE), text.as_bytes(), owner)
}
