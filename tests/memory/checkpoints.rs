use std::sync::Barrier;

use serde_json::{Value, json};

use crate::support::Vault;
use crate::support::mcp::each;
use crate::{agent_on, checkpoint, memory, principal_on, remember, with, workspace};

fn note_in(scope: &str) -> Value {
    json!({"memories": [with(memory("note", "A note", "Text."), "scope", scope)]})
}

#[test]
fn it_is_markdown_that_cites_notes() {
    let vault = workspace("");
    let mut agent = agent_on(&vault, 1);
    let note = remember(&mut agent, memory("note", "Dates", "UTC."), &[]);
    let mut arguments =
        with(checkpoint("Importer", ""), "intent", format!("Ship it, as in [[{note}]]."));
    arguments.as_object_mut().unwrap().remove("scope");
    let more = json!({"domain": "app/import", "tags": "csv, io", "session": "s1", "also": "m/ops/night, app, ops/night"});
    arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    assert_eq!(agent.call("checkpoint", arguments)["id"], "m--app/import/importer");
    let body = "# Importer\n\n## Intent\nShip it, as in [[dates]].\n\n## Established\n- The parser works\n\
        - Dates are UTC\n\n## Pursuing\nRetries, then logging.\n\n## Open Questions\nNone.\n";
    let text = vault.read("app/import/importer.md");
    assert!(text.ends_with(body), "{text}");
    let entity = agent.call("entity", json!({"id": "importer"}));
    assert_eq!(entity["metadata"]["wikic"], json!({"session": "s1", "also": ["ops/night"]}));
    assert_eq!(entity["metadata"]["tags"], json!(["csv", "io"]));
    assert_eq!(each(&entity["relationships"], "to"), [note]);
    assert_eq!(vault.findings(&[]), [""; 0]);
}

#[test]
fn its_arguments_have_limits() {
    let vault = workspace("");
    let mut agent = agent_on(&vault, 1);
    let details = agent.refused("checkpoint", json!({}), "INVALID_ARGUMENTS");
    assert_eq!(
        each(&details["faults"], "argument"),
        ["title", "intent", "established", "pursuing", "open_questions"]
    );
    for (key, length) in
        [("title", 121), ("tags", 1001), ("scope", 201), ("also", 201), ("domain", 1)]
    {
        let details = agent.refused(
            "checkpoint",
            with(checkpoint("A", "app"), key, "x".repeat(length)),
            "INVALID_ARGUMENTS",
        );
        assert_eq!(each(&details["faults"], "argument"), [key]);
    }
    agent.refused("checkpoint", with(checkpoint("A", "app"), "also", "../up"), "INVALID_ARGUMENTS");
    agent.refused(
        "checkpoint",
        with(checkpoint("A", "app"), "intent", ""),
        "MISSING_REQUIRED_SECTION",
    );
    agent.call("checkpoint", with(checkpoint(&"x".repeat(120), "app"), "tags", "x".repeat(1000)));
}

#[test]
fn also_files_it_for_reading_and_grants_no_access() {
    let vault = workspace(
        "principals.ana.kind = 'person'
principals.all = { kind = 'agent', acts_for = 'ana', grants = [{ scope = 'm', can = ['read', 'write'] }] }
principals.ops = { kind = 'agent', acts_for = 'ana', grants = [{ scope = 'm/ops', can = ['read'] }] }",
    );
    let mut agent = principal_on(&vault, 1, &["--as", "all"]);
    agent.call("checkpoint", with(checkpoint("Importer", "app"), "also", json!(["ops"])));
    assert_eq!(agent.call("search", json!({"scope": "ops"}))["_total"], 1);
    assert_eq!(agent.call("search", json!({"scope": "web"}))["_total"], 0);
    assert_eq!(agent.call("context", json!({"scope": "ops"}))["checkpoint"]["title"], "Importer");
    let mut narrow = principal_on(&vault, 1, &["--as", "ops"]);
    assert_eq!(narrow.call("context", json!({"scope": "ops"}))["checkpoint"], Value::Null);
    assert_eq!(narrow.call("search", json!({"scope": "ops"}))["_total"], 0);
    agent.call("checkpoint", checkpoint("Its own", "ops"));
}

