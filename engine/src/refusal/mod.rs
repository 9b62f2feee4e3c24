//! The one form in which a request is turned down, on every surface.

mod codes;
mod common;
mod details;
mod storage;

pub use codes::Code;
pub(crate) use common::hidden_obstacle;
pub use common::{invalid_arguments, unknown_types};
pub(crate) use details::MAX_FAULTS;
pub use details::{Collision, Detail, Fault, FoundCredential, Refusal, merged};
pub(crate) use storage::write_failed;
