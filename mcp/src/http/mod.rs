//! Many clients over HTTP: MCP at `/mcp`, and the same tools at `POST /api/<tool>`.
//!
//! Each request passes `trace`, then `hosts`. One for a tool then passes `admission`, which is the
//! only way to a `Caller`.

mod admission;
mod connections;
mod hosts;
mod rate_limit;
mod responses;
mod routes;
mod service;
mod trace;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use axum::{Router, middleware};
use hosts::Hosts;
use rate_limit::RateLimiter;
use service::Service;
use wikic_engine::Engine;

/// Calls into the engine that can run at once. More would only wait for the same cores.
const MAX_RUNNING_CALLS: usize = 64;

pub struct HttpOptions {
    /// The names by which clients reach the server, besides its address.
    pub host_names: Vec<String>,
    /// For each principal. Zero is no limit.
    pub calls_per_minute: u32,
    /// How long a client may take over a request's headers, and again over its body.
    pub read_timeout: Duration,
    /// Further routes, which get the Host and Origin checks and a trace id, but no bearer check.
    pub pages: Router,
}

/// Serves until SIGINT or SIGTERM, and then finishes the running calls. `on_ready` runs once the
/// signal handlers are installed.
pub fn serve_http(
    engine: Arc<Engine>,
    listener: TcpListener,
    options: HttpOptions,
    on_ready: impl FnOnce(),
) -> io::Result<()> {
    let HttpOptions { host_names, calls_per_minute, read_timeout, pages } = options;
    let hosts = Arc::new(Hosts::new(listener.local_addr()?.ip(), &host_names));
    let service = Service { engine, limiter: RateLimiter::new(calls_per_minute), read_timeout };
    let router = routes::router(Arc::new(service), pages)
        .layer(middleware::from_fn_with_state(hosts, hosts::check))
        .layer(middleware::from_fn(trace::traced));

    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    // Dropping it waits for the blocking calls, so a write that has begun is finished.
    let runtime = runtime.max_blocking_threads(MAX_RUNNING_CALLS).enable_all().build()?;
    runtime.block_on(connections::serve(listener, router, read_timeout, on_ready))
}
