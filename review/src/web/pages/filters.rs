//! The filter of a list of changes: in its address, and as a form.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use maud::{Markup, html};
use rustc_hash::FxHashSet;
use wikic_compiler::text::excerpt;
use wikic_engine::refusal::Refusal;
use wikic_engine::review::ReviewView;
use wikic_workspace::changes::Change;

use super::address::Address;
use super::layout::pager;
use crate::decisions::invalid;
use crate::filter::{is_decision, scope_of};
use crate::{Filter, Kind};

pub(in crate::web) const HISTORY: &str = "/review/history";
/// The page that shows what a decision on all matches would do.
pub(in crate::web) const SELECTION: &str = "/review/all";
pub(super) const PAGE_SIZE: usize = 50;
const MAX_CHOICES: usize = 200;

/// One page of a filtered list.
pub(in crate::web) struct Listing {
    pub filter: Filter,
    page: usize,
}

impl Listing {
    pub fn of(query: &HashMap<String, String>) -> Result<Listing, Refusal> {
        let given = |key: &str| query.get(key).filter(|it| !it.is_empty()).cloned();
        let kind = given("kind").map(|it| it.parse::<Kind>()).transpose();
        let kind = kind.map_err(|message| invalid(message, "choose one of those"))?;
        let filter = Filter {
            session: given("session"),
            author: given("author"),
            scope: given("scope"),
            kind,
        };
        Ok(Listing { filter, page: given("page").and_then(|it| it.parse().ok()).unwrap_or(1) })
    }

    /// The address of a page with this query, to come back to.
    pub fn route_of(path: &str, query: &HashMap<String, String>) -> String {
        let keys = ["verdict", "session", "author", "scope", "kind", "until", "from", "page"];
        with_query(path, keys.map(|key| (key, query.get(key).map(String::as_str))))
    }

    /// This page of some rows, and the pager. A decision may have emptied it, and then it is the last.
    pub(super) fn page_of<'r, T>(&self, path: &str, rows: &'r [T]) -> (&'r [T], Markup) {
        let page = self.page.clamp(1, rows.len().div_ceil(PAGE_SIZE).max(1));
        let address = route(path, &self.filter, &[]);
        let link = format!("{address}{}page=", if address.contains('?') { '&' } else { '?' });
        let shown = rows.chunks(PAGE_SIZE).nth(page - 1).unwrap_or_default();
        (shown, pager(&link, page, rows.len(), PAGE_SIZE))
    }
}

pub(super) fn route(path: &str, filter: &Filter, more: &[(&str, &str)]) -> String {
    let more = more.iter().map(|(key, value)| (*key, Some(*value)));
    with_query(path, parts(filter).into_iter().chain(more))
}

pub(super) fn session_route(path: &str, session: &str) -> String {
    with_query(path, [("session", Some(session))])
}

/// Such as `session tidy-up · kind delete`.
pub(super) fn in_words(filter: &Filter) -> String {
    let given = parts(filter).into_iter().filter_map(|(key, it)| Some(format!("{key} {}", it?)));
    Vec::from_iter(given).join(" · ")
}

/// Offers the sessions, authors and scopes of `changes`, which has the newest first.
pub(super) fn form(
    view: &ReviewView<'_>,
    path: &str,
    filter: &Filter,
    changes: &[Arc<Change>],
    kinds: &[Kind],
) -> Markup {
    let writes = changes.iter().filter(|it| !is_decision(it));
    let paths = writes.clone().filter_map(|it| it.authored().next()?.paths().next());
    let scopes = BTreeSet::from_iter(paths.map(|path| scope_of(view, path)));
    html! {
        form.filters action=(path) aria-label="Filter" {
            (choice("session", "Session", filter.session.as_deref(), writes.map(|it| &*it.session)))
            (choice("author", "Author", filter.author.as_deref(), changes.iter().map(|it| &*it.by)))
            input type="text" name="scope" list="scopes" value=[&filter.scope] placeholder="Any scope" aria-label="Scope";
            datalist #scopes { @for scope in scopes.iter().take(MAX_CHOICES) { option value=(scope) {} } }
            (choice("kind", "Kind", filter.kind.map(Kind::name), kinds.iter().map(|it| it.name())))
            button { "Filter" }
            @if !filter.is_empty() { a href=(path) { "Clear" } }
        }
    }
}

fn choice<'a>(
    name: &str,
    label: &str,
    chosen: Option<&'a str>,
    values: impl Iterator<Item = &'a str>,
) -> Markup {
    let mut seen = FxHashSet::default();
    let mut values = Vec::from_iter(values.filter(|it| seen.insert(*it)).take(MAX_CHOICES));
    values.extend(chosen.filter(|it| !seen.contains(it)));
    html! {
        select name=(name) aria-label=(label) {
            option value="" { "Any " (name) }
            @for value in values { option value=(value) selected[chosen == Some(value)] { (excerpt(value)) } }
        }
    }
}

fn parts(filter: &Filter) -> [(&'static str, Option<&str>); 4] {
    [
        ("session", filter.session.as_deref()),
        ("author", filter.author.as_deref()),
        ("scope", filter.scope.as_deref()),
        ("kind", filter.kind.map(Kind::name)),
    ]
}

fn with_query<'a>(
    path: &str,
    pairs: impl IntoIterator<Item = (&'a str, Option<&'a str>)>,
) -> String {
    let given = pairs.into_iter().filter_map(|(key, value)| Some((key.into(), value?.into())));
    Address::new(path, given).whole()
}
