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

use super::oversized::{self, LONGEST_MESSAGE};

const LONGEST_HEADER: u64 = 1 << 16;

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
    std::thread::spawn(move || -> std::io::Result<()> {
        let mut stdin = std::io::stdin().lock();
        let mut pass_on = |bytes: &[u8]| {
            let body = match mended(bytes) {
                Ok(body) => body,
                Err(error) => {
                    tracing::warn!(%error, "ignored a message that is not JSON-RPC");
                    return Ok(());
                }
            };
            let message = format!("Content-Length: {}\r\n\r\n{body}", body.len());
            runtime.block_on(writer.write_all(message.as_bytes()))
        };
        while let Some(length) = next_length(&mut stdin) {
            let mut body = (&mut stdin).take(length);
            if length > LONGEST_MESSAGE {
                oversized::refuse(&mut body, |it| pass_on(it.to_string().as_bytes()))?;
                continue;
            }
            let mut bytes = Vec::new();
            body.read_to_end(&mut bytes)?;
            pass_on(&bytes)?;
        }
        Ok(())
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

/// Reads the headers of the next message. What is too long for a header is skipped.
fn next_length(input: &mut impl BufRead) -> Option<u64> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(LONGEST_HEADER).read_until(b'\n', &mut line).ok()? == 0 {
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
        } else if let Some(length) = length.filter(|_| line.is_empty()) {
            return Some(length);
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
