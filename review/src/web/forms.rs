//! Logging in and out.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Redirect, Response};
use wikic_engine::refusal::{Code, Refusal};

use super::fields::{Fields, require_own_page};
use super::logins::{Credential, Draft};
use super::pages::INBOX;
use super::state::{Pages, Parameters, login_page};

pub(super) async fn follow_link(
    State(pages): State<Arc<Pages>>,
    headers: HeaderMap,
    query: Parameters,
) -> Response {
    let begin = move |pages: &Pages| match query.get("code") {
        Some(code) if pages.logins.visitor(&pages.engine, &headers, INBOX).is_err() => {
            begin(pages, &headers, pages.logins.accept(code), INBOX, None)
        }
        code => {
            // Use the code up, although the person is logged in already.
            code.inspect(|code| _ = pages.logins.accept(code));
            Redirect::to(INBOX).into_response()
        }
    };
    pages.run(begin).await
}

/// The form also carries what the person had typed when their login ended.
pub(super) async fn log_in(
    State(pages): State<Arc<Pages>>,
    headers: HeaderMap,
    fields: Fields,
) -> Response {
    let work = move |pages: &Pages| {
        let (next, token) = (fields.back(), fields.get("token").trim());
        if let Err(refusal) = require_own_page(&headers) {
            return login_page(next, &refusal, None);
        }
        let draft = fields.draft();
        if !token.is_empty() || draft.is_none() {
            return begin(pages, &headers, Ok(Credential::Token(token.into())), next, draft);
        }
        // They may have logged in by a link, in another tab.
        if pages.logins.visitor(&pages.engine, &headers, INBOX).is_err() {
            let refusal = Refusal::new(Code::Unauthenticated, "you are not logged in yet");
            return login_page(next, &refusal, draft.as_ref());
        }
        pages.logins.set_draft(&headers, draft);
        Redirect::to(next).into_response()
    };
    pages.run(work).await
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

fn begin(
    pages: &Pages,
    headers: &HeaderMap,
    credential: Result<Credential, Refusal>,
    next: &str,
    draft: Option<Draft>,
) -> Response {
    match credential.and_then(|it| pages.logins.begin(&pages.engine, it, headers, draft.clone())) {
        Ok(cookie) => ([(header::SET_COOKIE, cookie)], Redirect::to(next)).into_response(),
        Err(refusal) => login_page(next, &refusal, draft.as_ref()),
    }
}
