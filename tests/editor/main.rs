//! `wikic lsp` as an editor sees it.

#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod client;
mod diagnostics;
mod editing;
mod extension;
mod moving;
mod new_notes;
mod outside_edits;
mod reading;
mod review;
