//! The tool `search`. The ranking and the splitting of words are tested with the index.

use serde_json::{Value, json};

use crate::support::Vault;
use crate::support::mcp::{McpClient, each};
use crate::{DEFAULT_SCHEMA, within};

const CONCEPTS: &str = "\
//- retry.md
---
type: concept
maturity: stable
created_date: 2026-03-01T18:00:00Z
tags: [net/http]
---
# Retry
## Definition
Sending a request again.
## Explanation
Set max_attempts. See [[backoff]] and [[circuit breaker]].
//- backoff.md
---
type: concept
created_date: 2026-04-01T09:00:00Z
generated: { by: bot/1, at: 2026-04-01T09:00:00Z }
wikic: { session: s1 }
---
# Backoff
## Definition
Waiting longer after each failure.
## Explanation
The request waits. 東京都の Café uses maxDelay.
//- plain.md
Requests were retried. #net
//- old.md
---
wikic: { archived: { by: human:ana } }
---
request";

fn concepts() -> Vault {
    Vault::new(&format!("{DEFAULT_SCHEMA}{CONCEPTS}"))
}

/// The ids of the hits, without their mem.
#[track_caller]
fn found(client: &mut McpClient, arguments: Value) -> String {
    let answer = client.call("search", arguments);
    let names = each(&answer["hits"], "id").into_iter().map(|id| id.split_once("--").unwrap().1);
    Vec::from_iter(names).join(" ")
}

#[test]
fn query_matches_words_as_given_and_text_any_form() {
    let vault = concepts();
    let client = &mut vault.mcp(&[]);
    for (arguments, expected) in [
        (json!({"query": {"any": ["request"]}}), "retry backoff"),
        (json!({"query": {"any": ["again", "request", "waits", "failure"]}}), "backoff retry"),
        (json!({"query": {"all": ["request", "again"]}}), "retry"),
        (json!({"query": {"any": ["request"], "not": ["again"]}}), "backoff"),
        (json!({"query": {"phrase": "request waits"}}), "backoff"),
        (json!({"query": {"all": ["東京", "CAFE", "delay"]}}), "backoff"),
        (json!({"query": {"any": ["attempts"]}}), "retry"),
        (json!({"text": "Why was it retried?"}), "retry plain"),
        (json!({"text": "E0308: \"maxAttempts\" AND ([*"}), "retry backoff"),
        (json!({}), "backoff plain retry"),
        (json!({"limit": 1, "offset": 1}), "plain"),
        (json!({"limit": 0}), ""),
    ] {
        assert_eq!(found(client, arguments.clone()), expected, "{arguments}");
    }
}

#[test]
fn filters_by_type_field_tag_session_and_review() {
    let vault = concepts();
    let client = &mut vault.mcp(&[]);
    assert_eq!(found(client, json!({"entity_type": "Concept"})), "backoff retry");
    assert_eq!(found(client, json!({"entity_type": "memo"})), "");
    for (filters, expected) in [
        (json!({"maturity": "stable"}), "retry"),
        (json!({"maturity": ["emerging", "established"]}), "backoff"),
        (json!({"created_date": {"lte": "2026-03-01"}}), "retry"),
        (json!({"created_date": {"gt": "2026-03-01", "lt": "2027-01-01"}}), "backoff"),
        (json!({"tags": "#net"}), "plain retry"),
        (json!({"tags": "net", "maturity": "stable"}), "retry"),
        (json!({"session": "s1"}), "backoff"),
        (json!({"generated.by": "bot/1"}), "backoff"),
        (json!({"review": "auto"}), "backoff"),
        (json!({"wikic.archived": true}), "old"),
        (json!({"urgency": "high"}), ""),
    ] {
        assert_eq!(found(client, json!({"filters": filters})), expected, "{filters}");
    }
}

#[test]
fn a_misspelt_type_or_field_is_refused_and_not_answered_with_nothing() {
    let vault = concepts();
    let mut client = vault.mcp(&[]);
    let details = client.refused("search", json!({"entity_type": "concpt"}), "UNKNOWN_ENTITY_TYPE");
    assert_eq!(details["suggestions"], json!(["concept"]));
    let details = client.refused("search", json!({"filters": {"maturty": 1}}), "INVALID_ARGUMENTS");
    assert_eq!(details["faults"][0]["suggestion"], "maturity");
    let tools = client.tools();
    let search = tools.iter().find(|tool| tool["name"] == "search").unwrap();
    assert!(
        search["inputSchema"]["properties"]["entity_type"].to_string().contains("concept, inquiry")
    );
}

