//! Local state outlasts what people do with git and with folders.

use std::fs;

use crate::*;

/// A private note, a token, a held write and a change that can be reverted.
struct Stored {
    held: String,
    settled: String,
    token_list: String,
}

impl Stored {
    fn new(vault: &Vault) -> Stored {
        write(
            vault,
            "create",
            json!({"title": "Mine", "content": MARKER, "visibility": "private"}),
        );
        succeed(vault, &["token", "create", "helper"]);
        succeed(vault, &["search", MARKER]);
        Stored {
            held: write(
                vault,
                "create",
                json!({"title": "Held", "content": MARKER, "visibility": "org"}),
            ),
            settled: write(vault, "create", json!({"title": "Open"})),
            token_list: succeed(vault, &["token", "list"]),
        }
    }

    #[track_caller]
    fn assert_in(&self, vault: &Vault) {
        assert_eq!(call(vault, "search", json!({"text": MARKER}))["_total"], 1);
        assert_eq!(succeed(vault, &["token", "list"]), self.token_list);
        assert_eq!(inbox(vault), [self.held.as_str()]);
        review(vault, &["show", &self.settled]);
    }
}

/// The same temporary folder, with the workspace at another place in it.
fn at(mut vault: Vault, path: &str) -> Vault {
    vault.root = vault.root.join(path).canonicalize().unwrap();
    vault
}

#[test]
fn no_git_command_commits_or_deletes_it() {
    let vault = repository("//- a.md");
    vault.git("branch older");
    let stored = Stored::new(&vault);
    for command in [
        "add -f .",
        "commit -m work",
        "checkout older",
        "add -A",
        "commit --allow-empty -m older",
        "checkout main",
        "stash --all",
        "clean -xffd",
        "merge --no-edit older",
        "reset --hard HEAD~1",
        "gc --prune=now",
    ] {
        vault.git(command);
        stored.assert_in(&vault);
        let in_git = all_in_git(&vault);
        assert!(!in_git.contains(MARKER) && !in_git.contains("sha256"), "after {command}");
    }
}

#[test]
fn it_survives_a_later_git_init_and_then_moves_into_the_repository() {
    let vault = Vault::new("//- a.md");
    let stored = Stored::new(&vault);
    let mut agent = vault.mcp(&[]);
    agent.call("search", json!({"text": MARKER}));
    vault.git_init();
    for command in ["clean -xfd", "add -A", "add -f .", "stash --all"] {
        vault.git(command);
    }
    assert!(!all_in_git(&vault).contains(MARKER));
    stored.assert_in(&vault);
    assert!(
        succeed(&vault, &["state"]).trim().ends_with("local")
            && !vault.root.join(".wikic/local").exists()
    );

    agent.call("create", json!({"title": "Second", "content": MARKER, "visibility": "private"}));
    assert_eq!(agent.call("search", json!({"text": MARKER}))["_total"], 2);
    assert_eq!(call(&vault, "search", json!({"text": MARKER}))["_total"], 2);
}

#[test]
fn it_survives_a_renamed_folder_although_that_renames_the_mem() {
    for mut vault in [Vault::new("//- a.md"), repository("//- a.md")] {
        let stored = Stored::new(&vault);
        let renamed = vault.root.with_file_name("notes");
        fs::rename(&vault.root, &renamed).unwrap();
        vault.root = renamed;
        stored.assert_in(&vault);
        write(
            &vault,
            "create",
            json!({"title": "More", "content": "[[mine]]", "visibility": "private"}),
        );
        append(&vault, "notes--~local/mine", "Still here.");
        assert_eq!(
            call(&vault, "search", json!({"query": {"any": ["mine", "more"]}}))["_total"],
            2
        );
    }
}

