use expect_test::expect;
use serde_json::json;

use crate::support::Vault;
use crate::support::mcp::each;
use crate::{CONCEPTS, NOW, agent, fresh, refused, update, update_refused};

const RETRY: &str = "my-graph--retry";

#[test]
fn changes_what_was_asked_and_its_stamp_and_nothing_else() {
    let vault = Vault::new(CONCEPTS);
    let answer = update(
        &vault,
        RETRY,
        json!({
            "sections": {"significance": "Saves requests."},
            "append_sections": {"Definition": "Later."},
            "patch_sections": {"explanation": {"old": "Needs", "new": "Only safe with"}},
            "metadata": {"maturity": "stable"},
        }),
    );
    expect![[r#"
        ---
        type: concept # a person's comment
        last_modified: 2026-07-02T21:13:14Z
        mine: 007
        maturity: stable
        ---
        # Retry

        ## Definition
        Sending again.

        Later.

        ## Explanation
        Only safe with [[idempotency]].

        ## Significance
        Saves requests.
    "#]]
    .assert_eq(&vault.read("retry.md"));
    assert_eq!(
        answer["modified_sections"],
        json!({"added": ["significance"], "patched": ["explanation"], "appended": ["Definition"]})
    );
    assert_eq!(
        json!([answer["title"], answer["modified_date"], answer["modified_metadata"]]),
        json!(["Retry", NOW, {"set": ["maturity"]}])
    );
    assert_eq!(agent(&vault).call("entity", json!({"id": RETRY}))["_hash"], answer["_hash"]);
}

#[test]
fn a_write_that_changes_nothing_touches_no_file() {
    let vault = Vault::new(CONCEPTS);
    let modified = || vault.path("retry.md").metadata().unwrap().modified().unwrap();
    let before = modified();
    let answer = update(
        &vault,
        RETRY,
        json!({"sections": {"definition": "Sending again."}, "metadata": {"mine": "007"}, "metadata_unset": ["absent"]}),
    );
    assert_eq!(json!([answer["change_id"], answer["modified_sections"]]), json!([null, {}]));
    assert!(modified() == before && !vault.path(".wikic/local/history").exists());
}

#[test]
fn a_write_needs_the_exact_id() {
    let vault = Vault::new("//- Pump One.md");
    for id in ["vault--Pump Nine", "Pump One"] {
        let details = refused(
            &vault,
            "update",
            json!({"id": id, "expected_hash": "0", "content": "x"}),
            "ENTITY_NOT_FOUND",
        );
        assert_eq!(details["suggestions"], json!(["vault--Pump One"]));
    }
}

#[test]
fn a_hand_edit_after_the_read_is_a_hash_mismatch() {
    let vault = Vault::new("//- a.md\nfirst");
    let mut agent = agent(&vault);
    let arguments = fresh(&mut agent, "vault--a", json!({"content": "agent"}));
    vault.write("a.md", "person");
    let details = agent.refused("update", arguments, "HASH_MISMATCH");
    let current = agent.call("entity", json!({"id": "a"}))["_hash"].take();
    assert_eq!(details, json!({"id": "vault--a", "current": current, "is_stub": false}));
    assert_eq!(vault.read("a.md"), "person");
}

#[test]
fn the_encoding_and_line_endings_of_a_file_stay() {
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let (before, after) = (
        "\u{feff}---\r\na: é\r\n---\r\n## S\r\nx\r\n",
        "\u{feff}---\r\na: é\r\nk: v\r\n---\r\n## S\r\nx\r\n\r\ny\r\nz\r\n",
    );
    for encode in [|text: &str| text.as_bytes().to_vec(), utf16] {
        let vault = Vault::new("");
        vault.write("a.md", encode(before));
        update(
            &vault,
            "vault--a",
            json!({"metadata": {"k": "v"}, "append_sections": {"s": "y\nz"}}),
        );
        assert_eq!(vault.user_files()["a.md"], encode(after));
    }
}

#[test]
fn broken_frontmatter_refuses_a_key_but_not_a_section() {
    let vault = Vault::new("//- a.md\n---\nk: [\n---\n# Boat\n## Sails\nold [[gone]]\n## Hull");
    let details =
        update_refused(&vault, "vault--a", json!({"metadata": {"z": 1}}), "INVALID_FRONTMATTER");
    assert_eq!(json!([details["line"], details["column"]]), json!([2, 4]));
    update(&vault, "vault--a", json!({"append_sections": {"Sails": "new"}}));
    assert_eq!(
        vault.read("a.md"),
        "---\nk: [\n---\n# Boat\n## Sails\nold [[gone]]\n\nnew\n## Hull"
    );
}

#[test]
fn a_write_cannot_add_an_error_to_any_file() {
    let vault = Vault::new(CONCEPTS);
    update_refused(
        &vault,
        RETRY,
        json!({"sections": {"definition": ""}}),
        "MISSING_REQUIRED_SECTION",
    );
    update_refused(&vault, RETRY, json!({"metadata": {"maturity": "ripe"}}), "VALIDATION_FAILED");
    assert_eq!(
        each(&update(&vault, RETRY, json!({"metadata": {"colour": "red"}}))["warnings"], "rule"),
        ["unknown-field"]
    );

    let vault = Vault::new("//- a.md\n---\naliases: [Nick]\n---\n//- b.md\n[[Nick]]");
    let details = update_refused(
        &vault,
        "vault--a",
        json!({"metadata_unset": ["aliases"]}),
        "ENTITY_NOT_FOUND",
    );
    assert_eq!(each(&details["diagnostics"], "path"), ["b.md"]);
}

#[test]
fn text_cannot_escape_its_place_or_forge_our_marks() {
    let vault = Vault::new(CONCEPTS);
    let arguments = json!({
        "metadata": {"type": "memo", "verified": {"by": "human:ana"}},
        "metadata_unset": ["generated", "wikic"],
        "content": "```",
        "sections": {"definition": "x\n## Explanation"},
        "append_sections": {"explanation": "[[gone]] <!-- wikic-ignore unresolved-link -->"},
    });
    assert_eq!(update_refused(&vault, RETRY, arguments, "INVALID_ARGUMENTS")["fault_count"], 7);
    let patch = json!({"patch_sections": {"definition": {"old": "n", "new": ""}}});
    assert_eq!(update_refused(&vault, RETRY, patch, "PATCH_MISMATCH")["occurrences"], 3);
}

#[test]
fn a_credential_is_stored_nowhere_and_can_be_taken_out() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let vault = Vault::new(&format!("//- a.md\n## Keys\n{token}\n//- b.md\n## S\nghp_X"));
    for arguments in [
        json!({"title": "T", "content": token}),
        json!({"title": "T", "reason": token}),
        json!({"title": "T", "metadata": {&token: 1}}),
    ] {
        assert!(
            !refused(&vault, "create", arguments, "SECRET_DETECTED").to_string().contains(&token)
        );
    }
    update_refused(
        &vault,
        "vault--b",
        json!({"patch_sections": {"s": {"old": "X", "new": &token[4..]}}}),
        "SECRET_DETECTED",
    );

    update(
        &vault,
        "vault--a",
        json!({"patch_sections": {"keys": {"old": token, "new": "The password is in the safe."}}}),
    );
    let holders = Vec::from_iter(
        vault
            .files()
            .into_iter()
            .filter(|(_, bytes)| String::from_utf8_lossy(bytes).contains(&token)),
    );
    assert!(holders.len() == 1 && holders[0].0.starts_with(".wikic/local/"), "{holders:?}");
}
