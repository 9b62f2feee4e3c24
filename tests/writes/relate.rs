use serde_json::{Value, json};

use crate::support::Vault;
use crate::support::mcp::each;
use crate::{CONCEPTS, agent, refused};

fn edge(from: &str, rel_type: &str, to: &str) -> Value {
    json!({"from": from, "type": rel_type, "to": to})
}

#[test]
fn adds_a_row_once_and_takes_it_away_again() {
    let vault = Vault::new(CONCEPTS);
    let mut agent = agent(&vault);
    let mut arguments = edge("my-graph--idempotency", "uses", "my-graph--retry");
    let answer = agent.call("relate", arguments.clone());
    assert_eq!(
        vault.read("idempotency.md"),
        "# Idempotency\n\n## Relationships\n- **USES**: [[retry]]\n"
    );
    let keys = ["from", "to", "rel_type", "source"];
    assert_eq!(
        keys.map(|key| answer[key].as_str().unwrap()),
        ["my-graph--idempotency", "my-graph--retry", "USES", "explicit"]
    );
    assert_eq!(agent.call("entity", json!({"id": "idempotency"}))["_hash"], answer["_hash"]);
    assert_eq!(agent.call("relate", arguments.clone())["change_id"], Value::Null);

    arguments["remove"] = true.into();
    assert_eq!(agent.call("relate", arguments)["effect"], "removed");
    assert_eq!(vault.read("idempotency.md"), "# Idempotency\n");
}

#[test]
fn a_description_can_be_given_and_changed() {
    let vault = Vault::new("//- a.md\n## Relationships\n- **USES**: [[b]] <!-- mine -->\n//- b.md");
    for description in ["first", "second"] {
        agent(&vault).call("relate", json!({"from": "vault--a", "type": "USES", "to": "vault--b", "description": description}));
        assert_eq!(
            vault.read("a.md"),
            format!("## Relationships\n- **USES**: [[b]] — {description} <!-- mine -->")
        );
    }
}

#[test]
fn each_refusal_says_what_would_work() {
    let vault = Vault::new(CONCEPTS);
    let (retry, other) = ("my-graph--retry", "my-graph--idempotency");
    let details = refused(&vault, "relate", edge(retry, "NEEDS", other), "INVALID_REL_TYPE");
    let allowed = each(&details["allowed"], "name");
    assert!(
        allowed.contains(&"REQUIRES")
            && !allowed.contains(&"REFERENCES")
            && each(&details["allowed"], "when_to_use").iter().all(|it| !it.is_empty())
    );
    refused(
        &vault,
        "relate",
        edge(retry, "REFERENCES", other),
        "RELATION_MANUAL_AUTHORING_FORBIDDEN",
    );
    assert_eq!(
        refused(&vault, "relate", edge(retry, "USES", "my-graph--idempotancy"), "ENTITY_NOT_FOUND")
            ["suggestions"],
        json!([other])
    );
    refused(
        &vault,
        "relate",
        json!({"from": retry, "type": "REFERENCES", "to": other, "remove": true}),
        "INVALID_ARGUMENTS",
    );
    assert_eq!(
        refused(&vault, "relate", json!({"from": retry}), "INVALID_ARGUMENTS")["fault_count"],
        2
    );

    agent(&vault).call("relate", edge(retry, "PART_OF", other));
    assert_eq!(
        refused(&vault, "relate", edge(other, "PART_OF", retry), "CYCLE")["path"],
        json!([other, retry, other])
    );
}

#[test]
fn endpoints_computed_kinds_and_mems_are_enforced() {
    let vault = Vault::new(
        "//- wikic.toml\nmems.d = { path = 'd', schemas = ['dev@1.0.0'] }\nmems.e = { path = 'e', links_to = ['d'] }\n//- d/f.md\n---\ntype: fix\n---\n//- d/t.md\n---\ntype: technology\n---\n//- e/n.md",
    );
    assert_eq!(
        refused(&vault, "relate", edge("d--f", "FIXES", "d--t"), "INVALID_TYPE_TRIPLE")["allowed_targets"],
        json!(["error", "problem"])
    );
    refused(&vault, "relate", edge("d--f", "SIMILAR_TO", "d--t"), "COMPUTED_KIND_REJECTED");
    refused(&vault, "relate", edge("d--f", "RELATED_TO", "e--n"), "CROSS_MEM_LINK_NOT_ALLOWED");
    agent(&vault).call("relate", edge("e--n", "ABOUT", "d--t"));
    assert!(vault.read("e/n.md").contains("[[d:t]]"));
}

#[test]
fn a_batch_is_written_whole_or_not_at_all() {
    let vault = Vault::new(CONCEPTS);
    let (retry, other) = ("my-graph--retry", "my-graph--idempotency");
    let good =
        [edge(retry, "USES", other), edge(other, "USES", retry), edge(retry, "REQUIRES", other)];
    let bad = [edge("my-graph--gone", "USES", retry), edge(retry, "NEEDS", other)];
    let details = refused(
        &vault,
        "relate",
        json!({"relations": ([&good[..], &bad].concat())}),
        "ENTITY_NOT_FOUND",
    );
    assert_eq!(each(&details["refusals"], "code"), ["ENTITY_NOT_FOUND", "INVALID_REL_TYPE"]);

    let mut agent = agent(&vault);
    let answer = agent.call("relate", json!({"relations": good}));
    let hashes =
        [retry, other, retry].map(|id| agent.call("entity", json!({"id": id}))["_hash"].take());
    assert_eq!(
        each(&answer["relations"], "_hash"),
        hashes.each_ref().map(|it| it.as_str().unwrap())
    );
    assert_eq!(agent.call("changes", json!({}))["_total"], 1);
}
