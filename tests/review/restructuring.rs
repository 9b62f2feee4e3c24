//! Deleting, merging and refactoring: what waits, what is refused, and the way back.

use crate::support::mcp::each;
use crate::*;

fn delete(agent: &mut McpClient, id: &str) -> Value {
    let hash = agent.call("entity", json!({"id": id}))["_hash"].take();
    agent.call("delete", json!({"id": id, "expected_hash": hash}))
}

/// The output of a command that has to succeed.
#[track_caller]
fn run(vault: &Vault, arguments: &[&str]) -> String {
    let run = Run::of(vault.command(arguments).env("WIKIC_NOW", NOW));
    assert_eq!(run.code, 0, "{run:?}");
    run.stdout
}

#[track_caller]
fn revert(vault: &Vault, output: &str) {
    let id = output.split("recorded as ").nth(1).unwrap().split(')').next().unwrap();
    decide(vault, &["revert", id]);
}

#[test]
fn an_agent_deletes_its_own_note_at_once_and_no_other() {
    let vault = yard("", "//- map.md\n\n[[crane]]");
    let mut agent = agent(&vault);
    for title in ["Slip", "Touched", "Other"] {
        create(&mut agent, "log", title);
    }
    update(&mut agent, "yard--slip", json!({"content": "Oops."}));
    assert_eq!(delete(&mut agent, "yard--slip")["status"], Value::Null);
    assert!(!vault.path("slip.md").exists());

    vault.write("touched.md", vault.read("touched.md") + "Mine.\n");
    update(&mut agent, "yard--touched", json!({"metadata": {"tags": ["a"]}}));
    assert_eq!(delete(&mut agent, "yard--touched")["status"], "proposed");
    let arguments = json!({"id": "yard--other", "expected_hash": agent.call("entity", json!({"id": "other"}))["_hash"]});
    assert_eq!(vault.run(&["call", "delete", &arguments.to_string()]).json()["status"], "proposed");

    let (before, held) = (vault.user_files(), delete(&mut agent, "yard--crane"));
    assert_eq!(held["broken_links"], json!([{"path": "map.md", "line": 2}]));
    assert_eq!(vault.user_files(), before);
    let confirmed = decide(&vault, &["confirm", change_id(&held)]);
    assert!(!vault.path("crane.md").exists());
    decide(&vault, &["revert", change_id(&confirmed)]);
    assert_eq!(vault.user_files(), before);
}

#[test]
fn a_held_deletion_does_not_take_what_was_written_since() {
    let vault = yard("", "");
    let held = delete(&mut agent(&vault), "yard--crane");
    vault.write("crane.md", vault.read("crane.md") + "New.\n");
    refused(&vault, &["confirm", change_id(&held)], "EDITS_COLLIDE");
}

#[test]
fn a_person_deletes_notes_of_any_size_and_gets_them_back() {
    let vault = yard("", "//- map.md\n[[crane]]\n//- p.png\nx");
    vault.write("long.md", format!("\u{feff}{}", "Some more words.\r\n".repeat(70_000)));
    let before = vault.user_files();
    assert_eq!(vault.run(&["delete", "crane", "p.png"]).code, 2);
    run(&vault, &["delete", "crane", "--dry-run"]);
    assert!(vault.user_files() == before);
    let output = run(&vault, &["delete", "crane", "long.md"]);
    assert!(
        output.ends_with("this breaks 1 link:\nmap.md:1\n") && !vault.path("long.md").exists(),
        "{output}"
    );
    revert(&vault, &output);
    assert!(vault.user_files() == before);
}

#[test]
fn a_merge_carries_text_fields_and_links_over() {
    let vault = yard(
        "",
        "//- old/hoist.md\n---\ntags: [a]\nmass: 2\n---\n# Hoist\n\nSee [map](../map.md).\n\n## Load\nOr three.\n\n## Rope\nSteel.\n\
        //- map.md\n[[hoist#Rope]] and [it](old/hoist.md)\n\
        //- plan.canvas\n{\"nodes\": [{\"type\": \"file\", \"file\": \"old/hoist.md\"}]}",
    );
    vault.write("crane.md", format!("---\ntags: [b]\nmass: 9\n---\n{}", vault.read("crane.md")));
    let before = vault.user_files();
    let output = run(&vault, &["merge", "hoist", "--into", "crane"]);
    assert_eq!(
        vault.read("crane.md"),
        "---\ntags: [b, a]\nmass: 9\naliases: [Hoist]\n---\n# Crane\n\nSee [map](map.md).\n\n\
        ## Load\nTwo tonnes.\n\nOr three.\n\n## Crew\nThree people.\n\n## Rope\nSteel.\n"
    );
    assert_eq!(vault.read("map.md"), "[[crane#Rope]] and [it](crane.md)");
    assert!(
        vault.read("plan.canvas").contains("\"crane.md\"") && !vault.path("old/hoist.md").exists()
    );
    assert!(output.contains("mass: 2"), "{output}");
    revert(&vault, &output);
    assert_eq!(vault.user_files(), before);
}

