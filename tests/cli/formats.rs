//! What `wikic check` prints for CI services. `tests/gate` gives it to their own readers.

use expect_test::expect;
use serde_json::json;

use crate::support::Vault;

const FAULTY: &str =
    "//- docs/a b.md\n🧭 [[gone]]\n[[oak#Age]] [[The oak]]\n//- docs/oak.md\n# The oak";

fn printed(vault: &Vault, format: &str) -> String {
    vault.run(&["check", "--format", format]).stdout
}

#[test]
fn concise_has_a_line_for_each_finding() {
    expect![[r#"
        docs/a b.md:1:3: error[unresolved-link]: no entity named `gone`
        docs/a b.md:2:7: warning[unresolved-heading]: `oak.md` has no heading `Age`
        docs/a b.md:2:13: hint[non-portable-link]: other tools do not follow a title or alias such as `The oak`
        checked 2 files with 3 links: 1 error, 1 warning, 1 hint
    "#]].assert_eq(&printed(&Vault::new(FAULTY), "concise"));
}

#[test]
fn github_gets_an_annotation_for_each_finding() {
    expect![[r#"
        ::error title=unresolved-link,file=docs/a b.md,line=1,endLine=1,col=3,endColumn=11::docs/a b.md:1:3: error[unresolved-link]: no entity named `gone`%0Ahelp: create the note, or correct the link
        ::warning title=unresolved-heading,file=docs/a b.md,line=2,endLine=2,col=7,endColumn=10::docs/a b.md:2:7: warning[unresolved-heading]: `oak.md` has no heading `Age`%0Ahelp: add the heading, or correct the link
        ::notice title=non-portable-link,file=docs/a b.md,line=2,endLine=2,col=13,endColumn=24::docs/a b.md:2:13: hint[non-portable-link]: other tools do not follow a title or alias such as `The oak`%0Ahelp: link to `docs/oak`
        checked 2 files with 3 links: 1 error, 1 warning, 1 hint
    "#]].assert_eq(&printed(&Vault::new(FAULTY), "github"));
}

#[test]
fn junit_fails_a_case_for_each_error() {
    expect![[r#"
        <?xml version="1.0" encoding="UTF-8"?>
        <testsuites name="wikic" tests="3" failures="1" errors="0">
          <testsuite name="wikic check" tests="3" failures="1" errors="0">
            <testcase classname="docs/a b.md" name="unresolved-link at 1:3: no entity named `gone`" file="docs/a b.md" line="1">
              <failure type="unresolved-link" message="no entity named `gone`">docs/a b.md:1:3: error[unresolved-link]: no entity named `gone`
        help: create the note, or correct the link</failure>
            </testcase>
            <testcase classname="docs/a b.md" name="unresolved-heading at 2:7: `oak.md` has no heading `Age`" file="docs/a b.md" line="2">
              <system-out>docs/a b.md:2:7: warning[unresolved-heading]: `oak.md` has no heading `Age`
        help: add the heading, or correct the link</system-out>
            </testcase>
            <testcase classname="docs/a b.md" name="non-portable-link at 2:13: other tools do not follow a title or alias such as `The oak`" file="docs/a b.md" line="2">
              <system-out>docs/a b.md:2:13: hint[non-portable-link]: other tools do not follow a title or alias such as `The oak`
        help: link to `docs/oak`</system-out>
            </testcase>
          </testsuite>
        </testsuites>
    "#]].assert_eq(&printed(&Vault::new(FAULTY), "junit"));
}

#[test]
fn sarif_has_places_rules_and_safe_fixes() {
    let log = Vault::new(FAULTY).run(&["check", "--format", "sarif"]).json();
    let (run, results) = (&log["runs"][0], log["runs"][0]["results"].as_array().unwrap());
    assert_eq!(
        results[0]["locations"][0]["physicalLocation"],
        json!({
            "artifactLocation": {"uri": "docs/a%20b.md"},
            "region": {"startLine": 1, "startColumn": 3, "endLine": 1, "endColumn": 11},
        })
    );
    for result in results {
        let index = result["ruleIndex"].as_u64().unwrap() as usize;
        assert_eq!(run["tool"]["driver"]["rules"][index]["id"], result["ruleId"]);
    }
    let replacement = &results[2]["fixes"][0]["artifactChanges"][0]["replacements"][0];
    assert_eq!(replacement["insertedContent"]["text"], "docs/oak");
}

#[test]
fn every_format_gives_the_same_verdict() {
    for (fixture, code) in [(FAULTY, 1), ("//- a.md\n[[#Gone]]", 0), ("//- wikic.toml\nx = 1", 2)] {
        let vault = Vault::new(fixture);
        for format in ["human", "concise", "json", "github", "sarif", "junit"] {
            assert_eq!(vault.run(&["check", "--format", format]).code, code, "{format}");
        }
    }
}

#[test]
fn services_get_paths_in_the_repository_wherever_the_check_runs() {
    let vault = Vault::new(&format!("{FAULTY}\n//- docs/wikic.toml\n//- .git/HEAD"));
    for (format, path) in
        [("github", "file=docs/a b.md"), ("sarif", "\"docs/a%20b.md"), ("junit", "\"docs/a b.md")]
    {
        assert!(vault.run(&["-C", "docs", "check", "--format", format]).stdout.contains(path));
    }
}

#[cfg(unix)]
#[test]
fn a_name_cannot_forge_a_line_a_property_or_markup() {
    let vault = Vault::new("");
    vault.write("x\n::error::y,line=9%0A\u{1b}[2J\"><b.md", "[[%0A{0}<b>&\u{1b}]] [a](<[b](c)>)");
    for format in ["concise", "github"] {
        let text = printed(&vault, format);
        assert!(text.lines().count() == 3 && !text.contains('\u{1b}'), "{text}");
    }
    let github = printed(&vault, "github");
    assert!(github.contains(r"file=x\n%3A%3Aerror%3A%3Ay%2Cline=9%250A"), "{github}");
    assert_eq!(github.matches("%0A").count(), 2, "only the two help lines: {github}");
    assert!(!printed(&vault, "junit").contains("<b"));

    let log = vault.run(&["check", "--format", "sarif"]).json();
    let message = |index: usize| log["runs"][0]["results"][index]["message"]["text"].to_string();
    assert!(message(0).contains("{{0}}") && message(1).contains(r"\\[b\\](c)"), "{log}");
}
