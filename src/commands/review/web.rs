//! The review pages for the person at this machine, with no set-up.

use std::io::IsTerminal;
use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;

use wikic_engine::access::Caller;
use wikic_engine::approval::DEFAULT_PORT;
use wikic_mcp::HttpOptions;

use crate::commands::Context;
use crate::commands::serve::{self, Server};
use crate::failure::{Failure, Outcome};
use crate::output;

pub(super) fn run(context: &Context, person: Caller, port: Option<u16>) -> Outcome {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    // Links that agents made while no server ran use the default port.
    let listener = port.map_or_else(|| bind(DEFAULT_PORT).or_else(|_| bind(0)), bind);
    let listener = listener.map_err(|error| {
        Failure::new(format!("cannot listen: {error}"), "choose another `--port`")
    })?;
    let server = Server::new(context, listener)?;
    let link = format!("http://{}{}", server.address, server.pages.one_time_link(person)?);
    let options = HttpOptions {
        host_names: Vec::new(),
        calls_per_minute: serve::CALLS_PER_MINUTE,
        read_timeout: Duration::from_secs(serve::READ_SECONDS),
        pages: Default::default(),
    };
    server.run(options, || {
        output::note("this link logs you in once; stop the server with Ctrl-C");
        let _ = output::to_stdout(|out| writeln!(out, "{link}"));
        if std::io::stdout().is_terminal() {
            // If no browser opens, the printed link still works.
            let _ = open::that_detached(&link);
        }
    })
}
