//! What holds for the server and for every tool.

use std::fs;

use serde_json::{Value, json};

use crate::support::Vault;
use crate::support::mcp::{McpClient, each};

const NOTES: &str = "//- a.md\n# Oak\nSee [[b]].\n//- sub/b c.md\n# Elm é\n//- b.md\nash";

fn undescribed(schema: &Value) -> Vec<String> {
    let mut names = Vec::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        names.extend(property["description"].as_str().is_none().then(|| name.clone()));
        let inner = [property, &property["items"], &property["additionalProperties"]];
        names.extend(inner.into_iter().flat_map(undescribed));
    }
    names
}

#[test]
fn the_list_is_small_and_describes_every_parameter() {
    let config = r#"schemas = ["default@1.0.0", "org@1.0.0", "memory@1.0.0", "dev@1.0.0"]"#;
    let vault = Vault::new(&format!("//- wikic.toml\n[mems.m]\npath = \".\"\n{config}"));
    let tools = vault.mcp(&[]).tools();
    // A large schema of the user's own must not take it over the limit either.
    let types: String = (0..200)
        .map(|it| {
            format!("  a_type_with_a_long_name_{it}: {{traits: {{named: {}}}}}\n", it % 2 == 0)
        })
        .collect();
    vault.write("own.yaml", format!("name: own\ntypes:\n{types}"));
    vault.write("wikic.toml", vault.read("wikic.toml").replace("\"]", "\", \"own.yaml\"]"));
    let longest = json!(vault.mcp(&[]).tools()).to_string();
    assert!(longest.contains("a_type_with_a_long_name_0") && longest.contains("and more"));
    assert!(longest.len() < 32_000, "the list has {} bytes", longest.len());
    for tool in &tools {
        assert_eq!(undescribed(&tool["inputSchema"]), [""; 0], "in {}", tool["name"]);
        assert_eq!(tool["inputSchema"]["type"], "object");
        assert!(tool["description"].is_string() && tool["outputSchema"].is_null());
        let hints = ["readOnlyHint", "destructiveHint", "idempotentHint"];
        assert!(hints.iter().all(|hint| tool["annotations"][hint].is_boolean()));
    }
}

#[test]
fn a_prefix_renames_every_tool() {
    let vault = Vault::new(NOTES);
    let mut client = vault.mcp(&["--tool-prefix", "wiki_"]);
    assert!(each(&json!(client.tools()), "name").iter().all(|name| name.starts_with("wiki_")));
    assert!(client.greeting["instructions"].as_str().unwrap().contains("`wiki_search`"));
    assert_eq!(client.call("wiki_entity", json!({"id": "a"}))["title"], "Oak");
    let details = client.refused("entity", json!({"id": "a"}), "UNKNOWN_TOOL");
    assert!(details["tools"].as_array().unwrap().contains(&json!("wiki_entity")));
    assert_eq!(vault.run(&["mcp", "--tool-prefix", "a b"]).code, 2);
}

#[test]
fn a_refusal_names_every_fault_in_the_arguments() {
    let vault = Vault::new(NOTES);
    let mut client = vault.mcp(&[]);
    let arguments = json!({
        "query": {"any": ["a", 1], "frase": "x"},
        "limit": -1,
        "offset": "two",
        "profile": "thorogh",
        "filters": {"size": {"over": 1}},
        "txt": "x",
    });
    let faults = client.refused("search", arguments, "INVALID_ARGUMENTS")["faults"].take();
    let places =
        ["query.any[1]", "query.frase", "limit", "offset", "profile", "filters.size.over", "txt"];
    assert_eq!(each(&faults, "argument"), places);
    assert_eq!([&faults[4]["suggestion"], &faults[6]["suggestion"]], ["thorough", "text"]);
    let missing = client.refused("entity", json!({"id": null}), "INVALID_ARGUMENTS");
    assert_eq!(missing["faults"], json!([{"argument": "id", "problem": "is required"}]));
    client.refused("search", json!({"text": "x".repeat(5 << 20)}), "REQUEST_TOO_LARGE");
}

#[test]
fn null_and_whole_floats_are_taken_as_clients_mean_them() {
    let arguments = json!({"text": null, "query": null, "profile": null, "limit": 1.0});
    assert_eq!(Vault::new(NOTES).mcp(&[]).call("search", arguments)["_returned"], 1);
}

#[test]
fn entities_are_resources() {
    let vault = Vault::new(NOTES);
    let mut client = vault.mcp(&[]);
    let templates = client.request("resources/templates/list", json!({}));
    assert_eq!(
        each(&templates["result"]["resourceTemplates"], "uriTemplate"),
        ["wikic://entity/{id}"]
    );
    let listed = client.request("resources/list", json!({}));
    let uri = each(&listed["result"]["resources"], "uri")[2];
    assert_eq!(uri, "wikic://entity/vault--sub%2Fb%20c");
    let read = client.request("resources/read", json!({"uri": uri}));
    assert_eq!(read["result"]["contents"][0]["text"], "# Elm é");
    let missing = client.request("resources/read", json!({"uri": "wikic://entity/vault--nope"}));
    assert_eq!(missing["error"]["data"]["code"], "ENTITY_NOT_FOUND");
}

