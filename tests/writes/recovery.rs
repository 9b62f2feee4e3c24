//! What becomes of an interrupted write, whatever happens to its files before the next start.

#[cfg(unix)]
use std::process::{Command, Stdio};

use serde_json::json;

use crate::stopping::{each_death, has_plan, start_again};
use crate::support::Vault;
use crate::support::mcp::each;
#[cfg(unix)]
use crate::{stopping::Paused, support::Run};

const LINKED: &str = "//- a.md\nSee [[old]].\n\n//- b.md\nAnd [[old]].\n\n//- c.md\nOr [[old]].\n\n//- old.md\n# Old\n";
const RENAME: &[&str] = &["rename", "old.md", "n.md"];
const FOLDER: &str = "//- a.md\n[o](x/o.md)\n//- x/o.md\n[a](../a.md)\n//- x/p.md\n[a](../a.md)\n//- x/y/photo.png\nPNG";
const MOVE_FOLDER: &[&str] = &["rename", "x", "deep/er"];

fn committed(fixture: &str) -> Vault {
    let vault = Vault::new(fixture);
    vault.git_init();
    vault
}

/// A rename that died after it had changed `a.md` and `b.md`, and before `c.md`.
fn half_renamed() -> Vault {
    let is_half = |vault: &Vault| vault.read("b.md") == "And [[n]].\n";
    let vault = each_death(|| committed(LINKED), RENAME).find(is_half).unwrap();
    assert_eq!(vault.read("c.md"), "Or [[old]].\n");
    vault
}

/// One note has been edited with the new link in it, and one with the old.
fn undecided() -> Vault {
    let vault = half_renamed();
    vault.write("a.md", "See [[n]].\nMine.\n");
    vault.write("c.md", "Also mine.\nOr [[old]].\n");
    vault
}

#[test]
fn a_write_whose_files_git_has_put_back_is_dropped() {
    let ways: [&[&str]; 5] = [
        &["reset -q --hard", "clean -qfd"],
        &["reset -q --hard"],
        &["stash -qu"],
        &["stash -q"],
        &["checkout -qf other", "clean -qfd"],
    ];
    for (fixture, command) in [(LINKED, RENAME), (FOLDER, MOVE_FOLDER)] {
        for way in ways {
            let mut deaths = 0;
            for vault in each_death(|| committed(fixture), command).filter(has_plan) {
                if way[0].contains("other") {
                    vault.commit_all();
                    vault.git("checkout -q -b other HEAD~1");
                    vault.write("a.md", vault.read("a.md") + "\nOnly on this branch.");
                    vault.git("commit -qam other");
                }
                way.iter().for_each(|it| _ = vault.git(it));
                let put_back = vault.user_files();
                assert_eq!((start_again(&vault), vault.user_files()), (0, put_back), "{way:?}");
                deaths += 1;
            }
            assert!(deaths > 4);
        }
    }
}

#[test]
fn what_git_cannot_put_back_follows_what_it_has() {
    let with_diary = |fixture: &str, diary: &str, text: &str| {
        let vault = committed(fixture);
        vault.write(".git/info/exclude", "diary.md\n");
        vault.write(diary, text);
        vault
    };
    let cases = [
        (LINKED, RENAME, "b/diary.md", "[[old]]"),
        (FOLDER, MOVE_FOLDER, "x/diary.md", "[a](../a.md)"),
    ];
    for (fixture, command, diary, text) in cases {
        let before = with_diary(fixture, diary, text).user_files();
        for vault in each_death(|| with_diary(fixture, diary, text), command).filter(has_plan) {
            vault.git("reset -q --hard");
            vault.git("clean -qfd");
            assert_eq!((start_again(&vault), &vault.user_files()), (0, &before));
        }
    }
}

#[test]
fn a_moved_note_that_git_cleans_away_comes_back() {
    for (fixture, command, note) in [(LINKED, RENAME, "old.md"), (FOLDER, MOVE_FOLDER, "x/o.md")] {
        let with_draft = || {
            let vault = committed(fixture);
            vault.write(note, vault.read(note) + "\nNever committed.");
            vault
        };
        let mut before = with_draft().user_files();
        before.remove("x/y/photo.png");
        let mut losses = 0;
        for vault in each_death(with_draft, command).filter(|it| !it.path(note).exists()) {
            if !has_plan(&vault) {
                continue;
            }
            vault.git("clean -qfd");
            let recovery = vault.run(&["recover", "--json"]).json();
            assert_eq!((&recovery["taken"], &vault.user_files()), (&json!("undo"), &before));
            let named: &[&str] = if fixture == FOLDER { &["x/y/photo.png"] } else { &[] };
            assert_eq!(each(&recovery["files"], "from"), named);
            losses += 1;
        }
        assert!(losses > 3);
    }
}

