use expect_test::expect;

use crate::support::Vault;

#[test]
fn an_empty_folder_becomes_a_working_workspace() {
    let vault = Vault::new("");
    expect![[r#"
        wrote wikic.toml
        found 0 notes, with 0 errors and 0 warnings

        Next:
          wikic schema show                     list the types that you can write
          wikic new spec "A title"              start a note
          wikic check                           see each finding in its place
          wikic init --agent claude             connect an agent (or cursor, vscode)
    "#]]
    .assert_eq(&vault.run(&["init", "--name", "my-graph"]).stdout);
    assert_eq!(vault.run(&["new", "concept", "Retry"]).code, 0);
    assert_eq!(vault.run(&["check", "--deny", "warnings"]).code, 0);
    assert_eq!(vault.run(&["graph"]).json()["nodes"][0]["id"], "my-graph--retry");

    let before = vault.files();
    assert!(vault.run(&["init", "--schema", "org"]).stdout.contains("were not applied"));
    assert_eq!(vault.files(), before);
}

#[test]
fn existing_notes_get_a_schema_only_when_asked() {
    let config = |args: &[&str]| {
        let vault = Vault::new("//- a.md\n---\ntype: Recipe\n---");
        assert_eq!(vault.run(args).code, 0);
        vault.read("wikic.toml")
    };
    assert!(config(&["init"]).contains("schemas = []"));
    assert!(config(&["init", "--schema", "org,dev"]).contains(r#"["org@1.0.0", "dev@1.0.0"]"#));
}

#[test]
fn an_obsidian_vault_keeps_its_templates_and_unwritten_notes() {
    let vault = Vault::new(
        r#"
//- .obsidian/templates.json
{ "folder": "Meta/[Templates]" }
//- .obsidian/daily-notes.json
{ "template": "Day" }
//- Meta/[Templates]/Book.md
[[{{title}}]]
//- Day.md
[[{{date}}]]
//- a.md
[[Someday]]"#,
    );
    vault.run(&["init"]);
    assert_eq!(vault.findings(&[]), ["a.md:1:1 unresolved-link"]);
    assert_eq!(vault.run(&["check"]).code, 0);
}

#[test]
fn a_memstead_workspace_keeps_its_mems_and_says_what_it_cannot_read() {
    let vault = Vault::new(
        r#"
//- .memstead/state/mounts.json
{ "mounts": [
  { "mem": "kitchen", "schema": "default@1.2.0", "storage": { "type": "folder", "path": "k" }, "cross_linkable": true },
  { "mem": "shop", "schema": "retail@0.3.0", "storage": { "type": "folder", "path": "s" } },
  { "mem": "old", "schema": "default@1.0.0", "storage": { "type": "git-branch" } }
] }
//- k/.memstead/config.json
{ "version": "0.4.0" }
//- k/rye.md
//- s/loaf.md
[[kitchen--rye]]"#,
    );
    let mut before = vault.files();
    expect![[r#"
        wrote wikic.toml
        note: adopted a Memstead workspace
        note: cannot read the schema pin `retail@0.3.0` of the mem `shop`, so no schema was adopted; `wikic schema infer` drafts one
        note: left out the mem `old`: it is stored as `git-branch`, not as a folder
        found 2 notes, with 0 errors and 0 warnings

        Next:
          wikic schema show                     list the types that you can write
          wikic new spec "A title"              start a note
          wikic check                           see each finding in its place
          wikic init --agent claude             connect an agent (or cursor, vscode)
    "#]].assert_eq(&vault.run(&["init"]).stdout);
    expect![[r#"
        format = 1

        [mems.kitchen]
        path = "k"
        schemas = ["default@1.2.0"]
        version = "0.4.0"
        links_to = []

        [mems.shop]
        path = "s"
        schemas = []
        version = "0.1.0"
        links_to = ["kitchen"]

        [rules]
        # A link to a note that is yet to be written does not fail the check.
        unresolved-link = "warn"
    "#]]
    .assert_eq(&vault.read("wikic.toml"));
    before.insert("wikic.toml".into(), vault.read("wikic.toml").into());
    assert_eq!(vault.files(), before);
}

#[test]
fn an_agent_entry_is_added_once_and_the_rest_of_its_config_stays() {
    let vault = Vault::new("");
    let theirs = "\u{feff}{\r\n\t// mine\r\n\t\"servers\": {\r\n\t\t\"other\": { \"url\": \"x\" }";
    vault.write(".vscode/mcp.json", format!("{theirs}\r\n\t}}\r\n}}\r\n"));
    assert_eq!(vault.run(&["init", "--agent", "claude,cursor,vscode"]).code, 0);

    let edited = vault.read(".vscode/mcp.json");
    assert!(edited.starts_with(&format!("{theirs},\r\n\t\t\"wikic\": {{\r\n")), "{edited:?}");
    for path in [".mcp.json", ".cursor/mcp.json"] {
        let config: serde_json::Value = serde_json::from_str(&vault.read(path)).unwrap();
        assert_eq!(config["mcpServers"]["wikic"]["args"][0], "mcp");
    }
    let before = vault.files();
    vault.run(&["init", "--agent", "claude", "--agent", "vscode"]);
    assert_eq!(vault.files(), before);
}

#[test]
fn a_refused_init_writes_nothing() {
    let vault = Vault::new("//- .mcp.json\n{ \"mcpServers\": \n//- .cursor/mcp.json\n[]");
    let before = vault.files();
    for (args, cause) in [
        (["--agent", "claude"], "line 1"),
        (["--agent", "cursor"], "not an object"),
        (["--schema", "defalt"], "did you mean `default`?"),
        (["--name", "a--b"], "cannot be named"),
    ] {
        let run = vault.run(&[&["init"], &args[..]].concat());
        assert!(run.code == 2 && run.stderr.contains(cause), "{run:?}");
    }
    assert_eq!(vault.files(), before);
}
