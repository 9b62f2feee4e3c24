//! A write with many parts gives what its parts would give one after the other.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Map, Value, json};

use crate::support::mcp::McpClient;
use crate::support::{Vault, seeded};
use crate::{agent, fresh, update, update_refused};

fn numbered(count: usize, entry: impl Fn(usize) -> (String, Value)) -> Map<String, Value> {
    (0..count).map(entry).collect()
}

#[test]
fn thousands_of_keys_are_set_changed_and_unset() {
    let vault = Vault::new("//- a.md\n---\nmine: 007 # stays\n---\n# A\n");
    let note = |line: &dyn Fn(usize) -> String| {
        format!("---\nmine: 007 # stays\n{}---\n# A\n", String::from_iter((0..3000).map(line)))
    };
    for word in ["old", "new"] {
        let metadata = numbered(3000, |n| (format!("k{n}"), json!(word)));
        let answer = update(&vault, "vault--a", json!({"metadata": metadata}));
        assert_eq!(answer["modified_metadata"]["set"].as_array().unwrap().len(), 3000);
        assert_eq!(vault.read("a.md"), note(&|n| format!("k{n}: {word}\n")));
    }
    let keys = Vec::from_iter((0..3000).map(|n| format!("k{n}")));
    update(&vault, "vault--a", json!({"metadata_unset": keys}));
    assert_eq!(vault.read("a.md"), note(&|_| String::new()));
}

#[test]
fn thousands_of_sections_are_made_patched_and_added_to() {
    let vault = Vault::new("");
    let each = |value: Value| numbered(2000, |n| (format!("s{n}"), value.clone()));
    let body = |text: &str| String::from_iter((0..2000).map(|n| format!("\n## S{n}\n{text}\n")));
    agent(&vault).call("create", json!({"title": "A", "sections": each(json!("- old"))}));
    assert!(vault.read("a.md").ends_with(&format!("# A\n{}", body("- old"))));
    let patches = each(json!({"old": "old", "new": "new"}));
    let more = each(json!("- more"));
    update(&vault, "vault--a", json!({"patch_sections": patches, "append_sections": more}));
    assert!(vault.read("a.md").ends_with(&format!("# A\n{}", body("- new\n- more"))));
}

#[test]
fn the_faulty_ones_among_many_parts_are_named() {
    let vault = Vault::new("//- a.md\n# A\n");
    let mut sections = numbered(500, |n| (format!("s{n}"), json!("fine")));
    sections["s7"] = json!("```");
    sections["s400"] = json!("<!-- wikic-ignore orphan -->");
    let details =
        update_refused(&vault, "vault--a", json!({"sections": sections}), "INVALID_ARGUMENTS");
    let named = crate::support::mcp::each(&details["faults"], "argument");
    assert_eq!(named, ["sections.s7", "sections.s400"]);
}

fn note() -> impl Strategy<Value = String> {
    let keys =
        ["a: 1 # why\n", "b:\n  - x # one\n  - y\n", "c: |\n  text\n\n", "# top\nd: {p: 1}\n"];
    let parts = [
        "## One\nword\n\n",
        "## Two\n",
        "  ## C++\n- word\n",
        "Three\n---\n\n<div>word\n\n",
        "# Later\nword\n",
        "## Relationships\n- **USES**: [[x]] — why\n* **USES**: [[y]] <!-- wikic: proposed -->\n\n",
        "## C\nword",
    ];
    let some = |all: &[&'static str]| prop::sample::subsequence(all.to_vec(), 0..=all.len());
    (some(&keys), some(&parts), select(&["\n", "\r\n"][..])).prop_map(|(keys, parts, ending)| {
        let head =
            if keys.is_empty() { String::new() } else { format!("---\n{}---\n", keys.concat()) };
        format!("{head}# T\n\n{}", parts.concat()).replace('\n', ending)
    })
}

/// The argument that holds the parts, and the parts.
fn parts() -> impl Strategy<Value = (&'static str, Vec<(&'static str, Value)>)> {
    let of = |argument, keys: &[&'static str], values: Value| {
        let keys = prop::sample::subsequence(keys.to_vec(), 2..=keys.len()).prop_shuffle();
        let values = prop::collection::vec(select(values.as_array().unwrap().clone()), 12);
        (keys, values)
            .prop_map(move |(keys, values)| (argument, keys.into_iter().zip(values).collect()))
    };
    let keys = ["a", "b", "c", "d", "e", "f"];
    let sections = ["one", "Two", "three", "C++", "c", "new", "New", "other", "🍌", "content"];
    let texts = json!(["word", "- item", "<div>", "", "a\n\n### Sub\n"]);
    // Two of these hide the headings between them.
    let additions = json!(["word", "- item", "<div>", "$$"]);
    let rows = json!([{}, {"remove": true}, {"description": "new"}, {"confidence": 0.5}]);
    prop_oneof![
        of("metadata", &keys, json!([1, "a: b", ["y", "z", "x"], {"p": 2}, null])),
        of("metadata_unset", &keys, json!([null])),
        of("sections", &sections, texts),
        of("append_sections", &sections, additions),
        of("patch_sections", &["one", "C++", "three"], json!([{"old": "word", "new": "a\nb"}])),
        of("relations", &["x", "y", "z", "w", "X"], rows),
    ]
}

/// Whether the write went through.
fn write(agent: &mut McpClient, id: &str, argument: &str, parts: &[(&str, Value)]) -> bool {
    let relation = |(to, rest): &(&str, Value)| {
        let mut relation = json!({"from": id, "type": "USES", "to": to});
        relation.as_object_mut().unwrap().extend(rest.as_object().unwrap().clone());
        relation
    };
    let (tool, given) = match argument {
        "relations" => ("relate", parts.iter().map(relation).collect()),
        "metadata_unset" => ("update", parts.iter().map(|it| it.0).collect()),
        _ => ("update", Value::from_iter(parts.iter().cloned())),
    };
    let arguments = json!({argument: given});
    let arguments = if tool == "update" { fresh(agent, id, arguments) } else { arguments };
    !agent.try_call(tool, arguments).is_error
}

#[test]
fn parts_at_once_give_the_bytes_of_parts_in_turn() {
    let vault = Vault::new("//- x.md\n//- y.md\n//- z.md\n//- w.md\n");
    let agent = std::cell::RefCell::new(agent(&vault));
    proptest!(seeded(80), |(text in note(), (argument, parts) in parts())| {
        let agent = &mut *agent.borrow_mut();
        for name in ["once.md", "turns.md"] {
            vault.write(name, &text);
        }
        let is_written = write(agent, "vault--once", argument, &parts);
        let all_are = parts.chunks(1).all(|part| write(agent, "vault--turns", argument, part));
        prop_assert_eq!(is_written, all_are);
        prop_assert_eq!(vault.read("once.md"), if all_are { vault.read("turns.md") } else { text });
    });
}
