//! The habits and limits of real clients.

use serde_json::{Map, Value, json};

use crate::support::Vault;
use crate::support::mcp::{McpClient, each};

const WORKSPACE: &str = "//- wikic.toml
mems.m.schemas = ['default', 'org', 'memory', 'dev']
//- a.md
---
year: '[[2024]]'
rating: 7
---
# Oak
A person's text.

## Part
Old words.
";

/// The arguments as a client sends them that leaves nothing out.
fn filled(schema: &Value, given: &Value) -> Value {
    let Some(properties) = schema["properties"].as_object() else {
        return match given {
            Value::Array(items) => items.iter().map(|it| filled(&schema["items"], it)).collect(),
            Value::Null if schema["type"] == "array" => json!([]),
            Value::Null if schema["type"] == "object" => json!({}),
            Value::Null => json!(""),
            other => other.clone(),
        };
    };
    let entries = properties.iter().map(|(key, it)| (key.clone(), filled(it, &given[key])));
    Map::from_iter(entries).into()
}

/// The arguments as a client sends them that knows only strings.
fn as_strings(arguments: &Value) -> Value {
    let as_string = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    arguments.as_object().unwrap().iter().map(|(key, it)| (key.clone(), as_string(it))).collect()
}

#[test]
fn empty_optional_arguments_and_json_in_strings_change_no_answer() {
    let vault = Vault::new(WORKSPACE);
    let mut client = McpClient::connect(vault.command(&["mcp"]).env("WIKIC_NOW", "2026-03-01"));
    let hash = client.call("entity", json!({"id": "a"}))["_hash"].take();
    let tools = client.tools();
    for (tool, mut arguments) in [
        ("overview", json!({"token_budget": 900})),
        ("schema", json!({"types": ["note"]})),
        ("search", json!({"text": "oak", "filters": {"rating": {"gte": 5}}, "fields": ["rating"]})),
        ("query", json!({"select": ["rating", "year"], "limit": 1})),
        ("entity", json!({"id": "a", "include": ["backlinks"]})),
        ("resolve", json!({"q": "Oak"})),
        ("graph", json!({})),
        ("context", json!({})),
        ("ask", json!({"question": "oak"})),
        ("check_readiness", json!({"skill": "x"})),
        ("check", json!({})),
        ("changes", json!({})),
        ("create", json!({"title": "Elm", "metadata": {"height": 3}})),
        (
            "update",
            json!({"id": "m--a", "expected_hash": hash, "append_sections": {"part": "More."}}),
        ),
        ("relate", json!({"relations": [{"from": "m--a", "type": "RELATED_TO", "to": "m--a"}]})),
        ("rename", json!({"id": "m--a", "expected_hash": hash, "new_title": "Ash"})),
        ("rename", json!({"id": "m--a", "folder": "old"})),
        ("entity", json!({"id": "a", "raw": true, "lines": [2, 3]})),
        (
            "update",
            json!({"id": "m--a", "expected_hash": hash, "edits": [{"old": "Old ", "new": ""}]}),
        ),
        ("delete", json!({"id": "m--a", "expected_hash": hash})),
        (
            "refactor",
            json!({"action": "set", "field": "rating", "value": 8, "where": "rating > 1"}),
        ),
        ("remember", json!({"memories": [{"title": "T", "content": "C", "tags": ["a", "b"]}]})),
        (
            "checkpoint",
            json!({"title": "T", "intent": "I", "established": ["a, b"], "pursuing": [], "open_questions": ["c"]}),
        ),
        ("ingest", json!({"content": "The depot opens at seven."})),
    ] {
        let schema = &tools.iter().find(|it| it["name"] == tool).unwrap()["inputSchema"];
        if schema["properties"]["dry_run"].is_object() {
            arguments["dry_run"] = true.into();
        }
        let (expected, full) = (client.call(tool, arguments.clone()), filled(schema, &arguments));
        for sent in [as_strings(&arguments), as_strings(&full), full, arguments.to_string().into()]
        {
            assert_eq!(client.call(tool, sent.clone()), expected, "{tool} {sent}");
        }
    }
}

