//! The cache of earlier runs never changes an answer.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use proptest::prelude::*;
use serde_json::json;
use tempfile::TempDir;

use crate::support::mcp::McpClient;
use crate::support::{HOUSE_RULE, Run, Vault, seeded};

/// A workspace with a cache folder of its own.
struct Cached {
    vault: Vault,
    folder: TempDir,
}

impl Cached {
    fn new(fixture: &str) -> Cached {
        Cached { vault: Vault::new(fixture), folder: tempfile::tempdir().unwrap() }
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.vault.command(args);
        command.env("WIKIC_CACHE_DIR", self.folder.path());
        command
    }

    /// Leaves a cache that trusts every stamp.
    fn prepare(&self) {
        std::thread::sleep(Duration::from_millis(70));
        Run::of(&mut self.command(&["check"]));
    }

    /// What the command printed, which has to be what it prints without the cache.
    #[track_caller]
    fn run(&self, args: &[&str]) -> String {
        let [with, without] = [None, Some("--no-cache")].map(|flag| {
            let run = Run::of(self.command(args).args(flag));
            format!("{}{}exit {}", run.stdout, run.stderr, run.code)
        });
        assert_eq!(with, without, "{args:?}");
        with
    }

    fn files(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.folder.path().join("workspaces")).into_iter().flatten();
        entries.map(|it| it.unwrap().path()).collect()
    }

    /// The notes whose text a command turned out to need.
    fn read_on_demand(&self, args: &[&str]) -> Vec<String> {
        let run = Run::of(self.command(args).env("WIKIC_LOG", "wikic_workspace=trace"));
        assert!(!run.stderr.contains("no cache to start from"), "{run:?}");
        let lines = run.stderr.lines().filter(|line| line.contains("read on demand"));
        let mut read = Vec::from_iter(lines.map(|it| it.split('"').nth(1).unwrap().to_owned()));
        read.sort();
        read
    }
}

const CHECK: &[&str] = &["check", "--format", "concise"];

#[test]
fn a_later_run_reads_only_the_notes_that_it_shows() {
    let cached = Cached::new(&format!(
        "{HOUSE_RULE}//- a.md\n[[b]] #t crane\n//- b.md\n[[lost]]\n//- c.md\nx"
    ));
    Run::of(&mut cached.command(&["index"]));
    cached.prepare();
    assert_eq!(cached.read_on_demand(CHECK), ["b.md"]);
    assert_eq!(cached.read_on_demand(&["check", "--fix"]), ["b.md"]);
    assert_eq!(cached.read_on_demand(&["check", "c.md"]), [""; 0]);
    assert_eq!(cached.read_on_demand(&["show", "c"]), ["c.md"]);
    assert_eq!(cached.read_on_demand(&["search", "crane"]), ["a.md"]);
    let query = ["query", "file.hasTag('t') && file.hasLink(link('b')) || status == 'active'"];
    assert_eq!(cached.read_on_demand(&query), [""; 0]);
    assert!(cached.run(&query).contains("kim"));
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let cached = Cached::new("//- a.md\n[[b]]\n//- b.md\n");
    cached.prepare();
    let place = cached.vault.path("a.md");
    let time = place.metadata().unwrap().modified().unwrap();
    fs::write(&place, "[[x]]").unwrap();
    fs::File::options().write(true).open(&place).unwrap().set_modified(time).unwrap();
    std::thread::sleep(Duration::from_millis(70));
    assert!(cached.run(CHECK).contains("no entity named `x`"));
}

#[test]
fn a_server_answers_from_a_text_that_changed_before_it_was_first_read() {
    let cached = Cached::new("//- a.md\n[[b]] first\n//- b.md\n//- c.md\n");
    cached.prepare();
    // Polling keeps the watcher from telling of the edit at once.
    let mut agent = McpClient::connect(cached.command(&["mcp"]).env("WIKIC_POLL", "1"));
    agent.call("entity", json!({"id": "c"}));
    cached.vault.write("a.md", "---\ntype: other\n---\nA longer start, and then [[b]] second");
    let read = agent.call("entity", json!({"id": "b", "include": ["backlinks"]}));
    assert!(read["backlinks"][0]["sentence"].as_str().unwrap().ends_with("second"), "{read}");
}

#[test]
fn a_switch_of_branches_is_seen() {
    let cached = Cached::new("//- a.md\n[[b#Top]]\n//- b.md\n## Top");
    cached.vault.git_init();
    cached.vault.git("switch -qc other");
    cached.vault.write("b.md", "## Tip");
    cached.vault.commit_all();
    for (branch, has_finding) in [("main", false), ("other", true), ("main", false)] {
        cached.prepare();
        cached.vault.git(&format!("switch -q {branch}"));
        assert_eq!(cached.run(CHECK).contains("unresolved-heading"), has_finding);
    }
}

