//! A server follows its folder, whatever becomes of it.

// Windows lets nobody remove or move the folder that a process runs in.
#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

use std::process::Command;

use serde_json::{Value, json};

use support::mcp::McpClient;
use support::{Run, Vault};

const CONFIG: &str = "//- wikic.toml\nmems.m.path = '.'\n\n";
const INIT: &str = "git init -q; git add -A; git -c user.name=t -c user.email=t@example.org -c commit.gpgsign=false commit -qm start";

/// Runs a script that has to succeed, in the folder around the vault.
#[track_caller]
fn sh(vault: &Vault, script: &str) {
    let parent = vault.root.parent().unwrap();
    let run = Run::of(Command::new("sh").current_dir(parent).args(["-ec", script]));
    assert_eq!(run.code, 0, "{script}: {run:?}");
}

/// A server that has read the workspace.
fn server(vault: &Vault, polls: bool) -> McpClient {
    let mut command = vault.command(&["mcp"]);
    let mut agent = McpClient::connect(command.env("WIKIC_POLL", if polls { "1" } else { "0" }));
    agent.call("check", json!({}));
    agent
}

/// `check` never reads a file itself, so it shows just what the watcher has brought in.
fn broken_links(report: &Value) -> Option<Vec<&str>> {
    report["diagnostics"].as_array()?.iter().map(|it| it["path"].as_str()).collect()
}

#[track_caller]
fn comes_to_see(agent: &mut McpClient, paths: &[&str]) {
    agent.eventually("check", json!({}), |it| broken_links(it).is_some_and(|it| it == paths));
}

#[test]
fn a_folder_that_is_gone_refuses_calls_and_a_new_one_is_followed() {
    let ways = [
        ("rm -rf vault", "git clone -q origin vault"),
        ("mv vault aside", "cp -r origin vault"),
        ("mv vault aside", "mv origin/one.md aside; rm aside/old.md; mv aside vault"),
    ];
    for (away, back) in ways {
        let vault = Vault::new(&format!("{CONFIG}//- old.md\n[[x]]"));
        sh(&vault, &format!("cp -r vault origin; cd origin; mv old.md one.md; {INIT}"));
        let mut agent = server(&vault, false);
        agent.call("create", json!({"title": "Early"}));
        sh(&vault, away);
        agent.refused("create", json!({"title": "Lost"}), "WORKSPACE_UNAVAILABLE");
        agent.refused("check", json!({}), "WORKSPACE_UNAVAILABLE");
        assert!(!vault.root.exists());

        sh(&vault, back);
        comes_to_see(&mut agent, &["one.md"]);
        agent.call("create", json!({"title": "Late"}));
        assert!(vault.path("late.md").exists());
        vault.write("sub/two.md", "[[x]]");
        comes_to_see(&mut agent, &["one.md", "sub/two.md"]);
        vault.write("sub/two.md", "");
        comes_to_see(&mut agent, &["one.md"]);
    }
}

#[test]
fn a_folder_that_is_replaced_between_two_calls_is_read_anew() {
    let vault = Vault::new("//- docs/wikic.toml\n//- docs/old.md\n[[x]] moss");
    let mut agent = vault.mcp(&["-C", "docs"]);
    let hits = |agent: &mut McpClient| {
        agent.call("search", json!({"query": {"any": ["moss"]}})).to_string()
    };
    assert!(hits(&mut agent).contains("docs--old"));
    sh(
        &vault,
        "cp -r vault copy; mv copy/docs/old.md copy/docs/new.md; mv vault aside; mv copy vault",
    );
    let found = hits(&mut agent);
    assert!(found.contains("docs--new") && !found.contains("docs--old"), "{found}");
    vault.write("docs/new.md", "");
    comes_to_see(&mut agent, &[]);
}

#[test]
fn ignore_rules_above_the_workspace_count_from_the_moment_of_git_init() {
    let vault =
        Vault::new("//- .gitignore\ndrafts/\n//- docs/wikic.toml\n//- docs/drafts/d.md\n[[x]]");
    let mut agent = vault.mcp(&["-C", "docs"]);
    comes_to_see(&mut agent, &["drafts/d.md"]);
    sh(&vault, "git init -q vault");
    comes_to_see(&mut agent, &[]);
    vault.write(".gitignore", "");
    comes_to_see(&mut agent, &["drafts/d.md"]);
    vault.write("docs/drafts/d.md", "");
    comes_to_see(&mut agent, &[]);
}

