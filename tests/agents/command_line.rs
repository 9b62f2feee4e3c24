//! `wikic search`, `show`, `index` and `call`.

use std::fs::{self, File};
use std::process::Stdio;

use expect_test::expect;
use serde_json::json;

use crate::support::{Run, Vault};

const NOTES: &str = "//- oak.md\n# Oak\nA slow tree \u{1b}[2J beside the [[elm]] and [[ash]]. #old\n//- park/elm.md\nElms are trees.";

#[test]
fn search_prints_hits_and_exits_1_without_any() {
    let vault = Vault::new(NOTES);
    expect![[r#"
        elm  vault--park/elm  park/elm.md:1
          Elms are trees.

        1 of 2 hits; `--limit` shows more
    "#]]
    .assert_eq(&vault.run(&["search", "-n", "1", "which", "tree?"]).stdout);
    for narrowing in [&["--exact"][..], &["--tag", "old"], &["--scope", "park"]] {
        let run = vault.run(&[&["search", "tree", "--format", "json"], narrowing].concat());
        assert_eq!(run.json()["_total"], 1, "{narrowing:?}");
    }
    let none = vault.run(&["search", "fir"]);
    assert_eq!((none.code, none.stdout.as_str()), (1, "0 hits\n"));
}

#[test]
fn show_prints_the_file_and_its_edges() {
    let vault = Vault::new(NOTES);
    expect![[r#"
        Oak
        vault--oak  oak.md

        # Oak
        A slow tree \u{1b}[2J beside the [[elm]] and [[ash]]. #old

        Links (2)
          REFERENCES  vault--park/elm
          REFERENCES  vault--ash (stub)
    "#]]
    .assert_eq(&vault.run(&["show", "oak"]).stdout);
    assert!(
        vault.run(&["show", "elm"]).stdout.ends_with("Backlinks (1)\n  REFERENCES  vault--oak\n    2: A slow tree [2J beside the [[elm]] and [[ash]].\n")
    );
    let miss = vault.run(&["show", "oka"]);
    assert_eq!(miss.code, 2);
    assert_eq!(miss.stderr, "error: no entity named `oka`\n  help: did you mean `vault--oak`?\n");
}

#[test]
fn index_does_only_what_is_left_to_do() {
    let vault = Vault::new(NOTES);
    assert_eq!(vault.run(&["index"]).stdout, "2 notes in the index, 2 new or changed\n");
    assert_eq!(vault.run(&["index"]).stdout, "2 notes in the index, 0 new or changed\n");
    // Neither the size nor the time of the file gives this edit away.
    let modified = vault.path("park/elm.md").metadata().unwrap().modified().unwrap();
    vault.write("park/elm.md", "Firs are trees.");
    File::options()
        .write(true)
        .open(vault.path("park/elm.md"))
        .unwrap()
        .set_modified(modified)
        .unwrap();
    assert_eq!(vault.run(&["index"]).stdout, "2 notes in the index, 1 new or changed\n");
    assert_eq!(vault.run(&["search", "fir"]).code, 0);
}

#[test]
fn the_state_of_the_cache_never_changes_an_answer() {
    let vault = Vault::new(NOTES);
    let arguments = ["search", "tree", "--format", "json"];
    let racing =
        [(); 4].map(|()| vault.command(&arguments).stdout(Stdio::piped()).spawn().unwrap());
    let answers =
        racing.map(|child| String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap());
    let expected = vault.run(&arguments).stdout;
    assert!(expected.contains("vault--oak") && answers.iter().all(|answer| *answer == expected));

    for path in vault.files().keys().filter(|path| path.starts_with(".wikic/local/cache/")) {
        vault.write(path, "garbage");
    }
    assert_eq!(vault.run(&arguments).stdout, expected);
    for (folder, is_made_again) in
        [(".wikic/local/cache", true), (".wikic/local/cache/search-2", false)]
    {
        fs::remove_dir_all(vault.path(folder)).unwrap();
        vault.write(folder, "a file in the way");
        let run = vault.run(&arguments);
        assert_eq!((&run.stdout, run.stderr), (&expected, String::new()));
        assert_eq!(vault.run(&["index"]).stderr.contains("cannot save the index"), !is_made_again);
    }
}

#[test]
fn call_prints_what_the_server_answers() {
    let vault = Vault::new(NOTES);
    let served = vault.mcp(&[]).try_call("entity", json!({"id": "elm"}));
    assert_eq!(vault.run(&["call", "entity", r#"{"id": "elm"}"#]).json(), served.structured);
    vault.write("arguments.json", "\u{feff}{\"id\": \"elm\"}\r\n");
    let input = File::open(vault.path("arguments.json")).unwrap();
    assert_eq!(
        Run::of(vault.command(&["call", "entity", "-", "--text"]).stdin(input)).stdout,
        served.text
    );

    for (tool, arguments, code) in [
        ("entity", "{id: 1}", "INVALID_ARGUMENTS"),
        ("entity", "[]", "INVALID_ARGUMENTS"),
        ("entiy", "{}", "UNKNOWN_TOOL"),
    ] {
        let run = vault.run(&["call", tool, arguments]);
        assert_eq!((run.code, &run.json()["code"]), (1, &json!(code)));
    }
    vault.write("wikic.toml", "exclud = []");
    let run = vault.run(&["search", "tree"]);
    assert!(
        run.code == 2 && run.stderr.contains("wikic.toml:1") && run.stderr.contains("exclude"),
        "{run:?}"
    );
}
