//! Agents propose, and people decide. This crate holds the deciding.
//!
//! `wikic-mcp` does not depend on it, so no tool has a path to a decision.

mod decisions;
mod diff;
mod filter;
mod item;
mod selection;
mod three_way;
pub mod web;

pub use decisions::{
    Decision, DecisionOptions, Obstacle, Outcome, Presence, PrivateSource, Target, decide,
    editable_text,
};
pub use diff::{DiffLine, FileDiff, LineKind};
pub use filter::{Filter, Kind};
pub use item::{Detail, Group, Item, ItemEntity, inbox, inbox_matching};
pub use selection::{BulkAction, Matches, Selection};
pub use three_way::merge_edit;
