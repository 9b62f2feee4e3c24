use expect_test::{Expect, expect, expect_file};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::syntax::{Node, parse_json};
use crate::text::{ColumnUnit, LineIndex};

const MORTGAGE: &str = include_str!("../../../example-workspace/schemas/mortgage.yaml");

fn load(references: &[&str], files: &[(&str, &str)]) -> (SchemaSet, Vec<SchemaFault>) {
    load_schemas(references, &mut |path| {
        let found = files.iter().find(|(name, _)| *name == path);
        found.map(|(_, text)| (*text).to_owned()).ok_or_else(|| "no such file".to_owned())
    })
}

fn valid(references: &[&str], files: &[(&str, &str)]) -> SchemaSet {
    let (set, faults) = load(references, files);
    assert_eq!(faults, []);
    set
}

fn check_faults(references: &[&str], files: &[(&str, &str)], expected: Expect) {
    let render = |fault: SchemaFault| {
        let place = match fault.place {
            FaultPlace::Reference(index) => format!("reference {index}"),
            FaultPlace::File(Location { file, span }) => {
                let line =
                    LineIndex::new(&file.text).position(span.start(), ColumnUnit::Scalar).line;
                format!("{}:{} «{}»", file.path, line + 1, &file.text[span.range()])
            }
        };
        format!("{place}: {}\n  {}\n", fault.message, fault.help)
    };
    expected.assert_eq(&load(references, files).1.into_iter().map(render).collect::<String>());
}

fn node_of(value: &Value) -> Node {
    parse_json(&value.to_string()).unwrap().unwrap()
}

fn check_values(field: &str, values: Value, expected: Expect) {
    let text = format!("name: t\ntypes: {{ t: {{ fields: {{ f: {field} }} }} }}");
    let set = valid(&["t.yaml"], &[("t.yaml", &text)]);
    let field = set.entity_type("t").unwrap().field("f").unwrap();
    let mut actual = String::new();
    for value in values.as_array().unwrap() {
        let node = node_of(value);
        let faults = check_value(field, &node, &|_, _| None);
        if faults.is_empty() {
            actual += &format!("{value} ok\n");
        }
        for (_, fault) in faults {
            let certain = if fault.correction.is_some() { " (fix)" } else { "" };
            actual += &format!("{}; {}{certain}\n", fault.message, fault.help);
        }
    }
    expected.assert_eq(&actual);
}

#[test]
fn the_built_in_schemas_load_alone_and_together() {
    let size = |reference| {
        let set = valid(&[reference], &[("m.yaml", MORTGAGE)]);
        (set.types().count(), set.relationships(None).filter(|it| !it.is_references()).count())
    };
    assert_eq!(size("default@1.0.0"), (10, 36));
    assert_eq!(size("org"), (8, 6));
    assert_eq!(size("memory@1.0.0"), (6, 11));
    assert_eq!(size("dev@1.0.0"), (7, 48));
    assert_eq!(size("m.yaml"), (17, 60));
    assert_eq!(valid(&["default", "org", "memory", "dev"], &[]).types().count(), 31);
    assert_eq!(valid(&["default@1.3.0"], &[]).schemas()[0].reference, "default@1.3.0");
}

#[test]
fn an_edge_obeys_the_schema_of_its_source() {
    let set = valid(&["memory", "dev"], &[]);
    let role = |source| set.relationship(source, "Contradicts").unwrap().role;
    assert_eq!(role(Some("note")), Some(Role::Contradicts));
    assert_eq!(role(Some("CodePattern")), Some(Role::Supersedes));
    assert!(set.relationship(Some("note"), "FIXES").is_none());
    assert!(set.relationship(None, "FIXES").is_some());
    assert!(!set.relationship(Some("fix"), REFERENCES).unwrap().is_authorable());
    let checkpoint = set.entity_type("checkpoint").unwrap();
    assert_eq!(checkpoint.traits.max_age, parse_duration("2 weeks"));
    assert_eq!(checkpoint.section("open questions").unwrap().heading, "Open Questions");
}

