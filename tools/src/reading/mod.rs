//! The tools that read.

pub mod ask;
pub(crate) mod changes;
pub(crate) mod check;
pub(crate) mod context;
pub mod entity;
pub(crate) mod graph;
mod metadata;
pub(crate) mod overview;
pub(crate) mod query;
pub(crate) mod readiness;
pub(crate) mod resolve;
pub(crate) mod schema;
pub mod search;
