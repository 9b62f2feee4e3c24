//! Writing as the vault's own tool does.

use expect_test::expect;

use super::*;
use crate::support::Run;
use crate::support::mcp::each;

const OBSIDIAN: &str = r#"//- .obsidian/app.json
{"newFileLocation": "folder", "newFileFolderPath": "Inbox"}
//- .obsidian/templates.json
{"folder": "Templates"}
//- .obsidian/daily-notes.json
{"folder": "Daily", "format": "YYYY/[Day] MM", "template": "Templates/Day"}
//- Templates/Day.md
## Log
Of {{date:YYYY}}.

## Later
//- Templates/Book Template.md
---
author: []
cover:
name: {{title}}
since: {{date:YYYY-MM}}
verified: [{ by: "human:ana" }]
---
//- People/Kim Lee.md
Reads [[Ursula K. Le Guin]].
"#;

fn without_stamp(text: &str) -> String {
    String::from_iter(text.split_inclusive('\n').filter(|it| !it.starts_with("generated: ")))
}

#[test]
fn a_new_note_has_its_title_as_its_name_and_one_stamp() {
    let vault = Vault::new(OBSIDIAN);
    let arguments = json!({"title": "Ursula K. Le Guin", "metadata": {"tags": ["a"]}, "content": "[[Earthsea]]"});
    let answer = agent(&vault).call("create", arguments);
    assert_eq!(each(&answer["warnings"], "severity"), ["warning"]);
    let text = vault.read("Inbox/Ursula K. Le Guin.md");
    assert_eq!(without_stamp(&text), "---\ntags:\n  - a\n---\n\n[[Earthsea]]\n");
    assert!(text.contains("generated: "));
    refused(&vault, "create", json!({"title": "People/Ana"}), "INVALID_ARGUMENTS");
    vault.write("wikic.toml", "");
    refused(&vault, "create", json!({"title": "A", "content": "[[Nowhere]]"}), "ENTITY_NOT_FOUND");
    vault.write("wikic.toml", "flavor = 'plain'");
    assert_eq!(agent(&vault).call("create", json!({"title": "A b"}))["file_path"], "a-b.md");
}