#[test]
fn a_schema_may_be_listed_beside_one_that_extends_it() {
    let set = valid(&["dev", "schemas/m.yaml"], &[("schemas/m.yaml", MORTGAGE)]);
    assert_eq!(set.schema_of("fix").unwrap().reference, "mortgage@1.0.0");
    assert_eq!(set.type_of(None, "applicants/a/b.md").unwrap().name, "applicant");
    assert_eq!(set.type_of(Some("officer"), "applicants/b.md").unwrap().name, "officer");
    assert!(set.type_of(None, "b.md").is_none());
    let Location { file, span } = &set.relationship(None, "GOVERNS").unwrap().location;
    assert_eq!((&*file.path, &file.text[span.range()]), ("schemas/m.yaml", "GOVERNS"));
}

#[test]
fn the_fingerprint_follows_the_text_but_not_its_line_endings() {
    let fingerprint = |text: &str| valid(&["m.yaml"], &[("m.yaml", text)]).fingerprint().to_owned();
    assert_eq!(fingerprint(MORTGAGE), fingerprint(&MORTGAGE.replace('\n', "\r\n")));
    assert_ne!(fingerprint(MORTGAGE), fingerprint(&MORTGAGE.replace("max: 4", "max: 5")));
}

#[test]
fn defaults_and_enum_values_keep_their_spelling() {
    let text = "name: t\ntypes:\n  bare:\n  t:\n    sections:\n    traits:\n    fields:\n      v: { enum: [1.10, no, 007], default: 1.10 }\n";
    let set = valid(&["t.yaml"], &[("t.yaml", text)]);
    let field = set.entity_type("t").unwrap().field("v").unwrap();
    assert_eq!(field.allowed, ["1.10", "no", "007"]);
    assert_eq!(field.default, ["1.10"]);
}

