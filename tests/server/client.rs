//! The real `wikic serve` on a free loopback port, and requests to it byte by byte.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::support::Vault;

pub struct Server {
    pub process: Child,
    pub address: String,
    log: NamedTempFile,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub headers: BTreeMap<String, String>,
    /// Null if it is not JSON.
    pub body: Value,
    #[allow(dead_code, reason = "only the tests of the review pages read it")]
    pub text: String,
}

/// The holder of a token.
pub struct Client<'a> {
    server: &'a Server,
    pub authorization: String,
}

impl Vault {
    pub fn serve(&self, flags: &[&str]) -> Server {
        let log = NamedTempFile::new().unwrap();
        let mut command = self.command(&[&["serve", "--port", "0"], flags].concat());
        command.env("WIKIC_LOG", "trace,salsa=off,tantivy=off,notify=off,ignore=off,globset=off");
        let mut process =
            command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let address = line.trim().trim_start_matches("listening on http://").to_owned();
        let server = Server { process, address, log };
        assert!(server.address.starts_with("127.0.0.1:"), "{}", server.log());
        server
    }

    #[track_caller]
    pub fn token(&self, principal: &str) -> String {
        let run = self.run(&["token", "create", principal]);
        assert_eq!(run.code, 0, "{run:?}");
        run.stdout.strip_suffix('\n').unwrap().into()
    }
}

impl Server {
    pub fn client(&self, token: &str) -> Client<'_> {
        Client { server: self, authorization: format!("Authorization: Bearer {token}") }
    }

    /// `target` is a method and a path. Host and Content-Length are added unless they are given.
    pub fn begin(&self, target: &str, headers: &[&str], body: &[u8]) -> TcpStream {
        let usual = [format!("Host: {}", self.address), format!("Content-Length: {}", body.len())];
        let is_given = |usual: &&String| {
            headers.iter().any(|it| it.split(':').next() == usual.split(':').next())
        };
        let lines = usual
            .iter()
            .filter(|it| !is_given(it))
            .map(String::as_str)
            .chain(headers.iter().copied());
        let lines = Vec::from_iter(lines).join("\r\n");
        let head = format!("{target} HTTP/1.1\r\nConnection: close\r\n{lines}\r\n\r\n");
        let mut stream = self.connect();
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        stream
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        // Only there to turn a hang into a failure.
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream
    }

    pub fn send(&self, target: &str, headers: &[&str], body: &str) -> Response {
        Response::read(self.begin(target, headers, body.as_bytes()))
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Response {
    pub fn read(mut stream: TcpStream) -> Response {
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        let headers = head.lines().filter_map(|line| line.split_once(": "));
        let response = Response {
            status: head.split(' ').nth(1).unwrap().parse().unwrap(),
            headers: headers.map(|(name, value)| (name.into(), value.into())).collect(),
            body: serde_json::from_str(body).unwrap_or_default(),
            text: body.into(),
        };
        assert_eq!(response.headers["x-trace-id"].len(), 32);
        response
    }

    /// As `404 ENTITY_NOT_FOUND`, or `200`.
    pub fn outcome(&self) -> String {
        format!("{} {}", self.status, self.body["code"].as_str().unwrap_or_default()).trim().into()
    }
}

impl Client<'_> {
    pub fn post(&self, tool: &str, arguments: Value) -> Response {
        self.server.send(
            &format!("POST /api/{tool}"),
            &[&self.authorization],
            &arguments.to_string(),
        )
    }

    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        let response = self.post(tool, arguments);
        assert_eq!(response.status, 200, "{}", response.body);
        response.body
    }

    pub fn mcp(&self, method: &str, params: Value) -> Response {
        let accept = "Accept: application/json, text/event-stream";
        let headers = [&self.authorization, accept, "Content-Type: application/json"];
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.server.send("POST /mcp", &headers, &request.to_string())
    }

    /// The ids of all that it may read, sorted.
    pub fn ids(&self) -> Vec<String> {
        let listing = self.call("search", json!({"limit": 50}));
        let ids = crate::support::mcp::each(&listing["hits"], "id");
        let mut ids = Vec::from_iter(ids.into_iter().map(String::from));
        ids.sort();
        ids
    }

    pub fn hash(&self, id: &str) -> Value {
        self.call("entity", json!({"id": id}))["_hash"].take()
    }
}
