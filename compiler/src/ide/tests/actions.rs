use super::*;

fn titles(fixture: &str) -> Vec<String> {
    at_cursor(fixture, |at| {
        actions(at.snapshot, at.catalog, at.file, Span::empty(at.offset), &|_| true)
            .into_iter()
            .map(|it| it.title)
            .collect()
    })
}

#[track_caller]
fn check(fixture: &str, title: &str, expected: &str) {
    let after = at_cursor(fixture, |at| {
        let actions = actions(at.snapshot, at.catalog, at.file, Span::empty(at.offset), &|_| true);
        Some(at.after(&actions.iter().find(|it| it.title.starts_with(title))?.change))
    });
    assert_eq!(after.as_deref(), Some(expected), "{:?}", titles(fixture));
}

#[track_caller]
fn check_rename(fixture: &str, name: &str, expected: &str) {
    let after = at_cursor(fixture, |at| {
        let rename = renameable_at(at.snapshot, at.file, at.offset)?.to(at.snapshot, name)?;
        Ok(at
            .after(&crate::rename::plan(at.snapshot, &rename).map_err(|it| it.to_string())?.into()))
    });
    assert_eq!(after.unwrap_or_else(|message: String| message), expected);
}

#[test]
fn a_broken_link_can_be_corrected_created_or_suppressed() {
    let fixture = "//- x/a.md\n[[ret$0yr]]\n//- retry.md";
    check(fixture, "Link to `retry`", "//- x/a.md\n[[retry]]");
    check(fixture, "Create", "//- x/retyr.md\n# retyr\n");
    check("//- x/a.md\n[b](y/New%20$0One.md)", "Create", "//- x/y/New One.md\n# New One\n");
    assert_eq!(titles(fixture).iter().filter(|it| it.contains("unresolved-link")).count(), 2);
}

#[test]
fn nothing_is_created_that_exists_or_could_not_be_read() {
    for link in [
        "[[kiln.v2$0]]",
        "[[../../out$0]]",
        "[[.git/x$0]]",
        "[[what?$0]]",
        "[[nul$0]]",
        "![[gone.png$0]]",
    ] {
        let titles = titles(&format!("//- a.md\n{link}\n//- kiln.v2.md\ntext"));
        assert!(!titles.iter().any(|it| it.starts_with("Create")), "{titles:?}");
    }
}

#[test]
fn a_missing_entity_gets_a_legal_type_in_its_folder() {
    let creations = |text: &str| {
        let mut titles = titles(&with_schema(&format!("//- decisions/a.md\n{text}")));
        titles.retain(|it| it.starts_with("Create"));
        titles
    };
    assert_eq!(
        creations("## Relationships\n- **OWNED_BY**: [[Ana$0]]"),
        ["Create `people/Ana.md` as person"]
    );
    assert_eq!(
        creations("[[b$0]]"),
        ["Create `b.md`", "Create `decisions/b.md` as decision", "Create `people/b.md` as person"]
    );
    let skeleton = "//- decisions/b.md\n---\ntype: decision\nstatus: proposed\n---\n\n# b\n\n## Context\n<!-- To do: What forced it. -->\n";
    check(&with_schema("//- a.md\n[[b$0]]"), "Create `decisions", skeleton);
}

#[test]
fn a_mention_becomes_a_link_that_reads_the_same() {
    let target = "\n//- sea-wall.md\n//- wall.md";
    check(
        &format!("//- a.md\nThe Sea w$0all.{target}"),
        "Link to",
        "//- a.md\nThe [[sea-wall|Sea wall]].",
    );
    check(&format!("//- a.md\nA W$0all.{target}"), "Link to", "//- a.md\nA [[Wall]].");
    assert!(titles(&format!("//- a.md\nA `w$0all`.{target}")).is_empty());
}

