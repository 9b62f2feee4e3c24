//! A link to something hidden looks like a broken one, and a refusal tells no more than it must.

use serde_json::{Value, json};

use super::{KILN, assert_same_answers, hidden_notes, workspace};
use crate::support::Vault;
use crate::team;

const LINKING: &str = "\
//- wiki/open/plan.md
---
type: department
related: [[payroll]]
---
[[payroll#Bonus]] [[board:minutes]] [file](../hr/payroll.md) [folder](../hr) ![[scan.png]] [[Fired]]
[[root]] <!-- wikic-ignore unresolved-link -->
## Relationships
- **PART_OF**: [[department]]
- **MADE_UP**: [[rule]]
//- wiki/open/alone.md
Only [[payroll]].
//- wiki/open/.keep
";

#[test]
fn a_link_to_something_hidden_looks_like_a_broken_one() {
    for severity in ["error", "warn"] {
        let hidden = hidden_notes() + "//- wiki/hr/scan.png\n";
        let vaults = [workspace(&[LINKING, &hidden].concat()), workspace(LINKING)];
        for vault in &vaults {
            let rules = format!("rules = {{ orphan = 'warn', unresolved-link = '{severity}' }}\n");
            vault.write("wikic.toml", rules + &vault.read("wikic.toml"));
        }
        let hash =
            |id: &str| vaults[0].run(&["show", id, "--format", "json"]).json()["_hash"].take();
        let update = |id: &str, content: &str| {
            let arguments =
                json!({"id": id, "expected_hash": hash(id), "content": content, "dry_run": true});
            ("update", arguments)
        };
        let mut calls = vec![
            ("check", json!({})),
            ("overview", json!({})),
            update("wiki--open/alone", "No link."),
            update("wiki--open/alone", "[[payroll]] and [[payroll]]"),
            update("wiki--open/typo", "No link."),
            update(KILN, "[[root#Nothing]] <!-- wikic-ignore unresolved-link -->"),
            update(KILN, "[[root#Definition]] [[root#Nothing]]"),
        ];
        for id in
            ["plan", "alone", "payroll", "wiki--payroll", "board--minutes", "wiki--hr/payroll"]
        {
            calls.push(("entity", json!({"id": id, "include": ["backlinks"]})));
            calls.push(("graph", json!({"id": id, "view": "related"})));
        }
        let request =
            |(name, arguments)| ("tools/call", json!({"name": name, "arguments": arguments}));
        let answered =
            assert_same_answers(&vaults, &Vec::from_iter(calls.into_iter().map(request)));
        assert_eq!(answered.len(), 5, "{answered:?}");
    }
}

/// A hidden note with the ticket 7, that links to a heading of the kiln and is part of it.
fn obstructed() -> Vault {
    let vault = team(
        "//- tickets.yaml\nname: tickets\ntypes:\n  ticket:\n    fields:\n      number: { unique: true }\n\
         //- wiki/open/shed.md\n# Shed\n## Door\nBlue.\n\
         //- wiki/hr/case.md\n---\ntype: ticket\nnumber: 7\n---\n[[shed#Door]]\n",
    );
    let schemas = r#""default@1.0.0", "tickets.yaml""#;
    vault.write("wikic.toml", vault.read("wikic.toml").replace(r#""default@1.0.0""#, schemas));
    vault
}

#[test]
fn something_hidden_in_the_way_cannot_be_asked_for_without_writing() {
    let vault = obstructed();
    let mut helper = vault.mcp(&["--as", "helper"]);
    let mut create = |number: u32, mut arguments: Value| {
        for (key, value) in [("title", "Leak"), ("scope", "wiki/open"), ("entity_type", "ticket")] {
            arguments[key] = value.into();
        }
        arguments["metadata"] = json!({"number": number});
        helper.try_call("create", arguments)
    };
    assert!(!create(7, json!({"dry_run": true})).is_error);
    let faulty = json!({"relations": [{"type": "USES", "to": "a|b"}], "tags": ["not a tag"]});
    let [taken, free] = [7, 8].map(|number| create(number, faulty.clone()));
    assert!(taken.is_error && taken.text == free.text, "{taken:?} {free:?}");

    let refused = create(7, json!({}));
    assert_eq!(refused.structured["code"], "VALIDATION_FAILED");
    assert!(!refused.text.contains("case") && !refused.text.contains("number"), "{refused:?}");
    vault.write("board/lobby/.keep", "");
    assert_eq!(vault.findings(&[]), [""; 0]);
}