#[test]
fn folders_that_are_made_moved_and_let_in_are_followed() {
    for polls in [false, true] {
        let vault = Vault::new(
            "//- wikic.toml\nexclude = ['ex']\n//- .gitignore\nig\n//- ig/i.md\n//- ex/e.md\n",
        );
        let mut agent = server(&vault, polls);
        let steps: [(&str, &[&str]); 8] = [
            ("mkdir -p vault/a/b/c; echo '[[x]]' > vault/a/b/c/n.md", &["a/b/c/n.md"]),
            (
                "mv vault/a vault/z; mkdir -p vault/a/b; echo '[[x]]' > vault/a/b/o.md",
                &["a/b/o.md", "z/b/c/n.md"],
            ),
            (": > vault/z/b/c/n.md; : > vault/a/b/o.md", &[]),
            ("mkdir -p out/deep; echo '[[x]]' > out/deep/m.md; mv out vault/in", &["in/deep/m.md"]),
            (
                ": > vault/in/deep/m.md; echo '[[x]]' > vault/ig/i.md; : > vault/.gitignore",
                &["ig/i.md"],
            ),
            (": > vault/ig/i.md; echo '[[x]]' > vault/ex/e.md; : > vault/wikic.toml", &["ex/e.md"]),
            (": > vault/ex/e.md; echo '[[x]]' > vault/ig/i.md", &["ig/i.md"]),
            ("rm -r vault/ig", &[]),
        ];
        for (script, paths) in steps {
            sh(&vault, script);
            comes_to_see(&mut agent, paths);
        }
    }
}

#[test]
fn files_that_matter_in_unwatched_folders_are_still_noticed() {
    let vault = Vault::new(
        "//- wikic.toml\nmems.m = { path = 'notes', schemas = ['.meta/s.yaml'] }\n//- notes/a.md\n[x](../src/x.rs)\n//- src/y.rs",
    );
    vault.write(".meta/s.yaml", "name: s\nversion: 1.0.0\ntypes: { thing: {} }");
    let mut agent = server(&vault, false);
    comes_to_see(&mut agent, &["notes/a.md"]);
    vault.write("src/x.rs", "");
    comes_to_see(&mut agent, &[]);
    vault.write(".meta/s.yaml", "name: [");
    agent.eventually("check", json!({}), |it| it.to_string().contains(".meta/s.yaml"));
}

#[test]
fn hand_edits_of_private_notes_are_noticed_wherever_local_state_lies() {
    const NOTE: &str = ".wikic/private/local/m/mine.md";
    for polls in [false, true] {
        let vault = Vault::new(CONFIG);
        let mut agent = server(&vault, polls);
        for script in ["true", "git init -q vault"] {
            sh(&vault, script);
            agent.call("create", json!({"title": if script == "true" { "Mine" } else { "More" }, "visibility": "private"}));
            for (text, paths) in [("[[x]]", &[NOTE][..]), ("", &[])].repeat(2) {
                vault.write(NOTE, text);
                comes_to_see(&mut agent, paths);
            }
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn only_the_folders_of_the_workspace_take_watches() {
    let vault =
        Vault::new("//- wikic.toml\nexclude = ['ex']\n//- .gitignore\nnode_modules\n//- n/a.md\n");
    let many = "for f in node_modules ex .hidden; do for i in $(seq 40); do mkdir -p vault/$f/$i; done; done";
    sh(&vault, &format!("git init -q vault; {many}"));
    let watches = |agent: &McpClient| {
        let files = std::fs::read_dir(format!("/proc/{}/fdinfo", agent.process_id())).unwrap();
        let texts = files.filter_map(|it| std::fs::read_to_string(it.ok()?.path()).ok());
        texts.map(|text| text.matches("inotify wd:").count()).sum::<usize>()
    };
    assert_eq!(watches(&server(&vault, true)), 0);
    let mut agent = server(&vault, false);
    assert_eq!(watches(&agent), 2);

    vault.write("node_modules/7/n.md", "[[x]]");
    vault.write(".gitignore", "");
    comes_to_see(&mut agent, &["node_modules/7/n.md"]);
    assert_eq!(watches(&agent), 43);
    vault.write(".gitignore", "node_modules");
    comes_to_see(&mut agent, &[]);
    assert_eq!(watches(&agent), 2);
}
