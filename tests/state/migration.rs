//! Format 1 leaves the work tree whole. `tests/stored` shows that all of it keeps its meaning.

use crate::*;

const EDIT_OF_MOORING: &str = "20260302-090000-000006-c4c795";
const HELD_FACT: &str = "20260302-090000-000020-78c0b7";
const SETTLED: &str = "20260302-090000-000012-2657bc";

fn format_1() -> Vault {
    Vault::of_format_1(include_str!("../stored/0.1.0.txt"))
}

fn write_something(vault: &Vault, title: &str) {
    succeed(
        vault,
        &[
            "call",
            "create",
            &json!({"title": title, "scope": "memory", "entity_type": "note", "content": "Text."})
                .to_string(),
            "--as",
            "helper",
        ],
    );
}

/// The files under `.wikic/` that git would commit, if it were forced to.
fn in_work_tree(vault: &Vault) -> Vec<String> {
    vault.git("add -A -f .wikic");
    vault.git("ls-files .wikic").lines().map(String::from).collect()
}

#[track_caller]
fn assert_has_old_records(agent: &mut support::mcp::McpClient) {
    let answer = agent.call("changes", json!({"limit": 100}));
    let ids = each(&answer["changes"], "change_id");
    assert!([EDIT_OF_MOORING, HELD_FACT, SETTLED].iter().all(|id| ids.contains(id)), "{ids:?}");
}

#[track_caller]
fn assert_only_entries(vault: &Vault) {
    let files = in_work_tree(vault);
    assert!(files.contains(&format!(".wikic/inbox/{EDIT_OF_MOORING}.json")), "{files:?}");
    assert!(!files.iter().any(|it| it.contains(HELD_FACT)), "{files:?}");
    for path in files.iter().filter(|it| *it != ".wikic/.gitignore") {
        let text = vault.read(path);
        assert!(
            path.starts_with(".wikic/inbox/") && !text.contains("undo") && !text.contains("quote"),
            "{text}"
        );
    }
}

#[test]
fn the_first_command_takes_all_that_is_not_committed_out_of_gits_reach() {
    let vault = format_1();
    vault.git("init -q");
    let all = review(&vault, &["list", "--all", "--as", "ana"]);
    assert_only_entries(&vault);
    vault.git("clean -xfd .wikic");
    assert_eq!(review(&vault, &["list", "--all", "--as", "ana"]), all);
    assert_eq!(all["changes"].as_array().unwrap().len(), 23);
    assert_eq!(succeed(&vault, &["token", "list"]).lines().count(), 1);
    assert!(vault.read(".wikic/private/ana/notes/my-plan.md").contains("Ask about"));
}

#[test]
fn a_read_only_server_reads_it_where_it_is() {
    let vault = format_1();
    let files = vault.files();
    let mut agent = vault.mcp(&["--read-only", "--as", "helper"]);
    agent.call("entity", json!({"id": "notes--~ana/my-plan"}));
    assert_has_old_records(&mut agent);
    assert!(vault.files() == files);
}

#[test]
fn records_that_arrive_by_a_pull_are_taken_in_and_removed_by_the_next_write() {
    let vault = format_1();
    vault.git("init -q -b main");
    std::fs::remove_dir_all(vault.root.join(".wikic/journal")).unwrap();
    vault.git("config user.name t");
    vault.git("config user.email t@example.org");
    vault.git("add -- . :!.wikic");
    vault.git("commit -m notes");
    let clone = clone_of(&vault, &[]);
    write_something(&clone, "Early");
    let mut agent = clone.mcp(&["--as", "helper"]);
    assert_eq!(agent.call("changes", json!({}))["_total"], 1);
    vault.commit_all();
    clone.git("pull");

    assert_has_old_records(&mut agent);
    assert_eq!(inbox(&clone).len(), 7);
    assert_eq!(clone.git("status --porcelain .wikic"), "");
    agent.call(
        "create",
        json!({"title": "Late", "scope": "memory", "entity_type": "note", "content": "Text."}),
    );
    assert_only_entries(&clone);
    clone.commit_all();
    review(&clone, &["reject", EDIT_OF_MOORING]);
    review(&clone, &["purge", HELD_FACT]);
    clone.commit_all();

    // An older branch brings back no purged record.
    clone.git("checkout origin/main");
    write_something(&clone, "Old");
    assert!(!inbox(&clone).contains(&HELD_FACT.to_owned()));
    assert_only_entries(&clone);
}

#[test]
fn an_older_branch_that_has_private_files_overwrites_none_and_revives_no_token() {
    let vault = format_1();
    vault.git_init();
    vault.git("add -f .wikic/private .wikic/tokens");
    vault.commit_all();
    write_something(&vault, "First");
    succeed(&vault, &["token", "revoke", "helper"]);
    vault.write(".wikic/private/ana/notes/my-plan.md", MARKER);
    vault.git("checkout -- .wikic");
    write_something(&vault, "Second");
    assert_eq!(succeed(&vault, &["token", "list"]), "");
    assert_eq!(vault.read(".wikic/private/ana/notes/my-plan.md"), MARKER);
    let copies = holders_of(&vault, "Ask about [[mooring]]");
    assert!(
        copies.iter().any(|it| it.starts_with(".wikic/private/ana/notes/my-plan-")),
        "{copies:?}"
    );
    assert_only_entries(&vault);
}

#[test]
fn private_notes_from_before_and_after_a_rename_of_the_workspace_come_together() {
    let old = Vault::new("");
    let made = write(&old, "create", json!({"title": "Early", "visibility": "private"}));
    let mut vault = Vault::of_format_1("//- .wikic/private/local/notes/late.md\n[[early]]");
    for (path, bytes) in old.files().into_iter().filter(|it| it.0.starts_with(".wikic/private/")) {
        std::fs::create_dir_all(vault.root.join(&path).parent().unwrap()).unwrap();
        std::fs::write(vault.root.join(path), bytes).unwrap();
    }
    std::fs::rename(&vault.root, vault.root.with_file_name("notes")).unwrap();
    vault.root.set_file_name("notes");
    assert_eq!(
        each(&call(&vault, "search", json!({"text": "early"}))["hits"], "id"),
        ["notes--~local/early", "notes--~local/late"]
    );
    review(&vault, &["revert", &made]);
    assert!(!vault.path(".wikic/private/local/notes/early.md").exists());
}