#[cfg(unix)]
#[test]
fn an_edit_behind_a_symlink_is_seen() {
    let cached = Cached::new("//- wikic.toml\ninclude = ['linked.md']\n//- a.md\n[[linked#Top]]");
    let (link, places) = (cached.vault.path("linked.md"), tempfile::tempdir().unwrap());
    let [first, second] = ["first", "second"].map(|it| places.path().join(it));
    fs::write(&first, "## Top").unwrap();
    fs::write(&second, "## Top").unwrap();
    std::os::unix::fs::symlink(&first, &link).unwrap();
    cached.prepare();
    assert!(cached.run(CHECK).ends_with("exit 0"));

    fs::write(&first, "## Tip").unwrap();
    cached.prepare();
    assert!(cached.run(CHECK).contains("unresolved-heading"));
    fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink(&second, &link).unwrap();
    assert!(cached.run(CHECK).ends_with("exit 0"));
}

#[test]
fn processes_that_write_it_at_once_leave_a_whole_one() {
    let cached = Cached::new("//- a.md\n[[b]]\n//- b.md\n");
    for round in 0..3 {
        cached.vault.write("b.md", format!("[[lost-{round}]]"));
        std::thread::sleep(Duration::from_millis(70));
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert!(cached.run(CHECK).contains(&format!("lost-{round}"))));
            }
        });
    }
    assert_eq!((cached.files().len(), cached.read_on_demand(CHECK)), (1, vec!["b.md".into()]));
}

#[test]
fn a_rule_that_asks_for_the_date_follows_it() {
    let cached = Cached::new(
        "//- wikic.toml\nmems.v.schemas = ['s.yaml']
//- s.yaml\nname: s\nrules:\n  not-late: { when: due, assert: 'due > today()' }
//- a.md\n---\ndue: 2030-01-01\n---\n//- b.md\n---\nstale_after: 2030-01-01\n---\n",
    );
    for (day, count) in [("2029-01-01", 0), ("2031-01-01", 2), ("2029-01-02", 0)] {
        let run = Run::of(cached.command(CHECK).env("WIKIC_NOW", day));
        assert_eq!(run.stdout.lines().filter(|it| it.contains(".md:")).count(), count, "{run:?}");
    }
}

#[test]
fn a_damaged_or_unwritable_cache_costs_only_time() {
    let cached = Cached::new(&format!("{HOUSE_RULE}//- a.md\n[[lost]] [[kim]]"));
    let query = ["query", "status || file.hasLink(link('kim'))", "--select", "file.links"];
    for tenths in 0..10 {
        cached.prepare();
        let [file] = &cached.files()[..] else { panic!("there is not one cache") };
        let mut bytes = fs::read(file).unwrap();
        let at = bytes.len() * tenths / 10 + 30;
        if tenths == 3 {
            bytes.truncate(at);
        } else {
            bytes[at] ^= 0x10;
        }
        fs::write(file, bytes).unwrap();
        assert!(cached.run(&query).contains("[[kim]]"));
        assert!(cached.run(CHECK).contains("lost"));
    }
    let folder = cached.folder.path().join("workspaces");
    fs::remove_dir_all(&folder).unwrap();
    fs::write(folder, "").unwrap();
    assert!(cached.run(CHECK).contains("lost"));
}

#[test]
fn nothing_is_kept_in_the_workspace_or_without_being_wanted() {
    let cached = Cached::new("//- a.md\n");
    let before = cached.vault.files();
    Run::of(cached.command(CHECK).env("WIKIC_CACHE_DIR", cached.vault.root.join("cache")));
    Run::of(cached.command(CHECK).arg("--no-cache"));
    assert_eq!((cached.vault.files(), cached.files()), (before, vec![]));
    assert!(!cached.vault.root.join("cache").exists());
}