#[test]
fn an_extracted_section_keeps_every_link() {
    check(
        "//- a.md\n# A\n[[#Jib]]\n## Sa$0ils\n\nSee [[#Hull]], [[#Jib]] and [w].\n### Jib\nSmall. ^j\n\n## Hull\n\n[w]: https://example.com\
        \n//- x/b.md\n[[a#Sails]] [[a#^j|j]] [j](../a.md#jib)\n//- x/sails.md",
        "Extract",
        "//- sails-2.md\n# Sails\n\nSee [[a#Hull]], [[#Jib]] and [w].\n## Jib\nSmall. ^j\n\n[w]: https://example.com\n\
        \n//- a.md\n# A\n[[sails-2#Jib]]\n## Sails\n\n[[sails-2]]\n\n## Hull\n\n[w]: https://example.com\
        \n//- x/b.md\n[[a#Sails]] [[sails-2#^j|j]] [j](../sails-2.md#jib)",
    );
    check(
        "//- a.md\n## $0B\r\nx\r\n",
        "Extract",
        "//- b.md\n# B\r\n\r\nx\r\n\n//- a.md\n## B\r\n[[b]]\r\n",
    );
    assert!(titles("//- a.md\n## $0Empty\n\n## Next").is_empty());
}

#[test]
fn a_rename_is_about_what_the_cursor_is_on() {
    check_rename("//- a.md\n[[$0b]]\n//- b.md", "c", "//- a.md\n[[c]]\nb.md -> c.md");
    check_rename(
        "//- a.md\n[b]($0x/b.md)\n//- x/b.md",
        "y/c.md",
        "//- a.md\n[b](y/c.md)\nx/b.md -> y/c.md",
    );
    check_rename(
        "//- a.md\n![[$0b.base]]\n//- b.base",
        "c",
        "//- a.md\n![[c.base]]\nb.base -> c.base",
    );
    check_rename(
        "//- a.md\n---\nrat$0ing: 1\n---",
        "score",
        "to rename a field in every note, run `wikic refactor rename-field`",
    );
    check_rename("//- x/a.md\nwor$0ds", "c", "x/a.md -> x/c.md");
    check_rename("//- a.md\n[[b#P$0]]\n//- b.md\n## P", "Q", "//- a.md\n[[b#Q]]\n//- b.md\n## Q");
    check_rename("//- a.md\n[[#^p]] x ^$0p", "^q", "//- a.md\n[[#^q]] x ^q");
    check_rename(
        "//- a.md\n## plan\n[[#plan]] #pl$0an",
        "#goal",
        "//- a.md\n## plan\n[[#plan]] #goal",
    );
    check_rename(
        "//- old-bay.md\n# Old $0Bay",
        "New Bay",
        "//- old-bay.md\n# New Bay\nold-bay.md -> new-bay.md",
    );
    check_rename("//- 0001.md\n# Old $0Bay", "New Bay", "//- 0001.md\n# New Bay");
    check_rename("//- a.md\n[[$0b]]", "c", "`b` does not exist, so it cannot be renamed");
}

#[test]
fn a_mention_becomes_a_plain_link_whatever_stands_around_it() {
    let kiln = "\n//- kiln.md\n# Big oven";
    for (before, after) in [
        ("a|b\n-|-\nbig o$0ven|x", "a|b\n-|-\n[[kiln\\|big oven]]|x"),
        ("big o$0ven|b\n-|-", "[[kiln\\|big oven]]|b\n-|-"),
        ("a|b\n-|-\n\nbig o$0ven | x", "a|b\n-|-\n\n[[kiln|big oven]] | x"),
        ("Wow!ki$0ln", "Wow\\![[kiln]]"),
        ("Wow\\!ki$0ln", "Wow\\![[kiln]]"),
    ] {
        check(&format!("//- a.md\n{before}{kiln}"), "Link to", &format!("//- a.md\n{after}"));
    }
    for text in ["C:\\ki$0ln", "ki$0ln(v1.2)"] {
        assert_eq!(titles(&format!("//- a.md\n{text}{kiln}")), [""; 0]);
    }
}

