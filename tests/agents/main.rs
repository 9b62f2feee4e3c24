//! The agents' tools, through the real MCP server.

#[path = "../support/mod.rs"]
mod support;

mod protocol;
