use crate::*;

#[test]
fn purging_a_change_takes_its_text_from_the_decision_on_it_too() {
    let vault = Vault::new(&format!("{HOLDING}//- a.md\n# A\n"));
    let kept = append(&vault, "a", "Harmless.");
    let applied = append(&vault, "a", MARKER);
    succeed(&vault, &["search", MARKER]);
    review(&vault, &["reject", &applied]);
    let held =
        write(&vault, "create", json!({"title": "B", "content": MARKER, "scope": "vault/held"}));
    let holders = holders_of(&vault, MARKER);
    review(&vault, &["purge", &applied, &held, "--dry-run"]);
    assert_eq!(holders_of(&vault, MARKER), holders);

    review(&vault, &["purge", &applied, &held]);
    assert_eq!(holders_of(&vault, MARKER), [""; 0]);
    assert_eq!(each(&review(&vault, &["list", "--all"])["changes"], "change_id"), [&kept]);
    review(&vault, &["revert", &kept]);
}

#[test]
fn purging_a_note_reaches_its_earlier_names_and_no_other_note() {
    for name in ["c.md", "vault--c", "a.md"] {
        let vault = Vault::new("");
        write(&vault, "create", json!({"title": "A", "content": MARKER}));
        let other = write(&vault, "create", json!({"title": "B"}));
        write(&vault, "rename", json!({"id": "a", "new_title": "C"}));
        append(&vault, "c", "More.");
        std::fs::remove_file(vault.path("c.md")).unwrap();
        review(&vault, &["purge", name]);
        assert_eq!(holders_of(&vault, MARKER), [""; 0]);
        assert_eq!(each(&review(&vault, &["list", "--all"])["changes"], "change_id"), [&other]);
        assert_eq!(vault.run(&["review", "purge", name]).code, 1);
    }
}

#[test]
fn a_purged_change_that_waits_goes_on_waiting() {
    let vault = repository(&format!("//- a.md\n# A\n\n{MARKER}\n"));
    let change = write(&vault, "update", json!({"id": "a", "content": "Gone.", "reason": MARKER}));
    review(&vault, &["purge", "a"]);
    assert_eq!(holders_of(&vault, MARKER), [""; 0]);
    assert!(!passes_the_gate(&vault));
    assert!(vault.run(&["review", "reject", &change]).stderr.contains("has been purged"));
    review(&vault, &["confirm", &change]);
    assert!(passes_the_gate(&vault));
}

#[test]
fn a_purged_note_leaves_no_name() {
    let vault = Vault::new("");
    let mut agent = vault.mcp(&[]);
    agent.call("create", json!({"title": MARKER}));
    std::fs::remove_file(vault.path(&format!("{MARKER}.md"))).unwrap();
    review(&vault, &["purge", &format!("{MARKER}.md")]);
    assert_eq!(holders_of(&vault, MARKER), [""; 0]);
    write(&vault, "create", json!({"title": "Next"}));
    agent.call("entity", json!({"id": "next"}));
}
