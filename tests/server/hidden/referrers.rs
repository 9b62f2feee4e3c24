//! A hidden note whose links follow a rename is neither named to a principal nor at their mercy.

use std::fs;

use serde_json::{Value, json};

use super::MARKER;
use super::records::Office;
use crate::support::Run;

const REFERRER: &str = "wiki/hr/quokka.md";

fn office_with(referrer: Option<&str>) -> Office {
    let office = Office::new();
    office.vault.write("wiki/open/tongs.md", "# Tongs\n\nThey hang by the door.\n");
    if let Some(path) = referrer {
        office.vault.write(path, format!("{MARKER} [[tongs]]\n"));
    }
    office
}

fn rename_as(office: &Office, principal: &str) -> Run {
    let hash = office.vault.run(&["show", "tongs", "--format", "json"]).json()["_hash"].take();
    let arguments = json!({"id": "wiki--open/tongs", "new_title": "Pliers", "expected_hash": hash});
    office.vault.run(&["call", "--as", principal, "rename", &arguments.to_string()])
}

fn renamed(office: &Office) -> String {
    rename_as(office, "helper").json()["change_id"].as_str().unwrap().into()
}

#[test]
fn a_referrer_that_cannot_be_written_is_named_only_to_its_readers() {
    for (path, reader) in [(REFERRER, "scribe"), (".wikic/private/ana/wiki/quokka.md", "ana")] {
        let office = office_with(Some(path));
        let place = office.vault.path(path);
        let mut permissions = place.metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(place, permissions).unwrap();

        let run = rename_as(&office, "helper");
        assert_eq!(run.json()["code"], "WRITE_FAILED");
        assert!(!format!("{run:?}").contains(MARKER), "{run:?}");
        assert_eq!(rename_as(&office, reader).json()["details"]["path"], path);
        let operator = office.vault.run(&["rename", "wiki/open/tongs.md", "wiki/open/pliers.md"]);
        assert!(operator.stderr.contains(path), "{operator:?}");
    }
}

#[test]
fn a_referrer_that_would_hold_a_credential_is_not_named() {
    let office = office_with(None);
    office.vault.write(REFERRER, "PGPASSWORD=x[[tongs]]\n");
    let run = rename_as(&office, "helper");
    assert_eq!(run.json()["code"], "SECRET_DETECTED");
    assert!(!format!("{run:?}").contains(MARKER), "{run:?}");
}

#[test]
fn deciding_on_a_rename_neither_tells_of_a_hidden_referrer_nor_destroys_its_record() {
    for deletion in ["purge", "prune"] {
        let seen = [None, Some(REFERRER)].map(|referrer| {
            let office = office_with(referrer);
            let id = renamed(&office);
            let as_cy = |arguments: &[&str]| -> Value {
                let mut answer =
                    office.review(&[arguments, &["--json", "--as", "cy"]].concat()).json();
                json!([answer["code"].take(), answer["summary"].take(), answer["changes"].take()])
            };
            let confirmed = as_cy(&["confirm", &id]);
            let deleted = match deletion {
                "purge" => as_cy(&["purge", &id]),
                _ => as_cy(&["prune", "--older-than", "0"]),
            };
            assert_eq!([&confirmed[0], &deleted[0]], [&Value::Null; 2]);
            if referrer.is_some() {
                assert_eq!(office.vault.read(REFERRER), format!("{MARKER} [[pliers]]\n"));
                let kept = office.review(&["show", &id, "--as", "ana"]).stdout;
                assert!(kept.contains("[[tongs]]") && !kept.contains("the door"), "{kept}");
            }
            let seen = [confirmed, deleted, as_cy(&["list", "--all"]), as_cy(&["show", &id])];
            office.review(&["purge", &id]);
            assert_eq!(office.review(&["show", &id, "--json"]).json()["code"], "CHANGE_NOT_FOUND");
            seen
        });
        assert_eq!(seen[0], seen[1]);
    }
}
