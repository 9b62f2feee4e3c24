//! Other writers, crashes and failing disks.

use std::collections::BTreeMap;

use serde_json::json;

use crate::agent;
#[cfg(unix)]
use crate::fresh;
use crate::stopping::start_again;
use crate::support::{Run, Vault};

const LINKED: &str = "//- a.md\n[[x/old]]\n//- b.md\n[o](x/old.md)\n//- x/old.md\n[a](../a.md)";
const RENAME: [&str; 3] = ["rename", "x/old.md", "y/z/new.md"];

type Files = BTreeMap<String, Vec<u8>>;

fn renamed() -> Files {
    let vault = Vault::new(LINKED);
    assert_eq!(vault.run(&RENAME).code, 0);
    vault.user_files()
}

/// For each point between two changes on disk, a vault whose rename was stopped there.
fn stopped_renames(variable: &'static str) -> impl Iterator<Item = (Vault, Run)> {
    let stopped = (0..).map(move |point| {
        let vault = Vault::new(LINKED);
        let run = Run::of(vault.command(&RENAME).env(variable, point.to_string()));
        (vault, run)
    });
    stopped.take_while(|(_, run)| run.code != 0)
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only a debug build can be stopped at a chosen point")]
fn a_rename_that_dies_at_any_point_is_whole_or_absent_after_the_next_start() {
    let (before, after) = (Vault::new(LINKED).user_files(), renamed());
    let mut torn = 0;
    for (vault, _) in stopped_renames("WIKIC_TEST_DIE_AT") {
        torn += usize::from(![&before, &after].contains(&&vault.user_files()));
        let expected = [&before, &after][start_again(&vault) as usize];
        assert_eq!(&vault.user_files(), expected);
    }
    assert!(torn >= 3, "only {torn} deaths left anything to recover");
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only a debug build can be stopped at a chosen point")]
fn recovery_never_overwrites_a_hand_edit() {
    let (before, after) = (Vault::new(LINKED).user_files(), renamed());
    for (vault, _) in stopped_renames("WIKIC_TEST_DIE_AT") {
        let edited = vault.read("a.md") + " and a person's words";
        vault.write("a.md", &edited);
        let mut expected = [&before, &after][start_again(&vault) as usize].clone();
        expected.insert("a.md".into(), edited.into());
        assert_eq!(vault.user_files(), expected);
        assert_eq!(vault.findings(&[]), [""; 0]);
    }
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only a debug build can be stopped at a chosen point")]
fn a_disk_that_fails_at_any_point_leaves_every_byte() {
    let before = Vault::new(LINKED).user_files();
    let mut failures = 0;
    for (vault, run) in stopped_renames("WIKIC_TEST_FAIL_AT") {
        assert!(run.stderr.contains("no storage space"), "{run:?}");
        assert_eq!((&vault.user_files(), start_again(&vault)), (&before, 0));
        assert!(!vault.path("y").exists());
        failures += 1;
    }
    assert!(failures > 5);
}

#[cfg(unix)]
#[test]
fn a_write_that_does_not_fit_is_refused_with_the_cause() {
    let vault = Vault::new("//- a.md\nmine");
    let arguments = fresh(&mut agent(&vault), "vault--a", json!({"content": "word ".repeat(9000)}));
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        "trap '' XFSZ; ulimit -f 8; exec \"$@\"",
        "sh",
        crate::support::WIKIC,
        "call",
        "update",
    ]);
    let refusal = Run::of(limited.arg(arguments.to_string()).current_dir(&vault.root)).json();
    assert_eq!(
        json!([refusal["code"], refusal["details"]["cause"]]),
        json!(["WRITE_FAILED", "file too large"])
    );
    assert_eq!((vault.read("a.md").as_str(), start_again(&vault)), ("mine", 0));
}

#[cfg(unix)]
#[test]
fn modes_are_kept_and_read_only_files_and_folders_respected() {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let vault = Vault::new("//- a.md\n//- locked.md\n//- x/b.md\nmine");
    let set_mode =
        |path: &str, mode| set_permissions(vault.path(path), Permissions::from_mode(mode)).unwrap();
    set_mode("a.md", 0o640);
    set_mode("locked.md", 0o444);
    crate::update(&vault, "vault--a", json!({"content": "new"}));
    assert_eq!(vault.path("a.md").metadata().unwrap().mode() & 0o777, 0o640);
    let arguments = fresh(&mut agent(&vault), "vault--locked", json!({"content": "new"}));
    agent(&vault).refused("update", arguments, "WRITE_FAILED");

    // Root may write anywhere, so it hands the call to a user who may not.
    let arguments = fresh(&mut agent(&vault), "vault--x/b", json!({"content": "new"}));
    std::fs::remove_dir_all(vault.path(".wikic")).unwrap();
    std::fs::copy(crate::support::WIKIC, vault.path("../wikic")).unwrap();
    let mut command = std::process::Command::new(vault.path("../wikic"));
    if vault.root.metadata().unwrap().uid() == 0 {
        command.uid(65534).gid(65534);
    }
    for (path, mode) in [("..", 0o755), ("", 0o777), ("x/b.md", 0o666), ("x", 0o555)] {
        set_mode(path, mode);
    }
    command.current_dir(&vault.root).args(["call", "update", &arguments.to_string()]);
    // Another test's child may still hold the fresh copy open, which makes it busy for a moment.
    let output =
        std::iter::repeat_with(|| command.output()).take(1000).find_map(Result::ok).unwrap();
    set_mode("x", 0o755);
    let refusal: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(refusal["details"], json!({"path": "x/b.md", "cause": "permission denied"}));
    assert_eq!((vault.read("x/b.md").as_str(), start_again(&vault)), ("mine", 0));
}

#[test]
fn four_processes_lose_no_update() {
    const EACH: usize = 12;
    let vault = Vault::new("//- counter.md\n0");
    let count_up = || {
        let mut agent = agent(&vault);
        let mut done = 0;
        while done < EACH {
            let entity = agent.call("entity", json!({"id": "counter"}));
            let next = entity["content"].as_str().unwrap().parse::<usize>().unwrap() + 1;
            let result = agent.try_call("update", json!({"id": entity["id"], "expected_hash": entity["_hash"], "content": next.to_string()}));
            assert!(
                !result.is_error || result.structured["code"] == "HASH_MISMATCH",
                "{}",
                result.text
            );
            done += usize::from(!result.is_error);
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(count_up))));
    assert_eq!(vault.read("counter.md"), (4 * EACH).to_string());
    assert_eq!(start_again(&vault), 4 * EACH as u64);
}

