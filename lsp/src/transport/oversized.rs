//! A message that is too large to hold.

use std::io::{self, Read};

use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::Error;
use tower_lsp_server::ls_types::MessageType;
use wikic_engine::oversized::{Tail, leading_member};

use super::output::send;

/// Fits the largest note with its escapes, and a larger one, which then gets a finding.
pub(super) const MAX_MESSAGE_BYTES: u64 = 64 << 20;

/// Tells the editor first, since the body may never end, and then skips `body`. Returns the message
/// to handle in its place, if any.
pub(super) fn refuse(body: &mut impl Read) -> io::Result<Option<Value>> {
    let limit = MAX_MESSAGE_BYTES >> 20;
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
    // Later edits would corrupt a buffer that missed one, so close it and use the file on disk.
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
