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
fn unconfirmed_work_has_a_lens_that_confirms_or_reverts_what_is_saved() {
    let vault = crate::support::Vault::new("//- crane.md\n# Crane\n//- hook.md\n# Hook\n");
    for name in ["USES", "HOLDS"] {
        vault
            .mcp(&[])
            .call("relate", json!({"from": "vault--crane", "type": name, "to": "vault--hook"}));
    }
    let mut editor = Editor::with(vault, json!({}));
    let inbox = editor.request("wikic/inbox", json!({}));
    assert_eq!(each(&inbox, "/heading"), ["Edits"; 2]);
    let change = editor
        .request("wikic/change", json!({"uri": inbox[0]["root"], "id": inbox[1]["change_id"]}));
    let last_line = change["files"][0]["lines"].as_array().unwrap().last().unwrap();
    assert_eq!(last_line["text"], "- **HOLDS**: [[hook]]");

    editor.open("crane.md");
    editor.replace("crane.md", (0, 0), (0, 0), "Unsaved\n");
    let unsaved = lenses(&mut editor);
    assert_eq!(
        each(&unsaved, "/command/title")[..3],
        ["Unconfirmed change by test-agent/1.0", "Confirm", "Revert"]
    );
    assert_eq!(run(&mut editor, &unsaved[2]["command"]), Value::Null);
    assert!(editor.vault.read("crane.md").contains("HOLDS"));

    editor.close("crane.md");
    for lens in [2, 1] {
        let command = lenses(&mut editor)[lens]["command"].take();
        assert!(run(&mut editor, &command)["summary"].is_string());
    }
    assert_eq!(editor.vault.read("crane.md"), "# Crane\n\n## Relationships\n- **USES**: [[hook]]");
    assert_eq!(lenses(&mut editor), json!([]));

    let archive = json!({"command": "wikic.decide", "arguments": [{"uri": editor.uri("hook.md"), "verdict": "archive"}]});
    run(&mut editor, &archive);
    assert!(editor.vault.read("hook.md").contains("archived"));
}