#[test]
fn resources_come_in_pages() {
    let vault = Vault::new("");
    (0..501).for_each(|number| vault.write(&format!("{number:03}.md"), ""));
    let mut client = vault.mcp(&[]);
    let cursor = client.request("resources/list", json!({}))["result"]["nextCursor"].take();
    let last = client.request("resources/list", json!({"cursor": cursor}))["result"].take();
    assert_eq!(each(&last["resources"], "name"), ["vault--500"]);
    assert!(last["nextCursor"].is_null());
}

#[test]
fn follows_other_programs_edits() {
    let vault = Vault::new(NOTES);
    let mut client = vault.mcp(&[]);
    assert_eq!(client.call("search", json!({"text": "fir ash"}))["_total"], 1);
    vault.write("new/c.md", "fir");
    fs::remove_file(vault.path("b.md")).unwrap();
    client.eventually("search", json!({"text": "fir ash"}), |it| {
        each(&it["hits"], "id") == ["vault--new/c"]
    });
    vault.write("wikic.toml", "[mems.trees]\npath = \".\"");
    client.eventually("search", json!({"text": "fir"}), |it| it["hits"][0]["id"] == "trees--new/c");
}

#[test]
fn starts_on_a_broken_config_says_why_and_recovers() {
    let vault = Vault::new("//- wikic.toml\n\nexclud = []\n//- a.md\noak");
    let mut client = vault.mcp(&[]);
    assert!(!client.tools().is_empty());
    let details = client.refused("search", json!({}), "WORKSPACE_UNAVAILABLE");
    assert_eq!(details["diagnostics"][0]["start"]["line"], 2);
    vault.write("wikic.toml", "");
    client.eventually("search", json!({}), |answer| answer["_total"] == 1);
}

#[test]
fn survives_a_line_that_is_not_json_and_exits_with_its_input() {
    let vault = Vault::new(NOTES);
    let mut client = vault.mcp(&[]);
    client.send("{not json");
    assert_eq!(client.call("entity", json!({"id": "a"}))["id"], "vault--a");
    assert_eq!(client.close(), Some(0));
    assert_eq!(vault.run(&["mcp"]).code, 0);
}

#[test]
fn speaks_the_oldest_revision_and_the_one_without_a_handshake() {
    let vault = Vault::new(NOTES);
    let info = json!({"name": "old", "version": "1"});
    let hello = json!({"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": info});
    let greeting = McpClient::spawn(&mut vault.command(&["mcp"])).request("initialize", hello);
    assert_eq!(greeting["result"]["protocolVersion"], "2025-03-26");

    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": info,
    });
    let call = json!({"name": "entity", "arguments": {"id": "a"}, "_meta": meta});
    let response = McpClient::spawn(&mut vault.command(&["mcp"])).request("tools/call", call);
    assert_eq!(response["result"]["structuredContent"]["title"], "Oak", "{response}");
}

#[test]
fn only_a_search_makes_the_cache_and_git_ignores_it() {
    let vault = Vault::new(NOTES);
    let before = vault.files();
    let mut client = vault.mcp(&[]);
    for (tool, arguments) in
        [("entity", json!({"id": "a"})), ("overview", json!({})), ("check", json!({}))]
    {
        client.call(tool, arguments);
    }
    assert!(!vault.path(".wikic").exists());
    client.call("search", json!({"text": "oak"}));
    assert!(vault.path(".wikic/local/cache").is_dir());
    assert_eq!(vault.user_files(), before);
    vault.git_init();
    assert_eq!(vault.git("ls-files .wikic"), "");
}

#[test]
fn read_only_offers_exactly_the_tools_that_say_they_only_read() {
    let vault = Vault::new(NOTES);
    let before = vault.files();
    let (readers, writers): (Vec<Value>, Vec<Value>) = vault
        .mcp(&[])
        .tools()
        .into_iter()
        .partition(|it| it["annotations"]["readOnlyHint"] == true);
    let mut client = vault.mcp(&["--read-only"]);
    assert_eq!(client.tools(), readers);
    let update = writers.iter().find(|tool| tool["name"] == "update").unwrap();
    assert_eq!(update["annotations"]["destructiveHint"], true);
    for name in each(&json!(writers), "name") {
        client.refused(name, json!({"title": "Fir"}), "READ_ONLY");
    }
    assert_eq!(vault.files(), before);
}
