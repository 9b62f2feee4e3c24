use proptest::prelude::*;

use super::*;
use crate::text::apply_edits;

#[track_caller]
fn check_links(text: &str, expected: &[&str]) {
    let describe = |link: &Link| match &link.fragment {
        Some(fragment) => format!("{}#{}", link.target, fragment.text),
        None => link.target.to_string(),
    };
    assert_eq!(parse(text).links.iter().map(describe).collect::<Vec<_>>(), expected);
}

#[track_caller]
fn check_fix(text: &str, at: &str, fixed: &str) {
    let document = parse(text);
    let [problem] = &*document.problems else { panic!("{:?}", document.problems) };
    assert_eq!(&text[problem.span], at);
    assert_eq!(apply_edits(text, &problem.fix).unwrap(), fixed);
}

fn marks(text: &str, kind: MarkKind) -> Vec<&str> {
    parse(text).marks_of(kind).map(|span| &text[span]).collect()
}

#[test]
fn finds_every_form_of_link() {
    check_links(
        "[[a#h|label]] ![[b.png]] [t](c.md#x) ![alt](<d e.png> \"title\")\n\n[f]: f%20g.md 'F'\n",
        &["a#h", "b.png", "c.md#x", "d e.png", "f g.md"],
    );
    check_links(
        "[![badge](a.svg)](b.md) [t](c(1).md) [t](d.png?raw=true)",
        &["b.md", "a.svg", "c(1).md", "d.png"],
    );
    check_links(
        "[[ a ]] [[a [1]]] [[[b]]] [[#top]] [[c_d_e]]",
        &["a", "a [1]", "b", "#top", "c_d_e"],
    );
}

#[test]
fn spans_hold_the_source_of_each_part() {
    let text = "é ![[ sea map #North\\|the map]] [*t*](sea%20maps/a.md#b \"c\")";
    let document = parse(text);
    let parts = |link: &Link| {
        [link.target_span, link.fragment.as_ref().unwrap().span, link.label_span]
            .map(|it| &text[it])
    };
    assert_eq!(parts(&document.links[0]), ["sea map", "North", "the map"]);
    assert_eq!(parts(&document.links[1]), ["sea%20maps/a.md", "b", "*t*"]);
    assert!(document.links[0].is_embed && text[document.links[0].span].starts_with('!'));
}

#[test]
fn code_math_html_and_urls_hold_no_links() {
    check_links("`[[a]]` $[[b]]$ <!-- [[c]] --> \\[[d]] [[e\nf]] [[]] [x](https://a.b/[[g]])", &[]);
    check_links(
        "```\n[[a]]\n\n[[b]]\n```\n\n    [[c]]\n\n<div>\n[[d]]\n</div>\n\n$$\n[[e]]\n$$",
        &[],
    );
    check_links(
        "[m](mailto:a@b.c) [p](//host/x) [[1]](https://a.b) [t]({{url}})\n\n[//]: remark",
        &[],
    );
    check_links("[[1](a.md), [2](b.md)]]", &["a.md", "b.md"]);
}

#[test]
fn links_in_percent_comments_are_kept_apart() {
    let places = |text| parse(text).links.iter().map(|link| link.place).collect::<Vec<_>>();
    assert_eq!(
        places("%% [[a]]\n\n[b](b.md) %% [[c]]"),
        [LinkPlace::Comment, LinkPlace::Comment, LinkPlace::Body]
    );
    assert_eq!(places("`%%` 100%% sure [[a]]"), [LinkPlace::Body]);
}

#[test]
fn a_pipe_in_a_table_needs_its_backslash() {
    let table = |cell: &str| format!("| a | b |\n|---|---|\n| {cell} | x |\n");
    check_links(&table("[[oak\\|tree]]"), &["oak"]);
    check_links(&table("`[[oak|tree]]`"), &[]);
    check_fix(&table("[[oak|tree]]"), "[[oak|tree]]", &table("[[oak\\|tree]]"));
}

#[test]
fn finds_links_in_frontmatter_strings() {
    check_links(
        "---\na: \"[[x\\\"y]]\"\nb: ['[[Kim''s]]', \"[t](c.md)\"]\nc: |\n      [t](d.md) `[[no]]`\nd: \"[[long\n  name]]\"\n---\n",
        &["x\"y", "Kim's", "c.md", "d.md", "long name"],
    );
}

#[test]
fn an_unquoted_link_counts_and_gets_quotes() {
    check_links("---\nowner: [[kim]]\ngrid: [[1, 2]]\n---\n", &["kim"]);
    check_fix("---\nowner: [[kim]]\n---\n", "[[kim]]", "---\nowner: \"[[kim]]\"\n---\n");
    check_fix("---\nowner: &a[[kim]]\n---\n", "[[kim]]", "---\nowner: &a \"[[kim]]\"\n---\n");
}

