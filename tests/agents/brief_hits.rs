//! What a hit and a backlink show by default, and what answers cost.

use serde_json::{Value, json};

use crate::support::Vault;
use crate::support::mcp::each;
use crate::within;

const NOTE: &str = "---
rating: 7
author:
  - '[[Kim]]'
  - '[[Ursula]]'
shelf: { room: attic }
aliases: [Voyage]
summary: |
  One line.
  A lighthouse.
---
# Harbour

It opens the note. #sea

## Meeting
Same line.

### People
Same line.
Ana brings the sextant.
Same line.

## Relationships
- **USES**: [[boat]]

Prose after the rows has a compass.

## Content
A second kind of content has an anchor.
";

#[test]
fn a_hit_gives_the_heading_and_line_of_its_match_however_the_file_is_saved() {
    for (start, ending) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        let vault = Vault::new("");
        vault.write("logs/harbour.md", start.to_owned() + &NOTE.replace('\n', ending));
        let mut client = vault.mcp(&[]);
        for (word, shown, heading, line) in [
            ("opens", "It **opens** the note.", None, 14),
            ("sextant", "brings the **sextant**.", Some("People"), 21),
            ("same", "**Same** line.", Some("Meeting"), 17),
            ("meeting", "**Meeting** Same line.", Some("Meeting"), 16),
            ("compass", "a **compass**.", Some("Relationships"), 27),
            ("anchor", "an **anchor**.", Some("Content"), 30),
            ("ursula", "author: [[**Ursula**]]", None, 5),
            ("attic", "shelf.room: **attic**", None, 6),
            ("voyage", "aliases: **Voyage**", None, 7),
            ("lighthouse", "A **lighthouse**.", None, 10),
            ("harbour", "It opens the note.", None, 14),
            ("logs", "It opens the note.", None, 14),
            ("", "It opens the note.", None, 14),
        ] {
            let hit = client.call("search", json!({"text": word}))["hits"][0].take();
            assert!(hit["snippet"].as_str().unwrap().contains(shown), "{word}: {hit}");
            assert_eq!(json!([hit["heading"], hit["line"]]), json!([heading, line]), "{word}");
        }
    }
}

#[test]
fn only_a_search_by_query_is_full_unless_detail_says_otherwise() {
    let vault = Vault::new(&format!("//- harbour.md\n{NOTE}"));
    let mut client = vault.mcp(&[]);
    let brief = client.call("search", json!({"text": "sextant"}));
    let keys = Vec::from_iter(brief["hits"][0].as_object().unwrap().keys());
    assert_eq!(
        keys,
        ["id", "title", "entity_type", "file_path", "score", "snippet", "heading", "line"]
    );
    let query = json!({"all": ["sextant"]});
    for (arguments, is_full) in [
        (json!({}), false),
        (json!({"query": {"any": []}}), false),
        (json!({"text": "sextant", "query": {"not": ["x"]}}), false),
        (json!({"query": query, "detail": "brief"}), false),
        (json!({"query": query}), true),
        (json!({"text": "sextant", "detail": "full"}), true),
    ] {
        let answer = client.call("search", arguments.clone());
        let parts = [&answer["facets"], &answer["hits"][0]["score_breakdown"]];
        assert_eq!(parts.map(Value::is_object), [is_full; 2], "{arguments}");
    }
}

#[test]
fn fields_are_those_that_a_filter_would_test() {
    let vault = Vault::new(&format!(
        "//- wikic.toml\nmems.m.schemas = ['default']\n//- a.md\n{NOTE}\n//- b.md\n---\ntype: concept\n---"
    ));
    let fields = ["rating", "author", "shelf.room", "tags", "maturity"];
    let hits = vault.mcp(&[]).call("search", json!({"fields": fields}))["hits"].take();
    assert_eq!(
        hits[0]["fields"],
        json!({"rating": 7, "author": ["[[Kim]]", "[[Ursula]]"], "shelf.room": "attic", "tags": ["sea"]})
    );
    assert_eq!(hits[1]["fields"], json!({"tags": [], "maturity": "emerging"}));
}

#[test]
fn ten_hits_take_under_a_thousand_tokens_in_any_script() {
    let vault = Vault::new("");
    for (name, words) in [
        ("en", "the harbour opens early "),
        ("ja", "港は朝早くから開いている"),
        ("url", "https://example.org/a/very/long/path/to/something "),
    ] {
        let text = format!("## A heading of some length\n{0} marker{name} {0}", words.repeat(40));
        (0..10).for_each(|it| {
            vault.write(&format!("References/A title of some length {name}{it}.md"), &text)
        });
        let result = vault.mcp(&[]).try_call("search", json!({"text": format!("marker{name}")}));
        let answer = within(1000, result);
        assert!(each(&answer["hits"], "snippet").iter().all(|it| it.contains("**marker")));
        assert_eq!(answer["_returned"], 10);
    }
}

#[test]
fn every_default_budget_is_8000_tokens_of_four_bytes() {
    let line = "港は朝早くから開いている。[[どこにもない]]\n";
    let vault = Vault::new(&format!("//- long.md\n{}", line.repeat(2000)));
    (0..300).for_each(|it| {
        vault.write(&format!("{}{it}.md", "長い名前".repeat(10)), format!("[[long]]{line}"))
    });
    let mut client = vault.mcp(&[]);
    for (tool, arguments) in [
        ("entity", json!({"id": "long"})),
        ("entity", json!({"id": "long", "include": ["backlinks"], "chunk": 8})),
        ("search", json!({"limit": 300})),
        ("query", json!({"limit": 300})),
        ("check", json!({})),
        ("overview", json!({})),
    ] {
        within(8000, client.try_call(tool, arguments));
    }
    let mut budgets = client
        .tools()
        .into_iter()
        .filter_map(|tool| tool["inputSchema"]["properties"]["token_budget"]["default"].as_u64());
    assert!(budgets.all(|it| it <= 8000));
}

#[test]
fn a_backlink_has_its_line_and_sentence() {
    let vault = Vault::new(
        "//- kim.md\n
//- a.md\n---\ntitle: A\nwith:\n  - '[[kim]]'\n---
//- b.md\n---\nx: 1\n---\nFirst. Then we\nasked [[kim|her]] twice. Last.
//- c.md\n## Relationships\n- **KNOWS**: [[kim]] — from school\n- **KNOWS**: [[a]]",
    );
    let answer = vault.mcp(&[]).call("entity", json!({"id": "kim", "include": ["backlinks"]}));
    let shown = answer["backlinks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["line"], it["sentence"]]));
    assert_eq!(
        Value::from_iter(shown),
        json!([
            [4, "with: [[kim]]"],
            [5, "Then we asked [[kim|her]] twice."],
            [2, "- **KNOWS**: [[kim]] — from school"]
        ])
    );
}
