//! Agents build a hierarchy of named entities, through the real server.

#[path = "../support/mod.rs"]
mod support;

mod browsing;
mod building;
mod dialogue;
mod moving;
mod prompts;
mod resolving;

use serde_json::{Value, json};
use support::Vault;
use support::mcp::{McpClient, each};

const CONFIG: &str = "//- wikic.toml\nmems.org.schemas = ['org@1.0.0']\n";

/// Each line of `outline` is a department, indented by one space a level.
fn organisation(outline: &str) -> Vault {
    let vault = Vault::new(CONFIG);
    let mut above: Vec<String> = Vec::new();
    for line in outline.lines() {
        let name = line.trim_start();
        above.truncate(line.len() - name.len());
        let file = name.to_lowercase().replace(' ', "-");
        vault.write(&format!("{file}.md"), department(name, above.last().map(String::as_str)));
        above.push(file);
    }
    vault
}

fn department(name: &str, parent: Option<&str>) -> String {
    let row = parent.map(|it| format!("\n## Relationships\n- **PART_OF**: [[{it}]]\n"));
    format!("---\ntype: department\n---\n# {name}\n{}", row.unwrap_or_default())
}

fn new(title: &str, parent: Option<&str>) -> Value {
    json!({"entity_type": "department", "title": title, "parent": parent})
}

fn with(mut arguments: Value, more: Value) -> Value {
    arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    arguments
}

#[track_caller]
fn names(path: &Value) -> String {
    each(path, "name").join(" > ")
}

/// Each candidate as `name: match`.
#[track_caller]
fn resolved(agent: &mut McpClient, name: &str) -> Vec<String> {
    let answer = agent.call("resolve", json!({"q": name}));
    let [names, matches] = ["name", "match"].map(|key| each(&answer["candidates"], key));
    names.iter().zip(matches).map(|(name, kind)| format!("{name}: {kind}")).collect()
}
