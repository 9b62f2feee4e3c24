//! What the pages' forms do.

use std::sync::Arc;

use axum::extract::{Form, FromRequest, Request, State};
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Redirect, Response};
use wikic_engine::refusal::{Code, Refusal};

use super::logins::{Credential, Visitor};
use super::pages::INBOX;
use super::state::{Pages, Parameters, login_page, refused};
use crate::decisions::invalid;
use crate::{Decision, DecisionOptions, Target};

/// The fields of a form. A name can occur more than once.
pub(super) struct Fields(Vec<(String, String)>);

pub(super) async fn follow_link(
    State(pages): State<Arc<Pages>>,
    headers: HeaderMap,
    query: Parameters,
) -> Response {
    let begin = move |pages: &Pages| match query.get("code") {
        Some(code) if pages.logins.visitor(&pages.engine, &headers, INBOX).is_err() => {
            begin(pages, &headers, pages.logins.accept(code), INBOX)
        }
        code => {
            // Use the code up, although the person is logged in already.
            code.inspect(|code| _ = pages.logins.accept(code));
            Redirect::to(INBOX).into_response()
        }
    };
    pages.run(begin).await
}

pub(super) async fn log_in(
    State(pages): State<Arc<Pages>>,
    headers: HeaderMap,
    fields: Fields,
) -> Response {
    let credential =
        require_own_page(&headers).map(|()| Credential::Token(fields.get("token").trim().into()));
    pages.run(move |pages| begin(pages, &headers, credential, fields.route("back"))).await
}

pub(super) async fn log_out(
    State(pages): State<Arc<Pages>>,
    headers: HeaderMap,
    fields: Fields,
) -> Response {
    let end = move |pages: &Pages| {
        let visitor = pages.logins.visitor(&pages.engine, &headers, INBOX);
        if visitor.and_then(|it| fields.check_sender(&headers, &it)).is_ok() {
            pages.logins.end(&headers);
        }
        Redirect::to(INBOX).into_response()
    };
    pages.run(end).await
}

/// The form can be large, so it is read only after the login is checked.
pub(super) async fn decide(
    State(pages): State<Arc<Pages>>,
    headers: HeaderMap,
    request: Request,
) -> Response {
    let (shared, sent) = (pages.clone(), headers.clone());
    let log_in = move || shared.logins.visitor(&shared.engine, &sent, INBOX);
    let failed = |_| Err(Refusal::new(Code::InternalError, "the login failed unexpectedly"));
    let mut visitor = match tokio::task::spawn_blocking(log_in).await.unwrap_or_else(failed) {
        Ok(visitor) => visitor,
        Err(refusal) => return login_page(INBOX, &refusal),
    };
    let fields = match Fields::from_request(request, &()).await {
        Ok(fields) => fields,
        Err(response) => return response,
    };
    let work = move |pages: &Pages| {
        visitor.route = fields.route("back").into();
        let terms = DecisionOptions { reason: Some(fields.get("reason")), is_dry_run: false };
        let decision = fields.check_sender(&headers, &visitor).and_then(|()| fields.decision());
        match decision.and_then(|it| crate::decide(&pages.engine, &visitor.person, &it, &terms)) {
            Ok(outcome) => {
                let warnings = outcome.receipt.warnings.iter().map(|it| format!("Warning: {it}"));
                let done = format!("Done. {}", outcome.summary);
                pages.logins.set_notices(&headers, [done].into_iter().chain(warnings).collect());
                Redirect::to(&visitor.route).into_response()
            }
            Err(refusal) => refused(Some(&visitor), &refusal, fields.get("text")),
        }
    };
    pages.run(work).await
}

fn begin(
    pages: &Pages,
    headers: &HeaderMap,
    credential: Result<Credential, Refusal>,
    next: &str,
) -> Response {
    match credential.and_then(|it| pages.logins.begin(&pages.engine, it, headers)) {
        Ok(cookie) => ([(header::SET_COOKIE, cookie)], Redirect::to(next)).into_response(),
        Err(refusal) => login_page(next, &refusal),
    }
}

/// Checks `Sec-Fetch-Site`, which also tells another port of this host from ours.
fn require_own_page(headers: &HeaderMap) -> Result<(), Refusal> {
    match headers.get("sec-fetch-site") {
        Some(site) if site != "same-origin" => Err(foreign_form()),
        _ => Ok(()),
    }
}

fn foreign_form() -> Refusal {
    Refusal::new(Code::HostNotAllowed, "this form does not come from a page of your present login")
        .with_remedy("load the page again, and decide there")
}

impl<S: Send + Sync> FromRequest<S> for Fields {
    type Rejection = Response;

    async fn from_request(request: Request, state: &S) -> Result<Fields, Response> {
        let form = Form::from_request(request, state).await.map_err(|rejection| {
            let message = format!("cannot read the form: {}", rejection.body_text());
            refused(None, &invalid(message, "send it from its page"), "")
        })?;
        Ok(Fields(form.0))
    }
}

impl Fields {
    fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    fn get<'a>(&'a self, name: &'a str) -> &'a str {
        self.all(name).next().unwrap_or_default()
    }

    /// The field if it is one of our routes, or else the inbox. This prevents open redirects.
    fn route<'a>(&'a self, name: &'a str) -> &'a str {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-_%".contains(&byte);
        let route = self.get(name);
        if route.starts_with("/review/") && route.bytes().all(is_plain) { route } else { INBOX }
    }

    fn check_sender(&self, headers: &HeaderMap, visitor: &Visitor) -> Result<(), Refusal> {
        require_own_page(headers)?;
        if self.get("form_token") == visitor.form_token { Ok(()) } else { Err(foreign_form()) }
    }

    fn decision(&self) -> Result<Decision, Refusal> {
        let targets = Vec::from_iter(self.all("target").map(Target::from));
        if targets.iter().any(|target| target.hash.is_none()) {
            return Err(invalid("the form names no hash", "send it from its page"));
        }
        let argument =
            ["text", "source_hash", "into", "visibility"].map(|name| self.get(name)).concat();
        Decision::parse(self.get("verdict"), targets, &argument)
    }
}
