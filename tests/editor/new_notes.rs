//! Starting a note from a link, a template or the date.

use serde_json::{Value, json};

use crate::client::{Editor, each};
use crate::support::Vault;

const VAULT: &str = r#"
//- .obsidian/templates.json
{"folder": "Forms"}
//- .obsidian/daily-notes.json
{"folder": "Days", "template": "Forms/Day"}
//- Forms/Book.md
---
name: {{title}}
rating:
---
//- Forms/Day.md
Log of {{date}}
//- a.md
[[Dune#Plot|it]] [[a]] ![[gone.png]] [[2020-02-03]]"#;

fn follow(editor: &mut Editor, target: &str) -> Value {
    editor.try_request("wikic/follow", json!({"uri": editor.uri("a.md"), "target": target}))
}

#[test]
fn following_a_link_to_a_missing_note_offers_to_create_it() {
    let mut editor = Editor::new(VAULT);
    let missing = editor.request("wikic/missingLinks", json!({"uri": editor.uri("a.md")}));
    assert_eq!(each(&missing, "/target"), ["Dune", "2020-02-03"]);

    let choices = follow(&mut editor, "Dune#Plot")["result"].take();
    let titles = ["Create `Dune.md`", "Create it from Book", "Create it from Day"];
    assert_eq!(each(&choices, "/title"), titles);
    assert_eq!(choices[1]["range"]["start"], json!({"line": 2, "character": 8}));
    editor.apply(&choices[1]["edit"]);
    assert_eq!(editor.vault.read("Dune.md"), "---\nname: Dune\nrating: \n---");
    editor.open("Dune.md");
    assert_eq!(each(&follow(&mut editor, "Dune")["result"], "/edit"), [&Value::Null]);

    let day = follow(&mut editor, "2020-02-03");
    editor.apply(&day["result"][0]["edit"]);
    assert_eq!(editor.vault.read("Days/2020-02-03.md"), "Log of 2020-02-03\n");
    for target in ["gone.png", "../../out", ".git/config", "what?", ""] {
        let response = follow(&mut editor, target);
        assert!(!response.to_string().contains("documentChanges"), "{target}: {response}");
    }
}

#[test]
fn a_note_starts_from_a_template_or_as_todays() {
    let mut editor = Editor::new(VAULT);
    let book = editor.request("wikic/templates", json!({}))[0].take();
    let params = json!({"root": book["root"], "mem": book["mem"], "template": book["path"], "title": "Emma"});
    let created = editor.request("wikic/newEntity", params);
    editor.apply(&created["edit"]);
    assert!(editor.vault.read("Emma.md").contains("name: Emma\n"));

    let today = editor.request("wikic/dailyNote", json!({"uri": book["root"]}));
    editor.apply(&today["edit"]);
    let path = editor.path(&today["uri"]);
    assert!(path.starts_with("Days/") && editor.vault.read(&path).starts_with("Log of 20"));
    editor.open(&path);
    assert_eq!(
        editor.request("wikic/dailyNote", json!({"uri": book["root"]}))["edit"],
        Value::Null
    );
}

#[test]
fn any_editor_is_shown_the_note_that_a_quick_fix_creates() {
    let capabilities = json!({
        "window": {"showDocument": {"support": true}},
        "workspace": {"workspaceEdit": {"resourceOperations": ["create"]}},
    });
    let hello = json!({"capabilities": capabilities, "initializationOptions": {}});
    let mut editor = Editor::with(Vault::new("//- a.md\n[[fern]]"), hello);
    let command = editor.ask("codeAction", "a.md", 0, 3)[0]["command"].take();
    editor.request("workspace/executeCommand", command);
    editor.wait_until(|it| !it.requests.is_empty());
    let shown = &editor.requests[0]["params"];
    assert_eq!(editor.path(&shown["uri"]), "fern.md");
    assert_eq!(shown["selection"]["start"], json!({"line": 1, "character": 0}));
}
