//! Renames and moves, in the order of messages that real editors send.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Editor, each};
use crate::support::Vault;

const RIVALS: &str = "//- a/r.md\n[[note]]\n//- a/note.md\n//- b/target.md";

/// Applies the text edits, asks about the move as editors do, and then makes it.
fn carry_out(editor: &mut Editor, mut edit: Value) {
    let step = edit["documentChanges"].as_array_mut().unwrap().pop().unwrap();
    editor.apply(&edit);
    let [from, to] = ["oldUri", "newUri"].map(|key| editor.path(&step[key]));
    assert_eq!(editor.will_rename(&from, &to), Value::Null);
    editor.apply(&json!({"documentChanges": [step]}));
    editor.notify("workspace/didRenameFiles", json!({"files": [step]}));
}

#[track_caller]
fn expect_refusal(response: &Value, words: &str) {
    assert!(response["error"]["message"].to_string().contains(words), "{response}");
}

#[test]
fn the_move_of_a_rename_is_not_planned_again() {
    let mut editor = Editor::new(RIVALS);
    for name in ["target", "Target", "targ", "note"] {
        let edit = editor.rename("a/r.md", 3, name)["result"].take();
        carry_out(&mut editor, edit);
        editor.notify(
            "workspace/didChangeWatchedFiles",
            json!({"changes": [{"uri": editor.uri("a"), "type": 2}]}),
        );
        let found = editor.ask("definition", "a/r.md", 0, 3);
        assert_eq!(editor.path(&found["uri"]), format!("a/{name}.md"));
    }
}

#[test]
fn a_rename_that_was_discarded_leaves_the_same_move_to_be_planned() {
    let mut editor = Editor::new(RIVALS);
    editor.open("a/r.md");
    editor.rename("a/r.md", 3, "no");
    editor.replace("a/r.md", (0, 8), (0, 8), " and more");
    let edit = editor.will_rename("a/note.md", "a/no.md");
    assert_eq!(edit["documentChanges"][0]["edits"][0]["newText"], "no");
}

#[test]
fn a_buffer_counts_only_while_its_file_is_there() {
    let mut editor = Editor::new("//- a.md\n[[saw]] [[old]]\n//- x/old.md\n[[saw]]\n//- saw.md");
    editor.open("x/old.md");
    editor.next_status();
    fs::rename(editor.vault.path("x"), editor.vault.path("y")).unwrap();
    let edited = |editor: &mut Editor| {
        let changes = editor.rename("a.md", 3, "awl")["result"]["documentChanges"].take();
        let uris = each(&changes, "/textDocument/uri").into_iter().filter(|it| it.is_string());
        Vec::from_iter(uris.map(|it| editor.path(it)))
    };
    assert!(!edited(&mut editor).contains(&"x/old.md".into()));
    fs::remove_dir_all(editor.vault.path("y")).unwrap();
    editor.expect_findings(&["a.md:1:9 unresolved-link"]);

    editor.replace("x/old.md", (0, 7), (0, 7), " [[typed]]");
    editor.vault.write("x/old.md", "[[saw]]");
    editor.expect_findings(&["x/old.md:1:9 unresolved-link"]);
    assert_eq!(edited(&mut editor), ["a.md", "x/old.md"]);
}

#[test]
fn an_editor_that_opens_only_saved_files_may_report_one_that_is_gone_already() {
    let options = json!({"initializationOptions": {"extension": true, "tracksFiles": true}});
    let mut editor = Editor::with(Vault::new("//- a.md\n[[old]]"), options);
    editor.open_with("old.md", "");
    assert_eq!(editor.ask("definition", "a.md", 0, 3), Value::Null);
}

#[test]
fn a_rename_is_refused_where_the_disk_is_not_what_the_editor_shows() {
    let mut editor = Editor::new("//- a.md\n[[saw]] [[new]]\n//- b.md\nText.\n//- saw.md");
    editor.open_with("new.md", "");
    editor.open("b.md");
    expect_refusal(&editor.rename("a.md", 11, "newer"), "never been saved");
    editor.vault.write("b.md", "Text, and a [[Saw]].");
    expect_refusal(&editor.rename("a.md", 3, "awl"), "`b.md` has changed on disk");
    editor.set_text("b.md", "Text, and a [[Saw]].\n");
    assert!(editor.rename("a.md", 3, "awl")["result"].to_string().contains("b.md"));
}

#[test]
fn a_move_into_a_mem_that_may_not_be_linked_is_refused_or_warned_of() {
    let mut editor = Editor::new(
        "//- wikic.toml\nmems.a = { path = 'a', links_to = ['c'] }\nmems.b.path = 'b'\nmems.c.path = 'c'\
        \n//- a/r.md\n[[saw]]\n//- a/saw.md\n//- b/x.md\n//- c/y.md",
    );
    expect_refusal(&editor.rename("a/r.md", 3, "../b/saw"), "`a` may not link into `b`");
    editor.will_rename("a/saw.md", "b/saw.md");
    editor.expect_warning("breaks 1 link, starting at a/r.md:1");
    editor.will_rename("a/r.md", "c/r.md");
    editor.expect_warning("`c` may not link into `a`");
    editor.will_rename("a", "d");
    assert!(editor.will_rename("a/saw.md", "c/saw.md").to_string().contains("c:saw"));
    assert!(!json!(editor.notifications).to_string().contains("may not link"));
}

#[test]
fn a_move_finds_its_folder_made() {
    let mut editor = Editor::new("//- a.md\n[s](saw.md)\n//- saw.md");
    let edit = editor.rename("a.md", 5, "shed/wall/saw")["result"].take();
    carry_out(&mut editor, edit);
    assert_eq!(editor.vault.read("a.md"), "[s](shed/wall/saw.md)");
}

#[test]
fn the_folders_of_a_discarded_rename_are_removed() {
    let mut editor = Editor::new("//- a.md\n[s](saw.md)\n//- saw.md");
    fs::create_dir(editor.vault.path("shed")).unwrap();
    editor.rename("a.md", 5, "shed/wall/hook/saw");
    assert!(editor.vault.path("shed/wall/hook").is_dir());
    editor.rename("a.md", 5, "awl");
    assert!(editor.vault.path("shed").is_dir() && !editor.vault.path("shed/wall").exists());
}

#[test]
fn a_rename_that_was_applied_in_part_gets_a_warning() {
    let mut editor = Editor::new("//- a.md\n[[saw]]\n//- b.md\n[[saw]]\n//- saw.md");
    editor.open("a.md");
    editor.rename("a.md", 3, "awl");
    editor.set_text("a.md", "[[awl]]");
    assert_eq!(editor.will_rename("saw.md", "awl.md"), Value::Null);
    editor.expect_warning("not applied in `b.md`, so");
}

#[test]
fn an_editor_that_cannot_create_or_move_files_is_not_asked_to() {
    let vault = Vault::new("//- a.md\n[[saw#Use]] [[gone]]\n//- saw.md\n## Use\nText.");
    let mut editor = Editor::with(vault, json!({"capabilities": {}}));
    expect_refusal(&editor.rename("a.md", 3, "awl"), "wikic rename");
    assert_eq!(editor.rename("a.md", 7, "Care")["result"]["changes"].as_object().unwrap().len(), 2);
    for (path, column) in [("a.md", 15), ("saw.md", 4)] {
        let actions = editor.ask("codeAction", path, 0, column).to_string();
        assert!(!actions.contains("documentChanges"), "{actions}");
    }
}
