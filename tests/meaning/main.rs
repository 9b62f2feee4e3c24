//! Search by meaning, through the real binary, with a model that the tests make.

#[path = "../support/mod.rs"]
mod support;

mod downloading;
mod searching;
mod tiny_model;
mod upkeep;

use serde_json::{Value, json};
use support::Vault;

const NOTES: &str = "//- garage.md
# Garage
The automobile needs new tyres.
//- kitchen.md
# Kitchen
The oven is new.

## Pantry
A loaf keeps for a week.
//- harbour.md
# Harbour
The vessel E4711 lies at the quay.
";

/// A workspace whose model lies in a folder beside it. `config` goes at the top of `wikic.toml`.
fn vault(config: &str, notes: &str) -> Vault {
    let search = "[search]\nsemantic = true\nmodel = '../model'\n";
    let vault = Vault::new(&format!("//- wikic.toml\n{config}\n{search}{notes}"));
    for (name, bytes) in tiny_model::files(0) {
        vault.write(&format!("../model/{name}"), bytes);
    }
    vault
}

/// The last line that `wikic index` prints.
#[track_caller]
fn index(vault: &Vault) -> String {
    let run = vault.run(&["index"]);
    assert_eq!(run.code, 0, "{run:?}");
    run.stdout.lines().last().unwrap().into()
}

fn search(vault: &Vault, text: &str) -> Value {
    vault.run(&["call", "search", &json!({"text": text}).to_string()]).json()
}

fn paths(answer: &Value) -> Vec<&str> {
    support::mcp::each(&answer["hits"], "file_path")
}