#[test]
fn reports_every_fault_of_a_file() {
    let text = r#"name: é-team
relationship_mode: strcit
types:
  decision:
    named: true
    paths: ["a/[", decisions]
    sections:
      context: { requierd: true, search_weight: -1 }
      other: { heading: context }
      relationships: {}
    fields:
      type: {}
      status: { enum: [open, done], default: Open, required: yes }
      due: { type: date, min: soon, required_when: { status: closed } }
      size: { type: integer, min: 5, max: 1, required_when: { state: open } }
      ticket: { pattern: "(a" }
      tags: { type: list }
      owner: { relationship: OWNS }
      boss: { relationship: LED_BY }
    traits: { max_age: 3 months, max_depth: 2 }
  Decision: {}
  person: {}
relationships:
  LED_BY: { from: [person], to: [persn], role: parent }
  TWIN: { from: person, computed: equal_values, compare: [email] }
"#;
    check_faults(
        &["t.yaml"],
        &[("t.yaml", text)],
        expect![[r#"
            t.yaml:2 «strcit»: `strcit` is not valid here
              did you mean `strict`?
            t.yaml:5 «named»: unknown key `named` in a type
              this is a trait: put it under `traits:`
            t.yaml:6 «"a/["»: `a/[` is not a valid glob: unclosed character class; missing ']'
              write a pattern such as `decisions/**`
            t.yaml:6 «decisions»: `decisions` cannot match a Markdown file
              write `decisions/**` for the files in that folder
            t.yaml:8 «requierd»: unknown key `requierd` in a section
              did you mean `required`?
            t.yaml:8 «-1»: `-1` is not valid here
              write a number from 0 to 1000000, such as `1.5`
            t.yaml:9 «context»: two sections have the heading `context`
              give each section its own heading
            t.yaml:10 «relationships»: the heading `Relationships` is reserved
              that section holds the typed links of every entity: choose another heading
            t.yaml:12 «type»: the key `type` is reserved
              choose another name, such as `kind`
            t.yaml:13 «Open»: invalid default: `Open` is not a value of `status`: the letter case differs
              write `open`
            t.yaml:13 «yes»: `yes` is not valid here
              write `true` or `false`
            t.yaml:14 «soon»: `soon` is no bound for a date field
              write a date: `2026-03-14`
            t.yaml:14 «closed»: invalid condition: `closed` is not a value of `status`
              use `open` or `done`
            t.yaml:15 «1»: `max` is less than `min`
              no value can satisfy both
            t.yaml:15 «state»: no field named `state` is declared here
              use `status`, `due`, `size`, `ticket`, `tags`, `owner` or `boss`
            t.yaml:16 «"(a"»: invalid pattern: unclosed group
              the syntax is that of Rust's regex crate: no look-around or backreferences
            t.yaml:17 «list»: `list` is not a type
              give the type of one item, and add `list: true`
            t.yaml:18 «OWNS»: no relationship is named `OWNS`
              declare it under `relationships:`
            t.yaml:19 «LED_BY»: `LED_BY` starts at `person`, not at `decision`
              add `decision` to its `from`
            t.yaml:20 «3 months»: `3 months` is not valid here
              write hours, days or weeks, such as `14 days`
            t.yaml:20 «2»: `max_depth` has no effect here
              add `named: true`
            t.yaml:21 «Decision»: the type `decision` is declared twice
              names that differ only in case or separators are one name
            t.yaml:24 «persn»: no type is named `persn`
              did you mean `person`?
            t.yaml:24 «parent»: `parent` is not valid here
              use `hierarchy`, `supersedes`, `contradicts`, `supports`, `distinct` or `resolves`
            t.yaml:25 «email»: `person` has no field `email`
              use `title`
        "#]],
    );
}

#[test]
fn reports_files_that_cannot_be_used() {
    let files = [
        ("syntax.yaml", "name: é\ntypes: [a\nb: 1"),
        ("shape.yaml", "name: a\ntypes:\n  - concept\n"),
        ("rule.yaml", "name: a\nwrite_rules:\n  - Note: be brief\n"),
        ("twice.yaml", "name: a\nname: b\n"),
        ("empty.yaml", ""),
        ("tab.yaml", "name: a\ntypes:\n\tb: {}"),
        ("pasted.yaml", "name:\u{a0}a\ntypes: {}"),
        ("newer.yaml", "format: 2\nname: a\nshiny: true"),
        ("s/a.yaml", "name: a\nextends: [b.yaml, ../../x.yaml]"),
        ("s/b.yaml", "name: b\nextends: [./a.yaml, org]\ntypes: { Person: {} }"),
    ];
    let mut references = vec!["defualt", "default@2.0.0", "team", "gone.yaml", "/x.yaml"];
    references.extend(files.iter().map(|(path, _)| *path));
    check_faults(
        &references,
        &files,
        expect![[r#"
            reference 0: no built-in schema is named `defualt`
              did you mean `default`?
            reference 1: this version of wikic does not have the schema `default@2.0.0`
              it has `1.0.0`, `1.1.0`, `1.2.0` or `1.3.0` of that schema
            reference 2: no built-in schema is named `team`
              use `default@1.0.0`, `org@1.0.0`, `memory@1.0.0` or `dev@1.0.0`, or the path of a `.yaml` file
            reference 3: cannot read the schema `gone.yaml`: no such file
              the path starts at the folder of wikic.toml
            reference 4: the schema `/x.yaml` is outside the workspace
              keep schema files in the workspace, and name them by a relative path
            empty.yaml:1 «»: the schema has no `name`
              start the file with a line such as `name: team`, then declare its `types:`
            newer.yaml:1 «2»: this schema has format 2, and this wikic reads 1
              upgrade wikic
            pasted.yaml:1 «»: expected a mapping of `key: value` pairs
              line 1 holds a non-breaking space: type an ordinary one
            rule.yaml:3 «Note: be brief»: expected a single value; put text that holds `: ` or starts with `[` in quotes
              nothing in this schema applies until the file can be read
            s/a.yaml:2 «../../x.yaml»: the schema `../../x.yaml` is outside the workspace
              keep schema files in the workspace, and name them by a relative path
            s/b.yaml:2 «./a.yaml»: `s/a.yaml` extends itself through this line
              move what the schemas share into a third one that both extend
            s/b.yaml:3 «Person»: the type `person` is also declared by `org@1.0.0`
              a type name means one thing in a mem: rename this one
            shape.yaml:2 «types:»: expected a mapping of `key: value` pairs
              nothing in this schema applies until the file can be read
            syntax.yaml:2 «types: [a»: expected a mapping of `key: value` pairs
              nothing in this schema applies until the file can be read
            tab.yaml:3 «b: {}»: tabs disallowed within this context (block indentation)
              line 3 is indented with a tab: use spaces
            twice.yaml:2 «name: b»: the key `name` is given twice
              nothing in this schema applies until the file can be read
        "#]],
    );
    assert!(!load(&["default", "syntax.yaml"], &files).0.is_exhaustive());
}

#[test]
fn dates_are_mended_only_where_the_meaning_is_certain() {
    let dates = json!([
        "2026-03-14",
        "2026/3/4",
        "14.03.2026",
        "03/14/2026",
        "03/04/2026",
        "4.4.2026",
        "March 4th, 2026",
        "Wed, 4 Mar 2026",
        "20260304",
        "2026-02-30",
        "3/4/26",
        "2026-03-14T10:00",
        "soon",
        "1999-12-31",
        "31.12.1999"
    ]);
    check_values(
        "{ type: date, min: 2000-01-01 }",
        dates,
        expect![[r#"
        "2026-03-14" ok
        `2026/3/4` is not a date in ISO 8601 form; write `2026-03-04` (fix)
        `14.03.2026` is not a date in ISO 8601 form; write `2026-03-14` (fix)
        `03/14/2026` is not a date in ISO 8601 form; write `2026-03-14` (fix)
        `03/04/2026` is not a date: day and month could be either way round; did you mean `2026-04-03` or `2026-03-04`?
        `4.4.2026` is not a date in ISO 8601 form; write `2026-04-04` (fix)
        `March 4th, 2026` is not a date in ISO 8601 form; write `2026-03-04` (fix)
        `Wed, 4 Mar 2026` is not a date in ISO 8601 form; write `2026-03-04` (fix)
        `20260304` is not a date in ISO 8601 form; write `2026-03-04` (fix)
        `2026-02-30` is not a date: the calendar has no such day; write it like `2026-03-14`
        `3/4/26` is not a date; write it like `2026-03-14`
        `2026-03-14T10:00` is not a date: it has a time of day; did you mean `2026-03-14`?
        `soon` is not a date; write it like `2026-03-14`
        `1999-12-31` is too early for `f`; `f` takes no date before 2000-01-01
        `31.12.1999` is not a date in ISO 8601 form; `1999-12-31` is too early for `f`
    "#]],
    );
    let moments = json!([
        "2026-03-14T09:30:00Z",
        "2026-03-14 09:30",
        "2026-03-14",
        "14 March 2026 at 9:30 pm",
        "2026-03-14 9:30 UTC",
        "1/2/2026 10:00",
        "2026-03-14T25:00"
    ]);
    check_values(
        "{ type: datetime }",
        moments,
        expect![[r#"
        "2026-03-14T09:30:00Z" ok
        "2026-03-14 09:30" ok
        "2026-03-14" ok
        `14 March 2026 at 9:30 pm` is not a date and time in ISO 8601 form; write `2026-03-14T21:30` (fix)
        `2026-03-14 9:30 UTC` is not a date and time in ISO 8601 form; write `2026-03-14T09:30Z` (fix)
        `1/2/2026 10:00` is not a date and time: day and month could be either way round; did you mean `2026-02-01T10:00` or `2026-01-02T10:00`?
        `2026-03-14T25:00` is not a date and time; write it like `2026-03-14T09:30:00Z`
    "#]],
    );
}

#[test]
fn other_values_as_people_type_them() {
    let statuses = json!(["in_review", "In_Review", "In review", "in_reviw", "C++", ["C"], null]);
    check_values(
        "{ enum: [in_review, C] }",
        statuses,
        expect![[r#"
        "in_review" ok
        `In_Review` is not a value of `f`: the letter case differs; write `in_review` (fix)
        `In review` is not a value of `f`: its words are joined differently; write `in_review` (fix)
        `in_reviw` is not a value of `f`; did you mean `in_review`?
        `C++` is not a value of `f`; use `in_review` or `C`
        `f` must be one string, but this is a list; write a single value, in quotes if it holds brackets or `: `
        null ok
    "#]],
    );
    let numbers = json!([1.5, "1,5", "1,500", "1.234,5", "12 000", "12 kg", "NaN", -1]);
    check_values(
        "{ type: number, min: 0 }",
        numbers,
        expect![[r#"
        1.5 ok
        `1,5` is not a number: it has a comma or separators; write `1.5` (fix)
        `1,500` is not a number: the comma can be read in two ways; did you mean `1500` or `1.500`?
        `1.234,5` is not a number: it has a comma or separators; write `1234.5` (fix)
        `12 000` is not a number: it has a comma or separators; write `12000` (fix)
        `12 kg` is not a number; write digits with an optional `.`, and no unit
        `NaN` is not a number; write digits with an optional `.`, and no unit
        `-1` is too small for `f`; `f` takes at least 0
    "#]],
    );
    check_values(
        "{ type: integer }",
        json!(["007", "2.0", "2.000", 2.5]),
        expect![[r#"
        "007" ok
        `2.0` is not a whole number; write `2` (fix)
        `2.000` is not a whole number; did you mean `2` or `2000`?
        `2.5` is not a whole number; write digits only
    "#]],
    );
    check_values(
        "{ type: boolean }",
        json!([true, "Yes", "maybe"]),
        expect![[r#"
        true ok
        `Yes` is not `true` or `false`; write `true` (fix)
        `maybe` is not `true` or `false`; write `true` or `false`
    "#]],
    );
    let urls =
        json!(["mailto:a@example.com", "example.com/a", "<https://example.com>", "https:/x"]);
    check_values(
        "{ type: url }",
        urls,
        expect![[r#"
        "mailto:a@example.com" ok
        `example.com/a` is not a URL: it has no scheme; did you mean `https://example.com/a`?
        `<https://example.com>` is not a URL: it is in brackets; write `https://example.com` (fix)
        `https:/x` is not a URL; write a full address, such as `https://example.com/page`
    "#]],
    );
    let links = json!(["[[a]]", ["[b](b.md)", "kim"], "[[a]], [[b]]", ["[[a]]", "[[b]]", "[[c]]"]]);
    check_values(
        "{ type: link, list: true, max: 2 }",
        links,
        expect![[r#"
        "[[a]]" ok
        `kim` is not a link; did you mean `[[kim]]`?
        `[[a]], [[b]]` is not a link; write one link to an entity, such as `"[[name]]"`
        this list has too many items for `f`; `f` takes at most 2
    "#]],
    );
    check_values(
        "{ pattern: 'A-[0-9]+', max: 4 }",
        json!(["A-1", "xA-1", "A-123"]),
        expect![[r#"
        "A-1" ok
        `xA-1` does not match the pattern of `f`; the whole value must match `A-[0-9]+`
        `A-123` is too long for `f`; `f` takes at most 4 characters
    "#]],
    );
    let objects = json!([{ "key": "a" }, { "kye": "a" }, "a"]);
    check_values(
        "{ fields: { key: { required: true } } }",
        objects,
        expect![[r#"
        {"key":"a"} ok
        `f` has no key `kye`; did you mean `key`?
        `f` needs the key `key`; it holds a string
        `f` must be one object, but this is a single value; write `key: value` pairs
    "#]],
    );
}

#[test]
fn a_field_is_missing_when_its_condition_holds() {
    let set = valid(&["m.yaml"], &[("m.yaml", MORTGAGE)]);
    let fields = &set.entity_type("loan_application").unwrap().fields;
    let missing = |values: Value| -> Vec<&str> {
        let values = node_of(&values);
        missing_fields(fields, |key| values.get(key), &|_, _| None)
            .iter()
            .map(|it| it.name.as_str())
            .collect()
    };
    assert_eq!(missing(json!({ "amount": 1, "applicants": [null] })), ["reference", "applicants"]);
    let approved =
        json!({ "reference": "x", "amount": 1, "applicants": "a", "status": "approved" });
    assert_eq!(missing(approved), ["decided"]);
}

#[test]
fn the_published_json_schemas_are_current() {
    let text = |schema: Value| serde_json::to_string_pretty(&schema).unwrap() + "\n";
    expect_file!["../../../json-schemas/schema-file.json"]
        .assert_eq(&text(schema_file_json_schema()));
    expect_file!["../../../json-schemas/wikic-toml.json"]
        .assert_eq(&text(crate::config::config_json_schema()));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_schema_gives_faults_inside_its_text(
        at in 0..MORTGAGE.len(),
        removed in 0..40usize,
        inserted in "[é:\\[\\]{}&*\"'#\\n -]{0,4}",
    ) {
        let rest = MORTGAGE.get(at + removed..).unwrap_or("");
        let text = format!("{}{inserted}{rest}", &MORTGAGE[..at]);
        for fault in load(&["m.yaml"], &[("m.yaml", &text)]).1 {
            let FaultPlace::File(location) = fault.place else { panic!("{fault:?}") };
            prop_assert!(text.get(location.span.range()).is_some());
        }
    }

    #[test]
    fn day_and_month_are_never_guessed(first in 1..=12u8, second in 1..=12u8, mark in "[./ -]") {
        let set = valid(&["default"], &[]);
        let field = set.entity_type("assertion").unwrap().field("last_verified").unwrap();
        let fault = check_scalar(field, &format!("{first}{mark}{second}{mark}2026")).unwrap_err();
        prop_assert_eq!(fault.correction.is_some(), first == second);
    }
}
