use std::fs;

use serde_json::json;

use crate::client::{Editor, each, uri_of};
use crate::support::Vault;

const NONE: &[&str] = &[];
const TASKS: &str = "
//- wikic.toml
mems.vault.schemas = ['s.yaml']
//- s.yaml
name: s
types:
  task:
    fields:
      state: { enum: [open, done] }
//- a.md
---
type: task
state: open
---";

#[test]
fn the_findings_are_those_of_check_and_nothing_is_written() {
    let mut editor = Editor::new(&format!(
        "{TASKS}\n[[gone]] [[b#x]]\n//- b.md\n---\nk: [\n---\n//- c.md\n---\ntype: tsak\n---"
    ));
    let (expected, files) = (editor.vault.findings(&[]), editor.vault.files());
    assert_eq!(expected.len(), 4);
    editor.expect_findings(&expected);
    assert_eq!(editor.request("wikic/search", json!({"query": "gone"}))[0]["path"], "a.md");
    assert_eq!(editor.vault.files(), files);

    let kinds = |editor: &Editor| json!(each(&json!(editor.notifications), "/params/value/kind"));
    editor.wait_until(|editor| kinds(editor).as_array().unwrap().contains(&json!("end")));
    editor.request("shutdown", json!(null));
    assert_eq!(editor.exit(), Some(0));
}

#[test]
fn an_edit_reaches_the_files_that_it_affects_until_its_buffer_is_closed() {
    let mut editor = Editor::new("//- a.md\n[[b#Plan]]\n//- b.md\n## Plan");
    editor.open("b.md");
    editor.replace("b.md", (0, 3), (0, 7), "Goal");
    editor.expect_findings(&["a.md:1:5 unresolved-heading"]);
    editor.vault.write("b.md", "## Plan\n[[disk]]");
    editor.vault.write("c.md", "[[seen]]");
    editor.expect_findings(&["a.md:1:5 unresolved-heading", "c.md:1:1 unresolved-link"]);
    editor.close("b.md");
    editor.expect_findings(&["b.md:2:1 unresolved-link", "c.md:1:1 unresolved-link"]);
}

#[test]
fn a_file_that_was_never_saved_can_be_linked() {
    let mut editor = Editor::new("//- a.md\n[[fern]]");
    editor.open_with("new/fern.md", "[[x]]");
    editor.expect_findings(&["new/fern.md:1:1 unresolved-link"]);
    editor.close("new/fern.md");
    editor.expect_findings(&["a.md:1:1 unresolved-link"]);
}

#[test]
fn other_programs_edits_are_seen_without_a_word_from_the_editor() {
    let mut editor = Editor::new("//- a.md\n[[fern]]");
    editor.expect_findings(&["a.md:1:1 unresolved-link"]);
    editor.vault.write("fern.md", "");
    editor.expect_findings(NONE);
    fs::remove_file(editor.vault.path("fern.md")).unwrap();
    editor.expect_findings(&["a.md:1:1 unresolved-link"]);
    fs::remove_file(editor.vault.path("a.md")).unwrap();
    editor.expect_findings(NONE);
}

#[test]
fn a_checkout_of_thousands_of_files_ends_as_a_cold_build() {
    let mut editor = Editor::new("//- a.md\n[[n0]]");
    editor.expect_findings(&["a.md:1:1 unresolved-link"]);
    for number in 0..5000 {
        let next = if number % 500 == 0 { number + 9000 } else { (number + 1) % 5000 };
        editor.vault.write(&format!("d{}/n{number}.md", number % 7), format!("[[n{next}]]"));
    }
    let expected = editor.vault.findings(&[]);
    assert_eq!(expected.len(), 10);
    while editor.next_status()["entities"] != 5001 {}
    editor.expect_findings(&expected);
}

#[test]
fn schema_files_and_the_config_are_checked_as_they_are_typed() {
    let mut editor = Editor::new(TASKS);
    editor.open("s.yaml");
    editor.replace("s.yaml", (4, 22), (4, 26), "new");
    editor.expect_findings(&["a.md:3:8 invalid-field"]);
    editor.replace("s.yaml", (4, 15), (4, 19), "enun");
    editor.expect_findings(&["s.yaml:5:16 invalid-schema"]);
    editor.close("s.yaml");
    editor.open("wikic.toml");
    editor.replace("wikic.toml", (0, 0), (0, 0), "exlude = []\n");
    editor.expect_findings(&["wikic.toml:1:1 invalid-config"]);
    assert!(
        each(&editor.ask("completion", "wikic.toml", 0, 2)["items"], "/label")
            .contains(&&json!("exclude"))
    );
    editor.replace("wikic.toml", (0, 2), (0, 2), "c");
    editor.expect_findings(NONE);
}

