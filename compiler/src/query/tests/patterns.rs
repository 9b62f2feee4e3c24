//! Regular expressions: what JavaScript gives, and what the `regex` crate finds.

use proptest::prelude::*;
use proptest::sample::select;

use super::expressions::check_values;
use crate::fixture::seeded;
use crate::query::values::Pattern;

#[test]
fn they_work_as_in_javascript() {
    check_values(
        r#"
        "ab".replace(/(?<x>a)/, "[$<x>$<y>]") => "[a$<y>]b"
        [/\bé/.matches("é"), /\bb/.matches("a b"), /\Bb/.matches("a b")] => [false, true, false]
        "abc".replace(/b*/g, "-") => "-a--c-"
        ["1 $20 3".replace(/(?<=\$\d*)\d/g, "x"), "ab cb".replace(/(?<!a)b/, "x")] => ["1 $xx 3", "ab cx"]
        ["aXa".replace(/(?=(a))\1x/i, "$1"), /(é)\1/i.matches("Éé"), /^(?!a)/.matches("ab")] => ["aa", true, false]
        ["a\nb".replace(/^/gm, ">"), /a.b/.matches("a\nb"), /a.b/s.matches("a\nb")] => [">a\n>b", false, true]
        ["aaa".replace(/a{1,2}?/, ""), /^(a*)*$/.matches("aa"), /\p{Lu}/u.matches("É")] => ["aa", true, true]
        "#,
    );
}

#[test]
fn ordinary_work_on_a_long_text_is_within_the_limit() {
    check_values(
        r#"
        "a".repeat(200000).replace(/a.*c|a/g, "").length => 0
        /foo(?!x)/.matches("some words ".repeat(10000)) => false
        /^(?=.*some)(?=.*none)/.matches("some words ".repeat(10000)) => false
        /^(a+)+$/.matches("a".repeat(10000) + "b") => false
        "some words ".repeat(10000).split(/\s+/).length => 20001
        "#,
    );
}

/// No loop can match an empty text, where dialects differ.
fn pattern() -> impl Strategy<Value = String> {
    let character = select(&["a", "b", "é", ".", "[ab]", "[^a]"][..]).prop_map(String::from);
    let whole = character.prop_recursive(4, 16, 2, |inner| {
        let repeat = select(&["+", "+?", "{2}", "{1,3}", "*a", "*?b", "?é"][..]);
        prop_oneof![
            (inner.clone(), inner.clone()).prop_map(|(a, b)| a + &b),
            (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("(?:{a}|{b})")),
            (inner, repeat).prop_map(|(a, repeat)| format!("({a}){repeat}")),
        ]
    });
    (select(&["", "", "^"][..]), whole, select(&["", "", "$"][..]))
        .prop_map(|(start, whole, end)| format!("{start}{whole}{end}"))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_matches_are_those_of_the_regex_crate(source in pattern(), text in "[abé]{0,200}") {
        let (ours, theirs) = (Pattern::new(&source, "g").unwrap(), regex::Regex::new(&source).unwrap());
        let mut search = ours.search(&text, 1 << 22);
        for expected in theirs.captures_iter(&text) {
            prop_assert!(search.advance().unwrap());
            prop_assert_eq!(search.groups(), Vec::from_iter(expected.iter().map(|it| Some(it?.as_str()))));
        }
        prop_assert!(!search.advance().unwrap());
    }
}