#[test]
fn a_moved_note_that_is_gone_is_finished_under_its_new_name_or_else_named() {
    let cleaned = || {
        let vault = half_renamed();
        vault.git("clean -qfd");
        vault
    };
    let vault = cleaned();
    assert_eq!(vault.run(&["recover", "--finish"]).code, 0);
    assert_eq!((vault.read("n.md"), vault.findings(&[])), ("# Old\n".into(), Vec::new()));
    assert!(cleaned().run(&["recover", "--drop"]).stdout.contains("old.md -> n.md: missing"));
    for vault in each_death(cleaned, &["recover"]) {
        start_again(&vault);
        assert!(vault.findings(&[]).is_empty() && vault.user_files().len() == 4);
    }
}

#[test]
fn one_file_put_back_undoes_the_rest() {
    let vault = half_renamed();
    vault.git("checkout -q a.md");
    assert_eq!((start_again(&vault), vault.user_files()), (0, Vault::new(LINKED).user_files()));
}

#[test]
fn a_death_during_recovery_loses_nothing() {
    let before = Vault::new(LINKED).user_files();
    let put_back = || {
        let vault = half_renamed();
        vault.git("checkout -q a.md");
        vault
    };
    let mut deaths = 0;
    for vault in each_death(put_back, &["recover"]) {
        assert_eq!((start_again(&vault), &vault.user_files()), (0, &before));
        deaths += 1;
    }
    for vault in each_death(half_renamed, &["recover"]) {
        assert_eq!((start_again(&vault), vault.findings(&[])), (1, Vec::new()));
        deaths += 1;
    }
    assert!(deaths > 3);
}

#[test]
fn readers_recover_nothing_and_write_nothing() {
    let vault = half_renamed();
    let files = vault.files();
    let mut reader = vault.mcp(&["--read-only"]);
    assert_eq!(reader.call("search", json!({"query": {"all": ["see"]}}))["_total"], 1);
    assert_eq!(reader.close(), Some(0));
    assert!(vault.run(&["check"]).stderr.contains("wikic recover"));
    assert!(vault.files() == files && has_plan(&vault));
}

