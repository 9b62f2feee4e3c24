//! The agents' tools, through the real MCP server.

#[path = "../support/mod.rs"]
mod support;

mod brief_hits;
mod clients;
mod command_line;
mod entity;
mod long_lines;
mod orientation;
mod protocol;
mod query;
mod search;
mod untrusted;
mod walkthrough;

use support::mcp::ToolResult;

const DEFAULT_SCHEMA: &str =
    "//- wikic.toml\n[mems.m]\npath = \".\"\nschemas = [\"default@1.0.0\"]\n";

/// The structured answer, once both forms are seen to keep to the budget.
#[track_caller]
fn within(budget: usize, result: ToolResult) -> serde_json::Value {
    assert!(!result.is_error, "{}", result.text);
    for form in [&result.text, &result.structured.to_string()] {
        assert!(form.len() <= budget * 4, "over {budget} tokens: {form}");
    }
    result.structured
}
