use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use wikic_engine::access::is_usable;
use wikic_engine::approval::DEFAULT_PORT;
use wikic_engine::{Engine, EngineOptions};
use wikic_mcp::{HttpOptions, serve_http};
use wikic_review::web::Pages;
use wikic_workspace::announcement::announce;
use wikic_workspace::state::Layout;
use wikic_workspace::tokens::list_tokens;

use super::Context;
use crate::failure::{Failure, Outcome};
use crate::output;
use crate::progress_bar::with_progress_bar;

pub(super) const CALLS_PER_MINUTE: u32 = 6000;
pub(super) const READ_SECONDS: u64 = 30;

/// Serve the workspace to the holders of tokens: MCP at /mcp, JSON at /api/TOOL, and /review
#[derive(clap::Args)]
pub struct Args {
    /// The port to listen on; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PORT)]
    port: u16,

    /// The address to listen on. Beyond loopback, put a TLS proxy in front
    #[arg(long, value_name = "H", default_value = "127.0.0.1")]
    host: String,

    /// A name by which clients reach the server, such as that of a proxy
    #[arg(long, value_name = "NAME", value_parser = host_name)]
    allow_host: Vec<String>,

    /// The calls that one principal may send in a minute; 0 is no limit
    #[arg(long, value_name = "N", default_value_t = CALLS_PER_MINUTE)]
    rate_limit: u32,

    /// The seconds that a client may take to send a request
    #[arg(long, value_name = "SECONDS", default_value_t = READ_SECONDS, value_parser = clap::value_parser!(u64).range(1..=3600))]
    read_timeout: u64,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let (root, config) = (context.root()?, context.config()?);
    let has_tokens =
        list_tokens(&Layout::find(&root))?.iter().any(|token| is_usable(token, &config));
    let host = args.host.trim_matches(['[', ']']);
    let cannot_listen = |error: std::io::Error| {
        let message = format!("cannot listen on {host}, port {}: {error}", args.port);
        Failure::new(message, "choose another `--port` or `--host`")
    };
    let listener = TcpListener::bind((host, args.port)).map_err(cannot_listen)?;
    let server = Server::new(context, listener)?;
    let address = server.address;

    let mut host_names = args.allow_host;
    if host.parse::<std::net::IpAddr>().is_err() {
        host_names.push(host.to_owned());
    }
    let options = HttpOptions {
        host_names,
        calls_per_minute: args.rate_limit,
        read_timeout: Duration::from_secs(args.read_timeout),
        pages: Default::default(),
    };
    let announce = || {
        if !has_tokens {
            tracing::warn!(
                "every call is refused until `wikic token create NAME` has made a token"
            );
        }
        if !address.ip().is_loopback() {
            tracing::warn!("tokens cross the network unencrypted unless a TLS proxy is in front");
        }
        // A server whose output is closed still serves.
        let _ = output::to_stdout(|out| writeln!(out, "listening on http://{address}"));
    };
    server.run(options, announce)
}

/// The tools and the review pages of a workspace that has been read.
pub(super) struct Server {
    pub address: SocketAddr,
    pub pages: Pages,
    engine: Arc<Engine>,
    listener: TcpListener,
}

impl Server {
    pub fn new(context: &Context, listener: TcpListener) -> Result<Server, Failure> {
        let address = listener.local_addr().map_err(cannot_serve)?;
        let options = EngineOptions { watches: true, ..EngineOptions::default() };
        let engine = Arc::new(Engine::new(&context.root()?, options));
        // Never drop the engine: exiting frees it faster.
        std::mem::forget(Arc::clone(&engine));
        with_progress_bar(|progress| engine.load(progress));
        let pages = Pages::new(Arc::clone(&engine), address.port());
        Ok(Server { address, pages, engine, listener })
    }

    pub fn run(self, options: HttpOptions, on_ready: impl FnOnce()) -> Outcome {
        let Server { mut address, pages, engine, listener } = self;
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() {
                Ipv4Addr::LOCALHOST.into()
            } else {
                Ipv6Addr::LOCALHOST.into()
            });
        }
        let _announcement = announce(&engine.layout(), address).inspect_err(|error| {
            tracing::warn!(%error, "agents' links to the review pages will not name this server");
        });
        let options = HttpOptions { pages: pages.into_router(), ..options };
        serve_http(engine, listener, options, on_ready).map_err(cannot_serve)?;
        Ok(ExitCode::SUCCESS)
    }
}

fn cannot_serve(error: std::io::Error) -> Failure {
    Failure::new(format!("cannot serve: {error}"), "choose another `--port`")
}

fn host_name(name: &str) -> Result<String, &'static str> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-._:[]".contains(c);
    if name.is_empty() || !name.chars().all(is_allowed) {
        return Err("give a name such as `wiki.example.org`, with no scheme or pattern");
    }
    Ok(name.into())
}