#[test]
fn a_write_that_cannot_be_made_whole_changes_nothing_and_is_reported() {
    let vault = undecided();
    let files = vault.user_files();
    let read = vault.run(&["call", "entity", r#"{"id": "a"}"#]);
    assert!(read.code == 0 && read.stderr.contains("wikic recover"), "{read:?}");
    let refusal = vault.run(&["call", "create", r#"{"title": "D"}"#]).json();
    assert_eq!(refusal["code"], "WRITE_FAILED");
    assert!(refusal["remedy"].as_str().unwrap().contains("wikic recover"), "{refusal}");

    let shown = vault.run(&["recover"]);
    assert_eq!(shown.code, 1);
    expect_test::expect![[r#"
        A write was interrupted, and its files have changed since. It can be neither finished nor undone as a whole.
          old.md -> n.md: changed by the write
          a.md: edited, with the write's change
          b.md: changed by the write
          c.md: edited, without the write's change
        Choose a way out. Your edits are kept in each:
          wikic recover --finish  makes the rest of its changes
          wikic recover --undo    takes its changes back
          wikic recover --drop    forgets it, and leaves the notes as they are
    "#]]
    .assert_eq(&shown.stdout);
    assert_eq!(vault.user_files(), files);
}

#[test]
fn each_way_out_keeps_the_edits() {
    let ways = [
        ("--finish", ["n", "n", "n"], "n.md", 1),
        ("--undo", ["old", "old", "old"], "old.md", 0),
        ("--drop", ["n", "n", "old"], "n.md", 0),
    ];
    for (way, [a, b, c], name, records) in ways {
        let vault = undecided();
        assert_eq!(vault.run(&["recover", way]).code, 0);
        assert_eq!(
            ["a.md", "b.md", "c.md", name].map(|it| vault.read(it)).concat(),
            format!("See [[{a}]].\nMine.\nAnd [[{b}]].\nAlso mine.\nOr [[{c}]].\n# Old\n")
        );
        assert_eq!(start_again(&vault), records);
        assert_eq!(vault.run(&["call", "create", r#"{"title": "D"}"#]).code, 0);
    }
}

#[test]
fn a_way_out_names_the_files_that_it_could_not_settle() {
    let vault = undecided();
    vault.write("c.md", "All [[old|new]] words.\n");
    let recovery = vault.run(&["recover", "--finish", "--json"]).json();
    assert_eq!(each(&recovery["files"], "path"), ["c.md"]);
    assert_eq!(vault.read("c.md"), "All [[old|new]] words.\n");
}

#[test]
fn a_damaged_plan_can_be_dropped() {
    let vault = half_renamed();
    vault.write(".wikic/local/journal/plan.json", "{");
    let files = vault.user_files();
    let refused = vault.run(&["rename", "a.md", "z.md"]);
    assert!(refused.code == 2 && refused.stderr.contains("wikic recover --drop"), "{refused:?}");
    let kept_in = vault.run(&["recover", "--drop", "--json"]).json()["kept_in"].take();
    assert!(std::path::Path::new(kept_in.as_str().unwrap()).join("texts").exists());
    assert_eq!((start_again(&vault), vault.user_files()), (0, files));
}

#[test]
fn a_note_that_is_torn_within_its_one_write_is_repaired() {
    let text = |name: &str| format!("[[{name}]] {}\n", "some words ".repeat(1000));
    let make = || Vault::new(&format!("//- a.md\n{}\n//- old.md", text("old")));
    for name in ["n", "a-longer-name"] {
        let command = ["rename", "old.md", name];
        let vault = each_death(make, &command).find(|it| !it.path("old.md").exists()).unwrap();
        vault.write("a.md", format!("{}{}", &text(name)[..4096], &text("old")[4096..]));
        assert_eq!((start_again(&vault), vault.read("a.md")), (1, text(name)));
    }
}

#[test]
fn a_journal_of_format_1_that_was_put_back_is_dropped() {
    let vault = Vault::new(include_str!("../stored/0.1.0.txt"));
    std::fs::remove_file(vault.path("notes/water-levels.md")).unwrap();
    vault.write("notes/tide-tables.md", vault.read(".wikic/journal/1.old"));
    let files = vault.user_files();
    assert_eq!(vault.run(&["recover", "--json"]).json()["taken"], "drop");
    assert_eq!(vault.user_files(), files);
}

#[cfg(unix)]
#[test]
fn a_signal_ends_the_process_after_the_write() {
    use std::os::unix::process::ExitStatusExt;
    let whole = Vault::new(LINKED);
    whole.run(RENAME);
    for (name, number) in [("INT", 2), ("TERM", 15), ("HUP", 1)] {
        for point in 0..5 {
            let vault = Vault::new(LINKED);
            let paused = Paused::at(point, heeding_signals(&mut vault.command(RENAME))).unwrap();
            paused.signal(name);
            assert_eq!(paused.resume().status.signal(), Some(number));
            assert!(vault.user_files() == whole.user_files() && !has_plan(&vault));
        }
    }
}

#[cfg(unix)]
#[test]
fn a_signal_that_is_ignored_stays_ignored() {
    let vault = Vault::new(LINKED);
    let mut nohup = Command::new("nohup");
    nohup.arg(crate::support::WIKIC).args(RENAME).current_dir(&vault.root);
    let paused = Paused::at(2, &mut nohup).unwrap();
    paused.signal("HUP");
    assert_eq!(paused.resume().status.code(), Some(0));
}

#[cfg(unix)]
#[test]
fn a_server_that_has_written_still_ends_at_once() {
    use std::io::{BufRead, BufReader, Write};
    use std::os::unix::process::ExitStatusExt;
    let vault = Vault::new("");
    let mut command = vault.command(&["mcp"]);
    let mut server =
        heeding_signals(&mut command).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}});
    let create = json!({"name": "create", "arguments": {"title": "A"}});
    let (mut input, mut output) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    for (id, method, params) in [(1, "initialize", hello), (2, "tools/call", create)] {
        writeln!(
            input,
            "{}",
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
        )
        .unwrap();
        output.read_line(&mut String::new()).unwrap();
    }
    assert!(vault.path("a.md").exists());
    Run::of(Command::new("kill").args(["-INT", &server.id().to_string()]));
    assert_eq!(server.wait().unwrap().signal(), Some(2));
}

/// Tests that run in the background or under `nohup` would hand down that they ignore signals.
#[cfg(unix)]
#[allow(unsafe_code, reason = "`signal` is safe to call between fork and exec")]
fn heeding_signals(command: &mut Command) -> &mut Command {
    let reset = || {
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        Ok(())
    };
    unsafe { std::os::unix::process::CommandExt::pre_exec(command, reset) }
}
