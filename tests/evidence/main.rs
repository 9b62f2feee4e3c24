//! Sources, quoted rules, cited answers and readiness, through the real binary.

#[path = "../support/mod.rs"]
mod support;

#[path = "../server/client.rs"]
#[allow(dead_code, reason = "the server's tests use the rest")]
mod client;

mod ask;
mod bundles;
mod formats;
mod import;
mod ingest;
mod privacy;
mod readiness;
mod rules;

use serde_json::{Value, json};
use support::mcp::McpClient;
use support::{Run, Vault};

const NOW: &str = "2026-07-02T09:00:00Z";
const CONFIG: &str = "//- wikic.toml\nmems.m.schemas = ['memory']\n";
/// Rules are adopted without a person, where nothing speaks against it.
const AUTO: &str = "//- wikic.toml
mems.m.schemas = ['memory']
review.policy = [{ type = 'rule', mode = 'auto' }]
";
const TERMS: &str = "supplier invoices are paid within 30 days";

fn agent(vault: &Vault) -> McpClient {
    agent_at(vault, NOW, &[])
}

fn agent_at(vault: &Vault, now: &str, flags: &[&str]) -> McpClient {
    McpClient::connect(vault.command(&[&["mcp"], flags].concat()).env("WIKIC_NOW", now))
}

fn mail(from: &str, body: &str) -> String {
    format!(
        "From: {from}\r\nTo: office@acme.test\r\nSubject: Terms\r\n\
         Date: Wed, 1 Jul 2026 10:00:00 +0200\r\n\r\n{body}\r\n"
    )
}

/// Imports files from a folder beside the workspace.
fn run_import(vault: &Vault, files: &[(&str, &[u8])], flags: &[&str]) -> Run {
    let paths = Vec::from_iter(files.iter().map(|(name, _)| format!("../in/{name}")));
    paths.iter().zip(files).for_each(|(path, (_, bytes))| vault.write(path, bytes));
    Run::of(vault.command(&[&["import"], flags].concat()).args(&paths).env("WIKIC_NOW", NOW))
}

/// The id of the source that one file gives.
#[track_caller]
fn import(vault: &Vault, name: &str, bytes: impl AsRef<[u8]>) -> String {
    let run = run_import(vault, &[(name, bytes.as_ref())], &["--format", "json"]);
    assert_eq!(run.code, 0, "{run:?}");
    text(&run.json()["files"][0]["sources"][0]["id"])
}

fn rule(title: &str, statement: &str, source: &str, quote: &str) -> Value {
    let evidence = json!({"source": source, "quote": quote});
    json!({"entity_type": "rule", "title": title, "sections": {"statement": statement}, "evidence": evidence})
}

fn with(mut arguments: Value, more: Value) -> Value {
    arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    arguments
}

/// A rule as a person would write it, with the source that `HANDBOOK` holds.
fn written_rule(path: &str, fields: &str, statement: &str) -> String {
    format!(
        "//- {path}.md\n---\ntype: rule\nquote: as the handbook has it\nsource: '[[handbook]]'\n{fields}\n---\n\
         ## Statement\n{statement}\n"
    )
}

const HANDBOOK: &str =
    "//- handbook.md\n---\ntype: source\n---\nThe giraffe, as the handbook has it.\n";

#[track_caller]
fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("not text: {value}")).into()
}

fn file_of(id: &str) -> String {
    format!("{}.md", id.strip_prefix("m--").unwrap())
}
