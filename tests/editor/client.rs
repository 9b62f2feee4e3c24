//! A small editor: it keeps the published findings, and applies edits to the files.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};
use wikic_compiler::text::{ColumnUnit, LineIndex, Position, Span, TextEdit, apply_edits};

use crate::support::Vault;

pub struct Editor {
    pub vault: Vault,
    pub capabilities: Value,
    /// The latest findings by URI, and every other notification.
    pub published: BTreeMap<String, Value>,
    pub notifications: Vec<Value>,
    /// The server's requests. Each is answered, and none is carried out.
    pub requests: Vec<Value>,
    server: Child,
    messages: Receiver<Value>,
    last_id: u64,
}

impl Editor {
    pub fn new(fixture: &str) -> Editor {
        Editor::with(Vault::new(fixture), json!({}))
    }

    /// `overrides` replaces top-level keys of the `initialize` request.
    pub fn with(vault: Vault, overrides: Value) -> Editor {
        let mut server =
            vault.command(&["lsp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, messages) = channel();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|it| sender.send(it).ok())
        });
        let mut params = json!({
            "workspaceFolders": [{"uri": uri_of(&vault.root), "name": "vault"}],
            "initializationOptions": {"extension": true},
            "capabilities": {
                "window": {"workDoneProgress": true},
                "workspace": {"applyEdit": true, "workspaceEdit": {"documentChanges": true, "resourceOperations": ["create", "rename"]}},
                "textDocument": {"hover": {"contentFormat": ["markdown"]}, "documentSymbol": {"hierarchicalDocumentSymbolSupport": true}},
            },
        });
        params.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
        let (published, notifications, requests) = Default::default();
        let mut editor = Editor {
            vault,
            capabilities: Value::Null,
            published,
            notifications,
            requests,
            server,
            messages,
            last_id: 0,
        };
        editor.capabilities = editor.request("initialize", params)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, path: &str) -> String {
        uri_of(&self.vault.path(path))
    }

    pub fn path(&self, uri: &Value) -> String {
        uri.as_str()
            .unwrap()
            .replacen(&format!("{}/", uri_of(&self.vault.root)), "", 1)
            .replace("%20", " ")
    }

