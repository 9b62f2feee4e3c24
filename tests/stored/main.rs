//! Every stored format, as the version that brought it wrote it. All later versions have to open it.
//!
//! The real binary made each `.txt` file, and was stopped in the middle of its last rename. Never
//! edit one or make it again: when a format changes, add another workspace beside it.

#[path = "../support/mod.rs"]
mod support;

#[path = "../server/client.rs"]
#[allow(dead_code, reason = "the server's tests use the rest")]
mod client;
mod version_0_2_0;

use std::collections::BTreeMap;

use serde_json::{Value, json};
use support::mcp::each;
use support::{Run, Vault};

/// The token whose hash the workspace holds. It opens nothing else.
const TOKEN: &str = "wikic_ec086eba86b6098209110c3498159702cd14a7f4ddd541fa507fe96d658fb1c9";
const THE_DAY_AFTER: &str = "2026-03-03T09:00:00Z";

const EDIT_OF_MOORING: &str = "20260302-090000-000006-c4c795";
/// Its note holds a credential, so its text is recorded in private storage.
const EDIT_OF_BERTHS: &str = "20260302-090000-000007-1f4899";
const HELD_FACT: &str = "20260302-090000-000020-78c0b7";
const OPEN_QUESTION: &str = "q-03b7c1ea0225d950";

fn interrupted() -> Vault {
    Vault::of_format_1(include_str!("0.1.0.txt"))
}

fn recovered() -> Vault {
    let vault = interrupted();
    call(&vault, "changes", json!({}));
    vault
}

fn run(vault: &Vault, args: &[&str]) -> Run {
    Run::of(vault.command(args).env("WIKIC_NOW", THE_DAY_AFTER))
}

#[track_caller]
fn succeed(vault: &Vault, args: &[&str]) -> Value {
    let run = run(vault, args);
    assert_eq!(run.code, 0, "{run:?}");
    run.json()
}

#[track_caller]
fn call(vault: &Vault, tool: &str, arguments: Value) -> Value {
    succeed(vault, &["call", tool, &arguments.to_string(), "--as", "helper"])
}

#[track_caller]
fn review(vault: &Vault, args: &[&str]) -> Value {
    succeed(vault, &[&["review", "--json", "--as", "ana"], args].concat())
}

fn distinct<'a>(items: &'a Value, key: &str) -> Vec<&'a str> {
    let mut values = each(items, key);
    values.sort();
    values.dedup();
    values
}

#[test]
fn the_interrupted_rename_is_finished() {
    let vault = interrupted();
    assert!(vault.read("notes/mooring.md").contains("[[tide-tables]]"));
    assert_eq!(call(&vault, "changes", json!({}))["changes"][0]["action"], "rename");
    assert_eq!(
        vault.read("notes/mooring.md"),
        "# Mooring\r\n\r\nCheck the [[water-levels]] first.\r\n\r\nThen the wind.\r\n"
    );
}

#[test]
fn the_config_the_schemas_and_the_baseline_apply() {
    let vault = recovered();
    // Both would be findings, if `exclude` and `unchecked` did not apply.
    vault.write("drafts/a.md", "[[gone]]");
    vault.write("notes/templates/a.md", "[[gone]]");
    let findings = |args: &[&str]| {
        let report = run(&vault, &[&["check", "--format", "json"], args].concat()).json();
        each(&report["diagnostics"], "path").join(" ")
    };
    assert_eq!(findings(&[]), "notes/known.md notes/old/log.md");
    assert_eq!(findings(&["--baseline", "baseline.json"]), "");
    vault.write("notes/procedures/no-steps.md", "");
    assert_eq!(findings(&["--baseline", "baseline.json"]), "notes/procedures/no-steps.md");
}

#[test]
fn every_record_is_read() {
    let vault = recovered();
    let all = review(&vault, &["list", "--all"]);
    assert_eq!(all["unreadable"], json!([]));
    assert_eq!(all["changes"].as_array().unwrap().len(), 23);
    assert_eq!(
        distinct(&all["changes"], "status"),
        ["applied", "confirmed", "proposed", "rejected", "reverted", "unconfirmed"]
    );
    for id in each(&all["changes"], "change_id") {
        review(&vault, &["show", id]);
    }
    let inbox = review(&vault, &["list"]);
    assert_eq!(distinct(&inbox["changes"], "group").len(), 5, "{inbox}");
    assert!(inbox.to_string().contains("unsure"), "a note is lost: {inbox}");
}

#[test]
fn old_changes_can_be_decided_and_repeated() {
    let vault = recovered();
    review(&vault, &["confirm", HELD_FACT]);
    assert!(vault.read("memory/spring-inspection.md").contains("inspected every spring"));
    review(&vault, &["revert", EDIT_OF_BERTHS]);
    assert!(vault.read("notes/berths.md").ends_with("@gauge.example.\n"));

    let again = json!({"batch_id": "pool", "memories": [{"title": "A", "content": "B", "scope": "memory"}]});
    assert!(call(&vault, "remember", again).to_string().contains("DUPLICATE_BATCH"));
}

