//! Who is calling, and on what terms.

use std::hash::{BuildHasher, RandomState};

/// One client of the engine. Every read is filtered for it, and every write is credited to it.
#[derive(Debug, Clone)]
pub struct Caller {
    /// The program, as `name/version`.
    pub client: String,
    /// Stamps the writes that name no session of their own.
    pub session: String,
    pub is_read_only: bool,
    /// Stands before the name of every tool.
    pub tool_prefix: String,
}

impl Caller {
    /// A caller on this machine with a new session, who is offered every tool.
    pub fn local(client: impl Into<String>) -> Caller {
        let session = format!("{:016x}", RandomState::new().hash_one(std::process::id()));
        Caller { client: client.into(), session, is_read_only: false, tool_prefix: String::new() }
    }

    /// The name by which this caller knows a tool.
    pub fn tool_name(&self, name: &str) -> String {
        format!("{}{name}", self.tool_prefix)
    }
}
