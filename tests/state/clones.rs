//! Deciding on another clone, which has the entries and no records.

use crate::*;

const NOTE: &str = "# A\n\nFirst.\n";

fn origin() -> Vault {
    repository(&format!("//- a.md\n{NOTE}\n//- b.md\n[[a]]\n"))
}

fn pull(vault: &Vault, from: &Vault) {
    from.commit_all();
    assert_eq!(
        vault.try_git(&["pull", "--no-rebase", from.root.to_str().unwrap(), "main"]).code,
        0
    );
}

#[test]
fn a_confirmation_opens_the_gate_on_both() {
    let origin = origin();
    let change = append(&origin, "a", "Second.");
    origin.commit_all();
    let clone = clone_of(&origin, &["--depth=1", "--no-local"]);
    assert!(!passes_the_gate(&clone));
    review(&clone, &["confirm", &change]);
    assert!(passes_the_gate(&clone));

    pull(&origin, &clone);
    append(&origin, "b", "More.");
    assert!(!inbox(&origin).contains(&change));
    assert!(!origin.path(&format!(".wikic/inbox/{change}.json")).exists());
    review(&origin, &["revert", &change]);
    assert_eq!(origin.read("a.md"), NOTE);
}

#[test]
fn git_gives_the_diff_and_the_earlier_text_with_any_line_endings() {
    for (options, ending) in [(&[][..], "\n"), (&["-c", "core.autocrlf=true"], "\r\n")] {
        let origin = origin();
        let change = append(&origin, "a", "Second.");
        origin.commit_all();
        let rename = write(&origin, "rename", json!({"id": "a", "new_title": "C"}));
        origin.commit_all();
        let clone = clone_of(&origin, options);
        assert!(succeed(&clone, &["review", "show", &change]).contains("+Second."));
        review(&clone, &["reject", &rename]);
        clone.write("a.md", clone.read("a.md").replace("# A", "# By hand"));
        review(&clone, &["reject", &change]);
        assert_eq!(clone.read("a.md"), "# By hand\n\nFirst.\n".replace('\n', ending));
        assert_eq!(clone.read("b.md"), format!("[[a]]{ending}"));
    }
}

#[test]
fn a_revert_says_so_where_git_lacks_the_text() {
    let origin = origin();
    let changes = ["Second.", "Third.", "Fourth."].map(|text| append(&origin, "a", text));
    origin.commit_all();
    let clone = clone_of(&origin, &[]);
    let files = clone.user_files();
    for change in &changes {
        let run = clone.run(&["review", "revert", change]);
        assert!(run.code == 1 && run.stderr.contains("git here does not have the text"), "{run:?}");
    }
    assert!(clone.user_files() == files);
    review(&clone, &["revert", &changes[0], &changes[1], &changes[2]]);
    assert_eq!(clone.read("a.md"), NOTE);
}

#[test]
fn a_change_waits_on_the_branches_that_have_it() {
    let vault = origin();
    vault.git("checkout -b work");
    let change = append(&vault, "a", "Second.");
    vault.commit_all();
    vault.git("checkout main");
    assert!(inbox(&vault).is_empty() && passes_the_gate(&vault));
    write(&vault, "create", json!({"title": "Other"}));
    vault.commit_all();
    assert_eq!(vault.git("ls-files .wikic"), "");
    vault.git("merge --no-edit work");
    assert_eq!(inbox(&vault), [change.as_str()]);
    review(&vault, &["reject", &change]);
    assert_eq!(vault.read("a.md"), NOTE);
}

#[test]
fn confirming_takes_the_mark_off_a_proposed_link_without_the_earlier_text() {
    let origin = origin();
    append(&origin, "a", "Second.");
    let link = json!({"from": "vault--a", "to": "vault--b", "type": "RELATED", "confidence": 0.8});
    let change = write(&origin, "relate", link);
    assert!(origin.read("a.md").contains("wikic: proposed"));
    origin.commit_all();
    let clone = clone_of(&origin, &[]);
    review(&clone, &["confirm", &change]);
    assert!(clone.read("a.md").contains("[[b]]") && !clone.read("a.md").contains("proposed"));
}
