use expect_test::{Expect, expect};

use super::tests::check;

const TEAM: &str = "
//- wikic.toml
mems.m.schemas = ['team.yaml']
//- team.yaml
name: team
types:
  decision:
    paths: ['decisions/**']
    sections:
      context: { required: true, write_rules: Say what forced a choice. }
      outcome: { heading: What we chose }
  task:
    fields:
      state: { enum: [open, done], default: open, required: true }
      done_on: { type: date, required_when: { state: done }, description: The last day of work. }
      points: { type: integer }
      ticket: { unique: true }
      owner: { relationship: OWNED_BY }
  person: { traits: { named: true } }
  review: {}
relationships:
  OWNED_BY: { from: task, to: person, max: 1, when_to_use: Who answers for it. }
  REVIEWS: { from: review, min: 1, per_edge_description: required }
  NEEDS: { acyclic: true }
  PART_OF: { role: hierarchy }
  LIKE: { computed: similar_text }
//- kim.md
---
type: Person
---";

fn check_team(files: &str, expected: Expect) {
    check(&format!("{TEAM}\n{files}"), expected);
}

#[test]
fn types() {
    check_team(
        "//- a.md\n---\ntype: taks\n---\n## Relationships\n- **OWNED_BY**: [[kim]]",
        expect![[r#"
            error unknown-type at "taks": no schema of `m` has the type `taks`; did you mean `task`?
              guess: "---\ntype: task\n---\n## Relationships\n- **OWNED_BY**: [[kim]]"
        "#]],
    );
    check(
        "//- wikic.toml\nmems.m.require_type = true\n//- a.md\n---\nType: x\n---\n//- b.md\n---\ntype: x\n---",
        expect![[r#"
            error missing-type at "Type": this file has no type, and the mem `m` requires one; the key is `type`, in lower case
        "#]],
    );
}

#[test]
fn a_schema_that_cannot_be_read_makes_no_type_unknown() {
    check(
        "//- wikic.toml\nmems.m.schemas = ['org', 'gone.yaml']\n//- a.md\n---\ntype: task\n---",
        expect![[""]],
    );
}

#[test]
fn sections() {
    check_team(
        "//- decisions/a.md\n# A\r\n\r\n## What we chose\r\nx\r\n",
        expect![[r##"
        error missing-section at "# A": this `decision` has no section `## Context`; Say what forced a choice.
          guess: "# A\r\n\r\n## Context\r\n<!-- To do: Say what forced a choice. -->\r\n\r\n## What we chose\r\nx\r\n"
    "##]],
    );
    check_team(
        "//- decisions/a.md\n## CONTEXT:\nx\n## what we chose\ny",
        expect![[r###"
        error missing-section at "CONTEXT:": the heading `CONTEXT:` should be `Context`: the punctuation differs; write `## Context`
          fix: "## Context\nx\n## what we chose\ny"
        warning unknown-section at "what we chose": the heading `what we chose` should be `What we chose`: the letter case differs; write `## What we chose`
          fix: "## CONTEXT:\nx\n## What we chose\ny"
    "###]],
    );
    check_team(
        "//- decisions/a.md\n# A\n### Context\nx\n## Outcome\ny\n## Notes",
        expect![[r####"
        error missing-section at "### Context": the required section `Context` has a heading of level 3; write `## Context`
          guess: "# A\n## Context\nx\n## Outcome\ny\n## Notes"
        warning unknown-section at "Outcome": the heading `Outcome` should be `What we chose`: that is the section's key; write `## What we chose`
          guess: "# A\n### Context\nx\n## What we chose\ny\n## Notes"
        warning unknown-section at "Notes": the type `decision` has no section `Notes`; use `Context`, `What we chose` or `Relationships`, or make it a `###` under one of them
    "####]],
    );
    check_team(
        "//- decisions/a.md\n## Context\n\n## What we chose\n## what we chose",
        expect![[r###"
            error missing-section at "## Context": the required section `Context` is blank; Say what forced a choice.
            warning duplicate-section at "## what we chose": the section `What we chose` appears more than once; move this text under the first such heading
        "###]],
    );
    check_team(
        "//- a.md\n---\ntype: person\n---\n## Any\n## Any\n//- b.md\n## Context\n## Context",
        expect![[""]],
    );
}

#[test]
fn fields() {
    let task = |keys: &str| format!("//- a.md\n---\ntype: task\n{keys}\n---");
    check_team(
        &task("state: done"),
        expect![[r#"
        error missing-field at "done": this `task` has no `done_on`, which it needs when `state` is `done`; give it a value of type date (`done_on`: The last day of work.)
          guess: "---\ntype: task\nstate: done\ndone_on: \n---"
    "#]],
    );
    check_team(
        &task("state: done\nDone-On: 2026-01-02\nPoints: 1\ntickt: 1"),
        expect![[r#"
        error missing-field at "Done-On": the key `Done-On` should be `done_on`: keys are compared exactly; write `done_on`
          fix: "---\ntype: task\nstate: done\ndone_on: 2026-01-02\nPoints: 1\ntickt: 1\n---"
        warning unknown-field at "Points": the key `Points` should be `points`: keys are compared exactly; write `points`
          fix: "---\ntype: task\nstate: done\nDone-On: 2026-01-02\npoints: 1\ntickt: 1\n---"
        warning unknown-field at "tickt": the type `task` has no field `tickt`; did you mean `ticket`?
          guess: "---\ntype: task\nstate: done\nDone-On: 2026-01-02\nPoints: 1\nticket: 1\n---"
    "#]],
    );
    check_team(
        &task("state: 'Done' # soon\ndone_on: 3/4/2026\npoints: 1 000"),
        expect![[r#"
        error invalid-field at "'Done'": `Done` is not a value of `state`: the letter case differs; write `done`
          fix: "---\ntype: task\nstate: done # soon\ndone_on: 3/4/2026\npoints: 1 000\n---"
        error invalid-field at "3/4/2026": `3/4/2026` is not a date: day and month could be either way round; did you mean `2026-04-03` or `2026-03-04`? (`done_on`: The last day of work.)
          guess: "---\ntype: task\nstate: 'Done' # soon\ndone_on: 2026-04-03\npoints: 1 000\n---"
          guess: "---\ntype: task\nstate: 'Done' # soon\ndone_on: 2026-03-04\npoints: 1 000\n---"
        error invalid-field at "1 000": `1 000` is not a number: it has a comma or separators; write `1000`
          fix: "---\ntype: task\nstate: 'Done' # soon\ndone_on: 3/4/2026\npoints: 1000\n---"
    "#]],
    );
    check_team(
        &task("owner: kim\nstate:\ntags: [a]\nverified: true"),
        expect![[r#"
        error invalid-field at "kim": `kim` is not a link; did you mean `[[kim]]`?
          guess: "---\ntype: task\nowner: \"[[kim]]\"\nstate:\ntags: [a]\nverified: true\n---"
    "#]],
    );
    check_team(
        &task("state: done\ndone_on: a: b"),
        expect![[r#"
        error invalid-frontmatter at ": b": the frontmatter is not valid YAML: mapping values are not allowed in this context; put the value in quotes
          fix: "---\ntype: task\nstate: done\ndone_on: \"a: b\"\n---"
    "#]],
    );
}

#[test]
fn unique_values_are_compared_within_a_type() {
    let files = "//- a.md\n---\ntype: task\nticket: A-1\n---\n//- b.md\n---\ntype: task\nticket: 'A-1'\n---\n//- c.md\n---\nticket: A-1\n---";
    check_team(
        files,
        expect![[r#"
        error duplicate-value at "A-1": `b.md` also has the `ticket` `A-1`; each `ticket` must be unique: change one of them
        error duplicate-value at "'A-1'": `a.md` also has the `ticket` `A-1`; each `ticket` must be unique: change one of them
    "#]],
    );
}

#[test]
fn relationships() {
    let rows = |head: &str, rows: &str| {
        format!("//- a.md\n---\n{head}\n---\n## Relationships\n{rows}\n//- b.md")
    };
    check_team(
        &rows("type: task\nowner: '[[kim]]'", "- **OwnedBy**: [[kim]]\n- **REFERENCES**: [[b]]"),
        expect![[""]],
    );
    check_team(
        &rows("type: task\nowner: '[[kim]]'", "- **OWNED_BY**: [[b]]"),
        expect![[r#"
        error invalid-relationship at "[[b]]": `OWNED_BY` ends at `person`, but `b` has no type; choose another target or relationship (`OWNED_BY`: Who answers for it.)
        error invalid-relationship at "[[b]]": `OWNED_BY` takes at most one target; remove this one, or another (`OWNED_BY`: Who answers for it.)
    "#]],
    );
    check_team(
        &rows("type: person", "- **OWNED_BY**: [[kim]]\n- **NEDS**: [[b]]\n- **LIKE**: [[b]]"),
        expect![[r#"
            error invalid-relationship at "OWNED_BY": `OWNED_BY` starts at `task`, but this file has the type `person`; choose another relationship (`OWNED_BY`: Who answers for it.)
            error invalid-relationship at "NEDS": the schema `team` has no relationship `NEDS`; did you mean `NEEDS`?
              guess: "---\ntype: person\n---\n## Relationships\n- **OWNED_BY**: [[kim]]\n- **NEEDS**: [[b]]\n- **LIKE**: [[b]]"
            error invalid-relationship at "LIKE": `LIKE` cannot be written as a row: it is computed; remove the row
        "#]],
    );
    check_team(
        &rows("type: person", "- **PART_OF**: [[kim]]\n- **PART_OF**: [[b]]"),
        expect![[r#"
            error invalid-relationship at "[[b]]": `PART_OF` takes at most one target; remove this one, or another
        "#]],
    );
    check_team(
        &rows("type: review", ""),
        expect![[r#"
        error invalid-relationship at "review": this `review` needs one target of `REVIEWS`, and has 0; add `- **REVIEWS**: [[target]]` under `## Relationships`
    "#]],
    );
    check_team(
        &rows("type: review", "- **REVIEWS**: [[b]]\n- **REVIEWS**: [[kim]] — in full"),
        expect![[r#"
            error invalid-relationship at "[[b]]": `REVIEWS` needs a description; add ` — ` and a few words after the link
        "#]],
    );
    check_team(
        &rows("type: person", "- needs: [[b]], [[kim]]\n- none yet"),
        expect![[r#"
        warning malformed-relationship at "- needs: [[b]], [[kim]]": this item makes no typed edge: it has several links; write one `- **NAME**: [[target]]` for each
          guess: "---\ntype: person\n---\n## Relationships\n- **NEEDS**: [[b]]\n- **NEEDS**: [[kim]]\n- none yet"
        warning malformed-relationship at "- none yet": this item makes no typed edge: it has no link; write `- **NAME**: [[target]]`, or move the text out of the list
    "#]],
    );
}

#[test]
fn a_plain_note_may_list_relationships_in_prose() {
    check(
        "//- a.md\n## Relationships\n- Sister of [[b]]\n- **Friends**: many\n//- b.md",
        expect![[""]],
    );
}

#[test]
fn only_the_edges_on_a_cycle_are_reported() {
    let needs = |from: &str, to: &[&str]| {
        let rows: String = to.iter().map(|it| format!("- **NEEDS**: [[{it}]]\n")).collect();
        format!("//- {from}.md\n## Relationships\n{rows}")
    };
    let files = [("a", &["b"][..]), ("b", &["c", "kim"]), ("c", &["a"]), ("d", &["a", "d"])];
    check_team(
        &files.map(|(from, to)| needs(from, to)).concat(),
        expect![[r#"
        error relationship-cycle at "[[b]]": `NEEDS` runs in a circle: a → b → c → a; remove or reverse one of these edges
        error relationship-cycle at "[[c]]": `NEEDS` runs in a circle: b → c → a → b; remove or reverse one of these edges
        error relationship-cycle at "[[a]]": `NEEDS` runs in a circle: c → a → b → c; remove or reverse one of these edges
        error relationship-cycle at "[[d]]": `NEEDS` runs in a circle: d → d; remove or reverse one of these edges
    "#]],
    );
}

#[test]
fn an_entity_is_stale_from_its_moment_unless_archived() {
    let note = |name: &str, keys: &str| format!("//- {name}.md\n---\nstale_after: {keys}\n---\n");
    let files = [
        note("past", "2026-07-01T11:59:00Z"),
        note("future", "2026-07-01T11:59:00-02:00"),
        note("archived", "2020-01-01\nwikic: { archived: { by: x } }"),
        note("data", "[]"),
    ];
    check(
        &files.concat(),
        expect![[r#"
        warning stale at "2026-07-01T11:59:00Z": this entity has been due for another look since 2026-07-01T11:59:00Z; check that it still holds, then set a later `stale_after`
    "#]],
    );
}
