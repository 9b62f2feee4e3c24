//! A workspace on disk, and everything that the command line and the servers do with it.

pub mod access;
pub mod approval;
mod caller;
pub mod changes;
pub mod check;
pub mod clock;
pub mod communities;
pub mod desk;
mod engine;
mod evidence;
mod git;
mod hash;
pub mod import;
pub mod init;
mod likeness;
pub mod oversized;
pub mod progress;
pub mod prompts;
pub mod refusal;
mod replace;
mod search;
mod state;
mod text_search;
pub mod tools;
mod view;
pub mod workspace;
mod write;

pub use caller::Caller;
pub use engine::{Engine, EngineOptions};
pub use search::IndexSummary;
pub use state::Layout;
pub use text_search::{TextHit, TextSearch};
pub use view::Waiting;
pub use write::{Receipt, Warning};
