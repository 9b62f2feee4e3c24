//! The review pages: rendered on the server, with nothing loaded from elsewhere.
//!
//! The server that mounts them checks Host and Origin. Here a request needs a person's login, and a
//! form the token of that login.

mod deciding;
mod fields;
mod forms;
mod lists;
mod logins;
mod pages;
mod reading;
mod state;

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, HeaderValue, header};
use axum::middleware::map_response;
use axum::response::{Redirect, Response};
use axum::routing::get;
use logins::Visitor;
use pages::{HISTORY, INBOX, LOGIN, SELECTION};
use reading::Named;
pub use state::Pages;
use state::Parameters;
use wikic_engine::approval::{change_route, entity_route};
use wikic_engine::review::ReviewView;

/// A note at its limit, percent-encoded.
const MAX_FORM_BYTES: usize = 3 * wikic_compiler::MAX_FILE_BYTES + 4096;
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; \
    form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

impl Pages {
    pub fn into_router(self) -> Router {
        let asset = |kind: &'static str, text: &'static str| {
            get(async move || ([(header::CONTENT_TYPE, kind)], text))
        };
        // A refused form leaves its address in the address bar.
        let to_inbox = async || Redirect::to(INBOX);
        Router::new()
            .route("/", get(to_inbox))
            .route(INBOX, get(lists::inbox))
            .route("/review/", get(to_inbox))
            .route("/review/changes/{id}", get(change))
            .route(HISTORY, get(lists::history))
            .route(SELECTION, get(lists::selection))
            .route("/review/tree", get(tree))
            .route("/review/entities", get(find_entity))
            .merge(reading::routes())
            .route(
                "/review/decide",
                get(to_inbox).post(deciding::decide).layer(DefaultBodyLimit::max(MAX_FORM_BYTES)),
            )
            .route(LOGIN, get(forms::follow_link).post(forms::log_in))
            .route("/review/logout", get(to_inbox).post(forms::log_out))
            .route("/review/style.css", asset("text/css; charset=utf-8", include_str!("style.css")))
            .route(
                "/review/keys.js",
                asset("text/javascript; charset=utf-8", include_str!("keys.js")),
            )
            .layer(map_response(with_policies))
            .with_state(Arc::new(self))
    }
}

async fn change(State(pages): State<Arc<Pages>>, headers: HeaderMap, Named(id): Named) -> Response {
    let route = change_route(Some(&id));
    pages.show(headers, route, move |view, visitor| pages::change(view, visitor, &id, None)).await
}

async fn tree(State(pages): State<Arc<Pages>>, headers: HeaderMap, query: Parameters) -> Response {
    let (page, under) = (page_number(&query), query.get("under").cloned());
    let render = move |view: &ReviewView<'_>, visitor: &Visitor| {
        pages::tree(view, visitor, under.as_deref(), page)
    };
    pages.show(headers, "/review/tree".into(), render).await
}

async fn find_entity(query: Parameters) -> Redirect {
    match query.get("name").map(|name| name.trim()).filter(|name| !name.is_empty()) {
        Some(name) => Redirect::to(&entity_route(name)),
        None => Redirect::to(INBOX),
    }
}

fn page_number(query: &Parameters) -> usize {
    query.get("page").and_then(|it| it.parse().ok()).unwrap_or(1).clamp(1, 1 << 20)
}

async fn with_policies(mut response: Response) -> Response {
    let headers = response.headers_mut();
    // A file of the workspace has a stricter policy of its own.
    headers
        .entry(header::CONTENT_SECURITY_POLICY)
        .or_insert(HeaderValue::from_static(CONTENT_SECURITY_POLICY));
    // With `no-referrer` a browser would send our own forms with the origin `null`.
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    response
}
