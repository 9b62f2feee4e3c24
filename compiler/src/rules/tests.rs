use expect_test::{Expect, expect, expect_file};

use super::*;
use crate::fixture::Fixture;
use crate::text::apply_edits;

/// Each finding with the text that it points at, and the file as each of its fixes leaves it.
fn describe(fixture: &str) -> String {
    let project = Fixture::parse(fixture).project();
    let snapshot = project.snapshot();
    let mut lines = String::new();
    for file in snapshot.files() {
        let text = snapshot.text(file);
        for Diagnostic { rule, severity, span, message, help, fixes, .. } in
            snapshot.diagnostics(file)
        {
            lines += &format!(
                "{} {} at {:?}: {message}; {help}\n",
                severity.name(),
                rule.name,
                &text[span]
            );
            for fix in fixes {
                let kind = if fix.is_safe { "fix" } else { "guess" };
                lines += &format!("  {kind}: {:?}\n", apply_edits(text, &fix.edits).unwrap());
            }
        }
    }
    lines
}

pub(super) fn check(fixture: &str, expected: Expect) {
    expected.assert_eq(&describe(fixture));
}

#[test]
fn the_example_of_each_rule_fires_that_rule_alone() {
    // The inbox is on disk, so that rule is tested with the binary.
    for rule in RULES.iter().filter(|rule| rule.name != "unconfirmed") {
        let fixture = Fixture::parse(rule.example);
        let mut found = fixture.settings().err().unwrap_or_default();
        if found.is_empty() {
            let project = fixture.project();
            let snapshot = project.snapshot();
            found.extend(
                snapshot.settings().schema_findings().iter().map(|it| it.diagnostic.clone()),
            );
            found.extend(snapshot.unmatched_settings(&[]).into_iter().map(|it| it.diagnostic));
            found.extend(snapshot.files().flat_map(|file| snapshot.diagnostics(file)));
        }
        assert!(!found.is_empty(), "{rule:?} did not fire");
        assert!(found.iter().all(|it| it.rule == *rule && !it.help.is_empty()), "{found:?}");
    }
}

#[test]
fn the_manual_has_the_current_page_of_each_rule() {
    assert!(RULES.is_sorted_by_key(|rule| rule.name));
    let mut manual = String::from(
        "# Rules\n\n<!-- Generated from compiler/src/rules. To update: UPDATE_EXPECT=1 cargo test -p wikic-compiler -->\n\n\
         [Check notes](../check.md) says how to change a rule's level. In the examples, each file follows a `//- path` line.\n\n\
         |Rule|Default|Finds|\n|---|---|---|\n",
    );
    for rule in RULES {
        let default = rule.default.map_or("off", Severity::name);
        manual += &format!("|[{0}](#{0})|{default}|{1}|\n", rule.name, rule.summary);
    }
    manual.extend(RULES.iter().map(|rule| format!("\n{}", rule.page())));
    expect_file!["../../../docs/reference/rules.md"].assert_eq(&manual);
}

