//! A workspace in a temporary folder, and the real binary to run on it.

// Each test program uses its own part of this.
#![allow(dead_code)]

pub mod mcp;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use wikic_workspace::state::Layout;

pub const WIKIC: &str = env!("CARGO_BIN_EXE_wikic");

/// A rule that reads another note, and two notes that obey it.
pub const HOUSE_RULE: &str = r#"
//- wikic.toml
mems.vault.schemas = ['team.yaml']
//- team.yaml
name: team
types:
  decision:
    match: 'file.hasTag("adr")'
    fields: { status: {}, owner: { type: link } }
    rules:
      active-owner:
        when: 'status == "accepted"'
        assert: 'owner.asFile().properties.status == "active"'
        message: an accepted decision needs an active owner
  policy:
    match: 'file.hasTag("policy")'
    traits: { people_only: true }
//- kim.md
---
status: active
---
//- plan.md
---
tags: [adr]
status: accepted
owner: "[[kim]]"
---
"#;

/// A folder named `vault`, so that its implicit mem has that name.
pub struct Vault {
    pub root: PathBuf,
    _parent: TempDir,
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Vault {
    /// Each file of `fixture` follows a `//- path` line.
    pub fn new(fixture: &str) -> Vault {
        Vault::with_files(fixture, Vault::path)
    }

    /// For a fixture of format 1, whose private storage lies in the work tree.
    pub fn of_format_1(fixture: &str) -> Vault {
        Vault::with_files(fixture, |vault, path| vault.root.join(path))
    }

    fn with_files(fixture: &str, place_of: fn(&Vault, &str) -> PathBuf) -> Vault {
        let parent = tempfile::tempdir().unwrap();
        let vault = Vault { root: parent.path().join("vault"), _parent: parent };
        fs::create_dir(&vault.root).unwrap();
        for part in format!("\n{fixture}").split("\n//- ").skip(1) {
            let (path, text) = part.split_once('\n').unwrap_or((part, ""));
            write_file(&place_of(&vault, path), text.as_bytes());
        }
        vault
    }

    pub fn copy_of(folder: &Path) -> Vault {
        let vault = Vault::new("");
        files_in(folder).into_iter().for_each(|(path, bytes)| vault.write(&path, bytes));
        vault
    }

    /// Where a workspace path is on the disk. `.wikic/local` stands for local state.
    pub fn path(&self, path: &str) -> PathBuf {
        Layout::find(&self.root).absolute(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        write_file(&self.path(path), bytes.as_ref());
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Every file with its bytes, by workspace path, but for the bare frame of local state.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let layout = Layout::find(&self.root);
        let named =
            |(path, bytes): (String, _)| Some((layout.relative(&self.root.join(path))?, bytes));
        let mut files = BTreeMap::from_iter(files_in(&self.root).into_iter().filter_map(named));
        files.retain(|path, _| !path.starts_with(".wikic/local/.git"));
        files
    }

    /// Runs git with arguments that are parted by spaces, and gives what it printed.
    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        let run = self.try_git(&Vec::from_iter(arguments.split(' ')));
        assert_eq!(run.code, 0, "git {arguments}: {run:?}");
        run.stdout
    }

    pub fn try_git(&self, arguments: &[&str]) -> Run {
        Run::of(without_git_settings(Command::new("git").current_dir(&self.root).args(arguments)))
    }

    /// Makes the workspace a repository, with its files in the first commit of `main`.
    pub fn git_init(&self) {
        self.git("init -q -b main");
        self.git("config user.name t");
        self.git("config user.email t@example.org");
        self.commit_all();
    }

    pub fn commit_all(&self) {
        self.git("add -A");
        self.git("commit -q --allow-empty -m work");
    }

    /// Like `files`, without what is under `.wikic/` and `.git/`.
    pub fn user_files(&self) -> BTreeMap<String, Vec<u8>> {
        let mut files = self.files();
        files.retain(|path, _| !path.starts_with(".wikic/") && !path.starts_with(".git/"));
        files
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(WIKIC);
        command.current_dir(&self.root).args(args).env_remove("CLICOLOR_FORCE");
        without_git_settings(&mut command);
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    /// Each finding of `wikic check` as `path:line:column rule`.
    pub fn findings(&self, args: &[&str]) -> Vec<String> {
        let report = self.run(&[&["check", "--format", "json"], args].concat()).json();
        let describe = |it: &Value| {
            let (path, rule) = (it["path"].as_str().unwrap(), it["rule"].as_str().unwrap());
            format!("{path}:{}:{} {rule}", it["start"]["line"], it["start"]["column"])
        };
        report["diagnostics"].as_array().unwrap().iter().map(describe).collect()
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert!(!stderr.contains("panicked"), "{stderr}");
        Run { code: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// Those of the machine that runs the tests.
fn without_git_settings(command: &mut Command) -> &mut Command {
    command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1")
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        // Each step of shrinking starts the binary again.
        max_shrink_iters: 50,
        ..Default::default()
    }
}

fn write_file(place: &Path, bytes: &[u8]) {
    fs::create_dir_all(place.parent().unwrap()).unwrap();
    fs::write(place, bytes).unwrap();
}

fn files_in(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let (kind, path) = (entry.file_type().unwrap(), entry.path());
            if kind.is_dir() {
                folders.push(path);
            } else if kind.is_file() {
                let name = path.strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/");
                files.insert(name, fs::read(path).unwrap());
            }
        }
    }
    files
}
