//! A trace id for every response, and one log line with the same id.
//!
//! The line holds nothing that a client wrote, apart from a well-formed trace id: a path, a header
//! or an argument could hold a token.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request};
use axum::http::{HeaderMap, HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::Response;
use wikic_engine::refusal::Code;

use crate::log_fields::LogFields;

pub(super) async fn traced(mut request: Request, next: Next) -> Response {
    const METHODS: [Method; 5] =
        [Method::GET, Method::POST, Method::HEAD, Method::DELETE, Method::OPTIONS];
    let started = Instant::now();
    let trace_id = given_trace_id(request.headers()).unwrap_or_else(new_trace_id);
    let method = METHODS.into_iter().find(|method| method == request.method());
    let route = request.extensions().get::<MatchedPath>().cloned();
    let log_fields = Arc::new(LogFields::default());
    request.extensions_mut().insert(Arc::clone(&log_fields));

    let mut response = next.run(request).await;
    let code = response.extensions().get::<Code>().or(log_fields.code.get());
    tracing::info!(
        trace_id,
        method = method.as_ref().map(Method::as_str),
        route = route.as_ref().map(MatchedPath::as_str),
        status = response.status().as_u16(),
        principal = log_fields.principal.get(),
        tool = log_fields.tool.get(),
        code = code.map(|code| code.name()),
        duration_ms = started.elapsed().as_micros() as f64 / 1000.0,
        "request"
    );
    let headers = response.headers_mut();
    headers.extend(HeaderValue::from_str(&trace_id).map(|id| (TRACE_ID, id)));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

const TRACE_ID: header::HeaderName = header::HeaderName::from_static("x-trace-id");

/// W3C Trace Context says to ignore a malformed `traceparent`.
fn given_trace_id(headers: &HeaderMap) -> Option<String> {
    let mut parts = headers.get("traceparent")?.to_str().ok()?.split('-');
    let mut next = |digits: usize| {
        let is_hex = |it: &&str| it.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        parts.next().filter(|it| it.len() == digits).filter(is_hex)
    };
    let (version, trace_id, _parent, _flags) = (next(2)?, next(32)?, next(16)?, next(2)?);
    let is_valid = version != "ff" && trace_id.bytes().any(|digit| digit != b'0');
    if is_valid { Some(trace_id.into()) } else { None }
}

fn new_trace_id() -> String {
    let random = RandomState::new();
    format!("{:016x}{:016x}", random.hash_one(0), random.hash_one(1))
}