#[test]
fn each_workspace_of_a_repository_has_its_own_which_follows_a_move() {
    let mut vault =
        at(repository("//- docs/wikic.toml\n//- docs/a.md\n//- other/wikic.toml"), "docs");
    let stored = Stored::new(&vault);
    vault = at(vault, "../other");
    assert_eq!(succeed(&vault, &["token", "list"]), "");
    vault.commit_all();
    vault.git("branch before");
    vault.git("mv ../docs ../notes");
    vault.commit_all();
    vault = at(vault, "../notes");
    stored.assert_in(&vault);

    // Git makes a new folder for the other name, in either direction.
    for (branch, folder) in [("before", "../docs"), ("main", "../notes")] {
        vault = at(vault, "../other");
        vault.git(&format!("checkout {branch}"));
        assert_eq!(succeed(&vault, &["token", "list"]), "");
        vault = at(vault, folder);
        stored.assert_in(&vault);
    }
    vault.git_init();
    stored.assert_in(&vault);
}

#[test]
fn that_of_a_linked_work_tree_outlasts_it() {
    let mut vault = repository("//- a.md");
    vault.git("worktree add ../linked");
    vault = at(vault, "../linked");
    let stored = Stored::new(&vault);
    vault = at(vault, "../vault");
    assert!(inbox(&vault).is_empty());
    vault.git("worktree remove --force ../linked");
    vault.git("worktree add ../linked linked");
    stored.assert_in(&at(vault, "../linked"));
}

#[test]
fn it_follows_a_move_that_is_not_committed_yet() {
    let files = "//- docs/wikic.toml\n//- docs/a.md\n//- docs/b.md\n//- notes/wikic.toml";
    for is_staged in [true, false] {
        let mut vault = at(repository(files), "docs");
        let stored = Stored::new(&vault);
        vault.commit_all();
        // A command that reads there first finds no sign of the move, and makes an empty folder.
        vault = at(vault, "../notes");
        call(&vault, "search", json!({"text": MARKER}));
        vault.git("mv -f ../docs/wikic.toml ../docs/a.md ../docs/b.md ../docs/open.md .");
        if !is_staged {
            vault.git("reset -q");
        }
        stored.assert_in(&vault);
        vault.commit_all();
        stored.assert_in(&vault);
    }
}

#[test]
fn it_follows_a_branch_into_a_new_work_tree_and_no_other_branch() {
    let mut vault = repository("//- a.md");
    vault.git("worktree add ../linked");
    vault = at(vault, "../linked");
    let stored = Stored::new(&vault);
    vault = at(vault, "../vault");
    vault.git("worktree remove --force ../linked");
    vault.git("worktree add ../unrelated");
    vault.git("worktree add ../again linked");
    vault = at(vault, "../unrelated");
    assert_eq!(succeed(&vault, &["token", "list"]), "");
    stored.assert_in(&at(vault, "../again"));
}

#[test]
fn what_cannot_be_followed_is_reported_and_can_be_restored() {
    let mut vault = repository("//- a.md");
    vault.git("worktree add --detach ../linked");
    vault = at(vault, "../linked");
    let stored = Stored::new(&vault);
    let folder = succeed(&vault, &["state"]);
    let name = folder.trim().rsplit(['/', '\\']).next().unwrap();
    vault = at(vault, "../vault");
    assert_eq!(vault.run(&["state"]).stderr, "");
    vault.git("worktree remove --force ../linked");
    for command in [&["search", MARKER][..], &["state"]] {
        let warning = vault.run(command).stderr;
        assert!(warning.contains("wikic state --restore") && warning.contains(name), "{warning}");
    }

    write(&vault, "create", json!({"title": "New", "content": "fresh", "visibility": "private"}));
    succeed(&vault, &["state", "--restore", folder.trim()]);
    stored.assert_in(&vault);
    assert_eq!(call(&vault, "search", json!({"text": "fresh"}))["_total"], 1);
    assert_eq!(vault.run(&["state"]).stderr, "");
}

/// Runs the manual's line that starts so, with `backups` in place of its folder.
#[cfg(unix)]
#[track_caller]
fn follow_manual(vault: &Vault, start: &str, backups: &Vault) {
    let line = include_str!("../../docs/state.md").lines().find(|it| it.starts_with(start));
    let line = line.unwrap().replace("/backup/", &format!("{}/", backups.root.display()));
    let script = format!("wikic() {{ \"$WIKIC\" \"$@\"; }}\n{line}");
    let mut shell = std::process::Command::new("sh");
    shell.current_dir(&vault.root).env("WIKIC", support::WIKIC).args(["-ec", &script]);
    let run = support::Run::of(&mut shell);
    assert_eq!(run.code, 0, "{line}: {run:?}");
}

