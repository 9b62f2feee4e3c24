//! A client of the real `wikic mcp`, over standard input and output.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::Vault;

/// Only there to turn a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct McpClient {
    server: Child,
    input: Option<ChildStdin>,
    messages: Receiver<String>,
    last_id: u64,
    /// What the server answered to `initialize`.
    pub greeting: Value,
}

/// The result of a tool call, in both of its forms.
#[derive(Debug)]
pub struct ToolResult {
    pub structured: Value,
    pub text: String,
    pub is_error: bool,
}

impl Vault {
    /// Starts `wikic mcp` with these flags, as the client `test-agent/1.0`.
    pub fn mcp(&self, flags: &[&str]) -> McpClient {
        McpClient::connect(&mut self.command(&[&["mcp"], flags].concat()))
    }
}

impl McpClient {
    pub fn connect(command: &mut Command) -> McpClient {
        let mut client = McpClient::spawn(command);
        let info = json!({"name": "test-agent", "version": "1.0"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info});
        client.greeting = client.request("initialize", hello)["result"].take();
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string());
        client
    }

    /// Without the handshake.
    pub fn spawn(command: &mut Command) -> McpClient {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|it| sender.send(it)));
        McpClient {
            input: server.stdin.take(),
            server,
            messages,
            last_id: 0,
            greeting: Value::Null,
        }
    }

    pub fn process_id(&self) -> u32 {
        self.server.id()
    }

    pub fn send(&mut self, line: &str) {
        self.send_bytes(line.as_bytes());
    }

    pub fn send_bytes(&mut self, line: &[u8]) {
        self.input.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    /// The whole response, with its `result` or `error`.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let request =
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        self.send(&request.to_string());
        self.wait_for(|message| message["id"] == self.last_id)
    }

    /// The next message that is wanted. Those before it are dropped.
    #[track_caller]
    pub fn wait_for(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let line = self.messages.recv_timeout(PATIENCE).expect("the server did not answer");
            let message: Value = serde_json::from_str(&line).expect("stdout holds only JSON-RPC");
            if is_wanted(&message) {
                return message;
            }
        }
    }

    pub fn tools(&mut self) -> Vec<Value> {
        serde_json::from_value(self.request("tools/list", json!({}))["result"]["tools"].take())
            .unwrap()
    }

    #[track_caller]
    pub fn try_call(&mut self, tool: &str, arguments: Value) -> ToolResult {
        let response = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let result = &response["result"];
        ToolResult {
            structured: result["structuredContent"].clone(),
            text: result["content"][0]["text"]
                .as_str()
                .unwrap_or_else(|| panic!("{response}"))
                .into(),
            is_error: result["isError"] == true,
        }
    }

    /// The structured answer of a call that has to succeed.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let result = self.try_call(tool, arguments);
        assert!(!result.is_error, "{}", result.text);
        result.structured
    }

    /// The `details` of a call that has to be refused with this code, in the form of every refusal.
    #[track_caller]
    pub fn refused(&mut self, tool: &str, arguments: Value, code: &str) -> Value {
        let ToolResult { mut structured, text, is_error } = self.try_call(tool, arguments);
        assert!(is_error && structured["code"] == code, "expected {code}, got {text}");
        assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), structured);
        assert!(["message", "remedy"].iter().all(|key| structured[key].as_str() > Some("")));
        assert!(structured["details"].is_object());
        structured["details"].take()
    }

    /// Repeats a call until the watcher has brought in an edit, and the answer or refusal shows it.
    #[track_caller]
    pub fn eventually(&mut self, tool: &str, arguments: Value, holds: impl Fn(&Value) -> bool) {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let result = self.try_call(tool, arguments.clone());
            if holds(&result.structured) {
                return;
            }
            assert!(Instant::now() < deadline, "still {}", result.text);
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Closes the server's input, and gives its exit code.
    pub fn close(mut self) -> Option<i32> {
        self.input = None;
        self.server.wait().unwrap().code()
    }
}

impl Drop for McpClient {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

/// The value of one key in each object of a list.
#[track_caller]
pub fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    let items = list.as_array().unwrap_or_else(|| panic!("not a list: {list}"));
    items
        .iter()
        .map(|item| item[key].as_str().unwrap_or_else(|| panic!("no `{key}` in {item}")))
        .collect()
}
