//! The library's line transport, with our own answer to a line that it cannot take.

use std::io;

use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer};
use tokio::io::{DuplexStream, Stdout};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::JoinHandle;
use wikic_engine::refusal::{Code, Refusal};
use wikic_tools::MAX_REQUEST_BYTES;

use super::input::{MAX_LINE_BYTES, Refused, read_stdin};
use crate::tool_changes::ToolChanges;

pub(super) struct StdioTransport {
    lines: AsyncRwTransport<RoleServer, DuplexStream, Stdout>,
    refused: UnboundedReceiver<Refused>,
    /// A task of its own, since `receive` can be dropped at any `await`.
    refusing: Option<JoinHandle<io::Result<()>>>,
    tool_changes: ToolChanges,
}

impl StdioTransport {
    pub(super) fn new(tool_changes: ToolChanges) -> StdioTransport {
        let (input, refused) = read_stdin();
        let lines = AsyncRwTransport::new(input, tokio::io::stdout());
        StdioTransport {
            lines: lines.with_max_line_length(MAX_LINE_BYTES),
            refused,
            refusing: None,
            tool_changes,
        }
    }
}

impl Transport<RoleServer> for StdioTransport {
    type Error = io::Error;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.lines.send(message)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        loop {
            if let Some(refusing) = &mut self.refusing {
                _ = refusing.await;
                self.refusing = None;
            }
            let refused = tokio::select! {
                biased;
                Some(refused) = self.refused.recv() => refused,
                message = self.lines.receive() => match message {
                    Some(message) => return Some(message),
                    None => {
                        self.tool_changes.close();
                        self.refused.try_recv().ok()?
                    }
                },
            };
            let (error, id) = match refused {
                Refused::TooLong(id) => (too_long(), id),
                Refused::NotUtf8(id) => {
                    (ErrorData::parse_error("the request is not UTF-8 text", None), Some(id))
                }
            };
            let refusal = TxJsonRpcMessage::<RoleServer>::error(error, id);
            self.refusing = Some(tokio::spawn(self.lines.send(refusal)));
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.lines.close().await
    }
}

fn too_long() -> ErrorData {
    let message = format!(
        "the request is longer than the limit of {} MiB for a line; a call may have {} MiB",
        MAX_LINE_BYTES >> 20,
        MAX_REQUEST_BYTES >> 20,
    );
    let refusal =
        Refusal::new(Code::RequestTooLarge, &message).with_detail("limit", MAX_REQUEST_BYTES);
    ErrorData::invalid_request(message, Some(serde_json::json!(refusal)))
}
