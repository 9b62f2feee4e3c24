use expect_test::{Expect, expect};

use crate::fixture::Fixture;
use crate::rules::tests::check;

const DECISIONS: &str = r#"
types:
  decision:
    match: 'file.hasTag("adr")'
    rules:
      active-owner:
        when: 'status == "accepted"'
        assert: 'owner.asFile().properties.status == "active"'
        message: an accepted decision needs an active owner"#;

const PEOPLE: &str = "
//- kim.md
---
status: active
---
//- lee.md
---
status: left
---";

fn workspace(config: &str, schema: &str, notes: &str) -> String {
    format!(
        "//- wikic.toml\nmems.m.schemas = ['s.yaml']\n{config}\n//- s.yaml\nname: s\n{schema}\n{notes}"
    )
}

fn check_rules(schema: &str, notes: &str, expected: Expect) {
    check(&workspace("", schema, notes), expected);
}

fn decision(name: &str, status: &str, owner: &str) -> String {
    format!("\n//- {name}.md\n---\nstatus: {status}\n{owner}\n---\n# {name}\n#adr")
}

#[test]
fn a_finding_sits_on_the_value_at_fault() {
    let notes = [
        decision("sound", "accepted", "owner: '[[kim]]'"),
        decision("draft", "proposed", "owner: '[[lee]]'"),
        decision("left", "accepted", "owner: '[[lee]]'"),
        decision("nobody", "accepted", ""),
    ];
    check_rules(
        DECISIONS,
        &(notes.concat() + PEOPLE),
        expect![[r#"
            error active-owner at "'[[lee]]'": an accepted decision needs an active owner; the schema asks that `owner.asFile().properties.status == "active"`
            error active-owner at "accepted": an accepted decision needs an active owner; the schema asks that `owner.asFile().properties.status == "active"`; this note has no `owner`
        "#]],
    );
}

#[test]
fn severity_and_suppression_are_those_of_any_rule() {
    let faulty = decision("a", "accepted", "owner: '[[lee]]'") + PEOPLE;
    check(
        &workspace("rules.active-owner = 'hint'", DECISIONS, &faulty),
        expect![[r#"
        hint active-owner at "'[[lee]]'": an accepted decision needs an active owner; the schema asks that `owner.asFile().properties.status == "active"`
    "#]],
    );
    check(&workspace("rules.active-owner = 'off'", DECISIONS, &faulty), expect![""]);
    let suppressed = decision("a", "accepted", "# wikic-ignore active-owner\nowner: '[[lee]]'");
    check_rules(DECISIONS, &(suppressed + PEOPLE), expect![""]);
}

#[test]
fn a_note_is_linked_from_a_category() {
    let schema = r#"rules:
  categorised:
    when: file.inFolder("plugins")
    assert: file.backlinks.filter(value.inFolder("categories"))
    message: no category links to this plugin"#;
    let notes =
        "//- categories/tools.md\n[[a]]\n//- plugins/a.md\n# A\n[[b]]\n//- plugins/b.md\n# B";
    check_rules(
        schema,
        notes,
        expect![[r##"
        error categorised at "# B": no category links to this plugin; the schema asks that `file.backlinks.filter(value.inFolder("categories"))`
    "##]],
    );
}

#[test]
fn files_are_named_by_date() {
    let schema = r#"rules:
  dated:
    when: file.inFolder("daily")
    assert: /^\d{4}-\d\d-\d\d$/.matches(file.name)"#;
    check_rules(
        schema,
        "//- daily/2026-01-02.md\n//- daily/monday.md\nRain.\n//- a.md",
        expect![[r#"
        error dated at "Rain.": this note breaks the rule `dated`; the schema asks that `/^\d{4}-\d\d-\d\d$/.matches(file.name)`
    "#]],
    );
}

#[test]
fn tags_come_from_a_list() {
    let schema = r#"rules:
  known-tags:
    assert: '["work", "home"].containsAll(file.tags)'"#;
    check_rules(
        schema,
        "//- a.md\n---\ntags: [Work, hoem]\n---\n#home #wrok\n//- b.md",
        expect![[r#"
            error known-tags at "hoem": this note breaks the rule `known-tags`: `hoem`; the schema asks that `["work", "home"].containsAll(file.tags)`
            error known-tags at "wrok": this note breaks the rule `known-tags`: `wrok`; the schema asks that `["work", "home"].containsAll(file.tags)`
        "#]],
    );
}

#[test]
fn a_rule_that_cannot_be_worked_out_does_not_pass() {
    check_rules(
        "rules:\n  cheap: { assert: '!(price > 5)' }",
        "//- a.md\n---\nprice: [a]\n---",
        expect![[r#"
            error cheap at "[a]": this note breaks the rule `cheap`; the rule cannot be worked out: `>` does not work on a list and a number, at column 3 of `!(price > 5)`; take the list's `.length`, or an item such as `[0]`
        "#]],
    );
}

#[test]
fn listed_links_compare_by_their_target() {
    let schema = "types:
  book:
    paths: ['books/*']
    fields:
      state: { type: link, enum: ['[[Read]]', '[[Unread]]'] }
      rating: { required_when: { state: '[[Read]]' } }";
    let book = |name, state| format!("\n//- books/{name}.md\n---\nstate: '[[{state}]]'\n---");
    let notes = book("a", "states/Read|done") + &book("b", "Finished") + &book("c", "Lost");
    let states = "\n//- states/Read.md\n---\naliases: [Finished]\n---\n//- Unread.md\n//- Lost.md";
    let config = "rules.non-portable-link = 'off'";
    check(
        &workspace(config, schema, &(notes + states)),
        expect![[r#"
        error missing-field at "'[[states/Read|done]]'": this `book` has no `rating`, which it needs when `state` is `[[Read]]`; give it a value of type string
          guess: "---\nstate: '[[states/Read|done]]'\nrating: \n---"
        error missing-field at "'[[Finished]]'": this `book` has no `rating`, which it needs when `state` is `[[Read]]`; give it a value of type string
          guess: "---\nstate: '[[Finished]]'\nrating: \n---"
        error invalid-field at "'[[Lost]]'": `[[Lost]]` is not a value of `state`; use `[[Read]]` or `[[Unread]]`
    "#]],
    );
}

#[test]
fn faults_in_a_schema_have_their_place() {
    let schema = r#"types:
  a:
    match: 'owner.asFile().name == "x"'
    fields: { status: {} }
    rules:
      typo: { when: 'stauts == "x"', assert: 'true' }
rules:
  syntax: { assert: 'a == ''x'' and b' }
  unsteady: { assert: 'file.backlinks[0].mtime > today()' }
  orphan: { assert: 'true' }
  no-assert: { when: 'true' }"#;
    let tagged = "rules:\n  a:\n    assert: !file.hasTag(\"x\")";
    let settings =
        [schema, tagged].map(|it| Fixture::parse(&workspace("", it, "")).settings().unwrap());
    let lines = settings.iter().flat_map(|it| it.schema_findings()).map(|it| {
        let found = &it.diagnostic;
        format!("{:?}: {}; {}\n", &it.text[found.span], found.message, found.help)
    });
    expect![[r#"
        "asFile": `match` cannot use `asFile`; it sees only the note's own path, properties, tags and links; a rule can see more
        "stauts": the type `a` has no field `stauts`; did you mean `status`?
        "and": expected an operator, found `and`; write `&&`
        "mtime": a schema cannot use `mtime`; CI and every checkout must get one verdict: use what the notes say
        "orphan": wikic has its own meaning for `orphan`; choose another name
        "no-assert": the rule `no-assert` has no `assert`; say what must hold, in single quotes: `assert: 'owner != null'`
        "!file.hasTag(\"x\")": YAML reads a leading `!` as a tag, and drops it; put the expression in single quotes
    "#]]
    .assert_eq(&String::from_iter(lines));
}

#[test]
fn a_misspelt_house_rule_in_the_config_is_a_fault() {
    let fixture = Fixture::parse(&workspace("rules.active-onwer = 'off'", DECISIONS, ""));
    let settings = fixture.settings().unwrap();
    assert_eq!(settings.schema_findings()[0].diagnostic.help, "did you mean `active-owner`?");
}

#[test]
fn a_mistyped_condition_is_a_finding_at_its_place() {
    let schema = r#"types:
  a: { match: 'knd == "adr"' }
  b: { match: 'size.lower() == "a"' }
  decision: { match: 'kind == "adr"' }
relationships: { OWNED_BY: {} }
rules:
  property: { when: 'stauts == "accepted"', assert: 'true' }
  value: { when: 'status == "acepted"', assert: 'true' }
  quotes: { when: 'status == accepted', assert: 'true' }
  hyphen: { when: 'review-date < today()', assert: 'true' }
  folder: { when: 'file.inFolder("plugin")', assert: 'true' }
  type: { when: 'file.type == "decison"', assert: 'true' }
  edge: { assert: 'file.related("OWND_BY").isEmpty()' }
  tag: { when: 'file.hasTag("wrok")', assert: 'true' }
  task: { assert: '!task.done' }
  link: { assert: 'file("budgte").properties.size' }
  to-come: { when: 'retired && file.inFolder("attic") && status == "void"', assert: 'file.related("OWNED_BY")' }"#;
    let note = "//- plugins/budget.md\n---\nkind: adr\nsize: 1\nstatus: accepted\nreview-date: 2026-01-01\n---\n#work";
    let project = Fixture::parse(&workspace("", schema, note)).project();
    let lines = project.snapshot().unmatched_settings(&[]).into_iter().map(|it| {
        let found = &it.diagnostic;
        format!("{}: {}; {}\n", &it.text[found.span], found.message, found.help)
    });
    expect![[r#"
        knd: no note has a property `knd`; did you mean `kind`?
        lower: this `match` holds for no note: in `plugins/budget.md`, a number has no function `lower`; that is for a string
        stauts: no note has a property `stauts`; did you mean `status`?
        "acepted": no note has `acepted` as its `status`; did you mean `accepted`?
        accepted: no note has a property `accepted`; if it is text, put it in quotes: `"accepted"`
        review-date: `review-date` is read as a subtraction; for the property, write `note["review-date"]`
        "plugin": no file is in a folder `plugin`; did you mean `plugins`?
        "decison": no note has the type `decison`; did you mean `decision`?
        "OWND_BY": no note has a relationship `OWND_BY`; did you mean `OWNED_BY`?
        "wrok": no note has a tag `wrok`; did you mean `work`?
        task: no note has a property `task`; `task` is for a query from `tasks`; a note has `file.tasks`
        "budgte": no file is named `budgte`, and no note links to it; did you mean `budget`?
    "#]].assert_eq(&String::from_iter(lines));
}

#[test]
fn this_is_the_note_that_is_judged() {
    let schema = "rules:\n  a: { assert: 'this.status == this.file.name && this.note.status' }";
    let note = |name| format!("//- {name}.md\n---\nstatus: open\n---\n");
    check_rules(
        schema,
        &["open", "shut"].map(note).concat(),
        expect![[r##"
        error a at "open": this note breaks the rule `a`; the schema asks that `this.status == this.file.name`
    "##]],
    );
}
