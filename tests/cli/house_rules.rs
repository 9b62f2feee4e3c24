use expect_test::expect;

use crate::support::{HOUSE_RULE, Vault};

fn with_a_finding() -> Vault {
    let vault = Vault::new(HOUSE_RULE);
    vault.write("kim.md", "---\nstatus: left\n---\n");
    vault
}

#[test]
fn a_house_rule_is_reported_denied_and_recorded_like_any_other() {
    let vault = with_a_finding();
    assert_eq!(vault.findings(&[]), ["plan.md:4:8 active-owner"]);
    let sarif = &vault.run(&["check", "--format", "sarif"]).json()["runs"][0];
    let index = sarif["results"][0]["ruleIndex"].as_u64().unwrap() as usize;
    assert_eq!(sarif["tool"]["driver"]["rules"][index]["id"], "active-owner");

    vault.run(&["check", "--baseline", "known.json", "--update-baseline"]);
    assert_eq!(vault.findings(&["--baseline", "known.json"]), [""; 0]);

    vault.write("wikic.toml", vault.read("wikic.toml") + "\nrules.active-owner = 'warn'");
    let code = |flags: &[&str]| vault.run(&[&["check"], flags].concat()).code;
    assert_eq!(
        [code(&[]), code(&["--deny", "active-owner"]), code(&["--deny", "active-onwer"])],
        [0, 1, 2]
    );
}

#[test]
fn a_house_rule_is_explained() {
    let vault = with_a_finding();
    expect![[r###"
        ## active-owner

        an accepted decision needs an active owner. Default: error.

        `team.yaml` states this rule for each `decision`.

        ```text
        when: status == "accepted"
        assert: owner.asFile().properties.status == "active"
        ```
    "###]]
    .assert_eq(&vault.run(&["explain", "active-owner"]).stdout);
    assert!(vault.run(&["explain"]).stdout.contains("active-owner"));
    assert!(vault.run(&["schema", "show", "decision"]).stdout.contains("active-owner"));
}

#[test]
fn a_misspelt_property_of_another_note_is_named() {
    let vault = with_a_finding();
    vault.write(
        "team.yaml",
        vault.read("team.yaml").replace("properties.status", "properties.stauts"),
    );
    assert!(vault.findings(&[]).contains(&"team.yaml:9:18 unused-setting".into()));
}

#[test]
fn a_new_note_has_what_the_match_of_its_type_asks_for() {
    let note =
        |kinds: &str, key: &str| format!("---\ncategories: [{kinds}]\n{key}: 1\n{key}s: 1\n---\n");
    let vault = Vault::new("//- Recipes.md\n//- Clippings.md\n//- wikic.toml");
    vault.write("tart.md", note("'[[Recipes]]', '[[Clippings]]'", "serving"));
    for name in ["a.md", "b.md", "c.md"] {
        vault.write(name, note("'[[Clippings]]'", "url"));
    }
    vault.write("s.yaml", vault.run(&["schema", "infer"]).stdout);
    vault.write("wikic.toml", "mems.vault.schemas = ['s.yaml']");
    assert_eq!(vault.run(&["new", "recipes", "Pie"]).code, 0);
    let question = "file.type == 'recipes' && list(categories).contains(link('Recipes'))";
    assert_eq!(vault.run(&["query", question, "--format", "json"]).json()["_total"], 2);
}
