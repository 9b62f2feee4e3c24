//! The `wikic/…` messages behind the VS Code extension's views.
//! Their other half is vscode-ext/src/server/protocol.ts.

mod backlinks;
mod entities;
mod gist;
mod graph;
mod new_notes;
mod params;
mod preview;
mod review;
mod similar;

pub(crate) use backlinks::{backlinks, mentions};
pub(crate) use entities::{entities, search, types};
pub(crate) use graph::graph;
pub(crate) use new_notes::{daily_note, follow, missing_links, new_entity, templates};
pub(crate) use preview::{preview, query};
pub(crate) use review::{DECIDE_COMMAND, change, decide, inbox, review_lenses};
pub(crate) use similar::similar;
