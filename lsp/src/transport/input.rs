//! Reading messages, in such a way that a bad one does not end the server.
//!
//! The library's reader stops at the first message that it cannot decode, and editors do send such
//! messages: half an emoji in a buffer arrives as a lone surrogate, and Vim passes on stray bytes.
//! It also drops a message whose URI has a bare `[` or space, which not every editor encodes.

use std::io::{BufRead, Read};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tower_lsp_server::jsonrpc::{Request, Response};

use super::oversized::{self, MAX_MESSAGE_BYTES};

const MAX_HEADER_BYTES: u64 = 1 << 16;

const NOT_IN_A_URI: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b']')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Message {
    Response(Response),
    /// A request or a notification.
    Request(Request),
}

/// Reads standard input on its own thread. A malformed message is repaired or skipped.
pub(super) fn start() -> UnboundedReceiver<Message> {
    let (sender, receiver) = unbounded_channel();
    std::thread::spawn(move || -> std::io::Result<()> {
        let mut stdin = std::io::stdin().lock();
        while let Some(length) = next_length(&mut stdin) {
            let (mut body, mut bytes) = ((&mut stdin).take(length), Vec::new());
            if length <= MAX_MESSAGE_BYTES {
                body.read_to_end(&mut bytes)?;
            } else if let Some(substitute) = oversized::refuse(&mut body)? {
                bytes = substitute.to_string().into_bytes();
            } else {
                continue;
            }
            match parse(&bytes) {
                Ok(message) => _ = sender.send(message),
                Err(error) => tracing::warn!(%error, "ignored a message that is not JSON-RPC"),
            }
        }
        Ok(())
    });
    receiver
}

fn parse(bytes: &[u8]) -> serde_json::Result<Message> {
    let json = without_lone_surrogates(String::from_utf8_lossy(bytes).into_owned());
    let mut message: Value = serde_json::from_str(&json)?;
    let mut waiting = vec![&mut message];
    while let Some(value) = waiting.pop() {
        match value {
            Value::Array(items) => waiting.extend(items),
            Value::Object(fields) => {
                for (key, value) in fields {
                    match value {
                        Value::String(uri) if key == "uri" || key.ends_with("Uri") => {
                            *uri = utf8_percent_encode(uri, NOT_IN_A_URI).to_string();
                        }
                        _ => waiting.push(value),
                    }
                }
            }
            _ => {}
        }
    }
    serde_json::from_value(message)
}

/// Reads the headers of the next message. What is too long for a header is skipped.
fn next_length(input: &mut impl BufRead) -> Option<u64> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        if !line.ends_with(b"\n") {
            tracing::warn!("ignored a header that is longer than the limit of 64 KiB");
            input.skip_until(b'\n').ok()?;
            continue;
        }
        let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse::<u64>().ok();
        } else if line.is_empty() && length.is_some() {
            return length;
        }
    }
}

/// U+FFFD is as wide as a surrogate in UTF-16, so the editor's columns still hold.
fn without_lone_surrogates(mut json: String) -> String {
    let unit_at = |json: &str, at: usize| {
        u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
    };
    let mut from = 0;
    while let Some(found) =
        json.as_bytes().get(from..).and_then(|rest| rest.iter().position(|it| *it == b'\\'))
    {
        let at = from + found;
        from = at + 2;
        match (unit_at(&json, at), unit_at(&json, at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => from = at + 12,
            (Some(0xD800..=0xDFFF), _) => json.replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    json
}
