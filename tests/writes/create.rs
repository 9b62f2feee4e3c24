use expect_test::expect;
use serde_json::{Value, json};

use crate::support::Vault;
use crate::support::mcp::each;
use crate::{CONCEPTS, NOW, agent, refused};

fn concept(title: &str) -> Value {
    json!({"entity_type": "concept", "title": title, "sections": {"explanation": "Like [[my-graph--retry]].", "definition": "Compare, then set."}})
}

#[test]
fn writes_a_typed_entity_with_defaults_dates_and_provenance() {
    let vault = Vault::new(CONCEPTS);
    let mut agent = agent(&vault);
    let mut arguments = concept("Optimistic locking");
    arguments["metadata"] = json!({"tags": ["no", "a: b"], "maturity": "stable"});
    arguments["relations"] = json!([{"type": "DependsOn", "to": "my-graph--idempotency"}]);
    arguments["session"] = "s1".into();
    let answer = agent.call("create", arguments);
    expect![[r#"
        ---
        type: concept
        created_date: 2026-07-02T21:13:14Z
        last_modified: 2026-07-02T21:13:14Z
        abstraction_level: concrete
        tags: ["no", "a: b"]
        maturity: stable
        generated: { by: test-agent/1.0, at: 2026-07-02T21:13:14Z }
        wikic: { session: s1 }
        ---

        # Optimistic locking

        ## Definition
        Compare, then set.

        ## Explanation
        Like [[retry]].

        ## Relationships
        - **DEPENDS_ON**: [[idempotency]]
    "#]]
    .assert_eq(&vault.read("optimistic-locking.md"));

    let keys = ["id", "mem", "title", "file_path", "created_date", "_mem_schema"];
    assert_eq!(
        keys.map(|key| answer[key].as_str().unwrap()),
        [
            "my-graph--optimistic-locking",
            "my-graph",
            "Optimistic locking",
            "optimistic-locking.md",
            NOW,
            "default@1.0.0"
        ]
    );
    let rest = json!([
        answer["commit_sha"],
        answer["durable"],
        answer["orphan_stubs_removed"],
        answer["warnings"]
    ]);
    assert_eq!(rest, json!([null, true, [], []]));
    assert!(answer["change_id"].is_string() && answer["type_guidance"]["concept"][0].is_string());
    assert_eq!(agent.call("entity", json!({"id": answer["id"]}))["_hash"], answer["_hash"]);
    assert_eq!(
        each(&agent.call("search", json!({"text": "compare"}))["hits"], "id"),
        [answer["id"].as_str().unwrap()]
    );
    assert_eq!(vault.findings(&["optimistic-locking.md"]), [""; 0]);
}

#[test]
fn a_refusal_names_every_fault_and_what_is_needed() {
    let vault = Vault::new(CONCEPTS);
    let details = refused(
        &vault,
        "create",
        json!({"entity_type": "concept", "title": "Lock", "metadata": {"maturity": "ripe"}}),
        "MISSING_REQUIRED_SECTION",
    );
    assert_eq!(
        (&details["entity_type"], &details["missing_count"]),
        (&json!("concept"), &json!(2))
    );
    assert_eq!(each(&details["sections"], "key"), ["definition", "explanation"]);
    assert_eq!(each(&details["sections"], "heading"), ["Definition", "Explanation"]);
    assert!(
        details["sections"][0]["write_rules"][0].is_string()
            && details["type_guidance"]["concept"].is_array()
    );
    assert_eq!(
        each(&details["refusals"], "code"),
        ["MISSING_REQUIRED_SECTION", "VALIDATION_FAILED"]
    );

    let details = refused(
        &vault,
        "create",
        json!({"entity_type": "concpet", "title": "Lock"}),
        "UNKNOWN_ENTITY_TYPE",
    );
    assert_eq!(details["suggestions"], json!(["concept"]));
    let mut arguments = concept("Lock");
    arguments["sections"]["bounderies"] = "Typo.".into();
    assert_eq!(refused(&vault, "create", arguments, "UNKNOWN_SECTION")["suggestion"], "boundaries");
}

#[test]
fn a_title_is_taken_once_and_a_slug_gets_a_suffix() {
    let vault =
        Vault::new("//- Pump One.md\n//- old.md\n---\nwikic: { archived: { by: x } }\n---\n# Old");
    let mut agent = agent(&vault);
    let mut path = |title: &str| agent.call("create", json!({"title": title}))["file_path"].take();
    assert_eq!(
        ["C++", "C#", "Crème 東京", "CON", "?!", "Old"].map(&mut path),
        ["c.md", "c-2.md", "crème-東京.md", "con-2.md", "untitled.md", "old-2.md"]
    );
    for taken in ["c#", "pump one", "Cre\u{300}me 東京"] {
        assert!(
            refused(&vault, "create", json!({"title": taken}), "ENTITY_ALREADY_EXISTS")["id"]
                .is_string()
        );
    }
}

#[test]
fn a_plain_note_takes_free_markdown_and_any_title_stays_text() {
    let vault = Vault::new("");
    let mut agent = agent(&vault);
    let title = "a: *b* [[c]] #d";
    let id =
        agent.call("create", json!({"title": title, "content": "Intro\n\n## Part\nText"}))["id"]
            .take();
    let entity = agent.call("entity", json!({"id": id}));
    assert_eq!(
        json!([entity["title"], entity["content"], entity["sections"], entity["relationships"]]),
        json!([title, "Intro", {"part": "Text"}, []])
    );
    for bad in [
        json!({"title": "a\n---\nb"}),
        json!({"title": " "}),
        json!({"title": "x".repeat(201)}),
        json!({"title": "T", "content": "a\0b"}),
        json!({"title": "T", "content": "## Relationships\n- **X**: [[a]]"}),
    ] {
        refused(&vault, "create", bad, "INVALID_ARGUMENTS");
    }
}

#[test]
fn a_missing_target_is_refused_while_that_is_an_error_and_a_stub_otherwise() {
    let vault = Vault::new(CONCEPTS);
    let arguments = json!({"title": "Note", "content": "See [[retyr]]."});
    assert_eq!(
        refused(&vault, "create", arguments.clone(), "ENTITY_NOT_FOUND")["suggestions"],
        json!(["my-graph--retry"])
    );

    vault.write("wikic.toml", "[mems.my-graph]\n[rules]\nunresolved-link = 'warn'");
    let mut agent = agent(&vault);
    assert_eq!(each(&agent.call("create", arguments)["warnings"], "rule"), ["unresolved-link"]);
    assert_eq!(agent.call("entity", json!({"id": "my-graph--retyr"}))["stub"], true);
    let details = agent.refused(
        "update",
        json!({"id": "my-graph--retyr", "expected_hash": "0"}),
        "HASH_MISMATCH",
    );
    assert_eq!(details["is_stub"], true);
    let answer = crate::update(&vault, "my-graph--note", json!({"content": "No link."}));
    assert_eq!(answer["orphan_stubs_removed"], json!(["my-graph--retyr"]));
}

#[test]
fn a_new_name_that_takes_over_a_persons_link_is_reported_and_waits() {
    let vault = Vault::new("//- a.md\n[[plan]]\n//- x/plan.md");
    let answer = agent(&vault).call("create", json!({"title": "Plan"}));
    assert_eq!(each(&answer["warnings"], "rule"), ["captured-link"]);
    assert_eq!(
        (&answer["status"], &answer["reasons"]),
        (&json!("unconfirmed"), &json!(["captured-link"]))
    );
}

#[test]
fn the_scope_picks_the_mem_and_folder_and_cannot_leave_them() {
    let vault = Vault::new(
        "//- wikic.toml\nexclude = ['a/out']\nmems.a.path = 'a'\nmems.b.path = 'b'\n//- a/Docs/x.md\n//- b/y.md",
    );
    let at = |scope: &str| json!({"title": "T", "scope": scope});
    assert_eq!(
        refused(&vault, "create", json!({"title": "T"}), "SCOPE_REQUIRED")["mems"],
        json!(["a", "b"])
    );
    refused(&vault, "create", at("c"), "UNKNOWN_SCOPE");
    for scope in
        ["a/../b", "a/..\\..", "/a/x", "a/.wikic", "a/.git/hooks", "a/out", "a/Docs/x.md", "a/c:"]
    {
        refused(&vault, "create", at(scope), "INVALID_PATH");
    }
    for device in ["a/aux", "a/NUL .txt", "a/CONIN$", "a/com¹", "a/lpt1.old"] {
        refused(&vault, "create", at(device), "INVALID_PATH");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(vault.path("b"), vault.path("a/link")).unwrap();
        refused(&vault, "create", at("a/link"), "INVALID_PATH");
    }
    assert_eq!(agent(&vault).call("create", at("a/docs/new"))["id"], "a--Docs/new/t");
}

#[test]
fn a_dry_run_makes_the_same_checks_and_writes_nothing() {
    let vault = Vault::new(CONCEPTS);
    let before = vault.files();
    let mut agent = agent(&vault);
    let mut arguments = concept("Lock");
    arguments["dry_run"] = true.into();
    let answer = agent.call("create", arguments);
    assert!(
        answer["diff"].as_str().unwrap().contains("+++ b/lock.md\n@@ -0,0")
            && answer["change_id"].is_null()
    );
    agent.refused(
        "create",
        json!({"entity_type": "concept", "title": "Lock", "dry_run": true}),
        "MISSING_REQUIRED_SECTION",
    );
    agent.refused("entity", json!({"id": "lock"}), "ENTITY_NOT_FOUND");
    assert_eq!(vault.files(), before);
}
