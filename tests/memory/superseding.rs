use serde_json::{Value, json};

use crate::support::mcp::{McpClient, each};
use crate::{agent_on, edge, memory, remember, workspace};

fn read(agent: &mut McpClient, id: &str) -> Value {
    agent.call("entity", json!({"id": id}))
}

#[test]
fn what_is_superseded_ranks_below_its_successor_on_every_page() {
    let vault = workspace("");
    let mut agent = agent_on(&vault, 1);
    let first = remember(
        &mut agent,
        memory("fix", "A timeout", "Timeout, timeout: raise the timeout."),
        &[],
    );
    let second = remember(
        &mut agent,
        memory("fix", "B", "Other words."),
        &[edge("fix", "REPLACES", &first)],
    );
    let padding = "Much else has to be said here. ".repeat(20);
    let third = memory("fix", "Z pool size", &format!("{padding} The timeout was a symptom."));
    let third = remember(&mut agent, third, &[edge("fix", "CONTRADICTS", &second)]);
    for number in 0..8 {
        remember(&mut agent, memory("note", &format!("N{number}"), "A timeout."), &[]);
    }
    assert_eq!(read(&mut agent, &first)["superseded_by"], json!([second]));

    let hits = agent.call("search", json!({"text": "timeout", "detail": "full"}))["hits"].take();
    let ids = each(&hits, "id");
    assert_eq!(ids[8..], [&third, &first]);
    assert_eq!(hits[9]["superseded_by"], json!([second]));
    assert!(hits[9]["score"].as_f64() < hits[8]["score"].as_f64());
    let parts = &hits[9]["score_breakdown"];
    let weights = parts["field_weights"].as_object().unwrap().values();
    let sum: f64 =
        weights.chain([&parts["bm25"], &parts["title_boost"]]).filter_map(Value::as_f64).sum();
    assert!((sum - hits[9]["score"].as_f64().unwrap()).abs() < 1e-6);
    for (offset, id) in ids.iter().enumerate() {
        let page = agent.call("search", json!({"text": "timeout", "limit": 1, "offset": offset}));
        assert_eq!(each(&page["hits"], "id"), [*id]);
    }
    let listed = agent.call("search", json!({"entity_type": "fix"}));
    assert_eq!(each(&listed["hits"], "id"), [&third, &second, &first]);
}

#[test]
fn a_successor_may_keep_the_title_and_archiving_it_withdraws_it() {
    let vault = workspace("");
    let mut agent = agent_on(&vault, 1);
    let old = remember(&mut agent, memory("note", "Port", "It is 80."), &[]);
    let new = remember(
        &mut agent,
        memory("note", "Port", "It is 8080."),
        &[edge("note", "SUPERSEDES", &old)],
    );
    assert_eq!(read(&mut agent, &old)["superseded_by"], json!(["m--port-2"]));
    agent.call("archive", json!({"id": new, "reason": "It was 80 after all."}));
    assert_eq!(read(&mut agent, &old)["superseded_by"], Value::Null);
}

#[test]
fn superseding_a_persons_work_waits_and_marks_both_contested() {
    let vault = workspace("//- port.md\n---\ntype: note\n---\n# Port\nIt is 80.\n");
    let mut agent = agent_on(&vault, 1);
    let batch = json!({"memories": [memory("note", "New port", "8080.")], "edges": [edge("note", "SUPERSEDES", "m--port")]});
    let ack = agent.call("remember", batch);
    assert!(ack["pending"] == true && ack["approval_url"].is_string());
    assert_eq!(
        each(&agent.call("changes", json!({"pending": true}))["changes"], "change_id"),
        [&ack["change_id"]]
    );
    for (id, other) in [("m--port", "m--new-port"), ("m--new-port", "m--port")] {
        let entity = read(&mut agent, id);
        assert_eq!(
            (&entity["contested"], &entity["contested_by"]),
            (&json!(true), &json!([other]))
        );
        assert_eq!(entity["superseded_by"], Value::Null);
    }
}

#[test]
fn a_mutual_pair_is_only_contested_and_a_ring_loses_no_hit() {
    let row = |to: &str| {
        format!("---\ntype: fix\n---\nword\n## Relationships\n- **CONTRADICTS**: [[{to}]]\n")
    };
    let vault = workspace("");
    for (from, to) in [("a", "b"), ("b", "a"), ("x", "y"), ("y", "z"), ("z", "x")] {
        vault.write(&format!("{from}.md"), row(to));
    }
    let mut agent = agent_on(&vault, 1);
    let entity = read(&mut agent, "a");
    assert_eq!((&entity["contested"], &entity["superseded_by"]), (&json!(true), &Value::Null));
    assert_eq!(each(&agent.call("search", json!({"text": "word"}))["hits"], "id").len(), 5);
}

#[test]
fn confidence_is_derived_and_shows_its_terms() {
    let vault = workspace(
        "//- known.md\n---\ntype: note\nsources: [a, b]\nverified: { by: 'human:ana', at: 2026-01-01 }\n---\n",
    );
    let mut agent = agent_on(&vault, 1);
    let known = read(&mut agent, "known")["confidence"].take();
    assert_eq!(
        [&known["value"], &known["sources"], &known["confirmations"]],
        [&json!(0.95), &json!(2), &json!(1)]
    );
    let id = remember(&mut agent, memory("fix", "Claim", "Text."), &[]);
    let mut count = 0;
    let mut after = |type_name: &str, rel_type: &str| {
        count += 1;
        remember(
            &mut agent,
            memory(type_name, &format!("Other {count}"), "Text."),
            &[edge(type_name, rel_type, &id)],
        );
        read(&mut agent, &id)["confidence"]["value"].as_f64().unwrap()
    };
    assert_eq!(after("fix", "RELATED_TO"), 0.8);
    assert_eq!(after("note", "CONTRADICTS"), 0.75);
    assert_eq!(["CONFIRMS"; 6].map(|it| after("fix", it)), [0.8, 0.85, 0.9, 0.95, 1.0, 1.0]);
    assert_eq!(after("fix", "REPLACES"), 0.1);
}

#[test]
fn either_word_for_superseding_works_from_every_type_of_memory() {
    let vault = workspace("");
    let mut agent = agent_on(&vault, 1);
    let types = "note fix solution technology code_pattern command problem error";
    for type_name in types.split(' ') {
        for word in ["SUPERSEDES", "REPLACES"] {
            let old =
                remember(&mut agent, memory("note", &format!("Old {type_name} {word}"), "A."), &[]);
            let new = memory(type_name, &format!("New {type_name} {word}"), "B.");
            let new = remember(&mut agent, new, &[edge(type_name, word, &old)]);
            assert_eq!(read(&mut agent, &old)["superseded_by"], json!([new]));
        }
    }
    assert_eq!(vault.findings(&[]), [""; 0]);
}
