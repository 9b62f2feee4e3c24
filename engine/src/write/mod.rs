//! The one path by which anything is written to a workspace.

mod commands;
mod commit;
mod faults;
mod grants;
mod pipeline;
mod places;
mod records;
mod request;
pub mod secrets;
mod validation;

pub use faults::type_guidance;
pub(crate) use request::Authority;
pub use request::{Receipt, Request, Warning};
