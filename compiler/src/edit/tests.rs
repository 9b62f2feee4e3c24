use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::syntax::parse;

fn block(yaml: &str) -> String {
    format!("---\n{yaml}\n---\nbody")
}

#[track_caller]
fn check_set(yaml: &str, value: Value, expected: &str) {
    assert_eq!(set_field(&block(yaml), "k", &value), Ok(block(expected)));
}

fn row(description: &str) -> NewRow<'_> {
    NewRow { name: "USES", target: "b", description, facts: "" }
}

#[test]
fn setting_a_key_keeps_comments_order_and_style() {
    check_set("# top\nk:   old # why\nz: 007", json!("new"), "# top\nk:   new # why\nz: 007");
    check_set("k: # unset\nz: 1", json!(2), "k: 2 # unset\nz: 1");
    check_set("k: |\n  a\n  # b\n\nz: 1", json!("c"), "k: c\n\nz: 1");
    check_set(
        "k: # list\n  - 'a' # first\n  # second\n  - b",
        json!(["a", "[[c]]"]),
        "k: # list\n  - 'a' # first\n  - \"[[c]]\"\n  # second",
    );
    check_set("k:\n  # note\n  a: 1\nz: 1", json!([]), "# note\nk: []\nz: 1");
    check_set("  z: 1", json!({"by": "human:ana"}), "  z: 1\n  k: { by: human:ana }");
    check_set("k: 'same'", json!("same"), "k: 'same'");
}

#[test]
fn a_key_takes_the_line_ending_of_the_file() {
    assert_eq!(set_field("a\r\n", "k", &json!(true)).unwrap(), "---\r\nk: true\r\n---\r\na\r\n");
}

#[test]
fn frontmatter_that_cannot_be_edited_safely_is_refused() {
    let broken = set_field(&block("k: ["), "z", &json!(1));
    assert!(matches!(broken, Err(EditError::BrokenFrontmatter { span, .. }) if span.start() == 7));
    assert!(set_field("+++\nk = 1\n+++\n", "z", &json!(1)).is_err());
    assert!(set_field("---\nk: 1\n\nbody", "z", &json!(1)).is_err());
    assert!(set_field(&block("k: &a 1\nz: *a"), "k", &json!(2)).is_err());
    assert!(unset_field(&block("{k: 1, z: 2}"), "k").is_err());
}

#[test]
fn unsetting_never_turns_the_body_into_frontmatter() {
    assert_eq!(
        unset_field("---\nk: 1\n---\n---\nz: 1\n---\n", "k").unwrap(),
        "---\n---\n---\nz: 1\n---\n"
    );
}

#[test]
fn sections_change_between_their_headings() {
    let text = "# Boat\n## Sails\nold\n## Hull";
    assert_eq!(append_to_section(text, 0, "new").unwrap(), "# Boat\n## Sails\nold\n\nnew\n## Hull");
    assert_eq!(set_section(text, 0, "<div>\n").unwrap(), "# Boat\n## Sails\n<div>\n\n## Hull");
    assert_eq!(set_section(text, 0, "").unwrap(), "# Boat\n## Sails\n## Hull");
    assert_eq!(set_section(text, 1, "oak").unwrap(), "# Boat\n## Sails\nold\n## Hull\noak");
    assert_eq!(
        add_section(text, "Mast", "tall", Some(1)).unwrap(),
        "# Boat\n## Sails\nold\n## Mast\ntall\n\n## Hull"
    );
    assert_eq!(append_to_section("## A\n- a\n", 0, "- b").unwrap(), "## A\n- a\n- b\n");
}

#[test]
fn a_patch_needs_one_match_and_ignores_line_endings() {
    let text = "## A\r\none\r\ntwo\nthree one\r\n";
    assert_eq!(
        patch_section(text, 0, "two\nthree", "2\n3").unwrap(),
        "## A\r\none\r\n2\r\n3 one\r\n"
    );
    assert_eq!(patch_section(text, 0, "one", ""), Err(EditError::Occurrences(2)));
    assert_eq!(patch_section(text, 0, "four", ""), Err(EditError::Occurrences(0)));
}

