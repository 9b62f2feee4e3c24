use std::process::Stdio;

use expect_test::expect;
use serde_json::json;

use crate::support::{Run, Vault};

const BROKEN: &str = "//- a.md\n🧭 [[retyr]] [[retry#Gone]]\n//- x/retry.md\n[[a]]";

#[test]
fn prints_findings_with_their_source() {
    let run = Vault::new(BROKEN).run(&["check"]);
    assert_eq!(run.code, 1);
    expect![[r#"
        error[unresolved-link]: no entity named `retyr`
         --> a.md:1:3
          |
        1 | 🧭 [[retyr]] [[retry#Gone]]
          |    ^^^^^^^^^
          |
          = help: did you mean `retry`?

        warning[unresolved-heading]: `retry.md` has no heading `Gone`
         --> a.md:1:21
          |
        1 | 🧭 [[retyr]] [[retry#Gone]]
          |                      ^^^^
          |
          = help: add the heading, or correct the link

        checked 2 files with 3 links: 1 error, 1 warning
    "#]]
    .assert_eq(&run.stdout);
}

#[test]
fn json_counts_columns_in_scalar_values() {
    let report = Vault::new(BROKEN).run(&["check", "--format", "json"]).json();
    assert_eq!(
        report["diagnostics"][0],
        json!({
            "rule": "unresolved-link", "severity": "error", "path": "a.md",
            "start": {"line": 1, "column": 3}, "end": {"line": 1, "column": 12},
            "message": "no entity named `retyr`", "help": "did you mean `retry`?", "fixes": [],
        })
    );
    assert_eq!(
        report["summary"],
        json!({"files": 2, "entities": 2, "links": 3, "errors": 1, "warnings": 1})
    );
}

#[test]
fn only_errors_fail_unless_more_is_denied() {
    let vault = Vault::new(BROKEN);
    vault.write("wikic.toml", "rules.unresolved-link = 'off'");
    let code = |args: &[&str]| vault.run(&[&["check"], args].concat()).code;
    assert_eq!(code(&[]), 0);
    assert_eq!(code(&["--deny", "warnings"]), 1);
    assert_eq!(code(&["--deny", "unresolved-link"]), 1);
    assert_eq!(code(&["--deny", "ambiguous-link"]), 0);
    assert_eq!(code(&["--deny", "unresolved-lnk"]), 2);
}

#[test]
fn cannot_run_on_a_missing_path_or_a_bad_config() {
    let vault = Vault::new("//- a.md");
    for args in [&["check", "gone.md"][..], &["-C", "gone", "check"], &["graph", "-C", "gone"]] {
        let run = vault.run(args);
        assert!(run.code == 2 && run.stderr.contains("`gone"), "{run:?}");
    }
    vault.write("wikic.toml", "\nexclud = []");
    let run = vault.run(&["check"]);
    assert!(run.code == 2 && run.stdout.is_empty(), "{run:?}");
    assert!(run.stderr.contains("wikic.toml:2:1") && run.stderr.contains("`exclude`?"), "{run:?}");
}

#[test]
fn given_files_it_compiles_their_workspace_and_reports_on_them() {
    let vault = Vault::new(BROKEN);
    assert_eq!(vault.findings(&["x/retry.md"]), [""; 0]);
    vault.write("wikic.toml", "");
    assert_eq!(vault.findings(&["-C", "x"]), [""; 0]);
    assert_eq!(vault.findings(&["-C", "x", "../a.md", ".."]).len(), 2);
    assert!(vault.run(&["-C", "x", "check", ".."]).stdout.contains("--> ../a.md:1:3"));
}

#[test]
fn says_when_a_path_holds_nothing_to_check() {
    let run = Vault::new("//- wikic.toml\nexclude = ['a.md']\n//- a.md\n[[gone]]")
        .run(&["check", "a.md"]);
    assert!(run.code == 0 && run.stderr.contains("nothing to check"), "{run:?}");
}

#[test]
fn colour_is_for_terminals_and_notes_cannot_add_their_own() {
    let vault = Vault::new("//- a.md\n\u{9b}2J [[a\u{1b}[31m]b]] [[c\u{1b}]]");
    assert!(!vault.run(&["check"]).stdout.contains(['\u{1b}', '\u{9b}']));
    let coloured =
        Run::of(vault.command(&["check"]).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR")).stdout;
    assert!(
        coloured.contains("\u{1b}[1m")
            && !coloured.contains("\u{1b}[31m]")
            && !coloured.contains('\u{9b}')
    );
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_verdict() {
    let vault = Vault::new(&format!("//- a.md\n{}", "[[gone]]\n".repeat(2000)));
    let mut child =
        vault.command(&["check"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
fn checking_creates_and_changes_nothing() {
    let vault = Vault::new(BROKEN);
    let before = vault.files();
    vault.run(&["check"]);
    vault.run(&["graph"]);
    assert_eq!(vault.files(), before);
}

#[test]
fn says_when_a_write_is_unfinished() {
    let vault = Vault::new("//- a.md\n//- .wikic/journal/plan.json\n{}");
    assert!(vault.run(&["check"]).stderr.contains("was interrupted"));
}

#[test]
fn nested_paths_without_a_config_are_one_workspace() {
    let vault = Vault::new("//- x/a.md\n[[gone]]\n//- x/y/b.md\n[[a]]");
    assert_eq!(vault.findings(&["x/y", "x", "x/a.md"]), ["x/a.md:1:1 unresolved-link"]);
    vault.write("x/y/wikic.toml", "");
    assert_eq!(vault.findings(&["x/y", "x"]).len(), 2);
}
