//! The settled changes, the newest first.

use maud::{Markup, html};
use wikic_engine::review::ReviewView;

use super::changes::{bulk_bar, damage, row};
use super::filters::{self, HISTORY, Listing, SELECTION};
use super::layout::layout;
use crate::filter::is_decision;
use crate::web::logins::Visitor;
use crate::{Item, Kind};

const KINDS: [Kind; 8] = [
    Kind::Create,
    Kind::Edit,
    Kind::Rename,
    Kind::Delete,
    Kind::Link,
    Kind::Structure,
    Kind::Held,
    Kind::Decision,
];

pub(in crate::web) fn history(
    view: &ReviewView<'_>,
    visitor: &Visitor,
    listing: &Listing,
) -> Markup {
    let (mut all, filter) = (view.history(), &listing.filter);
    let newest = all.changes.first().map(|it| it.id.to_string()).unwrap_or_default();
    all.changes.retain(|change| !change.is_pending());
    let changes = Vec::from_iter(all.changes.iter().filter(|it| filter.matches(view, it)));
    let (shown, pager) = listing.page_of(HISTORY, &changes);

    let can_undo =
        !filter.is_empty() && changes.iter().any(|it| it.is_in_force() && !is_decision(it));
    let terms = [("verdict", "revert"), ("until", &newest), ("from", "history")];
    let undo_all = html! {
        @if can_undo { a.button.danger href=(filters::route(SELECTION, filter, &terms)) { "Undo all that match…" } }
    };
    let body = html! {
        h1 { "History " span.count { (changes.len()) } }
        (damage(&all.damaged))
        @if !all.changes.is_empty() { (filters::form(view, HISTORY, filter, &all.changes, &KINDS)) }
        @if shown.is_empty() {
            p.empty { @if filter.is_empty() { "No change has been settled." } @else { "No settled change matches." } }
        } @else {
            (bulk_bar(visitor, &[("revert", "Revert", "danger")], undo_all))
            div.list { @for change in shown { (row(visitor, &Item::of(view, change), change.is_in_force())) } }
        }
        (pager)
    };
    layout("History", Some(visitor), body)
}
