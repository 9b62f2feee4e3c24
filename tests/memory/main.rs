//! Memory from one conversation to the next, through the real server.

#[path = "../support/mod.rs"]
mod support;

mod checkpoints;
mod context;
mod conversations;
mod crossings;
mod playbook;
mod remembering;
mod scopes;
mod setup;
mod similar;
mod superseding;

use serde_json::{Value, json};
use support::Vault;
use support::mcp::McpClient;

const CONFIG: &str = "//- wikic.toml\nmems.m.schemas = ['memory@1.0.0', 'dev@1.0.0']\n";

fn workspace(more: &str) -> Vault {
    Vault::new(&format!("{CONFIG}{more}"))
}

/// A server whose clock stands at noon on this day of March 2026.
fn agent_on(vault: &Vault, day: u8) -> McpClient {
    principal_on(vault, day, &[])
}

fn principal_on(vault: &Vault, day: u8, flags: &[&str]) -> McpClient {
    let mut command = vault.command(&[&["mcp"], flags].concat());
    McpClient::connect(command.env("WIKIC_NOW", format!("2026-03-{day:02}T12:00:00Z")))
}

/// Its draft key is its type.
fn memory(type_name: &str, title: &str, content: &str) -> Value {
    json!({"draft_key": type_name, "type": type_name, "title": title, "content": content})
}

fn edge(from: &str, rel_type: &str, to: &str) -> Value {
    json!({"from": from, "type": rel_type, "to": to})
}

/// Gives the new entity's id.
#[track_caller]
fn remember(agent: &mut McpClient, memory: Value, edges: &[Value]) -> String {
    let ack = agent.call("remember", json!({"memories": [memory], "edges": edges}));
    ack["created"][0]["id"].as_str().unwrap().into()
}

fn checkpoint(title: &str, scope: &str) -> Value {
    json!({
        "title": title,
        "scope": scope,
        "intent": "Ship the importer.",
        "established": ["The parser works", "Dates are UTC"],
        "pursuing": "Retries, then logging.",
        "open_questions": [],
    })
}

fn with(mut arguments: Value, key: &str, value: impl Into<Value>) -> Value {
    arguments[key] = value.into();
    arguments
}