#[test]
fn columns_are_in_the_unit_that_the_editor_chose() {
    for (encoding, column) in [("utf-16", 4), ("utf-8", 7)] {
        let capabilities = json!({"capabilities": {"general": {"positionEncodings": [encoding]}}});
        let mut editor = Editor::with(Vault::new("//- a.md\n\r\n🧭é \r\n//- b.md"), capabilities);
        assert_eq!(editor.capabilities["positionEncoding"], encoding);
        editor.open("a.md");
        editor.replace("a.md", (1, column), (1, column), "[[");
        let completion = editor.ask("completion", "a.md", 1, column + 2);
        assert_eq!(completion["items"][0]["textEdit"]["range"]["start"]["character"], column + 2);
        editor.replace("a.md", (1, column + 2), (1, column + 2), "gone]]");
        editor.expect_findings(&[format!("a.md:2:{} unresolved-link", column + 1)]);
    }
}

#[test]
fn each_folder_is_a_workspace_of_its_own() {
    let vault = Vault::new("//- x/a.md\n[[b]]\n//- y/b.md\n[[a]]");
    let [x, y] = ["x", "y"].map(|name| json!({"uri": uri_of(&vault.path(name)), "name": name}));
    let mut editor = Editor::with(vault, json!({"workspaceFolders": [x]}));
    editor.expect_findings(&["x/a.md:1:1 unresolved-link"]);
    editor.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({"event": {"added": [y], "removed": []}}),
    );
    editor.expect_findings(&["x/a.md:1:1 unresolved-link", "y/b.md:1:1 unresolved-link"]);
    editor.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({"event": {"added": [], "removed": [x]}}),
    );
    editor.expect_findings(&["y/b.md:1:1 unresolved-link"]);
}

#[test]
fn a_workspace_within_the_folder_keeps_its_own_config() {
    let mut editor = Editor::new(
        "//- a.md\n[[x]]\n//- docs/wikic.toml\nrules.unresolved-link = 'off'\n//- docs/b.md\n[[y]]",
    );
    let status = editor.next_status();
    assert_eq!((&status["entities"], &status["errors"]), (&json!(2), &json!(1)));
    assert_eq!(editor.findings(), ["a.md:1:1 unresolved-link"]);
}

#[test]
fn with_no_folder_an_opened_file_finds_its_workspace() {
    let vault = Vault::new("//- w/wikic.toml\n//- w/x/a.md\n[[b]] [[c]]\n//- w/b.md\n//- c.md");
    let mut editor = Editor::with(vault, json!({"workspaceFolders": null}));
    editor.open("w/x/a.md");
    editor.expect_findings(&["w/x/a.md:1:7 unresolved-link"]);
}

#[cfg(unix)]
#[test]
fn a_folder_behind_a_symlink_keeps_the_editors_spelling() {
    let vault = Vault::new("//- real/a.md\n[[b]]\n//- real/b.md\n[[c]]");
    std::os::unix::fs::symlink("real", vault.path("alias")).unwrap();
    let folders = json!({"workspaceFolders": null, "rootUri": uri_of(&vault.path("alias"))});
    let mut editor = Editor::with(vault, folders);
    editor.expect_findings(&["alias/b.md:1:1 unresolved-link"]);
    assert_eq!(editor.ask("definition", "alias/a.md", 0, 2)["uri"], editor.uri("alias/b.md"));
}

#[test]
fn an_edit_of_a_note_that_a_house_rule_reads_updates_its_finding() {
    let mut editor = Editor::new(crate::support::HOUSE_RULE);
    editor.open("kim.md");
    editor.replace("kim.md", (1, 8), (1, 14), "left");
    editor.expect_findings(&["plan.md:4:8 active-owner"]);
    editor.replace("kim.md", (1, 8), (1, 12), "active");
    editor.expect_findings(NONE);
}

#[test]
fn a_base_is_checked_completed_and_explained() {
    let mut editor = Editor::new("//- a.base\nfilters: file.hasTg('x')\n//- b.md");
    assert_eq!(editor.vault.findings(&[]), ["a.base:1:15 invalid-base"]);
    editor.expect_findings(&["a.base:1:15 invalid-base"]);
    editor.open("a.base");
    let offered = editor.ask("completion", "a.base", 0, 17);
    assert!(each(&offered["items"], "/label").contains(&&json!("hasTag")));
    editor.replace("a.base", (0, 14), (0, 19), "hasTag");
    editor.expect_findings(NONE);
    assert!(editor.ask("hover", "a.base", 0, 17).to_string().contains("nested"));
}
