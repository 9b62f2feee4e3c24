use proptest::prelude::*;

use super::{Reach, suppression_fix};
use crate::Project;
use crate::fixture::{Fixture, seeded};
use crate::text::{LineIndex, apply_edits};

fn project(note: &str) -> Project {
    Fixture::parse(&format!("//- there.md\n//- a.md\n{note}")).project()
}

/// Each finding of `a.md` as `line rule`.
fn findings(note: &str) -> Vec<String> {
    let project = project(note);
    let snapshot = project.snapshot();
    let file = snapshot.file("a.md").unwrap();
    let lines = LineIndex::new(snapshot.text(file));
    let found = snapshot.diagnostics(file).into_iter();
    found.map(|it| format!("{} {}", lines.line_of(it.span.start()) + 1, it.rule.name)).collect()
}

#[track_caller]
fn check(note: &str, expected: &[&str]) {
    assert_eq!(findings(note), expected);
    assert_eq!(findings(&note.replace('\n', "\r\n")), expected);
}

/// The note with its first finding suppressed.
fn suppressed(note: &str, reach: Reach) -> Option<String> {
    let project = project(note);
    let snapshot = project.snapshot();
    let file = snapshot.file("a.md").unwrap();
    let fix = suppression_fix(&snapshot, file, snapshot.diagnostics(file).first()?, reach)?;
    apply_edits(snapshot.text(file), &fix.edits)
}

/// `@` stands for the words of the comment.
#[track_caller]
fn check_edit(note: &str, expected: &str) {
    let expected = expected.replace('@', "wikic-ignore unresolved-link");
    assert_eq!(suppressed(note, Reach::Line), Some(expected.clone()));
    check(&expected, &[]);
}

#[test]
fn a_comment_covers_its_line_or_when_alone_the_next() {
    check("[[x]] [[y]] <!-- wikic-ignore unresolved-link -->\n[[z]]", &["2 unresolved-link"]);
    check("<!--wikic-ignore unresolved-link-->\n\n[[x]]\n[[z]]", &["4 unresolved-link"]);
    check("> <!-- wikic-ignore unresolved-link -->\n>\n> [[x]]", &[]);
    check("[[x]] [[there#y]] <!-- wikic-ignore unresolved-link -->", &["1 unresolved-heading"]);
    check("[[x]] `<!-- wikic-ignore unresolved-link -->`", &["1 unresolved-link"]);
}

#[test]
fn a_comment_takes_several_rules_and_a_reason() {
    let line = "[[x]] [[there#y]]";
    for comments in [
        "<!-- wikic-ignore unresolved-link, unresolved-heading: next week -->",
        "<!-- wikic-ignore: unresolved-link unresolved-heading -- next week -->",
        "<!--\n  wikic-ignore unresolved-link,\n  unresolved-heading\n-->",
        "<!-- wikic-ignore unresolved-link -->\n<!-- wikic-ignore unresolved-heading -->",
    ] {
        check(&format!("{comments}\n{line}"), &[]);
    }
}

#[test]
fn a_file_comment_works_from_anywhere() {
    check("---\nsee: '[[x]]'\n---\n[[y]]\n\n<!-- wikic-ignore-file unresolved-link -->", &[]);
    check("---\n# wikic-ignore-file unresolved-link\n---\n[[y]]", &[]);
}

#[test]
fn in_frontmatter_a_key_stands_for_its_value() {
    let rest = "b: '[[z]]'\n---";
    for (lines, line_of_rest) in [
        ("a: '[[x]]' # wikic-ignore unresolved-link", 3),
        ("# wikic-ignore unresolved-link\na:\n  - '[[x]]'\n  - '[[y]]'", 6),
        ("# wikic-ignore unresolved-link\na: |\n  [[x]]", 5),
    ] {
        check(&format!("---\n{lines}\n{rest}"), &[&format!("{line_of_rest} unresolved-link")]);
    }
    check("---\na: '[[x]] # wikic-ignore unresolved-link'\n---", &["2 unresolved-link"]);
}

