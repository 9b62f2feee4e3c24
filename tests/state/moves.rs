//! A move shows git nothing that it has been told to leave out or to encrypt.

use crate::*;

const COMMIT: &str = "-c user.name=t -c user.email=t@example.org commit -q --allow-empty -m start";

/// Gives the error.
#[track_caller]
fn refused(vault: &Vault, from: &str, to: &str) -> String {
    let files = vault.user_files();
    let run = vault.run(&["rename", from, to]);
    assert!(run.code == 2 && vault.user_files() == files, "{run:?}");
    run.stderr
}

#[track_caller]
fn would_expose(vault: &Vault, from: &str, to: &str) {
    let error = refused(vault, from, to);
    assert!(error.contains("would commit it"), "{error}");
}

#[track_caller]
fn moves_unseen(vault: &Vault, from: &str, to: &str) {
    succeed(vault, &["rename", from, to]);
    vault.commit_all();
    assert!(!all_in_git(vault).contains(MARKER));
}

fn define_filter(vault: &Vault, repository: &str) {
    vault.try_git(&["-C", repository, "config", "filter.rot.clean", "tr a-z n-za-m"]);
}

fn nest(vault: &Vault, folder: &str) {
    vault.git(&format!("init -q {folder}"));
    vault.git(&format!("-C {folder} {COMMIT}"));
}

#[test]
fn a_folder_keeps_its_filter_only_by_rules_that_reach_the_new_place() {
    let cases = [
        ("secret/** filter=rot", "*.png binary", false),
        ("secret/** filter=rot", "other.md filter=rot", false),
        ("secret/** filter=rot\nopen/** filter=lfs", "", false),
        ("secret/** filter=rot\nopen/** filter=rot", "*.png binary", true),
        ("", "*.md filter=rot", true),
    ];
    for (outer, inner, is_safe) in cases {
        for has_git in [true, false] {
            let vault = repository(&format!(
                "//- .gitattributes\n{outer}\n//- secret/.gitattributes\n{inner}\n.git* -filter"
            ));
            define_filter(&vault, ".");
            vault.write("secret/deep/pay.md", MARKER);
            vault.commit_all();
            if !has_git {
                let mut command = vault.command(&["rename", "secret", "open"]);
                let run = support::Run::of(command.env("PATH", ""));
                assert_eq!(run.code == 0, is_safe, "{outer} {inner}: {run:?}");
            } else if is_safe {
                moves_unseen(&vault, "secret", "open");
            } else {
                would_expose(&vault, "secret", "open");
            }
        }
    }
}

#[test]
fn each_end_is_judged_by_its_own_repository() {
    for vault in [repository(""), Vault::new("")] {
        nest(&vault, "inner");
        nest(&vault, "other");
        define_filter(&vault, "inner");
        vault.write("inner/.git/info/exclude", "diary.md\n");
        for folder in ["inner", "other"] {
            vault.write(&format!("{folder}/.gitattributes"), "pay.md filter=rot\n");
        }
        for name in ["diary.md", "pay.md"] {
            let path = format!("inner/{name}");
            vault.write(&path, MARKER);
            would_expose(&vault, &path, "inner/open.md");
            would_expose(&vault, &path, &format!("other/{name}"));
            succeed(&vault, &["rename", &path, &format!("inner/old/{name}")]);
        }
    }
    let vault = repository("");
    nest(&vault, "inner");
    vault.write(".git/info/exclude", "diary.md\n");
    vault.write("diary.md", MARKER);
    would_expose(&vault, "diary.md", "inner/diary.md");
}

#[test]
fn a_repository_that_the_outer_one_ignores_keeps_its_notes() {
    for pattern in ["/box/inner/", "inner", "/box"] {
        let vault = repository("");
        nest(&vault, "box/inner");
        vault.write(".git/info/exclude", pattern);
        vault.write("box/inner/diary.md", MARKER);
        vault.git("-C box/inner add -A");
        would_expose(&vault, "box/inner/diary.md", "diary.md");
        would_expose(&vault, "box/inner", "open");
        moves_unseen(&vault, "box/inner/diary.md", "box/inner/journal.md");
    }
}

#[test]
fn a_folder_is_judged_by_all_that_is_in_it() {
    for path in ["x/.env", "x/.keys/id", "x/build/key.txt"] {
        let vault = repository("//- wikic.toml\nexclude = ['build']\n//- x/a.md");
        vault.write(path, MARKER);
        vault.write(".git/info/exclude", path);
        would_expose(&vault, "x", "y");
        vault.write(".git/info/exclude", "");
        vault.write("x/.gitignore", &path[1..]);
        moves_unseen(&vault, "x", "y");
    }
}

#[test]
fn edits_that_git_is_told_to_overlook_stay_unseen() {
    for flag in ["--skip-worktree", "--assume-unchanged"] {
        let vault = repository("//- x/a.md\nShared.\n//- b.md\nShared.");
        vault.git(&format!("update-index {flag} x/a.md b.md"));
        vault.write("x/a.md", MARKER);
        would_expose(&vault, "x/a.md", "a.md");
        would_expose(&vault, "x", "y");
        moves_unseen(&vault, "b.md", "c.md");
        vault.write(".git/info/exclude", "mine.md");
        moves_unseen(&vault, "x/a.md", "mine.md");
    }
}

#[test]
fn a_checkout_that_git_knows_by_its_path_is_left_to_git() {
    let origin = repository("//- m.md");
    let vault = repository("//- x/a.md\n//- w/b.md");
    let url = origin.root.display();
    vault.git(&format!("-c protocol.file.allow=always submodule -q add {url} x/module"));
    vault.commit_all();
    assert!(refused(&vault, "x/module", "module").contains("`git mv`"));
    assert!(refused(&vault, "x", "deep/er").contains("`git mv`"));
    vault.git("submodule -q deinit --all");
    assert!(refused(&vault, "x", "y").contains("`git mv`"));
    origin.git(&format!("worktree add -q {}", vault.path("w/linked").display()));
    assert!(refused(&vault, "w", "v").contains("`git worktree move`"));

    nest(&vault, "plain");
    vault.write("plain/p.md", "");
    succeed(&vault, &["rename", "plain", "moved"]);
}
