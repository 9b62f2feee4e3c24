//! A person's save survives a write, however their program saves and whenever it does.

use std::fs::{self, File};
use std::io::Write;
use std::time::Duration;

use serde_json::{Value, json};

use crate::agent;
use crate::disks::without;
use crate::stopping::{Paused, has_plan};
use crate::support::Vault;
use crate::support::mcp::McpClient;

const ROW: &str = "\n## Relationships\n- **USES**: [[b]]\n";

fn relation() -> Value {
    json!({"from": "vault--a", "type": "USES", "to": "vault--b"})
}

fn append(vault: &Vault, path: &str) -> File {
    File::options().append(true).create(true).open(vault.path(path)).unwrap()
}

#[test]
fn a_write_waits_for_a_save_that_has_only_truncated_so_far() {
    for missing in ["", "lease"] {
        let vault = Vault::new("//- a.md\nold\n//- b.md");
        let mut agent = McpClient::connect(without(missing, &mut vault.command(&["mcp"])));
        agent.call("entity", json!({"id": "a"}));
        let mut saving = File::create(vault.path("a.md")).unwrap();
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(300));
            saving.write_all(b"NEW\n").unwrap();
        });
        agent.call("relate", relation());
        assert_eq!(vault.read("a.md"), format!("NEW\n{ROW}"));
    }
}

#[test]
fn a_file_that_stays_open_for_writing_is_refused_by_name() {
    let vault = Vault::new("//- a.md\n[[b]]\n\n//- b.md");
    let mut log = append(&vault, "a.md");
    let refusal = agent(&vault).try_call("relate", relation()).structured;
    assert_eq!(refusal["code"], "RATE_LIMITED");
    assert_eq!(refusal["message"], "another program is writing to `a.md`");
    assert!(vault.run(&["rename", "b.md", "c.md"]).stderr.contains("`a.md`"));
    assert!(vault.path("b.md").exists());

    // A move alone takes the open file along.
    assert_eq!(vault.run(&["rename", "a.md", "log.md"]).code, 0);
    log.write_all(b"line\n").unwrap();
    assert_eq!(vault.read("log.md"), "[[b]]\nline\n");
}

#[test]
fn a_file_that_is_open_for_writing_is_not_removed() {
    let vault = Vault::new("");
    let created = agent(&vault).call("create", json!({"title": "A"}));
    let mut log = append(&vault, "a.md");
    assert_ne!(vault.run(&["review", "revert", created["change_id"].as_str().unwrap()]).code, 0);
    log.write_all(b"line\n").unwrap();
    assert!(vault.read("a.md").ends_with("line\n"));
}

#[test]
fn without_a_lease_an_open_log_keeps_every_line() {
    let vault = Vault::new("//- a.md\none\n\n//- b.md");
    let mut log = append(&vault, "a.md");
    McpClient::connect(without("lease", &mut vault.command(&["mcp"]))).call("relate", relation());
    log.write_all(b"two\n").unwrap();
    assert_eq!(vault.read("a.md"), format!("one\n{ROW}two\n"));
}

#[test]
fn a_reader_does_not_hold_up_a_write_and_sees_it() {
    let vault = Vault::new("//- a.md\none\n\n//- b.md");
    let reader = File::open(vault.path("a.md")).unwrap();
    agent(&vault).call("relate", relation());
    assert_eq!(std::io::read_to_string(reader).unwrap(), format!("one\n{ROW}"));
}

/// Each saves what the file holds with one more line.
const WAYS_TO_SAVE: [fn(&Vault, &str); 4] = [
    |vault, path| vault.write(path, vault.read(path) + "SAVED\n"),
    |vault, path| append(vault, path).write_all(b"SAVED\n").unwrap(),
    |vault, path| {
        vault.write("draft.tmp", vault.read(path) + "SAVED\n");
        fs::rename(vault.path("draft.tmp"), vault.path(path)).unwrap();
    },
    |vault, path| {
        fs::rename(vault.path(path), vault.path("backup~")).unwrap();
        vault.write(path, vault.read("backup~") + "SAVED\n");
        fs::remove_file(vault.path("backup~")).unwrap();
    },
];

/// The new name is the longer one, so that no point lies within a lease.
#[test]
#[cfg_attr(not(debug_assertions), ignore = "only a debug build can be stopped at a chosen point")]
fn a_save_at_any_point_of_a_write_or_its_undoing_survives() {
    const LINKED: &str = "//- a.md\n[[old]]\n\n//- b.md\n[[old]]\n\n//- old.md\n# Old\n";
    for (missing, fails) in [("", false), ("", true), ("lease link", false), ("lease link", true)] {
        for save in WAYS_TO_SAVE {
            for point in 0..5 {
                let vault = Vault::new(LINKED);
                let mut command = vault.command(&["rename", "old.md", "newer.md"]);
                if fails {
                    command.env("WIKIC_TEST_FAIL_AT", point.to_string());
                }
                let paused = Paused::at(point, without(missing, &mut command)).unwrap();
                ["a.md", "b.md"].iter().for_each(|path| save(&vault, path));
                let is_renamed = paused.resume().status.success();
                let name = if is_renamed { "newer" } else { "old" };
                assert!(is_renamed || fails);
                for path in ["a.md", "b.md"] {
                    assert_eq!(vault.read(path), format!("[[{name}]]\nSAVED\n"), "{point}");
                }
                assert!(vault.path(&format!("{name}.md")).exists() && !has_plan(&vault));
            }
        }
    }
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only a debug build can be stopped at a chosen point")]
fn a_program_that_opens_a_file_in_the_middle_of_its_change_waits() {
    let vault = Vault::new("//- a.md\n[[a-long-name]] end\n\n//- a-long-name.md");
    let paused = Paused::at(3, &mut vault.command(&["rename", "a-long-name.md", "n.md"])).unwrap();
    std::thread::scope(|scope| {
        let reading = scope.spawn(|| vault.read("a.md"));
        std::thread::sleep(Duration::from_millis(200));
        assert!(!reading.is_finished());
        assert!(paused.resume().status.success());
        assert_eq!(reading.join().unwrap(), "[[n]] end\n");
    });
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only a debug build can be stopped at a chosen point")]
fn a_save_into_a_file_that_is_being_removed_brings_it_back() {
    let mut points = 0;
    loop {
        let vault = Vault::new("");
        let created = agent(&vault).call("create", json!({"title": "A"}));
        let mut log = append(&vault, "a.md");
        let mut revert =
            vault.command(&["review", "revert", created["change_id"].as_str().unwrap()]);
        let Some(paused) = Paused::at(points, without("lease", &mut revert)) else { break };
        log.write_all(b"SAVED\n").unwrap();
        paused.resume();
        assert!(vault.read("a.md").ends_with("SAVED\n"));
        points += 1;
    }
    assert!(points > 2);
}
