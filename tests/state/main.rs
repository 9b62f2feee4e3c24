//! Local and shared state, through the real binary and real git.

#[path = "../support/mod.rs"]
mod support;

mod clones;
mod keeping;
mod leaks;
mod migration;
#[cfg(unix)]
mod moves;
mod purge;
mod size;

use serde_json::{Value, json};
use support::Vault;
use support::mcp::each;

/// A word that must never reach git.
const MARKER: &str = "quokkamarker";
const HOLDING: &str = "//- wikic.toml\nreview.policy = [{ scope = 'vault/held', mode = 'hold' }]\n";

fn repository(fixture: &str) -> Vault {
    let vault = Vault::new(fixture);
    vault.git_init();
    vault
}

fn clone_of(origin: &Vault, options: &[&str]) -> Vault {
    let clone = Vault::new("");
    let settings = ["-c", "user.name=t", "-c", "user.email=t@example.org"];
    let arguments = [&["clone"], &settings[..], options, &[origin.root.to_str().unwrap(), "."]];
    assert_eq!(clone.try_git(&arguments.concat()).code, 0);
    clone
}

#[track_caller]
fn succeed(vault: &Vault, arguments: &[&str]) -> String {
    let run = vault.run(arguments);
    assert_eq!(run.code, 0, "{run:?}");
    run.stdout
}

#[track_caller]
fn call(vault: &Vault, tool: &str, arguments: Value) -> Value {
    serde_json::from_str(&succeed(vault, &["call", tool, &arguments.to_string()])).unwrap()
}

/// Gives the id of the change.
#[track_caller]
fn write(vault: &Vault, tool: &str, mut arguments: Value) -> String {
    if let Some(id) = arguments.get("id") {
        let mut entity = call(vault, "entity", json!({"id": id}));
        arguments["id"] = entity["id"].take();
        arguments["expected_hash"] = entity["_hash"].take();
    }
    call(vault, tool, arguments)["change_id"].as_str().unwrap().into()
}

#[track_caller]
fn append(vault: &Vault, id: &str, text: &str) -> String {
    write(vault, "update", json!({"id": id, "append_sections": {"content": text}}))
}

#[track_caller]
fn review(vault: &Vault, arguments: &[&str]) -> Value {
    serde_json::from_str(&succeed(vault, &[&["review", "--json"], arguments].concat())).unwrap()
}

/// The ids of what waits.
fn inbox(vault: &Vault) -> Vec<String> {
    let listing = review(vault, &["list"]);
    assert_eq!(listing["unreadable"], json!([]));
    each(&listing["changes"], "change_id").into_iter().map(String::from).collect()
}

fn passes_the_gate(vault: &Vault) -> bool {
    !vault.findings(&["--deny", "unconfirmed"]).iter().any(|it| it.ends_with("unconfirmed"))
}

/// Every object of the repository, reachable or not.
fn all_in_git(vault: &Vault) -> String {
    let mut git = std::process::Command::new("git");
    git.current_dir(&vault.root).args(["cat-file", "--batch-all-objects", "--batch"]);
    String::from_utf8_lossy(&git.output().unwrap().stdout).into_owned()
}

/// The workspace paths of the files, wikic's own included, that hold a word.
fn holders_of(vault: &Vault, word: &str) -> Vec<String> {
    let holds = |bytes: &[u8]| String::from_utf8_lossy(bytes).contains(word);
    vault.files().into_iter().filter(|it| holds(&it.1)).map(|it| it.0).collect()
}
