use serde_json::{Value, json};

use crate::client::{Editor, each};

fn lenses(editor: &mut Editor) -> Value {
    editor
        .request("textDocument/codeLens", json!({"textDocument": {"uri": editor.uri("crane.md")}}))
}

fn run(editor: &mut Editor, command: &Value) -> Value {
    editor.request(
        "workspace/executeCommand",
        json!({"command": command["command"], "arguments": command["arguments"]}),
    )
}

#[test]
fn unconfirmed_work_has_a_lens_that_confirms_or_reverts_under_unsaved_text() {
    let vault = crate::support::Vault::new("//- crane.md\n# Crane\n//- hook.md\n# Hook\n");
    for name in ["USES", "HOLDS"] {
        vault
            .mcp(&[])
            .call("relate", json!({"from": "vault--crane", "type": name, "to": "vault--hook"}));
    }
    let mut editor = Editor::with(vault, json!({}));
    let inbox = editor.request("wikic/inbox", json!({}));
    assert_eq!(each(&inbox, "/heading"), ["Edits"; 2]);
    assert_ne!(
        [&inbox[0]["summary"], &inbox[0]["gist"]],
        [&inbox[1]["summary"], &inbox[1]["gist"]]
    );
    let change = editor
        .request("wikic/change", json!({"uri": inbox[0]["root"], "id": inbox[1]["change_id"]}));
    let last_line = change["files"][0]["lines"].as_array().unwrap().last().unwrap();
    assert_eq!(last_line["text"], "- **HOLDS**: [[hook]]");

    editor.open("crane.md");
    editor.replace("crane.md", (0, 0), (0, 0), "Unsaved\n");
    let unsaved = lenses(&mut editor);
    let title = |name| format!("Unconfirmed change by test-agent/1.0: adds “**{name}**: [[hook]]”");
    assert_eq!(
        each(&unsaved, "/command/title"),
        [&title("HOLDS"), "Confirm", "Revert", &title("USES"), "Confirm", "Revert"]
    );
    assert_eq!(each(&unsaved, "/range/start/line"), [5, 5, 5, 4, 4, 4]);
    let text = format!("Unsaved\n{}", editor.vault.read("crane.md"));
    assert!(run(&mut editor, &unsaved[2]["command"])["summary"].is_string());

    // The buffer still shows what was reverted, and so not what would be confirmed.
    let command = lenses(&mut editor)[1]["command"].take();
    assert_eq!(run(&mut editor, &command), Value::Null);
    editor.expect_warning("nothing was confirmed");
    let kept = "# Crane\n\n## Relationships\n- **USES**: [[hook]]";
    assert_eq!(editor.take_merge("crane.md", &text), format!("Unsaved\n{kept}"));
    let command = lenses(&mut editor)[1]["command"].take();
    assert!(run(&mut editor, &command)["summary"].is_string());
    assert_eq!(editor.vault.read("crane.md"), kept);
    assert_eq!(lenses(&mut editor), json!([]));

    let archive = json!({"command": "wikic.decide", "arguments": [{"uri": editor.uri("hook.md"), "verdict": "archive"}]});
    run(&mut editor, &archive);
    assert!(editor.vault.read("hook.md").contains("archived"));
}

#[test]
fn a_change_that_was_typed_away_can_only_be_dismissed() {
    let vault = crate::support::Vault::new("//- crane.md\n# Crane\n//- hook.md\n# Hook\n");
    let relation = json!({"from": "vault--crane", "type": "USES", "to": "vault--hook"});
    vault.mcp(&[]).call("relate", relation);
    let mut editor = Editor::with(vault, json!({}));
    editor.open("crane.md");
    editor.set_text("crane.md", "# Crane\nMine.");
    let mut command = lenses(&mut editor)[1]["command"].take();
    assert_eq!(command["title"], "Dismiss");
    command["arguments"][0]["verdict"] = "confirm".into();
    assert_eq!(run(&mut editor, &command), Value::Null);
    editor.expect_warning("not in the unsaved text");

    editor.vault.write("crane.md", "# Crane\nMine.");
    assert_eq!(run(&mut editor, &command), Value::Null);
    let command = lenses(&mut editor)[1]["command"].take();
    assert!(run(&mut editor, &command)["summary"].is_string());
    assert_eq!(lenses(&mut editor), json!([]));
}

