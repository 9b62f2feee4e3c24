//! Who is calling, and what they may do.

mod caller;
mod rules;
mod tokens;

pub(crate) use caller::credits_person;
pub use caller::{Caller, credit_for_person};
pub(crate) use rules::{Access, Filing};
pub use tokens::{create_token, is_usable, revoke_tokens};
pub(crate) use tokens::{find_token, holder_of};
