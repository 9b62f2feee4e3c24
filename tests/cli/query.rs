use expect_test::{Expect, expect};
use serde_json::json;

use crate::support::Vault;

const BOOKS: &str = r#"
//- wikic.toml
//- books/Dune.md
---
genre: "[[Science fiction|SF]]"
rating: 9
---
Sand and spice.
//- books/雪国.md
---
genre: "[[Romance]]"
rating: 6
---
//- books/Solaris.md
---
genre: "[[Science fiction]]"
rating: 7
---
- [ ] read again
//- Science fiction.md
//- Books.md
```base
filters: rating == 9
```
//- views/Books.base
filters: file.inFolder("books")
properties:
  rating: { displayName: Stars }
views:
  - type: table
    name: All
    order: [file.name, rating]
  - type: table
    name: Genre
    filters: genre == this
  - type: table
    name: Broken
    filters: not(empty(rating))"#;

fn check(vault: &Vault, arguments: &[&str], expected: Expect) {
    let run = vault.run(&[&["query"], arguments].concat());
    expected.assert_eq(&format!("{}{}exit {}", run.stdout, run.stderr, run.code));
}

#[test]
fn each_format() {
    let vault = Vault::new(BOOKS);
    let question =
        ["rating > 5", "--select", "file.name", "--select", "rating", "--sort", "rating desc"];
    let grouped = [&question[..], &["--group-by", "genre", "--summary", "rating Sum"]].concat();
    check(
        &vault,
        &[&question[..], &["--limit", "2"]].concat(),
        expect![[r#"
        file.name  rating
        Dune       9
        Solaris    7

        2 of 3 rows
        exit 0"#]],
    );
    check(
        &vault,
        &grouped,
        expect![[r#"
        file.name  rating

        [[Romance]] (1 row); rating Sum: 6
        雪国       6

        [[Science fiction|SF]] (2 rows); rating Sum: 16
        Dune       9
        Solaris    7

        3 rows; rating Sum: 22
        exit 0"#]],
    );
    check(
        &vault,
        &[&grouped[..], &["--format", "csv"]].concat(),
        expect![[r#"
            genre,file.name,rating
            [[Romance]],雪国,6
            [[Science fiction|SF]],Dune,9
            [[Science fiction|SF]],Solaris,7
            warning: the rows of a CSV file leave no place for the summaries
              help: `--limit 0` gives them in place of the rows
            exit 0"#]],
    );
    check(
        &vault,
        &[&grouped[..], &["--format", "markdown"]].concat(),
        expect![[r#"
        ### [[Romance]] (1 row); rating Sum: 6

        | file.name | rating |
        | --- | --- |
        | 雪国 | 6 |

        ### [[Science fiction\|SF]] (2 rows); rating Sum: 16

        | file.name | rating |
        | --- | --- |
        | Dune | 9 |
        | Solaris | 7 |

        3 rows; rating Sum: 22
        exit 0"#]],
    );
    check(
        &vault,
        &["--group-by", "file.folder", "--limit", "0"],
        expect![[r#"
        file.folder  count
        /            2
        books        3

        5 rows in 2 groups
        exit 0"#]],
    );
    assert_eq!(
        vault.run(&[&["query"], &question[..], &["-n", "1", "--format", "json"]].concat()).json(),
        json!({"columns": ["file.name", "rating"], "rows": [{"file.name": "Dune", "rating": 9}], "_total": 3})
    );
}

#[test]
fn a_text_stays_text() {
    let vault = Vault::new(
        "//- a.md\n---\nv: ['=1+1', ' @x', -3, 'a,\"b\"', \"x\\ny\\e[1m\", '<b>|*c*']\n---",
    );
    let cells = Vec::from_iter((0..6).map(|index| format!("--select=v[{index}]")));
    let cells = Vec::from_iter(cells.iter().map(String::as_str));
    check(
        &vault,
        &[&cells[..], &["--format", "csv"]].concat(),
        expect![[r#"
        v[0],v[1],v[2],v[3],v[4],v[5]
        '=1+1,' @x,-3,"a,""b""","x
        y\u{1b}[1m",<b>|*c*
        exit 0"#]],
    );
    check(
        &vault,
        &[&cells[..], &["--format", "markdown"]].concat(),
        expect![[r#"
        | v\[0\] | v\[1\] | v\[2\] | v\[3\] | v\[4\] | v\[5\] |
        | --- | --- | --- | --- | --- | --- |
        | =1+1 |  @x | -3 | a,"b" | x y\\u{1b}\[1m | \<b\>\|\*c\* |
        exit 0"#]],
    );
    check(
        &vault,
        &cells,
        expect![[r#"
        v[0]  v[1]  v[2]  v[3]   v[4]           v[5]
        =1+1   @x   -3    a,"b"  x\ny\u{1b}[1m  <b>|*c*

        1 row
        exit 0"#]],
    );
}

#[test]
fn a_base_by_its_path_or_name() {
    let vault = Vault::new(BOOKS);
    check(
        &vault,
        &["--base", "views/Books.base"],
        expect![[r#"
        file.name  Stars
        Dune       9
        Solaris    7
        雪国       6

        3 rows
        exit 0"#]],
    );
    check(
        &vault,
        &[
            "-C",
            "views",
            "--base",
            "Books.base",
            "--view",
            "Genre",
            "--this",
            "../Science fiction.md",
        ],
        expect![[r#"
            file.name
            Dune
            Solaris

            2 rows
            exit 0"#]],
    );
    check(
        &vault,
        &["--base", "Books", "rating < 7"],
        expect![[r#"
        file.name  Stars
        雪国       6

        1 row
        exit 0"#]],
    );
    check(
        &vault,
        &["--base", "Books.md"],
        expect![[r#"
        file.name
        Dune

        1 row
        exit 0"#]],
    );
    check(
        &vault,
        &["--base", "Books", "--view", "Broken"],
        expect![[r#"
        error: views/Books.base:13:14: there is no function `not`
          help: write `!` before the condition
        exit 2"#]],
    );
    check(
        &vault,
        &["--base", "Bokos"],
        expect![[r#"
        error: `base` is `Bokos`, and no base has that name
          help: did you mean `Books.base`?
        exit 2"#]],
    );

    let outside = vault.root.with_file_name("mine.base");
    std::fs::write(&outside, "\u{feff}filters: rating == 7\r\n").unwrap();
    check(
        &vault,
        &["--base", outside.to_str().unwrap()],
        expect![[r#"
        file.name
        Solaris

        1 row
        exit 0"#]],
    );
}

#[test]
fn words_and_the_times_of_files() {
    let vault = Vault::new(BOOKS);
    let old = std::fs::File::options().write(true).open(vault.path("books/Dune.md")).unwrap();
    old.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000))
        .unwrap();
    check(
        &vault,
        &["file.mtime < now() - '1 week'", "--select", "file.mtime.year"],
        expect![[r#"
        file.mtime.year
        2001

        1 row
        exit 0"#]],
    );
    check(
        &vault,
        &["file.matches('spice sand')"],
        expect![[r#"
        file.path      file.title
        books/Dune.md  Dune

        1 row
        exit 0"#]],
    );
}

#[test]
fn faults() {
    let vault = Vault::new(BOOKS);
    check(
        &vault,
        &["rating = 5"],
        expect![[r#"
        error: expected an operator, found `=`, at column 8 of `rating = 5`
          help: compare with `==`
        exit 2"#]],
    );
    check(
        &vault,
        &["ratng > 5"],
        expect![[r#"
        file.path  file.title

        0 rows
        warning: no note has a property `ratng`, at column 1 of `ratng > 5`
          help: did you mean `rating`?
        exit 0"#]],
    );
}

#[test]
fn a_base_by_its_embed_and_a_view_by_its_fragment() {
    let vault = Vault::new(BOOKS);
    vault.write("Science fiction.md", "![[Books.base#Genre]]");
    let answer = |base| vault.run(&["query", "--base", base, "--format", "json"]).json();
    assert_eq!(answer("Science fiction.md")["_total"], 2);
    let alone = answer("Books.base#Genre");
    assert_eq!(alone["_total"], 0);
    assert_eq!(
        alone["warnings"][0]["message"],
        "views/Books.base:10:23: `this` stands for the base itself"
    );
}

#[test]
fn csv_has_the_summaries_in_place_of_the_rows() {
    let question = ["query", "rating", "--summary", "rating Sum", "--format", "csv", "-n0"];
    assert_eq!(Vault::new(BOOKS).run(&question).stdout, "count,rating Sum\n3,22\n");
}

#[test]
fn times_are_moments_and_days_are_days_when_the_clock_changes() {
    let vault = Vault::new("//- a.md");
    for holds in [
        "(date('2026-03-08T12:00:00Z') - date('2026-03-08T00:00:00Z')).hours == 12",
        "date('2026-11-01T05:30:00Z') < date('2026-11-01T06:10:00Z')",
        "number(date('2026-03-07T12:00') + '1d') - number(date('2026-03-07T12:00')) == 86400000",
        "(date('2026-03-09') - date('2026-03-07')).days == 2",
        "date('2026-11-01') + '1d' == date('2026-11-02')",
        "(date('2026-04-01T12:00') - date('2026-03-01T12:00')).months == 1",
        "date('9999-12-31') > now()",
    ] {
        let mut command = vault.command(&["query", holds, "--format", "json"]);
        let run = crate::support::Run::of(command.env("TZ", "EST5EDT,M3.2.0,M11.1.0"));
        assert_eq!(run.json()["_total"], 1, "{holds}");
    }
}

#[test]
fn a_check_of_one_base_counts_it() {
    let run = Vault::new(BOOKS).run(&["check", "views/Books.base"]);
    assert!(run.stdout.contains("checked 1 base with"), "{run:?}");
}
