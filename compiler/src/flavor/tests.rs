use super::samples::*;
use crate::fixture::Fixture;
use crate::text::apply_edits;
use crate::{Project, Snapshot};

/// The paths that the links of a fixture's last file lead to, then the rules that report them.
fn outcome(fixture: &str) -> String {
    let fixture = Fixture::parse(fixture);
    let project = fixture.project();
    let snapshot = project.snapshot();
    assert_eq!(snapshot.settings().schema_findings(), []);
    let file = snapshot.file(&fixture.files.last().unwrap().0).unwrap();
    let targets = snapshot.resolutions(file).iter().filter_map(|it| it.file());
    let rules = snapshot.diagnostics(file).into_iter().map(|it| it.rule.name);
    Vec::from_iter(targets.map(|it| &**snapshot.path(it)).chain(rules)).join(" ")
}

#[test]
fn each_link_leads_where_its_tool_takes_it() {
    let mut wrong = Vec::new();
    for sample in SAMPLES {
        for (source, expected) in sample.links {
            let fixture = format!("{}\n\n{source}", sample.files);
            for fixture in [fixture.replace("\n\n", "\n\r\n"), fixture] {
                let actual = outcome(&fixture);
                if actual != *expected {
                    wrong.push(format!("{source:?} gave {actual:?}, not {expected:?}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_sample_has_its_flavor() {
    let flavors = SAMPLES.map(|sample| {
        let fixture = Fixture::parse(sample.files);
        let config = fixture.settings().unwrap().config;
        config.site_of(&fixture.files.last().unwrap().0).unwrap().flavor.name()
    });
    let expected = "plain obsidian dendron logseq github-wiki gitlab-wiki mkdocs vitepress docusaurus mdbook hugo jekyll";
    assert_eq!(flavors.join(" "), expected);
}

#[test]
fn another_tools_file_of_the_same_name_marks_nothing() {
    let note = "//- b.md\n//- a.md\n[[b|c]] [b](b.html)";
    for other in ["config.toml\nport = 1", "_config.yml\nsource_dir: x", "Home.md"] {
        assert_eq!(outcome(&format!("//- {other}\n{note}")), "b.md unresolved-link");
    }
    // What lies outside the site's sources is read on GitHub.
    assert_eq!(outcome(&format!("//- mkdocs.yml\n{note}")), "b.md unresolved-link");
}

#[test]
fn the_config_names_a_flavor_or_changes_a_setting() {
    let with =
        |config: &str| outcome(&format!("//- wikic.toml\n{config}\n//- b.md\n//- a.md\n[[c|b]]"));
    assert_eq!(with(""), "unresolved-link");
    assert_eq!(with("flavor = 'github-wiki'"), "b.md");
    assert_eq!(with("links.label = 'first'"), "b.md");
    assert_eq!(with("mems.m = { flavor = 'dendron', links.label = 'last' }"), "unresolved-link");
    assert_eq!(with("flavor = 'plain'\n//- dendron.yml"), "unresolved-link");
    let rooted = "//- wikic.toml\nlinks.roots = { static = '/' }\n//- static/p.png\n//- x/a.md\n![p](/p.png)";
    assert_eq!(outcome(rooted), "static/p.png");
}

#[test]
fn ignore_patterns_hide_only_their_own_kind() {
    let with = |pattern: &str| {
        let note = "[a](api/x.html) [b](#config.a) [the type][api.Boat]";
        outcome(&format!("//- wikic.toml\nlinks.ignore = ['{pattern}']\n//- a.md\n{note}"))
    };
    assert_eq!(with("*"), "a.md unresolved-heading undefined-reference");
    assert_eq!(with("#config.*"), "a.md unresolved-link undefined-reference");
    assert_eq!(
        outcome("//- wikic.toml\nlinks.ignore = ['[*]']\n//- a.md\nSo.[^1]"),
        "undefined-reference"
    );
    assert_eq!(with("[api.*]"), "a.md unresolved-link unresolved-heading");
}

#[test]
fn canvases_and_bases_have_links() {
    let ending_in = |file: &str| {
        let (before, rest) = OBSIDIAN.files.split_once(&format!("//- v/{file}\n")).unwrap();
        let (text, after) = rest.split_once("\n//- ").unwrap();
        format!("{before}//- {after}\n//- v/{file}\n{text}")
    };
    let (base, canvas) = (ending_in("Bases/Books.base"), ending_in("Board.canvas"));
    assert_eq!(outcome(&base), "v/Categories/Books.md v/References/Dune.md");
    assert_eq!(
        outcome(&canvas),
        "v/Categories/Books.md v/References/Dune.md v/Files/map.png v/Files/map.png"
    );
    assert_eq!(outcome(&base.replace("(\"", "(\"x")), ["unresolved-link"; 3].join(" "));
    assert_eq!(outcome("//- a.canvas\n{\"nodes\": [{\"file\": \"b.md\"}]}"), "unresolved-link");
}

#[test]
fn a_file_that_cannot_be_parsed_is_one_finding_at_its_place() {
    assert_eq!(
        outcome("//- a.base\nfilters: link(\"gone\")\nviews: [\n  a: b: c\n"),
        "invalid-base"
    );
    for (path, text, line) in [
        ("a.canvas", "{\"nodes\": [\n{\"file\": \"gone.md\",}\n]}", 2),
        ("mkdocs.yml", "site_name: a\nnav: b: c\n", 2),
        ("a.canvas", "\n[1]", 2),
        ("a.canvas", "{\n\"nodes\": {\"a\": {\"file\": \"b.md\"}}}", 2),
        ("a.canvas", "{\"nodes\": [\n{\"type\": \"file\", \"file\": 3}]}", 2),
        ("logseq/config.edn", "{:a \\] :b \"]\" ; ]\n:c [}", 2),
        ("logseq/config.edn", "{\n:a \"b}", 2),
        ("config/_default/hugo.toml", "a = 1\nb = ", 2),
        ("book.toml", "[book]\nsrc = \n", 2),
        (".obsidian/app.json", "{\n\"a\": }", 2),
    ] {
        let project = Fixture::parse(&format!("//- {path}\n{text}")).project();
        let snapshot = project.snapshot();
        let of_settings =
            snapshot.settings().schema_findings().iter().map(|it| it.diagnostic.clone());
        let found = Vec::from_iter(
            snapshot.files().flat_map(|it| snapshot.diagnostics(it)).chain(of_settings),
        );
        let places =
            found.iter().map(|it| (it.rule.name, text[..it.span.start()].split('\n').count()));
        assert_eq!(Vec::from_iter(places), [("malformed-file", line)], "{path}");
    }
}

/// Where each link of the workspace leads, and whether its fragment is found.
fn destinations(project: &Project) -> Vec<String> {
    let snapshot: Snapshot = project.snapshot();
    let of_file = |file| {
        let indexes = 0..snapshot.document(file).links.len();
        let reached = Vec::from_iter(indexes.map(|index| snapshot.link_destination(file, index)));
        let name =
            |(to, span): (_, crate::text::Span)| (snapshot.path(to), &snapshot.text(to)[span]);
        format!(
            "{}: {:?}",
            snapshot.path(file),
            Vec::from_iter(reached.into_iter().map(|it| it.map(name)))
        )
    };
    snapshot.documents().map(of_file).collect()
}

#[test]
fn no_safe_fix_changes_where_a_link_leads() {
    let mut applied = 0;
    // Each flavor's files meet the links of every flavor, and some that invite a fix.
    let tempting = [
        "[[Setup|guide.setup]] [[Other|setup]] [[The plan]]",
        "|a|\n|-|\n|[[Setup|setup]]|",
        "[s](SETUP.md) [p](p.png) [s](setup.md#ONE)",
    ];
    let links = SAMPLES.iter().flat_map(|it| it.links).map(|(source, _)| *source);
    let links = Vec::from_iter(links.chain(tempting)).join("\n\nAnd:\n\n");
    for sample in SAMPLES {
        let fixture = Fixture::parse(&format!("{}\n\n{links}", sample.files));
        let (path, project) = (&fixture.files.last().unwrap().0, fixture.project());
        let (snapshot, before) = (project.snapshot(), destinations(&project));
        let file = snapshot.file(path).unwrap();
        for finding in snapshot.diagnostics(file) {
            for fix in finding.fixes.iter().filter(|it| it.is_safe) {
                let text = apply_edits(snapshot.text(file), &fix.edits).unwrap();
                let start = sample.files.rfind("//- ").unwrap();
                let fixed =
                    Fixture::parse(&format!("{}//- {path}\n{text}", &sample.files[..start]));
                assert_eq!(destinations(&fixed.project()), before, "{path}: {finding:?}");
                applied += 1;
            }
        }
    }
    assert!(applied > 12, "{applied}");
}

#[test]
fn a_label_that_may_be_the_target_is_not_fixed_unseen() {
    let project = Fixture::parse(
        "//- other.md\n# Setup\n//- guide.setup.md\n//- a.md\n[[Setup|guide.setup]]",
    )
    .project();
    let snapshot = project.snapshot();
    let found = snapshot.diagnostics(snapshot.file("a.md").unwrap());
    assert!(matches!(&found[..], [only] if only.fixes.iter().all(|it| !it.is_safe)));
}

#[test]
fn a_fix_is_only_a_guess_if_another_tool_may_read_the_link_otherwise() {
    let is_safe = |fixture: &str| {
        let project = Fixture::parse(&format!("//- other.md\n# Intro\n{fixture}")).project();
        let snapshot = project.snapshot();
        let found = snapshot.diagnostics(snapshot.file("B/a.md").unwrap());
        assert_eq!(found.len(), 1, "{found:?}");
        found[0].fixes[0].is_safe
    };
    assert!(is_safe("//- B/a.md\n[[Intro|the start]]"));
    assert!(!is_safe("//- B/a.md\n[[Intro|guide.missing]]"));
    assert!(!is_safe("//- B/a.md\n[[Intro|dendron://v/a b]]"));
    assert!(is_safe("//- A/X.md\n//- B/a.md\n[x](X)"));
    assert!(!is_safe("//- A/X.md\n//- B/sub/X.md\n//- B/a.md\n[x](X)"));
}

#[test]
fn obsidian_takes_the_namesake_below_the_links_folder_and_then_the_shortest() {
    let among = |files: &[&str]| {
        let files = files.join("\n//- ");
        outcome(&format!("//- .obsidian/app.json (ignored)\n//- {files}\n//- B/a.md\n[[X]]"))
    };
    assert_eq!(among(&["A/X.md", "B/sub/X.md"]), "B/sub/X.md");
    assert_eq!(among(&["A/X.md", "B2/sub/X.md"]), "B2/sub/X.md");
    assert_eq!(among(&["X.md", "B/X.md"]), "X.md");
    assert_eq!(among(&["A/X.md", "C/sub/X.md"]), "A/X.md");
    assert_eq!(among(&["Attic/X.md", "C/X.md"]), "C/X.md ambiguous-link");
}

#[test]
fn a_broken_settings_file_is_read_up_to_its_fault_and_excuses_what_depends_on_it() {
    let found = |settings: &str, config: &str| {
        let notes = "//- src/b.md\n//- src/a.md\n[b](/b/) [c](c.md)";
        let source = format!("//- wikic.toml\n{config}\n//- mkdocs.yml\n{settings}\n{notes}");
        let project = Fixture::parse(&source).project();
        let snapshot = project.snapshot();
        let file = snapshot.file("src/a.md").unwrap();
        (snapshot.resolutions(file)[0].file().is_some(), snapshot.diagnostics(file).len())
    };
    assert_eq!(found("docs_dir: src\nx: [\n  a,\n  b: c: d", ""), (true, 1));
    assert_eq!(found("x: a: b\ndocs_dir: src", ""), (false, 1));
    // With nothing else to fail the check, the link has to.
    assert_eq!(found("x: a: b\ndocs_dir: src", "rules.malformed-file = 'off'"), (false, 2));
}

#[test]
fn a_missing_folder_of_notes_is_named_at_its_place() {
    for (path, text) in [
        ("mkdocs.yml", "docs_dir: gone"),
        ("book.toml", "[book]\nsrc = 'gone'"),
        ("hugo.toml", "contentdir = 'gone'"),
        ("_config.yml", "source: gone"),
        ("dendron.yml", "workspace:\n  vaults:\n    - fsPath: gone"),
    ] {
        let places = |note: &str| {
            let project = Fixture::parse(&format!("//- {note}\n//- {path}\n{text}")).project();
            let found = project.snapshot().unmatched_settings(&[]);
            Vec::from_iter(found.iter().map(|it| it.text[it.diagnostic.span].to_owned()))
        };
        assert_eq!(places("src/a.md"), ["gone"], "{path}");
        assert_eq!(places("gone/a.md"), [""; 0], "{path}");
    }
}

#[test]
fn a_translation_or_an_unlisted_version_links_among_its_own_pages() {
    let french = "i18n/fr/docusaurus-plugin-content-docs/current";
    let site =
        "//- docusaurus.config.js\ndocs: { routeBasePath: '/' }\n//- docs/b.md\n//- docs/c.md";
    let start = "a.md\n---\nslug: /\n---\n[b](b) [c](c)";
    let translated = format!("{site}\n//- {french}/b.md\n//- {french}/{start}");
    assert_eq!(outcome(&translated), format!("{french}/b.md docs/c.md"));
    let old = "versioned_docs/version-1";
    let versioned = format!("{site}\n//- {old}/x.md\n---\nid: b\n---\n//- {old}/a.md\n[b](b)");
    assert_eq!(outcome(&versioned), format!("{old}/x.md"));
}

#[test]
fn a_note_beside_a_vaults_notes_has_its_label_first() {
    let settings = "workspace:\n  vaults:\n    - { fsPath: ., name: v, selfContained: true }";
    let notes = "//- notes/b.md\n# Setup\n//- old/a.md\n[[Setup|dendron://v/b]] [[Setup|b]]";
    assert_eq!(outcome(&format!("//- dendron.yml\n{settings}\n{notes}")), "notes/b.md notes/b.md");
}

#[test]
fn a_themes_example_site_has_that_themes_files() {
    let files =
        "//- static/p.png\n//- exampleSite/hugo.toml\n//- exampleSite/content/a.md\n![p](/p.png)";
    assert_eq!(outcome(files), "static/p.png");
}
