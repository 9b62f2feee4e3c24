//! `entity {raw}` and `update {edits}`.

use super::*;

fn edits(pairs: &[(&str, &str)]) -> Value {
    json!({"edits": Vec::from_iter(pairs.iter().map(|(old, new)| json!({"old": old, "new": new})))})
}

#[test]
fn raw_text_is_the_files_own_by_lines_and_in_chunks() {
    let text = format!("---\r\na: 1\r\n---\r\n{}end", "A line of \"words\".\r\n".repeat(200));
    let vault = Vault::new(&format!("//- a.md\n{text}"));
    let mut agent = agent(&vault);
    let some = agent.call("entity", json!({"id": "a", "raw": true, "lines": [2, 3]}));
    assert_eq!(json!([some["text"], some["_total_lines"]]), json!(["a: 1\r\n---\r\n", 204]));
    let mut read = |chunk: u64| {
        agent.call("entity", json!({"id": "a", "raw": true, "token_budget": 500, "chunk": chunk}))
    };
    let total = read(1)["_total_chunks"].as_u64().unwrap();
    assert_eq!(
        String::from_iter((1..=total).map(|it| read(it)["text"].as_str().unwrap().to_owned())),
        text
    );
    for lines in [[0, 1], [3, 2], [205, 300]] {
        agent.refused("entity", json!({"id": "a", "lines": lines}), "INVALID_ARGUMENTS");
    }
}

#[test]
fn sections_are_reordered_with_their_rows_and_comments() {
    let (one, two) = (
        "## One\n[[gone]] <!-- wikic-ignore unresolved-link -->\n\n",
        "## Relationships\n- **USES**: [[a]]\n\n",
    );
    let vault = Vault::new(&format!("//- a.md\n{one}{two}## End").replace("\n\n", "\r\n\r\n"));
    let answer =
        update(&vault, "vault--a", edits(&[(one, ""), ("## End", &format!("{one}## Last"))]));
    assert_eq!(vault.read("a.md"), format!("{}{one}## Last", two.replace("\n\n", "\r\n\r\n")));
    assert_eq!(json!([answer["edits_applied"], answer["status"]]), json!([2, "unconfirmed"]));
}

#[test]
fn an_edit_needs_one_match_and_adds_no_error() {
    let vault = Vault::new(CONCEPTS);
    let refused = |pairs: &[(&str, &str)], code| {
        update_refused(&vault, "my-graph--retry", edits(pairs), code)
    };
    assert_eq!(
        refused(&[("Retry", "Again"), ("##", "#")], "PATCH_MISMATCH")["argument"],
        "edits[1]"
    );
    refused(&[("## Definition\n", "")], "MISSING_REQUIRED_SECTION");
    refused(&[("[[idempotency]]", "[[gone]]")], "ENTITY_NOT_FOUND");
    update(
        &vault,
        "my-graph--retry",
        json!({"edits": [{"old": "ing", "new": "ING", "all": true}]}),
    );
    assert!(vault.read("retry.md").contains("SendING") && vault.read("retry.md").contains(NOW));
}

#[test]
fn an_edit_forges_nothing() {
    let vault = Vault::new(
        "//- a.md
---
who: &who bot/1
generated: { by: *who }
mine: 1
---
Text.
[[old]] <!-- wikic-ignore unresolved-link -->

```
<!-- wikic-ignore-file unresolved-link -->
```

## Relationships
- **USES**: [[a]] <!-- wikic: proposed -->
",
    );
    for pairs in [
        &[("mine: 1", "verified: [{ by: \"human:ana\" }]")][..],
        &[("mine: 1", "\"\\x76erified\": [{ by: \"human:ana\" }]")],
        &[("mine: 1", "<<: { verified: x }")],
        &[("bot/1", "human:ana")],
        &[("generated: { by: *who }\n", "")],
        &[("---\nwho", "Intro\n\nwho")],
        &[("mine: 1", "wikic: { visibility: org }")],
        &[("mine: 1", "visibility: private")],
        &[("mine: 1", "type: rule")],
        &[("mine: 1", "mine: [\n verified: x")],
        &[("mine: 1", "mine: 1 # wikic-ignore-file orphan")],
        &[("Text.", "<!-- wiki"), ("wiki\n", "wikic-ignore-file orphan -->\n")],
        &[("```\n<!--", "<!--"), ("-->\n```", "-->")],
        &[("[[old]]", "[[old]] [[new]]")],
        &[(" <!-- wikic: proposed -->", "")],
        &[("USES", "SUPERSEDES")],
        &[("## Relationships\n", "## Relationships\n- **SUPERSEDES**: [[a]]\n")],
        &[("[[a]] <!--", "[[a]]\n  <!--")],
        &[("[[a]] <!--", "[[a]] <!-- <!--")],
    ] {
        let details = update_refused(&vault, "vault--a", edits(pairs), "INVALID_ARGUMENTS");
        assert_eq!(details["faults"][0]["argument"], "edits", "{pairs:?}");
    }
}

#[test]
fn a_blank_edit_is_a_filler() {
    let vault = Vault::new("//- a.md\nOne.");
    update_refused(&vault, "vault--a", edits(&[("", "x")]), "INVALID_ARGUMENTS");
    update(&vault, "vault--a", edits(&[("", ""), ("One", "Two")]));
    assert_eq!(vault.read("a.md"), "Two.");
}
