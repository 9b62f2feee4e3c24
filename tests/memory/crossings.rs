//! Memory where it meets private entities, review, grants and people's own notes.

use serde_json::json;

use crate::support::mcp::each;
use crate::*;

fn private(arguments: Value) -> Value {
    with(arguments, "visibility", "private")
}

fn review(vault: &Vault, verdict: &str, answer: &Value) {
    let run = vault.run(&["review", verdict, answer["change_id"].as_str().unwrap()]);
    assert_eq!(run.code, 0, "{run:?}");
}

#[test]
fn a_private_checkpoint_stands_beside_the_shared_one_and_cannot_replace_it() {
    let vault = workspace("");
    let mut agent = agent_on(&vault, 1);
    agent.call("checkpoint", checkpoint("Ours", "app"));
    let mine = private(checkpoint("Mine", "app"));
    agent.refused(
        "checkpoint",
        with(mine.clone(), "supersedes", "m--app/ours"),
        "INVALID_ARGUMENTS",
    );
    agent.call("checkpoint", mine);
    agent.refused("checkpoint", private(checkpoint("Again", "app")), "CHECKPOINT_EXISTS");
}

#[test]
fn a_mixed_batch_is_in_the_shared_history_without_its_private_part() {
    let vault = workspace("");
    let memories = [private(memory("note", "Quokka", "Mine.")), memory("fix", "Ours", "Shared.")];
    let batch = json!({"memories": memories, "batch_id": "b", "reason": "quokka"});
    let first = agent_on(&vault, 1).call("remember", batch.clone());
    let record = vault.read(&format!(
        ".wikic/local/history/2026-03/{}.json",
        first["change_id"].as_str().unwrap()
    ));
    assert!(record.contains("ours.md") && !record.to_lowercase().contains("quokka"), "{record}");
    assert_eq!(with(agent_on(&vault, 1).call("remember", batch), "rejections", json!([])), first);
}

#[test]
fn rejecting_a_contested_edge_keeps_the_memories() {
    let vault = workspace("//- human.md\n---\ntype: note\n---\n# Human\nRetry twice.");
    let memories = [memory("note", "New", "Retry once."), memory("fix", "Other", "Unrelated.")];
    let batch = json!({"memories": memories, "edges": [edge("note", "SUPERSEDES", "m--human")]});
    review(&vault, "reject", &agent_on(&vault, 1).call("remember", batch));
    assert!(vault.read("new.md").ends_with("Retry once.\n") && vault.path("other.md").exists());
    assert_eq!(vault.findings(&["--deny", "unconfirmed"]), [""; 0]);
}

#[test]
fn a_repeat_of_a_reverted_batch_says_so() {
    let vault = workspace("");
    let batch = json!({"memories": [memory("note", "One", "Text.")], "batch_id": "b"});
    review(&vault, "revert", &agent_on(&vault, 1).call("remember", batch.clone()));
    let again = agent_on(&vault, 2).call("remember", batch);
    assert_eq!((&again["status"], &again["_hash"]), (&json!("reverted"), &Value::Null));
}

#[test]
fn a_checkpoint_that_an_agent_cannot_settle_does_not_block_it() {
    let old = |more| {
        format!("//- app/old.md\n---\ntype: checkpoint\ncreated_date: 2026-01-01\n{more}---\n")
    };
    for more in [
        old("note: a: b: [\n"),
        old("wikic: mine\n"),
        format!("review.preset = 'curated'\n{}", old("")),
    ] {
        let vault = workspace(&more);
        remember(
            &mut agent_on(&vault, 20),
            with(memory("note", "New", "Text."), "scope", "app"),
            &[],
        );
    }
}

#[test]
fn a_memory_does_not_take_over_a_persons_links() {
    let vault = workspace("//- docs/tags.md\n# Using tags\n//- docs/index.md\nSee [[tags]].");
    assert_eq!(
        remember(&mut agent_on(&vault, 1), memory("note", "Tags", "Text."), &[]),
        "m--tags-2"
    );
}

#[test]
fn a_problem_opens_again_when_its_fix_is_refuted() {
    let vault = workspace("");
    let mut agent = agent_on(&vault, 1);
    let problem = remember(&mut agent, memory("problem", "Leak", "It leaks."), &[]);
    let fix =
        remember(&mut agent, memory("fix", "Tape", "Tape it."), &[edge("fix", "FIXES", &problem)]);
    remember(
        &mut agent,
        memory("fix", "No use", "It came off."),
        &[edge("fix", "CONTRADICTS", &fix)],
    );
    assert_eq!(each(&agent.call("context", json!({}))["open_problems"], "id"), [problem]);
}

#[test]
fn a_scope_gets_its_own_checkpoint_until_that_is_archived() {
    let vault = workspace("");
    agent_on(&vault, 1).call("checkpoint", checkpoint("Own", "app"));
    let mut agent = agent_on(&vault, 2);
    agent.call("checkpoint", checkpoint("Newer", "m"));
    remember(
        &mut agent,
        memory("note", "Moved on", "Text."),
        &[edge("note", "SUPERSEDES", "m--app/own")],
    );
    assert_eq!(agent.call("context", json!({"scope": "app"}))["checkpoint"]["title"], "Own");
}

#[test]
fn a_faulty_checkpoint_is_told_all_its_faults() {
    let faulty = with(checkpoint(&"long ".repeat(30), "app"), "supersedes", "m--none");
    let faulty = with(faulty, "tags", "tag".repeat(400));
    let details = agent_on(&workspace(""), 1).refused("checkpoint", faulty, "INVALID_ARGUMENTS");
    assert_eq!(details["refusal_count"], 3);
}

#[test]
fn two_notes_can_be_said_to_differ() {
    let vault = workspace("");
    let mut agent = agent_on(&vault, 1);
    let old = remember(&mut agent, memory("note", "One", "Retry twice."), &[]);
    let edges = [edge("note", "DIFFERENT_FROM", &old)];
    let batch = json!({"memories": [memory("note", "Two", "Retry twice.")], "edges": edges});
    assert_eq!(agent.call("remember", batch)["similar_to"], json!([]));
}

#[test]
fn a_hook_with_an_unknown_mem_fails() {
    let vault = workspace("mems.other.path = 'other'\n//- other/.keep");
    assert_eq!(
        [vault.run(&["context", "app"]).code, vault.run(&["context", "m/app"]).code],
        [2, 0]
    );
}
