use serde_json::{Value, json};

use crate::client::{Editor, each, uri_of};
use crate::support::Vault;

#[test]
fn a_rename_on_a_link_moves_its_target_and_keeps_every_other_byte() {
    let mut editor = Editor::new(
        "//- a.md\n\u{feff}🧭 [[Old Bay]]\r\n\r\n|x|\r\n|-|\r\n|[[Old Bay\\|b]]|\r\n\n//- sea maps/Old Bay.md\n//- t.md\n[t](sea%20maps/Old%20Bay.md)",
    );
    assert_eq!(editor.ask("prepareRename", "a.md", 0, 6)["placeholder"], "Old Bay");
    let edit = editor.rename("a.md", 6, "New Bay");
    editor.apply(&edit["result"]);
    assert_eq!(
        editor.vault.read("a.md"),
        "\u{feff}🧭 [[New Bay]]\r\n\r\n|x|\r\n|-|\r\n|[[New Bay\\|b]]|\r\n"
    );
    assert_eq!(editor.vault.read("t.md"), "[t](sea%20maps/New%20Bay.md)");
    assert!(editor.vault.findings(&[]).is_empty());
}

#[test]
fn a_rename_edits_the_unsaved_text_at_its_version() {
    let mut editor = Editor::new("//- a.md\n#plan\n//- b.md");
    editor.open("b.md");
    editor.replace("b.md", (0, 0), (0, 0), "\n[[#plan]] #plan");
    let changes = editor.rename("a.md", 2, "goal")["result"]["documentChanges"].take();
    assert_eq!(each(&changes, "/textDocument/version"), [&Value::Null, &json!(2)]);
    assert_eq!(each(&changes[1]["edits"], "/range/start"), [&json!({"line": 1, "character": 11})]);
}

#[test]
fn a_rename_that_would_lose_something_is_refused_with_its_cause() {
    let mut editor = Editor::new(
        "//- a.md\n[[Moss]]\n//- Moss.md\n//- c.md\n//- .gitignore\nsecret*\n//- secret.md",
    );
    for (name, cause) in [
        ("c", "exists"),
        ("secret", "exists"),
        ("secret2", "ignored"),
        ("../out", "mem"),
        (" ", "empty"),
    ] {
        let response = editor.rename("a.md", 3, name);
        assert!(response["error"]["message"].as_str().unwrap().contains(cause), "{response}");
    }
    let edit = editor.rename("a.md", 3, "moss");
    editor.apply(&edit["result"]);
    assert!(editor.vault.findings(&[]).is_empty() && editor.vault.files().contains_key("moss.md"));
}

#[test]
fn a_rename_does_not_hand_git_a_note_that_it_ignores() {
    let mut editor = Editor::new("//- a.md\n[[diary]]\n//- diary.md");
    editor.vault.git("init -q");
    editor.vault.write(".git/info/exclude", "diary.md\n");
    let response = editor.rename("a.md", 3, "journal");
    assert!(response["error"]["message"].as_str().unwrap().contains("would commit"), "{response}");
    editor.will_rename("diary.md", "journal.md");
    editor.expect_warning("would commit");
}

#[test]
fn moving_a_folder_or_an_attachment_in_the_explorer_updates_links() {
    let mut editor = Editor::new(
        "//- a.md\n[[shed/saw]] [s](shed/saw.md) ![[p.png]]\n//- shed/saw.md\n//- p.png",
    );
    assert!(editor.capabilities["workspace"]["fileOperations"]["willRename"].is_object());
    assert_eq!(
        editor.will_rename("p.png", "q.png")["documentChanges"][0]["edits"][0]["newText"],
        "q.png"
    );
    assert_eq!(editor.will_rename("unknown", "other"), Value::Null);
    assert_eq!(editor.will_rename("p.png", "p|q.png"), Value::Null);
    editor.expect_warning("no link was updated");
    let edit = editor.will_rename("shed", "barn");
    editor.apply(&edit);
    assert_eq!(editor.vault.read("a.md"), "[[barn/saw]] [s](barn/saw.md) ![[p.png]]");
}

#[test]
fn each_quick_fix_for_a_broken_link_clears_the_finding() {
    for index in 0..4 {
        let mut editor = Editor::new("//- a.md\n[[retyr]]\n//- retry.md");
        editor.expect_findings(&["a.md:1:1 unresolved-link"]);
        let actions = editor.ask("codeAction", "a.md", 0, 3);
        assert_eq!(each(&actions, "/diagnostics/0/code"), ["unresolved-link"; 4]);
        editor.apply(&actions[index]["edit"]);
        assert!(editor.vault.findings(&[]).is_empty(), "{}", actions[index]);
        editor.wait_until(|editor| editor.findings().is_empty());
    }
}

