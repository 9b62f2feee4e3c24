//! The addresses of the lists of changes, whose queries hold a filter.

use std::sync::Arc;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;

use super::pages::{self, HISTORY, INBOX, Listing, SELECTION};
use super::state::{Pages, Parameters};

pub(super) async fn inbox(
    State(pages): State<Arc<Pages>>,
    headers: HeaderMap,
    query: Parameters,
) -> Response {
    let route = Listing::route_of(INBOX, &query);
    pages
        .show(headers, route, move |view, visitor| {
            Ok(pages::inbox(view, visitor, &Listing::of(&query)?))
        })
        .await
}

pub(super) async fn history(
    State(pages): State<Arc<Pages>>,
    headers: HeaderMap,
    query: Parameters,
) -> Response {
    let route = Listing::route_of(HISTORY, &query);
    pages
        .show(headers, route, move |view, visitor| {
            Ok(pages::history(view, visitor, &Listing::of(&query)?))
        })
        .await
}

pub(super) async fn selection(
    State(pages): State<Arc<Pages>>,
    headers: HeaderMap,
    query: Parameters,
) -> Response {
    let route = Listing::route_of(SELECTION, &query);
    pages.show(headers, route, move |view, visitor| pages::selection(view, visitor, &query)).await
}
