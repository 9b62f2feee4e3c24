//! What a decision on all that a filter matches would do, before the person takes it.

use std::collections::HashMap;

use maud::{Markup, html};
use wikic_compiler::text::{capitalised, counted};
use wikic_engine::approval::change_route;
use wikic_engine::refusal::Refusal;
use wikic_engine::review::ReviewView;
use wikic_workspace::changes::ChangeStatus;

use super::cards::{badge, reason_field};
use super::changes::{joined_targets, list_form};
use super::filters::{self, HISTORY, Listing, SELECTION};
use super::layout::{INBOX, layout};
use crate::decisions::invalid;
use crate::web::logins::Visitor;
use crate::{BulkAction, Item, Selection, Target};

const MAX_LISTED: usize = 500;

pub(in crate::web) fn selection(
    view: &ReviewView<'_>,
    visitor: &Visitor,
    query: &HashMap<String, String>,
) -> Result<Markup, Refusal> {
    let given = |key: &str| query.get(key).map_or("", String::as_str);
    let action = match given("verdict") {
        "confirm" => BulkAction::Confirm,
        "reject" => BulkAction::Reject,
        "revert" => BulkAction::Revert,
        _ => return Err(invalid("the address names no decision", "start from the inbox")),
    };
    let filter = Listing::of(query)?.filter;
    let until = query.get("until").map(|it| Target::from(it.as_str()));
    let selection = Selection::of(view, &filter, action, until.as_ref())?;
    let Selection { items, left_out, arrived_since, .. } = &selection;

    let list = if given("from") == "history" { HISTORY } else { INBOX };
    let origin = filters::route(list, &filter, &[]);
    // A filter of the inbox would have nothing left to show.
    let landing = visitor.at(if list == HISTORY { origin.clone() } else { INBOX.into() });
    let title = format!("{} {}", action.verb(), counted(items.len(), "change"));
    let confirmed = items.iter().filter(|it| it.status == ChangeStatus::Confirmed).count();
    let without_confirmed =
        [("verdict", "reject"), ("until", given("until")), ("from", given("from"))];
    let body = html! {
        h1 { (title) }
        p.byline { (filters::in_words(&filter)) }
        div.card {
            @if items.is_empty() { p { "Nothing here can be decided in bulk." } } @else {
                p { strong { (selection.breakdown()) } ", in " (selection.reach()) "." }
                p.quiet {
                    @if action.is_undo() { "They are undone as one decision, which you can take back. Later edits of these notes are kept." }
                    @else { "They are confirmed as one decision. Held changes are applied." }
                }
            }
            @if confirmed > 0 {
                p { a href=(filters::route(SELECTION, &filter, &without_confirmed)) { "Keep the " (confirmed) " that a person has confirmed" } }
            }
            @for scope in &selection.scopes_outside {
                p.notice.wait { "These changes also have notes in " (scope) ", outside the filter." }
            }
            @if *arrived_since > 0 {
                p.notice.wait { (counted(*arrived_since, "change")) " arrived after the list that you saw, and will be left alone." }
            }
            (list_form(&landing, &joined_targets(items), html! {
                @if !items.is_empty() {
                    @if action.is_undo() { button.destructive name="verdict" value="undo-many" { (title) } }
                    @else { button.primary name="verdict" value="confirm-many" { (title) } }
                    (reason_field(visitor))
                }
                a href=(origin) { "Cancel" }
            }))
        }
        @if !left_out.is_empty() {
            h2 { "Left out " span.count { (left_out.len()) } }
            @for group in left_out.chunk_by(|a, b| a.1 == b.1) {
                (listed(&capitalised(group[0].1.cause()), &Vec::from_iter(group.iter().map(|it| &it.0))))
            }
        }
        @if !items.is_empty() { h2 { "By scope" } }
        @for (scope, items) in selection.by_scope() { (listed(scope, &items)) }
    };
    Ok(layout(&title, Some(visitor), body))
}

fn listed(name: &str, items: &[&Item]) -> Markup {
    html! {
        details.card.fold open[items.len() <= 5] {
            summary { (name) " " span.count { (items.len()) } }
            ul.plain {
                @for item in items.iter().take(MAX_LISTED) {
                    li { (badge(item.status.name())) " " a href=(change_route(Some(&item.change_id))) { (item.summary) } }
                }
                @if items.len() > MAX_LISTED { li.quiet { "and " (items.len() - MAX_LISTED) " more" } }
            }
        }
    }
}