#[test]
fn text_that_would_escape_its_section_is_refused() {
    for new in ["a\n## B", "# B", "B\n---", "```\nopen", "<!-- open", "%%\nopen"] {
        for index in [0, 1] {
            assert!(set_section("## A\n## Z\n", index, new).is_err(), "{new:?} in {index}");
        }
        assert!(set_content("# T\n## A\n", new).is_err() || new == "# B", "{new:?}");
    }
    assert!(set_section("## A\n", 0, "### B\n```\n## code\n```").is_ok());
    assert!(set_content("old", "---\nk: 1\n---").is_err());
    assert!(add_row("", &row("a\n- **PART_OF**: [[c]]")).is_err());
}

#[test]
fn content_keeps_the_pieces_that_did_not_change() {
    let text = "banner\n\n# T\n\nold\n\n## A\na\n\n# Appendix\nz\n";
    let new = set_content(text, "banner\n\nnew\n\n# Appendix\nz").unwrap();
    assert_eq!(new, text.replace("old", "new"));
    assert_eq!(set_content("# T\n\n## A\n", "new").unwrap(), "# T\n\nnew\n\n## A\n");
    assert_eq!(set_content("---\nk: 1\n---", "new").unwrap(), "---\nk: 1\n---\nnew");
}

#[test]
fn a_row_follows_the_style_of_the_last() {
    let text = "## Relationships\n* **A**: [[a]]\n  more\n\nprose\n";
    let added = add_row(text, &row("why")).unwrap();
    assert_eq!(
        added,
        "## Relationships\n* **A**: [[a]]\n  more\n* **USES**: [[b]] — why\n\nprose\n"
    );
    assert_eq!(remove_row(&added, 1).unwrap(), text);
}

const YAML: &[&str] = &[
    "a: 1",
    "b: 'x' # c",
    "# comment",
    "",
    "c:\n  - 1\n  - two",
    "d: >\n  folded\n  text",
    "e:",
    "f: { g: [h] }",
    "\"é k\": [[kim]]",
];
const BODY: &[&str] = &[
    "# T",
    "## A",
    "## B",
    "B\n---",
    "text",
    "",
    "- item",
    "```\n## no\n```",
    "> quote",
    "<div>",
    "## Relationships\n- **X**: [[x]]",
];
const WORDS: &[&str] = &[
    "a",
    "no",
    "1.10",
    "007",
    ": ",
    " #",
    "\n",
    "\r\n",
    "\"",
    "'",
    "\\",
    "[[",
    "]]",
    "é🧭",
    "---",
    "## ",
    "```",
    "- ",
    "{",
    ",",
    "\t",
    "\u{85}",
    "2026-01-02",
    " ",
];

fn note() -> impl Strategy<Value = String> {
    let yaml = prop::option::of(prop::sample::subsequence(YAML, 0..5));
    let body = prop::collection::vec(prop::sample::select(BODY), 0..7);
    (yaml, body, any::<bool>(), any::<bool>()).prop_map(|(yaml, body, is_crlf, has_last_ending)| {
        let head = yaml.map(|lines| [vec!["---"], lines, vec!["---"]].concat());
        let text = [head.unwrap_or_default(), body].concat().join("\n")
            + if has_last_ending { "\n" } else { "" };
        if is_crlf { text.replace('\n', "\r\n") } else { text }
    })
}

fn words() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(WORDS), 0..5).prop_map(|words| words.concat())
}

fn oracle(text: &str) -> serde_yaml::Mapping {
    let yaml = parse(text).frontmatter.map_or("", |it| &text[it.yaml]);
    serde_yaml::from_str::<Option<_>>(yaml).unwrap().unwrap_or_default()
}

proptest! {
    #![proptest_config(crate::fixture::seeded(600))]

    #[test]
    fn another_parser_reads_exactly_the_value_that_was_set(
        text in note(), key in prop::sample::select(&["a", "b", "c", "d", "e", "f", "new"][..]), a in words(), b in words(), shape in 0..3usize,
    ) {
        let value = [json!(a), json!([a, b, 1]), json!({b.clone(): a})][shape].clone();
        let edited = set_field(&text, key, &value).unwrap();
        let mut expected = oracle(&text);
        expected.insert(key.into(), serde_yaml::to_value(&value).unwrap());
        prop_assert_eq!(oracle(&edited), expected.clone());
        prop_assert!(edited.ends_with(&text[parse(&text).body_start()..]));
        prop_assert_eq!(edited.matches("# comment").count(), text.matches("# comment").count());

        expected.remove(key);
        prop_assert_eq!(oracle(&unset_field(&edited, key).unwrap()), expected);
    }

    #[test]
    fn adding_and_removing_restores_every_byte(text in note(), value in words()) {
        prop_assert_eq!(&unset_field(&set_field(&text, "new", &json!(value)).unwrap(), "new").unwrap(), &text);
        let added = add_row(&text, &row("")).unwrap();
        prop_assert_eq!(remove_row(&added, parse(&added).rows.len() - 1).unwrap(), text);
    }

    #[test]
    fn a_section_edit_changes_only_that_section(text in note(), index in 0..3usize, new in words()) {
        let document = parse(&text);
        let Some(section) = document.sections(&text).nth(index) else { return Ok(()) };
        prop_assert!(set_section(&text, index, "plain words").is_ok());
        for edited in [set_section(&text, index, &new), append_to_section(&text, index, &new)].into_iter().flatten() {
            prop_assert!(edited.starts_with(&text[..section.body.start()]) && edited.ends_with(&text[section.body.end()..]));
            prop_assert_eq!(parse(&edited).sections(&edited).count(), document.sections(&text).count());
        }
    }
}

