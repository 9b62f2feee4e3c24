//! Follows docs/tutorial.md as a reader would, and holds the real binary to the output on the page.
//!
//! The steps are read from the page itself:
//!
//! - a `console` block has commands after `$ `, each with its output, in which `…` is any text;
//! - any other block is a file, whose path ends the paragraph before it;
//! - the sentence "In `FILE`, change `OLD` to `NEW`" is an edit.

use std::process::Command;

use crate::support::{Run, Vault, WIKIC};

const PAGE: &str = include_str!("../../docs/tutorial.md");

#[test]
fn it_works_in_an_empty_vault() {
    follow(&Vault::new("//- .obsidian/app.json\n{}"));
}

#[test]
fn it_prints_the_same_among_the_readers_own_notes_and_leaves_them_alone() {
    let own = "---\nstatus: open\nowner: \"[[Nobody]]\"\n---\nAn oak table for [[Ada]].\n";
    let vault =
        Vault::new(&format!("//- .obsidian/app.json\n{{}}\n//- Ada.md\n//- Table.md\n{own}"));
    follow(&vault);
    assert_eq!(vault.read("Table.md"), own);
}

fn follow(vault: &Vault) {
    let pieces = Vec::from_iter(PAGE.split("```"));
    let mut exit_codes = Vec::new();
    for pair in pieces.chunks_exact(2) {
        let (prose, (language, body)) = (pair[0], pair[1].split_once('\n').unwrap());
        make_edits(vault, prose);
        if language != "console" {
            vault.write(prose.rsplit('`').nth(1).unwrap(), body);
            continue;
        }
        for step in format!("\n{}", body.trim_end()).split("\n$ ").skip(1) {
            let (command, expected) = step.split_once('\n').unwrap();
            let run = run_in_shell(vault, command);
            let printed = run.stdout.trim_end();
            assert!(fits(expected, printed), "`{command}` printed:\n{printed}\n\nnot:\n{expected}");
            exit_codes.push(run.code);
        }
    }
    assert!(exit_codes.len() > 10, "the page's commands were not found");
    // The broken house rule, and the agent's refused note.
    exit_codes.retain(|code| *code != 0);
    assert_eq!(exit_codes, [1, 1]);
}

fn make_edits(vault: &Vault, prose: &str) {
    for pieces in Vec::from_iter(prose.split('`')).windows(5) {
        if let [path, ", change ", old, " to ", new] = *pieces {
            let text = vault.read(path);
            assert!(text.contains(old), "{path} has no `{old}`");
            vault.write(path, text.replace(old, new));
        }
    }
}

/// With standard error among the output, as a terminal shows it.
fn run_in_shell(vault: &Vault, command: &str) -> Run {
    let script = format!("wikic() {{ \"$WIKIC\" \"$@\"; }}\n{command} 2>&1");
    let mut shell = Command::new("sh");
    shell.current_dir(&vault.root).env("WIKIC", WIKIC).env_remove("CLICOLOR_FORCE");
    Run::of(shell.args(["-c", &script]))
}

fn fits(expected: &str, printed: &str) -> bool {
    let Some((start, rest)) = expected.split_once('…') else { return expected == printed };
    let Some(printed) = printed.strip_prefix(start) else { return false };
    let mut places = (0..=printed.len()).filter(|at| printed.is_char_boundary(*at));
    places.any(|at| fits(rest, &printed[at..]))
}
