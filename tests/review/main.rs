//! Review, through the real binary: the modes, a person's decisions, and the pages.

#[path = "../support/mod.rs"]
mod support;

#[path = "../server/client.rs"]
#[allow(dead_code, reason = "the server's tests use the rest")]
mod client;

mod boundary;
mod bulk;
mod decisions;
mod entities;
mod hierarchy;
mod later_changes;
mod later_uses;
mod modes;
mod moved_notes;
mod pages;
mod presence;
mod records;
mod restructuring;
mod revert;

use serde_json::{Value, json};
use support::mcp::McpClient;
use support::{Run, Vault};

const NOW: &str = "2026-07-02T21:13:14Z";

const SCHEMA: &str = "
name: yard
version: 1.0.0
types:
  log: {}
  site: { traits: { named: true, max_depth: 3 } }
  order: { traits: { review: hold } }
relationships:
  PART_OF: { acyclic: true, role: hierarchy }
  USES: {}
";

/// The mem `yard` with a person's note, `config` for its wikic.toml, and then `more` files.
fn yard(config: &str, more: &str) -> Vault {
    Vault::new(&format!(
        "//- wikic.toml\nmems.yard.schemas = ['yard.yaml']\n{config}\n//- yard.yaml{SCHEMA}\
         //- crane.md\n# Crane\n\n## Load\nTwo tonnes.\n\n## Crew\nThree people.\n\n{more}"
    ))
}

fn agent(vault: &Vault) -> McpClient {
    McpClient::connect(vault.command(&["mcp"]).env("WIKIC_NOW", NOW))
}

#[track_caller]
fn create(agent: &mut McpClient, entity_type: &str, title: &str) -> Value {
    agent.call(
        "create",
        json!({"entity_type": entity_type, "title": title, "content": "As agreed."}),
    )
}

/// Gives the change that makes it.
#[track_caller]
fn site(agent: &mut McpClient, title: &str, parent: Option<&str>) -> String {
    let made =
        agent.call("create", json!({"entity_type": "site", "title": title, "parent": parent}));
    change_id(&made).into()
}

#[track_caller]
fn update(agent: &mut McpClient, id: &str, mut arguments: Value) -> Value {
    arguments["id"] = id.into();
    arguments["expected_hash"] = agent.call("entity", json!({"id": id}))["_hash"].take();
    agent.call("update", arguments)
}

#[track_caller]
fn change_id(answer: &Value) -> &str {
    answer["change_id"].as_str().unwrap()
}

fn status(agent: &mut McpClient, id: &str) -> Value {
    agent.call("entity", json!({"id": id}))["review"]["status"].take()
}

fn review(vault: &Vault, arguments: &[&str]) -> Run {
    Run::of(vault.command(&[&["review"], arguments].concat()).env("WIKIC_NOW", NOW))
}

/// On the clock of the other writes, since changes are ordered by time.
#[track_caller]
fn rename(vault: &Vault, old: &str, new: &str) {
    let run = Run::of(vault.command(&["rename", old, new]).env("WIKIC_NOW", NOW));
    assert_eq!(run.code, 0, "{run:?}");
}

/// The JSON of a review command that has to succeed.
#[track_caller]
fn decide(vault: &Vault, arguments: &[&str]) -> Value {
    let run = review(vault, &[arguments, &["--json"]].concat());
    assert_eq!(run.code, 0, "{run:?}");
    run.json()
}

/// The id of the newest change.
fn latest(vault: &Vault) -> String {
    decide(vault, &["list", "--all"])["changes"][0]["change_id"].as_str().unwrap().into()
}

/// The id of the change.
#[track_caller]
fn write_by(vault: &Vault, arguments: &[&str]) -> String {
    let run = Run::of(vault.command(arguments).env("WIKIC_NOW", NOW));
    assert_eq!(run.code, 0, "{run:?}");
    latest(vault)
}

/// The refusal of a review command, which has left every file as it was.
#[track_caller]
fn refused(vault: &Vault, arguments: &[&str], code: &str) -> Value {
    let kept = || {
        Vec::from_iter(
            vault.files().into_iter().filter(|it| it.0.ends_with(".md") || it.0.ends_with(".json")),
        )
    };
    let before = kept();
    let run = review(vault, &[arguments, &["--json"]].concat());
    assert_eq!((run.code, run.json()["code"].as_str()), (1, Some(code)), "{run:?}");
    assert_eq!(kept(), before);
    run.json()
}

/// The summaries of what waits.
fn inbox(vault: &Vault) -> Vec<String> {
    support::mcp::each(&decide(vault, &["list"])["changes"], "summary")
        .into_iter()
        .map(String::from)
        .collect()
}

/// `ID@HASH`, as the change is shown now.
fn shown(vault: &Vault, id: &str) -> String {
    format!("{id}@{}", decide(vault, &["show", id])["hash"].as_str().unwrap())
}
