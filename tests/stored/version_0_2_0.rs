//! The workspace that version 0.2.0 wrote, with every kind of thing that it stores.

use serde_json::json;

use crate::support::Vault;
use crate::support::mcp::each;
use crate::{call, distinct, review, run, succeed};

/// The token whose hash the workspace holds. It opens nothing else.
const TOKEN: &str = "wikic_774af4d2933698bd8ef44e14c99473295e3722d6e3480952666ed74461473e3c";

fn recovered() -> Vault {
    let vault = Vault::new(include_str!("0.2.0.txt"));
    assert_eq!(succeed(&vault, &["recover", "--json"])["taken"], "finish");
    vault
}

/// The id of the newest change with this summary.
#[track_caller]
fn change(vault: &Vault, summary: &str) -> String {
    let all = review(vault, &["list", "--all"]);
    let found = all["changes"].as_array().unwrap().iter().find(|it| it["summary"] == summary);
    found.unwrap()["change_id"].as_str().unwrap().into()
}

#[test]
fn the_rename_is_finished_and_the_settings_apply() {
    let vault = recovered();
    let mooring = "# Mooring\r\n\r\nCheck the [[water-levels]] first.\r\n";
    assert_eq!(vault.read("notes/mooring.md"), mooring);
    let known = ["notes/known.md:1:5 unresolved-link", "notes/old/log.md:1:5 unresolved-link"];
    assert_eq!(vault.findings(&[]), known);
    vault.write("notes/docking.md", "#procedure");
    assert_eq!(vault.findings(&["--baseline", "baseline.json"]), ["notes/docking.md:1:1 owned"]);
    // `include` reads the first, and `language` knows the plural of the second.
    for (word, id) in [("buoy", "notes--ignored"), ("Haus", "org--about")] {
        assert_eq!(each(&call(&vault, "search", json!({"text": word}))["hits"], "id"), [id]);
    }
}

#[test]
fn every_record_is_read() {
    let vault = recovered();
    let all = review(&vault, &["list", "--all"]);
    assert_eq!((all["changes"].as_array().unwrap().len(), &all["unreadable"]), (39, &json!([])));
    assert_eq!(
        distinct(&all["changes"], "status"),
        ["applied", "confirmed", "proposed", "rejected", "reverted", "unconfirmed"]
    );
    for id in each(&all["changes"], "change_id") {
        review(&vault, &["show", id]);
    }
    let deferred = review(&vault, &["list", "--kind", "deferred"]);
    assert_eq!(each(&deferred["changes"], "summary"), ["Update notes/fenders.md"]);
    assert!(!all.to_string().contains("Update notes/secret.md"), "a purged record is back");
}

#[test]
fn each_kind_of_change_can_be_decided() {
    let vault = recovered();
    let decide = |verb, summary| review(&vault, &[verb, &change(&vault, summary)]);
    // A long note and a long line are recorded in part, so their edits have to be found again.
    let watches = vault.read("notes/watches.md").replace("000 calm", "An entry.\n000 calm");
    vault.write("notes/watches.md", &watches);
    decide("reject", "Update notes/watches.md");
    assert_eq!(vault.read("notes/watches.md"), watches.replace("045 rough", "045 calm"));
    decide("reject", "Update notes/soundings.md");
    assert!(vault.read("notes/soundings.md").contains(" d949 d950 d951 "));

    // This one was edited when it was confirmed.
    assert!(vault.read("notes/berths.md").contains("Berth 5"));
    decide("revert", "Update notes/berths.md");
    assert!(!vault.read("notes/berths.md").contains("is shallow"));
    decide("revert", "Delete notes/scrap.md");
    assert!(vault.read("notes/scrap.md").contains("# Scrap"));
    decide("revert", "Merge notes/lines.md into notes/ropes.md");
    assert!(vault.read("notes/lines.md").contains("# Lines"));
    decide("revert", "Undo 2 changes");
    assert!(vault.read("notes/night-two.md").contains("Quiet."));

    decide("confirm", "Create memory/spring-inspection.md");
    assert!(vault.read("memory/spring-inspection.md").contains("inspected every spring"));
    decide("confirm", "Delete notes/lights.md");
    assert!(!vault.path("notes/lights.md").exists());
}

#[test]
fn a_clone_has_the_entries_of_what_waits() {
    let vault = recovered();
    let clone = Vault::new("");
    for (path, bytes) in vault.files() {
        if !path.starts_with(".wikic/") || path.starts_with(".wikic/inbox/") {
            clone.write(&path, bytes);
        }
    }
    let waits = || run(&clone, &["check", "org", "--deny", "unconfirmed"]).code == 1;
    assert!(waits());
    review(&clone, &["confirm", &change(&vault, "Create org/cranes.md")]);
    assert!(!waits());
}

#[test]
fn stamps_sources_and_batches_keep_their_meaning() {
    let vault = recovered();
    let entity = |id: &str| call(&vault, "entity", json!({"id": id}));
    assert_eq!(entity("org--harbour")["review"]["status"], "confirmed");
    assert_eq!(entity("org--cranes")["review"]["status"], "unconfirmed");
    let search = |arguments| call(&vault, "search", arguments);
    let checkpoints = json!({"entity_type": "checkpoint", "scope": "memory/web", "reach": "here"});
    assert_eq!(each(&search(checkpoints)["hits"], "id"), ["memory--app/second"]);
    // A mail, its attachment, a meeting, an excerpt, and two private observations.
    assert_eq!(search(json!({"entity_type": "source"}))["_total"], 6);

    let source = |question: &str| {
        let answer = call(&vault, "ask", json!({"question": question}));
        answer["passages"][0]["source"].as_str().unwrap().to_owned()
    };
    let mail = entity(&source("How long is a valuation valid?"));
    assert!(mail["relationships"].as_array().unwrap().iter().any(|it| it["proposed"] == true));
    assert!(source("Must visitors sign in?").starts_with("memory--excerpt-"));

    let memory = json!({"title": "A", "content": "B", "scope": "memory"});
    let again = call(&vault, "remember", json!({"batch_id": "pool", "memories": [memory]}));
    assert!(again.to_string().contains("DUPLICATE_BATCH"));
}

#[test]
fn the_token_private_notes_and_open_question_work() {
    let vault = recovered();
    let questions: serde_json::Value =
        serde_json::from_str(&vault.read(".wikic/private/ana/questions.json")).unwrap();
    let verdict = json!({"question_id": questions["asked"][0]["id"], "verdict": "confirm"});
    let answer = call(&vault, "respond", verdict);
    assert_eq!((&answer["effect"], &answer["limits"]["per_day"]), (&json!("confirmed"), &json!(4)));

    let server = vault.serve(&[]);
    let plan = server.client(TOKEN).call("entity", json!({"id": "notes--~ana/my-plan"}));
    assert_eq!(plan["content"], "Ask about [[mooring]].");
}
