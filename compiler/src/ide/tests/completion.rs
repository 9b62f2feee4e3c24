use super::*;
use crate::text::{line_end, line_start};

/// The cursor's line after each completion.
fn lines_after(text: &str, offset: usize, found: Option<Completions>) -> Vec<String> {
    let found = found.unwrap_or_default();
    let (start, end) = (line_start(text, offset), line_end(text, offset));
    let line = |item: &Completion| {
        [&text[start..found.span.start()], &item.text, &text[found.span.end()..end]].concat()
    };
    found.items.iter().map(line).collect()
}

#[track_caller]
fn check(fixture: &str, expected: &[&str]) {
    let lines = at_cursor(fixture, |at| {
        lines_after(
            at.snapshot.text(at.file),
            at.offset,
            completions(at.snapshot, at.catalog, at.file, at.offset),
        )
    });
    assert_eq!(lines, expected);
}

#[track_caller]
fn check_decision(text: &str, expected: &[&str]) {
    check(&with_schema(&format!("//- decisions/a.md\n{text}")), expected);
}

#[track_caller]
fn check_settings(format: SettingsFormat, text: &str, expected: &[&str]) {
    let (offset, text) = (text.find("$0").unwrap(), text.replace("$0", ""));
    let lines = at_cursor(&with_schema("//- a.md\n$0"), |at| {
        lines_after(&text, offset, settings_completions(at.snapshot, format, &text, offset))
    });
    assert!(expected.iter().all(|line| lines.iter().any(|it| it == line)), "{lines:?}");
    assert_eq!(lines.is_empty(), expected.is_empty(), "{lines:?}");
}

const TREES: &str = "\n//- oak.md\n---\naliases: [Quercus]\n---\n# Royal tree\n## Bark\nRough. ^rough\n## Bark\n## C# | x\n//- x/elm.md\n//- y/elm.md\n//- old leaf.png\n";

#[test]
fn entities_by_name_title_and_alias() {
    let check =
        |line: &str, expected: &[&str]| check(&format!("//- a.md\n{line}{TREES}"), expected);
    check("[[ok$0", &["[[oak]]"]);
    check("[[roy tr$0]]", &["[[oak]]"]);
    check("[[quer$0]]", &["[[oak|Quercus]]"]);
    check("| [[quer$0]] |", &["| [[oak\\|Quercus]] |"]);
    check("[[quer$0xx#Bark|it]]", &["[[oak#Bark|it]]"]);
    check("[[elm$0 and [[oak]]", &["[[x/elm]] and [[oak]]", "[[y/elm]] and [[oak]]"]);
    check("[[y/$0]]", &["[[y/elm]]"]);
    check("[[leaf$0]]", &[]);
    check("![[leaf$0]]", &["![[old leaf.png]]"]);
    check("![a](leaf$0)", &["![a](old%20leaf.png)"]);
    check("[[oak|o$0]]", &[]);
    check("[[oak]] o$0", &[]);
}

#[test]
fn nothing_in_code() {
    for text in ["`[[o$0`", "```\n[[o$0\n```", "<!-- [[o$0 -->", "```\n[a](o$0)\n```"] {
        check(&format!("//- a.md\n{text}{TREES}"), &[]);
    }
}

#[test]
fn headings_and_blocks_are_spelled_so_that_they_resolve() {
    check(
        &format!("//- a.md\n[[oak#$0]]{TREES}"),
        &["[[oak#Royal tree]]", "[[oak#Bark]]", "[[oak#bark-1]]", "[[oak#c--x]]", "[[oak#^rough]]"],
    );
    check("//- a.md\n## My Plan\n[p](#m$0)", &["[p](#my-plan)"]);
}

#[test]
fn only_mems_that_may_be_linked() {
    let config = "//- wikic.toml\nmems.a = { path = 'a', links_to = ['b'] }\nmems.b.path = 'b'\nmems.c.path = 'c'";
    check(&format!("{config}\n//- a/x.md\n[[$0\n//- b/y.md\n//- c/z.md"), &["[[b:y]]"]);
}

#[test]
fn a_typed_link_offers_only_legal_types() {
    check_decision("[[ki$0]]", &["[[kim]]", "[[kiln]]"]);
    check_decision("## Relationships\n- **OWNED_BY**: [[ki$0]]", &["- **OWNED_BY**: [[kim]]"]);
    check_decision("---\nowner: \"[[ki$0]]\"\n---", &["owner: \"[[kim]]\""]);
    check_decision("---\nowner: $0\n---", &["owner: \"[[kim]]\""]);
}

