//! Bearer tokens. Only their hashes are kept, in local state.

use sha2::{Digest, Sha256};
use wikic_compiler::config::{Config, LOCAL_PERSON, PrincipalKind, is_principal_name};
use wikic_compiler::text::excerpt;
use wikic_workspace::state::Layout;
use wikic_workspace::tokens::{TokenRecord, edit_tokens, list_tokens};
use wikic_workspace::{clock, hex};

use super::caller::Caller;
use super::rules::{Access, Identity};
use crate::refusal::{Code, Refusal};

/// Lets a scanner for credentials, ours included, tell a token from other digits.
const PREFIX: &str = "wikic_";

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

    edit_tokens(layout, |tokens| tokens.push(record.clone()))?;
    Ok((token, record))
}

/// Revokes the token that has this id or is this token, or all of the principal of this name.
pub fn revoke_tokens(layout: &Layout, which: &str) -> Result<Vec<TokenRecord>, Refusal> {
    let sha256 = hex(&Sha256::digest(which));
    let is_meant =
        |it: &TokenRecord| it.id == which || it.principal == which || it.sha256 == sha256;
    Ok(edit_tokens(layout, |tokens| tokens.extract_if(.., |it| is_meant(it)).collect())?)
}

/// False if the config has since lost the token's principal, or gained its first.
pub fn is_usable(token: &TokenRecord, config: &Config) -> bool {
    identity_of(token, config).is_some()
}

fn identity_of(token: &TokenRecord, config: &Config) -> Option<Identity> {
    let identity = match (token.is_listed, token.principal.as_str()) {
        (true, _) if config.principals.is_empty() => return None,
        (true, name) => Identity::named(config, Some(name)).ok()?,
        (false, LOCAL_PERSON) => Identity::Local(PrincipalKind::Person),
        (false, _) => Identity::Local(PrincipalKind::Agent),
    };
    Access::of(config, &identity).require_known().ok().map(|()| identity)
}

/// The tokens are read anew, so a revocation holds from the next request on.
pub(crate) fn find_token(layout: &Layout, token: &str) -> Result<TokenRecord, Refusal> {
    let records = list_tokens(layout)
        .map_err(Refusal::from)
        .inspect_err(|refusal| tracing::error!(%refusal))?;
    let sha256 = hex(&Sha256::digest(token));
    let found = records.into_iter().find(|record| record.sha256 == sha256);
    found.ok_or_else(|| Refusal::new(Code::Unauthenticated, "the token is unknown or revoked"))
}

/// `process` tells the sessions of this server from those of others.
pub(crate) fn holder_of(
    token: &TokenRecord,
    config: &Config,
    process: &str,
) -> Result<Caller, Refusal> {
    let identity = identity_of(token, config).ok_or_else(|| {
        Refusal::new(Code::Unauthenticated, "wikic.toml does not list this token's principal")
    })?;
    Ok(Caller::remote(identity, &token.principal, format!("{}-{process}", token.id)))
}
