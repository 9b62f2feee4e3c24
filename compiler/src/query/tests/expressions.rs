//! The value of single expressions. The present is noon on 1 July 2026.

use expect_test::expect;

use super::*;

const NOTES: &str = r#"
//- shop/Kettle.md
---
price: 24.5
stock: 4
state: Sold
bought: 2026-03-14
used: 2026-03-14T09:30:00
maker: "[[this|the maker]]"
makers: ["[[this]]", "[[Nobody]]"]
size: { height: 20 }
two words: yes
blank:
tags: [kitchen/tools, Steel]
code: "007"
---
# A kettle
It boils. #loud ![[pot.png]] [[Tea#Green]]
## Care
- [ ] descale
- [x] rinse
//- this.md
---
town: Leeds
---
//- drinks/Tea.md
# Tea
## Green
[[Kettle]]
//- pot.png"#;

/// Each line is an expression, ` => ` and its value for the kettle, as JSON.
#[track_caller]
pub(super) fn check_values(cases: &str) {
    let project = Fixture::parse(NOTES).project();
    let mut wrong = Vec::new();
    for case in cases.trim().lines() {
        let (source, expected) = case.trim().split_once(" => ").unwrap();
        let query = query_of(&format!("where file.name == 'Kettle'\nselect {source}"));
        let found = match query.and_then(|it| answer(&project.snapshot(), &it, Page::default())) {
            Ok(answer) => answer.rows[0][0].to_json(),
            Err(problem) => problem.to_string().into(),
        };
        if found != serde_json::from_str::<serde_json::Value>(expected).unwrap() {
            wrong.push(format!("{source} gives {found}, not {expected}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn operators() {
    check_values(
        r#"
        1 + 2 * 3 - 4 / 2 => 5
        (1 + 2) * -3 % 4 => -1
        10 - 4 - 3 => 3
        price * stock => 98
        state + " " + stock => "Sold 4"
        [1 < 2, 2 <= 2, 1 > 2, 1 >= 2, 1 == 1, 1 != 1] => [true, true, false, false, true, false]
        [!true, true && false, false || true, true || false && false] => [false, false, true, true]
        state == "sold" => false
        [code == "007", code.isType("string")] => [true, true]
        [blank == null, blank > 1, blank + 1, blank.lower(), !blank] => [true, null, null, null, true]
        [[1, 2] == [1, 2], {"a": 1} == {"a": 1}, [1] == [2]] => [true, true, false]
        [note.price, note["two words"], size.height, size["height"]] => [24.5, "yes", 20, 20]
        [makers[1], makers[2]] => ["[[Nobody]]", null]
        "#,
    );
}

#[test]
fn global_functions() {
    check_values(
        r#"
        escapeHTML("<a & 'b'>") => "&lt;a &amp; &#39;b&#39;&gt;"
        [if(stock, "some", "none"), if(blank, 1, 2), if(0, 1)] => ["some", 2, null]
        [list("one"), list([1]), list(blank)] => [["one"], [1], []]
        [max(1, 9, 3), min(4, 2)] => [9, 2]
        [number("2.5"), number(true), number(false)] => [2.5, 1, 0]
        number(date("1970-01-02")) => 86400000
        random() >= 0 && random() < 1 => true
        [html("<b>"), icon("plus"), image("https://a.example/b.png")] => ["<b>", "plus", "![](https://a.example/b.png)"]
        [2.isTruthy(), "".isTruthy(), 45.toString()] => [true, false, "45"]
        ["a".isType("string"), true.isType("boolean"), maker.isType("list")] => [true, true, false]
        "#,
    );
}

#[test]
fn dates_and_durations() {
    check_values(
        r#"
        [now(), today()] => ["2026-07-01T12:00:00", "2026-07-01"]
        date("2025-12-01") + "1M" + "2h" + "5m" => "2026-01-01T02:05:00"
        [bought + "2w", bought - "1 year", today() + "7d"] => ["2026-03-28", "2025-03-14", "2026-07-08"]
        date("2026-01-31") + "1 month" => "2026-02-28"
        (now() + "1d") - now() => 86400000
        now() + (duration("1d") * 2) => "2026-07-03T12:00:00"
        [(today() - bought).days, (now() - bought).months.floor()] => [109, 3]
        [file.mtime > now() - "1 week", file.ctime > now() - '7d'] => [true, false]
        [bought < now(), bought == "2026-03-14", used > bought] => [true, true, true]
        [used.year, used.month, used.day, used.hour, used.minute, used.second, used.millisecond] => [2026, 3, 14, 9, 30, 0, 0]
        used.date().format("YYYY-MM-DD HH:mm:ss") => "2026-03-14 00:00:00"
        used.format("dddd, Do MMM YY [at] h:mm A, Q, W") => "Saturday, 14th Mar 26 at 9:30 AM, 1, 11"
        [used.time(), used.isEmpty()] => ["09:30:00", false]
        [file.mtime.relative(), (now() + "1h").relative()] => ["3 days ago", "in an hour"]
        date("2026-03-14T09:30:00+02:00") => "2026-03-14T07:30:00"
        link(file.ctime.date().toString()) => "[[2026-06-01]]"
        "#,
    );
}

#[test]
fn text() {
    check_values(
        r#"
        ["kettle".contains("ETT"), "kettle".containsAll("k", "x"), "kettle".containsAny("x", "k")] => [true, false, true]
        ["kettle".startsWith("ke"), "kettle".endsWith("ke"), "kéttle".length] => [true, false, 6]
        ["".isEmpty(), "a".isEmpty(), blank.isEmpty()] => [true, false, true]
        ["Tea".lower(), "green tea".title(), " a ".trim(), "tea".reverse(), "ab".repeat(2)] => ["tea", "Green Tea", "a", "aet", "abab"]
        ["1.2.3".replace(".", "-"), "1:2:3".replace(/:/, "-"), "1:2:3".replace(/:/g, "-")] => ["1-2-3", "1-2:3", "1-2-3"]
        "Ada King".replace(/(\w+) (\w+)/, "$2, $1") => "King, Ada"
        ["kettle".slice(1, 3), "kettle".slice(-2)] => ["et", "le"]
        ["x;y;z".split(";", 2), "x;y;z".split(/;/), "ab".split("")] => [["x", "y"], ["x", "y", "z"], ["a", "b"]]
        [/ett/.matches("kettle"), /^\d{4}$/.matches("12345"), /K(?=e)/i.matches("ke")] => [true, false, true]
        "#,
    );
}

#[test]
fn numbers() {
    check_values(
        r#"
        [(-3).abs(), (1.2).ceil(), (1.8).floor(), 7.isEmpty()] => [3, 2, 1, false]
        [(1.5).round(), (-1.5).round(), (1.6666).round(2)] => [2, -1, 1.67]
        [(2.71828).toFixed(2), (2.5).toFixed(0), price.toFixed(2) + " euros"] => ["2.72", "3", "24.50 euros"]
        "#,
    );
}

#[test]
fn lists_and_objects() {
    check_values(
        r#"
        [[4, 5].contains(5), [4, 5].containsAll(4, 6), [4, 5].containsAny(5, 6)] => [true, false, true]
        [[4, 5, 6].filter(value > 4), [4, 5, 6].filter(index != 1)] => [[5, 6], [4, 6]]
        [4, 5].map(value * 10 + index) => [40, 51]
        [4, 5, 6].reduce(acc + value, 0) => 15
        [4, "x", 6].filter(value.isType("number")).reduce(if(acc == null || value > acc, value, acc), null) => 6
        [4, [5, [6]]].flat() => [4, 5, 6]
        [[4, 5].join("+"), [4].isEmpty(), [].isEmpty(), [4, 5].length] => ["4+5", false, true, 2]
        [[4, 5].reverse(), [4, 5, 6, 7].slice(1, 3), [4, 4, 5].unique()] => [[5, 4], [5, 6], [4, 5]]
        [[10, 9, 1].sort(), ["b10", "B9", "a"].sort()] => [[1, 9, 10], ["a", "B9", "b10"]]
        [1, 2, 2].mean().round(3) => 1.667
        [{}.isEmpty(), {"a": 1, "b": 2}.keys(), size.values()] => [true, ["a", "b"], [20]]
        "#,
    );
}

#[test]
fn the_tags_of_a_file_start_with_their_sign() {
    check_values(
        r##"
        file.tags.filter(value.startsWith("#kitchen/")) => ["kitchen/tools"]
        file.tags.filter(value.startsWith("kitchen/")).map(value.slice(1)) => ["kitchen/tools"]
        [file.tags.toString().contains("#loud"), /^#St/.matches(file.tags[1])] => [true, true]
        [file.tags.contains("loud"), file.tags.contains("#kitchen"), file.tags[1] == tags[1]] => [true, true, true]
        "##,
    );
}

#[test]
fn what_spells_a_value_counts_as_one() {
    check_values(
        r#"
        [["2", 3].sum(), ["1.50", "2.50"].mean(), max("10", 9)] => [5, 2, 10]
        [link("Tea"), "Tea", "x", 1, "1"].unique().length => 3
        link("nope") == link("Nope") => false
        "#,
    );
}

#[test]
fn files_and_links() {
    check_values(
        r##"
        [file.name, file.basename, file.path, file.folder, file.ext] => ["Kettle", "Kettle", "shop/Kettle.md", "shop", "md"]
        [file("pot.png").name, file("pot.png").basename, file("pot.png").size, this.file.size] => ["pot.png", "pot", 1000, 19]
        [file.title, file.headings, file.type] => ["A kettle", ["A kettle", "Care"], null]
        file.tasks.filter(!value.done).map(value.text) => ["descale"]
        [file.tags, tags] => [["kitchen/tools", "Steel", "loud"], ["kitchen/tools", "Steel"]]
        [file.hasTag("kitchen"), file.hasTag("x", "#steel"), file.hasTag("kit"), tags.contains("kitchen")] => [true, true, false, true]
        [file.links.length, file.embeds, file.backlinks] => [5, ["[[pot.png]]"], ["drinks/Tea.md"]]
        [file.inFolder("shop"), file.inFolder("sh"), file.hasProperty("blank"), file.hasProperty("x")] => [true, false, true, false]
        [file.hasLink("Tea"), file.hasLink(this.file), file.hasLink("Nobody"), file.hasLink(file)] => [true, true, true, false]
        [maker == this, makers.contains(this), maker == link("this"), maker == link("Tea")] => [true, true, true, false]
        [link("Tea") == link("drinks/Tea.md", "x"), link("Nobody") == makers[1], link("Nobody") == link("Other")] => [true, true, false]
        [maker.asFile().properties.town, this.town, makers[1].asFile()] => ["Leeds", "Leeds", null]
        [file(link("[[Tea]]")).path, link("Tea").linksTo(file)] => ["drinks/Tea.md", true]
        [file.asLink("it"), link("Tea", icon("cup")), link("https://a.example")] => ["[[shop/Kettle.md|it]]", "[[Tea|cup]]", "https://a.example"]
        [file.file == file, file.properties.stock, file.matches("boils"), file.matches("freezes")] => [true, 4, true, false]
        "##,
    );
}

/// A function in the table that `eval` lacked would be a fault at run time.
#[test]
fn every_builtin_runs() {
    let project = Fixture::parse(NOTES).project();
    for builtin in builtins() {
        let sample = |of: Type| match of {
            Type::Number => "1",
            Type::Date => "used",
            Type::Duration => "duration('1d')",
            Type::List => "[1]",
            Type::Link => "maker",
            Type::File => "this.file",
            Type::Object => "size",
            Type::Pattern => "/a/",
            Type::TaskRow => "task",
            Type::LinkRow => "link",
            Type::TagRow => "tag",
            _ => match builtin.name {
                "date" => "'2026-01-01'",
                "duration" => "'1d'",
                "isType" => "'list'",
                "min" | "max" => "1",
                _ => "'1'",
            },
        };
        let receiver = builtin.receiver.map(sample);
        let from = receiver.filter(|it| ["task", "link", "tag"].contains(it)).unwrap_or("note");
        let arguments = builtin.parameters.as_ref().map(|all| {
            format!("({})", Vec::from_iter(all.iter().map(|it| sample(it.value_type))).join(","))
        });
        let receiver = receiver.map(|it| format!("{it}.")).unwrap_or_default();
        let call = format!("{receiver}{}{}", builtin.name, arguments.unwrap_or_default());
        let found = ask(&project.snapshot(), &format!("from {from}s\nselect {call}"));
        assert!(!found.contains("error:"), "{call}: {found}");
    }
}

fn faults(sources: &[&str]) -> String {
    let project = Fixture::parse(NOTES).project();
    let last_line = |it| ask(&project.snapshot(), &format!("where {it}"));
    sources.iter().map(last_line).collect()
}

#[test]
fn a_fault_has_a_position_and_a_hint() {
    expect![[r#"
        error: expected an operator, found `=`, at column 7 of `state = 'Sold'`; compare with `==`
        error: expected an operator, found `and`, at column 11 of `price > 1 and stock > 1`; write `&&`
        error: expected a value, found `“`, at column 10 of `state == “Sold”`; put text in straight quotes: `"text"`
        error: expected `)`, but the expression ends, at column 10 of `(price > 1`; close the bracket with `)`
        error: this text is never closed, at column 10 of `state == 'Sold`; end it with `'`
        error: expected a value, but the expression ends, at column 7 of `price >`; write a property, a number or a text in quotes
        error: a date needs quotes, at column 10 of `bought > 2026-01-01`; write `date("2026-01-01")`
        error: a link is not written in brackets here, at column 17 of `makers.contains([[Nobody]])`; write `link("Nobody")`
        error: a file has no field `nmae`, at column 6 of `file.nmae`; did you mean `name`?
        error: `hasTag` does not take 0 arguments, at column 6 of `file.hasTag()`; it is `hasTag(tags...: any): boolean`
        error: there is no function `contains`, at column 1 of `contains(tags, 'a')`; write it after its value: `value.contains(…)`
        error: no type has a function `lowr`, at column 7 of `state.lowr()`; did you mean `lower`?
        error: `>` does not work on a date and a number, at column 1 of `today() > 5`; move a date by a duration such as `"3d"`, and compare it with a date, or its `.year`
        error: `3 dyas` is not a duration, at column 1 of `today() - '3 dyas'`; write a number and a unit, such as `3 days`, `2w`, `1M` (month) or `5m`
        error: `soon` is not a date, at column 6 of `date('soon')`; write it like `2026-03-14` or `2026-03-14 09:30:00`
        error: this regular expression is not valid: opening parenthesis without closing parenthesis, at column 1 of `/(/.matches(state)`; put `\` before a sign that is meant as itself
        error: a number has no function `lower`, at column 7 of `price.lower()`; that is for a string
        error: `>` does not work on a list and a number, at column 1 of `makers > 1`; take the list's `.length`, or an item such as `[0]`
        warning: no note has a property `prise`, at column 1 of `prise > 1`; did you mean `price`?
        warning: no note has a property `title`, at column 1 of `title == 'x'`; did you mean `file.title`?
        warning: no note has a relationship `OWNS`, at column 14 of `file.related('OWNS')`; use `REFERENCES`
        error: there is no formula `x`, at column 1 of `formula.x`; formulas are declared under `formulas:` in a base
    "#]].assert_eq(&faults(&[
        "state = 'Sold'",
        "price > 1 and stock > 1",
        "state == “Sold”",
        "(price > 1",
        "state == 'Sold",
        "price >",
        "bought > 2026-01-01",
        "makers.contains([[Nobody]])",
        "file.nmae",
        "file.hasTag()",
        "contains(tags, 'a')",
        "state.lowr()",
        "today() > 5",
        "today() - '3 dyas'",
        "date('soon')",
        "/(/.matches(state)",
        "price.lower()",
        "makers > 1",
        "prise > 1",
        "title == 'x'",
        "file.related('OWNS')",
        "formula.x",
    ]));
}

#[test]
fn limits_are_refused_by_name() {
    let thousand = "'a'.repeat(1000).split('')";
    let cases = [
        ("(".repeat(5000), "nested deeper"),
        ("!".repeat(5000), "nested deeper"),
        ("1".to_owned() + &" + 1".repeat(5000), "nested deeper"),
        ("a".repeat(70_000), "longer than"),
        ("'ab'.repeat(1e12)".into(), "larger than"),
        (format!("{thousand}.reduce([acc, acc], 1)"), "larger than"),
        (format!("{thousand}.reduce([acc], 1)"), "nested deeper"),
        (
            format!("{thousand}.filter({thousand}.filter({thousand}.filter(value == index)))"),
            "steps",
        ),
        (r"/^(a|aa)+\1b/.matches('a'.repeat(60))".into(), "regular expression"),
        ("/a[ab]{2000}c/.matches('ab'.repeat(1e6))".into(), "regular expression"),
        ("'a'.repeat(1e5).replace(/(?=.*c)|a/g, '')".into(), "regular expression"),
        ("/(a{1000}){1000}/.matches('')".into(), "more parts"),
        ("/(?:(?:a{0}){9999}){9999}/.matches('')".into(), "more parts"),
    ];
    for (source, cause) in cases {
        let found = faults(&[&source]);
        assert!(found.starts_with("error:") && found.contains(cause), "{found}");
    }
    assert!(faults(&[&["price > 1"; 2000].join(" && ")]).starts_with("shop/Kettle.md"));
}

#[test]
fn the_manual_lists_every_builtin() {
    let mut page = String::from(
        "# Functions\n\n\
         <!-- Generated from compiler/src/query. To update: UPDATE_EXPECT=1 cargo test -p wikic-compiler -->\n\n\
         The functions and fields of [queries](../queries.md). `name?` may be left out, and `name...` may be\n\
         repeated. A link also has the members of its file and of its text.\n",
    );
    for group in builtins().chunk_by(|a, b| a.receiver == b.receiver) {
        let title = match group[0].receiver {
            None => "On their own".into(),
            Some(Type::Any) => "Of any value".into(),
            Some(of) => format!("Of {}", of.with_article()),
        };
        page += &format!("\n## {title}\n\n|Name|Gives|\n|---|---|\n");
        page.extend(group.iter().map(|it| format!("|`{}`|{}|\n", it.signature, it.about)));
    }
    expect_test::expect_file!["../../../../docs/reference/functions.md"].assert_eq(&page);
}