#[test]
fn scalars_keep_their_text() {
    let document =
        parse("---  \r\na: no\r\nb: 1.10\r\nc: 007\r\nd:\r\n---\t\r\nbody\r\n---\r\ne: 1\r\n---");
    let values: Vec<_> = document.entries().iter().map(|entry| entry.value.text()).collect();
    assert_eq!(values, [Some("no"), Some("1.10"), Some("007"), None]);
}

#[test]
fn quoting_mends_broken_yaml() {
    check_fix(
        "---\nsource: Book: part two\n---\n",
        ": part two",
        "---\nsource: \"Book: part two\"\n---\n",
    );
    check_fix(
        "---\nby: @kim\nat: {{date}}\n---\n",
        "@kim",
        "---\nby: \"@kim\"\nat: \"{{date}}\"\n---\n",
    );
    check_fix("---\nk: [\nb: 1\n---\n", "[", "---\nk: [\nb: 1\n---\n");
    check_fix("\n---\nb: 1\n---\n", "---", "---\nb: 1\n---\n");
}

#[test]
fn broken_yaml_keeps_the_other_keys_and_all_links() {
    let text = "---\ntitle: Kept\nsee: [[a]], [[b]]\ntags: [x]\n---\n[[c]]";
    check_links(text, &["a", "b", "c"]);
    let document = parse(text);
    assert_eq!((document.title(), document.entries().len()), (Some("Kept"), 2));
    assert_eq!(document.problems.len(), 1);
}

