//! Search by meaning: the vectors of each entity's passages, kept current and searched.
//!
//! The model never runs on a passage while the workspace is locked against another thread. Texts are
//! copied out under the lock, a few at a time, and embedded after it.

mod backlog;
mod indexing;
mod opening;
mod passages;
mod search;
mod upkeep;

pub use indexing::EmbeddingSummary;
pub(crate) use indexing::{embed_all, forget_unused};
pub use passages::nearest_passage;
pub use search::MeaningStatus;
pub(crate) use search::{Sought, nearest, prepare};
pub(crate) use upkeep::start_worker;
