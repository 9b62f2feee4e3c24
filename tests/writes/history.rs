use std::process::Command;

use expect_test::expect;
use serde_json::{Value, json};

use crate::support::mcp::each;
use crate::support::{Run, Vault};
use crate::{agent, fresh, update};

#[test]
fn a_change_is_recorded_in_one_readable_file_without_the_mems_name() {
    let vault = Vault::new("//- a.md\n## S\r\nold\r\n");
    let answer = update(
        &vault,
        "vault--a",
        json!({"sections": {"s": "new"}, "reason": "Outdated.", "session": "s1"}),
    );
    let id = answer["change_id"].as_str().unwrap();
    expect![[r###"
        {
          "format": 2,
          "id": "ID",
          "summary": "Update a.md",
          "status": "unconfirmed",
          "at": "2026-07-02T21:13:14Z",
          "by": "test-agent/1.0",
          "action": "update",
          "session": "s1",
          "reason": "Outdated.",
          "kind": "content",
          "reasons": [
            "persons-work"
          ],
          "has_entry": true,
          "files": [
            {
              "from": "a.md",
              "to": "a.md",
              "hash_before": "2805c94fc096f745",
              "hash_after": "fd7ad88033606df6",
              "visibility": "project",
              "undo": {
                "encoding": "utf-8",
                "hunks": [
                  {
                    "line": 2,
                    "removed": [
                      "old\r\n"
                    ],
                    "added": [
                      "new\r\n"
                    ]
                  }
                ],
                "text": [
                  "## S\r\n",
                  "new\r\n"
                ]
              }
            }
          ]
        }
    "###]]
    .assert_eq(&vault.read(&format!(".wikic/local/inbox/{id}.json")).replace(id, "ID"));
}

#[test]
fn changes_are_listed_by_entity_session_and_time() {
    let vault = Vault::new("");
    let mut agent = agent(&vault);
    let first = agent.call("create", json!({"title": "A", "session": "s1"}));
    agent.call("create", json!({"title": "B"}));
    let arguments = fresh(&mut agent, "vault--a", json!({"new_title": "C"}));
    agent.call("rename", arguments);

    let mut actions =
        |arguments: Value| each(&agent.call("changes", arguments)["changes"], "action").join(" ");
    assert_eq!(actions(json!({})), "rename create create");
    assert_eq!(actions(json!({"id": "vault--c"})), "rename create");
    assert_eq!(actions(json!({"id": "vault--a"})), "rename create");
    assert_eq!(actions(json!({"session": "s1"})), "create");
    assert_eq!(actions(json!({"since": first["change_id"]})), "rename create");
    assert_eq!(actions(json!({"since": "2026-07-03"})), "");
    assert_eq!(actions(json!({"pending": true})), "");
    let history =
        agent.call("entity", json!({"id": "c", "include": ["history"]}))["history"].take();
    assert_eq!(each(&history, "by"), ["test-agent/1.0"; 2]);
    assert!(history[0]["session"].is_string() && history[0]["session"] != "s1");
    agent.refused("changes", json!({"since": "yesterday"}), "INVALID_ARGUMENTS");
}

#[test]
fn a_damaged_or_newer_record_is_named_and_hides_no_other() {
    let vault = Vault::new(
        "//- .wikic/local/history/2020-01/a.json\n<<<<<<< HEAD\n//- .wikic/local/history/2020-01/b.json\n{\"format\": 99}",
    );
    let mut agent = agent(&vault);
    agent.call("create", json!({"title": "A"}));
    let answer = agent.call("changes", json!({}));
    assert_eq!(answer["_total"], 1);
    assert_eq!(
        each(&answer["unreadable"], "cause"),
        ["it has a merge conflict at line 1", "it has format 99, which needs a newer wikic"]
    );
}

#[test]
fn git_commits_only_the_files_of_the_write() {
    let vault = Vault::new(
        "//- wikic.toml\ngit.commit = true\n//- a.md\n# A\n//- b.md\n[[a]]\n//- dirty.md",
    );
    let git = |arguments: &str| {
        Run::of(Command::new("git").current_dir(&vault.root).args(arguments.split(' '))).stdout
    };
    let mut agent = agent(&vault);
    assert_eq!(
        each(&agent.call("create", json!({"title": "Early"}))["warnings"], "rule"),
        ["not-committed"]
    );

    for arguments in [
        "init",
        "config user.name t",
        "config user.email t@example.org",
        "config commit.gpgsign false",
        "add .",
        "commit -m start",
    ] {
        git(arguments);
    }
    vault.write("dirty.md", "edited");
    vault.write("staged.md", "staged");
    git("add staged.md");
    let arguments = fresh(&mut agent, "vault--a", json!({"new_title": "-- *C"}));
    let answer = agent.call("rename", arguments);
    assert_eq!(answer["commit_sha"], git("rev-parse HEAD").trim());
    let record = format!(".wikic/inbox/{}.json", answer["change_id"].as_str().unwrap());
    assert_eq!(
        git("show --name-only --no-renames --format="),
        format!("{record}\na.md\nb.md\nc.md\n")
    );
    assert_eq!(git("status --porcelain"), " M dirty.md\nA  staged.md\n");
}
