//! The routes by which a person reads: lists, search, bases, pictures, and a wrong address.

use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequestParts, Path, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use maud::Markup;
use wikic_compiler::MAX_FILE_BYTES;
use wikic_compiler::render::{STYLESHEET, media_type};
use wikic_engine::approval::entity_route;
use wikic_engine::refusal::{Code, Refusal};
use wikic_engine::review::ReviewView;
use wikic_workspace::disk::{cause, read_bytes};

use super::logins::Visitor;
use super::pages::{self, Address, NOTES, SEARCH};
use super::state::{Pages, Parameters, login_page, not_found};

/// For a file that is opened by itself: an SVG may be styled, but runs and fetches nothing.
const FILE_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src 'self'; sandbox";

/// What the end of an address names. If that is not text, it is a wrong address like any other.
pub(super) struct Named(pub String);

impl FromRequestParts<Arc<Pages>> for Named {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, pages: &Arc<Pages>) -> Result<Named, Response> {
        if let Ok(Path(name)) = Path::<String>::from_request_parts(parts, pages).await {
            return Ok(Named(name));
        }
        Err(wrong_address(State(pages.clone()), parts.headers.clone()).await)
    }
}

pub(super) fn routes() -> Router<Arc<Pages>> {
    let styles = || [STYLESHEET, include_str!("reading.css")].concat();
    Router::new()
        .route(NOTES, get(notes))
        .route(SEARCH, get(search))
        .route("/review/entities/{id}", get(entity))
        .route("/review/bases/{*path}", get(base))
        .route("/review/files/{*path}", get(file))
        .route(
            "/review/reading.css",
            get(async move || ([(header::CONTENT_TYPE, "text/css; charset=utf-8")], styles())),
        )
        .route("/review/{*rest}", get(wrong_address))
        .fallback(wrong_address)
}

async fn notes(
    State(pages): State<Arc<Pages>>,
    headers: HeaderMap,
    uri: Uri,
    query: Parameters,
) -> Response {
    let address = Address::new(uri.path(), query.0);
    show(pages, headers, address, |view, visitor, here| Ok(pages::notes(view, visitor, here))).await
}

async fn search(
    State(pages): State<Arc<Pages>>,
    headers: HeaderMap,
    uri: Uri,
    query: Parameters,
) -> Response {
    let address = Address::new(uri.path(), query.0);
    show(pages, headers, address, pages::search).await
}

async fn entity(
    State(pages): State<Arc<Pages>>,
    headers: HeaderMap,
    Named(id): Named,
    query: Parameters,
) -> Response {
    let address = Address::new(&entity_route(&id), query.0);
    show(pages, headers, address, move |view, visitor, here| {
        pages::entity(view, visitor, &id, here)
    })
    .await
}

async fn base(
    State(pages): State<Arc<Pages>>,
    headers: HeaderMap,
    Named(path): Named,
    uri: Uri,
    query: Parameters,
) -> Response {
    let address = Address::new(uri.path(), query.0);
    show(pages, headers, address, move |view, visitor, here| {
        pages::base(view, visitor, &path, here)
    })
    .await
}

/// A page that is made from its address, and that a login leads back to.
async fn show(
    pages: Arc<Pages>,
    headers: HeaderMap,
    address: Address,
    render: impl FnOnce(&ReviewView<'_>, &Visitor, &Address) -> Result<Markup, Refusal> + Send + 'static,
) -> Response {
    pages.show(headers, address.whole(), move |view, visitor| render(view, visitor, &address)).await
}

async fn file(
    State(pages): State<Arc<Pages>>,
    headers: HeaderMap,
    Named(path): Named,
    uri: Uri,
) -> Response {
    let send = move |pages: &Pages| {
        let visitor = match pages.logins.visitor(&pages.engine, &headers, uri.path()) {
            Ok(visitor) => visitor,
            Err(refusal) => return login_page(uri.path(), &refusal, None),
        };
        match pages.engine.review(&visitor.person, |view| read_media(view, &path)) {
            Ok((kind, bytes)) => {
                let headers =
                    [(header::CONTENT_TYPE, kind), (header::CONTENT_SECURITY_POLICY, FILE_POLICY)];
                (headers, bytes).into_response()
            }
            Err(refusal) => not_found(Some(&visitor), &refusal),
        }
    };
    pages.run(send).await
}

/// Only pictures, recordings and PDFs: any other file may hold settings or secrets.
fn read_media(view: &ReviewView<'_>, path: &str) -> Result<(&'static str, Vec<u8>), Refusal> {
    let place = view.place_of(path).filter(|place| !place.is_symlink());
    let (Some(kind), Some(place)) = (media_type(path), place) else {
        return Err(pages::nothing_here());
    };
    let cannot_show =
        |why: &str| Refusal::new(Code::UnknownRoute, format!("this file cannot be shown: {why}"));
    let bytes = read_bytes(&place).map_err(|error| cannot_show(&cause(&error)))?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(cannot_show("it is larger than the limit of 16 MiB"));
    }
    Ok((kind, bytes))
}

async fn wrong_address(State(pages): State<Arc<Pages>>, headers: HeaderMap) -> Response {
    let show = move |pages: &Pages| {
        let visitor = pages.logins.visitor(&pages.engine, &headers, "").ok();
        not_found(visitor.as_ref(), &pages::nothing_here())
    };
    pages.run(show).await
}
