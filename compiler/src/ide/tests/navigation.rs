use super::*;

#[track_caller]
fn check_definition(fixture: &str, expected: &str) {
    let shown = at_cursor(fixture, |at| match definition(at.snapshot, at.file, at.offset) {
        Some(Definition::InFile(place)) => at.show(place),
        Some(Definition::OnDisk(path)) => format!("disk {path}"),
        Some(Definition::InSchema(place)) => {
            format!("{} {}", place.file.path, &place.file.text[place.span.range()])
        }
        None => String::new(),
    });
    assert_eq!(shown.trim(), expected);
}

#[track_caller]
fn check_references(fixture: &str, expected: &[&str]) {
    let shown = at_cursor(fixture, |at| {
        Vec::from_iter(
            references(at.snapshot, at.catalog, at.file, at.offset, false)
                .into_iter()
                .map(|it| at.show(it)),
        )
    });
    assert_eq!(shown, expected);
}

#[track_caller]
fn check_hover(fixture: &str, expected: &str) {
    let (_, hover) =
        at_cursor(fixture, |at| hover(at.snapshot, at.catalog, at.file, at.offset).unwrap());
    let parts = [vec![hover.title], hover.facts, hover.paragraphs, vec![hover.preview]].concat();
    assert_eq!(parts.join("|").trim_end_matches('|'), expected);
}

const OAK: &str = "\n//- oak.md\n# Oak\nTall.\n\nOld and\nrough. ^r\n## Bark\nBrown.\n## Leaf\n//- p.png\n//- x/main.rs (ignored)\n";

#[test]
fn a_link_leads_to_its_file_heading_block_or_attachment() {
    let check =
        |line: &str, expected| check_definition(&format!("//- x/a.md\n{line}{OAK}"), expected);
    check("$0[[oak]]", "oak.md");
    check("[[oak#bark|it$0]]", "oak.md ## Bark");
    check("[[oak#^r]]$0", "oak.md r");
    check("[[oak#go$0ne]]", "oak.md");
    check("![[p.$0png]]", "p.png");
    check("[t][$0r]\n\n[r]: ../oak.md#leaf", "oak.md ## Leaf");
    check("[c](main$0.rs)", "disk x/main.rs");
    check("[[el$0m]]", "");
    check("`[[o$0ak]]`", "");
}

#[test]
fn schema_names_lead_to_the_schema_and_show_its_guidance() {
    for (text, place, guidance) in [
        (
            "---\ntype: dec$0ision\n---",
            "decision",
            "decision|type|A choice.|Sections: Context, What we chose|Fields: status, urgent, owner",
        ),
        (
            "---\nsta$0tus: x\n---",
            "status",
            "status|string|required|default proposed|One of: proposed, accepted",
        ),
        ("## Con$0text", "context", "Context|section|required|What forced it."),
        (
            "## Relationships\n- **OWN$0ED_BY**: [[kim]]",
            "OWNED_BY",
            "OWNED_BY|relationship|from decision|to person|at most 1|Who answers.",
        ),
    ] {
        let fixture = with_schema(&format!("//- decisions/a.md\n{text}"));
        check_definition(&fixture, &format!("team.yaml {place}"));
        check_hover(&fixture, guidance);
    }
    let (_, about) =
        settings_hover(SettingsFormat::Schema, "types:\n  a:\n    paths: []", 18).unwrap();
    assert!(about.paragraphs[0].starts_with("Globs"));
}

#[test]
fn a_preview_shows_what_the_link_names() {
    check_hover(&format!("//- a.md\n[[oak#$0Bark]]{OAK}"), "Oak|oak.md|## Bark\nBrown.");
    check_hover(&format!("//- a.md\n[[oak#$0^r]]{OAK}"), "Oak|oak.md|Old and\nrough. ^r");
    let long = format!("//- a.md\n[[$0b]]\n//- b.md\n# B\n{}", "é".repeat(9000));
    check_hover(&long, &format!("B|b.md|{} …", "é".repeat(600)));
}

