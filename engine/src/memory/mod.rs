//! What is kept from one conversation to the next, and whether it still stands.

mod checkpoints;
mod kinds;
mod similar;
mod supersession;
#[cfg(test)]
mod tests;

pub(crate) use checkpoints::require_none_overdue;
pub use checkpoints::{CheckpointSummary, checkpoint_summary, is_blocked_by, naming_checkpoints};
pub use kinds::{Kind, checkpoints_over, current, due_date, has_checkpoint_types, keeps_memories};
pub use similar::{Similar, Suggestion, all_edges_from, prepare_similar, similar_to};
pub use supersession::{Confidence, all_successors, confidence, predecessors, supersession};
