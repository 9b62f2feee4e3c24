use std::collections::BTreeMap;

use proptest::prelude::*;

use super::*;
use crate::fixture::{Fixture, queries_of, seeded};
use crate::graph::Node;

pub(crate) const CONFIG: &str = "
//- wikic.toml
mems.one = { path = '.', links_to = ['two'], schemas = ['s.yaml'] }
mems.two.path = 'two'
rules.orphan = 'warn'
//- s.yaml
name: s
types:
  t:
    sections: { top: { required: true } }
    fields: { key: { unique: true }, see: { relationship: PART_OF } }
    rules:
      keyed-target: { when: see, assert: 'see.asFile().properties.key == 1' }
  u: { paths: ['x/*'], fields: { key: { unique: true } } }
  v:
    match: 'file.hasTag(\"v\")'
    fields: { see: { type: link, enum: ['[[b]]', '[[Oak]]'] } }
    rules:
      listed: { assert: 'file.backlinks.filter(value.type == \"t\").length > 0' }
rules:
  rooted: { when: 'file.related(\"PART_OF\")', assert: 'file.reaches(\"PART_OF\", link(\"a\"))' }
  one-part: { assert: 'file.incoming(\"PART_OF\").length < 2' }
  two-hops: { assert: 'file.links.filter(value.asFile().hasLink(file)).isEmpty()' }
  by-name: { assert: '!link(\"Oak\").asFile().headings.contains(\"Top\") || file.name != \"a\"' }
  by-path: { when: 'file.name == \"b\"', assert: 'file(\"two/a.md\").title != \"Oak\"' }
  walked: { assert: 'file.links.filter(file.reaches(\"OWNS\", value)).length < 2' }
relationships:
  PART_OF: { acyclic: true }
  OWNS: { acyclic: true, from: t, to: u, max: 1 }";

const PATHS: &[&str] = &[
    "a.md",
    "A.md",
    "b.md",
    "x/a.md",
    "x/b.md",
    "y/b.md",
    "x/index.md",
    "README.md",
    "x/y/c.md",
    "two/a.md",
    "two/x/c.md",
    "b.png",
];

const LINES: &[&str] = &[
    "[[a]]",
    "[[b]]",
    "[[c]]",
    "[[x/b]]",
    "[[x]]",
    "[[../a]]",
    "[[two:a]]",
    "[[one--b#Top]]",
    "[[Oak]]",
    "[[big-oak#Top]]",
    "[[a#Top]]",
    "[[b#^id]]",
    "[t](b.md)",
    "[t](y/c.md#top-1)",
    "[t](..)",
    "[t](/x/)",
    "![[b.png]]",
    "[[aa]]",
    "[t](../b/#top) [t](/oak/)",
    "<a href=\"a.html\">",
    "# Oak",
    "# Big oak",
    "## Top",
    "text ^id",
    "#v",
    "```",
    "%%",
    "## Relationships\n- **PART_OF**: [[b]]",
    "## Relationships\n- **PART_OF**: [[a]]",
    "## Relationships\n- **PART_OF**: [[c]]\n- **PART_OF**: [[Oak]]",
    "## Relationships\n- **PART_OF**: [[x]]\n- **PART_OF**: [[x/b]]\n- **PART_OF**: [[README]]",
    "## Relationships\n- **OWNS**: [[b]]\n- **OWNS**: [[x/a]]",
];

const FRONTMATTERS: &[&str] = &[
    "",
    "",
    "---\naliases: [Oak, c]\n---\n",
    "---\ntype: t\nsee: \"[[a]]\"\n---\n",
    "---\nk: [\n---\n",
    "---\ntitle: Oak\nslug: oak\ncover: b.png\n---\n",
    "---\ntype: t\nkey: 1\nsee: '[[b]]'\n---\n",
    "---\nkey: [1, 2]\n---\n",
    "---\ntype: u\nkey: 2\n---\n",
    "---\ntags: [v]\nsee: '[[c]]'\n---\n",
    "---\ntype: unknown\n---\n",
];

