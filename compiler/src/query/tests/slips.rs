//! Questions and notes that are not quite what their writer meant.

use expect_test::expect;

use super::*;
use crate::text::Span;

const NOTES: &str = "
//- work/a.md
---
p: '12'
genre: ['[[SciFi]]', '[[Drama]]']
status: open
due: 2026-07-03
due-date: 2026-08-01
date: 2026-01-01
tags: [work/deep]
---
- [-] dropped
- [/] started
//- work/b.md
---
p: 3
genre: '[[SciFi]]'
due: 01/02/2027
---
//- c.md
---
p: '1,200'
genre: SciFi
due: '[[2026-09-01]]'
---
//- d.md
---
p: 20
---
//- SciFi.md";

fn answers(questions: &[&str]) -> String {
    let project = Fixture::parse(NOTES).project();
    let answer = |it| ask(&project.snapshot(), &format!("select file.name\n{it}"));
    questions.iter().map(|it| format!("> {}\n{}", it.replace('\n', "; "), answer(it))).collect()
}

#[test]
fn a_summary_takes_what_a_filter_takes_and_names_the_rest() {
    expect![[r#"
        > where p; summary p Sum; sort p
        b
        a
        d
        c
        all: 4, p Sum = 35
        warning: `Sum` leaves out the string `1,200`, which is no number, at column 1 of `p`; correct the value, or convert it with `number()` or `date()` (1, "c.md")
        > where due; summary due Latest
        c
        a
        b
        all: 3, due Latest = 2026-09-01
        warning: `Latest` leaves out the string `01/02/2027`, which is no date, at column 1 of `due`; correct the value, or convert it with `number()` or `date()` (1, "work/b.md")
        > summary status Sum
        error: `Sum` leaves out the string `open`, which is no number, at column 1 of `status`; correct the value, or convert it with `number()` or `date()`
        > where status; select [1, status].sum()
        a | 1
        warning: `sum` leaves out the string `open`, which is no number, at column 13 of `[1, status].sum()`; correct the value, or convert it with `number()` or `date()` (1, "work/a.md")
        > where status; select 0.1 + 0.2; summary (1.5).toFixed(2) Average
        a | 0.3
        all: 1, (1.5).toFixed(2) Average = 1.5
    "#]].assert_eq(&answers(&[
        "where p\nsummary p Sum\nsort p",
        "where due\nsummary due Latest",
        "summary status Sum",
        "where status\nselect [1, status].sum()",
        "where status\nselect 0.1 + 0.2\nsummary (1.5).toFixed(2) Average",
    ]));
}

#[test]
fn groups_agree_with_equality() {
    expect![[r##"
        > where genre; group genre; summary genre Unique
        c
        b
        a
        group SciFi: 2, genre Unique = 1
        group [[SciFi]], [[Drama]]: 1, genre Unique = 1
        all: 3, genre Unique = 2
        warning: some rows have a list here, and each whole list is a group, at column 1 of `genre`; for a group for each item, group by `each genre`
        > where genre; group each genre desc; summary genre Filled
        c
        a
        b
        a
        group SciFi: 3, genre Filled = 3
        group [[Drama]]: 1, genre Filled = 1
        all: 4, genre Filled = 3
    "##]].assert_eq(&answers(&[
        "where genre\ngroup genre\nsummary genre Unique",
        "where genre\ngroup each genre desc\nsummary genre Filled",
    ]));
}

#[test]
fn a_comparison_that_misleads_is_named() {
    expect![[r#"
        > where genre == link('SciFi')
        c
        b
        warning: a list with several items does not equal one of them, at column 1 of `genre == link('SciFi')`; to look for an item, write `list(property).contains(item)` (1, "work/a.md")
        > where file.inFolder('work') && due < '2027-01-01'
        a
        warning: `01/02/2027` is not a date, at column 26 of `file.inFolder('work') && due < '2027-01-01'`; write it like `2026-03-14` or `2026-03-14 09:30:00` (1, "work/b.md")
        > where status && due - today() < 7
        warning: this compares a duration with a number of milliseconds, at column 11 of `status && due - today() < 7`; take its `.days`, or compare it with a duration such as `"7d"` (1, "work/a.md")
        > where status; select due-date
        a | 15811200000
        warning: `due-date` is read as a subtraction, at column 1 of `due-date`; for the property, write `note["due-date"]`
        > from tasks; where !task.done; select task.text
        a | started
    "#]].assert_eq(&answers(&[
        "where genre == link('SciFi')",
        "where file.inFolder('work') && due < '2027-01-01'",
        "where status && due - today() < 7",
        "where status\nselect due-date",
        "from tasks\nwhere !task.done\nselect task.text",
    ]));
}

