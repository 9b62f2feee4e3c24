use std::collections::BTreeMap;

use parking_lot::Mutex;
use proptest::prelude::*;

use super::*;
use crate::fixture::{Fixture, seeded};
use crate::project::tests::{CONFIG, change};
use crate::query::{self, Fact, ProjectWorld, World};
use crate::{Content, Disk, Project, Settings};

/// Files that change between runs, and the cache that the last run left.
#[derive(Default)]
struct Machine {
    files: Mutex<BTreeMap<Arc<str>, Content>>,
    read: Mutex<Vec<String>>,
    cache: Mutex<CacheParts>,
}

impl Disk for Machine {
    fn exists(&self, path: &str) -> bool {
        self.files.lock().keys().any(|it| crate::paths::strip_folder(it, path).is_some())
    }

    fn left_out(&self, _: &str) -> Vec<String> {
        Vec::new()
    }

    fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::UNIX_EPOCH
    }

    fn read(&self, path: &str) -> Content {
        self.read.lock().push(path.into());
        self.files.lock().get(path).cloned().unwrap_or(Content::Missing)
    }
}

impl Machine {
    fn change(&self, changes: impl IntoIterator<Item = (Arc<str>, Content)>) {
        let mut files = self.files.lock();
        files.extend(changes);
        files.retain(|_, content| *content != Content::Missing);
    }

    fn run(self: &Arc<Self>, settings: &Arc<Settings>, saves: bool) -> Project {
        let stamp = |content: &Content| Some(xxhash_rust::xxh3::xxh3_64(&content.digest()));
        let files = self.files.lock().iter().map(|(path, it)| (path.clone(), stamp(it))).collect();
        let mut kept = self.cache.lock();
        let (heads, links) = (kept.heads.clone(), kept.links.clone());
        let cache = Cache::new(kept.index.clone(), Box::new(|| heads), Box::new(|| links));
        let reader = || |_, path: &str| self.read(path);
        let (project, renewed) =
            Project::load(settings.clone(), self.clone(), files, Some(cache), reader);
        if let Some(renewed) = renewed.filter(|_| saves) {
            *kept = renewed;
        }
        project
    }

    fn without_cache(self: &Arc<Self>, settings: &Arc<Settings>) -> Project {
        let files = self.files.lock().clone();
        Project::new(settings.clone(), self.clone(), files.into_iter().collect())
    }
}

/// What is known of each file. The facts come first, since a finding has its file read.
fn answers(project: &Project) -> Vec<String> {
    let (snapshot, zone) = (project.snapshot(), jiff::tz::TimeZone::UTC);
    let world = ProjectWorld::new(&snapshot, &|_| true, &[], &zone);
    let mut answers = Vec::new();
    for file in snapshot.files() {
        for fact in [Fact::Properties, Fact::Tags, Fact::Links, Fact::Title, Fact::Incoming(None)] {
            let value = world.read(file.index, fact);
            let paths = value.items().iter().filter_map(query::Value::as_file).map(|it| &it.path);
            answers.push(format!("{} {:?}", value.to_text(), Vec::from_iter(paths)));
        }
    }
    for file in snapshot.files() {
        let targets = snapshot.targets(file).into_iter();
        answers.extend(
            targets
                .map(|it| format!("{} {} {:?}", it.link, snapshot.path(it.file), it.relationship)),
        );
        for mut found in snapshot.diagnostics(file) {
            let others = Vec::from_iter(found.others.drain(..).map(|it| snapshot.path(it)));
            answers.push(format!("{} {found:?} {others:?}", snapshot.path(file)));
        }
    }
    answers
}

fn settings(source: &str) -> Arc<Settings> {
    Arc::new(Fixture::parse(source).settings().unwrap())
}