pub(crate) fn change() -> impl Strategy<Value = (Arc<str>, Content)> {
    let lines = prop::collection::vec(prop::sample::select(LINES), 0..5);
    let text = prop::option::weighted(0.75, (prop::sample::select(FRONTMATTERS), lines));
    (prop::sample::select(PATHS), text).prop_map(|(path, text)| {
        let content = match text {
            None => Content::Missing,
            Some(_) if !crate::paths::is_note(path) => Content::Attachment,
            Some((head, lines)) => {
                Content::from_bytes((head.to_owned() + &lines.join("\n\n")).as_bytes())
            }
        };
        (path.into(), content)
    })
}

#[derive(Debug, PartialEq)]
struct Facts {
    /// What `apply` promises to report a change of.
    tracked: Vec<String>,
    help: Vec<String>,
    backlinks: Vec<String>,
}

fn facts(project: &Project) -> BTreeMap<Arc<str>, Facts> {
    let snapshot = project.snapshot();
    let edge = |it: &crate::graph::Edge| {
        format!("{} {} {}", snapshot.id(it.from), it.rel_type, snapshot.node_id(&it.to))
    };
    let all_edges: Vec<_> = snapshot.entities().flat_map(|file| snapshot.edges(file)).collect();
    let of = |file: FileId| {
        let diagnostics = snapshot.diagnostics(file);
        let findings =
            diagnostics.iter().map(|it| format!("{:?} {:?} {}", it.rule, it.span, it.message));
        let targets = snapshot
            .resolutions(file)
            .iter()
            .map(|it| format!("{:?}", it.file().map(|it| snapshot.path(it))));
        let backlinks = snapshot.backlinks(&Node::Entity(file));
        assert!(backlinks.iter().eq(all_edges.iter().filter(|it| it.to == Node::Entity(file))));
        Facts {
            tracked: findings.chain(targets).chain(snapshot.edges(file).iter().map(edge)).collect(),
            help: diagnostics.iter().map(|it| format!("{} {:?}", it.help, it.fixes)).collect(),
            backlinks: backlinks.iter().map(edge).collect(),
        }
    };
    snapshot.files().map(|file| (snapshot.path(file).clone(), of(file))).collect()
}

fn cold(config: &str, files: &BTreeMap<Arc<str>, Content>) -> Project {
    let fixture = Fixture::parse(config);
    let (settings, disk) = (Arc::new(fixture.settings().unwrap()), Fixture::default().disk());
    assert_eq!(settings.house_rules().count(), 8);
    Project::new(settings, disk, files.clone().into_iter().collect())
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn any_sequence_of_edits_equals_a_cold_build(
        start in prop::collection::vec(change(), 0..12),
        batches in prop::collection::vec(prop::collection::vec(change(), 1..4), 1..8),
        flavor in prop::sample::select(&["plain", "plain", "plain", "dendron", "logseq", "github-wiki", "mkdocs", "hugo", "jekyll"][..]),
    ) {
        let config = CONFIG.replace("rules.orphan", &format!("flavor = '{flavor}'\nrules.unused-attachment = 'warn'\nrules.orphan"));
        let mut files = BTreeMap::from_iter(start);
        let mut project = cold(&config, &files);
        let mut before = facts(&project);
        for batch in batches {
            files.extend(batch.clone());
            let affected = project.apply(batch);
            let after = facts(&project);
            prop_assert_eq!(&after, &facts(&cold(&config, &files)));

            for (path, now) in &after {
                let is_affected = affected.contains(&project.snapshot().file(path).unwrap());
                let is_same = before.get(path).is_some_and(|then| then.tracked == now.tracked);
                prop_assert!(is_affected || is_same, "{path} changed but was not reported");
            }
            before = after;
        }
    }
}

