use serde_json::json;

use crate::client::{Editor, each};

const BOAT: &str =
    "//- a.md\n[[boat#Sails]] [[gone]] #sea\n//- boat.md\n# Boat\n## Sails\n### Jib\n## Hull";

#[test]
fn definitions_references_links_and_lenses_agree() {
    let mut editor = Editor::new(BOAT);
    let found = editor.ask("definition", "a.md", 0, 3);
    assert_eq!(
        (editor.path(&found["uri"]), &found["range"]["start"]["line"]),
        ("boat.md".into(), &json!(1))
    );
    assert_eq!(each(&editor.ask("references", "boat.md", 1, 4), "/uri"), [&editor.uri("a.md")]);
    assert_eq!(
        each(&editor.ask("documentLink", "a.md", 0, 0), "/target"),
        [&format!("{}#L2", editor.uri("boat.md"))]
    );
    let lenses = editor.ask("codeLens", "boat.md", 0, 0);
    assert_eq!(each(&lenses, "/command/title"), ["1 backlink"; 2]);
    assert_eq!(each(&lenses, "/range/start/line"), [0, 1]);
}

#[test]
fn symbols_and_tokens() {
    let mut editor = Editor::new(BOAT);
    let symbols = editor.ask("documentSymbol", "boat.md", 0, 0);
    assert_eq!(each(&symbols[0]["children"], "/name"), ["Sails", "Hull"]);
    assert_eq!(symbols[0]["children"][0]["children"][0]["name"], "Jib");
    assert_eq!(
        each(&editor.request("workspace/symbol", json!({"query": "bt"})), "/name"),
        ["Boat"]
    );
    let tokens = editor.ask("semanticTokens/full", "a.md", 0, 0);
    assert_eq!(tokens["data"], json!([0, 2, 10, 0, 0, 0, 15, 4, 0, 1, 0, 7, 4, 1, 0]));
}

#[test]
fn a_built_in_type_opens_a_copy_of_its_schema_until_shutdown() {
    let mut editor = Editor::new(
        "//- wikic.toml\nmems.m.schemas = ['default@1.0.0']\n//- a.md\n---\ntype: memo\n---",
    );
    let found = editor.ask("definition", "a.md", 1, 7);
    let uri = found["uri"].as_str().unwrap().replace("%40", "@").replace("%3A", ":");
    let path = uri.trim_start_matches(if cfg!(windows) { "file:///" } else { "file://" });
    let line = found["range"]["start"]["line"].as_u64().unwrap() as usize;
    assert_eq!(std::fs::read_to_string(path).unwrap().lines().nth(line), Some("  memo:"));
    editor.request("shutdown", json!(null));
    assert!(!std::path::Path::new(path).exists());
}

#[test]
fn a_notes_text_stays_text_in_a_hover() {
    let mut editor = Editor::new(
        "//- a.md\n[[b]] [[\n//- b.md\n---\ntitle: '[x](command:y) <img> $(z)'\n---\n```\n![p](q)",
    );
    let expected =
        "**\\[x\\](command:y) \\<img\\> \\$(z)** · b.md\n\n````markdown\n```\n![p](q)\n````";
    assert_eq!(editor.ask("hover", "a.md", 0, 2)["contents"]["value"], expected);
    let item = editor.ask("completion", "a.md", 0, 8)["items"][0].take();
    assert_eq!(editor.request("completionItem/resolve", item)["documentation"]["value"], expected);
}
