//! The review pages: rendered on the server, with nothing loaded from elsewhere.
//!
//! The server that mounts them checks Host and Origin. Here a request needs a person's login, and a
//! form the token of that login.

mod forms;
mod logins;
mod pages;

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Path, Query, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::map_response;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use logins::{Logins, Visitor};
use maud::Markup;
use wikic_engine::Engine;
use wikic_engine::access::Caller;
use wikic_engine::approval::{change_route, entity_route};
use wikic_engine::refusal::{Code, Refusal};
use wikic_engine::review::ReviewView;

const INBOX: &str = "/review";
const LOGIN: &str = "/review/login";
/// A note at its limit, percent-encoded.
const LARGEST_FORM: usize = 3 * wikic_compiler::MAX_FILE_BYTES + 4096;
const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; img-src data:; \
    form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

pub struct Pages {
    engine: Arc<Engine>,
    logins: Logins,
}

type Parameters = Query<HashMap<String, String>>;

impl Pages {
    /// `port` keeps the cookie apart from those of other servers on the same host.
    pub fn new(engine: Arc<Engine>, port: u16) -> Pages {
        Pages { engine, logins: Logins::new(port) }
    }

    /// The path of a link that logs this person in once.
    pub fn one_time_link(&self, person: Caller) -> Result<String, Refusal> {
        self.engine.review(&person, |_| Ok(()))?;
        Ok(format!("{LOGIN}?code={}", self.logins.invite(person)?))
    }

    pub fn into_router(self) -> Router {
        let asset = |kind: &'static str, text: &'static str| {
            get(async move || ([(header::CONTENT_TYPE, kind)], text))
        };
        Router::new()
            .route("/", get(async || Redirect::to(INBOX)))
            .route(INBOX, get(inbox))
            .route("/review/changes/{id}", get(change))
            .route("/review/history", get(history))
            .route("/review/tree", get(tree))
            .route("/review/entities", get(find_entity))
            .route("/review/entities/{id}", get(entity))
            .route("/review/decide", post(forms::decide).layer(DefaultBodyLimit::max(LARGEST_FORM)))
            .route(LOGIN, get(forms::follow_link).post(forms::log_in))
            .route("/review/logout", post(forms::log_out))
            .route("/review/style.css", asset("text/css; charset=utf-8", include_str!("style.css")))
            .route(
                "/review/keys.js",
                asset("text/javascript; charset=utf-8", include_str!("keys.js")),
            )
            .layer(map_response(with_policies))
            .with_state(Arc::new(self))
    }

    /// The engine blocks, so it runs off the threads that speak HTTP.
    async fn run(
        self: Arc<Self>,
        work: impl FnOnce(&Pages) -> Response + Send + 'static,
    ) -> Response {
        let failed = |_| {
            refused(None, &Refusal::new(Code::InternalError, "the page failed unexpectedly"), None)
        };
        tokio::task::spawn_blocking(move || work(&self)).await.unwrap_or_else(failed)
    }

    /// Renders a page for a person, or else asks for a login that leads back to `route`.
    async fn show(
        self: Arc<Self>,
        headers: HeaderMap,
        route: String,
        render: impl FnOnce(&ReviewView<'_>, &Visitor) -> Result<Markup, Refusal> + Send + 'static,
    ) -> Response {
        self.run(move |pages| {
            let visitor = match pages.logins.visitor(&pages.engine, &headers, &route) {
                Ok(visitor) => visitor,
                Err(refusal) => return login_page(&route, &refusal),
            };
            match pages.engine.review(&visitor.person, |view| render(view, &visitor)) {
                Ok(page) => Html(page.into_string()).into_response(),
                Err(refusal) => refused(Some(&visitor), &refusal, None),
            }
        })
        .await
    }
}

async fn inbox(State(pages): State<Arc<Pages>>, headers: HeaderMap, query: Parameters) -> Response {
    let page = page_number(&query);
    pages
        .show(headers, INBOX.into(), move |view, visitor| Ok(pages::inbox(view, visitor, page)))
        .await
}

async fn change(
    State(pages): State<Arc<Pages>>,
    headers: HeaderMap,
    Path(id): Path<String>,
) -> Response {
    let route = change_route(Some(&id));
    pages.show(headers, route, move |view, visitor| pages::change(view, visitor, &id)).await
}

async fn history(
    State(pages): State<Arc<Pages>>,
    headers: HeaderMap,
    query: Parameters,
) -> Response {
    let page = page_number(&query);
    pages
        .show(headers, "/review/history".into(), move |view, visitor| {
            Ok(pages::history(view, visitor, page))
        })
        .await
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

async fn entity(
    State(pages): State<Arc<Pages>>,
    headers: HeaderMap,
    Path(id): Path<String>,
) -> Response {
    let route = entity_route(&id);
    pages.show(headers, route, move |view, visitor| pages::entity(view, visitor, &id)).await
}

fn page_number(query: &Parameters) -> usize {
    query.get("page").and_then(|it| it.parse().ok()).unwrap_or(1).clamp(1, 1 << 20)
}

fn login_page(next: &str, refusal: &Refusal) -> Response {
    (status_of(refusal), Html(pages::login(next, refusal).into_string())).into_response()
}

/// `typed` is a text that the person would otherwise lose.
fn refused(visitor: Option<&Visitor>, refusal: &Refusal, typed: Option<&str>) -> Response {
    (status_of(refusal), Html(pages::refusal(visitor, refusal, typed).into_string()))
        .into_response()
}

fn status_of(refusal: &Refusal) -> StatusCode {
    StatusCode::from_u16(refusal.code.http_status()).unwrap_or(StatusCode::BAD_REQUEST)
}

async fn with_policies(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    // With `no-referrer` a browser would send our own forms with the origin `null`.
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    response
}
