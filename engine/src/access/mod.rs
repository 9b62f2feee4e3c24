//! Who is calling, and what they may do.

mod caller;
mod rules;
mod tokens;

pub use caller::Caller;
pub(crate) use rules::{Access, Filing, Identity};
pub use tokens::{create_token, is_usable, revoke_tokens};
pub(crate) use tokens::{find_token, holder_of};