#[test]
fn text_that_was_deleted_and_not_saved_is_not_confirmed() {
    let vault = crate::support::Vault::new("//- wikic.toml\nreview.policy = [{ mode = 'notify' }]");
    let sections = json!({"Use": "It lifts.\n\nIt flies."});
    vault.mcp(&[]).call("create", json!({"title": "crane", "sections": sections}));
    let saved = vault.read("crane.md");
    let mut editor = Editor::with(vault, json!({}));
    editor.open("crane.md");
    let kept = saved.replace("It flies.", "");
    editor.set_text("crane.md", &kept);
    let confirm = |editor: &mut Editor| {
        let lenses = lenses(editor);
        let mut commands = each(&lenses, "/command").into_iter();
        run(editor, commands.find(|it| it["title"] == "Confirm").unwrap())
    };
    assert_eq!(confirm(&mut editor), Value::Null);
    editor.expect_warning("save it first");
    assert_eq!(editor.vault.read("crane.md"), saved);

    editor.vault.write("crane.md", &kept);
    assert!(confirm(&mut editor)["summary"].is_string());
    assert!(!editor.vault.read("crane.md").contains("flies"));
}

#[test]
fn unsaved_text_from_before_a_restart_takes_in_what_an_agent_wrote_since() {
    let vault =
        crate::support::Vault::new("//- crane.md\n# Crane\n\nIt lifts.\n//- hook.md\n# Hook");
    let unsaved = format!("Mine\n{}", vault.read("crane.md"));
    let relation = json!({"from": "vault--crane", "type": "USES", "to": "vault--hook"});
    vault.mcp(&[]).call("relate", relation);
    let mut editor = Editor::with(vault, json!({}));
    editor.open_with("crane.md", &unsaved);
    assert_eq!(each(&lenses(&mut editor), "/command/title")[1..], ["Confirm", "Revert"]);
    let merged = editor.take_merge("crane.md", &unsaved);
    assert_eq!(merged.trim_end(), format!("Mine\n{}", editor.vault.read("crane.md").trim_end()));

    // Text that has the agent's edit already is not behind.
    editor.close("crane.md");
    editor.open_with("crane.md", &merged);
    let command = lenses(&mut editor)[1]["command"].take();
    assert!(run(&mut editor, &command)["summary"].is_string());
}

#[test]
fn a_write_that_is_held_in_gits_directory_reaches_the_editor() {
    let vault = crate::support::Vault::new("//- wikic.toml\nreview.preset = 'curated'");
    vault.git_init();
    let mut editor = Editor::with(vault, json!({}));
    editor.next_status();
    for (title, count) in [("Crane", 1), ("Hook", 2)] {
        editor.vault.mcp(&[]).call("create", json!({"title": title}));
        editor.next_status();
        assert_eq!(editor.request("wikic/inbox", json!({})).as_array().unwrap().len(), count);
    }
}

#[cfg(unix)]
#[test]
fn the_editor_follows_a_folder_that_takes_the_place_of_its_own() {
    let mut editor = Editor::new("//- old.md\n[[x]]");
    let shows = |path: &'static str| move |editor: &Editor| matches!(&editor.findings()[..], [it] if it.starts_with(path));
    editor.wait_until(shows("old.md"));
    std::fs::remove_dir_all(&editor.vault.root).unwrap();
    editor.vault.write("new.md", "[[x]]");
    editor.wait_until(shows("new.md"));
    editor.vault.write("x.md", "");
    editor.wait_until(|editor| editor.findings().is_empty());
}
