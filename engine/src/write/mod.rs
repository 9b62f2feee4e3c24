//! The one path by which anything is written to a workspace.

mod commands;
mod commit;
mod faults;
mod grants;
mod hidden_files;
mod pipeline;
mod places;
mod records;
mod request;
pub mod secrets;
mod settings;
mod validation;

pub use commands::Renamed;
pub use faults::type_guidance;
pub(crate) use request::Authority;
pub use request::{Receipt, Request};

pub use crate::warning::Warning;