#[test]
fn content_never_moves_past_a_section() {
    let text = "banner\n# Monday\nm\n## Tasks\na\n# Tuesday\nt\n## Tasks\nb";
    let content = "banner\n\nm\n\n# Tuesday\nt";
    for (old, new) in [("\nt", "\nt\n\nAdded."), ("banner", "flag")] {
        let expected = text.replace(old, new);
        assert_eq!(set_content(text, &content.replace(old, new)).unwrap(), expected);
    }
    assert_eq!(
        append_to_content(text, "Added.").unwrap(),
        text.replace("\nt\n", "\nt\n\nAdded.\n")
    );
    assert_eq!(
        patch_content(text, "Tuesday", "Friday").unwrap(),
        text.replace("Tuesday", "Friday")
    );
    assert!(set_content(text, &content.replace("Tuesday", "Friday")).is_err());
    assert!(patch_content(text, "# Tuesday", "").is_err());
}

#[test]
fn a_section_is_found_by_its_own_heading_first() {
    let text = "## C\n## C#\n## Day\n## Day\n## Day 2\n## 🍌\n## Big sails\n";
    let document = parse(text);
    let names = SectionNames::of(&document, text, None);
    let found = ["C#", "C++", "Day 2", "day_2", "🍌", "big-sails"].map(|it| names.find(it));
    assert_eq!(found, [Some(1), None, Some(4), Some(3), Some(5), Some(6)]);
}

#[test]
fn what_a_person_wrote_around_a_target_stays() {
    assert!(remove_row("## Relationships\n- **A**: [[a]]\n  - my note", 0).is_err());
    let row = "## Relationships\n- **A**: [[a]] — old %%mine%% <!-- ask --> ^id";
    assert_eq!(describe_row(row, 0, "new").unwrap(), row.replace("old", "new"));
    assert_eq!(append_to_section("## A\n1. a  \n", 0, "2. b").unwrap(), "## A\n1. a  \n2. b\n");
    assert_eq!(unset_field(&block("k: 1 # why"), "k"), Ok(block("# why")));
    check_set("k:\n  - a # why\n  - b", json!(["b"]), "k:\n  - b\n  # why");
    check_set(
        "k:\n  a: 1 # why\n  b: '007'",
        json!({"a": 2, "b": "007"}),
        "k:\n  a: 2 # why\n  b: '007'",
    );
    check_set("k: 5", json!("5"), "k: \"5\"");
}

#[test]
fn a_repeated_first_line_moves_no_content() {
    let text = "# T\nm\n## A\n# Day\none\n# Day\ntwo";
    let content = "m\n\n# Day\none\n# Day\ntwo";
    assert_eq!(set_content(text, &content.replace("one", "1")).unwrap(), text.replace("one", "1"));
    assert!(set_content(text, &format!("{content}\n# Day\nthree")).is_err());
    assert_eq!(set_content("old\n# T\nx\ny\nx", "new\n\nx\ny\nx").unwrap(), "new\n# T\nx\ny\nx");
}

/// The text after an append under a key, or the keys that it could mean.
fn appended_at(text: &str, key: &str, new: &str) -> Result<String, Vec<String>> {
    let document = parse(text);
    match Headings::of(&document, text, None).find(key) {
        Lookup::Found(place) => {
            Ok(edit_places(text, &document, &[(place, SectionEdit::Append(new))]).unwrap().0)
        }
        Lookup::Ambiguous(keys) => Err(keys),
        Lookup::Missing => Err(Vec::new()),
    }
}

