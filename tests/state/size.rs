//! A record grows with the edit, and still undoes it in a long note that has changed since.

use crate::*;

fn long_note() -> String {
    let lines = (0..4000).map(|it| format!("Line {it} of a note that goes on and on and on.\n"));
    format!(
        "---\nlast_modified: 2020-01-01\nmood: calm\n---\n# Log\n\n{}",
        String::from_iter(lines)
    )
}

#[test]
fn appends_to_a_long_note_are_recorded_in_little_space() {
    let vault = Vault::new(&format!("//- log.md\n{}", long_note()));
    let mut agent = vault.mcp(&[]);
    let mut hash = agent.call("entity", json!({"id": "log"}))["_hash"].take();
    for number in 0..20 {
        let addition = json!({"content": format!("Entry {number}.")});
        let arguments =
            json!({"id": "vault--log", "expected_hash": hash, "append_sections": addition});
        hash = agent.call("update", arguments)["_hash"].take();
    }
    let own = vault.files().into_iter().filter(|it| it.0.starts_with(".wikic/"));
    assert!(own.map(|it| it.1.len()).sum::<usize>() < 20 * 3000);
}

#[test]
fn an_early_change_of_a_long_note_is_shown_and_undone_among_later_ones() {
    let vault = Vault::new(&format!("//- log.md\n{}", long_note()));
    let first = write(
        &vault,
        "update",
        json!({"id": "log", "metadata": {"mood": "stormy"}, "append_sections": {"content": "One."}}),
    );
    append(&vault, "log", "Two.");
    let by_hand =
        |text: String| text.replace("Line 7 of", "My line\nand 7 of").replace("Line 3999", "Last");
    vault.write("log.md", by_hand(vault.read("log.md")));
    let shown = succeed(&vault, &["review", "show", &first]);
    assert!(shown.contains("+One.") && shown.contains("edited again since"), "{shown}");

    review(&vault, &["revert", &first]);
    let text = vault.read("log.md");
    let after_stamp = |text: &str| text[text.find("mood").unwrap()..].to_owned();
    assert!(after_stamp(&text) == after_stamp(&by_hand(long_note())) + "\nTwo.\n");
}

#[test]
fn a_later_edit_of_the_changed_lines_collides() {
    let vault = Vault::new(&format!("//- log.md\n{}", long_note()));
    let change = append(&vault, "log", "One.");
    for edit in [
        |it: String| it.replace("One.", "One, and mine."),
        |it: String| it.replace("on.", "off.").replace("One.", "Mine."),
    ] {
        vault.write("log.md", edit(vault.read("log.md")));
        let files = vault.user_files();
        assert_eq!(
            vault.run(&["review", "revert", &change, "--json"]).json()["code"],
            "EDITS_COLLIDE"
        );
        assert!(vault.user_files() == files);
    }
}

#[test]
fn a_held_change_of_a_long_note_applies_after_other_edits() {
    let vault = Vault::new(&format!("{HOLDING}//- held/log.md\n{}", long_note()));
    let patch = json!({"content": {"old": "Line 2000 of", "new": "The middle of"}});
    let changes = [
        write(&vault, "update", json!({"id": "log", "patch_sections": patch})),
        append(&vault, "log", "End."),
    ];
    vault.write("held/log.md", long_note().replace("Line 5 of", "\nFive of") + "Mine.\n");
    review(&vault, &["confirm", &changes[0], &changes[1]]);
    let text = vault.read("held/log.md");
    assert!(
        text.contains("on.\nThe middle of")
            && text.contains("Five of")
            && text.ends_with("Mine.\n\nEnd.\n")
    );
}

#[test]
fn small_edits_in_a_long_line_are_recorded_in_little_space_and_undone() {
    let prose = String::from_iter((0..20_000).map(|it| format!("word{it} ")));
    for (filler, ending) in [(prose, "\n"), ("漢字かな".repeat(8000), "\r\n")] {
        let line = format!("[[old]] {filler}MIDDLE{filler} [[old]]");
        let note = ["# Log", "", "Top.", "", &line, "", "End.", ""].join(ending);
        let vault = Vault::new(&format!("//- old.md\n//- log.md\n{note}"));
        let patch = json!({"content": {"old": "MIDDLE", "new": "CENTRE"}});
        let first = write(&vault, "update", json!({"id": "log", "patch_sections": patch}));
        let second = write(&vault, "rename", json!({"id": "old", "new_title": "New"}));
        let records = vault.files().into_iter().filter(|it| it.0.ends_with(".json"));
        assert!(records.map(|it| it.1.len()).sum::<usize>() < 10_000);
        assert!(succeed(&vault, &["review", "show", &first]).contains("CENTRE"));

        vault.write("log.md", vault.read("log.md").replace("Top.", "Mine."));
        assert_eq!(
            vault.run(&["review", "revert", &first, "--json"]).json()["code"],
            "EDITS_COLLIDE"
        );
        review(&vault, &["revert", &second]);
        review(&vault, &["revert", &first]);
        assert!(vault.read("log.md").ends_with(&note.replace("Top.", "Mine.")));
    }
}
