use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};

use wikic_compiler::Content;

use super::*;
use crate::FileChange;
use crate::disk::below;

fn open(files: &[(&str, &str)]) -> (tempfile::TempDir, Workspace) {
    let folder = tempfile::tempdir().unwrap();
    let root = dunce::canonicalize(folder.path()).unwrap();
    files.iter().for_each(|(path, text)| write(&root, path, text));
    (folder, Workspace::open(&root, OpenOptions::default()))
}

fn write(root: &Path, path: &str, text: &str) {
    fs::create_dir_all(below(root, path).parent().unwrap()).unwrap();
    fs::write(below(root, path), text).unwrap();
}

/// Each file with the number of its findings.
fn state(workspace: &Workspace) -> Vec<String> {
    let snapshot = workspace.snapshot();
    snapshot
        .files()
        .map(|it| format!("{} {}", snapshot.path(it), snapshot.diagnostics(it).len()))
        .collect()
}

#[track_caller]
fn assert_current(workspace: &Workspace, expected: &[&str]) {
    assert_eq!(state(workspace), expected);
    assert_eq!(state(&Workspace::open(workspace.root(), OpenOptions::default())), expected);
}

#[test]
fn skips_dot_folders_and_ignored_paths() {
    let (_folder, mut workspace) = open(&[
        ("wikic.toml", "exclude = ['drafts/**']"),
        (".gitignore", "build/"),
        ("a.md", "[d](drafts/d.md) [b](build/b.md)"),
        ("drafts/d.md", "[[gone]]"),
        ("build/b.md", "[[gone]]"),
        (".trash/t.md", "[[gone]]"),
    ]);
    workspace.refresh_paths(["drafts/d.md", "build/b.md", ".trash/t.md"]);
    assert_current(&workspace, &["a.md 0", "wikic.toml 0"]);

    fs::remove_dir_all(workspace.absolute("build")).unwrap();
    workspace.refresh_paths(["build"]);
    assert_current(&workspace, &["a.md 1", "wikic.toml 0"]);
}

#[test]
fn follows_folder_moves_and_ignore_files() {
    let (_folder, mut workspace) = open(&[("a.md", "[[barn/saw]]"), ("shed/saw.md", "")]);
    fs::rename(workspace.absolute("shed"), workspace.absolute("barn")).unwrap();
    workspace.refresh_paths(["shed", "barn"]);
    assert_current(&workspace, &["a.md 0", "barn/saw.md 0"]);

    write(workspace.root(), ".gitignore", "barn");
    workspace.refresh_paths([".gitignore"]);
    // An ignored note is not read, and a link to it is not broken.
    assert_current(&workspace, &["a.md 0"]);
}

#[test]
fn a_buffer_wins_over_the_disk_until_it_closes() {
    let (_folder, mut workspace) = open(&[("a.md", "[[b]]")]);
    workspace.set_buffer("b.md", Some("[[gone]]".into()));
    workspace.refresh(&DiskChange::Unknown);
    assert_eq!(state(&workspace), ["a.md 0", "b.md 1"]);
    workspace.set_buffer("b.md", None);
    assert_current(&workspace, &["a.md 1"]);
    assert_eq!(workspace.changed_since(0).unwrap().count(), 2);
}

#[test]
fn recovers_when_the_config_is_mended() {
    let (_folder, mut workspace) = open(&[("wikic.toml", "mems.notes.path = 'notes'")]);
    assert!(workspace.setup_reports()[0].diagnostics[0].message.contains("does not exist"));
    write(workspace.root(), "notes/a.md", "");
    assert_eq!(workspace.refresh_paths(["notes"]), Update::Everything);
    assert!(workspace.is_configured() && workspace.changed_since(0).is_none());
    assert_current(&workspace, &["notes/a.md 0"]);
}

#[cfg(unix)]
#[test]
fn never_follows_a_symlink() {
    let (_folder, mut workspace) = open(&[("real/a.md", "")]);
    std::os::unix::fs::symlink(workspace.root(), workspace.absolute("loop")).unwrap();
    workspace.refresh_paths(["loop", "loop/real/a.md"]);
    assert_current(&workspace, &["real/a.md 0"]);
}

#[test]
fn the_watcher_leads_to_the_state_of_a_cold_build() {
    let (_folder, mut workspace) = open(&[("a.md", "[[n0]] [[n4999]]")]);
    let (sender, changes) = std::sync::mpsc::channel();
    let _watcher =
        Watcher::start(workspace.root(), move |change| drop(sender.send(change))).unwrap();
    for n in 0..5000 {
        write(workspace.root(), &format!("f{}/n{n}.md", n % 7), "[[a]]");
    }
    let cold = state(&Workspace::open(workspace.root(), OpenOptions::default()));
    let mut batches = 0;
    while workspace.snapshot().files().count() < cold.len() {
        workspace.refresh(&changes.recv_timeout(std::time::Duration::from_secs(60)).unwrap());
        batches += 1;
    }
    assert_eq!(state(&workspace), cold);
    assert!(batches < 5000);
}

#[test]
fn a_panic_under_tentative_changes_leaves_what_is_on_the_disk() {
    let (_folder, mut workspace) = open(&[("a.md", "[[b]]")]);
    let [before, after] = [Content::Missing, Content::from_bytes(b"# B")];
    let new = FileChange { from: None, to: Some("b.md".into()), before, after, is_referrer: false };
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let mut tentative = Tentative::new(&mut workspace, &[new]);
        tentative.apply();
        panic!("{}", state(&tentative).join(", "));
    }));
    assert_eq!(outcome.unwrap_err().downcast_ref::<String>().unwrap(), "a.md 0, b.md 0");
    assert_current(&workspace, &["a.md 1"]);
}
