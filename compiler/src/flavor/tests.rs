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
