//! A message that is too large to hold. Small ones take its place, and their handlers refuse it.

use std::io::{self, Read};

use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::Error;
use wikic_engine::oversized::{Tail, leading_member};

/// Room for the largest note with its escapes, and for a larger one to get its finding.
pub(super) const LONGEST_MESSAGE: u64 = 64 << 20;
pub(super) const REFUSED_REQUEST: &str = "wikic/refusedRequest";
pub(super) const REFUSED_MESSAGE: &str = "wikic/refusedMessage";

pub(super) fn cause() -> String {
    format!("a message is larger than the limit of {} MiB, and was not read", LONGEST_MESSAGE >> 20)
}

pub(super) fn error() -> Error {
    Error { message: cause().into(), ..Error::invalid_request() }
}

/// Skips `body`. The editor hears of it before that, since the body may never end.
pub(super) fn refuse(
    body: &mut impl Read,
    mut send: impl FnMut(Value) -> io::Result<()>,
) -> io::Result<()> {
    let request = |id| json!({"jsonrpc": "2.0", "id": id, "method": REFUSED_REQUEST});
    send(json!({"jsonrpc": "2.0", "method": REFUSED_MESSAGE}))?;
    let mut start = Vec::new();
    body.by_ref().take(4096).read_to_end(&mut start)?;
    if let Some(id) = leading_member(&start, "id") {
        send(request(id))?;
        return io::copy(body, &mut io::sink()).map(drop);
    }
    let mut tail = Tail::default();
    io::copy(body, &mut tail)?;
    if let Some(id) = tail.member("id") {
        return send(request(id));
    }
    // Later edits would not fit a buffer that has missed one, so the file on disk stands for it.
    let Some(uri) = first_uri(&start).or_else(|| first_uri(tail.bytes())) else { return Ok(()) };
    let params = json!({"textDocument": {"uri": uri}});
    send(json!({"jsonrpc": "2.0", "method": "textDocument/didClose", "params": params}))
}

/// Within a string the quotes would be escaped, so this finds only a key.
fn first_uri(json: &[u8]) -> Option<String> {
    let json = String::from_utf8_lossy(json);
    let value = json.split_once("\"uri\"")?.1.trim_start().strip_prefix(':')?;
    serde_json::Deserializer::from_str(value).into_iter().next()?.ok()
}
