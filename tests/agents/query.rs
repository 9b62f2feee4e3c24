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

#[test]
fn a_range_with_a_bound_of_another_kind_is_refused() {
    let vault = Vault::new("//- a.md\n---\nrating: 7\nseen: 2023-02-01\nname: Ada\n---");
    let mut client = vault.mcp(&[]);
    for (field, wrong, right) in [
        ("rating", "five", "5"),
        ("seen", "2023/01/01", "2023-01"),
        ("seen", "2023", "2023-01-01"),
        ("name", "5", "A"),
        ("last_modified", "yesterday", "2001-01-01"),
    ] {
        let range = |bound| json!({"filters": {field: {"gt": bound}}});
        client.refused("search", range(wrong), "INVALID_ARGUMENTS");
        assert_eq!(client.call("search", range(right))["_total"], 1);
    }
}

const PLUGINS: &str = r#"
//- wikic.toml
mems.m.schemas = ['s.yaml']
//- s.yaml
name: s
relationships: { LISTS: {} }
rules:
  categorised:
    when: 'file.inFolder("plugins")'
    assert: 'file.backlinks.filter(value.inFolder("categories")).length > 0'
//- categories/tools.md
# Tools

- [[old]]
//- plugins/old.md
# Old
"#;

#[test]
fn a_note_that_has_to_be_linked_is_created_with_its_link() {
    let vault = Vault::new(PLUGINS);
    let mut client = vault.mcp(&[]);
    let mut new = json!({"title": "Saw", "scope": "m/plugins"});
    let refusal = client.try_call("create", new.clone());
    assert!(refusal.is_error && refusal.text.contains("`linked_from`"), "{}", refusal.text);
    new["linked_from"] = "m--categories/tools".into();
    client.call("create", new.clone());
    (new["title"], new["linked_as"]) = ("Drill".into(), "LISTS".into());
    client.call("create", new);
    let category = vault.read("categories/tools.md");
    assert!(
        category.contains("[[plugins/saw]]") && category.contains("**LISTS**: [[plugins/drill]]"),
        "{category}"
    );
    assert_eq!(vault.findings(&[]), [""; 0]);
}

#[test]
fn a_refusal_names_the_other_note_that_would_break_a_rule() {
    let vault = Vault::new(HOUSE_RULE);
    let refusal = set(&mut vault.mcp(&[]), "kim", json!({"status": "left"}));
    assert!(refusal.text.contains("afterwards plan.md:4 would have an error"), "{}", refusal.text);
}

/// `bot` reads and writes `pub` alone, and `lead` all.
fn with_secrets(secrets: &str) -> Vault {
    Vault::new(&format!(
        r#"
//- wikic.toml
mems.m.schemas = ['s.yaml']
principals.bot = {{ kind = 'agent', grants = [{{ scope = 'm/pub', can = ['read', 'write'] }}] }}
principals.lead = {{ kind = 'agent', grants = [{{ scope = 'm', can = ['read', 'write'] }}] }}
//- s.yaml
name: s
rules:
  cost: {{ when: cost, assert: 'cost <= file("sec/budget.md").properties.max' }}
  spend: {{ when: spend, assert: '!(spend > file("sec/budget.md").properties.max)' }}
  listed: {{ when: listed, assert: 'file.backlinks' }}
  owned: {{ when: owner, assert: 'owner.asFile().properties.status != "left"' }}
//- pub/a.md
---
cost: 10
listed: true
---
//- pub/lee.md
//- pub/kim.md
//- pub/plan.md
---
owner: "[[kim]]"
---
{secrets}"#
    ))
}

const BUDGET: &str = "//- sec/budget.md\n---\nmax: 500\nowner: '[[lee]]'\n---\n[[a]]";

#[test]
fn a_rule_neither_tells_of_a_hidden_note_nor_fails_for_the_lack_of_it() {
    for secrets in [BUDGET, "//- sec/budget.md\n---\nmax: 5\n---", ""] {
        let vault = with_secrets(secrets);
        let mut bot = vault.mcp(&["--as", "bot"]);
        let checked = bot.try_call("check", json!({})).text;
        assert!(!checked.contains("breaks the rule"), "{checked}");
        let written = set(&mut bot, "a", json!({"cost": 20})).structured;
        assert_eq!(each(&written["warnings"], "rule"), ["unchecked-rule"]);
        assert!(!set(&mut bot, "a", json!({"spend": 600})).is_error);
        assert!(!set(&mut bot, "lee", json!({"status": "left"})).is_error);
        // This verdict needs no hidden note.
        assert!(set(&mut bot, "kim", json!({"status": "left"})).is_error);
    }
}

#[test]
fn a_caller_whose_grants_cover_everything_gets_every_verdict() {
    let vault = with_secrets(BUDGET);
    let mut lead = vault.mcp(&["--as", "lead"]);
    assert!(!set(&mut lead, "a", json!({"cost": 20})).is_error);
    assert!(set(&mut lead, "a", json!({"cost": 600})).is_error);
    assert!(set(&mut lead, "plan", json!({"listed": true})).is_error);
}
