//! The `wikic/…` messages behind the VS Code extension's views.
//! Their other half is vscode-ext/src/server/protocol.ts.

mod backlinks;
mod entities;
mod graph;
mod params;
mod preview;
mod review;
mod similar;

pub(crate) use backlinks::{backlinks, mentions};
pub(crate) use entities::{entities, new_entity, search, types};
pub(crate) use graph::graph;
pub(crate) use preview::{preview, query};
pub(crate) use review::{DECIDE_COMMAND, change, execute, inbox, review_lenses};
pub(crate) use similar::similar;
