//! The MCP server: MCP to engine calls and back. The only crate that knows rmcp.

mod server;
mod stdio;
mod to_proto;

pub use stdio::serve_stdio;
