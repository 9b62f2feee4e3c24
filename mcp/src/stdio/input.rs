//! Standard input, without the lines that are too long to hold or are no text.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use rmcp::model::RequestId;
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use wikic_engine::oversized::{Tail, leading_member};
use wikic_tools::MAX_REQUEST_BYTES;

use crate::repair::repair;

/// Leaves room for the escapes in a call that is itself within its limit.
pub(super) const MAX_LINE_BYTES: usize = 4 * MAX_REQUEST_BYTES;
/// How long to wait for an id at the end of the line, where some clients put it.
const ID_TIMEOUT: Duration = Duration::from_millis(750);

/// A line that is answered with an error, by the id of its request.
pub(super) enum Refused {
    TooLong(Option<RequestId>),
    NotUtf8(RequestId),
}

/// Returns the lines that can be parsed, and those that are refused.
pub(super) fn read_stdin() -> (DuplexStream, UnboundedReceiver<Refused>) {
    let (mut writer, lines) = tokio::io::duplex(1 << 16);
    let (refusals, refused) = unbounded_channel();
    let runtime = tokio::runtime::Handle::current();
    std::thread::spawn(move || -> io::Result<()> {
        let mut stdin = BufReader::with_capacity(1 << 16, io::stdin().lock());
        loop {
            let mut line = Vec::new();
            match (&mut stdin).take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line)? {
                0 => return Ok(()),
                MAX_LINE_BYTES if !line.ends_with(b"\n") => refuse(&mut stdin, &line, &refusals)?,
                _ => {
                    repair(&mut line);
                    match id_if_not_utf8(&line) {
                        Some(id) => _ = refusals.send(Refused::NotUtf8(id)),
                        None => runtime.block_on(writer.write_all(&line))?,
                    }
                }
            }
        }
    });
    (lines, refused)
}

/// The library would pass over such a request, and its client would wait for ever.
fn id_if_not_utf8(line: &[u8]) -> Option<RequestId> {
    let Cow::Owned(mended) = String::from_utf8_lossy(line) else { return None };
    let message: serde_json::Value = serde_json::from_str(&mended).ok()?;
    serde_json::from_value(message.get("id")?.clone()).ok()
}

/// Refuses the line that begins with `start` without waiting for its end, and skips to that.
fn refuse(
    input: &mut impl BufRead,
    start: &[u8],
    refusals: &UnboundedSender<Refused>,
) -> io::Result<()> {
    let request_id = |member| serde_json::from_value::<RequestId>(member).ok();
    if let Some(id) = leading_member(start, "id").and_then(request_id) {
        _ = refusals.send(Refused::TooLong(Some(id)));
        return input.skip_until(b'\n').map(drop);
    }
    std::thread::scope(|scope| {
        let (skipping, skipped) = std::sync::mpsc::channel::<()>();
        let timer = scope.spawn(move || {
            skipped.recv_timeout(ID_TIMEOUT) == Err(RecvTimeoutError::Timeout)
                && refusals.send(Refused::TooLong(None)).is_ok()
        });
        let tail = skip_line(input, start)?;
        drop(skipping);
        let is_refused = timer.join().unwrap_or_default();
        // A client cannot match a refusal without an id to its request, and would wait for ever.
        let id = tail.member("id").and_then(request_id);
        if id.is_some() || !is_refused {
            _ = refusals.send(Refused::TooLong(id));
        }
        Ok(())
    })
}

fn skip_line(input: &mut impl BufRead, start: &[u8]) -> io::Result<Tail> {
    let (mut tail, mut piece) = (Tail::default(), Vec::new());
    tail.push(start);
    while !piece.ends_with(b"\n") {
        piece.clear();
        if input.by_ref().take(1 << 16).read_until(b'\n', &mut piece)? == 0 {
            break;
        }
        tail.push(&piece);
    }
    Ok(tail)
}