/// The queries behind the findings after an edit of the note that every other note links to.
fn queries_of_a_body_edit(files: usize) -> Vec<String> {
    let note = |n: usize| {
        format!("//- n{n}.md\n# Note {n}\n## Part\n[[n0#Part]] [[n{}]]\n", (n + 1) % files)
    };
    let mut project = Fixture::parse(&(0..files).map(note).collect::<String>()).project();
    let entities: Vec<FileId> = project.snapshot().entities().collect();
    project.snapshot().map_files(&entities, |snapshot, file| snapshot.diagnostics(file));
    project.warm_up();
    queries_of(|| {
        let edited =
            Content::from_bytes(b"# Note 0\nNew words.\n## Part\n[[n0#Part]] [[n1]] [[n2#Part]]");
        let affected = project.apply([("n0.md".into(), edited)]);
        assert_eq!(affected.len(), 1);
        assert_eq!(project.snapshot().diagnostics(affected[0]), []);
    })
}

#[test]
fn a_body_edit_runs_the_same_queries_at_any_size() {
    let queries = queries_of_a_body_edit(100);
    assert_eq!(queries.iter().filter(|query| *query == "run check_file").count(), 1, "{queries:?}");
    assert_eq!(queries, queries_of_a_body_edit(10_000));
}

#[test]
fn creating_a_file_rechecks_only_the_links_that_could_mean_it() {
    let mut project = Fixture::parse("//- a.md\n[[fern]]\n//- b.md\n[[moss]]").project();
    facts(&project);
    let affected = project.apply([("x/fern.md".into(), Content::from_bytes(b""))]);
    let snapshot = project.snapshot();
    assert_eq!(
        affected.iter().map(|it| &**snapshot.path(*it)).collect::<Vec<_>>(),
        ["a.md", "x/fern.md"]
    );
    let queries = queries_of(|| drop(snapshot.diagnostics(snapshot.file("b.md").unwrap())));
    assert!(
        !queries.is_empty() && queries.iter().all(|query| query.starts_with("reuse")),
        "{queries:?}"
    );
}

#[test]
fn an_edit_wakes_only_the_house_rules_that_read_what_it_changed() {
    let owned = |n: usize| format!("//- d{n}.md\n---\nowner: '[[p{}]]'\n---\n", n % 2);
    let notes = String::from_iter((0..4).map(owned));
    let mut project = Fixture::parse(&format!(
        "//- wikic.toml\nmems.m.schemas = ['s.yaml']
//- s.yaml\nname: s\nrules:\n  active: {{ when: owner, assert: 'owner.asFile().properties.active' }}
//- p0.md\n---\nactive: true\n---\n//- p1.md\n---\nactive: true\n---\n{notes}"
    ))
    .project();
    let mut edit = |text: &str| {
        let affected = project.apply([("p0.md".into(), Content::from_bytes(text.as_bytes()))]);
        let snapshot = project.snapshot();
        let shown = |file| format!("{} {}", snapshot.path(file), snapshot.diagnostics(file).len());
        Vec::from_iter(affected.into_iter().map(shown))
    };
    assert_eq!(edit("---\nactive: true\nage: 3\n---\nWords."), ["p0.md 0"]);
    assert_eq!(edit("---\nactive: false\n---"), ["d0.md 1", "d2.md 1", "p0.md 0"]);
    assert_eq!(edit("---\nactive: true\n---"), ["d0.md 0", "d2.md 0", "p0.md 0"]);
}

#[test]
fn a_misspelt_property_of_a_base_follows_the_keys_of_the_notes() {
    let base = "//- a.base\nfilters: statsu == 'open' && rate > 1 && person\n//- n.md\n---\ndate: 1\npersona: 1\n---";
    let mut project = crate::fixture::Fixture::parse(base).project();
    let file = project.snapshot().file("a.base").unwrap();
    let helps = |project: &Project| {
        Vec::from_iter(project.snapshot().diagnostics(file).into_iter().map(|it| it.help))
    };
    assert_eq!(helps(&project), [""; 0]);
    for (path, keys, expected) in [
        ("n.md", "status: 1", &["did you mean `status`?"][..]),
        ("m.md", "statsu: 1", &[]),
        ("m.md", "other: 1", &["did you mean `status`?"]),
    ] {
        let content = Content::from_bytes(format!("---\n{keys}\n---\n").as_bytes());
        assert!(project.apply([(path.into(), content)]).contains(&file));
        assert_eq!(helps(&project), expected);
    }
}
