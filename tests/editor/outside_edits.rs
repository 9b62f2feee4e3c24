//! Another program edits a note that has unsaved text.

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::client::Editor;
use crate::support::Vault;

fn editor_with(saved: &str, unsaved: &str) -> (Editor, SystemTime) {
    let vault = Vault::new("//- b.md");
    vault.write("a.md", saved);
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000);
    File::options().write(true).open(vault.path("a.md")).unwrap().set_modified(time).unwrap();
    let mut editor = Editor::with(vault, json!({}));
    editor.open("a.md");
    editor.set_text("a.md", unsaved);
    editor.next_status();
    (editor, time)
}

/// The time by which an editor then decides whether it may save.
fn time_at_save(editor: &mut Editor) -> SystemTime {
    let params = json!({"textDocument": {"uri": editor.uri("a.md")}, "reason": 1});
    editor.request("textDocument/willSaveWaitUntil", params);
    editor.vault.path("a.md").metadata().unwrap().modified().unwrap()
}

#[test]
fn an_edit_on_disk_is_merged_and_then_does_not_stop_the_save() {
    let unsaved = "Mine é\r\nOne\r\nTwo é\r\n";
    let (mut editor, time) = editor_with("One\r\nTwo é\r\n", unsaved);
    editor.vault.write("a.md", "One\r\nTwo è\r\nThree\r\n");
    assert_ne!(time_at_save(&mut editor), time);
    let merged = editor.take_merge("a.md", unsaved);
    assert_eq!(merged, "Mine é\r\nOne\r\nTwo è\r\nThree\r\n");
    assert_eq!(time_at_save(&mut editor), time);

    editor.vault.write("a.md", "Two è\r\nThree\r\n");
    assert_ne!(time_at_save(&mut editor), time);
    assert_eq!(editor.take_merge("a.md", &merged), "Mine é\r\nTwo è\r\nThree\r\n");
}

#[test]
fn a_file_gets_its_time_back_if_the_save_does_not_come() {
    let (mut editor, time) = editor_with("One\nTwo\n", "Mine\nOne\nTwo\n");
    editor.vault.write("a.md", "One\nTwo\nThree\n");
    let file = editor.vault.path("a.md");
    let modified = || file.metadata().unwrap().modified().unwrap();
    let true_time = modified();
    editor.take_merge("a.md", "Mine\nOne\nTwo\n");
    assert_eq!([time_at_save(&mut editor), time_at_save(&mut editor)], [time; 2]);
    editor.close("a.md");
    editor.request("wikic/inbox", json!({}));
    assert_eq!(modified(), true_time);
}

#[test]
fn an_edit_of_the_same_lines_is_left_to_the_person() {
    let (mut editor, time) = editor_with("One\n", "Mine\n");
    editor.vault.write("a.md", "Theirs\n");
    editor.expect_warning("in lines that have unsaved text");
    assert_ne!(time_at_save(&mut editor), time);
    assert!(!json!(editor.requests).to_string().contains("applyEdit"));

    // Overwriting it has the editor ask for the lenses and the inbox again.
    editor.vault.write("a.md", "Mine\n");
    editor.notify("textDocument/didSave", json!({"textDocument": {"uri": editor.uri("a.md")}}));
    editor.next_status();
}

#[test]
fn a_save_that_the_typing_has_overtaken_is_not_merged_back() {
    let (mut editor, _) = editor_with("One\n", "One\nTw\n");
    editor.set_text("a.md", "One\nTwo\n");
    editor.vault.write("a.md", "One\nTw\n");
    editor.vault.write("c.md", "[[gone]]");
    editor.expect_findings(&["c.md:1:1 unresolved-link"]);
    editor.next_status();
    editor.vault.write("a.md", "Zero\nOne\nTw\n");
    assert_eq!(editor.take_merge("a.md", "One\nTwo\n"), "Zero\nOne\nTwo\n");
}
