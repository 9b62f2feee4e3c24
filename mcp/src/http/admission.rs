//! Authenticating a request, and reading its body.

use std::pin::Pin;
use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use axum::response::Response;
use wikic_engine::access::Caller;
use wikic_engine::refusal::{Code, Refusal};
use wikic_tools::MAX_REQUEST_BYTES;

use super::hosts::single_header;
use super::responses::refuse;
use super::service::Service;
use crate::log_fields::LogFields;

/// A client that is still sending sees no response, so up to this much is read and discarded.
const MAX_DRAINED_BYTES: usize = 8 * MAX_REQUEST_BYTES;

/// A request with a valid token, read in full. No body is read before the token is checked.
pub(super) struct Authenticated {
    pub caller: Caller,
    /// An error if the principal is over the rate limit. Each route reports that in its own way.
    pub rate_check: Result<(), Refusal>,
    /// Without the token.
    pub parts: Parts,
    pub body: Vec<u8>,
    pub log_fields: Arc<LogFields>,
}

impl FromRequest<Arc<Service>> for Authenticated {
    type Rejection = Response;

    async fn from_request(
        request: Request,
        service: &Arc<Service>,
    ) -> Result<Authenticated, Response> {
        admit(request, service).await.map_err(refuse)
    }
}

async fn admit(request: Request, service: &Arc<Service>) -> Result<Authenticated, Refusal> {
    let (mut parts, body) = request.into_parts();
    let token = bearer_token(&parts.headers)?.to_owned();
    parts.headers.remove(header::AUTHORIZATION);
    let caller = service.run(move |engine| engine.authenticate(&token)).await?;
    let log_fields = parts.extensions.remove::<Arc<LogFields>>().unwrap_or_default();
    let _ = log_fields.principal.set(caller.principal().into());

    let rate_check = service.limiter.admit(caller.principal());
    let body = tokio::time::timeout(service.read_timeout, read(body)).await.map_err(|_| {
        let seconds = service.read_timeout.as_secs();
        Refusal::new(Code::RequestTimeout, format!("the body did not arrive within {seconds} s"))
    })??;
    Ok(Authenticated { caller, rate_check, parts, body, log_fields })
}

fn bearer_token(headers: &HeaderMap) -> Result<&str, Refusal> {
    let refusal = |message| Refusal::new(Code::Unauthenticated, message);
    if !headers.contains_key(header::AUTHORIZATION) {
        return Err(refusal("the request has no Authorization header"));
    }
    match single_header(headers, header::AUTHORIZATION).and_then(|it| it.split_once(' ')) {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(token.trim()),
        _ => Err(refusal("the Authorization header is not `Bearer <token>`")),
    }
}

async fn read(mut body: Body) -> Result<Vec<u8>, Refusal> {
    let (mut kept, mut size) = (Vec::new(), 0);
    while size <= MAX_DRAINED_BYTES
        && let Some(frame) = std::future::poll_fn(|cx| Pin::new(&mut body).poll_frame(cx)).await
    {
        let frame =
            frame.map_err(|_| Refusal::new(Code::MalformedRequest, "the body is cut off"))?;
        let data = frame.into_data().unwrap_or_default();
        size += data.len();
        if size <= MAX_REQUEST_BYTES {
            kept.extend_from_slice(&data);
        }
    }
    if size > MAX_REQUEST_BYTES {
        let refusal = Refusal::new(Code::RequestTooLarge, "the body is larger than 4 MiB");
        return Err(refusal.with_detail("limit", MAX_REQUEST_BYTES));
    }
    Ok(kept)
}
