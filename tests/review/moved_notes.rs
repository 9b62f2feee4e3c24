//! Deciding on a change after its note, or a note that it links to, has moved or left the checkout.

use crate::*;

const NOTES: &str = "//- x/t.md\nX.\n//- y/t.md\nY.\n//- o.md\nO.\n";

fn edit(vault: &Vault, id: &str, old: &str, new: &str) -> String {
    let mut agent = agent(vault);
    let hash = agent.call("entity", json!({"id": id}))["_hash"].take();
    let arguments = json!({"id": id, "expected_hash": hash, "edits": [{"old": old, "new": new}]});
    change_id(&agent.call("update", arguments)).into()
}

#[test]
fn links_in_a_text_that_comes_back_keep_their_notes() {
    let links = "[it](t.md) [[t]] [[o]] [ref]\n\n[ref]: t.md";
    for (moves, path, expected) in [
        (
            &[("x/r.md", "y/r.md")][..],
            "y/r.md",
            "[it](../x/t.md) [[x/t]] [[o]] [ref]\n\n[ref]: ../x/t.md",
        ),
        (
            &[("x/t.md", "x/u.md"), ("o.md", "x/t.md")],
            "x/r.md",
            "[it](u.md) [[u]] [[t]] [ref]\n\n[ref]: u.md",
        ),
        (&[("x", "z")], "z/r.md", links),
    ] {
        let vault = yard("", &format!("//- x/r.md\n{links}\n{NOTES}"));
        let removed = edit(&vault, "yard--x/r", links, "Gone.");
        moves.iter().for_each(|(old, new)| rename(&vault, old, new));
        decide(&vault, &["reject", &removed]);
        assert_eq!(vault.read(path), expected);
    }
}

#[test]
fn a_link_in_a_held_edit_is_not_lost_to_a_note_that_took_its_name() {
    let vault =
        yard("review.preset = 'curated'", "//- x/t.md\nX.\n//- o.md\nO.\n//- r.md\nNone.\n");
    let held = edit(&vault, "yard--r", "None.", "See [[t]].");
    rename(&vault, "o.md", "t.md");
    decide(&vault, &["confirm", &held]);
    assert!(vault.read("r.md").ends_with("See [[x/t]].\n"), "{}", vault.read("r.md"));
}

#[test]
fn a_link_that_comes_back_is_not_led_to_a_note_that_was_written_since() {
    for (renamed, new_path, expected) in
        [("x/t.md", "x/other.md", "See [[t]]."), ("y/t.md", "y/u.md", "See [[u]].")]
    {
        let vault = yard("", "//- x/r.md\nSee [[t]].\n//- y/t.md\nY.\n");
        let removed = edit(&vault, "yard--x/r", "See [[t]].", "Gone.");
        vault.write("x/t.md", "Later.\n");
        rename(&vault, renamed, new_path);
        decide(&vault, &["reject", &removed]);
        assert_eq!(vault.read("x/r.md"), expected);
    }
}

#[test]
fn a_link_that_comes_back_with_its_deleted_note_leads_to_it() {
    for (old, new, path, expected) in [
        ("y/t.md", "y/u.md", "x/r.md", "See [[t]]."),
        ("x/r.md", "y/r.md", "y/r.md", "See [[x/t]]."),
    ] {
        let vault = yard("", &format!("//- x/r.md\nSee [[t]].\n{NOTES}"));
        let removed = edit(&vault, "yard--x/r", "See [[t]].", "Gone.");
        let deleted = write_by(&vault, &["delete", "x/t.md"]);
        rename(&vault, old, new);
        decide(&vault, &["revert", &removed, &deleted]);
        assert_eq!(vault.read(path), expected);
    }
}

#[test]
fn a_link_that_comes_back_follows_its_note_into_a_deleted_one_s_place() {
    let vault = yard("", &format!("//- r.md\nSee [[o]].\n{NOTES}"));
    let removed = edit(&vault, "yard--r", "See [[o]].", "Gone.");
    write_by(&vault, &["delete", "crane.md"]);
    rename(&vault, "o.md", "crane.md");
    decide(&vault, &["reject", &removed]);
    assert_eq!(vault.read("r.md"), "See [[crane]].");
}

#[test]
fn a_note_that_comes_back_does_not_take_its_own_links_from_a_namesake() {
    let vault = yard("", "//- r.md\n[[t]] [[r]]\n//- x/t.md\nX.\n");
    let deleted = write_by(&vault, &["delete", "r.md"]);
    rename(&vault, "x/t.md", "x/r.md");
    decide(&vault, &["revert", &deleted]);
    assert_eq!(vault.read("r.md"), "[[x/r]] [[r]]");
}

#[test]
fn a_note_is_not_taken_for_one_that_had_its_path_while_it_was_deleted() {
    let vault = yard("", &format!("//- r.md\nSee [[crane]].\n{NOTES}"));
    let removed = edit(&vault, "yard--r", "See [[crane]].", "Gone.");
    let deleted = write_by(&vault, &["delete", "crane.md"]);
    rename(&vault, "o.md", "crane.md");
    rename(&vault, "crane.md", "other.md");
    decide(&vault, &["revert", &deleted]);
    decide(&vault, &["reject", &removed]);
    assert_eq!(vault.read("r.md"), "See [[crane]].");
}

#[test]
fn a_link_that_comes_back_names_no_hidden_path() {
    let kim = "principals.kim = { kind = 'person', grants = [{ scope = 'yard/x', can = ['read', 'write', 'review'] }] }";
    let vault = yard("", &format!("//- x/r.md\nSee [it](t.md).\n{NOTES}"));
    let removed = edit(&vault, "yard--x/r", "See [it](t.md).", "Gone.");
    rename(&vault, "x/t.md", "y/secret.md");
    vault.write("wikic.toml", format!("{}\n{kim}\n", vault.read("wikic.toml")));
    let outcome = decide(&vault, &["reject", &removed, "--as", "kim"]);
    assert!(!outcome.to_string().contains("secret"), "{outcome}");
    assert_eq!(vault.read("x/r.md"), "See [it](t.md).");
}

#[test]
fn a_held_deletion_names_the_file_that_it_would_delete() {
    let vault = yard("", NOTES);
    let mut agent = agent(&vault);
    let hash = agent.call("entity", json!({"id": "yard--o"}))["_hash"].take();
    let held = agent.call("delete", json!({"id": "yard--o", "expected_hash": hash}));
    rename(&vault, "o.md", "keep.md");
    let summary = "Delete o.md (o.md is now keep.md)";
    assert_eq!(decide(&vault, &["list"])["changes"][0]["summary"], summary);
    assert_eq!(
        decide(&vault, &["confirm", change_id(&held)])["summary"],
        format!("Confirm: {summary}")
    );
}

#[test]
fn a_decision_says_so_if_its_change_is_in_a_stash() {
    let vault = yard("", NOTES);
    vault.git_init();
    let edited = edit(&vault, "yard--o", "O.", "New.");
    vault.git("stash --include-untracked");
    let refusal = refused(&vault, &["confirm", &edited], "ALREADY_DECIDED");
    assert!(refusal.to_string().contains("does not wait in this checkout"), "{refusal}");

    vault.git("stash pop");
    vault.git("stash");
    assert_eq!(decide(&vault, &["reject", &edited])["warnings"][0]["rule"], "not-undone");
    vault.git("stash pop");
    decide(&vault, &["reopen", &edited]);
    assert_eq!(decide(&vault, &["reject", &edited])["warnings"], json!([]));
    assert_eq!(vault.read("o.md"), "O.\n");
}