#[test]
fn answers_counts_facets_and_the_reasons_for_each_hit() {
    let vault = concepts();
    let result = vault
        .mcp(&[])
        .try_call("search", json!({"text": "retry a request", "limit": 1, "detail": "full"}));
    let answer = &result.structured;
    assert_eq!([&answer["_total"], &answer["_returned"], &answer["_offset"]], [3, 1, 0]);
    let tokens = |path| vault.read(path).len().div_ceil(4);
    assert_eq!(
        answer["_total_tokens"],
        tokens("retry.md") + tokens("backoff.md") + tokens("plain.md")
    );
    let facets = json!({
        "by_type": {"concept": 2},
        "by_mem": {"m": 3},
        "by_expansion": {"primary": 3, "expanded": 0},
        "by_subsection": {"content": 1, "definition": 1, "explanation": 1},
        "by_maturity": {"emerging": 1, "stable": 1},
        "by_abstraction_level": {"concrete": 2},
    });
    assert_eq!(answer["facets"], facets);

    let mut hit = answer["hits"][0].as_object().unwrap().clone();
    let (score, parts) = (hit.remove("score").unwrap(), hit.remove("score_breakdown").unwrap());
    let parts = [&parts["bm25"], &parts["title_boost"], &parts["field_weights"]["definition"]];
    let sum: f64 = parts.iter().map(|part| part.as_f64().filter(|it| *it > 0.0).unwrap()).sum();
    assert!((sum - score.as_f64().unwrap()).abs() < 1e-9);
    let expected = json!({
        "id": "m--retry", "title": "Retry", "entity_type": "concept", "mem": "m",
        "file_path": "retry.md", "origin": "first-party", "stub": false,
        "matched_terms": {
            "retry": [{"field": "title", "snippet": "**Retry**"}],
            "request": [{"field": "definition", "snippet": "Sending a **request** again."}],
        },
        "snippet": "Sending a **request** again.",
        "summary_heading": "Definition", "summary_value": "Sending a request again.",
        "tokens": tokens("retry.md"),
    });
    assert_eq!(json!(hit), expected);
    assert!(result.text.contains("id: m--retry") && result.text.contains("a **request** again"));
}

#[test]
fn title_beats_body_beats_tags_beat_scope_and_ties_go_by_id() {
    let vault = Vault::new(
        "//- kiln/a.md\nx\n//- b.md\n---\ntags: kiln\n---\nx\n//- d.md\nkiln\n//- c.md\nkiln\n//- e.md\n# Kiln",
    );
    assert_eq!(found(&mut vault.mcp(&[]), json!({"text": "kiln"})), "e c d b kiln/a");
}

#[test]
fn the_graph_narrows_or_widens_the_hits() {
    let vault = concepts();
    let client = &mut vault.mcp(&[]);
    assert_eq!(found(client, json!({"related_to": "m--retry"})), "backoff circuit breaker");
    assert_eq!(found(client, json!({"related_to": "backoff", "text": "request"})), "retry");
    client.refused("search", json!({"related_to": "nothing"}), "ENTITY_NOT_FOUND");

    let answer =
        client.call("search", json!({"query": {"all": ["sending"]}, "profile": "thorough"}));
    assert_eq!(each(&answer["hits"], "id"), ["m--retry", "m--backoff", "m--circuit breaker"]);
    assert_eq!(answer["facets"]["by_expansion"], json!({"primary": 1, "expanded": 2}));
    assert_eq!(answer["facets"]["by_type"]["concept"], 2);
    assert_eq!(answer["hits"][1]["expansion"], json!({"of": "m--retry", "via": "REFERENCES"}));
    assert_eq!(answer["hits"][2]["stub"], true);
    let filtered = json!({"text": "sending", "profile": "thorough", "filters": {"tags": "net"}});
    assert_eq!(found(client, filtered), "retry");
}

