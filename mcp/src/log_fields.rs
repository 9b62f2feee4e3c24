//! What the handlers learn about a request, for its log line.

use std::sync::OnceLock;

use wikic_engine::refusal::Code;

#[derive(Default)]
pub(crate) struct LogFields {
    pub(crate) principal: OnceLock<String>,
    pub(crate) tool: OnceLock<&'static str>,
    /// The code of a refusal that is sent with status 200, as in MCP.
    pub(crate) code: OnceLock<Code>,
}
