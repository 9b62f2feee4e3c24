//! Text in, facts out. This crate does no I/O, reads no clock and is not async.
//!
//! Start at [`Project`], which holds the files, and [`Snapshot`], which answers questions.

mod cache;
pub mod config;
mod content;
mod db;
pub mod edit;
mod file_data;
pub mod flavor;
pub mod graph;
pub mod ide;
mod ids;
mod name_table;
pub mod new_notes;
pub mod paths;
mod project;
pub mod provenance;
pub mod query;
pub mod refactor;
pub mod rename;
pub mod render;
pub mod resolve;
pub mod rules;
pub mod schema;
mod suppress;
pub mod syntax;
pub mod text;
mod verbatim;

#[cfg(test)]
mod fixture;

pub use cache::{Cache, CacheParts, ReadPart, Stamp};
pub use content::{Content, MAX_FILE_BYTES};
pub use db::FileId;
pub use file_data::{FileData, Summary};
pub use ids::{EntityId, Scope};
pub use project::{
    Disk, IdForm, Metadata, Project, SchemaFinding, Settings, SettingsFile, Snapshot,
};
pub use verbatim::raw_text_span;
