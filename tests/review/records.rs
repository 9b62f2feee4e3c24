//! The records, as git and people treat them.

use serde_json::json;

use crate::support::mcp::each;
use crate::*;

#[test]
fn a_damaged_inbox_file_is_named_kept_and_hides_no_other() {
    let vault = yard("", "");
    let mut agent = agent(&vault);
    let order = create(&mut agent, "order", "Wear boots");
    create(&mut agent, "order", "Walk");
    let path = format!(".wikic/local/inbox/{}.json", change_id(&order));
    let shown = format!(".wikic/local/.git/wikic/inbox/{}.json", change_id(&order));
    let whole = vault.read(&path);
    for (text, cause) in [
        (
            whole.replace("  \"at\"", "<<<<<<< HEAD\n=======\n>>>>>>> other\n  \"at\""),
            "a merge conflict at line 6",
        ),
        (whole[..40].into(), "damaged at line 3"),
        (whole.replace("\"format\": 2", "\"format\": 3"), "needs a newer wikic"),
        (whole.replace("\"id\": \"2", "\"id\": \"3"), "is not the `id`"),
    ] {
        vault.write(&path, text);
        let run = review(&vault, &["list"]);
        assert!(
            run.stdout.contains("Create walk.md")
                && run.stderr.contains(&shown)
                && run.stderr.contains(cause),
            "{run:?}"
        );
        refused(&vault, &["confirm", change_id(&order)], "DAMAGED_RECORD");
        assert_eq!(
            vault.findings(&["--deny", "unconfirmed"]),
            [format!("{shown}:1:1 unconfirmed")]
        );
    }
    for (from, to) in
        [("As agreed", "Not agreed"), ("wear-boots.md", "run.sh"), ("wear-boots.md", "../out.md")]
    {
        vault.write(&path, whole.replace(from, to));
        assert_eq!(review(&vault, &["confirm", change_id(&order)]).code, 1, "{to}");
    }
    vault.write(&path, format!("\u{feff}{}", whole.replace('\n', "\r\n")));
    decide(&vault, &["confirm", change_id(&order)]);
}

#[test]
fn two_branches_of_writes_and_decisions_merge_without_a_conflict() {
    let vault = yard("", "");
    let git = |arguments: &str| _ = vault.git(arguments);
    vault.git_init();
    git("branch start");
    for (branch, title) in [("one", "Quay"), ("other", "Slipway")] {
        git(&format!("switch -c {branch} start"));
        // Each clone has local state of its own, and the same clock.
        let _ = std::fs::remove_dir_all(vault.path(".wikic/local"));
        let mut agent = agent(&vault);
        create(&mut agent, "log", &format!("{title} log"));
        create(&mut agent, "site", &format!("{title} shed"));
        decide(&vault, &["confirm", change_id(&create(&mut agent, "site", title))]);
        ["add .", "commit -m work"].into_iter().for_each(git);
    }
    git("merge one -m merged");
    let changes = decide(&vault, &["list"])["changes"].take();
    decide(&vault, &[&["confirm"], &each(&changes, "change_id")[..]].concat());
    assert_eq!(vault.user_files().len(), 3 + 6);
}

#[test]
fn pruning_deletes_old_settled_records_and_nothing_that_waits() {
    let vault = yard("", "");
    let mut agent = agent(&vault);
    let log = create(&mut agent, "log", "Monday");
    create(&mut agent, "site", "Quay");
    let prune = |now, flags: &[&str]| {
        Run::of(vault.command(&[&["review", "prune"], flags].concat()).env("WIKIC_NOW", now)).stdout
    };
    let before = vault.user_files();
    assert!(prune("2026-08-01", &[]).contains("Prune 0 of 2"));
    assert!(prune("2027-08-01", &["--dry-run"]).contains("Prune 1 of 2"));
    assert!(prune("2026-08-01", &["--older-than", "7"]).contains("Prune 1 of 2"));
    assert_eq!(each(&agent.call("changes", json!({}))["changes"], "status"), ["unconfirmed"]);
    assert_eq!(vault.user_files(), before);
    refused(&vault, &["revert", change_id(&log)], "CHANGE_NOT_FOUND");
}