/// Notes that nothing links to, so that a few changes do not have the cache written again.
fn ballast() -> impl Iterator<Item = (Arc<str>, Content)> {
    (0..1500).map(|number| (format!("z/{number}.txt").into(), Content::Attachment))
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_sequence_of_edits_and_runs_equals_a_run_without_the_cache(
        start in prop::collection::vec(change(), 0..14),
        runs in prop::collection::vec(
            (prop::collection::vec(change(), 0..3), any::<bool>(), prop::collection::vec(change(), 0..2)),
            1..5,
        ),
        flavor in prop::sample::select(&["plain", "plain", "obsidian", "dendron", "logseq", "github-wiki", "mkdocs", "hugo", "jekyll"][..]),
        is_strict in any::<bool>(),
        is_large in prop::bool::weighted(0.25),
    ) {
        let rules = match is_strict {
            true => "rules.unused-attachment = 'warn'\nrules.orphan = 'warn'",
            false => "rules.listed = 'off'\nrules.two-hops = 'warn'",
        };
        let settings = settings(&CONFIG.replace("rules.orphan = 'warn'", &format!("flavor = '{flavor}'\n{rules}")));
        let machine = Arc::new(Machine::default());
        machine.change(start.into_iter().chain(ballast().filter(|_| is_large)));
        machine.run(&settings, true);
        for (before, saves, during) in runs {
            machine.change(before);
            let mut project = machine.run(&settings, saves);
            machine.change(during.clone());
            project.apply(during);
            prop_assert_eq!(answers(&project), answers(&machine.without_cache(&settings)));
        }
    }
}

fn note(path: &str, text: &str) -> (Arc<str>, Content) {
    (path.into(), Content::from_bytes(text.as_bytes()))
}

#[test]
fn a_run_reads_only_what_a_change_can_reach() {
    let (settings, machine) = (settings(""), Arc::new(Machine::default()));
    let texts = [
        ("a.md", "[[b#Top]]"),
        ("b.md", "## Top"),
        ("c.md", "---\nk: '[[b]]'\n---\n#t"),
        ("d.md", ""),
    ];
    machine.change(texts.map(|(path, text)| note(path, text)).into_iter().chain(ballast()));
    let read_by_a_run = || {
        machine.read.lock().clear();
        answers(&machine.run(&settings, true));
        let mut read = machine.read.lock().clone();
        read.retain(|path| path.ends_with(".md"));
        read.sort();
        read
    };
    assert_eq!(read_by_a_run(), ["a.md", "b.md", "c.md", "d.md"]);
    assert_eq!(read_by_a_run(), [""; 0]);
    machine.change([note("b.md", "## Other")]);
    assert_eq!(read_by_a_run(), ["a.md", "b.md"]);
}

#[test]
fn a_file_that_could_not_be_read_is_tried_again_although_its_stamp_is_the_same() {
    let (settings, machine) = (settings(""), Arc::new(Machine::default()));
    let mut index = Vec::new();
    for content in [Content::Unreadable("permission denied".into()), note("", "# A").1] {
        let cache = Cache::new(index, Box::new(Vec::new), Box::new(Vec::new));
        let (files, reader) = (vec![("a.md".into(), Some(1))], || |_, _: &str| content.clone());
        let (project, renewed) =
            Project::load(settings.clone(), machine.clone(), files, Some(cache), reader);
        assert!(project.snapshot().has_content("a.md", &content));
        index = renewed.unwrap().index;
    }
}

#[test]
fn a_text_that_changes_before_it_is_read_is_not_shown_under_its_old_visibility() {
    let (settings, machine) = (settings(""), Arc::new(Machine::default()));
    machine.change([note("a.md", "old"), note("b.md", "old")]);
    machine.run(&settings, true);
    let mut project = machine.run(&settings, true);
    machine
        .change([note("a.md", "new"), note("b.md", "---\nwikic: {visibility: private}\n---\nnew")]);
    let snapshot = project.snapshot();
    assert_eq!(["a.md", "b.md"].map(|it| snapshot.text(snapshot.file(it).unwrap())), ["new", ""]);
    assert!(!snapshot.has_content("a.md", &note("", "new").1));
    drop(snapshot);
    assert_eq!(project.take_outdated_files(), ["a.md".into(), "b.md".into()]);
}
