//! The MCP server: MCP to engine calls and back. The only crate that knows rmcp.

mod blocking;
mod http;
mod log_fields;
mod repair;
mod server;
mod stdio;
mod to_proto;
mod tool_changes;

pub use http::{HttpOptions, serve_http};
pub use stdio::serve_stdio;