#[test]
fn a_write_that_needs_no_hash_builds_on_a_hand_edit() {
    let vault = Vault::new("//- a.md\nfirst\n\n//- b.md");
    let mut agent = agent(&vault);
    agent.call("entity", json!({"id": "a"}));
    for round in 0..20 {
        vault.write("a.md", format!("edit {round}\n"));
        agent.call("relate", json!({"from": "vault--a", "type": "USES", "to": "vault--b"}));
        assert_eq!(
            vault.read("a.md"),
            format!("edit {round}\n\n## Relationships\n- **USES**: [[b]]\n")
        );
    }
}

#[test]
fn a_read_sees_what_another_process_has_just_written() {
    let vault = Vault::new("");
    let (mut writer, mut reader) = (agent(&vault), agent(&vault));
    for count in 1..=10 {
        writer.call("create", json!({"title": format!("Note {count}")}));
        assert_eq!(reader.call("search", json!({}))["_total"], count);
    }
}

#[test]
fn a_lock_that_stays_taken_is_a_refusal_with_a_wait() {
    let vault = Vault::new("//- .wikic/local/lock");
    let lock = std::fs::File::open(vault.path(".wikic/local/lock")).unwrap();
    lock.lock().unwrap();
    assert!(
        agent(&vault).refused("create", json!({"title": "A"}), "RATE_LIMITED")["retry_after_ms"]
            .is_u64()
    );
}
