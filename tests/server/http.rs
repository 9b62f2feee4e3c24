use std::io::{Read, Write};

use serde_json::{Value, json};

use crate::client::Response;
use crate::team;

#[test]
fn both_routes_give_the_same_answer_and_refusals_have_a_status() {
    let vault = team("");
    let server = vault.serve(&[]);
    let ana = server.client(&vault.token("ana"));
    let call = json!({"name": "entity", "arguments": {"id": "kiln"}});
    let answer = ana.call("entity", json!({"id": "kiln"}));
    assert_eq!(ana.mcp("tools/call", call).body["result"]["structuredContent"], answer);

    let stale = json!({"id": "wiki--open/kiln", "expected_hash": "0", "content": "x"});
    let bare = json!({"title": "Bare", "entity_type": "concept", "scope": "wiki"});
    for (tool, arguments, outcome) in [
        ("entity", json!({"id": "../../wikic.toml"}), "404 ENTITY_NOT_FOUND"),
        ("entity", json!({"id": 7}), "400 INVALID_ARGUMENTS"),
        ("entity", json!([]), "400 INVALID_ARGUMENTS"),
        ("update", stale, "409 HASH_MISMATCH"),
        ("create", bare, "422 MISSING_REQUIRED_SECTION"),
        ("confirm", json!({}), "404 UNKNOWN_TOOL"),
    ] {
        assert_eq!(ana.post(tool, arguments).outcome(), outcome);
    }
}

