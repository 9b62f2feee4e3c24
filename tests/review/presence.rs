//! What is no longer there cannot be confirmed.

use crate::*;

#[test]
fn a_change_that_its_note_has_lost_is_dismissed_and_never_confirmed() {
    let padding = String::from_iter((0..900).map(|it| format!("Line {it} of the log.\n")));
    for more in ["", &padding] {
        let original = format!("# Hook\n\n## Load\nTwo tonnes.\n\n## Log\n{more}");
        let overwritten = [
            Some(original.clone()),
            Some(original.replace("Hook", "My hook").replace('\n', "\r\n")),
            Some(original.replace("Two tonnes.", "Two tonnes at most.")),
            None,
        ];
        for text in overwritten {
            let vault = yard("", "");
            vault.write("hook.md", &original);
            let edit = update(
                &mut agent(&vault),
                "yard--hook",
                json!({"sections": {"load": "Nine tonnes."}}),
            );
            let id = change_id(&edit);
            refused(&vault, &["dismiss", id], "INVALID_ARGUMENTS");
            match &text {
                Some(text) => vault.write("hook.md", text),
                None => std::fs::remove_file(vault.path("hook.md")).unwrap(),
            }
            assert_eq!(decide(&vault, &["list"])["changes"][0]["presence"], "gone");
            refused(&vault, &["confirm", &shown(&vault, id)], "EDITS_COLLIDE");
            let before = vault.user_files();
            decide(&vault, &["dismiss", id]);
            assert_eq!((vault.user_files(), inbox(&vault).len()), (before, 0));
        }
    }
}

#[test]
fn a_new_note_that_is_deleted_and_a_rename_that_is_moved_back_are_gone() {
    let vault = yard("", "");
    let mut agent = agent(&vault);
    let made = site(&mut agent, "Quay", None);
    let hash = agent.call("entity", json!({"id": "crane"}))["_hash"].take();
    let renamed = agent
        .call("rename", json!({"id": "yard--crane", "expected_hash": hash, "new_title": "Hoist"}));
    std::fs::remove_file(vault.path("quay.md")).unwrap();
    std::fs::rename(vault.path("hoist.md"), vault.path("crane.md")).unwrap();
    for id in [&made, change_id(&renamed)] {
        refused(&vault, &["confirm", &shown(&vault, id)], "EDITS_COLLIDE");
    }
    decide(&vault, &["dismiss", "--kind", "gone", "--yes"]);
    assert_eq!(inbox(&vault), [""; 0]);
}

#[test]
fn a_change_that_was_touched_up_is_confirmed_and_a_lost_part_is_named() {
    let vault = yard("", "");
    let sections = json!({"sections": {"load": "Nine tonnes.", "crew": "Five sailors."}});
    let edit = update(&mut agent(&vault), "yard--crane", sections);
    let text = vault.read("crane.md").replace("Nine tonnes.", "Nine tonnes, no more.");
    vault.write("crane.md", text.replace("Five sailors.", "Three people."));
    let done = decide(&vault, &["confirm", &shown(&vault, change_id(&edit))]);
    assert_eq!(done["warnings"][0]["rule"], "partly-gone");
}

#[test]
fn a_change_that_a_waiting_one_has_replaced_is_confirmed_only_with_it() {
    let vault = yard("", "");
    let mut agent = agent(&vault);
    let [first, second] = ["Nine.", "Ten."]
        .map(|it| update(&mut agent, "yard--crane", json!({"sections": {"load": it}})));
    let [first, second] = [&first, &second].map(change_id);
    assert_eq!(decide(&vault, &["show", first])["replaced_by"], second);
    refused(&vault, &["confirm", first], "EDITS_COLLIDE");
    refused(&vault, &["dismiss", first], "INVALID_ARGUMENTS");
    decide(&vault, &["confirm", first, second]);
}

#[test]
fn a_new_note_is_judged_by_what_it_says() {
    let vault = yard("", "");
    let made = create(&mut agent(&vault), "site", "Quay");
    let (id, text) = (change_id(&made), vault.read("quay.md"));
    let cases =
        [("As agreed.\n\nMine.", "whole"), ("As never agreed.", "partial"), ("Other.", "gone")];
    for (body, presence) in cases {
        vault.write("quay.md", text.replace("As agreed.", body));
        assert_eq!(decide(&vault, &["show", id])["presence"], presence);
    }
    refused(&vault, &["confirm", &shown(&vault, id)], "EDITS_COLLIDE");
}

#[test]
fn a_sentence_that_was_reversed_is_confirmed_only_with_a_warning() {
    let vault = yard("", "");
    let sections = json!({"sections": {"load": "The supplier is paid 500 EUR each Friday."}});
    let edit = update(&mut agent(&vault), "yard--crane", sections);
    vault.write("crane.md", vault.read("crane.md").replace("paid 500", "not paid 9000"));
    let done = decide(&vault, &["confirm", &shown(&vault, change_id(&edit))]);
    assert_eq!(done["warnings"][0]["rule"], "partly-gone");
}
