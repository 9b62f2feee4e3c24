//! Taking the decision of a form, and where the person lands afterwards.

use std::sync::Arc;

use axum::extract::{FromRequest, Request, State};
use axum::http::HeaderMap;
use axum::response::{Html, IntoResponse, Redirect, Response};
use percent_encoding::percent_decode_str;
use wikic_engine::approval::change_route;
use wikic_engine::refusal::{Code, Refusal};
use wikic_engine::review::ReviewView;
use wikic_workspace::changes::Change;

use super::fields::{Fields, require_own_page};
use super::logins::{Draft, Notice, Visitor};
use super::pages::{self, INBOX};
use super::state::{Pages, login_page, refused, status_of};
use crate::decisions::targets::hash_of_change;
use crate::{Decision, DecisionOptions, Outcome};

const CHANGE_ROUTE: &str = "/review/changes/";
const ENTITY_ROUTE: &str = "/review/entities/";

/// The form can be large, so all of it is read only after the login is checked.
pub(super) async fn decide(
    State(pages): State<Arc<Pages>>,
    headers: HeaderMap,
    request: Request,
) -> Response {
    let (shared, sent) = (pages.clone(), headers.clone());
    let log_in = move || shared.logins.visitor(&shared.engine, &sent, INBOX);
    let failed = |_| Err(Refusal::new(Code::InternalError, "the login failed unexpectedly"));
    let visitor = match tokio::task::spawn_blocking(log_in).await.unwrap_or_else(failed) {
        Ok(visitor) => visitor,
        Err(mut refusal) => {
            let fields = Fields::of_stranger(request).await;
            if refusal.code == Code::Unauthenticated {
                refusal.message = "your login has ended, so nothing was decided".into();
            }
            if fields.is_none() {
                refusal.message += ". What you typed is too long to be kept here: \
                    go back in your browser, and copy it";
            }
            let fields = fields.unwrap_or_default();
            return login_page(fields.back(), &refusal, fields.draft().as_ref());
        }
    };
    let fields = match Fields::from_request(request, &()).await {
        Ok(fields) => fields,
        Err(response) => return response,
    };
    let work = move |pages: &Pages| {
        let visitor = visitor.at(fields.back().into());
        let terms = DecisionOptions { reason: Some(fields.get("reason")), is_dry_run: false };
        let taken = fields.check_sender(&headers, &visitor).and_then(|()| {
            let decision = fields.decision()?;
            Ok((crate::decide(&pages.engine, &visitor.person, &decision, &terms)?, decision))
        });
        match taken {
            Ok((outcome, decision)) => done(pages, &headers, &visitor, &fields, &decision, outcome),
            Err(refusal) => not_done(pages, &headers, visitor, &fields, &refusal),
        }
    };
    pages.run(work).await
}

fn done(
    pages: &Pages,
    headers: &HeaderMap,
    visitor: &Visitor,
    fields: &Fields,
    decision: &Decision,
    outcome: Outcome,
) -> Response {
    let found = pages.engine.review(&visitor.person, |view| {
        Ok((landing(view, &visitor.route, &outcome), take_back(view, decision, &outcome)))
    });
    let (route, take_back) = found.unwrap_or_else(|_| (INBOX.into(), None));
    // An edit that was typed but not confirmed stays in sight, and comes back with a take-back.
    if let Some(draft) = fields.draft()
        && draft.text.is_some()
        && !matches!(decision, Decision::ConfirmEdited { .. })
    {
        let draft = Draft { route: route.clone(), reason: String::new(), ..draft };
        pages.logins.set_draft(headers, Some(draft));
    }
    let warnings = outcome.receipt.warnings.iter().map(ToString::to_string).collect();
    pages.logins.set_notice(headers, Notice { summary: outcome.summary, warnings, take_back });
    Redirect::to(&route).into_response()
}

/// Gives back whatever the person typed, in the form in which they typed it.
fn not_done(
    pages: &Pages,
    headers: &HeaderMap,
    mut visitor: Visitor,
    fields: &Fields,
    refusal: &Refusal,
) -> Response {
    let respond =
        |page: maud::Markup| (status_of(refusal), Html(page.into_string())).into_response();
    if require_own_page(headers).is_err() {
        return refused(Some(&visitor), refusal, "");
    }
    visitor.draft = fields.draft();
    let is_collision = matches!(
        refusal.code,
        Code::EditsCollide | Code::EntityAlreadyExists | Code::DamagedRecord
    );
    if is_collision && fields.get("verdict") == "undo-many" {
        return respond(pages::collision_in_bulk(
            &visitor,
            refusal,
            &Vec::from_iter(fields.targets()),
        ));
    }
    if let Some(id) = visitor.route.strip_prefix(CHANGE_ROUTE).filter(|_| visitor.draft.is_some()) {
        let render = |view: &ReviewView<'_>| pages::change(view, &visitor, id, Some(refusal));
        if let Ok(page) = pages.engine.review(&visitor.person, render) {
            return respond(page);
        }
    }
    pages.logins.set_draft(headers, visitor.draft.clone());
    let typed = visitor.draft.as_ref().and_then(|it| it.text.as_deref());
    refused(Some(&visitor), refusal, typed.unwrap_or_default())
}

/// The page that the form was on, unless the decision has taken its note away or renamed it.
fn landing(view: &ReviewView<'_>, route: &str, outcome: &Outcome) -> String {
    let path = route.split(['?', '#']).next().unwrap_or(route);
    let has_page = match (path.strip_prefix(ENTITY_ROUTE), path.strip_prefix(CHANGE_ROUTE)) {
        (Some(id), _) => view.find(&percent_decode_str(id).decode_utf8_lossy()).is_ok(),
        (_, Some(id)) => view.shown(id).is_ok(),
        _ => true,
    };
    if has_page {
        return route.into();
    }
    change_route(outcome.receipt.change_id.as_deref().filter(|id| view.shown(id).is_ok()))
}

/// A decision that changed no file has no record to revert, so its changes are reopened instead.
fn take_back(
    view: &ReviewView<'_>,
    decision: &Decision,
    outcome: &Outcome,
) -> Option<(&'static str, Vec<String>)> {
    let (Decision::Reject(changes)
    | Decision::Revert(changes)
    | Decision::UndoInBulk { changes, .. }) = decision
    else {
        return None;
    };
    let target = |change: Change| format!("{}@{}", change.id, hash_of_change(view, &change));
    if let Some(id) = &outcome.receipt.change_id {
        return Some(("revert", vec![target(view.stored(id).ok()?.change)]));
    }
    let records = changes.iter().filter_map(|it| view.stored(&it.name).ok());
    let dropped = records.map(|it| it.change).filter(|it| it.was_held && !it.is_in_force());
    let targets = Vec::from_iter(dropped.map(target));
    if targets.is_empty() { None } else { Some(("reopen", targets)) }
}