#[cfg(unix)]
#[test]
fn the_cache_is_closed_to_others_and_an_open_folder_is_not_used() {
    use std::os::unix::fs::PermissionsExt;

    let cached = Cached::new("//- a.md\n");
    cached.prepare();
    let (folder, file) = (cached.folder.path().join("workspaces"), cached.files().remove(0));
    let modes = [&folder, &file].map(|it| it.metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(modes, [0o700, 0o600]);
    fs::remove_file(file).unwrap();
    fs::set_permissions(folder, fs::Permissions::from_mode(0o777)).unwrap();
    cached.prepare();
    assert_eq!(cached.files(), [""; 0].map(PathBuf::from));
}

#[test]
fn it_has_no_body_and_no_private_note_and_a_purge_deletes_it() {
    let cached = Cached::new(
        "//- a.md\n---\nkey: kept\n---\nprose\n//- .wikic/private/local/vault/diary.md\n# Secret",
    );
    assert!(cached.run(&["show", "diary"]).contains("Secret"));
    let text = String::from_utf8_lossy(&fs::read(&cached.files()[0]).unwrap()).into_owned();
    assert_eq!(
        ["kept", "prose", "diary", "Secret"].map(|it| text.contains(it)),
        [true, false, false, false]
    );

    let mut agent = McpClient::connect(&mut cached.command(&["mcp"]));
    agent.call("create", json!({"title": "Leak"}));
    cached.prepare();
    fs::remove_file(cached.vault.path("leak.md")).unwrap();
    assert_eq!(Run::of(&mut cached.command(&["review", "purge", "leak.md", "--no-cache"])).code, 0);
    assert_eq!(cached.files(), [""; 0].map(PathBuf::from));
}

#[test]
fn old_caches_and_those_past_the_limit_are_deleted() {
    let cached = Cached::new("//- a.md\n");
    cached.prepare();
    let (folder, now) = (cached.folder.path().join("workspaces"), std::time::SystemTime::now());
    let add = |name: &str, length: u64, days: u64| {
        let file = fs::File::create(folder.join(name)).unwrap();
        file.set_len(length).unwrap();
        file.set_modified(now - Duration::from_hours(24 * days)).unwrap();
    };
    let names = ["0000000000000001-a", "0000000000000002-a", "0000000000000003-a", "notes.txt"];
    add(names[0], 1, 1);
    add(names[1], 1, 31);
    add(names[3], 1, 99);
    // Only a sparse file makes this cheap.
    add(names[2], if cfg!(unix) { 3 << 30 } else { 1 }, if cfg!(unix) { 2 } else { 31 });
    cached.vault.write("a.md", "other");
    cached.prepare();
    assert_eq!(names.map(|it| folder.join(it).exists()), [true, false, false, true]);
}

const PATHS: &[&str] =
    &["a.md", "kim.md", "x/a.md", "x/b.md", "plan.md", "out/b.md", "p.png", "t.base"];

const TEXTS: &[&str] = &[
    "[[a]] [[b]] [[kim#Top]] ![[p.png]] crane",
    "[[Oak]] [t](x/) [t](out/b.md) [[kin]] #adr",
    "---\nstatus: active\naliases: [Oak]\n---\n## Top\ncrane #t",
    "---\nstatus: left\nwikic: {visibility: private}\n---\n# Oak\n[[lost]] <!-- wikic-ignore unresolved-link -->",
    "---\ntags: [adr]\nstatus: accepted\nowner: '[[a]]'\n---\n[label](kim.md)",
    "filters: statsu == 'x'",
    "\u{feff}# Kim\r\n[[plan|the plan]]\r\n",
];

const SETTINGS: &[(&str, &str)] = &[
    (".gitignore", "out/"),
    (".gitignore", ""),
    ("wikic.toml", "mems.vault.schemas = ['team.yaml']\nrules.orphan = 'warn'"),
    ("wikic.toml", "mems.vault.schemas = ['team.yaml']\nexclude = ['x']"),
    ("team.yaml", "name: team\nrules:\n  stated: { assert: status }"),
    (".obsidian/app.json", "{}"),
];

const COMMANDS: &[&[&str]] = &[
    &["check", "--format", "json"],
    &["check", "--format", "json"],
    &["check", "--deny", "orphan", "kim.md"],
    &["show", "kim", "--format", "json"],
    &["search", "crane", "--format", "json"],
    &[
        "query",
        "--select",
        "file.links",
        "--select",
        "file.tags",
        "--select",
        "owner",
        "--select",
        "file.backlinks",
    ],
    &["graph"],
    &["call", "overview"],
];

fn edit() -> impl Strategy<Value = (&'static str, Option<&'static str>)> {
    let text = prop::option::weighted(0.75, prop::sample::select(TEXTS));
    let setting = prop::sample::select(SETTINGS).prop_map(|(path, text)| (path, Some(text)));
    prop_oneof![6 => (prop::sample::select(PATHS), text), 1 => setting]
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn any_sequence_of_edits_and_runs_equals_runs_without_the_cache(
        steps in prop::collection::vec(
            (prop::collection::vec(edit(), 0..3), any::<bool>(), prop::sample::select(COMMANDS)),
            4..10,
        ),
    ) {
        let cached = Cached::new(HOUSE_RULE);
        for (edits, waits, command) in steps {
            for (path, text) in edits {
                match text {
                    Some(text) => cached.vault.write(path, text),
                    None => _ = fs::remove_file(cached.vault.path(path)),
                }
            }
            std::thread::sleep(Duration::from_millis(if waits { 70 } else { 0 }));
            cached.run(command);
        }
    }
}