#[test]
fn stamps_and_sources_keep_their_meaning() {
    let vault = recovered();
    let entity = |id: &str| call(&vault, "entity", json!({"id": id}));
    assert_eq!(entity("notes--procedures/docking")["review"]["status"], "confirmed");
    assert_eq!(entity("org--cranes")["review"]["status"], "unconfirmed");
    let mail = entity("memory--valuations-935b68c419");
    assert!(mail["relationships"].as_array().unwrap().iter().any(|it| it["proposed"] == true));

    let checkpoints = json!({"entity_type": "checkpoint", "scope": "memory/web", "reach": "here"});
    assert_eq!(each(&call(&vault, "search", checkpoints)["hits"], "id"), ["memory--app/second"]);
    assert_eq!(call(&vault, "search", json!({"entity_type": "checkpoint"}))["_total"], 1);
    assert_eq!(call(&vault, "search", json!({"entity_type": "source"}))["_total"], 4);
    let answer = call(&vault, "ask", json!({"question": "How long is a valuation valid?"}));
    assert_eq!(answer["passages"][0]["source"], mail["id"]);
}

#[test]
fn the_token_opens_the_private_entities_of_its_person() {
    let vault = recovered();
    let server = vault.serve(&[]);
    let plan = server.client(TOKEN).call("entity", json!({"id": "notes--~ana/my-plan"}));
    assert_eq!(plan["content"], "Ask about [[mooring]].");
}

#[test]
fn an_open_question_and_the_limits_are_remembered() {
    let verdict = json!({"question_id": OPEN_QUESTION, "verdict": "confirm"});
    let answer = call(&recovered(), "respond", verdict);
    assert_eq!((&answer["effect"], &answer["limits"]["per_day"]), (&json!("confirmed"), &json!(4)));
}

#[test]
fn a_newer_format_is_refused_and_left_alone() {
    let record = format!(".wikic/inbox/{EDIT_OF_MOORING}.json");
    let own_record = format!(".wikic/local/inbox/{EDIT_OF_MOORING}.json");
    let tighten = r#"{"limits": {"per_day": 1}}"#;
    let create = r#"{"title": "New", "scope": "notes"}"#;
    let cases: [(&str, &[&str]); 8] = [
        ("wikic.toml", &["check"]),
        ("schemas/team.yaml", &["check"]),
        ("baseline.json", &["check", "--baseline", "baseline.json", "--update-baseline"]),
        (".wikic/local/tokens", &["token", "create", "helper"]),
        (&record, &["review", "confirm", EDIT_OF_MOORING, "--as", "ana"]),
        (&own_record, &["review", "confirm", EDIT_OF_MOORING, "--as", "ana"]),
        (".wikic/private/ana/questions.json", &["call", "respond", tighten, "--as", "helper"]),
        (".wikic/journal/plan.json", &["call", "create", create, "--as", "helper"]),
    ];
    for (path, command) in cases {
        let vault = if path.contains("journal") { interrupted() } else { recovered() };
        let text = vault.read(path);
        let (before, after) = text.split_at(text.find("format").unwrap());
        let (between, rest) = after.split_once(['1', '2']).unwrap();
        vault.write(path, format!("{before}{between}999{rest}"));
        let stored = || {
            // The journal moves into local state as it is.
            let moved = |path: String| path.replace(".wikic/journal", ".wikic/local/journal");
            let mut files =
                BTreeMap::from_iter(vault.files().into_iter().map(|it| (moved(it.0), it.1)));
            files.retain(|path, _| {
                !path.starts_with(".wikic/local/cache/") && !path.ends_with("/lock")
            });
            files
        };
        let (files, run) = (stored(), run(&vault, command));
        let said = format!("{}{}", run.stdout, run.stderr);
        let names_cause = said.contains("format 999") || said.contains("newer wikic");
        assert!(run.code != 0 && names_cause, "{path}: {run:?}");
        assert!(stored() == files, "a file has changed beside a newer {path}");
    }
}

#[test]
fn records_entries_and_the_journal_of_format_2_are_read() {
    let vault = Vault::new(include_str!("format-2.txt"));
    assert_eq!(succeed(&vault, &["recover", "--json"])["taken"], "finish");
    let all = succeed(&vault, &["review", "--json", "list", "--all"]);
    assert_eq!((all["changes"].as_array().unwrap().len(), &all["unreadable"]), (5, &json!([])));

    succeed(&vault, &["review", "--json", "confirm", "20260302-090000-000003-214359"]);
    assert!(vault.read("held/fees.md").ends_with("Ten a night.\n"));
    vault.write("log.md", vault.read("log.md").replace("000 calm", "000 rough"));
    succeed(&vault, &["review", "--json", "revert", "20260302-090000-000000-34d4d1"]);
    assert!(vault.read("log.md").ends_with("on this watch.\n"));
    let plan = succeed(&vault, &["call", "entity", r#"{"id": "port--~local/my-plan"}"#]);
    assert_eq!(plan["content"], "Sail early.");
}
