//! Accepting connections, and graceful shutdown.

use std::io;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

/// How long running requests get to finish at shutdown.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(10);

/// `axum::serve` has no timeout for headers, so a silent client would keep its connection forever.
pub(super) async fn serve(
    listener: std::net::TcpListener,
    router: Router,
    read_timeout: Duration,
    on_ready: impl FnOnce(),
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let mut listener = TcpListener::from_std(listener)?;
    let mut signal = std::pin::pin!(shutdown_signal()?);
    let (shutdown, _) = watch::channel(());
    on_ready();
    loop {
        tokio::select! {
            (stream, _) = Listener::accept(&mut listener) => {
                tokio::spawn(serve_connection(stream, router.clone(), read_timeout, shutdown.subscribe()));
            }
            () = &mut signal => break,
        }
    }
    drop(listener);
    tracing::info!("shutting down");
    shutdown.send_replace(());
    if tokio::time::timeout(SHUTDOWN_TIMEOUT, shutdown.closed()).await.is_err() {
        tracing::warn!(
            connections = shutdown.receiver_count(),
            "closing connections that are still busy"
        );
    }
    Ok(())
}

async fn serve_connection(
    stream: TcpStream,
    router: Router,
    read_timeout: Duration,
    mut shutdown: watch::Receiver<()>,
) {
    // Without it the end of an answer can wait 40 ms for an acknowledgement.
    let _ = stream.set_nodelay(true);
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(read_timeout)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router));
    let mut connection = std::pin::pin!(connection);
    let outcome = tokio::select! {
        outcome = connection.as_mut() => outcome,
        _ = shutdown.changed() => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    if let Err(error) = outcome {
        tracing::debug!(%error, "a connection ended");
    }
}

#[cfg(unix)]
fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
