//! Deciding on a change after something else has happened to its files.

use crate::*;

fn gate(vault: &Vault) -> Vec<String> {
    vault.findings(&["--deny", "unconfirmed"])
}

#[test]
fn the_gate_holds_when_a_file_is_moved_by_hand() {
    let vault = yard("", "");
    let made = site(&mut agent(&vault), "Quay", None);
    std::fs::rename(vault.path("quay.md"), vault.path("wharf.md")).unwrap();
    assert_eq!(gate(&vault), [format!(".wikic/inbox/{made}.json:1:1 unconfirmed")]);
    assert_eq!(decide(&vault, &["reject", &made])["warnings"][0]["rule"], "not-removed");
}

#[test]
fn a_change_is_found_behind_an_older_rename_from_another_branch() {
    let vault = yard("", "");
    let (original, mut agent) = (vault.read("crane.md"), agent(&vault));
    rename(&vault, "crane.md", "hoist.md");
    // What git makes of an edit on one branch and a rename on the other.
    vault.write("crane.md", &original);
    let edit = update(&mut agent, "yard--crane", json!({"sections": {"load": "Nine tonnes."}}));
    std::fs::rename(vault.path("crane.md"), vault.path("hoist.md")).unwrap();
    assert_eq!(gate(&vault), ["hoist.md:1:1 unconfirmed"]);
    decide(&vault, &["reject", change_id(&edit)]);
    assert_eq!(vault.read("hoist.md"), original);
}

#[test]
fn confirming_an_alias_does_not_vouch_for_a_text_that_was_never_shown() {
    let vault = yard("", "");
    let mut agent = agent(&vault);
    create(&mut agent, "log", "Bank");
    let alias = agent.call("update", json!({"id": "yard--bank", "aliases_add": ["Banking"]}));
    decide(&vault, &["confirm", change_id(&alias)]);
    assert_eq!(status(&mut agent, "yard--bank"), "auto");
}

#[test]
fn reverting_a_decision_reopens_its_change() {
    for (entity_type, verdict) in [("site", "confirm"), ("site", "reject"), ("order", "confirm")] {
        let vault = yard("", "");
        let made = create(&mut agent(&vault), entity_type, "Quay");
        let before = vault.user_files();
        let decision = decide(&vault, &[verdict, change_id(&made)]);
        let undoing = decide(&vault, &["revert", change_id(&decision)]);
        assert_eq!((inbox(&vault), vault.user_files()), (vec!["Create quay.md".into()], before));
        decide(&vault, &["revert", change_id(&undoing)]);
        assert_eq!(inbox(&vault), [""; 0]);
    }
}

#[test]
fn a_rename_of_what_a_change_links_to_is_no_obstacle() {
    let vault = yard("", "");
    let mut agent = agent(&vault);
    let linking = |entity_type, title| json!({"entity_type": entity_type, "title": title, "content": "[[crane]], [it](crane.md)"});
    let applied = agent.call("create", linking("site", "Quay"));
    let held = agent.call("create", linking("order", "Lift"));
    rename(&vault, "crane.md", "hoist.md");
    decide(&vault, &["reject", change_id(&applied)]);
    decide(&vault, &["confirm", change_id(&held)]);
    assert!(!vault.path("quay.md").exists());
    assert!(vault.read("lift.md").contains("[[hoist]], [it](hoist.md)"));
}

#[test]
fn held_additions_to_one_section_are_confirmed_in_their_order() {
    let vault = yard("review.preset = 'curated'", "");
    let [one, two] = ["One.", "Two."].map(|it| {
        update(&mut agent(&vault), "yard--crane", json!({"append_sections": {"load": it}}))
    });
    decide(&vault, &["confirm", change_id(&one), change_id(&two)]);
    assert!(vault.read("crane.md").contains("Two tonnes.\n\nOne.\n\nTwo.\n\n## Crew"));
}

#[test]
fn line_endings_are_nobodys_edit() {
    let vault = yard("", "//- mixed.md\n# Mixed\r\n\n## Load\nOne.\r\n\n");
    let [first, second] = ["yard--crane", "yard--mixed"]
        .map(|id| update(&mut agent(&vault), id, json!({"sections": {"load": "Nine."}})));
    vault.write("crane.md", vault.read("crane.md").replace('\n', "\r\n"));
    assert_eq!(decide(&vault, &["show", change_id(&first)])["edits_since"], json!([]));
    decide(&vault, &["confirm", change_id(&first)]);

    let mixed = vault.read("mixed.md");
    vault.write("../edited.txt", mixed.replace('\r', "").replace("Nine", "Ten"));
    decide(&vault, &["confirm", change_id(&second), "--text", "../edited.txt"]);
    assert_eq!(vault.read("mixed.md"), mixed.replace("Nine", "Ten"));
}
