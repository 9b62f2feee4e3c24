use serde_json::json;

use crate::support::Vault;
use crate::support::mcp::each;
use crate::{agent_on, edge, memory, remember, with, workspace};

#[test]
fn a_batch_links_its_drafts_and_what_exists_in_one_change() {
    // Its name is the one that the new error will get, in another folder.
    let vault = workspace("//- old/pool-exhausted.md\n# Something else\n");
    let mut agent = agent_on(&vault, 1);
    let postgres = remember(&mut agent, memory("technology", "Postgres", "Version 17."), &[]);
    let fix = with(
        with(memory("fix", "Close the cursor", "It leaked."), "scope", "old"),
        "tags",
        "db, slow tests",
    );
    let ack = agent.call("remember", json!({
        "memories": [fix, memory("error", "Pool exhausted", "Too many clients.")],
        "edges": [edge("fix", "FIXES", "error"), edge("fix", "uses", &postgres), edge(&postgres, "CAUSES", "error")],
    }));
    assert_eq!(each(&ack["created"], "id"), ["m--old/close-the-cursor", "m--pool-exhausted"]);
    assert_eq!([&ack["rejections"], &ack["similar_to"], &ack["unverified"]], [&json!([]); 3]);
    let fix = agent.call("entity", json!({"id": "m--old/close-the-cursor"}));
    assert_eq!(each(&fix["relationships"], "to"), ["m--pool-exhausted", "m--postgres"]);
    assert_eq!(
        (&fix["content"], &fix["metadata"]["tags"]),
        (&json!("It leaked."), &json!(["db", "slow-tests"]))
    );
    assert_eq!(fix["_hash"], ack["created"][0]["_hash"]);
    let changes = agent.call("changes", json!({"id": postgres}))["changes"].take();
    assert_eq!(
        (&changes[0]["change_id"], &changes[0]["entity_count"]),
        (&ack["change_id"], &json!(3))
    );
}

#[test]
fn a_batch_with_several_faults_names_them_all_and_writes_nothing() {
    let vault = workspace("");
    let before = vault.user_files();
    let details = agent_on(&vault, 1).refused(
        "remember",
        json!({
            "memories": [
                memory("fix", "Fine", "Nothing is wrong with this one."),
                memory("note", &"long ".repeat(30), " "),
                memory("fxi", "Unknown type", "Text."),
                with(with(memory("error", "", "Text."), "confidence", 0.9), "visibility", "world"),
                with(memory("command", "Odd key", "Text."), "contnet", "x"),
            ],
            "edges": [
                edge("fix", "MENDS", "error"),
                edge("fix", "FIXES", "nobody"),
                edge("fix", "FIXES", "command"),
                edge("fix", "SIMILAR_TO", "command"),
            ],
        }),
        "ENTITY_NOT_FOUND",
    );
    let [codes, said] = ["code", "detail"].map(|key| each(&details["rejections"], key));
    for code in
        ["UNKNOWN_ENTITY_TYPE", "INVALID_REL_TYPE", "INVALID_TYPE_TRIPLE", "COMPUTED_KIND_REJECTED"]
    {
        assert!(codes.contains(&code), "no {code} in {said:#?}");
    }
    for place in [
        "[1].title",
        "[1].content",
        "[3].title",
        "[3].confidence",
        "[3].visibility",
        "[4].contnet",
        "nobody",
    ] {
        assert!(said.iter().any(|it| it.contains(place)), "no {place} in {said:#?}");
    }
    assert!(each(&details["rejections"], "hint").iter().all(|hint| !hint.is_empty()));
    assert_eq!(vault.user_files(), before);
}

#[test]
fn the_size_and_types_of_a_batch_are_bounded() {
    let vault = workspace("");
    let mut agent = agent_on(&vault, 1);
    let note = json!({"title": "A note", "content": "Text."});
    for count in [0, 6] {
        agent.refused("remember", json!({"memories": vec![&note; count]}), "INVALID_ARGUMENTS");
    }
    agent.refused("remember", json!({"memories": [&note, &note]}), "ENTITY_ALREADY_EXISTS");
    for type_name in ["checkpoint", "rule", "source", "skill"] {
        agent.refused(
            "remember",
            json!({"memories": [memory(type_name, "A", "B")]}),
            "UNKNOWN_ENTITY_TYPE",
        );
    }
    let ack = agent.call(
        "remember",
        json!({"memories": [with(note.clone(), "title", "C++"), with(note, "title", "C#")]}),
    );
    assert_eq!(each(&ack["created"], "id"), ["m--c", "m--c-2"]);
    assert_eq!(each(&ack["created"], "type"), ["note", "note"]);
    let plain = json!(Vault::new("//- a.md").mcp(&[]).tools());
    assert!(
        each(&plain, "name").iter().all(|it| !["remember", "checkpoint", "context"].contains(it))
    );
}

