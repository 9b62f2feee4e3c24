//! Files whose names differ so little that they could get one id.

#![cfg(target_os = "linux")]

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::Vault;
use crate::support::mcp::each;
use crate::{agent, update};

const TWINS: [&str; 11] = [
    "x.md",
    "x.MD",
    "x.Md",
    "X.md",
    "x.MD.md",
    " x.md",
    "x .md",
    "Y.md",
    "y.MD",
    "caf\u{e9}.md",
    "cafe\u{301}.md",
];

fn twins() -> Vault {
    let vault = Vault::new("//- other.md\n# Other\n");
    for (number, path) in TWINS.iter().enumerate() {
        vault.write(path, format!("# Twin {number}\n"));
    }
    vault
}

/// In the order of `TWINS`.
fn ids(vault: &Vault) -> [String; TWINS.len()] {
    let graph = vault.run(&["graph", "--format", "json"]).json();
    TWINS.map(|path| {
        let node = graph["nodes"].as_array().unwrap().iter().find(|it| it["path"] == path);
        node.unwrap()["id"].as_str().unwrap().to_owned()
    })
}

#[test]
fn each_has_its_own_id_and_reads_and_writes_reach_it_alone() {
    let vault = twins();
    let (ids, mut agent) = (ids(&vault), agent(&vault));
    assert_eq!(BTreeSet::from_iter(&ids).len(), TWINS.len(), "{ids:?}");
    assert_eq!([&*ids[0], &ids[2], &ids[8]], ["vault--x", "vault--x.Md", "vault--y"]);
    let found = agent.call("search", json!({"text": "twin", "limit": 20}));
    assert_eq!(
        BTreeSet::from_iter(each(&found["hits"], "id")),
        BTreeSet::from_iter(ids.iter().map(String::as_str))
    );
    for (id, path) in ids.iter().zip(TWINS) {
        assert_eq!(agent.call("entity", json!({"id": id}))["file_path"], path);
        let mut expected = vault.user_files();
        expected.get_mut(path).unwrap().extend(b"\n## Relationships\n- **USES**: [[other]]\n");
        let answer = agent.call("relate", json!({"from": id, "type": "USES", "to": "other"}));
        assert_eq!(vault.user_files(), expected, "{id}");
        assert_eq!(answer["id"], **id);
        let changes = agent.call("changes", json!({"id": id}));
        assert_eq!(changes["changes"][0]["entities"][0]["id"], **id);
    }
}

#[test]
fn an_edge_ends_at_the_twin_that_it_names() {
    let vault = twins();
    let mut agent = agent(&vault);
    // No link can have a space at either end.
    let ids = Vec::from_iter(ids(&vault).into_iter().filter(|id| !id.contains(' ')));
    for id in &ids {
        agent.call("relate", json!({"from": "vault--other", "type": "USES", "to": id}));
    }
    let other = agent.call("entity", json!({"id": "vault--other"}));
    assert_eq!(each(&other["relationships"], "to"), ids);
}

#[test]
fn a_longer_id_outlasts_the_twin_and_a_lone_file_needs_none() {
    let vault = Vault::new("//- x.MD\n# Old\n");
    assert_eq!(update(&vault, "vault--x.MD", json!({"content": "new"}))["id"], "vault--x");
    assert_eq!(vault.findings(&[]), [""; 0]);
}

#[test]
fn a_private_note_and_a_shared_one_in_a_folder_of_its_owner() {
    let vault = Vault::new("//- ~local/x.md\n# Shared\n");
    let mut agent = agent(&vault);
    agent.call("create", json!({"title": "X", "visibility": "private"}));
    let found = agent.call("search", json!({}));
    for hit in found["hits"].as_array().unwrap() {
        assert_eq!(agent.call("entity", json!({"id": hit["id"]}))["title"], hit["title"]);
    }
    assert_eq!(found["_total"], 2);
    assert_eq!(agent.call("entity", json!({"id": "vault--~local/x"}))["title"], "Shared");
}

#[test]
fn check_names_the_clash_and_a_rename_ends_it() {
    let vault = Vault::new("//- x.md\n//- x.MD\n//- a.md\n[[x]] [[x.MD]]");
    assert_eq!(vault.findings(&[]), ["x.MD:1:1 name-clash", "x.md:1:1 name-clash"]);
    assert_eq!(vault.run(&["rename", "x.MD", "old.md"]).code, 0);
    assert_eq!(vault.read("a.md"), "[[x]] [[old.md]]");
    assert_eq!(vault.findings(&[]), [""; 0]);
}
