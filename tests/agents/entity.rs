//! The tool `entity`.

use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::mcp::each;
use crate::support::{Vault, seeded};
use crate::{DEFAULT_SCHEMA, within};

const RETRY: &str = "\
---
type: concept
aliases: [Try again]
generated: { by: bot/1, at: 2026-04-01T09:00:00Z }
verified: { by: human:ana, at: 2026-04-02T09:00:00Z }
---

# Retry

An opening line.

## Explanation
    indented

### Deeper
See [[jitter]].

## Relationships
- **DEPENDS_ON**: [[backoff]] — to spare the server

## Open Questions
Which?

## Open questions
And more?
";

fn vault() -> Vault {
    Vault::new(&format!(
        "{DEFAULT_SCHEMA}//- backoff.md\n# Backoff\nFor [[retry]].\n//- retry.md\n{RETRY}"
    ))
}

#[test]
fn gives_every_part_of_an_entity() {
    let vault = vault();
    let mut answer = vault.mcp(&[]).call("entity", json!({"id": "m--retry"}));
    assert_eq!(answer["_hash"].take().as_str().unwrap().len(), 16);
    let expected = json!({
        "id": "m--retry", "mem": "m", "type": "concept", "title": "Retry", "file_path": "retry.md",
        "origin": "first-party", "stub": false, "_hash": null, "_mem_schema": "default@1.0.0",
        "_tokens": RETRY.chars().count().div_ceil(4), "_chunk": "1 of 1", "_total_chunks": 1,
        "metadata": {
            "type": "concept",
            "aliases": ["Try again"],
            "generated": {"by": "bot/1", "at": "2026-04-01T09:00:00Z"},
            "verified": {"by": "human:ana", "at": "2026-04-02T09:00:00Z"},
        },
        "content": "An opening line.",
        "sections": {
            "definition": "", "boundaries": "", "significance": "",
            "explanation": "    indented\n\n### Deeper\nSee [[jitter]].",
            "open_questions": "Which?", "open_questions_2": "And more?",
        },
        "relationships": [
            {"rel_type": "REFERENCES", "to": "m--jitter", "title": "jitter", "source": "body", "stub": true},
            {"rel_type": "DEPENDS_ON", "to": "m--backoff", "title": "Backoff", "source": "explicit",
             "description": "to spare the server"},
        ],
        "review": {"status": "confirmed"},
    });
    assert_eq!(answer, expected);
}

#[test]
fn the_hash_is_of_the_bytes_and_all_else_is_the_same_in_any_encoding() {
    let vault = vault();
    let mut client = vault.mcp(&[]);
    vault.write("abc.md", "abc");
    assert_eq!(client.call("entity", json!({"id": "m--abc"}))["_hash"], "ba7816bf8f01cfea");

    let mut read = || {
        let mut answer = client.call("entity", json!({"id": "retry"}));
        answer["_tokens"].take();
        (answer["_hash"].take(), answer)
    };
    let (clean_hash, clean) = read();
    let windows = format!("\u{feff}{}", RETRY.replace('\n', "\r\n"));
    for bytes in [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes()]
    {
        vault.write("retry.md", bytes);
        let (hash, answer) = read();
        assert_ne!(hash, clean_hash);
        assert_eq!(answer, clean);
    }
}

#[test]
fn takes_any_link_text_and_suggests_on_a_miss() {
    let vault = vault();
    let mut client = vault.mcp(&[]);
    for name in ["retry", "[[Retry#Deeper|x]]", "retry.md", "Try again", "m:retry"] {
        assert_eq!(client.call("entity", json!({"id": name}))["id"], "m--retry");
    }
    for name in ["m--retyr", "exponential BÄCKOFF"] {
        let details = client.refused("entity", json!({"id": name}), "ENTITY_NOT_FOUND");
        assert_eq!(details["suggestions"].as_array().unwrap().len(), 1, "{name}");
    }
    std::fs::write(vault.root.with_file_name("outside.md"), "x").unwrap();
    for name in ["m--../outside", "../outside.md", "wikic.toml", ""] {
        client.refused("entity", json!({"id": name}), "ENTITY_NOT_FOUND");
    }
    std::fs::remove_file(vault.path("retry.md")).unwrap();
    assert_eq!(client.call("entity", json!({"id": "m--retry"}))["stub"], true);
}

