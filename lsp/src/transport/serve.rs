//! Hands each message to the library's service, and sends its answer.

use std::path::PathBuf;

use futures_util::{FutureExt, SinkExt, StreamExt};
use tokio::task::JoinSet;
use tower_service::Service;

use super::input::{self, Message};
use super::methods;
use super::output::send;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The editor asked the server to shut down first.
    Orderly,
    Abrupt,
}

/// Serves one editor until it leaves. `directory` is the workspace if the editor names no folder
/// and opens a file below it.
pub fn serve_stdio(directory: PathBuf) -> std::io::Result<Ending> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let ending = runtime.block_on(serve(directory));
    runtime.shutdown_background();
    Ok(ending)
}

async fn serve(directory: PathBuf) -> Ending {
    let (mut service, mut socket) = methods::service(directory);
    let (mut incoming, mut running, mut ending) = (input::start(), JoinSet::new(), Ending::Abrupt);
    loop {
        tokio::select! {
            Some(ours) = socket.next() => send(&ours),
            Some(_) = running.join_next() => {}
            message = incoming.recv() => match message {
                Some(Message::Response(response)) => _ = socket.send(response).await,
                Some(Message::Request(request)) => {
                    let method = request.method().to_owned();
                    // No `poll_ready` is needed: the service is always ready until `exit`.
                    let call = service.call(request);
                    let mut answer = call.map(|it| it.iter().flatten().for_each(send));
                    // The first poll queues the work, so it is done in the order of the messages.
                    if (&mut answer).now_or_never().is_none() {
                        running.spawn(answer);
                    }
                    match &*method {
                        "shutdown" => ending = Ending::Orderly,
                        "exit" => break,
                        _ => {}
                    }
                }
                None => break,
            },
        }
    }
    while running.join_next().await.is_some() {}
    ending
}