/// `$0` is where `- new` goes, on a line of its own.
#[track_caller]
fn check_append(key: &str, marked: &str) {
    for ending in ["\n", "\r\n"] {
        let [text, expected] =
            ["", "\n- new"].map(|it| marked.replace("$0", it).replace('\n', ending));
        assert_eq!(appended_at(&text, key, "- new"), Ok(expected), "{key}");
    }
}

#[test]
fn a_key_names_a_heading_of_any_level_a_path_or_a_block() {
    for key in ["People", "people", "Meeting#People", "### People", "#People"] {
        check_append(key, "## Meeting\n### People\n- Kim$0\n### Topics\n```\n### People\n```");
    }
    check_append("Meeting#content", "## Meeting\n- a$0\n### People\n- Kim");
    check_append("Meeting", "## Meeting\n- a\n### People\n- Kim$0");
    check_append("Log", "Log\n===\n- a$0\n\nNext\n---\n- b");
    check_append("Open items", "## Open items #work\n- a$0\n");
    check_append("B#C#", "## A\n### C#\n## B\n### C\n### C#\n- a$0");
    check_append("^id", "- a ^id\n  - b$0\n- c");
}

#[test]
fn each_candidate_of_an_ambiguous_key_names_one_heading() {
    let text = "## Day\n### Log\n### Log\n## Day\n## Night\n### Log\n";
    assert_eq!(appended_at(text, "Day", "x").unwrap_err(), ["day", "day_2"]);
    let keys = appended_at(text, "Log", "x").unwrap_err();
    assert_eq!(keys, ["Log[1]", "Log[2]", "Night#Log"]);
    let places = keys.iter().map(|key| appended_at(text, key, "x").unwrap().find('x').unwrap());
    assert_eq!(Vec::from_iter(places), [15, 23, 47]);
}

#[test]
fn an_append_goes_before_what_closes_the_text() {
    for trailer in [
        "\n\n\n%% kanban:settings\n```\n{}\n```\n%%",
        "\n\n[^1]: One\n\n    More of it.\n\n[a]: b.md \"B\"\n<!-- last -->\n",
        "\n\n***\n\n## Archive",
    ] {
        check_append("A", &format!("## A\n- a$0{trailer}"));
    }
    for end in
        ["```\n\n[a]: b\n```", "[Kim]: says hello", "<!-- toc -->\nx\n<!-- /toc -->", "a %%b%%"]
    {
        let text = format!("## A\n{end}");
        assert_eq!(appended_at(&text, "A", "new"), Ok(text + "\n\nnew"));
    }
    assert_eq!(appended_at("## A\n[a]: b", "A", "new").unwrap(), "## A\nnew\n\n[a]: b");
    assert_eq!(append_to_content("a\n\n[^1]: b\n", "new").unwrap(), "a\n\nnew\n\n[^1]: b\n");
    assert_eq!(
        add_last_section("## A\n\n%% x %%", "B", "b").unwrap(),
        "## A\n\n## B\nb\n\n%% x %%"
    );
}

#[test]
fn text_under_a_subheading_cannot_escape_it() {
    let text = "## A\n### B\n### C\n";
    let document = parse(text);
    let Lookup::Found(place) = Headings::of(&document, text, None).find("B") else { panic!() };
    let set = |new| edit_places(text, &document, &[(place, SectionEdit::Replace(new))]);
    assert!(["### D", "x\n---", "```", "%%\nx"].into_iter().all(|it| set(it).is_err()));
    assert_eq!(set("#### D").unwrap().0, "## A\n### B\n#### D\n### C\n");
}

#[test]
fn a_replacement_keeps_the_other_line_endings() {
    let text = "a\r\nb\na\r\nb\r";
    assert_eq!(replace_text(text, "a\nb", "c\nd", true).unwrap(), "c\r\nd\nc\r\nd\r");
    assert_eq!(replace_text(text, "a\nb", "", false), Err(EditError::Occurrences(2)));
    assert_eq!(replace_text(text, "", "x", true), Err(EditError::Occurrences(0)));
    assert_eq!(replace_text("", "", "x", false).unwrap(), "x");
}

#[test]
fn only_new_lists_become_block_lists() {
    let edited = with_block_lists(
        &block("a: [1]\nb: []"),
        block("a: [1, 2]\nb: [x, \"[[y]]\"] # why\nc: []"),
    );
    assert_eq!(edited, block("a: [1, 2]\nb: # why\n  - x\n  - \"[[y]]\"\nc: []"));
}
