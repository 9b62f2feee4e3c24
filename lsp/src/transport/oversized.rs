//! A message that is too large to hold.

use std::io::{self, Read};

use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::Error;
use tower_lsp_server::ls_types::MessageType;
use wikic_engine::oversized::{Tail, leading_member};

use super::output::send;

/// Room for the largest note with its escapes, and for a larger one to get its finding.
pub(super) const LONGEST_MESSAGE: u64 = 64 << 20;

/// Skips `body`. The editor hears of it before that, since the body may never end. Returns the
/// message to handle in its place, if any.
pub(super) fn refuse(body: &mut impl Read) -> io::Result<Option<Value>> {
    let limit = LONGEST_MESSAGE >> 20;
    let cause = format!("a message is larger than the limit of {limit} MiB, and was not read");
    let warning = json!({"type": MessageType::WARNING, "message": cause});
    send(&json!({"jsonrpc": "2.0", "method": "window/showMessage", "params": warning}));
    let error = Error { message: cause.into(), ..Error::invalid_request() };
    let answer = |id| send(&json!({"jsonrpc": "2.0", "id": id, "error": error}));

    let (mut start, mut tail) = (Vec::new(), Tail::default());
    body.by_ref().take(4096).read_to_end(&mut start)?;
    let is_answered = leading_member(&start, "id").map(answer).is_some();
    io::copy(body, &mut tail)?;
    if is_answered || tail.member("id").map(answer).is_some() {
        return Ok(None);
    }
    // Later edits would not fit a buffer that has missed one, so the file on disk stands for it.
    let Some(uri) = first_uri(&start).or_else(|| first_uri(tail.bytes())) else { return Ok(None) };
    let params = json!({"textDocument": {"uri": uri}});
    Ok(Some(json!({"jsonrpc": "2.0", "method": "textDocument/didClose", "params": params})))
}

/// Within a string the quotes would be escaped, so this finds only a key.
fn first_uri(json: &[u8]) -> Option<String> {
    let json = String::from_utf8_lossy(json);
    let value = json.split_once("\"uri\"")?.1.trim_start().strip_prefix(':')?;
    serde_json::Deserializer::from_str(value).into_iter().next()?.ok()
}
