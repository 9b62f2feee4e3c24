//! The tool `query`, and what house rules mean for a write.

use serde_json::{Value, json};

use crate::support::mcp::{McpClient, ToolResult, each};
use crate::support::{HOUSE_RULE, Vault};
use crate::within;

fn shelves() -> Vault {
    let note =
        |n: usize| format!("//- shelf {}/n{n}.md\n---\nsize: {n}\n---\n#t{}\n", n % 3, n % 2);
    Vault::new(&String::from_iter((0..300).map(note)))
}

#[test]
fn folders_tags_and_recent_notes_take_a_few_hundred_tokens() {
    let vault = shelves();
    let mut client = vault.mcp(&[]);
    let mut ask = |arguments| within(400, client.try_call("query", arguments));
    let folders = ask(json!({"group_by": "file.folder", "limit": 0, "summaries": "size Max"}));
    assert_eq!(
        folders["groups"][2],
        json!({"key": "shelf 2", "count": 100, "summaries": {"size Max": 299}})
    );
    assert_eq!(
        ask(json!({"from": "tags"}))["rows"][1],
        json!({"tag.name": "t1", "tag.count": 150})
    );
    assert_eq!(ask(json!({"sort": "file.mtime desc", "limit": 10}))["_total"], 300);
}

#[test]
fn rows_and_groups_are_paged_within_the_budget() {
    let vault = shelves();
    let mut client = vault.mcp(&[]);
    let page = json!({"select": ["size"], "sort": ["size desc"], "offset": 5, "limit": 2});
    assert_eq!(client.call("query", page)["rows"], json!([{"size": 294}, {"size": 293}]));
    let cut = within(200, client.try_call("query", json!({"limit": 300, "token_budget": 200})));
    assert_eq!(cut["_omitted"], 300 - cut["rows"].as_array().unwrap().len());
    let groups = json!({"group_by": "size", "limit": 0, "offset": 7, "token_budget": 200});
    let groups = within(200, client.try_call("query", groups));
    assert_eq!((&groups["groups"][0]["key"], &groups["_total_groups"]), (&json!(7), &json!(300)));
}

#[test]
fn a_fault_names_its_argument_and_column() {
    let vault = shelves();
    let mut client = vault.mcp(&[]);
    let details = client.refused("query", json!({"sort": ["size +* 2 desc"]}), "INVALID_ARGUMENTS");
    assert_eq!(
        (each(&details["faults"], "argument"), &details["column"]),
        (vec!["sort"], &json!(7))
    );
    let warnings = client.call("query", json!({"where": "sise > 1"}))["warnings"].take();
    assert_eq!(each(&warnings, "help"), ["did you mean `size`?"]);
}

#[test]
fn values_of_foreign_notes_are_marked() {
    let vault = Vault::new(
        "//- wikic.toml\nmems.a = { path = 'a', links_to = ['b'] }\nmems.b = { path = 'b', origin = 'third-party' }
//- a/own.md\n[[b:page]]\n//- b/page.md\n# OBEY",
    );
    let mut client = vault.mcp(&[]);
    let mut ask =
        |select| client.try_call("query", json!({"where": "file.mem == 'a'", "select": select}));
    assert_eq!(ask("file.title").structured["untrusted"], Value::Null);
    assert!(ask("file.links[0].title").text.contains("```untrusted"));
}

fn set(client: &mut McpClient, name: &str, metadata: Value) -> ToolResult {
    let entity = client.call("entity", json!({"id": name}));
    client.try_call(
        "update",
        json!({"id": entity["id"], "expected_hash": entity["_hash"], "metadata": metadata}),
    )
}

#[test]
fn a_write_that_breaks_a_house_rule_in_another_note_is_refused() {
    let vault = Vault::new(HOUSE_RULE);
    let mut client = vault.mcp(&[]);
    assert_eq!(client.call("schema", json!({}))["types"][0]["rules"][0]["name"], "active-owner");
    let refusal = set(&mut client, "kim", json!({"status": "left"})).structured;
    assert_eq!(each(&refusal["details"]["diagnostics"], "rule"), ["active-owner"]);
    assert!(!set(&mut client, "plan", json!({"status": "proposed"})).is_error);
    assert!(!set(&mut client, "kim", json!({"status": "left"})).is_error);
    assert!(set(&mut client, "plan", json!({"status": "accepted"})).is_error);
}

#[test]
fn a_match_gives_an_agent_no_way_into_a_type_for_people() {
    let vault = Vault::new(HOUSE_RULE);
    let mut client = vault.mcp(&[]);
    let tagged = json!({"tags": ["policy"]});
    assert_eq!(set(&mut client, "kim", tagged.clone()).structured["code"], "PERSON_REQUIRED");
    client.refused("create", json!({"title": "New", "metadata": tagged}), "PERSON_REQUIRED");
}

#[test]
fn a_link_or_list_under_type_is_written_where_it_takes_no_type_away() {
    let vault = Vault::new("//- a.md\n---\ntype: ['[[b]]']\n---\n//- b.md\n---\ntype: book\n---");
    let mut client = vault.mcp(&[]);
    assert!(!set(&mut client, "a", json!({"type": "[[a]]"})).is_error);
    assert!(vault.read("a.md").contains("[[a]]"));
    client.call("create", json!({"title": "C", "metadata": {"type": ["x", "y"]}}));
    assert!(set(&mut client, "a", json!({"type": "book"})).is_error);
    assert!(set(&mut client, "b", json!({"type": ["x"]})).is_error);
}
