//! A refusal as an HTTP response.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use wikic_engine::refusal::{Code, Refusal};

pub(super) fn refuse(refusal: Refusal) -> Response {
    let status =
        StatusCode::from_u16(refusal.code.http_status()).unwrap_or(StatusCode::BAD_REQUEST);
    let mut response = (status, Json(&refusal)).into_response();
    if refusal.code == Code::Unauthenticated {
        let challenge = HeaderValue::from_static("Bearer realm=\"wikic\"");
        response.headers_mut().insert(header::WWW_AUTHENTICATE, challenge);
    }
    if let Some(wait) = refusal.retry_after_ms() {
        response.headers_mut().insert(header::RETRY_AFTER, wait.div_ceil(1000).into());
    }
    response.extensions_mut().insert(refusal.code);
    response
}
