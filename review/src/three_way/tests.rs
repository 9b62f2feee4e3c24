use super::{Direction, is_same_content, merge};

/// `|` stands for a line ending. Each case also holds where git has made the present note's CRLF.
#[track_caller]
fn check(base: &str, wanted: &str, present: &str, expected: Option<&str>) {
    for ending in ["\n", "\r\n"] {
        let merged = merge(
            &base.replace('|', "\n"),
            &wanted.replace('|', "\n"),
            &present.replace('|', ending),
            Direction::Undo,
        );
        assert_eq!(merged, expected.map(|it| it.replace('|', ending)));
    }
}

#[test]
fn edits_that_only_touch_are_both_kept() {
    check("x||A|", "x|", "x||A||B|", Some("x||B|"));
    check("x||A", "x", "x||A||B", Some("x||B"));
    check("a|b|c|", "a|B|c|", "A|b|C|", Some("A|B|C|"));
}

#[test]
fn edits_of_one_line_or_within_removed_lines_collide() {
    check("a|b|", "a|c|", "a|d|", None);
    check("a|b|c|d|", "a|d|", "a|b|new|c|d|", None);
    check("a|", "a|b|", "a|c|", None);
    check("a|b|", "a|c|", "a|c|", Some("a|c|"));
}

#[test]
fn a_repeated_line_is_not_edited_in_place_of_its_twin() {
    let [ticked, open] = ["x", " "].map(|it| format!("# Mon|[ ] gym|read|# Tue|[{it}] gym|cook|"));
    check(&ticked, &open, "# Mon|[x] gym|read|", None);
    check(&ticked, &open, "# Mon|[x] gym|", None);
    check("# Tue||[x] run|", "# Tue||[ ] run|", "# Tuesday||[x] run||# Wed||[x] run|", None);
    check(&ticked, &open, "# Tue|[x] gym|", Some("# Tue|[ ] gym|"));
    check(
        &ticked,
        &open,
        "# Mon|[x] gym|read|# Tue|[x] gym|",
        Some("# Mon|[x] gym|read|# Tue|[ ] gym|"),
    );
}

#[test]
fn stamps_never_collide() {
    check(
        "---|last_modified: 2026-02-02|size: 2|---|x|",
        "---|last_modified: 2026-01-01|size: 1 # mine|---|x|",
        "---|last_modified: 2026-03-03|size: 2|verified: [{ by: human:a }]|---|x|",
        Some("---|last_modified: 2026-03-03|size: 1 # mine|verified: [{ by: human:a }]|---|x|"),
    );
    assert!(is_same_content("---\na: 1\n---\nx", "---\r\na: 1\r\nverified: []\r\n---\r\nx\r\n"));
    assert!(!is_same_content("---\na: 1\n---\nx", "---\na: 2\n---\nx"));
}

#[test]
fn fields_merge_by_key_and_lists_by_item() {
    check(
        "---|aliases: [a]|---|x|",
        "x|",
        "---|aliases: [a, b]|---|x|",
        Some("---|aliases: [b]|---|x|"),
    );
    check("---|a: 1|---|x|", "x|", "---|a: 1|b: 2|---|x|", Some("---|b: 2|---|x|"));
    check("---|a: 1|---|", "---|a: 2|---|", "---|a: 3|---|", None);
    check(
        "---|wikic: { s: x, archived: y1 }|---|",
        "---|wikic: { s: x }|---|",
        "---|wikic: { s: x, archived: y1, v: z }|---|",
        Some("---|wikic: { s: x, v: z }|---|"),
    );
}

#[test]
fn rows_merge_one_by_one() {
    let one = "# A||## Relationships|- **USES**: [[b]]|";
    let other = "# A||## Relationships|- **USES**: [[c]]|";
    let both = "# A||## Relationships|- **USES**: [[b]]|- **USES**: [[c]]|";
    check(one, "# A|", both, Some(other));
    check("# A|", one, other, Some("# A||## Relationships|- **USES**: [[c]]|- **USES**: [[b]]|"));
    check(&one.replace("]]", "]] <!-- wikic: proposed -->"), "# A|", both, Some(other));
    check(one, "# A|", &one.replace("]]", "]] — mine"), None);
    // The parent was changed once more.
    check(one, other, &one.replace("[b]", "[d]"), None);
}

#[test]
fn an_edit_remains_when_it_is_touched_up_and_not_when_it_is_replaced() {
    use super::Remains::{All, Nothing, Part};
    let cases = [
        ("a|Two tonnes.|z", "a|Nine tonnes.|z", "a|Nine tonnes at most.|z", Part),
        ("a|Two tonnes.|z", "a|Nine tonnes.|z", "a|Two tonnes.|z|Nine lives.", Nothing),
        ("a|Two tonnes.|z", "a|Nine tonnes.|z", "a|Two tonnes at most.|z", Nothing),
        ("a|Two tonnes.|z", "a|Nine tonnes.|z", "a|Ten tonnes.|z", Nothing),
        ("a|b|c", "a|b|c|The brake is worn.", "The brake is worn.|a|b|c", All),
        ("a|b|c", "a|b|c|The brake is worn.", "a|b|c|The hook is new.", Nothing),
        ("a|Old advice here.|z", "a|z", "a|Mine.|z", All),
        ("a|Old advice here.|z", "a|z", "a|Old advice here, still.|z", Nothing),
        ("a|m|z", "A|m|Z", "A|m|z", Part),
        ("- [ ] Oil|z", "- [x] Oil|z", "- [ ] Oil it|z", Nothing),
        ("Go|z", "**Go**|z", "**Go** now|z", Part),
        ("荷重は二トン|z", "荷重は九トン|z", "荷重は九トンまで|z", Part),
        ("one|two|three", "two|one|three", "one|two|three|four", Nothing),
    ];
    for (before, after, present, expected) in cases {
        let [old, new, now] = [before, after, present].map(|it| it.replace('|', "\n") + "\n");
        assert_eq!(super::remains(&old, &new, &now), expected, "{before} to {after} in {present}");
    }
}
