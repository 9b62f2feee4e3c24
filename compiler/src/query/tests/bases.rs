use expect_test::expect;

use super::queries::BOOKS;
use super::*;
use crate::text::Span;

const SHELF: &str = r#"
filters:
  or:
    - file.hasTag("long")
    - and:
        - file.hasLink("Science fiction")
        - not:
            - rating > 8
            - file.ext == "png"
formulas:
  stars: 'if(rating, (rating / 2).toFixed(1) + " stars")'
  per cent: formula.tenth * 100
  tenth: rating / 10
properties:
  rating:
    displayName: Score
summaries:
  rough: values.mean().round(1)
views:
  - type: table
    name: Best
    limit: 2
    order: [file.name, note.rating, formula.stars, formula.per cent]
    sort:
      - property: rating
        direction: DESC
    summaries:
      rating: rough
  - type: cards
    name: Of this genre
    filters: list(genre).contains(this)
  - type: table
    name: By genre
    groupBy:
      property: note.genre
      direction: DESC
    summaries:
      formula.tenth: Max
"#;

fn view(base: &str, name: Option<&str>) -> Result<Answer, Problem> {
    let project = Fixture::parse(BOOKS).project();
    let snapshot = &project.snapshot();
    let query = Base::read(base, Span::new(0, base.len()))?.view(name)?;
    let this = snapshot.file("genres/Science fiction.md");
    run(&TestReader(snapshot), &query, None, this, Page::default())
}

#[test]
fn views() {
    expect![[r#"
        Dune | 9 | 4.5 stars | 90
        Solaris | 7 | 3.5 stars | 70
        all: 2, rating = 8
    "#]]
    .assert_eq(&describe(view(SHELF, None)));
    expect![[r#"
        Dune
        Solaris
    "#]]
    .assert_eq(&describe(view(SHELF, Some("of this genre"))));
    expect![[r#"
        Dune
        Solaris
        Emma
        group [[Science fiction]]: 2, formula.tenth = 0.9
        group [[Romance]]: 1, formula.tenth = 0.6
        all: 3, formula.tenth = 0.9
    "#]]
    .assert_eq(&describe(view(SHELF, Some("By genre"))));
    expect![[r#"
        error: this base has no view `Bset`; did you mean `Best`?
    "#]]
    .assert_eq(&describe(view(SHELF, Some("Bset"))));
    assert_eq!(view(SHELF, None).unwrap().headings[1], "Score");
}

#[test]
fn an_empty_base_shows_every_file() {
    assert_eq!(view("", None).unwrap().total, 6);
}

#[test]
fn a_faulty_column_is_empty_and_a_faulty_filter_stops_its_view() {
    let base = "formulas:\n  a: 1 +\nviews:\n- name: a\n  filters: rating > 8\n  order: [file.name, formula.a]\n- name: b\n  filters: formula.a";
    expect![[r#"
        Dune |
        warning: expected a value, but the expression ends, at column 3 of `1 +`; write a property, a number or a text in quotes (1, "books/Dune.md")
    "#]].assert_eq(&describe(view(base, Some("a"))));
    expect![[r#"
        error: expected a value, but the expression ends, at column 3 of `1 +`; write a property, a number or a text in quotes
    "#]].assert_eq(&describe(view(base, Some("b"))));
}
