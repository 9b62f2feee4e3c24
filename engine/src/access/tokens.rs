//! Bearer tokens. Only their hashes are kept, in local state.

use std::io::{self, ErrorKind};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use wikic_compiler::config::{CONFIG_FILE, Config, LOCAL_PERSON, PrincipalKind, is_principal_name};
use wikic_compiler::text::{decode, excerpt};

use super::{Access, Identity};
use crate::engine::require_configured;
use crate::hash::hex;
use crate::refusal::{Code, Refusal};
use crate::replace::{Owner, replace_file};
use crate::state::Layout;
use crate::workspace::FOLDER_IS_GONE;
use crate::workspace::{cause, read_bytes};
use crate::write::{WriteLock, write_failed};
use crate::{Caller, Engine, clock};

const TOKENS_FILE: &str = ".wikic/local/tokens";
/// Read until it is migrated.
pub(crate) const TOKENS_FILE_OF_FORMAT_1: &str = ".wikic/tokens";
const FORMAT: u32 = 1;
/// Lets a scanner for credentials, ours included, tell a token from other digits.
const PREFIX: &str = "wikic_";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TokenRecord {
    /// The start of the hash. It is no secret.
    pub id: String,
    pub principal: String,
    pub created: Timestamp,
    /// Whether it was made for a listed principal. Such a token must not become the local agent's,
    /// who may do everything, when `[principals]` is lost.
    is_listed: bool,
    sha256: String,
}

#[derive(Serialize, Deserialize)]
struct TokensFile<T> {
    format: u32,
    #[serde(default)]
    tokens: T,
}

/// Makes a token, which cannot be had again. With no principals listed, `local` is the person and
/// any other name is an agent of theirs.
pub fn create_token(
    layout: &Layout,
    config: &Config,
    principal: &str,
) -> Result<(String, TokenRecord), Refusal> {
    let is_listed = !config.principals.is_empty();
    if is_listed {
        Identity::named(config, Some(principal))?;
    } else if !is_principal_name(principal) {
        let message = format!("a principal cannot be named `{}`", excerpt(principal));
        let remedy = "use letters, digits and `- _ . @`";
        return Err(Refusal::new(Code::InvalidArguments, message).with_remedy(remedy));
    }
    let mut secret = [0; 32];
    getrandom::fill(&mut secret).map_err(|error| {
        Refusal::new(Code::InternalError, format!("the system gives no random bytes: {error}"))
    })?;
    let token = format!("{PREFIX}{}", hex(&secret));
    let sha256 = hex(&Sha256::digest(&token));
    let (id, principal) = (sha256[..12].into(), principal.into());
    let record = TokenRecord { id, principal, created: clock::now(), is_listed, sha256 };

    let lock = WriteLock::take(layout)?;
    let layout = lock.layout();
    let mut records = list_tokens(layout)?;
    records.push(record.clone());
    store(layout, &records).map_err(|error| write_failed(&layout.shown(TOKENS_FILE), &error))?;
    Ok((token, record))
}

/// The oldest first.
pub fn list_tokens(layout: &Layout) -> Result<Vec<TokenRecord>, Refusal> {
    let mut files = [TOKENS_FILE, TOKENS_FILE_OF_FORMAT_1].into_iter();
    let file = files.find(|it| layout.absolute(it).exists()).unwrap_or(TOKENS_FILE);
    let unusable = |cause: &str| {
        let message = format!("cannot read `{}`: {cause}", layout.shown(file));
        Refusal::new(Code::WorkspaceUnavailable, message)
            .with_remedy("mend the cause, or delete the file and create the tokens again")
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
        return Err(unusable(&cause).with_remedy("upgrade wikic"));
    }
    Ok(serde_json::from_str::<TokensFile<_>>(&text).map_err(damaged)?.tokens)
}

/// Revokes the token that has this id or is this token, or all of the principal of this name.
pub fn revoke_tokens(layout: &Layout, which: &str) -> Result<Vec<TokenRecord>, Refusal> {
    let lock = WriteLock::take(layout)?;
    let layout = lock.layout();
    let sha256 = hex(&Sha256::digest(which));
    let is_meant =
        |it: &TokenRecord| it.id == which || it.principal == which || it.sha256 == sha256;
    let (revoked, kept): (Vec<_>, Vec<_>) = list_tokens(layout)?.into_iter().partition(is_meant);
    if !revoked.is_empty() {
        store(layout, &kept).map_err(|error| write_failed(&layout.shown(TOKENS_FILE), &error))?;
    }
    Ok(revoked)
}

impl TokenRecord {
    /// False if the config has since lost its principal, or gained its first.
    pub fn is_usable(&self, config: &Config) -> bool {
        self.identity(config).is_some()
    }

    fn identity(&self, config: &Config) -> Option<Identity> {
        let identity = match (self.is_listed, self.principal.as_str()) {
            (true, _) if config.principals.is_empty() => return None,
            (true, name) => Identity::named(config, Some(name)).ok()?,
            (false, LOCAL_PERSON) => Identity::Local(PrincipalKind::Person),
            (false, _) => Identity::Local(PrincipalKind::Agent),
        };
        Access::of(config, &identity).require_known().ok().map(|()| identity)
    }
}

impl Engine {
    /// The caller that a bearer token stands for. The tokens and the config are read anew, so a
    /// revocation or an edited grant holds from the next request on.
    pub fn authenticate(&self, token: &str) -> Result<Caller, Refusal> {
        // The tokens have gone with the folder, and are not revoked for that.
        if !self.root().is_dir() {
            return Err(Refusal::new(Code::WorkspaceUnavailable, FOLDER_IS_GONE));
        }
        let records =
            list_tokens(&self.layout()).inspect_err(|refusal| tracing::error!(%refusal))?;
        let sha256 = hex(&Sha256::digest(token));
        let Some(record) = records.iter().find(|record| record.sha256 == sha256) else {
            return Err(Refusal::new(Code::Unauthenticated, "the token is unknown or revoked"));
        };
        if self.workspace().read().is_config_outdated() {
            self.workspace().write().refresh_paths([CONFIG_FILE]);
        }
        let workspace = self.workspace().read();
        require_configured(&workspace)?;
        let identity = record.identity(workspace.config()).ok_or_else(|| {
            Refusal::new(Code::Unauthenticated, "wikic.toml does not list this token's principal")
        })?;
        let session = format!("{}-{}", record.id, self.stamp);
        Ok(Caller::remote(identity, &record.principal, session))
    }
}

fn store(layout: &Layout, tokens: &[TokenRecord]) -> io::Result<()> {
    let text = serde_json::to_string_pretty(&TokensFile { format: FORMAT, tokens })? + "\n";
    let cache = layout.create_local_folder("cache")?;
    replace_file(
        &layout.absolute(TOKENS_FILE),
        text.as_bytes(),
        Owner::Wikic { staging_folder: &cache },
    )
}