#[test]
fn frontmatter_faults_name_their_cause() {
    let cause = |text: &str| {
        let problem = &parse(text).problems[0];
        format!("{} / {}", problem.message, problem.help)
    };
    assert!(cause("---\na: 1\na: 2\n---\n").contains("`a` appears twice"));
    assert!(cause("---\na: 1\n\nbody").contains("never closed"));
    assert!(cause("---\na:\u{a0}1\n---\n").contains("non-breaking space"));
    assert!(
        cause(&format!("---\na: {}{}\n---\n", "[ ".repeat(99), " ]".repeat(99)))
            .contains("64 deep")
    );
    assert!(cause(&format!("---\na: {}\n---\n", "x".repeat(1 << 20))).contains("1 MiB"));
    let bomb: String =
        (1..30).map(|n| format!("k{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    assert!(cause(&format!("---\nk0: &a0 x\n{bomb}---\n")).contains("aliases expand"));
}

#[test]
fn tags_and_aliases_take_every_shape() {
    let text =
        "---\ntags: a, b\naliases: [One, ~, 2]\n---\n#c/d x#no #12 `#no` [[#no]] #é_🧭.\n# Title";
    let document = parse(text);
    let tags: Vec<_> =
        document.tags(text).inspect(|it| assert_eq!(it.0, &text[it.1])).map(|it| it.0).collect();
    assert_eq!(tags, ["a", "b", "c/d", "é_🧭"]);
    assert_eq!(document.aliases().collect::<Vec<_>>(), ["One", "2"]);
}

#[test]
fn finds_block_ids_anchors_and_directives() {
    assert_eq!(marks("text ^one\n\n^two\n\nx^2\n`a ^no`\n", MarkKind::BlockId), ["one", "two"]);
    assert_eq!(
        marks("<a name='a'></a>\n\n## T {#b}\n\n<!-- id=\"no\" -->", MarkKind::Anchor),
        ["a", "b"]
    );
    assert_eq!(
        marks(
            "---\na: \"# wikic-no\" \nb: 1 # wikic-a\n---\n<!-- wikic-b -->\n`<!-- wikic-no -->`",
            MarkKind::Directive
        ),
        ["# wikic-a", "<!-- wikic-b -->"]
    );
}

#[test]
fn sections_end_at_the_next_top_heading() {
    let text = "Boat\n===\n## *Big* sails ##\nold\n### Jib\n> ## Quoted\n## Hull\n# Appendix\n";
    let document = parse(text);
    let sections: Vec<_> =
        document.sections(text).map(|it| (it.heading.text.as_str(), &text[it.body])).collect();
    assert_eq!(sections, [("Big sails", "\nold\n### Jib\n> ## Quoted\n"), ("Hull", "\n")]);
    assert_eq!(document.title(), Some("Boat"));
}

#[test]
fn reads_relationship_rows() {
    let text = "## Relationships\n- **DependsOn**: [[a]] — why <!-- c -->\n* **USES:** [b](b.md)\n- see [[c]]\n## Next\n- **USES**: [[d]]";
    let document = parse(text);
    let rows: Vec<_> =
        document.rows.iter().map(|it| (it.name.as_str(), it.link, &text[it.description])).collect();
    assert_eq!(rows, [("DEPENDS_ON", 0, "why"), ("USES", 1, "")]);
    assert_eq!(marks(text, MarkKind::MalformedRow), ["- see [[c]]"]);
}

#[test]
fn a_conflict_is_one_problem_and_an_example_is_none() {
    let conflict = "<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> topic\n";
    let kinds = |text: &str| parse(text).problems.iter().map(|it| it.kind).collect::<Vec<_>>();
    assert_eq!(kinds(conflict), [ProblemKind::MergeConflict]);
    assert_eq!(kinds(&format!("---\n{conflict}---\n")), [ProblemKind::MergeConflict]);
    assert_eq!(kinds(&format!("```\n{conflict}```\n")), []);
}

const PIECES: &[&str] = &[
    "---\n",
    "\n",
    "\r\n",
    "\r",
    "[[",
    "]]",
    "[",
    "](",
    ")",
    "|",
    "\\",
    "#",
    "## ",
    "é",
    "🧭",
    "a",
    " ",
    "`",
    "```\n",
    "%%",
    "k: ",
    "- ",
    "\"",
    "'",
    "&x ",
    "*x",
    "{",
    "}",
    "<",
    ">",
    "^",
    "$",
    "]: ",
    "!",
    "\t",
    "|-|\n",
    "## Relationships\n- **A**: ",
    "<!--",
    "-->",
    ": |\n  ",
    "? ",
    "tags: ",
];

proptest! {
    #![proptest_config(crate::fixture::seeded(3000))]

    #[test]
    fn every_span_of_any_text_can_be_sliced(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..24),
        cut in 0..24usize,
    ) {
        let (head, tail) = pieces.split_at(cut.min(pieces.len()));
        for text in [pieces.concat(), format!("---\nk: {}\n---\n{}", head.concat(), tail.concat())] {
            let document = parse(&text);
            for link in &document.links {
                prop_assert!(link.span.covers(link.target_span) && link.span.covers(link.label_span));
            }
            let spans = (document.links.iter().flat_map(|it| [it.span, it.target_span, it.label_span]))
                .chain(document.headings.iter().flat_map(|it| [it.span, it.text_span]))
                .chain(document.marks.iter().map(|it| it.span))
                .chain(document.problems.iter().map(|it| it.span))
                .chain(document.tags(&text).map(|it| it.1));
            for span in spans {
                prop_assert!(text.get(span.range()).is_some());
            }
        }
    }
}

#[test]
fn a_quoting_fix_never_changes_what_was_meant() {
    let fixed = |yaml: &str| {
        let text = format!("---\n{yaml}\n---\n");
        let fixed = apply_edits(&text, &parse(&text).problems[0].fix).unwrap();
        fixed[4..fixed.len() - 5].to_owned()
    };
    assert_eq!(fixed("k: [Kim, @kim]"), "k: [Kim, \"@kim\"]");
    assert_eq!(fixed(r#"k: "C:\Users\me""#), r#"k: "C:\\Users\\me""#);
    assert_eq!(fixed("k: 'it's ok'"), "k: \"it's ok\"");
    assert_eq!(fixed("k: [WIP] plan"), "k: \"[WIP] plan\"");
    for uncertain in ["k: {a: @b}", "k: &a v: w\nj: *a", "k: 'a' and 'b'"] {
        assert_eq!(fixed(uncertain), uncertain);
    }
}

#[test]
fn math_blocks_and_the_syntax_of_site_generators_hold_no_links() {
    check_links("$$\nf[x](y)\n=\nz\n$$\n[[a]]\n\n$$\n[[b]]\n\n- c\n$$\n[[d]]", &["a", "d"]);
    check_links("```\n$$\n```\n[[a]]\n$$\n[[b]]", &["a", "b"]);
    check_links("+++\n[[menu.main]]\n+++\n[[_TOC_]] [[a]]", &["a"]);
}

#[test]
fn a_link_in_a_heading_counts_as_it_is_shown() {
    assert_eq!(parse("# See [[real|Nick]] and [[b]]").title(), Some("See Nick and b"));
    assert_eq!(parse("# `[[a|b]]`").title(), Some("[[a|b]]"));
}

#[test]
fn json_that_is_cut_off_is_reported_at_its_end() {
    let text = "{\"a\": \"b\",\n";
    assert_eq!(&text[super::parse_json(text).unwrap_err().span], ",");
}