#[test]
fn a_malformed_request_gets_a_code() {
    let vault = team("");
    let server = vault.serve(&[]);
    let ana = server.client(&vault.token("ana"));
    let large = format!(r#"{{"id": "{}"}}"#, "x".repeat(5 << 20));
    for (target, body, outcome) in [
        ("POST /api/overview", "", "200"),
        ("POST /api/entity", "{\"id\": ", "400 INVALID_ARGUMENTS"),
        ("POST /api/entity", &"[".repeat(10_000), "400 INVALID_ARGUMENTS"),
        ("POST /api/%ff", "{}", "404 UNKNOWN_TOOL"),
        ("POST /api/entity", &large, "413 REQUEST_TOO_LARGE"),
        ("POST /mcp", &large, "413 REQUEST_TOO_LARGE"),
        ("POST /mcp", "{}", "406 MALFORMED_REQUEST"),
        ("GET /mcp", "", "405 METHOD_NOT_ALLOWED"),
        ("GET /api/entity", "", "405 METHOD_NOT_ALLOWED"),
        ("GET /wikic.toml", "", "404 UNKNOWN_ROUTE"),
    ] {
        assert_eq!(server.send(target, &[&ana.authorization], body).outcome(), outcome, "{target}");
    }
    assert_eq!(server.send("GET /health", &[], "").body, json!({"status": "ok"}));
}

#[test]
fn other_hosts_and_other_sites_pages_are_refused() {
    let vault = team("");
    let server = vault.serve(&["--allow-host", "wiki.example.org"]);
    let own_page = format!("Origin: http://{}", server.address);
    for (header, outcome) in [
        ("Host: localhost:1", "200"),
        ("Host: [::1]", "200"),
        ("Host: WIKI.example.org", "200"),
        (&own_page, "200"),
        ("Origin: https://wiki.example.org", "200"),
        ("Host: other.example", "403 HOST_NOT_ALLOWED"),
        ("Host: localhost.other.example", "403 HOST_NOT_ALLOWED"),
        ("Host: a b", "400 MALFORMED_REQUEST"),
        ("Origin: https://other.example", "403 HOST_NOT_ALLOWED"),
        ("Origin: http://127.0.0.1:1", "403 HOST_NOT_ALLOWED"),
        ("Origin: null", "403 HOST_NOT_ALLOWED"),
    ] {
        assert_eq!(server.send("GET /health", &[header], "").outcome(), outcome, "{header}");
    }
}

#[test]
fn the_log_has_the_trace_id_and_nothing_secret() {
    let vault = team("");
    let server = vault.serve(&[]);
    let token = vault.token("helper");
    let helper = server.client(&token);
    let trace_id = "4bf92f3577b34da6a3ce929d0e0e4736";
    let parent = format!("traceparent: 00-{trace_id}-00f067aa0ba902b7-01");
    let response =
        server.send("POST /api/entity", &[&helper.authorization, &parent], r#"{"id": "x"}"#);
    assert_eq!(response.headers["x-trace-id"], trace_id);
    let malformed = server.send("GET /health", &[&parent.replace("00f", "")], "");
    assert_ne!(malformed.headers["x-trace-id"], trace_id);

    let leak = json!({"title": "Key", "content": token, "scope": "wiki/open"});
    assert_eq!(helper.post("create", leak.clone()).outcome(), "422 SECRET_DETECTED");
    helper.mcp("tools/call", json!({"name": "create", "arguments": leak}));
    helper.mcp("tools/call", json!({"name": token}));
    helper.mcp(&token, json!({}));
    helper.post(&token, json!({}));
    server.send(&format!("GET /{token}?token={token}"), &[&format!("Host: {token}")], "");

    let log = server.log();
    assert!(!log.contains(&token["wikic_".len()..]), "{log}");
    let lines =
        Vec::from_iter(log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let line = lines.iter().find(|line| line["trace_id"] == trace_id).unwrap();
    let told = ["principal", "tool", "code", "status"].map(|key| line[key].clone());
    assert_eq!(json!(told), json!(["helper", "entity", "ENTITY_NOT_FOUND", 404]));
    assert!(lines.iter().any(|line| line["route"] == "/mcp" && line["code"] == "SECRET_DETECTED"));
}

#[test]
fn each_principal_has_its_own_rate_limit() {
    let vault = team("");
    let server = vault.serve(&["--rate-limit", "1"]);
    let [first, second, ana] = ["bo", "bo", "ana"].map(|name| server.client(&vault.token(name)));
    first.call("schema", json!({}));
    let refused = second.post("schema", json!({}));
    assert_eq!(refused.outcome(), "429 RATE_LIMITED");
    assert!((1..=61).contains(&refused.headers["retry-after"].parse::<u32>().unwrap()));
    let result = second.mcp("tools/call", json!({"name": "schema"})).body["result"].take();
    assert!(result["isError"] == true && result["structuredContent"]["code"] == "RATE_LIMITED");
    assert_eq!(second.mcp("resources/list", json!({})).outcome(), "429 RATE_LIMITED");
    ana.call("schema", json!({}));
}

#[test]
fn a_slow_client_is_cut_off() {
    let vault = team("");
    let server = vault.serve(&["--read-timeout", "1"]);
    let ana = server.client(&vault.token("ana"));
    let mut silent = server.connect();
    silent.write_all(b"POST /api/entity HTT").unwrap();
    let unfinished =
        server.send("POST /api/entity", &[&ana.authorization, "Content-Length: 9"], "{");
    assert_eq!(unfinished.outcome(), "408 REQUEST_TIMEOUT");
    assert!(silent.read_to_end(&mut Vec::new()).is_ok());
}

#[test]
fn reads_go_on_while_a_write_waits() {
    let vault = team("");
    let server = vault.serve(&[]);
    let ana = server.client(&vault.token("ana"));
    let lock = std::fs::File::open(vault.path(".wikic/local/lock")).unwrap();
    lock.lock().unwrap();
    let note = br#"{"title": "Late", "scope": "wiki"}"#;
    let write = server.begin("POST /api/create", &[&ana.authorization], note);
    ana.hash("kiln");
    drop(lock);
    assert_eq!(Response::read(write).outcome(), "200");
}

#[cfg(unix)]
#[test]
fn a_call_under_way_is_answered_before_the_server_ends() {
    let vault = team("");
    let mut server = vault.serve(&[]);
    let authorization = server.client(&vault.token("ana")).authorization;
    let note = r#"{"title": "Last", "scope": "wiki"}"#;
    let length = format!("Content-Length: {}", note.len());
    let mut write =
        server.begin("POST /api/create", &[&authorization, &length, "Expect: 100-continue"], b"");
    write.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();

    let terminate = format!("kill -TERM {}", server.process.id());
    assert!(std::process::Command::new("sh").args(["-c", &terminate]).status().unwrap().success());
    while !server.log().contains("shutting down") && server.process.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    write.write_all(note.as_bytes()).unwrap();
    assert_eq!(Response::read(write).outcome(), "200");
    assert_eq!(server.process.wait().unwrap().code(), Some(0));
    assert!(vault.path("wiki/last.md").exists());
}

#[test]
fn a_port_that_is_taken_is_named() {
    let vault = team("");
    let server = vault.serve(&[]);
    let port = server.address.rsplit(':').next().unwrap();
    let run = vault.run(&["serve", "--port", port]);
    assert!(run.code == 2 && run.stderr.contains(&format!("port {port}")), "{run:?}");
}

#[test]
fn both_routes_read_arguments_as_clients_send_them() {
    let vault = team("");
    let server = vault.serve(&[]);
    let authorization = server.client(&vault.token("ana")).authorization;
    let accept = "Accept: application/json, text/event-stream";
    let headers = [&authorization, accept, "Content-Type: application/json"];
    let arguments = r#"{"text": "kiln \ud83d", "limit": "1", "scope": "", "filters": "{}"}"#;
    let answer = server.send("POST /api/search", &headers, arguments).body;
    assert_eq!(answer["_returned"], 1, "{answer}");
    for arguments in [arguments.to_owned(), json!(arguments).to_string()] {
        let params = format!(r#"{{"name": "search", "arguments": {arguments}}}"#);
        let call =
            format!(r#"{{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {params}}}"#);
        assert_eq!(
            server.send("POST /mcp", &headers, &call).body["result"]["structuredContent"],
            answer
        );
    }
}
