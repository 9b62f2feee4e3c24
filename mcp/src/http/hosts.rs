//! The Host and Origin checks, which keep other sites' pages from reaching the server through a
//! visitor's browser.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, Uri, header};
use axum::middleware::Next;
use axum::response::Response;
use wikic_engine::refusal::{Code, Refusal};

use super::responses::refuse;

pub(super) struct Hosts {
    is_loopback: bool,
    /// Without ports.
    names: Vec<String>,
}

pub(super) async fn check(
    State(hosts): State<Arc<Hosts>>,
    request: Request,
    next: Next,
) -> Response {
    match hosts.check(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refuse(refusal),
    }
}

impl Hosts {
    pub(super) fn new(address: IpAddr, names: &[String]) -> Hosts {
        let host = |name: &String| Some(name.parse::<Authority>().ok()?.host().to_owned());
        Hosts { is_loopback: address.is_loopback(), names: names.iter().filter_map(host).collect() }
    }

    fn check(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let host = single_header(headers, header::HOST).filter(|it| !it.contains('@'));
        let Some(host) = host.and_then(|it| it.parse::<Authority>().ok()) else {
            let message = "the request needs one valid Host header";
            return Err(Refusal::new(Code::MalformedRequest, message));
        };
        if !self.is_own(host.host()) {
            let message = "the Host header does not name this server";
            return Err(Refusal::new(Code::HostNotAllowed, message));
        }
        if !headers.contains_key(header::ORIGIN) {
            return Ok(());
        }
        // A proxy may rewrite Host, but not the origin of the pages that it serves.
        let is_own_page = |origin: Uri| {
            matches!(origin.scheme_str(), Some("http" | "https"))
                && origin.authority().is_some_and(|it| *it == host || self.is_named(it.host()))
        };
        if single_header(headers, header::ORIGIN)
            .and_then(|it| it.parse().ok())
            .is_some_and(is_own_page)
        {
            return Ok(());
        }
        Err(Refusal::new(Code::HostNotAllowed, "the request comes from another site's page"))
    }

    /// DNS rebinding needs a name, so an IP address needs no listing.
    fn is_own(&self, host: &str) -> bool {
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) if address.is_loopback() || !self.is_loopback => true,
            _ => host.eq_ignore_ascii_case("localhost") || self.is_named(host),
        }
    }

    fn is_named(&self, host: &str) -> bool {
        self.names.iter().any(|name| name.eq_ignore_ascii_case(host))
    }
}

/// The value of a header that is there exactly once, and is text.
pub(super) fn single_header(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    let mut values = headers.get_all(name).into_iter();
    let (Some(value), None) = (values.next(), values.next()) else { return None };
    value.to_str().ok()
}