#[test]
fn thirty_notes_are_retagged_by_one_call_with_one_item_in_the_inbox() {
    let notes = String::from_iter(
        (0..31).map(|it| format!("//- n{it}.md\n---\nn: {it}\ntags: [old]\n---\n")),
    );
    let vault = yard("", &notes);
    let (before, mut agent) = (vault.user_files(), agent(&vault));
    let mut arguments =
        json!({"action": "rename-tag", "old": "old", "new": "new", "where": "nn != 30"});
    agent.refused("refactor", arguments.clone(), "INVALID_ARGUMENTS");
    arguments["where"] = "n != 30".into();
    let answer = agent.call("refactor", arguments);
    assert_eq!((&answer["notes_changed"], inbox(&vault).len()), (&json!(30), 1));
    assert_eq!(answer["_omitted"], 20);
    assert!(vault.read("n0.md").contains("[new]") && vault.read("n30.md").contains("[old]"));
    decide(&vault, &["reject", change_id(&answer)]);
    assert_eq!(vault.user_files(), before);
}

#[test]
fn a_schema_migrates_with_its_notes_and_one_revert_undoes_it() {
    let vault = yard("", "//- a.md\n---\ntype: order\n---\n//- all.base\nfilters: type == 'order'");
    let before = vault.user_files();
    let arguments = json!({"action": "rename-type", "old": "order", "new": "job"});
    agent(&vault).refused("refactor", arguments, "VALIDATION_FAILED");
    assert!(
        run(&vault, &["refactor", "rename-type", "order", "job", "--dry-run"]).contains("+  job:")
    );
    assert_eq!(vault.user_files(), before);
    let output = run(&vault, &["refactor", "rename-type", "order", "job"]);
    assert!(["a.md", "all.base", "yard.yaml"].iter().all(|it| vault.read(it).contains("job")));
    assert_eq!(vault.run(&["check"]).code, 0);
    revert(&vault, &output);
    assert_eq!(vault.user_files(), before);
}

#[test]
fn no_move_or_refactoring_gets_round_a_hold_or_forges_a_stamp() {
    let vault = yard(
        "review.policy = [{ scope = 'yard/kept', mode = 'hold' }]",
        "//- kept/a.md\n#x\n//- b.md\n---\ntype: order\nby: { by: 'human:ana' }\nseen: private\n---\n\
        ## Relationships\n- **USES**: [[crane]]",
    );
    let (before, mut agent) = (vault.user_files(), agent(&vault));
    let rename =
        |kind: &str, old, new| json!({"action": format!("rename-{kind}"), "old": old, "new": new});
    for (tool, arguments) in [
        ("rename", json!({"id": "yard--kept/a", "folder": "/"})),
        ("refactor", rename("tag", "x", "y")),
        ("refactor", rename("type", "order", "log")),
    ] {
        assert_eq!(agent.call(tool, arguments)["status"], "proposed");
    }
    for arguments in [
        rename("field", "by", "verified"),
        rename("field", "seen", "visibility"),
        rename("value", "order", "log"),
        rename("type", "order", "site"),
        rename("relationship", "USES", "PART_OF"),
        rename("heading", "Load", "Load <!-- wikic-ignore-file orphan --> now"),
        json!({"action": "unset", "field": "type"}),
        json!({"action": "set", "field": "wikic", "value": "x", "where": "true"}),
    ] {
        agent.refused("refactor", arguments, "PERSON_REQUIRED");
    }
    assert_eq!(vault.user_files(), before);
}

#[test]
fn a_principal_changes_and_learns_of_only_what_its_grants_cover() {
    let vault = yard(
        "[principals.bot]\nkind = 'agent'\ngrants = [{ scope = 'yard/own', can = ['read', 'write'] }, { scope = 'yard/seen', can = ['read'] }]",
        "//- own/a.md\n## Old\n#x\n//- seen/b.md\n#x\n//- secret/c.md\n#x #hush [[a#Old]]",
    );
    let mut bot = vault.mcp(&["--as", "bot"]);
    let retag =
        |old, filter| json!({"action": "rename-tag", "old": old, "new": "y", "where": filter});
    bot.refused("refactor", retag("x", "true"), "SCOPE_NOT_GRANTED");
    bot.refused("refactor", retag("hush", "true"), "INVALID_ARGUMENTS");
    bot.refused("rename", json!({"id": "yard--own/a", "folder": "seen"}), "SCOPE_NOT_GRANTED");
    let hash = bot.call("entity", json!({"id": "b"}))["_hash"].take();
    bot.refused(
        "delete",
        json!({"id": "yard--seen/b", "expected_hash": hash}),
        "SCOPE_NOT_GRANTED",
    );
    let heading = json!({"action": "rename-heading", "old": "Old", "new": "New", "dry_run": true});
    let answers = [
        bot.call("refactor", heading),
        bot.call("refactor", retag("x", "file.folder != 'seen'")),
        delete(&mut bot, "yard--own/a"),
    ];
    assert!(!json!(answers).to_string().contains("secret"), "{answers:?}");
    assert_eq!(each(&answers[2]["broken_links"], "path"), [""; 0]);
    assert_eq!(vault.read("secret/c.md"), "#x #hush [[a#Old]]");
}