#[test]
fn a_scope_holds_one_and_the_next_archives_it() {
    let vault = workspace("");
    let mut agent = agent_on(&vault, 1);
    agent.call("checkpoint", checkpoint("Importer", "app"));
    for other in ["", "app/import", "web"] {
        agent.call("checkpoint", checkpoint("Elsewhere", other));
    }
    let details = agent.refused("checkpoint", checkpoint("Next", "APP"), "CHECKPOINT_EXISTS");
    assert_eq!(each(&details["checkpoints"], "id"), ["m--app/importer"]);
    agent.refused(
        "create",
        json!({"entity_type": "checkpoint", "title": "Next", "scope": "app"}),
        "CHECKPOINT_EXISTS",
    );
    agent.refused(
        "checkpoint",
        with(checkpoint("Next", "app"), "supersedes", "m--nowhere"),
        "ENTITY_NOT_FOUND",
    );

    let next = agent
        .call("checkpoint", with(checkpoint("Importer", "app"), "supersedes", "m--app/importer"));
    assert_eq!((&next["id"], &next["pending"]), (&json!("m--app/importer-2"), &Value::Null));
    let old = agent.call("entity", json!({"id": "m--app/importer"}));
    assert_eq!(old["superseded_by"], json!([next["id"]]));
    assert_eq!(old["metadata"]["wikic"]["archived"]["successor"], "app/importer-2");
    assert_eq!(
        each(
            &agent.call(
                "search",
                json!({"query": {"all": ["importer"]}, "scope": "app", "reach": "here"})
            )["hits"],
            "id"
        ),
        [&next["id"]]
    );
}

#[test]
fn two_processes_at_once_leave_exactly_one() {
    let vault = workspace("");
    let (agents, start) = ([1, 1].map(|day| agent_on(&vault, day)), Barrier::new(2));
    let codes = std::thread::scope(|threads| {
        let runs = Vec::from_iter(agents.into_iter().enumerate().map(|(number, mut agent)| {
            let start = &start;
            threads.spawn(move || {
                Vec::from_iter((0..5).map(|round| {
                    start.wait();
                    let arguments = checkpoint(&format!("By {number}"), &format!("round-{round}"));
                    agent.try_call("checkpoint", arguments).structured["code"].take()
                }))
            })
        }));
        Vec::from_iter(runs.into_iter().flat_map(|run| run.join().unwrap()))
    });
    assert_eq!(codes.iter().filter(|code| *code == "CHECKPOINT_EXISTS").count(), 5, "{codes:?}");
    let files = vault.user_files();
    let folders = Vec::from_iter(files.keys().filter_map(|path| Some(path.split_once('/')?.0)));
    assert_eq!(folders, ["round-0", "round-1", "round-2", "round-3", "round-4"]);
}

#[test]
fn two_after_a_merge_are_a_warning_and_one_write_settles_them() {
    let vault = workspace("");
    agent_on(&vault, 1).call("checkpoint", checkpoint("Ours", "app"));
    vault.write("app/theirs.md", vault.read("app/ours.md").replace("Ours", "Theirs"));
    let findings = vault.findings(&[]);
    assert!(findings.len() == 2 && findings.iter().all(|it| it.ends_with(" one-per-scope")));
    assert_eq!(vault.run(&["check"]).code, 0);
    let mut agent = agent_on(&vault, 2);
    agent.call("remember", note_in("app"));
    let next = |ids: &str| with(checkpoint("Both", "app"), "supersedes", ids);
    let details = agent.refused("checkpoint", next("m--app/ours"), "CHECKPOINT_EXISTS");
    assert_eq!(each(&details["checkpoints"], "id"), ["m--app/theirs"]);
    assert_eq!(agent.call("checkpoint", next("m--app/ours, m--app/theirs"))["warnings"], json!([]));
    assert_eq!(vault.findings(&[]), [""; 0]);
}

