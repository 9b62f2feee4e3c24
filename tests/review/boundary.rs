//! No tool decides.

use std::collections::BTreeSet;

use serde_json::json;

use crate::*;

/// Arguments for a tool, from its schema alone: the required ones, with each optional one in turn
/// and with each word that it allows. `name` stands in for every other text.
fn attempts(schema: &Value, name: &str, hash: &Value) -> Vec<Value> {
    let values = |key: &str, property: &Value| match &property["enum"] {
        Value::Array(words) => words.clone(),
        _ if key.contains("hash") => vec![hash.clone()],
        _ if property["type"].to_string().contains("boolean") => vec![true.into()],
        _ if property["items"]["properties"].is_object() => {
            Vec::from_iter(attempts(&property["items"], name, hash).iter().map(|it| json!([it])))
        }
        _ if property["type"].to_string().contains("string") => vec![name.into()],
        _ => vec![json!([name])],
    };
    let properties = schema["properties"].as_object().cloned().unwrap_or_default();
    let mut least = json!({});
    for (key, property) in &properties {
        let is_required = schema["required"].as_array().is_some_and(|it| it.contains(&json!(key)));
        if is_required || key.contains("hash") {
            least[key] = values(key, property).remove(0);
        }
    }
    let mut all = vec![least.clone()];
    for (key, property) in &properties {
        for value in values(key, property) {
            all.push(least.clone());
            all.last_mut().unwrap()[key] = value;
        }
    }
    all
}

#[test]
fn no_tool_settles_a_change_even_for_a_person() {
    let vault = yard("", "");
    vault.write("wikic.toml", "mems.yard.schemas = ['yard.yaml', 'memory']");
    let mut agent = agent(&vault);
    let made = [create(&mut agent, "site", "Quay"), create(&mut agent, "order", "Run")];
    let changes = [change_id(&made[0]), change_id(&made[1])];
    let statuses = || changes.map(|id| decide(&vault, &["show", id])["status"].take());
    let mut person = vault.mcp(&["--as", "local"]);
    let mut served = BTreeSet::new();
    for tool in person.tools() {
        let tool_name = tool["name"].as_str().unwrap();
        for name in [changes[0], changes[1], "yard--quay", "yard--run"] {
            let hash = person.try_call("entity", json!({"id": "quay"})).structured["_hash"].take();
            for mut arguments in attempts(&tool["inputSchema"], name, &hash) {
                if let Some(title) = arguments.get_mut("new_title") {
                    *title = "Quay North".into();
                }
                if !person.try_call(tool_name, arguments).is_error {
                    served.insert(tool_name.to_owned());
                }
            }
        }
        assert_eq!(statuses(), ["unconfirmed", "proposed"], "after {tool_name}");
    }
    assert!(
        ["create", "update", "rename", "search"].iter().all(|it| served.contains(*it)),
        "{served:?}"
    );

    decide(&vault, &["reject", changes[1]]);
    assert_eq!(statuses()[1], "rejected");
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
