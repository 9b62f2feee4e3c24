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
        assert_eq!(inbox(vault), [self.held.clone()]);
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
fn a_copy_of_its_folder_restores_it_in_a_new_clone() {
    let vault = repository("//- a.md");
    let stored = Stored::new(&vault);
    vault.commit_all();
    let clone = clone_of(&vault, &[]);
    let backup = Vault::copy_of(succeed(&vault, &["state"]).trim().as_ref());
    let folder = std::path::PathBuf::from(succeed(&clone, &["state"]).trim());
    fs::create_dir_all(folder.parent().unwrap()).unwrap();
    fs::rename(&backup.root, folder).unwrap();
    stored.assert_in(&clone);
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
