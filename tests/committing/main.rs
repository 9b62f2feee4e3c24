//! `commit = true` under `[git]`, in repositories where people are at work.

#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use support::mcp::{McpClient, each};
use support::{Run, Vault, WIKIC};

const NOTES: &str =
    "//- wikic.toml\ngit.commit = true\n\n//- a.md\n# A\n\n//- b.md\none\nSee [[a]].\n\n";
const INIT: &str =
    "git init -q -b main; git config user.name t; git config user.email t@example.org";
const BRANCHES: &str = "git checkout -qb other; echo 'theirs [[a]]' > b.md; git commit -qam theirs
    git checkout -q main; echo 'ours [[a]]' > b.md; git commit -qam ours";

fn agent(vault: &Vault) -> McpClient {
    vault.mcp(&[])
}

/// `arguments` with the entity's id and present hash.
fn fresh(agent: &mut McpClient, id: &str, mut arguments: Value) -> Value {
    arguments["id"] = id.into();
    arguments["expected_hash"] = agent.call("entity", json!({"id": id}))["_hash"].take();
    arguments
}

/// Runs a script that has to succeed. `$WIKIC` is the program.
#[track_caller]
fn sh(vault: &Vault, script: &str) -> String {
    let mut command = Command::new("sh");
    command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
    let run = Run::of(command.current_dir(&vault.root).env("WIKIC", WIKIC).args(["-ec", script]));
    assert_eq!(run.code, 0, "{script}: {run:?}");
    run.stdout
}

fn repository(more_files: &str) -> Vault {
    let vault = Vault::new(&format!("{NOTES}{more_files}"));
    sh(&vault, &format!("{INIT}; git add -A; git commit -qm start"));
    vault
}

