use expect_test::expect;

use super::*;

pub(super) const BOOKS: &str = "
//- books/Dune.md
---
genre: '[[Science fiction]]'
rating: 9
read: 2026-02-01
own: true
tags: [long]
---
//- books/Emma.md
---
genre: ['[[Romance]]']
rating: 6
read: 2026-01-10
own: false
tags: [Long, old]
---
//- books/Solaris.md
---
genre: '[[genres/Science fiction|SF]]'
rating: 7
---
//- books/Ulysses.md
---
rating:
---
//- books/hidden.md
---
genre: '[[Romance]]'
rating: 10
ratng: 1
tags: [long, secret]
---
//- genres/Science fiction.md
//- cover.png";

const PLANS: &str = "
//- wikic.toml
mems.m.schemas = ['s.yaml']
//- s.yaml
name: s
types:
  part:
    paths: ['*']
    fields:
      needs: { relationship: NEEDS }
      code: { type: string }
      count: { type: integer, default: 1 }
relationships:
  NEEDS: {}
//- app.md
---
needs: '[[api]]'
code: 10
---
# App
It is slow. See the
[[db]] first. Then [[nowhere]].
## Soon
- [ ] profile it
  - [x] buy a clock
%%
- [ ] not this
%%
```
- [ ] nor this
```
//- api.md
---
count: '3'
---
## Relationships
- **NEEDS**: [[db]]
//- db.md
## Relationships
- **NEEDS**: [[api]]
//- cli.md
## Relationships
- **NEEDS**: [[hidden]]
//- hidden.md
- [ ] secret
## Relationships
- **NEEDS**: [[db]]";

#[test]
fn rows_are_filtered_and_sorted_with_empty_values_last() {
    check(
        BOOKS,
        "where rating > 6\nsort rating desc",
        expect![[r#"
        books/Dune.md | Dune | 9
        books/Solaris.md | Solaris | 7
    "#]],
    );
    check(
        BOOKS,
        "where file.inFolder('books')\nselect file.name\nsort rating desc",
        expect![[r#"
        Dune
        Solaris
        Emma
        Ulysses
    "#]],
    );
    check(
        BOOKS,
        "from files\nwhere file.ext != 'md'",
        expect![[r#"
        cover.png
    "#]],
    );
}

#[test]
fn links_to_one_file_make_one_group() {
    let question =
        "where file.inFolder('books')\nselect file.name\ngroup genre\nsummary rating Sum";
    check(
        BOOKS,
        question,
        expect![[r#"
        Emma
        Dune
        Solaris
        Ulysses
        group [[Romance]]: 1, rating Sum = 6
        group [[Science fiction]]: 2, rating Sum = 16
        group : 1, rating Sum = 0
        all: 4, rating Sum = 22
    "#]],
    );
}

#[test]
fn summaries() {
    let of = |value: &str, names: &[&str]| {
        String::from_iter(names.iter().map(|name| format!("\nsummary {value} {name}")))
    };
    let books = "where file.inFolder('books')\nselect file.name".to_owned();
    let numbers = ["Average", "Min", "Max", "Sum", "Range", "Median", "Stddev", "Empty", "Filled"];
    let others =
        [of("read", &["Earliest", "Latest", "Range"]), of("own", &["Checked", "Unchecked"])];
    let question = books + &of("rating", &numbers) + &others.concat() + &of("genre", &["Unique"]);
    check(
        BOOKS,
        &question,
        expect![[r#"
            Dune
            Emma
            Solaris
            Ulysses
            all: 4, rating Average = 7.33333333333333, rating Min = 6, rating Max = 9, rating Sum = 22, rating Range = 3, rating Median = 7, rating Stddev = 1.24721912892465, rating Empty = 1, rating Filled = 3, read Earliest = 2026-01-10, read Latest = 2026-02-01, read Range = 1900800000, own Checked = 1, own Unchecked = 1, genre Unique = 2
        "#]],
    );
}

#[test]
fn tasks_links_and_tags() {
    check(
        PLANS,
        "from tasks\nselect task.text\nselect task.done\nselect task.line\nselect task.heading",
        expect![[r#"
            profile it | false | 9 | Soon
            buy a clock | true | 10 | Soon
        "#]],
    );
    check(
        PLANS,
        "from links\nwhere file.name == 'app' || file.name == 'cli'",
        expect![[r#"
        app.md | NEEDS | api.md | 2 | needs: '[[api]]'
        app.md | REFERENCES | db.md | 7 | See the [[db]] first.
        app.md | REFERENCES | [[nowhere]] | 7 | Then [[nowhere]].
        cli.md | NEEDS | [[hidden]] | 2 | **NEEDS**: [[hidden]]
    "#]],
    );
    check(
        BOOKS,
        "from tags",
        expect![[r#"
        long | 2
        old | 1
    "#]],
    );
    check(
        BOOKS,
        "from tags\nwhere rating < 7 && tag.name != 'old'",
        expect![[r#"
        Long | 1
    "#]],
    );
}

#[test]
fn relationships_are_followed_through_cycles_and_not_through_hidden_notes() {
    let question = "select file.name
        select file.related('NEEDS')
        select file.incoming('needs')
        select file.reaches('NEEDS', link('db'))
        select file.reaches('NEEDS', file)";
    check(
        PLANS,
        question,
        expect![[r#"
        api | db.md | app.md, db.md | true | true
        app | api.md |  | true | false
        cli |  |  | false | false
        db | api.md | api.md | true | true
    "#]],
    );
    check(
        PLANS,
        "where file.reaches('NEEDS', link('hidden'))",
        expect![[r#"
        error: no file is named `hidden`, at column 6 of `file.reaches('NEEDS', link('hidden'))`; name it as a link would
    "#]],
    );
}

#[test]
fn a_long_chain_needs_no_stack() {
    let note = |n: usize| format!("//- n{n}.md\n## Relationships\n- **NEEDS**: [[n{}]]\n", n + 1);
    let project = Fixture::parse(&String::from_iter((0..5000).map(note))).project();
    let question =
        "where file.name == 'n0' && file.reaches('NEEDS', link('n4999'))\nselect file.name";
    assert_eq!(ask(&project.snapshot(), question), "n0\n");
}

#[test]
fn the_schema_types_the_values() {
    check(
        PLANS,
        "select file.type\nselect code.isType('string')\nselect count + 1",
        expect![[r#"
        part | false | 4
        part | true | 2
        part | false | 2
        part | false | 2
    "#]],
    );
}

#[test]
fn one_odd_note_is_a_warning() {
    let notes = format!("{BOOKS}\n//- odd.md\n---\nrating: great\n---");
    check(
        &notes,
        "where rating > 8",
        expect![[r#"
        books/Dune.md | Dune
        warning: `>` does not work on the string `great` and a number, at column 1 of `rating > 8`; give both sides one type, for example with `number()` (1, "odd.md")
    "#]],
    );
}

#[test]
fn a_hidden_note_suggests_no_name() {
    check(
        BOOKS,
        "where ratng",
        expect![[r#"
        warning: no note has a property `ratng`, at column 1 of `ratng`; did you mean `rating`?
    "#]],
    );
}
