//! Git gets no text from wikic.

use crate::*;

/// A person and then an agent rename what a note links to, and all is committed.
fn rename_under(vault: &Vault, path: &str) {
    vault.write(path, format!("{MARKER} [[plan]]\n"));
    succeed(vault, &["rename", "plan.md", "roadmap.md"]);
    write(vault, "rename", json!({"id": "roadmap", "new_title": "Goals"}));
    assert_eq!(vault.read(path), format!("{MARKER} [[goals]]\n"));
    vault.commit_all();
    assert!(!passes_the_gate(&clone_of(vault, &[])));
    assert!(!all_in_git(vault).contains(MARKER));
}

#[test]
fn a_note_that_git_is_told_to_leave_out_is_not_even_named() {
    let excluded = repository("//- plan.md\n# Plan");
    excluded.write(".git/info/exclude", "diary.md\n");
    let ignored = repository("//- plan.md\n# Plan");
    ignored.write(".git/global", "diary.*\n");
    ignored.git(&format!("config core.excludesFile {}", ignored.path(".git/global").display()));
    for vault in [excluded, ignored] {
        rename_under(&vault, "diary.md");
        assert!(!all_in_git(&vault).contains("diary"));
    }
}

#[test]
fn a_note_of_a_nested_repository_stays_there() {
    let vault = repository("//- plan.md\n# Plan");
    vault.git("init -q inner");
    vault.git("-C inner -c user.name=t -c user.email=t@example.org commit --allow-empty -m start");
    rename_under(&vault, "inner/diary.md");
    assert!(!all_in_git(&vault).contains("diary"));
}

#[cfg(unix)]
fn encrypting() -> Vault {
    let vault = repository("//- plan.md\n# Plan\n//- .gitattributes\nsecret/*.md filter=rot\n");
    for side in ["clean", "smudge"] {
        vault.try_git(&["config", &format!("filter.rot.{side}"), "tr a-z n-za-m"]);
    }
    vault
}

#[cfg(unix)]
#[test]
fn a_note_behind_a_filter_reaches_git_only_through_it() {
    let vault = encrypting();
    rename_under(&vault, "secret/diary.md");
    let before = vault.read("secret/diary.md");
    let addition = json!({"id": "diary", "append_sections": {"content": MARKER}, "reason": MARKER});
    let change = write(&vault, "update", addition);
    vault.commit_all();
    assert!(!all_in_git(&vault).contains(MARKER));

    let keys = ["-c", "filter.rot.clean=tr a-z n-za-m", "-c", "filter.rot.smudge=tr a-z n-za-m"];
    let clone = clone_of(&vault, &keys);
    review(&clone, &["reject", &change]);
    assert_eq!(clone.read("secret/diary.md"), before);
}

#[cfg(unix)]
#[test]
fn a_rename_does_not_take_a_note_out_of_hiding() {
    let vault = encrypting();
    vault.write(".git/info/exclude", "diary.md\n");
    for (old, new) in [("diary.md", "journal.md"), ("secret/pay.md", "pay.md")] {
        vault.write(old, MARKER);
        let run = vault.run(&["rename", old, new]);
        assert!(run.code == 2 && run.stderr.contains("would commit it"), "{run:?}");
    }
    succeed(&vault, &["rename", "secret/pay.md", "secret/wages.md"]);
    succeed(&vault, &["rename", "diary.md", "old/diary.md"]);
}

#[test]
fn deleted_lines_held_and_rejected_writes_are_not_committed() {
    let vault = repository(&format!("{HOLDING}//- a.md\n# A\n"));
    vault.write("a.md", format!("# A\n\n{MARKER}\n"));
    append(&vault, "a", "Kept.");
    vault.write("a.md", "# A\n\nKept.\n");
    review(&vault, &["reject", &append(&vault, "a", MARKER)]);
    let held = || {
        write(&vault, "create", json!({"title": MARKER, "content": MARKER, "scope": "vault/held"}))
    };
    review(&vault, &["reject", &held()]);
    let waiting = held();
    vault.git("add -f .");
    vault.commit_all();
    assert!(!all_in_git(&vault).contains(MARKER));
    review(&vault, &["confirm", &waiting]);
    assert!(vault.read(&format!("held/{MARKER}.md")).contains(MARKER));
}