#[test]
fn a_name_that_nothing_has_is_named() {
    expect![[r##"
        > where file.type == 'book'
        warning: no note has the type `book`, at column 14 of `file.type == 'book'`; there is none so far
        > where file.hasTag('wrok')
        warning: no note has a tag `wrok`, at column 13 of `file.hasTag('wrok')`; did you mean `work`?
        > where file.hasTag('#Work') && file.inFolder('work/')
        a
        > where file.inFolder('works')
        warning: no file is in a folder `works`, at column 15 of `file.inFolder('works')`; did you mean `work`?
        > where list(genre).contains(link('Dramma'))
        warning: no file is named `Dramma`, and no note links to it, at column 27 of `list(genre).contains(link('Dramma'))`; did you mean `Drama`?
        > where list(genre).contains(link('Drama'))
        a
        > where status == 'Open'
        warning: no note has `Open` as its `status`, at column 11 of `status == 'Open'`; did you mean `open`?
        > where status == 'closed'
        > where status && status == open
        warning: no note has a property `open`, at column 21 of `status && status == open`; if it is text, put it in quotes: `"open"`
        > where due > today
        warning: no note has a property `today`, at column 7 of `due > today`; did you mean `today()`?
    "##]].assert_eq(&answers(&[
        "where file.type == 'book'",
        "where file.hasTag('wrok')",
        "where file.hasTag('#Work') && file.inFolder('work/')",
        "where file.inFolder('works')",
        "where list(genre).contains(link('Dramma'))",
        "where list(genre).contains(link('Drama'))",
        "where status == 'Open'",
        "where status == 'closed'",
        "where status && status == open",
        "where due > today",
    ]));
}

#[test]
fn a_hint_fits_the_mistake() {
    expect![[r##"
        > where link('SciFi').status
        error: a link has no field `status`, at column 15 of `link('SciFi').status`; for a property of its note, write `.asFile().properties.status`
        > where status <> 'open'
        error: expected a value, found `>`, at column 9 of `status <> 'open'`; write `!=`
        > select file.name, p
        error: expected an operator, found `,`, at column 10 of `file.name, p`; give each column, sort key or summary on its own, and join conditions with `&&`
        > select -status
        error: expected a number, found a string, at column 1 of `-status`; convert it with `number()`, `date()`, `link()` or `toString()`
        > sort p dsc
        error: expected an operator, found `dsc`, at column 3 of `p dsc`; did you mean `desc`?
        > summary p avg
        error: `avg` is no summary of a value, at column 3 of `p avg`; end it with a summary, as in `price Sum`: did you mean `Average`?
    "##]].assert_eq(&answers(&[
        "where link('SciFi').status",
        "where status <> 'open'",
        "select file.name, p",
        "select -status",
        "sort p dsc",
        "summary p avg",
    ]));
}

#[test]
fn a_view_tells_of_the_keys_that_have_no_effect() {
    let project = Fixture::parse(NOTES).project();
    let run = |base: &str| {
        let query = Base::read(base, Span::new(0, base.len())).and_then(|it| it.view(None));
        describe(query.and_then(|it| answer(&project.snapshot(), &it, Page::default())))
    };
    let bases =
        ["filter: status", "views:\n- filter: status", "views:\n- filters: status\n  limt: 1"];
    expect![[r##"
        error: the key `filter` has no effect; did you mean `filters`?
        error: the key `filter` has no effect; did you mean `filters`?
        a
        warning: the key `limt` has no effect; did you mean `limit`?
    "##]]
    .assert_eq(&bases.map(run).concat());
}
