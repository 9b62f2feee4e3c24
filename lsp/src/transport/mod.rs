//! Standard input and output.

mod input;
mod methods;
mod outbox;
mod oversized;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tower_lsp_server::Server;

pub(crate) use outbox::Outbox;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The editor asked the server to shut down first.
    Orderly,
    Abrupt,
}

/// Serves one editor until it leaves. `directory` is the workspace if the editor names no folder
/// and opens a file below it.
pub fn serve_stdio(directory: PathBuf) -> io::Result<Ending> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let is_shut_down = Arc::new(AtomicBool::new(false));
    runtime.block_on(async {
        let (service, socket) = methods::service(directory, is_shut_down.clone());
        // A message that waited for a free slot could not cancel one that holds a slot.
        let server = Server::new(input::mended_stdin(), tokio::io::stdout(), socket);
        server.concurrency_level(usize::MAX).serve(service).await;
    });
    runtime.shutdown_background();
    Ok(if is_shut_down.load(Ordering::Relaxed) { Ending::Orderly } else { Ending::Abrupt })
}

#[cfg(test)]
pub(crate) fn idle_worker() -> crate::worker::Worker {
    methods::service(PathBuf::new(), Arc::default()).0.inner().worker.clone()
}