#[test]
fn selects_sections_and_includes_extras() {
    let vault = vault();
    let mut client = vault.mcp(&[]);
    let include = ["backlinks", "provenance"];
    let answer = client
        .call("entity", json!({"id": "retry", "sections": ["Open Questions"], "include": include}));
    assert_eq!(
        (&answer["sections"], &answer["content"]),
        (&json!({"open_questions": "Which?"}), &json!(""))
    );
    assert_eq!(each(&answer["backlinks"], "from"), ["m--backoff"]);
    assert_eq!(each(&answer["provenance"]["verified"], "by"), ["human:ana"]);
    let details = client.refused(
        "entity",
        json!({"id": "retry", "sections": ["defintion"]}),
        "UNKNOWN_SECTION",
    );
    assert_eq!(details["suggestions"], json!(["definition"]));
    assert_eq!(
        each(&client.call("entity", json!({"id": "m--jitter"}))["backlinks"], "from"),
        ["m--retry"]
    );
}

#[test]
fn values_lose_no_digit_and_prose_among_the_rows_is_kept() {
    let vault = Vault::new(
        "//- a.md\n---\nn: 7\nz: 007\nv: 1.10\nq: '7'\nb: true\nw: no\ne:\n---\n## Relationships\nWhy:\n- **USES**: [[b]]",
    );
    let answer = vault.mcp(&[]).call("entity", json!({"id": "a"}));
    assert_eq!(
        answer["metadata"],
        json!({"n": 7, "z": "007", "v": "1.10", "q": "7", "b": true, "w": "no", "e": null})
    );
    assert_eq!(answer["sections"], json!({"relationships": "Why:"}));
}

#[test]
fn a_file_that_is_not_text_is_refused_with_the_cause() {
    let vault = Vault::new("");
    vault.write("a.md", b"caf\xe9");
    let mut client = vault.mcp(&[]);
    assert_eq!(
        client.refused("entity", json!({"id": "a"}), "UNREADABLE_FILE")["file_path"],
        "a.md"
    );
    assert_eq!(client.call("search", json!({}))["_total"], 1);
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn chunks_keep_to_the_budget_and_together_hold_everything(
        texts in prop::collection::vec("x([a-z ]{0,30}[\n\"\\\\é東\t\u{1}]x){0,60}", 1..5),
        budget in 220..500usize,
        origin in "first-party|third-party",
    ) {
        let vault = Vault::new(&format!("//- wikic.toml\n[mems.m]\npath='.'\norigin='{origin}'"));
        let sections = texts.iter().enumerate().map(|(at, text)| format!("## S{at}\n{text} [[t{at}]]\n"));
        vault.write("a.md", format!("---\nk: [1, 2]\n---\n{}\n{}", texts[0], String::from_iter(sections)));
        let mut client = vault.mcp(&[]);
        let whole = client.call("entity", json!({"id": "a"}));

        let (mut content, mut sections, mut edges) = (String::new(), BTreeMap::new(), Vec::<Value>::new());
        for chunk in 1.. {
            let arguments = json!({"id": "a", "token_budget": budget, "chunk": chunk});
            let part = within(budget, client.try_call("entity", arguments));
            content += part["content"].as_str().unwrap();
            for (key, text) in part["sections"].as_object().unwrap() {
                let is_partial = part["_partial"].as_array().is_some_and(|it| it.contains(&json!(key)));
                prop_assert!(is_partial || *text == whole["sections"][key]);
                *sections.entry(key.clone()).or_insert(String::new()) += text.as_str().unwrap();
            }
            edges.extend(part["relationships"].as_array().unwrap().iter().cloned());
            if part["_total_chunks"] == chunk {
                let beyond = json!({"id": "a", "token_budget": budget, "chunk": chunk + 1});
                client.refused("entity", beyond, "INVALID_ARGUMENTS");
                break;
            }
        }
        prop_assert_eq!(json!([content, sections, edges]), json!([whole["content"], whole["sections"], whole["relationships"]]));
    }
}
