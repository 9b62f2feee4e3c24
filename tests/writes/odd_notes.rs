//! Notes and folders that are not as a schema would have them.

use super::*;

const PLAIN: &str = "//- tools.md\n# Tools\n\nWhat we use.\n\n## C++\nOld.\n\n## C#\nOlder.\n";

#[test]
fn text_outside_the_sections_is_patched_and_appended_to() {
    let vault = Vault::new(PLAIN);
    let patch = json!({"content": {"old": "use", "new": "build with"}});
    update(&vault, "vault--tools", json!({"patch_sections": patch}));
    update(&vault, "vault--tools", json!({"append_sections": {"content": "And why."}}));
    let expected = "# Tools\n\nWhat we build with.\n\nAnd why.\n\n## C++\nOld.\n\n## C#\nOlder.\n";
    assert_eq!(vault.read("tools.md"), expected);
}

#[test]
fn headings_with_one_key_are_told_apart_by_their_text() {
    let vault = Vault::new(PLAIN);
    update(&vault, "vault--tools", json!({"sections": {"C#": "New."}}));
    assert!(vault.read("tools.md").ends_with("## C++\nOld.\n\n## C#\nNew.\n"));
}

#[test]
fn a_date_that_the_caller_sets_is_not_stamped_over() {
    let vault = Vault::new(CONCEPTS);
    update(&vault, "my-graph--retry", json!({"metadata": {"last_modified": "2026-02-03"}}));
    assert!(vault.read("retry.md").contains("last_modified: 2026-02-03\n"));
}

#[test]
fn a_whole_file_as_content_gets_no_second_title_or_frontmatter() {
    let vault = Vault::new("");
    let with_fields = json!({"title": "Moss", "content": "---\nwet: true\n---\nGreen."});
    refused(&vault, "create", with_fields, "INVALID_ARGUMENTS");
    agent(&vault).call("create", json!({"title": "Moss", "content": "# Moss\n\nGreen."}));
    assert!(vault.read("moss.md").ends_with("---\n\n# Moss\n\nGreen.\n"));
}

#[test]
fn links_to_a_folder_and_its_hidden_files_follow_it() {
    let vault = Vault::new(
        "//- a.md\n[all](old/) and [env](old/.env)\n//- old/.env\nX=1\n//- old/b.md\n# B",
    );
    assert_eq!(vault.run(&["rename", "old", "new"]).code, 0);
    assert_eq!(vault.read("a.md"), "[all](new/) and [env](new/.env)");
    assert_eq!(vault.read("new/.env"), "X=1");
}

#[test]
fn a_move_that_would_bring_an_ignored_file_into_git_is_refused() {
    let vault =
        Vault::new("//- .gitignore\n/old/secret.md\n//- old/secret.md\nShh\n//- old/b.md\n# B");
    let before = vault.user_files();
    let run = vault.run(&["rename", "old", "new"]);
    assert!(run.code != 0 && run.stderr.contains("old/secret.md"), "{run:?}");
    assert_eq!(vault.user_files(), before);
}

#[test]
fn a_rename_says_which_notes_it_could_not_read() {
    let vault = Vault::new("//- moss.md\n# Moss");
    vault.write("latin.md", b"cr\xE8me [[moss]]");
    let run = vault.run(&["rename", "moss.md", "fern.md"]);
    assert!(run.code == 0 && run.stdout.contains("`latin.md` could not be read"), "{run:?}");
}

#[test]
fn links_from_the_root_of_a_larger_repository_resolve_and_follow_a_rename() {
    let vault = Vault::new(
        "//- .git/HEAD\n//- src/main.c\n//- docs/wikic.toml\n//- docs/b.md\n# B
//- docs/a.md\n[b](/docs/b.md), [code](/src/main.c), [gone](/docs/gone.md)",
    );
    assert_eq!(vault.findings(&["docs"]), ["a.md:1:39 unresolved-link"]);
    assert_eq!(vault.run(&["rename", "docs/b.md", "docs/c.md"]).code, 0);
    assert_eq!(
        vault.read("docs/a.md"),
        "[b](/docs/c.md), [code](/src/main.c), [gone](/docs/gone.md)"
    );
}

#[cfg(unix)]
#[test]
fn extended_attributes_outlast_a_write() {
    let vault = Vault::new(PLAIN);
    xattr::set(vault.path("tools.md"), "user.colour", b"red")
        .expect("set TMPDIR to a file system that keeps extended attributes");
    update(&vault, "vault--tools", json!({"sections": {"C#": "New."}}));
    assert_eq!(xattr::get(vault.path("tools.md"), "user.colour").unwrap().unwrap(), b"red");
}