    pub fn send_bytes(&mut self, body: &[u8]) {
        let header = format!("Content-Length: {}\r\n\r\n", body.len());
        self.server.stdin.as_mut().unwrap().write_all(&[header.as_bytes(), body].concat()).unwrap();
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        message.as_object_mut().unwrap().retain(|key, value| key != "params" || !value.is_null());
        self.send_bytes(message.to_string().as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    pub fn start_request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    pub fn response(&mut self, id: u64) -> Value {
        std::iter::repeat_with(|| self.receive())
            .find(|it| it["id"] == id && it["method"].is_null())
            .unwrap()
    }

    pub fn try_request(&mut self, method: &str, params: Value) -> Value {
        let id = self.start_request(method, params);
        self.response(id)
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.try_request(method, params);
        assert!(response["error"].is_null(), "{method}: {response}");
        response["result"].take()
    }

    /// The parameters of any request about a position.
    pub fn at(&self, path: &str, line: u32, character: u32) -> Value {
        let position = json!({"line": line, "character": character});
        json!({
            "textDocument": {"uri": self.uri(path)},
            "position": position,
            "range": {"start": position, "end": position},
            "context": {"includeDeclaration": false, "diagnostics": [], "triggerKind": 1},
        })
    }

    #[track_caller]
    pub fn ask(&mut self, feature: &str, path: &str, line: u32, character: u32) -> Value {
        self.request(&format!("textDocument/{feature}"), self.at(path, line, character))
    }

    pub fn open(&mut self, path: &str) {
        self.open_with(path, &self.vault.read(path));
    }

    pub fn open_with(&mut self, path: &str, text: &str) {
        let document =
            json!({"uri": self.uri(path), "languageId": "markdown", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn close(&mut self, path: &str) {
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(path)}}));
    }

    pub fn replace(&mut self, path: &str, from: (u32, u32), to: (u32, u32), text: &str) {
        let [start, end] =
            [from, to].map(|(line, character)| json!({"line": line, "character": character}));
        let change = json!({"range": {"start": start, "end": end}, "text": text});
        let document = json!({"uri": self.uri(path), "version": 2});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [change]}),
        );
    }

    pub fn set_text(&mut self, path: &str, text: &str) {
        self.replace(path, (0, 0), (u32::from(u16::MAX), 0), text);
    }

    /// Waits for the server's next edit, and applies it to the buffer, which holds `text`.
    #[track_caller]
    pub fn take_merge(&mut self, path: &str, text: &str) -> String {
        let is_edit = |it: &Value| it["method"] == "workspace/applyEdit";
        self.wait_until(|editor| editor.requests.iter().any(is_edit));
        let request = std::mem::take(&mut self.requests).into_iter().rfind(is_edit).unwrap();
        let merged = edited(text, &request["params"]["edit"]["documentChanges"][0]["edits"]);
        self.set_text(path, &merged);
        merged
    }

    /// A warning is sent before the response that it is about.
    #[track_caller]
    pub fn expect_warning(&mut self, words: &str) {
        self.wait_until(|it| json!(it.notifications).to_string().contains("showMessage"));
        let heard = json!(std::mem::take(&mut self.notifications)).to_string();
        assert!(heard.contains(words), "{heard}");
    }

    /// At a column of the first line. Gives the whole response.
    pub fn rename(&mut self, path: &str, character: u32, name: &str) -> Value {
        let mut params = self.at(path, 0, character);
        params["newName"] = name.into();
        self.try_request("textDocument/rename", params)
    }

    pub fn will_rename(&mut self, from: &str, to: &str) -> Value {
        let files = json!([{"oldUri": self.uri(from), "newUri": self.uri(to)}]);
        self.request("workspace/willRenameFiles", json!({"files": files}))
    }

    /// Each as `path:line:column rule`, counted from 1, as `Vault::findings` has them.
    pub fn findings(&self) -> Vec<String> {
        let by_file = self
            .published
            .iter()
            .flat_map(|(uri, found)| found.as_array().unwrap().iter().map(move |it| (uri, it)));
        let described = by_file.map(|(uri, it)| {
            let Position { line, column } = position(&it["range"]["start"]);
            format!(
                "{}:{}:{} {}",
                self.path(&json!(uri)),
                line + 1,
                column + 1,
                it["code"].as_str().unwrap()
            )
        });
        described.collect()
    }

    #[track_caller]
    pub fn expect_findings(&mut self, expected: &[impl AsRef<str>]) {
        self.wait_until(|editor| editor.findings().iter().eq(expected.iter().map(AsRef::as_ref)));
    }

    /// The status that follows the latest changes, once every finding is out.
    pub fn next_status(&mut self) -> Value {
        std::iter::repeat_with(|| self.receive()).find(|it| it["method"] == "wikic/status").unwrap()
            ["params"]
            .take()
    }

    #[track_caller]
    pub fn wait_until(&mut self, holds: impl Fn(&Editor) -> bool) {
        while !holds(self) {
            self.receive();
        }
    }

    /// Carries out a `WorkspaceEdit` on the disk.
    pub fn apply(&self, edit: &Value) {
        for change in edit["documentChanges"].as_array().unwrap() {
            let file = |uri: &Value| self.vault.path(&self.path(uri));
            match change["kind"].as_str() {
                Some("create") => self.vault.write(&self.path(&change["uri"]), ""),
                Some(_) => {
                    std::fs::rename(file(&change["oldUri"]), file(&change["newUri"])).unwrap()
                }
                None => {
                    let path = self.path(&change["textDocument"]["uri"]);
                    self.vault.write(&path, edited(&self.vault.read(&path), &change["edits"]));
                }
            }
        }
    }

    pub fn exit(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }

    #[track_caller]
    fn receive(&mut self) -> Value {
        let Ok(message) = self.messages.recv_timeout(Duration::from_secs(30)) else {
            panic!("the server sends nothing more; the findings are {:?}", self.findings());
        };
        match message["method"].as_str() {
            Some(_) if !message["id"].is_null() => {
                self.requests.push(message.clone());
                self.send(json!({"id": message["id"], "result": null}))
            }
            Some("textDocument/publishDiagnostics") => {
                let params = &message["params"];
                self.published
                    .insert(params["uri"].as_str().unwrap().into(), params["diagnostics"].clone());
            }
            Some(_) => self.notifications.push(message.clone()),
            None => {}
        }
        message
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

pub fn uri_of(path: &Path) -> String {
    let path = path.to_string_lossy().replace('\\', "/").replace(' ', "%20").replace(':', "%3A");
    format!("file:///{}", path.trim_start_matches('/'))
}

/// One key of each item of a list.
pub fn each<'a>(list: &'a Value, pointer: &str) -> Vec<&'a Value> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item.pointer(pointer).unwrap_or(&Value::Null))
        .collect()
}

fn position(position: &Value) -> Position {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    Position { line, column }
}

/// Like an editor, it does not count a byte order mark.
fn edited(saved: &str, edits: &Value) -> String {
    let text = saved.trim_start_matches('\u{feff}');
    let offset = |at: &Value| LineIndex::new(text).offset(position(at), ColumnUnit::Utf16);
    let edits = Vec::from_iter(edits.as_array().unwrap().iter().map(|it| {
        TextEdit::replace(
            Span::new(offset(&it["range"]["start"]), offset(&it["range"]["end"])),
            it["newText"].as_str().unwrap(),
        )
    }));
    saved[..saved.len() - text.len()].to_owned() + &apply_edits(text, &edits).unwrap()
}

fn read_message(output: &mut BufReader<impl Read>) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        output.read_line(&mut header).ok().filter(|count| *count > 0)?;
    }
    let mut body = vec![0; header.trim().strip_prefix("Content-Length: ")?.parse().ok()?];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
