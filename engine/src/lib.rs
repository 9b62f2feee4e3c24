//! A workspace as each caller may see and change it.
//!
//! A [`view::View`] applies the grants. The features are functions of a view, and a write is a
//! [`plan::Plan`] that goes through [`write`]. An [`Engine`] holds what they share.

pub mod access;
pub mod approval;
mod editor;
mod engine;
pub mod evidence;
pub mod field_shapes;
pub mod findings;
#[cfg(test)]
mod fixture;
pub mod hierarchy;
pub mod history;
pub mod import;
pub mod memory;
pub mod naming;
pub mod oversized;
pub mod plan;
pub mod query;
pub mod refactoring;
pub mod refusal;
pub mod removal;
pub mod retrieval;
pub mod review;
mod tool_context;
pub mod view;
mod warning;
pub mod write;

pub use editor::EditorEngine;
pub use engine::{Engine, EngineOptions};
pub use review::TextHit;
pub use tool_context::ToolContext;
