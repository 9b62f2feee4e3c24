//! Agents propose, and people decide. This crate holds the deciding.
//!
//! `wikic-mcp` does not depend on it, so no tool has a path to a decision.

mod decisions;
mod diff;
mod item;
mod three_way;
pub mod web;

pub use decisions::{
    Decision, DecisionOptions, Outcome, PrivateSource, Target, decide, editable_text,
};
pub use diff::{DiffLine, FileDiff, LineKind};
pub use item::{Detail, Group, Item, ItemEntity, inbox};