#[cfg(unix)]
#[test]
fn the_manuals_commands_back_it_up_and_restore_it_again_and_again() {
    let (vault, backups) = (repository("//- a.md"), Vault::new(""));
    call(&vault, "search", json!({"text": MARKER}));
    follow_manual(&vault, "cp -a", &backups);
    let stored = Stored::new(&vault);
    follow_manual(&vault, "cp -a", &backups);
    follow_manual(&vault, "cp -a", &backups);
    assert!(backups.files().keys().all(|it| it.split('/').nth(1) != Some("local")));
    vault.commit_all();
    for copy in [clone_of(&vault, &[]), Vault::new("//- a.md\n//- open.md")] {
        for _ in 0..2 {
            follow_manual(&copy, "wikic state --restore", &backups);
            stored.assert_in(&copy);
        }
        // What has been decided since stays so.
        review(&copy, &["reject", &stored.held]);
        follow_manual(&copy, "wikic state --restore", &backups);
        assert!(inbox(&copy).is_empty());
    }
}

#[test]
fn restoring_replaces_nothing_and_takes_only_local_state() {
    let vault = repository("//- a.md");
    Stored::new(&vault);
    let backup = Vault::copy_of(succeed(&vault, &["state"]).trim().as_ref());
    append(&vault, "vault--~local/mine", "Later.");
    let said = succeed(&vault, &["state", "--restore", backup.root.to_str().unwrap()]);
    assert!(said.starts_with("Restored 0 files.") && said.contains("mine.md"), "{said}");
    assert!(vault.read(".wikic/private/local/vault/mine.md").contains("Later."));
    for folder in [".", "missing", "a.md"] {
        assert_eq!(vault.run(&["state", "--restore", folder]).code, 2);
    }
}

#[test]
fn a_change_waits_for_as_long_as_the_notes_have_it() {
    let vault = repository("//- a.md\n# A\n");
    let changes = [append(&vault, "a", "One."), append(&vault, "a", "Two.")];
    vault.git("clean -fd");
    assert!(inbox(&vault) == changes && !passes_the_gate(&vault));
    write(&vault, "create", json!({"title": "B"}));
    assert!(changes.iter().all(|id| vault.path(&format!(".wikic/inbox/{id}.json")).exists()));

    vault.git("stash --include-untracked");
    write(&vault, "create", json!({"title": "C"}));
    assert!(inbox(&vault).is_empty() && passes_the_gate(&vault));
    vault.git("stash pop");
    review(&vault, &["reject", &changes[1]]);
    assert!(inbox(&vault) == changes[..1] && !vault.read("a.md").contains("Two."));

    let vault = repository("//- a.md\n# A\n");
    append(&vault, "a", "One.");
    vault.git("reset --hard");
    vault.git("clean -fd");
    assert!(inbox(&vault).is_empty() && passes_the_gate(&vault));
}

#[cfg(unix)]
#[test]
fn it_is_closed_to_others() {
    use std::os::unix::fs::PermissionsExt;
    for vault in [Vault::new("//- a.md"), repository("//- a.md")] {
        fs::set_permissions(&vault.root, fs::Permissions::from_mode(0o755)).unwrap();
        Stored::new(&vault);
        let holders = holders_of(&vault, MARKER);
        assert!(holders.len() >= 3, "{holders:?}");
        for path in holders.iter().map(String::as_str).chain([".wikic/local"]) {
            assert_eq!(
                vault.path(path).metadata().unwrap().permissions().mode() & 0o077,
                0,
                "{path}"
            );
        }
    }
}

#[test]
fn a_read_only_server_creates_none() {
    let vault = repository("//- a.md\nword");
    let files = vault.files();
    assert_eq!(vault.mcp(&["--read-only"]).call("search", json!({"text": "word"}))["_total"], 1);
    assert!(vault.files() == files);
}