#[test]
fn a_scope_covers_what_is_above_and_below_but_no_sibling() {
    let vault =
        Vault::new("//- top.md\n\n//- a/here.md\n\n//- a/b/below.md\n\n//- ab/sibling.md\n");
    let client = &mut vault.mcp(&[]);
    assert_eq!(found(client, json!({"scope": "vault/a"})), "a/b/below a/here top");
    for (reach, expected) in
        [("down", "a/b/below a/here"), ("up", "a/here top"), ("here", "a/here")]
    {
        assert_eq!(found(client, json!({"scope": "a/", "reach": reach})), expected);
    }
    let mems = Vault::new(
        "//- wikic.toml\n[mems.x]\npath='x'\n[mems.y]\npath='y'\n//- x/a.md\n\n//- y/b.md\n",
    );
    assert_eq!(found(&mut mems.mcp(&[]), json!({"scope": "y"})), "b");
    assert_eq!(found(&mut mems.mcp(&[]), json!({"scope": "z"})), "");
}

#[test]
fn a_budget_bounds_the_answer_and_counts_what_it_left_out() {
    let vault = Vault::new("");
    (0..30).for_each(|number| vault.write(&format!("{number}.md"), format!("## H{number}\noak")));
    let mut client = vault.mcp(&[]);
    let arguments = json!({"text": "oak", "limit": 20, "token_budget": 600, "detail": "full"});
    let answer = within(600, client.try_call("search", arguments));
    let returned = answer["_returned"].as_u64().unwrap();
    assert!(returned > 0 && answer["_total"] == 30);
    assert_eq!(answer["_omitted"], json!({"hits": 20 - returned, "facet_values": 27}));
    let details = client.refused("search", json!({"token_budget": 5}), "INVALID_ARGUMENTS");
    let least = details["minimum"].as_u64().unwrap() as usize;
    within(least, client.try_call("search", json!({"token_budget": least})));
}

#[test]
fn a_changed_schema_changes_the_weights_of_a_cached_index() {
    let schema = |first: u8| {
        format!(
            "name: s\nversion: 1.0.0\ntypes:\n  t:\n    paths: ['*.md']\n    sections:\n      one: {{search_weight: {first}}}\n      two: {{search_weight: 20}}\n"
        )
    };
    let vault = Vault::new(
        "//- wikic.toml\n[mems.m]\npath='.'\nschemas=['s.yaml']\n//- a.md\n## One\noak\n//- b.md\n## Two\noak",
    );
    for (weight, expected) in [(40, "a b"), (5, "b a"), (0, "b")] {
        vault.write("s.yaml", schema(weight));
        assert_eq!(found(&mut vault.mcp(&[]), json!({"text": "oak"})), expected);
    }
}

#[test]
fn a_write_by_any_process_is_found_at_once_and_by_its_session() {
    let vault = Vault::new("//- a.md\noak");
    let (mut writer, mut other) = (vault.mcp(&[]), vault.mcp(&[]));
    assert_eq!(found(&mut other, json!({"text": "fir"})), "");
    let created =
        writer.call("create", json!({"title": "Fir", "content": "green", "session": "s1"}));
    assert_eq!(found(&mut other, json!({"text": "fir", "filters": {"session": "s1"}})), "fir");
    writer.call(
        "rename",
        json!({"id": "vault--fir", "new_title": "Pine", "expected_hash": created["_hash"]}),
    );
    for client in [&mut writer, &mut other] {
        assert_eq!(found(client, json!({"text": "green"})), "pine");
    }
    let history = other.call("entity", json!({"id": "pine", "include": ["history"]}));
    assert_eq!(each(&history["history"], "action"), ["rename", "create"]);
}

#[test]
fn filters_match_links_data_under_type_and_the_times_of_files() {
    let vault = Vault::new(
        "//- a.md\n---\nshelf: ['[[lists/Books|mine]]']\ntype: '[[Novel]]'\n---
//- b.md\n---\nshelf: Books\ntype: [essay, novel]\nlast_modified: 2001-01-01\n---
//- c.md\n---\nshelf: '[[Cookbooks]]'\n---",
    );
    let mut client = vault.mcp(&[]);
    let mut paths =
        |arguments| each(&client.call("search", arguments)["hits"], "file_path").join(" ");
    for filters in
        [json!({"shelf": "Books"}), json!({"shelf": "[[Books]]"}), json!({"type": "Novel"})]
    {
        assert_eq!(paths(json!({"filters": filters})), "a.md b.md");
    }
    assert_eq!(paths(json!({"text": "essay"})), "b.md");
    assert_eq!(paths(json!({"filters": {"last_modified": {"gte": "2002-01-01"}}})), "a.md c.md");
    assert_eq!(paths(json!({"filters": {"last_modified": {"lt": "2002-01-01"}}})), "b.md");
}
