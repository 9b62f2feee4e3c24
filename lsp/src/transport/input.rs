//! Keeps one bad message from ending the server.
//!
//! The library stops reading at the first message that it cannot decode, and editors do send such
//! messages: half an emoji in a buffer arrives as a lone surrogate, and Vim passes on stray bytes.
//! It also drops a message whose URI has a bare `[` or space, which not every editor encodes.

use std::io::{BufRead, Read};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Deserialize;
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWriteExt};
use tower_lsp_server::jsonrpc::{Request, Response};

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

/// Standard input, with each message either mended or left out.
pub(super) fn mended_stdin() -> impl AsyncRead + Unpin {
    let (mut writer, reader) = tokio::io::duplex(1 << 16);
    let runtime = tokio::runtime::Handle::current();
    std::thread::spawn(move || {
        let mut stdin = std::io::stdin().lock();
        while let Some(bytes) = next_body(&mut stdin) {
            let Ok(body) = mended(&bytes).inspect_err(
                |error| tracing::warn!(%error, "ignored a message that is not JSON-RPC"),
            ) else {
                continue;
            };
            let message = format!("Content-Length: {}\r\n\r\n{body}", body.len());
            if runtime.block_on(writer.write_all(message.as_bytes())).is_err() {
                return;
            }
        }
    });
    reader
}

fn mended(bytes: &[u8]) -> serde_json::Result<String> {
    let mut message: Value = serde_json::from_str(&without_lone_surrogates(
        String::from_utf8_lossy(bytes).into_owned(),
    ))?;
    Request::deserialize(&message)
        .map(drop)
        .or_else(|_| Response::deserialize(&message).map(drop))?;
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
    Ok(message.to_string())
}

fn next_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line).ok().filter(|count| *count > 0)?;
        let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse::<u64>().ok();
        } else if let Some(length) = length.filter(|_| line.is_empty()) {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body).ok()?;
            return Some(body);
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
