//! None of this may end the server, or put its text out of step with the editor's.

use serde_json::{Value, json};

use crate::client::Editor;

const FEATURES: [&str; 10] = [
    "definition",
    "references",
    "hover",
    "completion",
    "prepareRename",
    "codeAction",
    "codeLens",
    "documentLink",
    "documentSymbol",
    "semanticTokens/full",
];

#[test]
fn positions_past_the_end_and_inside_a_character() {
    let mut editor = Editor::new("//- a.md\n🧭 [[b]]\n//- b.md");
    editor.open("a.md");
    for feature in FEATURES {
        for (line, character) in [(0, 1), (0, 9999), (9999, 0), (u32::MAX, u32::MAX)] {
            editor.ask(feature, "a.md", line, character);
        }
    }
    editor.replace("a.md", (0, 5), (0, 3), "");
    editor.replace("a.md", (70, 70), (90, 90), "\n[[c]]");
    editor.expect_findings(&["a.md:2:1 unresolved-link"]);
}

#[test]
fn a_uri_that_is_no_file_is_not_taken_for_one() {
    let mut editor = Editor::new("//- a.md\n[[b]]");
    for uri in
        [editor.uri("b.md").replace("file:", "git:"), "untitled:Untitled-1".into(), "file:".into()]
    {
        let document = json!({"uri": uri, "languageId": "markdown", "version": 1, "text": "[[x]]"});
        editor.notify("textDocument/didOpen", json!({"textDocument": document}));
        let mut params = editor.at("a.md", 0, 2);
        params["textDocument"] = document;
        assert_eq!(editor.request("textDocument/definition", params), Value::Null);
    }
    editor.next_status();
    assert_eq!(editor.findings(), ["a.md:1:1 unresolved-link"]);
}

#[test]
fn a_file_that_is_deleted_binary_or_never_opened() {
    let mut editor = Editor::new("//- x/a.md\n[[b]]\n//- b.md\n[[a]]");
    editor.vault.write("binary.md", [0xff, 0, 0x80]);
    editor.open("x/a.md");
    editor.replace("never.md", (0, 0), (0, 0), "x");
    editor.close("never.md");
    std::fs::remove_dir_all(editor.vault.path("x")).unwrap();
    std::fs::remove_file(editor.vault.path("b.md")).unwrap();
    for feature in FEATURES {
        for path in ["b.md", "binary.md", "never.md", ""] {
            editor.ask(feature, path, 0, 0);
        }
    }
    editor.expect_findings(&["binary.md:1:1 invalid-encoding", "x/a.md:1:1 unresolved-link"]);
}

#[test]
fn broken_messages_and_half_an_emoji() {
    let mut editor = Editor::new("//- a.md");
    for body in [&b"{not json"[..], b"", b"[]", b"\xff\xfe"] {
        editor.send_bytes(body);
    }
    assert_eq!(editor.try_request("textDocument/hover", json!({}))["error"]["code"], -32602);
    assert_eq!(editor.try_request("no/such", json!({}))["error"]["code"], -32601);
    let document = json!({"uri": editor.uri("a.md"), "languageId": "markdown", "version": 1, "text": "HALF \\ud83d [[x]]"});
    let open = json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": document}});
    editor.send_bytes(open.to_string().replace("HALF", "\\ud83e\\udded\\ud83e").as_bytes());
    editor.expect_findings(&["a.md:1:12 unresolved-link"]);
    assert_eq!(editor.exit(), Some(1));
}

#[test]
fn a_burst_of_edits_and_cancelled_requests_stays_in_order() {
    let mut editor = Editor::new("//- a.md\n```\n[[x]]\n```\n");
    editor.open("a.md");
    for column in 0..300 {
        editor.replace("a.md", (1, 0), (1, 0), "\n");
        editor.replace("a.md", (4, column), (4, column), "y");
        editor.replace("a.md", (1, 0), (2, 0), "");
        let id = editor.start_request("textDocument/completion", editor.at("a.md", 1, 2));
        editor.notify("$/cancelRequest", json!({"id": id}));
    }
    editor.replace("a.md", (3, 300), (3, 999), " [[z]]");
    editor.expect_findings(&["a.md:4:302 unresolved-link"]);
}

#[test]
fn a_uri_that_the_editor_did_not_encode() {
    let mut editor = Editor::new("");
    editor.open_with("[é].md", "[[x]]");
    editor.expect_findings(&["%5B%C3%A9%5D.md:1:1 unresolved-link"]);
}

#[test]
fn a_message_past_the_limit_is_refused_and_leaves_no_stale_buffer() {
    let mut editor = Editor::new("//- a.md\n[[on disk]]");
    editor.open_with("a.md", "");
    editor.expect_findings(&[""; 0]);
    let (document, large) =
        (json!({"uri": editor.uri("a.md"), "version": 2}), "x".repeat(64 << 20));

    let head = r#"{"jsonrpc":"2.0","id":900,"method":"workspace/symbol","params""#;
    editor.send_bytes(format!(r#"{head}:{{"query":"{large}"}}}}"#).as_bytes());
    let refusal = editor.response(900);
    assert!(refusal["error"]["message"].as_str().unwrap().contains("64 MiB"), "{refusal}");

    let head = r#"{"jsonrpc":"2.0","method":"textDocument/didChange","params""#;
    let change = format!(r#""textDocument":{document},"contentChanges":[{{"text":"{large}"}}]"#);
    editor.send_bytes(format!("{head}:{{{change}}}}}").as_bytes());
    editor.expect_findings(&["a.md:1:1 unresolved-link"]);
    editor.wait_until(|it| it.notifications.iter().any(|it| it.to_string().contains("64 MiB")));
}
