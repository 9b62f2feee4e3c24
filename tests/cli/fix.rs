use std::process::Command;

use expect_test::expect;

use crate::support::{Run, Vault};

const FAULTY: &str = "//- wikic.toml\n//- oak.md\n# Big oak\n//- x/a b.md\n\u{feff}---\r\nowner: [[Big oak]]\r\n---\r\na\t[[oka]]\n//- c.md\n[[Big oak]]";

#[test]
fn fix_mends_what_is_safe_and_reports_the_rest() {
    let vault = Vault::new(FAULTY);
    assert_eq!(vault.findings(&["--fix", "x"]), ["x/a b.md:4:3 unresolved-link"]);
    assert_eq!(
        vault.read("x/a b.md"),
        "\u{feff}---\r\nowner: \"[[oak|Big oak]]\"\r\n---\r\na\t[[oka]]"
    );
    assert_eq!(vault.read("c.md"), "[[Big oak]]");

    let once = vault.files();
    assert_eq!(vault.run(&["check", "--fix", "x"]).code, 1);
    assert_eq!(vault.files(), once);
}

#[test]
fn with_nothing_to_fix_nothing_is_created() {
    let vault = Vault::new("//- a.md\n[[gone]]");
    let before = vault.files();
    vault.run(&["check", "--fix"]);
    assert_eq!(vault.files(), before);
}

#[test]
fn a_denied_rule_is_fixed_even_if_the_config_turns_it_off() {
    let vault = Vault::new(FAULTY);
    vault.write("wikic.toml", "rules.non-portable-link = 'off'");
    vault.run(&["check", "--fix", "c.md"]);
    assert_eq!(vault.read("c.md"), "[[Big oak]]");
    assert_eq!(vault.run(&["check", "--fix", "--deny", "non-portable-link", "c.md"]).code, 0);
    assert_eq!(vault.read("c.md"), "[[oak|Big oak]]");
}

#[test]
fn a_fix_may_uncover_an_error_and_adds_no_stamp() {
    let note = |title: &str| {
        format!(
            "---\ntype: concept\nlast_modified: 2020-01-01\nmaturity: {title}\n---\n## Definition\na\n## Explanation\nb\n"
        )
    };
    let vault = Vault::new("//- wikic.toml\nmems.m.schemas = ['default@1.0.0']");
    vault.write("a.md", note("ripe: very"));
    assert_eq!(vault.findings(&["--fix"]), ["a.md:4:11 invalid-field"]);
    assert_eq!(vault.read("a.md"), note("\"ripe: very\""));
}

#[test]
fn nothing_is_fixed_under_a_faulty_config_or_baseline() {
    let vault = Vault::new(FAULTY);
    assert_eq!(vault.run(&["check", "--fix", "--baseline", "gone.json"]).code, 2);
    vault.write("wikic.toml", "exclud = ['c.md']");
    assert_eq!(vault.run(&["check", "--fix"]).code, 2);
    assert_eq!(vault.read("c.md"), "[[Big oak]]");
}

#[test]
fn diff_writes_nothing_and_prints_the_patch_that_fix_applies() {
    let (patched, fixed) = (Vault::new(FAULTY), Vault::new(FAULTY));
    let run = patched.run(&["check", "--fix", "--diff"]);
    assert_eq!((run.code, patched.files()), (1, fixed.files()));
    expect![[r#"
        --- a/c.md
        +++ b/c.md
        @@ -1 +1 @@
        -[[Big oak]]
        \ No newline at end of file
        +[[oak|Big oak]]
        \ No newline at end of file
    "#]]
    .assert_eq(&patched.run(&["check", "--diff", "c.md"]).stdout);

    patched.write(".wikic/patch", run.stdout);
    let mut git = Command::new("git");
    git.args(["-c", "core.autocrlf=false", "apply", ".wikic/patch"]).current_dir(&patched.root);
    assert_eq!(Run::of(&mut git).code, 0);
    fixed.run(&["check", "--fix"]);
    assert_eq!(patched.user_files(), fixed.user_files());
}

#[test]
fn fix_takes_a_choice_of_rules() {
    let vault = Vault::new(FAULTY);
    assert_eq!(vault.run(&["check", "--fix=unquoted-lnik"]).code, 2);
    vault.run(&["check", "--fix=unquoted-link,split-link", "."]);
    assert!(vault.read("x/a b.md").contains("owner: \"[[Big oak]]\""));
    assert_eq!(vault.read("c.md"), "[[Big oak]]");
}
