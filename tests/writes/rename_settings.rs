//! What a rename changes besides notes, and what it says of the rest.

use serde_json::json;

use crate::support::Vault;

const TYPED: &str = "//- wikic.toml
review.policy = [{ scope = 'm/adr', mode = 'hold' }]
mems.m = { schemas = ['adr/s.yaml'], require_type = true }
//- adr/s.yaml\nname: s\ntypes: { t: { paths: ['adr/**'], sections: { why: { required: true } } } }
//- adr/a.md\n# A";

#[track_caller]
fn rename(vault: &Vault, old: &str, new: &str) -> String {
    let run = vault.run(&["rename", old, new]);
    assert_eq!(run.code, 0, "{run:?}");
    run.stdout
}

#[test]
fn settings_follow_a_folder_and_a_revert_takes_them_back() {
    let vault = Vault::new(TYPED);
    let before = vault.user_files();
    let said = rename(&vault, "adr", "decisions");
    assert!(said.contains("also updated `wikic.toml`"), "{said}");
    assert_eq!(vault.user_files(), Vault::new(&TYPED.replace("adr", "decisions")).user_files());
    assert_eq!(vault.findings(&[]), ["decisions/a.md:1:1 missing-section"]);

    let history = vault.run(&["call", "changes", "{}"]).json();
    let run =
        vault.run(&["review", "revert", history["changes"][0]["change_id"].as_str().unwrap()]);
    assert_eq!((run.code, vault.user_files()), (0, before), "{run:?}");
}

#[test]
fn obsidians_templates_and_a_mem_can_move() {
    let fixture = "//- .obsidian/templates.json\n{\"folder\": \"Templates\"}\n//- Templates/t.md\n[[{{title}}]]";
    let mem = "//- wikic.toml\nmems.m.path = 'Templates'\n//- Templates/t.md";
    for fixture in [fixture, mem] {
        let vault = Vault::new(fixture);
        rename(&vault, "Templates", "Meta");
        assert_eq!(
            vault.user_files(),
            Vault::new(&fixture.replace("Templates", "Meta")).user_files()
        );
    }
}

#[test]
fn a_refusal_names_the_file_and_the_cause() {
    let vault = Vault::new("//- wikic.toml\nunchecked = ['t/**']\n//- t/a.md\n\n[[gone]]");
    let run = vault.run(&["rename", "t/a.md", "a.md"]);
    assert!(run.code == 2 && run.stderr.contains("a.md:2 would have an error"), "{run:?}");
}

#[test]
fn an_agent_may_not_rename_what_the_settings_name() {
    let vault = Vault::new("//- wikic.toml\nunchecked = ['/a.md']\n//- a.md\n# A");
    let before = vault.user_files();
    let hash = vault.run(&["call", "entity", r#"{"id": "a"}"#]).json()["_hash"].clone();
    let arguments = json!({"id": "vault--a", "new_title": "B", "expected_hash": hash});
    let run = vault.run(&["call", "rename", &arguments.to_string()]);
    let said = format!("{}{}", run.stdout, run.stderr);
    assert!(run.code != 0 && said.contains("`wikic.toml` would have to change too"), "{run:?}");
    assert_eq!(vault.user_files(), before);
}

#[test]
fn the_baseline_follows() {
    let vault = Vault::new("//- a.md\n[[gone]]\n//- b.md\n[[a#Gone]]");
    let gate = ["check", "--deny=warnings", "--baseline=.ci/known.json"];
    vault.write(".ci/known.json", "");
    assert_eq!(vault.run(&[&gate[..], &["--update-baseline"]].concat()).code, 0);
    rename(&vault, "a.md", "x/c.md");
    let run = vault.run(&gate);
    assert!(run.code == 0 && !run.stderr.contains("mended"), "{run:?}");
}

#[test]
fn it_ends_with_what_still_has_the_old_name() {
    let vault = Vault::new(
        "//- mkdocs.yml\nnav:\n  - setup.md\n//- .github/ci.yml\nrun: cat docs/setup.md
//- docs/setup.md\n//- docs/a.md\nThe [setup](setup.md) is easy.\n```\ncat setup.md\n```
//- docs/b.canvas\n{\"nodes\": [{\"file\": \"docs/setup.md\"",
    );
    expect_test::expect![[r#"
        warning: `docs/b.canvas` could not be read, so no link there was updated
        renamed `docs/setup.md` to `docs/start.md` and updated links in 1 note
        the old name still stands in 4 lines, to change by hand:
        .github/ci.yml:1: run: cat docs/setup.md
        docs/a.md:3: cat setup.md
        docs/b.canvas:1: {"nodes": [{"file": "docs/setup.md"
        mkdocs.yml:2: - setup.md
    "#]]
    .assert_eq(&rename(&vault, "docs/setup.md", "docs/start.md"));
}

#[test]
fn the_rest_of_the_repository_is_searched_too() {
    let vault =
        Vault::new("//- README.md\n[s](docs/setup.md)\n//- docs/wikic.toml\n//- docs/setup.md");
    vault.git_init();
    let said = vault.run(&["-C", "docs", "rename", "setup", "start"]).stdout;
    assert!(said.contains("../README.md:1: [s](docs/setup.md)"), "{said}");
}

#[test]
fn the_old_name_may_be_any_link_text() {
    for old in ["Books", "[[books|all]]", "My shelf", "vault--x/Books"] {
        let vault = Vault::new("//- x/Books.mdx\n# My shelf\n//- a.base\nfilters: link(\"Books\")");
        rename(&vault, old, "Novels");
        assert_eq!(vault.read("a.base"), "filters: link(\"Novels\")");
        assert!(vault.path("x/Novels.mdx").exists());
    }
    let run = Vault::new("//- x/a.md\n//- y/a.md").run(&["rename", "a", "b"]);
    assert!(run.code == 2 && run.stderr.contains("`x/a.md` or `y/a.md`"), "{run:?}");
}

#[test]
fn a_link_to_an_ignored_note_follows_its_folder() {
    let vault = Vault::new(
        "//- .gitignore\n*.local.md\n//- x/b.local.md\n//- x/c.md\n//- a.md\n[[x/b.local]]",
    );
    rename(&vault, "x", "y");
    assert_eq!(vault.read("a.md"), "[[y/b.local]]");
}

#[test]
fn the_settings_of_an_inner_workspace_follow_a_rename_from_outside() {
    let fixture =
        "//- README.md\n[a](docs/adr/a.md)\n//- docs/adr/a.md\n//- docs/b.md\n[[label|adr/a]]
//- docs/wikic.toml\nunchecked = ['adr/**']\nlinks.label = 'first'";
    let vault = Vault::new(fixture);
    rename(&vault, "docs/adr", "docs/decisions");
    assert_eq!(vault.user_files(), Vault::new(&fixture.replace("adr", "decisions")).user_files());
}
