//! Checks that could pass by accident.

use crate::support::Vault;

const REPOSITORY: &str = "//- README.md\n[d](docs/a.md) [[gone]]
//- docs/wikic.toml\nmems.d = { schemas = ['s.yaml'], require_type = true }
//- docs/s.yaml\nname: s\ntypes: { t: {} }\n//- docs/a.md\n[[README]]";
const FINDINGS: [&str; 3] = [
    "README.md:1:16 unresolved-link",
    "docs/a.md:1:1 missing-type",
    "docs/a.md:1:1 unresolved-link",
];

#[test]
fn an_inner_workspace_is_checked_as_itself_and_once() {
    let vault = Vault::new(REPOSITORY);
    for paths in [&[][..], &[".", "docs"], &[".", "docs/a.md"]] {
        let mut found = vault.findings(paths);
        found.sort();
        assert_eq!(found, FINDINGS);
    }
    assert_eq!(vault.findings(&["README.md"]), FINDINGS[..1]);
    assert_eq!(vault.run(&["check", "--format=json"]).json()["summary"]["entities"], 2);

    vault.write("docs/wikic.toml", "exclud = []");
    let run = vault.run(&["check"]);
    assert!(run.code == 2 && run.stderr.contains("docs/wikic.toml"), "{run:?}");
    let said = vault.run(&["check", "--format=concise"]).stdout;
    assert!(said.contains("README.md:1:16") && said.contains("docs/wikic.toml:1:"), "{said}");
    vault.write("wikic.toml", "unchecked = ['docs']");
    assert_eq!(vault.findings(&[]), FINDINGS[..1]);
}

#[test]
fn a_checkout_of_its_own_is_checked_unless_git_ignores_it() {
    let vault = Vault::new("//- a.md\n//- docs/wikic.toml\n//- docs/b.md\n[[gone]]");
    vault.git("init -q docs");
    assert_eq!(vault.findings(&[]), ["docs/b.md:1:1 unresolved-link"]);
    vault.write(".gitignore", "docs/");
    assert_eq!(vault.findings(&[]), [""; 0]);
}

#[test]
fn one_baseline_covers_the_inner_workspaces() {
    let vault = Vault::new(REPOSITORY);
    assert_eq!(vault.run(&["check", "--baseline=b.json", "--update-baseline"]).code, 0);
    vault.write("docs/b.md", "---\ntype: t\n---\n[[new]]");
    assert_eq!(vault.findings(&["--baseline=b.json"]), ["docs/b.md:4:1 unresolved-link"]);
}

#[test]
fn a_setting_that_matches_nothing_is_a_warning() {
    let vault = Vault::new(
        "//- wikic.toml\nexclude = ['adr/old']\nunchecked = ['adr/t.md']
overrides = [{ paths = ['adr/**'], rules.orphan = 'off' }]
review.policy = [{ scope = 'm/adr', mode = 'hold' }]
principals.kim = { kind = 'person', grants = [{ scope = 'm/adr', can = ['read'] }] }
mems.m.schemas = ['s.yaml']\n//- s.yaml\nname: s\ntypes: { t: { paths: ['adr/**'] } }
//- adr/t.md\n//- adr/old/a.md",
    );
    assert_eq!(vault.findings(&[]), [""; 0]);
    std::fs::rename(vault.path("adr"), vault.path("decisions")).unwrap();
    let found = vault.findings(&[]);
    assert!(found.len() == 6 && found.iter().all(|it| it.ends_with("unused-setting")), "{found:?}");
}

#[test]
fn sarif_stays_under_the_cap_and_keeps_the_errors() {
    let vault = Vault::new("//- z.md\n[[gone]]");
    vault.write("a.md", "[a]()\n\n".repeat(25_001));
    let run = vault.run(&["check", "--format=sarif"]);
    let log = run.json();
    let results = log["runs"][0]["results"].as_array().unwrap();
    assert_eq!((results.len(), results[0]["level"].as_str()), (25_000, Some("error")));
    assert!(run.stderr.contains("of 25002 findings"), "{}", run.stderr);
}
