//! Finding a flavor on the disk, and the files that are linked to without being read.

use crate::support::Vault;

const SITE: &str = "//- README.md\n[[c|site/docs/b]]\n//- site/mkdocs.yml\nsite_name: Boats
//- site/docs/b.md\n//- site/docs/a.md\n!!! note\n\n    [b](../b/) [c](c.md)";

#[test]
fn a_site_is_found_from_above_and_from_within() {
    let vault = Vault::new(SITE);
    let expected = ["README.md:1:1 unresolved-link", "site/docs/a.md:3:16 unresolved-link"];
    assert_eq!(vault.findings(&[]), expected);
    assert_eq!(vault.findings(&["site/docs"]), ["a.md:3:16 unresolved-link"]);
    let said = vault.run(&["init"]).stdout;
    assert!(
        said.contains("found `site/mkdocs.yml`, so links there have the flavor `mkdocs`"),
        "{said}"
    );
}

#[test]
fn fix_leaves_a_label_first_link_alone() {
    let note = "[[Setup|guide.setup]]";
    for marker in ["dendron.yml", "other.txt"] {
        let vault = Vault::new(&format!(
            "//- {marker}\n//- other.md\n# Setup\n//- guide.setup.md\n//- a.md\n{note}"
        ));
        assert_eq!(vault.run(&["check", "--fix"]).code, 0);
        assert_eq!(vault.read("a.md"), note);
    }
}

#[test]
fn an_ignored_file_can_be_linked_to_and_is_read_if_included_or_tracked() {
    let vault = Vault::new(
        "//- .gitignore\ndrafts/\n//- a.md\n[[b]] ![[p.png]] [[drafts/b]]\n//- drafts/b.md\n[[gone]]\n//- drafts/p.png",
    );
    vault.git_init();
    assert_eq!(vault.findings(&[]), [""; 0]);
    vault.write("wikic.toml", "include = ['drafts/*.md']");
    assert_eq!(vault.findings(&[]), ["drafts/b.md:1:1 unresolved-link"]);
    vault.write("wikic.toml", "");
    vault.git("add -f drafts/b.md");
    assert_eq!(vault.findings(&[]), ["drafts/b.md:1:1 unresolved-link"]);
}

#[cfg(unix)]
#[test]
fn a_symlinked_file_can_be_linked_to_and_is_read_if_included() {
    use std::os::unix::fs::symlink;

    let other = Vault::new("//- b.md\n[[gone]]\n//- p.png");
    let vault = Vault::new("//- a.md\n[[b]] ![[p.png]] [[c]] [[dangling]]");
    symlink(&other.root, vault.path("shared")).unwrap();
    symlink(other.path("b.md"), vault.path("c.md")).unwrap();
    symlink("nowhere.md", vault.path("dangling.md")).unwrap();
    symlink(".", vault.path("loop")).unwrap();
    assert_eq!(vault.findings(&[]), ["a.md:1:24 unresolved-link"]);
    vault.write("wikic.toml", "include = ['shared', 'c.md']");
    let expected =
        ["a.md:1:24", "c.md:1:1", "shared/b.md:1:1"].map(|it| format!("{it} unresolved-link"));
    assert_eq!(vault.findings(&[]), expected);
}

#[test]
fn obsidians_excluded_files_stay_out_of_search() {
    let vault = Vault::new(
        "//- .obsidian/app.json\n{\"userIgnoreFilters\": [\"Old/\", \"/draft-\\\\d/\"]}
//- Old/a.md\nkeel\n//- draft-1.md\nkeel\n//- b.md\nkeel [[a]]",
    );
    let hits = vault.run(&["search", "--format=json", "keel"]).json()["hits"].clone();
    assert_eq!(
        Vec::from_iter(hits.as_array().unwrap().iter().map(|it| &it["file_path"])),
        ["b.md"]
    );
    assert_eq!(vault.findings(&[]), [""; 0]);
}
