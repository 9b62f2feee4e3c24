//! Disks that can do less than a local one, and workspaces that span two.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::json;

use crate::stopping::{each_death, has_plan, start_again};
use crate::support::mcp::McpClient;
use crate::support::{Run, Vault, WIKIC};
use crate::{agent, fresh};

/// Has the command run as if the disk lacked these, which `odd_disk.c` lists.
pub fn without<'a>(missing: &str, command: &'a mut Command) -> &'a mut Command {
    static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
        let library = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("odd_disk.so");
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/writes/odd_disk.c");
        let built =
            Run::of(Command::new("cc").args(["-shared", "-fPIC", source, "-o"]).arg(&library));
        assert_eq!(built.code, 0, "{built:?}");
        library
    });
    command.env("LD_PRELOAD", &*LIBRARY).env("ODD_DISK", missing)
}

#[test]
fn every_write_goes_through_where_the_disk_cannot_sync_or_link() {
    let all = "sync link flags chmod tmpfile lease";
    for (missing, is_durable) in [("", true), ("sync", false), ("link", false), (all, false)] {
        let vault = Vault::new("//- a.md\n[[b]]\n//- b.md\n# B\n");
        let mut agent = McpClient::connect(without(missing, &mut vault.command(&["mcp"])));
        let created = agent.call("create", json!({"title": "C", "content": "New."}));
        let arguments = fresh(&mut agent, "vault--b", json!({"new_title": "Bee"}));
        let renamed = agent.call("rename", arguments);
        assert_eq!([&created["durable"], &renamed["durable"]], [is_durable; 2], "{missing}");
        assert_eq!(vault.read("a.md"), "[[bee]]");

        vault.write(".mcp.json", "{}");
        let commands: [&[&str]; 4] = [
            &["review", "revert", created["change_id"].as_str().unwrap()],
            &["token", "create", "helper"],
            &["init", "--agent", "claude"],
            &["check", "--baseline", "known.json", "--update-baseline"],
        ];
        for command in commands {
            let run = Run::of(without(missing, &mut vault.command(command)));
            assert_eq!(run.code, 0, "{missing}: {run:?}");
        }
        assert!(!vault.path("c.md").exists() && !has_plan(&vault));
        assert!(vault.user_files().keys().all(|path| !path.contains(".wikic-")));
    }
}

#[test]
fn a_new_note_takes_the_group_and_mode_of_its_folder_and_records_are_closed() {
    let vault = Vault::new("//- team/a.md\n//- plain.md");
    // Root may choose any group, and anyone else one of their own.
    let groups = Run::of(Command::new("id").arg("-G")).stdout;
    let last = groups.split_whitespace().last().unwrap().parse().unwrap();
    let group = if vault.root.metadata().unwrap().uid() == 0 { 4242 } else { last };
    std::os::unix::fs::chown(vault.path("team"), None, Some(group)).unwrap();
    std::fs::set_permissions(vault.path("team"), PermissionsExt::from_mode(0o2775)).unwrap();
    let usual = vault.path("plain.md").metadata().unwrap().mode();

    for (missing, title) in [("", "b"), ("tmpfile", "c")] {
        let mut agent = McpClient::connect(without(missing, &mut vault.command(&["mcp"])));
        for folder in ["team", "team/new"] {
            let title = format!("{title}{}", folder.len());
            agent.call("create", json!({"title": title, "scope": format!("vault/{folder}")}));
            let made = vault.path(&format!("{folder}/{title}.md")).metadata().unwrap();
            assert_eq!((made.gid(), made.mode()), (group, usual));
        }
    }
    let mut records = vault.files();
    records.retain(|path, _| path.starts_with(".wikic/local/") && path.ends_with(".json"));
    assert!(records.len() >= 4);
    for path in records.keys() {
        assert_eq!(vault.path(path).metadata().unwrap().mode() & 0o777, 0o600, "{path}");
    }
}