#[test]
fn an_overdue_one_blocks_writes_at_and_below_it_until_it_is_settled() {
    let vault = workspace("");
    let mut agent = agent_on(&vault, 1);
    agent.call("checkpoint", checkpoint("Old", "app"));
    agent.call("checkpoint", checkpoint("Old", "web"));
    let note = remember(
        &mut agent_on(&vault, 15),
        with(memory("note", "In time", "Text."), "scope", "app"),
        &[],
    );

    let mut late = agent_on(&vault, 16);
    for (tool, arguments) in [
        ("remember", note_in("app")),
        ("remember", with(note_in("app/deep/down"), "dry_run", true)),
        ("create", json!({"title": "Plain", "scope": "app"})),
        ("update", json!({"id": note, "aliases_add": ["Timely"]})),
        ("checkpoint", checkpoint("Below", "app/import")),
    ] {
        let details = late.refused(tool, arguments, "CHECKPOINT_OVERDUE");
        assert_eq!(
            (each(&details["checkpoints"], "id"), &details["overdue"]),
            (vec!["m--app/old"], &json!(true))
        );
    }
    late.call("remember", note_in(""));
    late.call("remember", note_in("apple"));
    late.call("archive", json!({"id": note}));
    late.call(
        "checkpoint",
        with(checkpoint("Below", "app/import"), "supersedes", json!(["m--app/old"])),
    );
    late.call("remember", note_in("app"));
    late.call("archive", json!({"id": "m--web/old", "reason": "The work is over."}));
    late.call("remember", note_in("web"));
}

#[test]
fn it_blocks_only_agents_that_could_settle_it() {
    let vault = workspace(
        "[principals]
ana = { kind = 'person', grants = [{ scope = 'm', can = ['read', 'write'] }] }
feed = { kind = 'feeder', grants = [{ scope = 'm', can = ['read', 'write'] }] }
all = { kind = 'agent', acts_for = 'ana', grants = [{ scope = 'm', can = ['read', 'write'] }] }
blind = { kind = 'agent', acts_for = 'ana', grants = [{ scope = 'm/app', can = ['read', 'write'] }] }
bound = { kind = 'agent', acts_for = 'ana', grants = [{ scope = 'm', can = ['read'] }, { scope = 'm/app', can = ['write'] }] }",
    );
    principal_on(&vault, 1, &["--as", "all"]).call("checkpoint", checkpoint("Old", ""));
    principal_on(&vault, 30, &["--as", "all"]).refused(
        "remember",
        note_in("app"),
        "CHECKPOINT_OVERDUE",
    );
    for name in ["ana", "feed", "blind", "bound"] {
        principal_on(&vault, 30, &["--as", name]).call("remember", note_in(&format!("app/{name}")));
    }
}

#[test]
fn the_config_sets_the_age() {
    for (age, day, is_blocked) in [("2 days", 4, true), ("4 weeks", 20, false), ("off", 31, false)]
    {
        let vault = workspace(&format!("checkpoints.max_age = '{age}'"));
        agent_on(&vault, 1).call("checkpoint", checkpoint("Old", ""));
        assert_eq!(
            agent_on(&vault, day).try_call("remember", note_in("")).is_error,
            is_blocked,
            "{age}"
        );
    }
    let run = workspace("checkpoints.max_age = 'soon'").run(&["check"]);
    assert!(run.code == 2 && run.stderr.contains("wikic.toml:2:23"), "{run:?}");
}

#[test]
fn a_users_own_type_acts_as_a_checkpoint() {
    let vault = Vault::new(
        "//- wikic.toml
mems.m.schemas = ['shifts.yaml']
//- shifts.yaml
name: shifts
types:
  handover: { traits: { one_per_scope: true, max_age: 1 day } }",
    );
    let handover =
        |title: &str| json!({"entity_type": "handover", "title": title, "content": "All quiet."});
    agent_on(&vault, 1).call("create", handover("Early"));
    let mut agent = agent_on(&vault, 3);
    agent.refused("create", handover("Late"), "CHECKPOINT_EXISTS");
    agent.refused("create", json!({"title": "Plain"}), "CHECKPOINT_OVERDUE");
    agent.call("create", with(handover("Late"), "supersedes", "m--early"));
    assert_eq!(agent.call("context", json!({}))["checkpoint"]["content"], "All quiet.");
    agent.call("checkpoint", with(checkpoint("Night", ""), "supersedes", "m--late"));
    assert_eq!(agent.call("context", json!({}))["checkpoint"]["type"], "handover");
}