#[test]
fn a_change_of_a_note_that_git_leaves_out_waits_on_this_clone_alone() {
    let vault = repository("");
    vault.write(".git/info/exclude", "diary.md\n");
    vault.write("diary.md", "# Diary\n");
    let change = append(&vault, "diary", MARKER);
    assert_eq!(vault.git("status --porcelain"), "");
    assert!(inbox(&vault) == [change] && !passes_the_gate(&vault));
}

#[test]
fn an_entry_has_who_when_why_and_hashes() {
    let vault = repository("//- a.md\n## S\nold\n");
    let arguments =
        json!({"id": "a", "sections": {"s": "new"}, "reason": "Outdated.", "session": "s1"});
    let change = write(&vault, "update", arguments);
    let path = format!(".wikic/inbox/{change}.json");
    assert_eq!(vault.git("status --porcelain -uall --ignored"), format!(" M a.md\n?? {path}\n"));
    let entry: Value = serde_json::from_str(&vault.read(&path)).unwrap();
    let keys = |value: &Value| Vec::from_iter(value.as_object().unwrap().keys().cloned()).join(" ");
    assert_eq!(
        keys(&entry),
        "format id summary status at by action session reason kind reasons files"
    );
    assert!(keys(&entry["files"][0]).starts_with("from to hash_before hash_after"));
    assert_eq!((&entry["reason"], &entry["summary"]), (&json!("Outdated."), &json!("Update a.md")));
    assert!(!entry.to_string().contains("old") && !entry.to_string().contains("new"));
}

const COMMITTING: &str = "git.commit = true\n";

#[test]
fn a_reason_that_names_another_note_stays_out_of_git() {
    let vault = repository(&format!("//- wikic.toml\n{COMMITTING}//- a.md\n# A\n"));
    for name in ["{}.md", "[[{}]]", "vault--{}", "vault--~local/{}"] {
        let reason = format!("As in {}.", name.replace("{}", MARKER));
        write(
            &vault,
            "update",
            json!({"id": "a", "content": name.len().to_string(), "reason": reason}),
        );
    }
    write(&vault, "update", json!({"id": "a", "content": "Last.", "reason": "Fits a.md."}));
    let all = all_in_git(&vault);
    assert!(all.contains("> Fits a.md.") && all.contains("\"reason\": \"Fits a.md.\""));
    assert!(!all.contains(MARKER));
}

#[cfg(unix)]
#[test]
fn the_reason_for_a_note_behind_a_filter_is_in_no_commit_message() {
    let vault = encrypting();
    vault.write("wikic.toml", COMMITTING);
    let note =
        json!({"title": "Pay", "scope": "vault/secret", "content": MARKER, "reason": MARKER});
    assert!(call(&vault, "create", note)["commit_sha"].is_string());
    assert!(!all_in_git(&vault).contains(MARKER));
}

#[test]
fn direction_controls_reach_git_spelled_out() {
    let vault = repository(&format!("//- wikic.toml\n{COMMITTING}//- a.md\n# A\n"));
    let reason = "safe\u{202e}efasnu\u{2066}";
    let change = write(
        &vault,
        "update",
        json!({"id": "a", "content": "B", "reason": reason, "session": reason}),
    );
    let all = all_in_git(&vault);
    assert!(all.contains(r"> safe\u{202e}") && !all.contains(['\u{202e}', '\u{2066}']));
    assert_eq!(review(&clone_of(&vault, &[]), &["show", &change])["reason"], reason);
}

#[test]
fn wikic_commits_the_name_of_no_draft() {
    let vault = repository(&format!(
        "//- wikic.toml\n{COMMITTING}//- plan.md\n# Plan\n//- b.md\n[[plan]]\n"
    ));
    vault.write(&format!("{MARKER}.md"), "[[plan]]\n");
    let change = write(&vault, "rename", json!({"id": "plan", "new_title": "Goals"}));
    assert_eq!(vault.git("status --porcelain"), format!("?? {MARKER}.md\n"));
    let clone = clone_of(&vault, &[]);
    review(&clone, &["reject", &change]);
    assert_eq!(clone.read("b.md"), "[[plan]]\n");

    // The entry of a draft is lost, and the next write puts it back.
    let change = append(&vault, MARKER, "More.");
    std::fs::remove_file(vault.path(&format!(".wikic/inbox/{change}.json"))).unwrap();
    append(&vault, "b", "More.");
    assert!(inbox(&vault).contains(&change));
    assert!(!all_in_git(&vault).contains(MARKER));
}