#[test]
fn frontmatter_keys_and_values() {
    check_decision(
        "---\ntitle: A\nur$0\nowner:\ntags: []\n---",
        &["status: ", "urgent: ", "type: ", "aliases: "],
    );
    check_decision("---\nstatus: a$0x\n---", &["status: proposed", "status: accepted"]);
    check_decision("---\nurgent:$0\n---", &["urgent: true", "urgent: false"]);
    check_decision("---\ntype: $0\n---", &["type: decision", "type: person"]);
    check("//- a.md\n---\ntype: b$0\n---\n//- b.md\n---\ntype: book\n---", &["type: book"]);
}

#[test]
fn missing_sections_and_relationship_names() {
    check_decision("## Context\nx\n## W$0", &["## What we chose", "## Relationships"]);
    check_decision("## Relationships\n- $0", &["- **OWNED_BY**: [["]);
    check_decision("## Relationships\n- **O$0**", &["- **OWNED_BY**: [["]);
    check_decision("## Relationships\n- **O$0X**: [[kim]]", &["- **OWNED_BY**: [[kim]]"]);
    check_decision("## Context\n- $0", &[]);
}

#[test]
fn tags_by_use() {
    let others = "\n//- b.md\n#plan #plant\n//- c.md\n#plant #other";
    check(&format!("//- a.md\nSo #pl$0{others}"), &["So #plant", "So #plan"]);
    check(&format!("//- a.md\n---\ntags:\n  - ot$0\n---{others}"), &["  - other"]);
    check(&format!("//- a.md\n#$0{others}"), &[]);
    check(&format!("//- a.md\nC#pl$0{others}"), &[]);
}

#[test]
fn schema_files_and_the_config() {
    use SettingsFormat::{Config, Schema};
    check_settings(Schema, "name: x\nrel$0", &["relationships: ", "relationship_mode: "]);
    check_settings(
        Schema,
        "types:\n  a:\n    paths: []\n    fields:\n      b:\n        type: $0",
        &["        type: date"],
    );
    check_settings(
        Schema,
        "relationships:\n  A: { to: [x, y], ac$0 }",
        &["  A: { to: [x, y], acyclic:  }"],
    );
    check_settings(
        Schema,
        "relationships:\n  A: { max: 1, to: [x, $0] }",
        &["  A: { max: 1, to: [x, person] }"],
    );
    check_settings(Schema, "extends:\n- $0", &["- dev@1.0.0"]);
    check_settings(Schema, "# $0", &[]);
    check_settings(Config, "[mems.a]\nreq$0", &["require_type = "]);
    check_settings(Config, "[mems.a]\nschemas = [$0]", &["schemas = [\"org@1.0.0\"]"]);
    check_settings(Config, "[rules]\nunresolved-link = \"$0\"", &["unresolved-link = \"warn\""]);
    check_settings(Config, "[rules]\nunres$0", &["unresolved-link = "]);
    check_settings(Config, "[ru$0]", &["[rules]"]);
}

#[test]
fn every_offered_name_resolves() {
    let others =
        "\n//- c[1].md\n//- c[.md\n//- c].md\n//- [c].md\n//- c#.md\n//- c|d.md\n//- c(.md";
    for (typed, expected) in
        [("[[c$0", "[[c[1]]]"), ("[[c$0]]", "[[c[1]]]"), ("[x](c$0", "[x](c%23.md)")]
    {
        let lines = at_cursor(&format!("//- a.md\n{typed}{others}"), |at| {
            let found = completions(at.snapshot, at.catalog, at.file, at.offset);
            lines_after(at.snapshot.text(at.file), at.offset, found)
        });
        assert!(lines.iter().any(|it| it == expected), "{lines:?}");
        for line in lines {
            at_cursor(&format!("//- a.md\n$0{line}{others}"), |at| {
                let resolutions = at.snapshot.resolutions(at.file);
                assert!(matches!(resolutions, [only] if only.file().is_some()), "{line}");
            });
        }
    }
}

#[test]
fn a_label_is_escaped_in_a_table_without_outer_pipes() {
    check(&format!("//- a.md\na|b\n-|-\nx|[[quer$0{TREES}"), &["x|[[oak\\|Quercus]]"]);
}
