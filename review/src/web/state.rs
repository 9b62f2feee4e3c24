//! What all requests share, and how a page or a refusal becomes a response.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::Query;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use maud::Markup;
use wikic_engine::Engine;
use wikic_engine::access::Caller;
use wikic_engine::refusal::{Code, Refusal};
use wikic_engine::review::ReviewView;

use super::logins::{Draft, Logins, Visitor};
use super::pages::{self, INBOX, LOGIN};

pub struct Pages {
    pub(super) engine: Arc<Engine>,
    pub(super) logins: Logins,
}

pub(super) type Parameters = Query<HashMap<String, String>>;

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

    /// The engine blocks, so it runs off the threads that speak HTTP.
    pub(super) async fn run(
        self: Arc<Self>,
        work: impl FnOnce(&Pages) -> Response + Send + 'static,
    ) -> Response {
        let failed = |_| {
            refused(None, &Refusal::new(Code::InternalError, "the page failed unexpectedly"), "")
        };
        tokio::task::spawn_blocking(move || work(&self)).await.unwrap_or_else(failed)
    }

    /// Renders a page for a person, or else asks for a login that leads back to `route`.
    pub(super) async fn show(
        self: Arc<Self>,
        headers: HeaderMap,
        route: String,
        render: impl FnOnce(&ReviewView<'_>, &Visitor) -> Result<Markup, Refusal> + Send + 'static,
    ) -> Response {
        self.run(move |pages| {
            let visitor = match pages.logins.visitor(&pages.engine, &headers, &route) {
                Ok(visitor) => visitor,
                Err(refusal) => return login_page(&route, &refusal, None),
            };
            match pages.engine.review(&visitor.person, |view| render(view, &visitor)) {
                Ok(page) => Html(page.into_string()).into_response(),
                Err(refusal) if status_of(&refusal) == StatusCode::NOT_FOUND => {
                    not_found(Some(&visitor), &refusal)
                }
                // A page that cannot be shown is no place to go back to.
                Err(refusal) => refused(Some(&visitor.at(INBOX.into())), &refusal, ""),
            }
        })
        .await
    }
}

pub(super) fn login_page(next: &str, refusal: &Refusal, draft: Option<&Draft>) -> Response {
    (status_of(refusal), Html(pages::login(next, refusal, draft).into_string())).into_response()
}

/// `typed` is the form's text, if any. It is shown so that the person does not lose it.
pub(super) fn refused(visitor: Option<&Visitor>, refusal: &Refusal, typed: &str) -> Response {
    (status_of(refusal), Html(pages::refusal(visitor, refusal, typed).into_string()))
        .into_response()
}

pub(super) fn not_found(visitor: Option<&Visitor>, refusal: &Refusal) -> Response {
    (status_of(refusal), Html(pages::not_found(visitor, refusal).into_string())).into_response()
}

pub(super) fn status_of(refusal: &Refusal) -> StatusCode {
    StatusCode::from_u16(refusal.code.http_status()).unwrap_or(StatusCode::BAD_REQUEST)
}
