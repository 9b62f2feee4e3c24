//! What was recorded of a note is shown only while that note is in sight.

use std::fs;

use serde_json::{Value, json};

use super::{MARKER, workspace};
use crate::support::mcp::each;
use crate::support::{Run, Vault};

const MORE_CONFIG: &str = r#"
[principals.cy]
kind = "person"
grants = [{ scope = "wiki/open", can = ["read", "write", "review"] }]

[principals.scribe]
kind = "agent"
grants = [{ scope = "wiki", can = ["read", "write"] }]

[[review.policy]]
mode = "notify"

[[review.policy]]
scope = "wiki/open/held"
mode = "hold"
"#;

/// `scribe` writes everywhere, and all of it waits. `cy` reads and reviews only `wiki/open`.
pub struct Office {
    pub vault: Vault,
}

/// A way for a note in `wiki/open` to get out of sight after a change of it.
#[derive(Clone, Copy, Debug)]
pub enum Fate {
    MarkedAndDeleted,
    MarkedAndMoved,
    MovedAway,
    RenamedAway,
    ReplacedByHand,
    ReplacedByAgent,
    MarkedRenamedAndCleaned,
    MarkedAndReverted,
    HeldAndMovedAway,
}

impl Fate {
    pub const ALL: [Fate; 9] = [
        Fate::MarkedAndDeleted,
        Fate::MarkedAndMoved,
        Fate::MovedAway,
        Fate::RenamedAway,
        Fate::ReplacedByHand,
        Fate::ReplacedByAgent,
        Fate::MarkedRenamedAndCleaned,
        Fate::MarkedAndReverted,
        Fate::HeldAndMovedAway,
    ];
}

impl Office {
    pub fn new() -> Office {
        let vault = workspace("//- wiki/hr/.keep\n");
        vault.write("wikic.toml", vault.read("wikic.toml") + MORE_CONFIG);
        Office { vault }
    }

    /// Gives the id of the change.
    #[track_caller]
    pub fn write(&self, tool: &str, arguments: Value) -> String {
        change_id(&self.vault.run(&["call", "--as", "scribe", tool, &arguments.to_string()]))
    }

    pub fn review(&self, arguments: &[&str]) -> Run {
        self.vault.run(&[&["review"], arguments].concat())
    }

    /// As the operator. Gives the id of the decision.
    #[track_caller]
    pub fn decide(&self, arguments: &[&str]) -> String {
        change_id(&self.review(&[arguments, &["--json"]].concat()))
    }

    /// Gives the id of a change that `cy` could see before, with the marker in its text and reason.
    pub fn hide_a_note(&self, name: &str, fate: Fate) -> String {
        let vault = &self.vault;
        let folder = if matches!(fate, Fate::HeldAndMovedAway) { "open/held" } else { "open" };
        let (path, away) = (format!("wiki/{folder}/{name}.md"), format!("wiki/hr/{name}.md"));
        let beside = format!("wiki/open/{name}-2.md");
        let old = format!("# {name}\n\nThe first draft.\n");
        vault.write(&path, &old);
        let id = self.update(&format!("wiki--{folder}/{name}"), &format!("A {MARKER} is paid."));
        assert!(self.review(&["show", &id, "--as", "cy"]).stdout.contains(MARKER));

        let mark = || {
            vault.write(
                &path,
                format!("---\nwikic: {{ visibility: private }}\n---\n{}", vault.read(&path)),
            )
        };
        let move_by_hand = |to: &str| fs::rename(vault.path(&path), vault.path(to)).unwrap();
        let rename = |to: &str| assert_eq!(vault.run(&["rename", &path, to]).code, 0);
        match fate {
            Fate::MarkedAndDeleted => {
                mark();
                fs::remove_file(vault.path(&path)).unwrap();
            }
            Fate::MarkedAndMoved => {
                mark();
                move_by_hand(&beside);
            }
            Fate::MovedAway | Fate::HeldAndMovedAway => move_by_hand(&away),
            Fate::RenamedAway => rename(&away),
            Fate::ReplacedByHand => {
                move_by_hand(&away);
                vault.write(&path, format!("# {name}\n\nA new start.\n"));
            }
            Fate::ReplacedByAgent => {
                move_by_hand(&away);
                let note =
                    json!({"title": name, "scope": "wiki/open", "content": "A cat is paid."});
                self.write("create", note);
            }
            Fate::MarkedRenamedAndCleaned => {
                mark();
                rename(&beside);
                vault.write(&beside, format!("# {name}\n\nA cat is paid.\n"));
            }
            Fate::MarkedAndReverted => {
                mark();
                self.decide(&["revert", &id]);
                vault.write(&path, old);
            }
        }
        id
    }

    #[track_caller]
    fn update(&self, id: &str, content: &str) -> String {
        let hash = self.vault.run(&["show", id, "--format", "json"]).json()["_hash"].take();
        self.write(
            "update",
            json!({"id": id, "expected_hash": hash, "content": content, "reason": content}),
        )
    }