#[test]
fn what_is_empty_or_looks_like_json_inside_an_argument_is_data() {
    let vault = Vault::new(WORKSPACE);
    let mut client = vault.mcp(&[]);
    assert_eq!(client.call("search", json!({"filters": {"year": "[[2024]]"}}))["_total"], 1);
    let hash = client.call("entity", json!({"id": "a"}))["_hash"].take();
    let metadata = json!({"blank": "", "none": [], "json": "[\"a\"]", "number": "7"});
    let patch = json!({"part": {"old": "Old ", "new": ""}});
    let update = json!({"id": "m--a", "expected_hash": hash, "content": " \n", "metadata": metadata, "patch_sections": patch});
    client.call("update", update);
    let note = client.call("entity", json!({"id": "a"}));
    assert_eq!([&note["content"], &note["sections"]["part"]], ["A person's text.", "words."]);
    for (key, value) in metadata.as_object().unwrap() {
        assert_eq!(&note["metadata"][key], value);
    }

    let memory = json!({"title": "[1, 2]", "content": "{\"a\": 1}", "tags": "[\"a\", \"b\"]"});
    let id = client.call("remember", json!({"memories": [memory]}))["id"].take();
    let stored = client.call("entity", json!({"id": id}));
    assert_eq!(
        json!([stored["title"], stored["content"], stored["metadata"]["tags"]]),
        json!(["[1, 2]", "{\"a\": 1}", ["a", "b"]])
    );
    let faulty = json!({"limit": "1.5", "filters": "{broken", "query": "[1]"});
    let faults = client.refused("search", faulty, "INVALID_ARGUMENTS")["faults"].take();
    assert_eq!(each(&faults, "argument"), ["limit", "filters", "query"]);
}

#[test]
fn every_announced_schema_has_one_type_and_only_its_keywords() {
    let tools = Vault::new(WORKSPACE).mcp(&[]).tools();
    let mut open = Vec::from_iter(tools.iter().map(|tool| &tool["inputSchema"]));
    while let Some(schema) = open.pop() {
        let own = match schema["type"].as_str() {
            Some("object") => "properties required additionalProperties",
            Some("array") => "items minItems maxItems",
            Some("string") => "enum",
            Some("integer" | "number") => "minimum maximum",
            Some("boolean") => "",
            _ => panic!("no single type in {schema}"),
        };
        let is_allowed = |key: &String| {
            own.split(' ').chain(["type", "description", "default"]).any(|it| it == key)
        };
        assert!(schema.as_object().unwrap().keys().all(is_allowed), "{schema}");
        assert_eq!(schema["type"] == "array", schema["items"].is_object(), "{schema}");
        open.extend(schema["properties"].as_object().into_iter().flat_map(Map::values));
        open.extend(
            [&schema["items"], &schema["additionalProperties"]]
                .into_iter()
                .filter(|it| it.is_object()),
        );
    }
}

#[test]
fn a_call_with_half_a_character_or_in_another_encoding_is_answered() {
    let vault = Vault::new("");
    let mut client = vault.mcp(&[]);
    let call = |id: u8, content: &[u8]| {
        let start = format!(
            r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{{"name":"create","arguments":{{"title":"n{id}","content":""#
        );
        [start.as_bytes(), content, br#""}}}"#].concat()
    };
    client.send_bytes(&call(70, br"cut \ud83d, whole \ud83d\ude00"));
    let created = client.wait_for(|it| it["id"] == 70)["result"]["structuredContent"].take();
    assert!(vault.read(created["file_path"].as_str().unwrap()).contains("cut \u{FFFD}, whole 😀"));
    client.send_bytes(&call(71, b"caf\xe9"));
    assert_eq!(
        client.wait_for(|it| it["id"] == 71)["error"]["message"],
        "the request is not UTF-8 text"
    );
    assert_eq!(vault.user_files().len(), 1);
    assert_eq!(vault.run(&["call", "search", r#"{"text": "whole \udc00"}"#]).json()["_total"], 1);
}

#[test]
fn a_client_is_told_when_the_tools_change() {
    let is_change = |message: &Value| message["method"] == "notifications/tools/list_changed";
    let vault = Vault::new("//- a.md\n");
    let mut client = vault.mcp(&[]);
    assert_eq!(client.greeting["capabilities"]["tools"]["listChanged"], true);
    assert!(!each(&json!(client.tools()), "name").contains(&"remember"));

    let mut subscriber = McpClient::spawn(&mut vault.command(&["mcp"]));
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": {"name": "new", "version": "1"},
    });
    let params = json!({"notifications": {"toolsListChanged": true}, "_meta": meta});
    subscriber.send(
        &json!({"jsonrpc": "2.0", "id": "s", "method": "subscriptions/listen", "params": params})
            .to_string(),
    );
    subscriber.wait_for(|it| it["method"] == "notifications/subscriptions/acknowledged");
    subscriber.request("tools/list", json!({"_meta": meta}));

    vault.write("wikic.toml", "mems.m.schemas = ['memory']");
    client.wait_for(is_change);
    subscriber.wait_for(is_change);
    assert!(each(&json!(client.tools()), "name").contains(&"remember"));
    assert_eq!([client.close(), subscriber.close()], [Some(0); 2]);
}
