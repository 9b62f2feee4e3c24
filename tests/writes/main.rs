//! Writes, through the real binary: the tools, the pipeline behind them, and `wikic rename`.

#[path = "../support/mod.rs"]
mod support;

mod create;
mod credentials;
#[cfg(target_os = "linux")]
mod disks;
mod edits;
mod headings;
mod history;
mod many_parts;
mod merging;
mod odd_notes;
mod properties;
#[cfg(debug_assertions)]
mod recovery;
mod refactoring;
mod relate;
mod rename;
mod rename_settings;
mod rename_sites;
mod safety;
#[cfg(target_os = "linux")]
mod saves;
mod stopping;
mod twins;
mod update;
mod vault_style;

use serde_json::{Value, json};
use support::Vault;
use support::mcp::McpClient;

const NOW: &str = "2026-07-02T21:13:14Z";

const CONCEPTS: &str = "//- wikic.toml
mems.my-graph.schemas = ['default@1.0.0']
//- retry.md
---
type: concept # a person's comment
last_modified: 2026-01-01T00:00:00Z
mine: 007
---
# Retry

## Definition
Sending again.

## Explanation
Needs [[idempotency]].

//- idempotency.md
# Idempotency
";

/// A server whose clock stands at `NOW`.
fn agent(vault: &Vault) -> McpClient {
    McpClient::connect(vault.command(&["mcp"]).env("WIKIC_NOW", NOW))
}

/// `arguments` with the entity's id and present hash.
fn fresh(agent: &mut McpClient, id: &str, mut arguments: Value) -> Value {
    arguments["id"] = id.into();
    arguments["expected_hash"] = agent.call("entity", json!({"id": id}))["_hash"].take();
    arguments
}

/// The details of a refusal that has left every file of the user as it was, and recorded nothing.
#[track_caller]
fn refused(vault: &Vault, tool: &str, arguments: Value, code: &str) -> Value {
    let kept = || {
        let mut files = vault.files();
        files
            .retain(|path, _| ![".wikic/local/lock", ".wikic/.gitignore"].contains(&path.as_str()));
        files
    };
    let before = kept();
    let details = agent(vault).refused(tool, arguments, code);
    assert_eq!(kept(), before);
    details
}

#[track_caller]
fn update(vault: &Vault, id: &str, arguments: Value) -> Value {
    let mut agent = agent(vault);
    let arguments = fresh(&mut agent, id, arguments);
    agent.call("update", arguments)
}

#[track_caller]
fn update_refused(vault: &Vault, id: &str, arguments: Value, code: &str) -> Value {
    refused(vault, "update", fresh(&mut agent(vault), id, arguments), code)
}