fn hook(vault: &Vault, name: &str, script: &str) {
    let path = format!(".git/hooks/{name}");
    vault.write(&path, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(vault.path(&path), PermissionsExt::from_mode(0o755)).unwrap();
}

/// Gives its warnings.
#[track_caller]
fn rename(vault: &Vault, from: &str, to: &str) -> String {
    let run = vault.run(&["rename", from, to]);
    assert_eq!(run.code, 0, "{run:?}");
    let lines = run.stderr.lines().chain(run.stdout.lines());
    lines.filter(|line| line.contains("did not commit")).collect()
}

fn create(agent: &mut McpClient, title: &str) -> Value {
    agent.call("create", json!({"title": title}))
}

fn head_and_index(vault: &Vault) -> String {
    sh(vault, "git rev-parse HEAD; git ls-files --stage -v")
}

/// Without the entries of the inbox.
fn last_commit(vault: &Vault) -> String {
    sh(vault, "git show --name-status --no-renames --format= -- ':!.wikic'").replace('\t', " ")
}

fn status(vault: &Vault) -> String {
    sh(vault, "git status --porcelain --no-renames -uall")
}

/// Every object that git has, whether or not a commit leads to it.
fn all_objects(vault: &Vault) -> String {
    sh(vault, "git cat-file --batch-all-objects --batch | tr -cd '[:print:]\\n'")
}

fn wait_for(vault: &Vault, path: &str) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !vault.path(path).exists() {
        assert!(Instant::now() < deadline, "no {path}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_busy_repository_is_left_as_it_is() {
    let states = [
        ("! git merge other", "a merge"),
        ("git merge --no-commit -s ours other", "a merge"),
        ("git merge --squash -X theirs other", "a squash merge"),
        ("! git rebase other", "a rebase"),
        ("! git rebase --apply other", "a rebase"),
        ("GIT_SEQUENCE_EDITOR='echo break >' git rebase -i HEAD~1", "a rebase"),
        ("! git cherry-pick other; git add b.md", "a cherry-pick"),
        ("git revert --no-commit HEAD", "a revert"),
        ("git format-patch -1 --stdout other > .git/mail; ! git am .git/mail", "`git am`"),
        ("git bisect start", "a bisection"),
        ("echo 'x [[a]]' > b.md; git stash; git checkout other; ! git stash pop", "conflicts"),
        ("git checkout --detach", "detached"),
    ];
    for (script, cause) in states {
        let vault = repository("");
        sh(&vault, &format!("{BRANCHES}\n{script}"));
        let before = head_and_index(&vault);
        let warnings = rename(&vault, "a.md", "c.md");
        assert!(warnings.contains(cause), "{script}: {warnings}");
        assert_eq!(head_and_index(&vault), before, "{script}");
        assert!(vault.read("b.md").contains("[[c]]"));
    }
}

#[test]
fn the_warning_during_a_rebase_says_what_its_abort_does() {
    let vault = repository("");
    sh(&vault, &format!("{BRANCHES}; ! git rebase other"));
    assert!(rename(&vault, "a.md", "c.md").contains("`git rebase --abort` discards this edit"));
}

#[test]
fn a_process_that_is_ended_during_a_hook_leaves_no_folder_behind() {
    let left = |vault: &Vault| sh(vault, "ls .git").contains("wikic-commit-");
    for signal in ["TERM", "KILL"] {
        let vault = repository("");
        let script = "touch .git/started; while [ -e .git/started ]; do sleep 0.05; done";
        hook(&vault, "pre-commit", script);
        let mut process = vault.command(&["rename", "a.md", "c.md"]).spawn().unwrap();
        wait_for(&vault, ".git/started");
        assert!(left(&vault));
        sh(&vault, &format!("kill -{signal} {}", process.id()));
        assert_eq!(process.wait().unwrap().code(), None);
        sh(&vault, "rm .git/started .git/hooks/pre-commit");
        if signal == "KILL" {
            create(&mut agent(&vault), "Next");
        }
        assert!(!left(&vault), "{signal}");
    }
}

#[test]
fn a_note_made_during_a_rebase_outlasts_its_abort() {
    let vault = repository("");
    sh(
        &vault,
        &format!("{BRANCHES}; ! git rebase other; git checkout --theirs b.md; git add b.md"),
    );
    let answer = create(&mut agent(&vault), "Kept");
    assert_eq!(each(&answer["warnings"], "rule"), ["not-committed"]);
    assert_eq!(answer["commit_sha"], Value::Null);
    sh(&vault, "git rebase --abort; test -f kept.md");
}

#[test]
fn inside_a_hook_the_files_are_written_and_the_persons_commit_goes_through() {
    let forgetful = "unset $(git rev-parse --local-env-vars);";
    let cases = [
        ("pre-commit", "", "git add p.md; git commit -qm mine"),
        ("pre-commit", "", "git add -N p.md; git commit -qam mine"),
        ("pre-commit", forgetful, "git add p.md; git commit -qm mine"),
        ("commit-msg", "", "git add p.md; git commit -qm mine p.md"),
        ("post-checkout", "", "git add p.md; git commit -qm mine; git checkout -qb next"),
    ];
    for (name, first, script) in cases {
        let vault = repository("");
        hook(&vault, name, &format!("{first} \"$WIKIC\" rename a.md c.md > .git/said 2>&1"));
        sh(&vault, &format!("echo mine > p.md; {script}"));
        assert_eq!(sh(&vault, "git log --format=%s"), "mine\nstart\n");
        assert_eq!(last_commit(&vault), "A p.md\n");
        assert_eq!(status(&vault), " D a.md\n M b.md\n?? c.md\n");
        assert!(vault.read(".git/said").contains("from a hook"));
    }
}

#[test]
fn our_fixing_hook_works_under_a_persons_commit_and_under_our_own() {
    let vault = repository("");
    hook(&vault, "pre-commit", &format!("'{WIKIC}' check --fix"));
    let faulty = "---\nup: [[a]]\n---\n";
    vault.write("p.md", faulty);
    sh(&vault, "git add p.md; git commit -qm mine");
    assert_eq!(sh(&vault, "git log --format=%s"), "mine\nstart\n");
    assert_ne!(vault.read("p.md"), faulty);

    vault.write("q.md", faulty);
    let answer = create(&mut agent(&vault), "New");
    assert_eq!(answer["commit_sha"], sh(&vault, "git rev-parse HEAD").trim());
    assert_eq!(last_commit(&vault), "A new.md\n");
    assert_ne!(vault.read("q.md"), faulty);
}

#[test]
fn a_rename_is_committed_without_drafts_and_leaves_no_broken_link() {
    let vault = repository("//- staged.md\n[[a]]\n\n//- line.md\nSee [[a#A|it]]\n");
    sh(
        &vault,
        "echo 'DRAFT [[a]]' > untracked.md; echo DRAFT >> a.md; echo DRAFT >> b.md
        echo 'DRAFT, says [[a#A]]' > line.md
        echo 'STAGED [[a]]' >> staged.md; git add staged.md; echo DRAFT >> staged.md",
    );
    let warnings = rename(&vault, "a.md", "c.md");
    assert!(warnings.contains("`untracked.md`") && !warnings.contains("b.md"), "{warnings}");
    assert_eq!(
        sh(&vault, "git show HEAD:c.md HEAD:b.md HEAD:line.md HEAD:staged.md"),
        "# A\none\nSee [[c]].\nSee [[c#A|it]]\n[[c]]\n"
    );
    assert_eq!(sh(&vault, "git show :staged.md"), "[[c]]\nSTAGED [[c]]\n");
    assert_eq!(status(&vault), " M b.md\n M c.md\n M line.md\nMM staged.md\n?? untracked.md\n");
    assert!(!all_objects(&vault).contains("DRAFT"));
    sh(&vault, "git clone -q . ../clone; \"$WIKIC\" check ../clone");
}

#[test]
fn a_folder_moves_with_all_that_git_has_in_it_and_nothing_else() {
    let vault = repository("//- f/n.md\n//- f/.keep\n//- f/pic.png\nold\n//- up.md\n[[f/n]]\n");
    sh(&vault, "echo DRAFT > f/draft.md; echo DRAFT > f/new.png; echo DRAFT >> f/pic.png");
    sh(&vault, "chmod +x f/n.md; git commit -qm mode f/n.md");
    assert!(rename(&vault, "f", "g").contains("`g/draft.md`"));
    assert_eq!(
        last_commit(&vault),
        "D f/.keep\nD f/n.md\nD f/pic.png\nA g/.keep\nA g/n.md\nA g/pic.png\nM up.md\n"
    );
    assert_eq!(status(&vault), " M g/pic.png\n?? g/draft.md\n?? g/new.png\n");
    assert!(!all_objects(&vault).contains("DRAFT"));
}

#[test]
fn an_edit_is_committed_beside_a_draft_and_left_out_where_it_rests_on_one() {
    let vault = repository("//- m.md\n---\nkey: old\n---\ntext\n");
    let mut agent = agent(&vault);
    sh(&vault, "echo DRAFT >> m.md");
    let arguments = fresh(&mut agent, "vault--m", json!({"metadata": {"key": "new"}}));
    assert_eq!(agent.call("update", arguments)["warnings"], json!([]));
    assert_eq!(sh(&vault, "git show HEAD:m.md"), "---\nkey: new\n---\ntext\n");

    vault.write("m.md", "---\nkey: DRAFT\n---\ntext\n");
    let before = head_and_index(&vault);
    let arguments = fresh(&mut agent, "vault--m", json!({"metadata": {"key": "newer"}}));
    assert_eq!(each(&agent.call("update", arguments)["warnings"], "rule"), ["not-committed"]);
    assert_eq!(head_and_index(&vault), before);
}

#[test]
fn what_a_person_told_git_about_a_file_stays_so() {
    let scripts = [
        "git update-index --assume-unchanged b.md",
        "git update-index --skip-worktree b.md",
        "git rm -q --cached b.md",
    ];
    for script in scripts {
        let vault = repository("");
        let before = sh(&vault, &format!("{script}; git ls-files --stage -v b.md"));
        assert!(rename(&vault, "a.md", "c.md").contains("`b.md`"));
        assert_eq!(sh(&vault, "git ls-files --stage -v b.md"), before);
    }
}

#[test]
fn links_do_not_follow_a_move_that_cannot_be_committed() {
    let vault = repository("//- c.md\n");
    sh(&vault, "rm c.md");
    let before = head_and_index(&vault);
    assert!(rename(&vault, "a.md", "c.md").contains("something else at the new path"));
    assert_eq!(head_and_index(&vault), before);
}

#[test]
fn a_save_after_the_write_and_what_a_hook_sweeps_up_stay_out() {
    let vault = repository("");
    hook(&vault, "pre-commit", "echo DRAFT > x.md; git add -A; echo SAVED >> c.md");
    sh(&vault, "echo DRAFT >> b.md");
    assert_eq!(rename(&vault, "a.md", "c.md"), "");
    let history = sh(&vault, "git log -p");
    assert!(!history.contains("DRAFT") && !history.contains("SAVED"), "{history}");
    assert_eq!(status(&vault), " M b.md\n M c.md\n?? x.md\n");
}

#[test]
fn hooks_see_the_commit_and_may_format_its_files_and_its_message() {
    let vault = repository("");
    sh(&vault, "echo staged > s.md; git add s.md");
    let format =
        "for f in $(git diff --cached --name-only -- '*.md'); do echo tidy >> $f; git add $f; done";
    hook(&vault, "pre-commit", format);
    hook(&vault, "commit-msg", "echo 'Ticket: 7' >> \"$1\"");
    hook(&vault, "post-commit", "git rev-parse HEAD > .git/seen");
    let answer = create(&mut agent(&vault), "New");
    assert_eq!(answer["commit_sha"], vault.read(".git/seen").trim());
    assert!(sh(&vault, "git show HEAD:new.md").ends_with("tidy\n"));
    assert!(sh(&vault, "git log -1 --format=%B").contains("Ticket: 7"));
    assert_eq!((status(&vault).as_str(), vault.read("s.md").as_str()), ("A  s.md\n", "staged\n"));
}

#[test]
fn a_failure_leaves_the_index_as_it_was() {
    type Preparation = fn(&Vault);
    let failures: [(&str, Preparation); 4] = [
        ("pre-commit hook failed: no", |it| hook(it, "pre-commit", "git add -A; echo no; exit 1")),
        ("commit-msg hook failed", |it| hook(it, "commit-msg", "exit 1")),
        ("gpg", |it| _ = sh(it, "git config commit.gpgsign true; git config gpg.program false")),
        ("cannot lock ref", |it| it.write(".git/refs/heads/main.lock", "")),
    ];
    for (words, prepare) in failures {
        let vault = repository("");
        sh(&vault, "echo staged >> b.md; git add b.md");
        prepare(&vault);
        let before = head_and_index(&vault);
        let warnings = rename(&vault, "a.md", "c.md");
        assert!(warnings.contains(words), "{warnings}");
        assert_eq!(head_and_index(&vault), before);
    }
}

#[test]
fn a_lock_on_the_index_is_waited_for_and_never_taken_away() {
    let vault = repository("");
    let brief = "touch .git/index.lock; (until [ -f c.md ]; do sleep 0.1; done; sleep 1; rm .git/index.lock) &
        \"$WIKIC\" rename a.md c.md; wait";
    sh(&vault, brief);
    assert_eq!(
        (last_commit(&vault).as_str(), status(&vault).as_str()),
        ("D a.md\nM b.md\nA c.md\n", "")
    );

    vault.write(".git/index.lock", "");
    let before = head_and_index(&vault);
    assert!(rename(&vault, "c.md", "d.md").contains("index.lock"));
    assert!(head_and_index(&vault) == before && vault.path(".git/index.lock").exists());
}

#[test]
fn writes_go_on_while_a_hook_runs_and_are_committed_in_their_order() {
    let vault = repository("");
    hook(
        &vault,
        "pre-commit",
        "touch .git/running; for i in $(seq 600); do [ -f .git/go ] || sleep 0.1; done",
    );
    std::thread::scope(|scope| {
        let first = scope.spawn(|| rename(&vault, "a.md", "c.md"));
        wait_for(&vault, ".git/running");
        let second = scope.spawn(|| rename(&vault, "c.md", "d.md"));
        wait_for(&vault, "d.md");
        agent(&vault).call("create", json!({"title": "Mine", "visibility": "private"}));
        sh(&vault, "echo mine > p.md; git add p.md; git commit -qnm mine; touch .git/go");
        assert_eq!([first, second].map(|it| it.join().unwrap()), ["", ""]);
    });
    let subjects = "Rename c.md to d.md\nRename a.md to c.md\nmine\nstart\n";
    assert_eq!(sh(&vault, "git log --format=%s"), subjects);
    assert_eq!(status(&vault), "");
}

#[test]
fn each_of_many_writers_gets_its_own_commit() {
    let vault = repository("");
    std::thread::scope(|scope| {
        for writer in 0..3 {
            let vault = &vault;
            scope.spawn(move || {
                let mut agent = agent(vault);
                for number in 0..4 {
                    let answer = create(&mut agent, &format!("n{writer}x{number}"));
                    let commit = answer["commit_sha"].as_str().unwrap();
                    let files =
                        sh(vault, &format!("git show --name-only --format= {commit} -- '*.md'"));
                    assert_eq!(files, format!("n{writer}x{number}.md\n"));
                }
            });
        }
    });
    assert_eq!(status(&vault), "");
}

#[test]
fn a_first_commit_holds_only_the_write() {
    let vault = Vault::new(NOTES);
    sh(&vault, &format!("{INIT}; git add b.md"));
    assert_eq!(create(&mut agent(&vault), "First")["warnings"], json!([]));
    assert_eq!(last_commit(&vault), "A first.md\n");
    assert_eq!(status(&vault), "A  b.md\n?? a.md\n?? wikic.toml\n");
}

#[test]
fn a_linked_work_tree_has_its_own_branch_and_its_own_merge() {
    let vault = repository("");
    sh(&vault, &format!("{BRANCHES}; git worktree add -q ../linked other; ! git merge other"));
    sh(&vault, "\"$WIKIC\" -C ../linked rename a.md c.md");
    assert_eq!(sh(&vault, "git log -1 --format=%s other"), "Rename a.md to c.md\n");
    let linked = "cd ../linked; git status --porcelain; ! git merge -q main > /dev/null
        \"$WIKIC\" rename c.md d.md 2>&1";
    assert!(sh(&vault, linked).contains("a merge is in progress"));
}

#[test]
fn each_file_is_committed_in_its_own_repository() {
    let inner = |folder: &str| {
        format!(
            "(mkdir {folder}; cd {folder}; {INIT}; echo '[[a]]' > {folder}-note.md; git add .; git commit -qm start)"
        )
    };
    let vault = repository("");
    sh(&vault, &format!("{}; {}", inner("nested"), inner("module")));
    sh(
        &vault,
        "git submodule -q add ./module module; git submodule -q absorbgitdirs; git commit -qm module",
    );
    assert_eq!(rename(&vault, "a.md", "c.md"), "");
    assert_eq!(last_commit(&vault), "D a.md\nM b.md\nA c.md\n");
    for folder in ["nested", "module"] {
        let shown = sh(
            &vault,
            &format!(
                "cd {folder}; git status -s; git log -1 --format=%s; git show HEAD:{folder}-note.md"
            ),
        );
        assert_eq!(shown, format!("Update {folder}/{folder}-note.md\n[[c]]\n"));
    }

    sh(&vault, "echo DRAFT >> c.md");
    assert_eq!(rename(&vault, "c.md", "nested/secret.md"), "");
    assert_eq!(
        sh(&vault, "cd nested; git show HEAD:secret.md; git status -s"),
        "# A\n M secret.md\n"
    );
    assert_eq!(last_commit(&vault), "M b.md\nD c.md\n");
    assert!(!sh(&vault, "git log --format=%B").contains("nested"));
}

#[test]
fn a_checkout_with_its_own_config_is_left_alone() {
    let scripts = [
        "git clone -q . inner",
        "git worktree add -q inner",
        "git -c protocol.file.allow=always submodule -q add \"$PWD\" inner; git commit -qm module",
    ];
    for script in scripts {
        let vault = repository("");
        let mut agent = agent(&vault);
        sh(&vault, &format!("{script}; echo '[[../a]]' >> inner/b.md"));
        let look = "cd inner; git rev-parse HEAD; git status -s; cat b.md";
        let before = sh(&vault, look);
        assert_eq!(rename(&vault, "a.md", "c.md"), "");
        assert_eq!(vault.run(&["rename", "b.md", "inner/d.md"]).code, 2);
        let arguments = fresh(&mut agent, "vault--c", json!({"new_title": "E"}));
        agent.call("rename", arguments);
        assert!(vault.read("b.md").contains("[[e]]"));
        assert_eq!(sh(&vault, look), before, "{script}");
    }
}

#[test]
fn a_workspace_in_a_subfolder_commits_there() {
    let vault =
        Vault::new("//- a b/wikic.toml\ngit.commit = true\n//- a b/:[x].md\n//- a b/y.md\n");
    sh(
        &vault,
        &format!(
            "{INIT}; git add -A; git commit -qm start; \"$WIKIC\" -C 'a b' rename ':[x].md' z.md"
        ),
    );
    assert_eq!(
        sh(&vault, "git ls-tree -r --name-only HEAD; git status -s"),
        "a b/wikic.toml\na b/y.md\na b/z.md\n"
    );
}

#[test]
fn filters_and_line_endings_apply_as_for_git_add() {
    let vault = Vault::new(&format!("{NOTES}//- .gitattributes\nsafe/** filter=rot\n"));
    vault.write("safe/s.md", "secret [[a]]\n");
    vault.write("crlf.md", "one\r\n[[a]]\r\n");
    vault.write("plain.md", "exposed\n");
    let rot = "'tr a-z n-za-m'";
    sh(
        &vault,
        &format!("{INIT}; git config core.autocrlf true; git config filter.rot.clean {rot}"),
    );
    sh(&vault, &format!("git config filter.rot.smudge {rot}; git add -A; git commit -qm start"));
    assert_eq!(rename(&vault, "a.md", "c.md") + &rename(&vault, "plain.md", "safe/plain.md"), "");
    assert_eq!(status(&vault), "");
    let stored = "git cat-file blob HEAD:safe/s.md; git cat-file blob HEAD:safe/plain.md; git cat-file blob HEAD:crlf.md";
    assert_eq!(sh(&vault, stored), "frperg [[p]]\nrkcbfrq\none\n[[c]]\n");

    sh(&vault, "echo draft >> safe/s.md; printf 'draft\\r\\n' >> crlf.md");
    assert_eq!(rename(&vault, "c.md", "d.md"), "");
    assert_eq!(sh(&vault, stored), "frperg [[q]]\nrkcbfrq\none\n[[d]]\n");
    assert!(!all_objects(&vault).contains("secret"));
}

#[test]
fn a_message_speaks_of_nothing_that_the_commit_does_not_hold() {
    let vault = repository("//- child.md\n");
    sh(&vault, "echo diary.md >> .git/info/exclude; echo '[[a]]' > diary.md");
    let mut agent = agent(&vault);
    let arguments =
        fresh(&mut agent, "vault--a", json!({"new_title": "C", "reason": "as my journal says"}));
    assert_eq!(agent.call("rename", arguments)["warnings"], json!([]));
    agent.call("create", json!({"title": "Told", "reason": "copied from diary.md"}));
    agent.call("create", json!({"title": "Open", "reason": "open.md was missing"}));
    let messages = sh(&vault, "git log --format=%B");
    assert!(messages.contains("Rename a.md to c.md") && messages.contains("open.md was missing"));
    assert!(!messages.contains("diary") && !messages.contains("journal"), "{messages}");

    let before = head_and_index(&vault);
    let arguments = fresh(&mut agent, "vault--diary", json!({"metadata": {"key": "new"}}));
    assert_eq!(agent.call("update", arguments)["warnings"], json!([]));
    assert_eq!(head_and_index(&vault), before);
}

#[test]
fn a_held_write_commits_nothing_and_neither_does_its_rejection() {
    let vault = repository("");
    sh(&vault, "echo \"review.preset = 'curated'\" >> wikic.toml; git commit -qam hold");
    let before = head_and_index(&vault);
    let answer = create(&mut agent(&vault), "Held");
    assert_eq!(answer["status"], "proposed");
    let id = answer["change_id"].as_str().unwrap();
    assert_eq!(vault.run(&["review", "reject", id]).code, 0);
    assert_eq!((head_and_index(&vault), status(&vault).as_str()), (before, ""));
}

#[test]
fn no_text_of_a_caller_becomes_a_trailer_or_hides_one() {
    let vault = repository("");
    let forged = "Signed-off-by: Eve <eve@example.org>";
    let reasons = [
        forged.to_owned(),
        format!("x\n\n{forged}"),
        format!("x\u{2028}{forged}"),
        format!("--- {forged}"),
        "# ------------------------ >8 ------------------------".into(),
    ];
    let mut agent = McpClient::spawn(&mut vault.command(&["mcp"]));
    let client = json!({"name": format!("bot\n{forged}"), "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    agent.request("initialize", hello);
    agent.send(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#);
    for (number, reason) in reasons.iter().enumerate() {
        let answer = agent.call("create", json!({"title": format!("n{number}"), "reason": reason}));
        assert!(answer["commit_sha"].is_string());
        let trailers = sh(&vault, "git log -1 --format=%B | git interpret-trailers --parse");
        let keys = Vec::from_iter(trailers.lines().map(|line| line.split(':').next().unwrap()));
        assert_eq!(keys, ["Change", "By"], "{reason}");
        let message = sh(&vault, "git log -1 --format=%B");
        assert!(!message.split(['\n', '\u{2028}']).any(|it| it.starts_with("Signed")), "{message}");
    }
}

#[test]
fn a_warning_names_no_file_that_the_caller_may_not_read() {
    let vault = repository("//- pub/p.md\n");
    let grants = "[principals.bot]\nkind = 'agent'\ngrants = [{ scope = 'vault/pub', can = ['read', 'write'] }]";
    vault.write("wikic.toml", format!("git.commit = true\n{grants}"));
    vault.write("hr/layoffs.md", "[[p]]");
    let mut agent = vault.mcp(&["--as", "bot"]);
    let arguments = fresh(&mut agent, "vault--pub/p", json!({"new_title": "Q"}));
    assert_eq!(agent.call("rename", arguments)["warnings"], json!([]));

    hook(&vault, "pre-commit", "ls hr; exit 1");
    let arguments = fresh(&mut agent, "vault--pub/q", json!({"new_title": "R"}));
    let warnings = agent.call("rename", arguments)["warnings"].take();
    assert_eq!(each(&warnings, "rule"), ["not-committed"]);
    assert!(!warnings.to_string().contains("layoffs"), "{warnings}");
}

#[test]
fn hooks_run_under_a_git_that_has_no_hook_command() {
    let vault = repository("");
    hook(&vault, "commit-msg", "echo 'Ticket: 7' >> \"$1\"");
    let real = sh(&vault, "command -v git");
    let old = format!(
        "case \"$*\" in *' version') echo git version 2.34.1;; *' hook run '*) exit 1;; *) exec {} \"$@\";; esac",
        real.trim()
    );
    hook(&vault, "git", &old);
    sh(&vault, "PATH=\"$PWD/.git/hooks:$PATH\" \"$WIKIC\" rename a.md c.md");
    assert!(sh(&vault, "git log -1 --format=%B").contains("Ticket: 7"));
}