#[test]
fn a_template_keeps_its_empty_properties_and_not_its_stamps() {
    let vault = Vault::new(OBSIDIAN);
    let metadata = json!({"author": "[[Kim Lee]]"});
    agent(&vault).call(
        "create",
        json!({"title": "Dune: Two", "template": "book", "scope": "/", "metadata": metadata}),
    );
    expect![[r#"
        ---
        author:
          - "[[Kim Lee]]"
        cover:
        name: "Dune: Two"
        since: 2026-07
        ---
        # Dune: Two
    "#]]
    .assert_eq(&without_stamp(&vault.read("Dune Two.md")));
    let details = refused(
        &vault,
        "create",
        json!({"title": "A", "template": "Kim Lee"}),
        "INVALID_ARGUMENTS",
    );
    assert_eq!(details["faults"][0]["allowed"], json!(["Book Template", "Day"]));
}

#[test]
fn todays_note_is_made_by_the_first_append() {
    let vault = Vault::new(OBSIDIAN);
    refused(&vault, "entity", json!({"id": "today"}), "ENTITY_NOT_FOUND");
    refused(
        &vault,
        "update",
        json!({"id": "today", "append_sections": {"Lgo": "x"}}),
        "UNKNOWN_SECTION",
    );
    let mut agent = agent(&vault);
    for line in ["- a", "- b"] {
        agent.call("update", json!({"id": "today", "append_sections": {"Log": line}}));
    }
    assert!(
        vault.read("Daily/2026/Day 07.md").ends_with("## Log\nOf 2026.\n\n- a\n- b\n\n## Later")
    );
    assert_eq!(
        agent.call("entity", json!({"id": "today#Later"}))["id"],
        "vault--Daily/2026/Day 07"
    );
    refused(&vault, "update", json!({"id": "today", "content": "x"}), "INVALID_ARGUMENTS");
}

#[test]
fn new_links_are_written_in_the_vaults_style() {
    for (settings, expected) in [
        (r#"{"useMarkdownLinks": true}"#, "[Kim](Kim%20Lee.md)"),
        (
            r#"{"useMarkdownLinks": true, "newLinkFormat": "relative"}"#,
            "[Kim](../People/Kim%20Lee.md)",
        ),
        (r#"{"newLinkFormat": "absolute"}"#, "[[People/Kim Lee|Kim]]"),
    ] {
        let vault = Vault::new(&format!(
            "//- .obsidian/app.json\n{settings}\n//- People/Kim Lee.md\n//- x/a.md\n[[Kim Lee]]"
        ));
        update(&vault, "vault--x/a", json!({"append_sections": {"content": "[[Kim Lee|Kim]]"}}));
        assert_eq!(vault.read("x/a.md"), format!("[[Kim Lee]]\n\n{expected}"));
    }
}

#[test]
fn each_flavor_names_its_files() {
    for (marker, title, path) in [
        ("logseq/config.edn", "Work/Big plan", "pages/Work___Big plan.md"),
        ("dendron.yml", "work.Big plan", "work.big-plan.md"),
        ("Home.md\n//- _Sidebar.md", "Big plan", "Big-plan.md"),
    ] {
        let vault = Vault::new(&format!("//- {marker}"));
        assert_eq!(agent(&vault).call("create", json!({"title": title}))["file_path"], path);
        assert!(!vault.read(path).contains("# "), "{path}");
    }
}

#[test]
fn a_rename_keeps_the_style_and_moves_to_a_folder() {
    let vault = Vault::new(&format!("{OBSIDIAN}//- a.md\n[[Kim Lee]] [it](People/Kim%20Lee.md)"));
    let (mut agent, text) = (agent(&vault), vault.read("People/Kim Lee.md"));
    let id = "vault--People/Kim Lee";
    refused(
        &vault,
        "rename",
        fresh(&mut agent, id, json!({"new_title": "Old/Kim"})),
        "INVALID_ARGUMENTS",
    );
    for folder in ["../out", ".obsidian"] {
        refused(&vault, "rename", json!({"id": id, "folder": folder}), "INVALID_PATH");
    }
    agent.call("rename", json!({"id": id, "folder": "/"}));
    let arguments =
        fresh(&mut agent, "vault--Kim Lee", json!({"new_title": "Kim J. Lee", "folder": "people"}));
    agent.call("rename", arguments);
    assert_eq!(vault.read("People/Kim J. Lee.md"), text);
    assert_eq!(vault.read("a.md"), "[[Kim J. Lee]] [it](People/Kim%20J.%20Lee.md)");
}

#[test]
fn the_command_line_starts_notes_in_the_same_way() {
    let vault = Vault::new(OBSIDIAN);
    let new = |arguments: &[&str]| {
        Run::of(vault.command(&[&["new"], arguments].concat()).env("WIKIC_NOW", NOW)).stdout
    };
    assert_eq!(new(&["book", "Big Sur"]), "Inbox/Big Sur.md\n");
    assert_eq!(
        vault.read("Inbox/Big Sur.md"),
        "---\nauthor: []\ncover:\nname: Big Sur\nsince: 2026-07\n---"
    );
    assert_eq!([new(&["today"]), new(&["today"])], ["Daily/2026/Day 07.md\n"; 2]);
}

#[test]
fn a_placeholder_forges_nothing() {
    let vault = Vault::new(
        "//- templates/a.md\n<!-- {{title}} -->\n//- templates/b.md\n{{title}}\nverified: [{ by: 'human:ana' }]\n---\nText",
    );
    let comment = json!({"title": "wikic-ignore-file orphan", "template": "a"});
    refused(&vault, "create", comment, "INVALID_ARGUMENTS");
    let answer = agent(&vault).call("create", json!({"title": "---", "template": "b"}));
    assert!(!vault.read(answer["file_path"].as_str().unwrap()).contains("verified"));
}

#[test]
fn json_in_a_string_is_decoded_for_a_field_that_is_known_to_hold_it() {
    let vault = Vault::new(&format!(
        "{OBSIDIAN}//- .obsidian/types.json\n{{\"types\": {{\"rating\": \"number\", \"zip\": \"text\"}}}}\n\
        //- other.md\n---\nyear: 1990\nzip: 1\ngenre: [a]\n---"
    ));
    let list = r#"["a", "b"]"#;
    let metadata = json!({"tags": list, "author": list, "genre": list, "rating": "7", "year": "2001", "zip": "7", "free": list});
    let mut agent = agent(&vault);
    let id = agent
        .call("create", json!({"title": "Emma", "template": "book", "metadata": metadata}))["id"]
        .take();
    update(&vault, id.as_str().unwrap(), json!({"metadata": {"aliases": list}}));
    let text = vault.read("Inbox/Emma.md");
    let stored: Value = serde_yaml::from_str(text.split("---").nth(1).unwrap()).unwrap();
    for key in ["tags", "author", "genre", "aliases"] {
        assert_eq!(stored[key], json!(["a", "b"]), "{text}");
    }
    assert_eq!(
        json!(["rating", "year", "zip", "free"].map(|it| &stored[it])),
        json!([7, 2001, "7", list])
    );
}

#[test]
fn a_new_note_takes_no_links_over_and_no_ignored_path() {
    let vault = Vault::new(&format!("{OBSIDIAN}//- a.md\n[[Kim Lee]]\n//- .gitignore\nDraft.md"));
    let before = vault.user_files();
    for (title, words) in [("Kim Lee", "People/Kim Lee.md"), ("Draft", "ignored")] {
        let run = vault.run(&["new", "book", title]);
        assert!(run.code == 2 && run.stderr.contains(words), "{run:?}");
    }
    assert_eq!(vault.user_files(), before);
}

#[test]
fn deleting_a_note_that_settings_name_says_so() {
    let output = Vault::new(OBSIDIAN).run(&["delete", "Templates/Day.md"]).stdout;
    assert!(output.contains(".obsidian/daily-notes.json:1"), "{output}");
}

#[test]
fn text_answers_leave_out_what_goes_without_saying() {
    let vault = Vault::new(OBSIDIAN);
    let mut agent = agent(&vault);
    let text = agent.try_call("create", json!({"title": "A", "content": "[[Earthsea]]"})).text;
    assert!(text.contains("warnings: [\"Inbox/A.md:") && text.lines().count() < 10, "{text}");
    let text = agent.try_call("overview", json!({})).text;
    assert!(
        text.contains("### Clusters of one\n") && text.contains("\n- vault--Inbox/A\n"),
        "{text}"
    );
}