#[test]
fn a_broken_link_gets_the_nearest_name() {
    check(
        "//- a.md\n[[retyr#x|r]]\n//- x/retry.md",
        expect![[r#"
        error unresolved-link at "[[retyr#x|r]]": no entity named `retyr`; did you mean `retry`?
          guess: "[[retry#x|r]]"
    "#]],
    );
    check(
        "//- x/a.md\n![i](../img/My%20Lgoo.png)\n//- img/My Logo.png",
        expect![[r#"
        error unresolved-link at "![i](../img/My%20Lgoo.png)": no file at `../img/My Lgoo.png`; did you mean `../img/My Logo.png`?
          guess: "![i](../img/My%20Logo.png)"
    "#]],
    );
    check(
        "//- a.md\n[[Cold proofing at home]] [[zebra]]\n//- cold-proofing-at-home.md",
        expect![[r#"
            error unresolved-link at "[[Cold proofing at home]]": no entity named `Cold proofing at home`; did you mean `cold-proofing-at-home`?
              guess: "[[cold-proofing-at-home]] [[zebra]]"
            error unresolved-link at "[[zebra]]": no entity named `zebra`; create the note, or correct the link
        "#]],
    );
}

#[test]
fn a_broken_fragment_gets_the_nearest_one() {
    check(
        "//- a.md\n[[b#Sials]] [s](b.md#big-hul) [[b#^idd]]\n//- b.md\n# Sails\n# Big hull\nx ^id",
        expect![[r#"
            warning unresolved-heading at "Sials": `b.md` has no heading `Sials`; did you mean `Sails`?
              guess: "[[b#Sails]] [s](b.md#big-hul) [[b#^idd]]"
            warning unresolved-heading at "big-hul": `b.md` has no heading `big-hul`; did you mean `big-hull`?
              guess: "[[b#Sials]] [s](b.md#big-hull) [[b#^idd]]"
            warning unresolved-block at "^idd": `b.md` has no block `^idd`; did you mean `^id`?
              guess: "[[b#Sials]] [s](b.md#big-hul) [[b#^id]]"
        "#]],
    );
}

#[test]
fn fragments_of_attachments_and_unreadable_notes_are_not_checked() {
    check(
        "//- a.md\n![[b.pdf#page=3]] [[c#x]]\n//- b.pdf\n//- c.md\n\\xFF",
        expect![[r#"
        error invalid-encoding at "�": the file is not UTF-8: byte 0xFF is not valid here; it may be in an older encoding such as Windows-1252; save the file as UTF-8
    "#]],
    );
}

#[test]
fn non_portable_links_get_a_safe_fix() {
    check(
        "//- a.md\n[[Big oak#Age]]\n//- x/t.md\n# Big oak\n## Age",
        expect![[r#"
        hint non-portable-link at "[[Big oak#Age]]": other tools do not follow a title or alias such as `Big oak`; link to `x/t`
          fix: "[[x/t#Age|Big oak]]"
    "#]],
    );
    check(
        "//- a.md\n|a|\n|-|\n|[[Oak]]|\n//- t.md\n# Oak",
        expect![[r#"
        hint non-portable-link at "[[Oak]]": other tools do not follow a title or alias such as `Oak`; link to `t`
          fix: "|a|\n|-|\n|[[t\\|Oak]]|"
    "#]],
    );
    check(
        "//- x/a.md\n[b](y/Old%20Bay.md)\n//- y/Old Bay.md",
        expect![[r#"
        hint non-portable-link at "[b](y/Old%20Bay.md)": GitHub looks only in this file's folder for `y/Old Bay.md`; link to `../y/Old Bay.md`
          fix: "[b](../y/Old%20Bay.md)"
    "#]],
    );
    check(
        "//- a.md\n[b](B.md) [x](x/)\n//- b.md\n//- x/readme.md",
        expect![[r#"
        hint non-portable-link at "[b](B.md)": GitHub does not follow another letter case, as in `B.md`; link to `b.md`
          fix: "[b](b.md) [x](x/)"
    "#]],
    );
}

#[test]
fn an_ambiguous_link_offers_both_files() {
    check(
        "//- a.md\n[[b]]\n//- x/b.md\n//- y/b.md",
        expect![[r#"
        warning ambiguous-link at "[[b]]": `b` could mean `x/b.md` or `y/b.md`; it opens the first; write `x/b` or `y/b`
          guess: "[[x/b]]"
          guess: "[[y/b]]"
    "#]],
    );
}

#[test]
fn comments_and_unchecked_files_are_never_reported() {
    let fixture = "//- wikic.toml\nunchecked = ['t/**']\n//- a.md\n%% [[gone]] %% [[b]]\n//- t/b.md\n[[gone]]";
    assert_eq!(describe(fixture), "");
}

#[test]
fn faults_in_a_base_have_their_place() {
    let base = r#"filter: a
formulas:
  a: formula.b + 1
  b: formula.a
  c: "price.toFixd(\"2\")"
views:
  - type: table
    limit: many
    filters:
      and:
        - 'status == ''x'' or y'
        - !done
    order: [file.nmae, formula.d]
    summaries:
      price: Avarage"#;
    let in_note = |text: String| describe(&format!("//- a.md\n{text}"));
    let found = in_note(format!("```base\n{base}\n```"));
    expect![[r#"
        warning invalid-base at "filter": the key `filter` has no effect; did you mean `filters`?
        warning invalid-base at "formula.b": the formula `a` uses itself; take out one step of the circle
        warning invalid-base at "formula.a": the formula `b` uses itself; take out one step of the circle
        warning invalid-base at "toFixd": no type has a function `toFixd`; did you mean `toFixed`?
        warning invalid-base at "many": this is no limit; write a whole number
        warning invalid-base at "or": expected an operator, found `or`; write `||`
        warning invalid-base at "!done": YAML reads a leading `!` as a tag, and drops it; put the expression in single quotes
        warning invalid-base at "nmae": a file has no field `nmae`; did you mean `name`?
        warning invalid-base at "formula.d": there is no formula `d`; use `a`, `b` or `c`
        warning invalid-base at "Avarage": there is no summary `Avarage`; did you mean `Average`?
    "#]].assert_eq(&found);
    assert_eq!(in_note(format!("> ```base\n> {}\n> ```", base.replace('\n', "\n> "))), found);
    assert_eq!(in_note(format!("```base\n{base}\n```").replace('\n', "\r\n")), found);
}
