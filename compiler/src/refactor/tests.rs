use serde_json::json;

use super::*;
use crate::fixture::Fixture;

fn rename(kind: NameKind, old: &str, new: &str) -> Refactoring {
    Refactoring::Rename { kind, old: old.into(), new: new.into() }
}

/// The fixture after the refactoring. `only` is the path of the one selected note.
fn outcome(source: &str, what: &Refactoring, only: Option<&str>) -> Result<String, RefactorError> {
    let fixture = Fixture::parse(source);
    let project = fixture.project();
    let snapshot = project.snapshot();
    let selected = only.map(|path| snapshot.file(path).into_iter().collect());
    let reach = Reach {
        known: snapshot.documents().collect(),
        selected,
        changes_bases: true,
        changes_settings: true,
    };
    let plan = plan(&snapshot, what, &reach)?;
    let files =
        plan.files.iter().chain(&plan.referrers).map(|(file, text)| (snapshot.path(*file), text));
    let changed = BTreeMap::from_iter(files.chain(plan.settings.iter().map(|it| (&it.0, &it.2))));
    let file = |(path, _): &(Arc<str>, _)| {
        format!("//- {path}\n{}", changed.get(path).map_or(fixture.text(path).unwrap(), |it| it))
    };
    Ok(Vec::from_iter(fixture.files.iter().map(file)).join("\n"))
}

/// `«old→new»` marks each place that changes.
#[track_caller]
fn check_in(marked: &str, what: Refactoring, only: Option<&str>) {
    let marks = syntax::pattern("(?s)«(.*?)→(.*?)»");
    let [before, after] = ["${1}", "${2}"].map(|side| marks.replace_all(marked, side));
    assert_eq!(outcome(&before, &what, only).unwrap(), after);
}

#[track_caller]
fn check(marked: &str, what: Refactoring) {
    check_in(marked, what, None);
}

const SCHEMA: &str = "//- wikic.toml\nmems.m.schemas = ['s.yaml']\n//- s.yaml\nname: s\n";

#[test]
fn a_tag_changes_in_notes_bases_and_matches_but_not_in_code() {
    let files = r##"types:
  book: { match: 'file.hasTag("«todo→later»")' }
//- a.md
---
tags:
  - «todo→later»/soon # why«
  - todo→»
  - later
---
#«todo→later» `#todo` #todos
//- b.base
filters:
  and:
    - file.tags.contains("#«todo→later»")
    - "!file.hasTag(\"x\", \"«Todo→later»\")"
    - note.other == "todo""##;
    check(&format!("{SCHEMA}{files}"), rename(NameKind::Tag, "#todo", "later"));
}

#[test]
fn a_field_keeps_its_place_and_is_followed_everywhere() {
    let files = r#"types:
  task:
    fields:
      «due→due date»: { type: date }
      why: { required_when: { «due→due date»: 2026-01-01 } }
    rules:
      soon: { assert: '«due→note["due date"]» != null' }
//- a.md
---
type: task
«due→due date»: 2026-01-01 # soon
z: due
---
```base
filters: file.hasProperty("«due→due date»") && this«.due→["due date"]» > 1
```
//- template.md
---
«due→due date»: {{date}}
---
//- b.base
properties:
  note.«due→due date»:
    displayName: due
views:
  - type: table
    name: due
    order: [file.name, «due→due date»]
    sort:
      - property: «due→due date»
        direction: ASC"#;
    check(&format!("{SCHEMA}{files}"), rename(NameKind::Field, "due", "due date"));
}