#[test]
fn references_to_files_places_tags_and_stubs() {
    let others = "\n//- b.md\n[[a]] [[a#Plan]] [p](a.md#plan) %% [[a]] %% #Soon [[gone]]";
    let all = ["b.md [[a]]", "b.md [[a#Plan]]", "b.md [p](a.md#plan)"];
    check_references(&format!("//- a.md\n# $0A\n## Plan\n[[#Plan]]{others}"), &all);
    check_references(&format!("//- a.md\n## Plan\nwor$0ds{others}"), &all);
    check_references(
        &format!("//- a.md\n## P$0lan\n[[#Plan]]{others}"),
        &["a.md [[#Plan]]", all[1], all[2]],
    );
    check_references(&format!("//- a.md\n$0#soon{others}"), &["a.md soon", "b.md Soon"]);
    check_references(&format!("//- a.md\n[[Go$0ne]]{others}"), &["a.md [[Gone]]", "b.md [[gone]]"]);
    at_cursor(&format!("//- a.md\n# $0A\n## Plan\n## None{others}"), |at| {
        let counts = backlink_counts(at.snapshot, at.file).into_iter();
        let counts =
            Vec::from_iter(counts.map(|(span, count)| (&at.snapshot.text(at.file)[span], count)));
        assert_eq!(counts, [("# A", 3), ("## Plan", 2)]);
    });
}

#[test]
fn mentions_are_whole_words_of_prose() {
    let fixture = "//- tide-gauge.md\n---\naliases: [潮位計]\n---\n$0# Level sensor\nA level sensor.\n//- b.md\n\
        ## Tide gauge\nThe Tide Gauge, tide gauges, `tide gauge`, [[tide-gauge]], #tide-gauge, https://x.org/tide-gauge.\n\
        LEVEL SENSOR と潮位計の値";
    let found = at_cursor(fixture, |at| {
        Vec::from_iter(unlinked_mentions(at.snapshot, at.file, 9).into_iter().map(|it| at.show(it)))
    });
    assert_eq!(found, ["b.md Tide Gauge", "b.md LEVEL SENSOR", "b.md 潮位計"]);
}

#[test]
fn the_catalog_follows_changes() {
    let mut project = Fixture::parse("//- a.md\n# Ash\n//- b.md\n# Aspen").project();
    let mut catalog = Catalog::new(&project.snapshot());
    let text = |text: &str| crate::Content::from_bytes(text.as_bytes());
    let changes =
        [("a.md", text("# Elm")), ("b.md", crate::Content::Missing), ("c.md", text("# Sassafras"))];
    let changed = project.apply(changes.map(|(path, content)| (path.into(), content)));
    let snapshot = project.snapshot();
    catalog.update(&snapshot, &changed);
    let found = catalog.find_entities("as", 9);
    assert_eq!(Vec::from_iter(found.iter().map(|it| snapshot.title(it.file))), ["Sassafras"]);
}

#[test]
fn the_best_names_are_found_among_many_in_any_order() {
    let names = (0..300).map(|number| format!("\n//- n{}.md", number * 7 % 300));
    at_cursor(&format!("//- a.md\n$0\n//- Né1.md{}", String::from_iter(names)), |at| {
        let titles = |query| {
            Vec::from_iter(
                at.catalog.find_entities(query, 3).iter().map(|it| at.snapshot.title(it.file)),
            )
        };
        assert_eq!(titles("n1"), ["n1", "n10", "n11"]);
        assert_eq!(titles("ne"), ["Né1"]);
    });
}

#[test]
fn a_base_explains_its_functions_properties_and_formulas() {
    let check = |filter: &str, expected| {
        let base = format!("//- a.base\nformulas:\n  twice: n * 2\nfilters: {filter}");
        check_hover(&with_schema(&format!("{base}\n//- b.md\n---\nn: 1\n---")), expected);
    };
    check("file.name.lo$0wer()", "string.lower(): string|The text in lower case.");
    check("to$0day() > 1", "today(): date|The present day.");
    check("1 < $0n", "n|property|in 1 note");
    check("note.urg$0ent", "urgent|boolean|in 0 notes|Cannot wait.");
    check("formula.tw$0ice", "twice|formula|n * 2");
}

#[test]
fn a_base_takes_every_cursor() {
    let text = "formulas:\r\n  'é': \"a.\\\"é\" # c\nfilters:\n  - '!(é).x(''a'', \"[[é]]\")).'\n  - ).\nviews:\n- order:\n  - note.é.\n  summaries:\n    é: é";
    at_cursor(&format!("//- a.base\n$0{text}"), |At { snapshot, catalog, file, .. }| {
        for offset in (0..=text.len()).filter(|offset| text.is_char_boundary(*offset)) {
            let completed = completions(snapshot, catalog, file, offset).map(|it| it.span);
            let explained = hover(snapshot, catalog, file, offset).map(|it| it.0);
            for span in completed.into_iter().chain(explained) {
                assert!(span.touches(offset) && !text[span].contains(['\r', '\n']));
            }
        }
    });
}