#[test]
fn a_comment_that_hides_nothing_is_reported() {
    check("[[there]] <!-- wikic-ignore unresolved-link -->", &["1 unused-suppression"]);
    check("[[x]] <!-- wikic-ignore split-link, unresolved-link -->", &["1 unused-suppression"]);
    check(
        "[[x]]\n\n<!-- wikic-ignore unresolved-link -->",
        &["1 unresolved-link", "3 unused-suppression"],
    );
    check("<!-- wikic-ignore-file orphan -->", &[]);
    for words in ["ignore", "ignore splitlink", "disable split-link", "ignore unused-suppression"] {
        check(&format!("a <!-- wikic-{words} -->"), &["1 invalid-suppression"]);
    }
    check("[[x]] <!-- wikic-ignore unresolved-link for now -->", &["1 invalid-suppression"]);
    check("- **USES**: [[there]] <!-- wikic: proposed -->", &[]);
}

#[test]
fn an_unused_comment_offers_its_removal() {
    for (note, expected) in [
        ("a <!-- wikic-ignore split-link -->\nb", "a\nb"),
        ("  <!-- wikic-ignore split-link -->\r\nb", "b"),
        (
            "[[x]] <!-- wikic-ignore unresolved-link, split-link -->",
            "[[x]] <!-- wikic-ignore unresolved-link -->",
        ),
    ] {
        let project = project(note);
        let snapshot = project.snapshot();
        let found = snapshot.diagnostics(snapshot.file("a.md").unwrap());
        assert_eq!(apply_edits(note, &found[0].fixes[0].edits).unwrap(), expected);
    }
}

#[test]
fn the_edit_keeps_the_block_that_it_is_in() {
    check_edit("a [[x]] b  \nc", "a [[x]] b <!-- @ -->  \nc");
    check_edit("a [[x]]\\\nc", "a [[x]] <!-- @ -->\\\nc");
    check_edit("- a\n- [[x]] b ^id\n- c", "- a\n- [[x]] b <!-- @ --> ^id\n- c");
    check_edit("|a|b|\n|-|-|\n| [[x]] | c |", "|a|b|\n|-|-|\n| [[x]] | c <!-- @ --> |");
    check_edit("a\n## On [[x]]\nb", "a\n<!-- @ -->\n## On [[x]]\nb");
    check_edit("> # On [[x]]", "> <!-- @ -->\n> # On [[x]]");
    check_edit("[a][r]\n\n[r]: x.md", "[a][r]\n\n<!-- @ -->\n[r]: x.md");
    check_edit("- c\n- [[x]] `a\n  b`", "- c\n- [[x]] <!-- @ --> `a\n  b`");
    check_edit(
        "## Relationships\n- **USES**: [[x]] — why <!-- wikic: proposed -->",
        "## Relationships\n- **USES**: [[x]] — why <!-- @ --> <!-- wikic: proposed -->",
    );
    check_edit("---\na:\n  - '[[x]]'\n---", "---\na:\n  # @\n  - '[[x]]'\n---");
    check_edit("---\na: |\n  b\n  [[x]]\n---", "---\n# @\na: |\n  b\n  [[x]]\n---");
}

#[test]
fn the_edit_adds_to_a_comment_that_is_there() {
    assert_eq!(
        suppressed("[[x]] [[there#y]] <!-- wikic-ignore unresolved-heading: why -->", Reach::Line),
        Some(
            "[[x]] [[there#y]] <!-- wikic-ignore unresolved-heading, unresolved-link: why -->"
                .into()
        )
    );
}

#[test]
fn the_edit_for_a_file_goes_below_the_frontmatter() {
    assert_eq!(
        suppressed("---\r\na: '[[x]]'\r\n---", Reach::File),
        Some("---\r\na: '[[x]]'\r\n---\r\n<!-- wikic-ignore-file unresolved-link -->\r\n".into())
    );
    assert_eq!(suppressed("\\xFF", Reach::File), None);
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn an_edit_only_ever_takes_findings_away(
        parts in prop::collection::vec(prop::sample::select(vec![
            "[[x]]", "[[there#é]]", "[[there|a]]", "\n", "\n", "\r\n", " ", "- ", "> ", "# ", "|",
            "\n|-|\n", "---\n", "k: ", "`", " ^id", "\\", "<!--", "-->", "[r]: y.md", "é",
            "<!-- wikic-ignore unresolved-heading -->", "# wikic-ignore", "wikic-ignore-file ",
        ]), 0..14),
        reach in prop::sample::select(vec![Reach::Line, Reach::File]),
    ) {
        let note = parts.concat();
        if let Some(edited) = suppressed(&note, reach) {
            let faults = |note: &str| {
                findings(note).iter().filter(|it| !it.ends_with("-suppression")).count()
            };
            prop_assert!(faults(&edited) < faults(&note), "{edited:?}");
        }
    }
}