    /// The ids that the tool `changes` gives.
    fn changes_of(&self, principal: &str) -> Vec<String> {
        let listing = self.vault.run(&["call", "--as", principal, "changes", r#"{"limit": 200}"#]);
        each(&listing.json()["changes"], "change_id").into_iter().map(String::from).collect()
    }
}

#[track_caller]
fn change_id(run: &Run) -> String {
    run.json()["change_id"].as_str().unwrap_or_else(|| panic!("{run:?}")).into()
}

#[test]
fn the_records_of_a_note_that_is_out_of_sight_are_the_operators_alone() {
    let office = Office::new();
    for (number, fate) in Fate::ALL.into_iter().enumerate() {
        let id = office.hide_a_note(&format!("case{number}"), fate);
        assert!(!office.changes_of("helper").contains(&id), "{fate:?}");
        for arguments in [&["show", &id][..], &["revert", &id, "--dry-run"]] {
            let run = office.review(&[arguments, &["--json", "--as", "cy"]].concat());
            assert_eq!(run.json()["code"], "CHANGE_NOT_FOUND", "{fate:?}");
        }
        assert!(office.review(&["show", &id]).stdout.contains(MARKER), "{fate:?}");
    }
}

#[test]
fn the_records_follow_a_note_through_edits_renames_and_reverts() {
    let office = Office::new();
    let vault = &office.vault;
    vault.write("wiki/open/rota.md", "# Rota\n\nNobody yet.\n");
    let first = office.update("wiki--open/rota", "Kim fires the kiln on Fridays.");
    vault.write("wiki/open/rota.md", vault.read("wiki/open/rota.md").replace("Fridays", "Mondays"));
    let second = office.update("wiki--open/rota", "Something else entirely.");
    assert_eq!(vault.run(&["rename", "wiki/open/rota.md", "wiki/open/shifts.md"]).code, 0);
    vault.write("wiki/open/shifts.md", vault.read("wiki/open/shifts.md") + "\nAnd more.\n");
    let made = office.write("create", json!({"title": "Brief", "scope": "wiki/open"}));
    let removal = change_id(&office.review(&["revert", &made, "--json", "--as", "cy"]));
    let seen = office.changes_of("cy");
    assert!([first, second, made, removal.clone()].iter().all(|id| seen.contains(id)), "{seen:?}");
    assert_eq!(office.review(&["revert", &removal, "--as", "cy"]).code, 0);
    assert!(vault.path("wiki/open/brief.md").exists());
}

#[test]
fn opening_a_note_does_not_open_what_was_recorded_while_it_was_closed() {
    let office = Office::new();
    let vault = &office.vault;
    vault.write("wiki/hr/notice.md", format!("# Notice\n\nThe {MARKER} leaves.\n"));
    let id = office.update("wiki--hr/notice", "Somebody leaves.");
    assert_eq!(vault.run(&["rename", "wiki/hr/notice.md", "wiki/open/notice.md"]).code, 0);
    assert_eq!(office.changes_of("cy"), [""; 0]);
    assert!(office.changes_of("ana").contains(&id));
}

#[test]
fn text_that_is_moved_out_of_sight_by_hand_takes_its_records_along() {
    let secret = format!("The {MARKER} is paid twice as much.");
    let rest = "The kiln is fired on Fridays, and whoever comes first opens all the windows.";
    let long = format!("{secret}\n\n{}", format!("{rest}\n\n").repeat(200));
    let both = format!("{secret}\n\n{rest}");
    // The note's text, what wikic does to it next, and what a person leaves of it.
    for (content, next, left) in [
        (&secret, "", "Moved to HR."),
        (&secret, "rename", "Moved to HR."),
        (&long, "tag", "Moved to HR."),
        (&both, "", rest),
    ] {
        let office = Office::new();
        let vault = &office.vault;
        let id = office
            .write("create", json!({"title": "Pay", "scope": "wiki/open", "content": content}));
        let mut path = "wiki/open/pay.md";
        if next == "rename" {
            assert_eq!(vault.run(&["rename", path, "wiki/open/wages.md"]).code, 0);
            path = "wiki/open/wages.md";
        } else if next == "tag" {
            let hash = vault.run(&["show", "pay", "--format", "json"]).json()["_hash"].take();
            let tags =
                json!({"id": "wiki--open/pay", "expected_hash": hash, "metadata": {"tags": ["a"]}});
            office.write("update", tags);
        }
        assert!(office.changes_of("cy").contains(&id));

        let text = vault.read(path);
        let (head, _) = text.split_once(&secret).unwrap();
        assert!(head.contains("generated"));
        let moved = if left == rest { format!("- {secret}\n") } else { "In other words.".into() };
        vault.write("wiki/hr/pay.md", moved);
        vault.write(path, format!("{head}{left}\n"));
        let run = office.review(&["show", &id, "--json", "--as", "cy"]);
        assert_eq!(run.json()["code"], "CHANGE_NOT_FOUND", "{next} {left}");
        if left == rest {
            assert!(office.changes_of("ana").contains(&id));
        }
    }
}

#[test]
fn a_reason_that_names_a_hidden_note_is_not_shown() {
    let office = Office::new();
    office.vault.write(&format!("wiki/hr/{MARKER}.md"), "# Pay\n");
    let reason_for = |person: &str, id: &str| {
        let mut shown = office.review(&["show", id, "--json", "--as", person]).json();
        [shown["reason"].take(), shown["decision"]["reason"].take()]
    };
    for (number, (name, readers)) in [
        ("wiki/hr/quokka.md", "ana"),
        ("[[quokka]]", "ana"),
        ("wiki--hr/quokka", "ana"),
        ("wiki--~bo/open/doubts", ""),
        ("[[kiln|it]] and wiki/hr/quokka.md", "ana"),
        ("wiki/open/kiln.md, [[kiln]] and wiki--open/kiln", "ana cy"),
    ]
    .into_iter()
    .enumerate()
    {
        let reason = format!("From {name}.");
        let note = json!({"title": format!("N{number}"), "scope": "wiki/open", "reason": reason});
        let id = office.write("create", note);
        office.decide(&["confirm", &id, "--reason", &reason]);
        for person in ["ana", "cy"] {
            let expected = json!(readers.contains(person).then_some(&reason));
            assert_eq!(reason_for(person, &id), [expected.clone(), expected], "{name} {person}");
        }
    }
}
