//! Sending messages.

use std::io::Write;

/// A failure is ignored: the editor is gone, and the end of standard input ends the server.
pub(super) fn send(message: &impl serde::Serialize) {
    let Ok(body) = serde_json::to_string(message) else { return };
    let mut out = std::io::stdout().lock();
    _ = write!(out, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| out.flush());
}
