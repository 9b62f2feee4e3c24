use std::path::Path;

use serde_json::{Value, json};

use crate::support::Vault;
use crate::support::mcp::{McpClient, each};
use crate::{agent_on, edge, memory, remember, workspace};

const TEXT: &str = "The staging cluster accepts deploys from the release branch on weekdays.";

fn computed(agent: &mut McpClient, id: &str) -> Vec<String> {
    let edges = agent.call("entity", json!({"id": id}))["relationships"].take();
    let edges = edges.as_array().unwrap().iter().filter(|it| it["source"] == "computed");
    edges.map(|it| format!("{} {}", it["rel_type"], it["to"]).replace('"', "")).collect()
}

#[test]
fn near_duplicates_are_named_with_a_suggestion_and_never_block() {
    let vault = workspace("");
    let mut agent = agent_on(&vault, 1);
    let old = remember(&mut agent, memory("solution", "Staging deploys", TEXT), &[]);
    let mut advice = |type_name: &str, content: &str| {
        let batch = json!({"memories": [memory(type_name, "Deploys to staging", content)], "dry_run": true});
        each(&agent.call("remember", batch)["similar_to"], "suggestion").join(" ")
    };
    let changed = TEXT.replace("weekdays", "Mondays");
    assert_eq!(advice("fix", &TEXT.to_uppercase()), "duplicate");
    assert_eq!(advice("solution", &TEXT.replace("accepts", "does not accept")), "contradicts");
    assert_eq!(advice("solution", &TEXT.replace("accepts", "doesn't accept")), "contradicts");
    assert_eq!(advice("solution", &changed), "replaces");
    assert_eq!(advice("command", &changed), "distinct");
    assert_eq!(advice("solution", "Invoices are numbered by year, and printed in duplicate."), "");

    let acks = Vec::from_iter((1..=5).map(|number| {
        agent.call(
            "remember",
            json!({"memories": [memory("solution", &format!("Copy {number}"), TEXT)]}),
        )
    }));
    assert_eq!(each(&acks[0]["similar_to"], "id"), [old]);
    assert_eq!(each(&acks[4]["similar_to"], "draft_key"), ["solution"; 3]);
}

#[test]
fn similar_to_edges_are_computed_and_different_from_silences_a_pair() {
    let vault = workspace("");
    let mut agent = agent_on(&vault, 1);
    let one = remember(&mut agent, memory("solution", "One", TEXT), &[]);
    let two = remember(&mut agent, memory("solution", "Two", TEXT), &[]);
    assert_eq!(computed(&mut agent, &one), ["SIMILAR_TO m--two"]);
    assert_eq!(computed(&mut agent, &two), ["SIMILAR_TO m--one"]);
    assert!(!(vault.read("one.md") + &vault.read("two.md")).contains("SIMILAR_TO"));
    agent.refused("relate", edge(&one, "SIMILAR_TO", &two), "COMPUTED_KIND_REJECTED");

    agent.call("relate", edge(&one, "DIFFERENT_FROM", &two));
    assert!(computed(&mut agent, &one).is_empty() && computed(&mut agent, &two).is_empty());
    let batch = json!({"memories": [memory("solution", "Three", TEXT)], "edges": [edge("solution", "DIFFERENT_FROM", &one)]});
    assert_eq!(each(&agent.call("remember", batch)["similar_to"], "id"), [two]);
}

#[test]
fn the_mortgage_schema_joins_applicants_with_equal_names() {
    let vault = Vault::copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("example-workspace"));
    let applicant = |name: &str| format!("---\ntype: applicant\n---\n# {name}\n");
    for (file, name) in [("a", "Zoë Quill"), ("b", "ZOE  quill"), ("c", "Zoe Quillon")] {
        vault.write(&format!("lending/{file}.md"), applicant(name));
    }
    let mut agent = agent_on(&vault, 1);
    let is_merge = |it: &Value| it["rel_type"] == "MERGE_DUPLICATE_APPLICANT";
    let related =
        agent.call("graph", json!({"id": "lending--a", "view": "related"}))["related"].take();
    let group = related.as_array().unwrap().iter().find(|it| is_merge(it)).unwrap();
    assert_eq!(each(&group["entities"], "id"), ["lending--b"]);
    assert!(
        computed(&mut agent, "lending--b").contains(&"MERGE_DUPLICATE_APPLICANT lending--a".into())
    );
    vault.write("lending/b.md", applicant("Max Quill"));
    agent.eventually("entity", json!({"id": "lending--a"}), |it| {
        !it["relationships"].as_array().unwrap().iter().any(is_merge)
    });
}