#[test]
fn a_dry_run_is_the_preflight() {
    let vault = workspace("");
    let mut agent = agent_on(&vault, 1);
    remember(&mut agent, memory("note", "Tests need UTC", "Set TZ before running them."), &[]);
    let before = vault.files();
    let batch = json!({"memories": [memory("note", "Time zone", "Set TZ before running them.")], "batch_id": "b"});
    let ack = agent.call("remember", with(batch.clone(), "dry_run", true));
    assert_eq!(ack["similar_to"][0]["suggestion"], "duplicate");
    assert!(!ack["unverified"].as_array().unwrap().is_empty() && ack["diff"].is_string());
    assert_eq!(vault.files(), before);
    assert_eq!(agent.call("remember", batch)["rejections"], json!([]));
}

#[test]
fn a_repeated_batch_gives_the_first_ack_from_any_process() {
    let vault = workspace("");
    remember(&mut agent_on(&vault, 1), memory("note", "Old", "Retry twice."), &[]);
    let batch = json!({"memories": [memory("note", "New", "Retry twice.")], "batch_id": "b-1"});
    let first = agent_on(&vault, 1).call("remember", batch.clone());
    let before = vault.files();
    let again = agent_on(&vault, 2).call("remember", batch.clone());
    assert_eq!(each(&again["rejections"], "code"), ["DUPLICATE_BATCH"]);
    assert_eq!(with(again, "rejections", json!([])), first);
    assert_eq!(vault.files(), before);
    agent_on(&vault, 2).refused(
        "remember",
        with(batch, "batch_id", "b-2"),
        "ENTITY_ALREADY_EXISTS",
    );
}

#[test]
fn a_stale_fingerprint_is_refused() {
    let vault = workspace("");
    let mut agent = agent_on(&vault, 1);
    let batch = json!({"memories": [memory("fix", "A", "B")]});
    let stale = with(batch.clone(), "schema_fingerprint", "0123456789abcdef");
    let current = agent.refused("remember", stale, "INCOMPATIBLE_ONTOLOGY")["current"][1].take();
    assert!(
        agent.try_call("schema", json!({"name": "dev"})).text.contains(current.as_str().unwrap())
    );
    agent.call("remember", with(batch, "schema_fingerprint", current));
}

#[test]
fn a_lock_that_stays_busy_is_a_refusal_with_a_wait() {
    let vault = workspace("//- .wikic/local/lock\n");
    let lock = std::fs::File::options().write(true).open(vault.path(".wikic/local/lock")).unwrap();
    lock.lock().unwrap();
    let details = agent_on(&vault, 1).refused(
        "remember",
        json!({"memories": [memory("fix", "A", "B")]}),
        "RATE_LIMITED",
    );
    assert!(details["retry_after_ms"].as_u64() > Some(0));
}

#[test]
fn no_shared_file_names_a_private_memory() {
    let vault = workspace("");
    let mut agent = agent_on(&vault, 1);
    let private = with(
        memory("problem", "Hush hush", "Builds are slow on Mondays."),
        "visibility",
        "private",
    );
    let memories = json!([private, memory("technology", "Bazel", "Builds things.")]);
    let outward = json!({"memories": memories, "edges": [edge("technology", "CAUSES", "problem")]});
    agent.refused("remember", outward, "VISIBILITY_WIDENING");
    let inward = json!({"memories": memories, "edges": [edge("problem", "USES", "technology")], "batch_id": "1"});
    assert_eq!(agent.call("remember", inward)["id"], "m--~local/hush-hush");
    let alike = json!({"memories": [memory("note", "Mondays", "Builds are slow on Mondays.")], "batch_id": "2"});
    assert_eq!(agent.call("remember", alike)["similar_to"][0]["id"], "m--~local/hush-hush");
    let is_shared = |path: &str| {
        !path.starts_with(".wikic/private/") && !path.starts_with(".wikic/local/cache/")
    };
    for (path, bytes) in vault.files().iter().filter(|(path, _)| is_shared(path)) {
        assert!(!String::from_utf8_lossy(bytes).to_lowercase().contains("hush"), "in {path}");
    }
}

#[test]
fn a_session_finds_its_writes_again() {
    let vault = workspace("");
    let mut agent = agent_on(&vault, 1);
    agent.call("remember", json!({"memories": [memory("fix", "Mine", "A")], "session": "monday"}));
    remember(&mut agent, memory("fix", "Other", "B"), &[]);
    assert_eq!(
        each(&agent.call("search", json!({"filters": {"session": "monday"}}))["hits"], "id"),
        ["m--mine"]
    );
    assert_eq!(
        each(&agent.call("changes", json!({"session": "monday"}))["changes"], "action"),
        ["remember"]
    );
}
