//! One client, on standard input and output.

mod input;
mod transport;

use std::io;
use std::sync::Arc;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use transport::StdioTransport;
use wikic_engine::Engine;
use wikic_engine::access::Caller;

use crate::server::Server;
use crate::tool_changes::ToolChanges;

/// Serves until the client closes its end. The handshake does not wait for the workspace to load.
pub fn serve_stdio(engine: Arc<Engine>, caller: Caller) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let changes = ToolChanges::follow(Arc::clone(&engine), caller.clone());

    let server = Server::new(engine, caller).announcing(changes.clone());
    let calls = server.running_calls();
    let served = runtime.block_on(async {
        let outcome = match server.serve(StdioTransport::new(changes)).await {
            Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        };
        // A write that has begun is finished, even though nobody waits for its answer.
        drop(calls.write().await);
        outcome
    });
    // The thread that reads standard input may be blocked for good.
    runtime.shutdown_background();
    served
}