#[test]
fn each_half_of_an_extraction_has_its_whole_definitions() {
    for end in ["[k]: #second", "```"] {
        assert!(titles(&format!("//- a.md\n[k]: #one\n\n## $0One\n[k]\n\n{end}")).is_empty());
    }
    check(
        "//- a.md\n## $0One\nx[^1]\n## Two\n\n[^1]: line one\n    line [two][k]\n\n[k]:\n  #two\n\n[^2]: other",
        "Extract",
        "//- one.md\n# One\n\nx[^1]\n\n[^1]: line one\n    line [two][k]\n\n[k]:\n  a.md#two\n\
        \n//- a.md\n## One\n[[one]]\n## Two\n\n[^1]: line one\n    line [two][k]\n\n[k]:\n  #two\n\n[^2]: other",
    );
    check(
        "//- a.md\n[k]\n## $0One\n### Sub\n[k]: #sub",
        "Extract",
        "//- one.md\n# One\n\n## Sub\n[k]: #sub\n\n//- a.md\n[k]\n## One\n[[one]]\n\n[k]: one.md#sub",
    );
}

#[test]
fn links_to_repeated_headings_follow_an_extraction() {
    let links = "\n//- b.md\n[x](a.md#notes) [y](a.md#notes-1) [[a#notes-1]]";
    check(
        &format!("//- a.md\n## $0One\n### Notes\n## Two\n### Notes{links}"),
        "Extract",
        "//- one.md\n# One\n\n## Notes\n\n//- a.md\n## One\n[[one]]\n## Two\n### Notes\
        \n//- b.md\n[x](one.md#notes) [y](a.md#notes) [[a#Notes]]",
    );
    check(
        &format!("//- a.md\n## One\n### Notes\n## $0Two\n### Notes{links}"),
        "Extract",
        "//- two.md\n# Two\n\n## Notes\n\n//- a.md\n## One\n### Notes\n## Two\n[[two]]\
        \n//- b.md\n[x](a.md#notes) [y](two.md#notes) [[two#Notes]]",
    );
}

#[test]
fn an_extracted_section_keeps_its_audience_and_a_required_type() {
    let fixture = "//- a.md\n---\ntype: memo\nwikic: {visibility: team, session: s}\n---\n## $0B\nx\
        \n//- wikic.toml\nmems.m.require_type = true";
    let (_, text) = at_cursor(fixture, |at| {
        let mut found =
            actions(at.snapshot, at.catalog, at.file, Span::empty(at.offset), &|_| true);
        found.pop().unwrap().change.created.unwrap()
    });
    let document = crate::syntax::parse(&text);
    assert_eq!(document.declared_type(), Some("memo"));
    let stamps = crate::edit::field_value(document.field("wikic").unwrap());
    assert_eq!(stamps, serde_json::json!({"visibility": "team"}));
}

#[test]
fn a_rename_gives_only_file_names_that_every_system_can_hold() {
    for (title, file) in
        [("New Bay", "New Bay"), ("New: Bay?", "new-bay"), ("Con", "con-2"), (".Net", "net")]
    {
        let expected = format!("//- Bay.md\n# {title}\nBay.md -> {file}.md");
        check_rename("//- Bay.md\n# B$0ay", title, &expected);
    }
    let refusal = "not every system can hold a file named `b?.md`; choose another name";
    check_rename("//- a.md\nwor$0ds", "b?", refusal);
}

#[test]
fn typing_goes_on_in_what_an_action_adds() {
    let note = |text: &str| with_schema(&format!("//- decisions/a.md\n{text}"));
    let typed = |fixture: &str, title: &str| {
        at_cursor(fixture, |at| {
            let all = actions(at.snapshot, at.catalog, at.file, Span::empty(at.offset), &|_| true);
            let action = all.into_iter().find(|it| it.title.starts_with(title)).unwrap();
            let mut text = at.after(&action.change).split_once('\n').unwrap().1.to_owned();
            text.replace_range(action.selection.unwrap().range(), "X");
            text
        })
    };
    // A field with a default is never missing.
    let without_default = note("$0# A\n").replace("default: proposed, ", "");
    assert!(typed(&without_default, "Add `status").starts_with("---\nstatus: X\n---\n"));
    assert!(typed(&note("$0# A\n"), "Add `## Context").ends_with("## Context\nX\n"));
    assert!(typed(&note("[[b$0]]"), "Create `decisions").ends_with("## Context\nX\n"));
}