#[test]
fn a_value_changes_only_in_its_field() {
    let files = r#"types:
  task:
    fields:
      status: { enum: [«open→todo», done], default: «open→todo» }
      door: {}
//- a.md
---
type: task
status: '«open→todo»'
door: open
---
//- b.base
filters: status == "«open→todo»" && door == "open" && ["«open→todo»"].contains(status)"#;
    let source = format!("{SCHEMA}{files}");
    check(&source, rename(NameKind::Value(Some("status".into())), "open", "todo"));
    let unsure =
        outcome("//- a.md\n---\na: x\nb: [x]\n---", &rename(NameKind::Value(None), "x", "y"), None);
    assert!(matches!(unsure, Err(RefactorError::Argument("field", _))));
    check(
        "//- a.md\n---\nin:\n  - \"[[«A→B»]]\"\n---\n//- b.base\nfilters: list(note.in).contains(link(\"«A→B»\"))",
        rename(NameKind::Value(None), "[[A]]", "[[B]]"),
    );
}

#[test]
fn a_type_takes_its_policy_and_its_relationships_along() {
    check(
        "//- wikic.toml
mems.m.schemas = ['s.yaml']
review.policy = [{ type = \"«task→job»\", mode = 'hold' }]
//- s.yaml
name: s
types:
  «task→job»: {}
relationships:
  NEEDS: { from: [«task→job»], to: «task→job» }
//- a.md
---
type: «Task→job»
---
//- b.base
filters: file.type == '«task→job»'",
        rename(NameKind::Type, "task", "job"),
    );
}

#[test]
fn a_heading_takes_its_links_and_its_declaration_along() {
    let files = "types:
  task:
    sections:
      «notes→to_do»: { «→heading: To do, »required: true }
//- a.md
---
type: task
---
# Notes
## «Notes→To do»
```
## Notes
```
//- b.md
«Notes→To do»
---
//- c.md
[[b#«Notes→To do»]] [it](b.md#«notes→to-do»)";
    check(&format!("{SCHEMA}{files}"), rename(NameKind::Heading, "## Notes", "To do"));
}

#[test]
fn a_relationship_changes_in_rows_fields_and_expressions() {
    let files = "types:
  task:
    fields: { up: { relationship: «NEEDS→DEPENDS_ON» } }
relationships:
  «NEEDS→DEPENDS_ON»: {}
//- a.md
## Relationships
- **«needs→DEPENDS_ON»**: [[a]] — NEEDS
//- b.base
filters: file.related(\"«NEEDS→DEPENDS_ON»\").length > 0";
    check(&format!("{SCHEMA}{files}"), rename(NameKind::Relationship, "needs", "depends on"));
}

#[test]
fn what_other_notes_still_need_stays() {
    let files = "types:
  task: { fields: { «due→end»: {} } }
  bill: { fields: { due: {} } }
//- a.md
---
type: task
«due→end»: 1
---
//- b.md
---
type: bill
due: 1
---
//- c.base
filters: due > 0";
    check_in(&format!("{SCHEMA}{files}"), rename(NameKind::Field, "due", "end"), Some("a.md"));
}

#[test]
fn a_field_that_is_unset_everywhere_is_no_longer_declared() {
    let files = "types:
  task:
    fields:«
      due:
        required: true→»
      why: {}
  bill: { fields: { «due: {}, →»why: {} } }
//- a.md
---
type: task«
due: 1→»
---
";
    check(&format!("{SCHEMA}{files}"), Refactoring::Unset { field: "due".into() });
}

#[test]
fn two_different_values_are_never_merged() {
    let both = outcome("//- a.md\n---\na: 1\nb: 2\n---", &rename(NameKind::Field, "a", "b"), None);
    assert!(matches!(both, Err(RefactorError::File(path, _)) if &*path == "a.md"));
    check("//- a.md\n---\n«a→b»: 1«\nb:→»\n---\n", rename(NameKind::Field, "a", "b"));
}

#[test]
fn a_typed_value_loses_nothing() {
    let typed =
        ["7", "007", "[a, 1]", "[[Kim]]", "a: b", "a #b", "'7'", "x\nverified: y"].map(typed_value);
    assert_eq!(
        json!(typed),
        json!([7, "007", ["a", 1], "[[Kim]]", "a: b", "a #b", "7", "x\nverified: y"])
    );
}