#[test]
fn no_action_creates_a_file_that_exists_or_would_be_left_out() {
    let mut editor = Editor::new(
        "//- a.md\n## Plan\n[[drafts/x]]\n[[drafts/new]]\n[[plan]]\n[[old/X]]\n[[free]]\
        \n//- .gitignore\nplan.md\nPLAN-2.md\nOld/\n//- wikic.toml\nexclude = ['drafts/**']\
        \n//- plan.md\nmine\n//- PLAN-2.md\nmine\n//- drafts/x.md\nmine\n//- Old/x.md\nmine",
    );
    let created = Vec::from_iter((0..6).flat_map(|line| {
        let actions = editor.ask("codeAction", "a.md", line, 4);
        let steps = actions.as_array().unwrap().iter().map(|it| &it["edit"]["documentChanges"][0]);
        Vec::from_iter(steps.filter(|it| it["kind"] == "create").map(|it| editor.path(&it["uri"])))
    }));
    assert_eq!(created, ["plan-3.md", "free.md"]);

    let mem = editor.request("wikic/types", json!({}))[0].take();
    for title in ["Plan", "Plan 2"] {
        let params = json!({"root": mem["root"], "mem": mem["mem"], "title": title});
        let response = editor.try_request("wikic/newEntity", params);
        assert!(response["error"]["message"].to_string().contains("exists"), "{response}");
    }
}

#[test]
fn new_notes_in_an_obsidian_vault_are_named_by_their_titles() {
    let mut editor = Editor::new(
        "//- .obsidian/app.json\n{\"newFileLocation\": \"folder\", \"newFileFolderPath\": \"Inbox\"}\
        \n//- a.md\n[[Big Sur]] [[a#Steps]]\n## Big plan\nText.\n### Steps\nOne.",
    );
    let mut edit_of = |line, title: &str| {
        let actions = editor.ask("codeAction", "a.md", line, 4);
        let mut all = actions.as_array().unwrap().iter();
        all.find(|it| it["title"].as_str().unwrap().starts_with(title)).unwrap()["edit"].clone()
    };
    for edit in [edit_of(0, "Create"), edit_of(1, "Extract")] {
        editor.apply(&edit);
    }
    assert_eq!(editor.vault.read("Inbox/Big Sur.md"), "");
    assert_eq!(editor.vault.read("Big plan.md"), "Text.\n## Steps\nOne.\n");
    assert_eq!(
        editor.vault.read("a.md"),
        "[[Big Sur]] [[Big plan#Steps]]\n## Big plan\n[[Big plan]]"
    );
}

#[test]
fn a_move_that_breaks_links_gets_a_warning() {
    let mut editor =
        Editor::new("//- a.md\n[[saw]] [[awl]]\n//- saw.md\n//- shed/awl.md\n//- .gitignore\ntmp/");
    for (from, to, words) in [
        ("saw.md", "tmp/saw.md", "`tmp/saw.md` would be ignored"),
        ("shed", "tmp/shed", "`tmp/shed/awl.md` would be ignored"),
        ("saw.md", "saw.txt", "no link was updated"),
    ] {
        editor.will_rename(from, to);
        editor.expect_warning(words);
    }
    let outside = uri_of(&editor.vault.root.with_file_name("saw.md"));
    let files = json!([{"oldUri": editor.uri("saw.md"), "newUri": outside}]);
    editor.request("workspace/willRenameFiles", json!({"files": files}));
    editor.expect_warning("`saw.md` leaves the workspace");

    editor.will_rename("a.md", "tmp/a.md");
    assert!(!json!(editor.notifications).to_string().contains("showMessage"));
}

#[test]
fn a_rename_tells_of_the_notes_that_it_could_not_read() {
    let vault = Vault::new("//- a.md\n[[saw]]\n//- saw.md");
    vault.write("old.md", b"caf\xe9 [[saw]]");
    let mut editor = Editor::with(vault, json!({}));
    assert!(editor.rename("a.md", 3, "awl")["result"].is_object());
    editor.expect_warning("`old.md` could not be read");
    editor.will_rename("saw.md", "awl.md");
    editor.expect_warning("`old.md` could not be read");
}

#[test]
fn html_bases_canvases_and_settings_work_as_notes_do() {
    let fixture = "//- wikic.toml\nunchecked = ['/Books.md', 'gone/**']\n//- Books.md
//- a.md\n<a href=\"Books.md\">b</a>\n//- a.canvas\n{\"nodes\": [{\"file\": \"Books.md\"}]}
//- a.base\nfilters: file.hasLink(\"Books\") && file.hasLink(\"Films\")\n//- nav.yml\n- Books.md";
    let mut editor = Editor::new(fixture);
    let findings = editor.vault.findings(&[]);
    assert_eq!(findings, ["a.base:1:49 unresolved-link", "wikic.toml:1:27 unused-setting"]);
    editor.expect_findings(&findings);
    for (path, column) in [("a.md", 11), ("a.base", 25), ("a.canvas", 23)] {
        editor.open(path);
        assert!(
            editor.ask("definition", path, 0, column).to_string().contains("/Books.md"),
            "{path}"
        );
    }
    let edit = editor.rename("a.md", 11, "Novels");
    editor.apply(&edit["result"]);
    editor.expect_warning("nav.yml:1");
    let expected = fixture.replace("Books", "Novels").replace("\n- Novels", "\n- Books");
    assert_eq!(editor.vault.user_files(), Vault::new(&expected).user_files());
}
