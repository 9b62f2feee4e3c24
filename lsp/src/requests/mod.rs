//! The standard requests. Each converts its parameters, calls `ide`, and converts the answer.
//!
//! A file that is in no workspace, or no longer exists, gets an empty answer and never an error.

mod actions;
mod capabilities;
mod commands;
mod completion;
mod navigation;
mod rename;
mod structure;

pub(crate) use actions::code_actions;
pub(crate) use capabilities::initialize;
pub(crate) use commands::execute;
pub(crate) use completion::{completion, resolve_completion};
pub(crate) use navigation::{code_lenses, definition, document_links, hover, references};
pub(crate) use rename::{prepare_rename, rename, will_rename_files};
pub(crate) use structure::{document_symbols, semantic_tokens, workspace_symbols};
