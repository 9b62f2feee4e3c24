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

const SHELF: &str = "
//- dune.md
---
rating: 7
due date: 2026-01-01
tags: [novel]
---
//- emma.md
---
rating: 5
---";

/// Of the lines that completions give, those that have `part`.
#[track_caller]
fn check_base(base: &str, part: &str, expected: &[&str]) {
    let quoted = format!("> ```base\n> {}\n> ```", base.replace('\n', "\n> "));
    let forms =
        [("a.base", base.into()), ("a.md", format!("```base\n{base}\n```")), ("a.md", quoted)];
    for (path, text) in forms {
        let lines = at_cursor(&format!("//- {path}\n{text}{SHELF}"), |at| {
            let found = completions(at.snapshot, at.catalog, at.file, at.offset);
            lines_after(at.snapshot.text(at.file), at.offset, found)
        });
        let lines = lines.iter().map(|line| line.trim_start_matches(['>', ' ']));
        assert_eq!(Vec::from_iter(lines.filter(|it| it.contains(part))), expected, "{text}");
    }
}

#[test]
fn properties_and_functions_in_a_base() {
    check_base("filters: ra$0 > 1", ": ra", &["filters: rating > 1", "filters: random() > 1"]);
    check_base("filters:\n  and:\n    - du$0", "due", &["- note[\"due date\"]"]);
    check_base("filters:\n  - \"!note.$0\"", "due", &["- \"!note['due date']\""]);
    check_base("filters: note.ra$0x", "rat", &["filters: note.rating"]);
    check_base("filters: note[\"d$0\"]", "due", &["filters: note[\"due date\"]"]);
    check_base("filters: file.has$0", "hasT", &["filters: file.hasTag("]);
    check_base("filters: file.has$0(\"a\")", "hasT", &["filters: file.hasTag(\"a\")"]);
    check_base("filters: file.hasTag(\"no$0\")", "", &["filters: file.hasTag(\"novel\")"]);
    check_base(
        "filters: list(a).contains(link('em$0'))",
        "",
        &["filters: list(a).contains(link('emma'))"],
    );
    check_base("filters: status == \"ra$0\"", "", &[]);
}

#[test]
fn the_members_of_the_type_before_the_dot() {
    let date = "formulas:\n  a: 1 + (now() + \"1d\").$0";
    check_base(date, ".for", &["a: 1 + (now() + \"1d\").format("]);
    check_base(date, "lower", &[]);
    check_base("formulas:\n  a: file.name.lower().$0", ".tr", &["a: file.name.lower().trim()"]);
    check_base("summaries:\n  a: values.$0", ".mea", &["a: values.mean()"]);
}

#[test]
fn the_columns_of_a_view() {
    let view = |rest: &str| format!("formulas:\n  per use: 1\nviews:\n  - type: table\n    {rest}");
    check_base(&view("order:\n      - d$0"), "d", &["- due date"]);
    check_base(&view("order:\n    - formula.$0"), "", &["- formula.per use"]);
    check_base(
        &view("sort:\n      - property: file.$0"),
        "as",
        &["- property: file.basename", "- property: file.tasks"],
    );
    check_base(&view("filters: formula.$0"), "", &["filters: formula[\"per use\"]"]);
    check_base(&view("summaries:\n      rating: $0"), "Av", &["rating: Average"]);
    check_base(&view("name: ra$0"), "", &[]);
}

#[test]
fn expressions_in_a_schema() {
    let rule = |rest: &str| format!("types:\n  a:\n    rules:\n      b:\n        {rest}");
    check_settings(SettingsFormat::Schema, &rule("when: 'urg$0'"), &["        when: 'urgent'"]);
    let related = rule("assert: file.related(\"$0\")");
    check_settings(SettingsFormat::Schema, &related, &["        assert: file.related(\"KNOWS\")"]);
    check_settings(SettingsFormat::Schema, &rule("as$0"), &["        assert: "]);
}

#[test]
fn a_template_is_offered_only_by_its_path() {
    let vault = "\n//- Books.md\n//- Templates/Book Template.md\n//- Templates/Books.base";
    check(&format!("//- a.md\n[[boo$0]]{vault}"), &["[[Books]]"]);
    check(&format!("//- a.md\n![[books.b$0]]{vault}"), &["![[Books.base]]"]);
    check(&format!("//- a.md\n[[Templates/boo$0]]{vault}"), &["[[Book Template]]"]);
}

#[test]
fn a_note_without_a_type_gets_the_keys_of_other_notes() {
    check(
        &format!("//- a.md\n---\ntitle: A\ntype: x\nra$0\n---{SHELF}"),
        &["aliases: ", "tags: ", "due date: ", "rating: "],
    );
}
