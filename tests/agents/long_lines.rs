//! A line past the limit of the stdio transport.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Vault;

#[test]
fn a_line_is_refused_before_it_ends_and_the_server_goes_on() {
    let vault = Vault::new("");
    let mut command = vault.command(&["mcp"]);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let (sender, answers) = mpsc::channel();
    std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|it| sender.send(it)));
    let mut exchange = |sent: &str| -> Value {
        input.write_all(sent.as_bytes()).unwrap();
        let answer = answers.recv_timeout(Duration::from_secs(60)).expect("no answer");
        serde_json::from_str(&answer).unwrap()
    };
    let info = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info});
    exchange(&format!(
        "{}\n",
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    ));

    let call =
        format!(r#""method":"tools/call","params":{{"id":9,"text":"{}"#, "x".repeat(17 << 20));
    let refusal = exchange(&format!(r#"{{"jsonrpc":"2.0","id":"first",{call}"#));
    assert_eq!(refusal["id"], "first");
    assert_eq!(refusal["error"]["data"]["code"], "REQUEST_TOO_LARGE");
    assert!(refusal["error"]["message"].as_str().unwrap().contains("16 MiB"), "{refusal}");

    // The id of this one comes last.
    let refusal = exchange(&format!("\"}}}}\n{{{call}"));
    assert!(refusal["id"].is_null() && refusal["error"].is_object(), "{refusal}");
    assert_eq!(exchange("\"},\"jsonrpc\":\"2.0\",\"id\":3}\n")["id"], 3);

    let pong = exchange("{\"jsonrpc\":\"2.0\",\"id\":4,\"method\":\"ping\"}\n");
    assert_eq!((&pong["id"], &pong["result"]), (&json!(4), &json!({})));
    drop(input);
    assert!(server.wait().unwrap().success());
}
