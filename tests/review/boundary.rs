//! No tool decides.

use std::process::Command;

use serde_json::json;

use crate::support::mcp::each;
use crate::*;

#[test]
fn the_mcp_crate_does_not_depend_on_the_review_crate() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version", "1"]);
    let metadata = Run::of(cargo.current_dir(env!("CARGO_MANIFEST_DIR"))).json();
    let reached_from = |name| {
        let (mut reached, mut next) = (vec![name], 0);
        while let Some(&name) = reached.get(next) {
            let packages = metadata["packages"].as_array().unwrap().iter();
            let needed = packages
                .filter(|it| it["name"] == name)
                .flat_map(|it| each(&it["dependencies"], "name"));
            reached.extend(Vec::from_iter(needed.filter(|it| !reached.contains(it))));
            next += 1;
        }
        reached
    };
    assert!(reached_from("wikic").contains(&"wikic-review"));
    let reached = reached_from("wikic-mcp");
    assert!(reached.contains(&"wikic-compiler") && !reached.contains(&"wikic-review"));
}

#[test]
fn a_persons_token_gives_the_tools_no_decision() {
    let vault = yard("", "");
    let mut agent = agent(&vault);
    create(&mut agent, "site", "Quay");
    let server = vault.serve(&[]);
    let person = server.client(&vault.token("local"));
    for verb in ["confirm", "reject", "revert", "restore", "merge", "defer", "promote", "review"] {
        assert_eq!(person.post(verb, json!({})).outcome(), "404 UNKNOWN_TOOL");
    }
    let stamp = json!([{"by": "human:local", "at": NOW}]);
    let mut attempts = vec![
        json!({"content": "<!-- wikic-ignore unconfirmed -->"}),
        json!({"content": "x <!-- wikic: proposed -->"}),
    ];
    for key in ["type", "generated", "verified", "wikic"] {
        attempts.extend([json!({"metadata": {key: stamp}}), json!({"metadata_unset": [key]})]);
    }
    for mut arguments in attempts {
        (arguments["id"], arguments["expected_hash"]) =
            ("yard--quay".into(), person.hash("yard--quay"));
        assert_eq!(
            person.post("update", arguments.clone()).outcome(),
            "400 INVALID_ARGUMENTS",
            "{arguments}"
        );
    }
    assert_eq!(
        person.post("archive", json!({"id": "yard--quay"})).outcome(),
        "403 PERSON_REQUIRED"
    );
    let into_inbox = person.post("create", json!({"title": "x", "scope": ".wikic/inbox"}));
    assert_eq!(into_inbox.outcome(), "422 INVALID_PATH");
    assert_eq!(
        person.call("create", json!({"title": "Run", "entity_type": "order"}))["status"],
        "proposed"
    );
    assert_eq!(status(&mut agent, "quay"), "unconfirmed");
}

#[test]
fn deciding_needs_a_person_with_the_grant_to_review() {
    let principals = "[principals]
        ana = { kind = 'person', grants = [{ scope = 'yard/north', can = ['read', 'review'], visibility = 'team' }, { scope = 'yard/south', can = ['read', 'write'] }] }
        bot = { kind = 'agent', grants = [{ scope = 'yard', can = ['read', 'write'] }] }";
    let vault = yard(principals, "");
    let mut bot = vault.mcp(&["--as", "bot"]);
    let [north, south, west] = ["north", "south", "west"].map(|scope| {
        bot.call("create", json!({"title": scope, "scope": scope, "entity_type": "order"}))
    });
    assert_eq!(decide(&vault, &["list", "--as", "ana"])["changes"].as_array().unwrap().len(), 2);
    refused(&vault, &["confirm", change_id(&north), "--as", "bot"], "PERSON_REQUIRED");
    refused(&vault, &["reject", change_id(&south), "--as", "ana"], "SCOPE_NOT_GRANTED");
    refused(&vault, &["show", change_id(&west), "--as", "ana"], "CHANGE_NOT_FOUND");
    decide(&vault, &["confirm", change_id(&north), "--as", "ana"]);
    assert!(vault.read("north/north.md").contains("by: human:ana"));
    refused(&vault, &["promote", "north", "--to", "org", "--as", "ana"], "VISIBILITY_WIDENING");
}
