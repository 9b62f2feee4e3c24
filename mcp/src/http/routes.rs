//! The routes and their handlers.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::Request;
use axum::http::header::{ACCEPT, ALLOW, CONTENT_LENGTH};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use axum::{Json, Router};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};
use wikic_engine::Engine;
use wikic_engine::refusal::{Code, Refusal};

use super::admission::Authenticated;
use super::responses::refuse;
use super::service::Service;
use crate::repair::repair;
use crate::server::Server;

pub(super) fn router(service: Arc<Service>, pages: Router) -> Router {
    let for_browsers = pages.clone();
    let unknown = move |request: Request<Body>| unknown(for_browsers.clone(), request);
    let wrong_method = async || {
        refuse(Refusal::new(Code::MethodNotAllowed, "this path does not take that method"))
    };
    Router::new()
        .route("/health", get(health))
        .route("/mcp", any(mcp))
        .route("/api/{tool}", post(api))
        .with_state(service)
        .merge(pages)
        .fallback(unknown)
        .method_not_allowed_fallback(wrong_method)
}

/// A person who mistypes an address gets a page, and a program gets JSON.
async fn unknown(mut pages: Router, request: Request<Body>) -> Response {
    let accepted = request.headers().get(ACCEPT).and_then(|it| it.to_str().ok());
    if accepted.is_some_and(|it| it.starts_with("text/html")) {
        return tower_service::Service::call(&mut pages, request).await.into_response();
    }
    refuse(Refusal::new(Code::UnknownRoute, "nothing is served at this path"))
}

/// It needs no token, so it says no more than whether calls would be served.
async fn health(State(service): State<Arc<Service>>) -> Response {
    match service.run(|engine| Ok(engine.is_configured())).await {
        Ok(true) => Json(json!({"status": "ok"})).into_response(),
        _ => refuse(Refusal::new(Code::WorkspaceUnavailable, "wikic.toml is faulty")),
    }
}

async fn api(State(service): State<Arc<Service>>, request: Authenticated) -> Response {
    let Authenticated { caller, rate_check, parts, body, log_fields } = request;
    let name = parts.uri.path().trim_start_matches("/api/").to_owned();
    log_fields.tool.get_or_init(|| wikic_tools::known_name(&name).unwrap_or("unknown"));
    let call = move |engine: &Engine| {
        rate_check?;
        let reply = wikic_tools::call(
            engine.for_tools(&caller),
            &name,
            wikic_tools::parse_arguments(&body)?,
        )?;
        Ok(Json(reply.structured).into_response())
    };
    service.run(call).await.unwrap_or_else(refuse)
}

/// No MCP session is kept: the token alone says who calls, and a restart costs a client nothing.
async fn mcp(State(service): State<Arc<Service>>, request: Authenticated) -> Response {
    let Authenticated { caller, rate_check, mut parts, mut body, log_fields } = request;
    repair(&mut body);
    parts.headers.remove(CONTENT_LENGTH);
    // Refuse a tool call inside MCP: the model sees that, but its client hides an HTTP error.
    let is_tool_call =
        || serde_json::from_slice::<Value>(&body).is_ok_and(|it| it["method"] == "tools/call");
    if let Err(refusal) = &rate_check
        && !is_tool_call()
    {
        return refuse(refusal.clone());
    }
    let engine = Arc::clone(&service.engine);
    let server = move || {
        Ok(Server::new(Arc::clone(&engine), caller.clone())
            .over_http(rate_check.clone(), Arc::clone(&log_fields)))
    };
    // Host and Origin have been checked, as for every route.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    let transport =
        StreamableHttpService::new(server, Arc::new(NeverSessionManager::default()), config);
    let response = transport.handle(Request::from_parts(parts, Body::from(body))).await;
    // The library answers these in plain text, so replace them with refusals that have a code.
    match response.status().as_u16() {
        405 => {
            let refusal = Refusal::new(Code::MethodNotAllowed, "this path takes only POST");
            ([(ALLOW, "POST")], refuse(refusal)).into_response()
        }
        406 | 415 => {
            let message = "MCP needs `Content-Type: application/json` and \
                `Accept: application/json, text/event-stream`";
            (response.status(), refuse(Refusal::new(Code::MalformedRequest, message)))
                .into_response()
        }
        400 if response.headers().get("content-type").is_none_or(|it| it != "application/json") => {
            let message =
                "the body is no JSON-RPC message, or an MCP header has a value that is not known";
            refuse(Refusal::new(Code::MalformedRequest, message))
        }
        _ => response.into_response(),
    }
}