#[test]
fn a_note_keeps_its_inode_and_a_second_name_keeps_the_old_text() {
    let vault = Vault::new("//- a.md\n[[old]]\n//- b.md\n[[old]]\n//- old.md");
    std::fs::set_permissions(vault.path("b.md"), PermissionsExt::from_mode(0o640)).unwrap();
    std::fs::hard_link(vault.path("b.md"), vault.path("../backup")).unwrap();
    let identity =
        || vault.path("a.md").metadata().map(|it| (it.ino(), it.created().ok())).unwrap();
    let before = identity();
    assert_eq!(vault.run(&["rename", "old.md", "new.md"]).code, 0);
    assert_eq!(
        ["a.md", "b.md", "../backup"].map(|it| vault.read(it)),
        ["[[new]]", "[[new]]", "[[old]]"]
    );
    assert_eq!(
        (identity(), vault.path("b.md").metadata().unwrap().mode() & 0o777),
        (before, 0o640)
    );
}

/// `far/` is a mount of its own. Each round dies at a later point, and the last one not at all.
#[test]
#[ignore = "needs a system that lets a user mount a folder; `.ci/run` runs it on one"]
fn a_move_to_another_mount_is_whole_or_absent() {
    const SCRIPT: &str = r#"
        mount --bind ../elsewhere far || exit 77
        chmod 640 far/old.md
        WIKIC_TEST_DIE_AT=$1 "$0" rename far/old.md new.md; code=$?
        git init -q ../probe && git --git-dir=../probe/.git add -A && git --git-dir=../probe/.git ls-files | grep wikic- && exit 1
        "$0" recover && "$0" check && exit $code"#;
    for point in 0.. {
        let vault = Vault::new(
            "//- a.md\n[o](far/old.md)\n//- far/.keep\n//- ../elsewhere/old.md\n[a](../a.md)",
        );
        let mut inside = Command::new("unshare");
        inside.args(["--map-root-user", "--mount", "sh", "-c", SCRIPT, WIKIC, &point.to_string()]);
        let run = Run::of(inside.current_dir(&vault.root));
        assert!([0, 137].contains(&run.code), "{run:?}");
        let left = std::fs::read_dir(vault.path("../elsewhere")).unwrap().count();
        if vault.path("new.md").exists() {
            assert_eq!((left, vault.read("new.md")), (0, "[a](a.md)".into()));
            assert_eq!(vault.path("new.md").metadata().unwrap().mode() & 0o777, 0o640);
        } else {
            assert_eq!((left, vault.read("../elsewhere/old.md")), (1, "[a](../a.md)".into()));
        }
        if run.code == 0 {
            return assert!(left == 0 && (point > 3 || !cfg!(debug_assertions)));
        }
    }
}

/// Local state is in git's directory, which lies on another file system where there is one to be had.
#[test]
fn a_note_that_leaves_private_storage_is_in_one_place_with_that_places_mode() {
    const PRIVATE: &str = ".wikic/private/local/vault/doubts.md";
    let elsewhere = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
    let make = || {
        let vault = Vault::new("//- plain.md");
        let git_folder = tempfile::tempdir_in(&elsewhere).unwrap().keep();
        vault.git(&format!("init -q --separate-git-dir {}", git_folder.display()));
        agent(&vault).call("create", json!({"title": "Doubts", "visibility": "private"}));
        vault
    };
    let promote = ["review", "promote", "vault--~local/doubts"];
    let whole = make();
    assert_eq!(whole.run(&promote).code, 0);
    assert!(!whole.path(PRIVATE).exists());
    for vault in each_death(make, &promote).chain([whole]) {
        let is_promoted = start_again(&vault) == 2;
        let mode = |path| vault.path(path).metadata().ok().map(|it| it.mode() & 0o777);
        let expected = if is_promoted { [None, mode("plain.md")] } else { [Some(0o600), None] };
        assert_eq!([mode(PRIVATE), mode("doubts.md")], expected);
    }
}

/// A running server lists the inbox again only when the folder's time stamp has moved.
#[test]
fn editing_a_record_moves_the_stamp_of_its_folder() {
    let vault = Vault::new("//- a.md\nmine");
    let change = crate::update(&vault, "vault--a", json!({"content": "new"}));
    let inbox = std::fs::File::open(vault.path(".wikic/inbox")).unwrap();
    inbox.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(vault.run(&["review", "defer", change["change_id"].as_str().unwrap()]).code, 0);
    assert!(inbox.metadata().unwrap().mtime() > 0);
}
