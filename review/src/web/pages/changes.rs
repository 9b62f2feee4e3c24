//! The inbox, one change, and the history.

use maud::{Markup, html};
use wikic_compiler::text::printable_line;
use wikic_engine::approval::change_route;
use wikic_engine::refusal::Refusal;
use wikic_engine::review::ReviewView;
use wikic_workspace::changes::Damage;

use super::cards::{self, Limits};
use super::layout::{decision_form, layout, pager, sender_fields};
use crate::web::logins::Visitor;
use crate::{Detail, Group, Item, PrivateSource, editable_text};

const PAGE_SIZE: usize = 50;
const LIST_LIMITS: Limits = Limits { files: 3, lines: 24, width: 1000 };
const PAGE_LIMITS: Limits = Limits { files: 2000, lines: usize::MAX, width: usize::MAX };

pub(in crate::web) fn inbox(view: &ReviewView<'_>, visitor: &Visitor, page: usize) -> Markup {
    let (items, damaged) = crate::inbox(view);
    let shown = items.chunks(PAGE_SIZE).nth(page - 1).unwrap_or_default();
    let body = html! {
        h1 { "Inbox " span.count { (items.len()) } }
        (damage(&damaged))
        @if items.is_empty() { p.empty { "Nothing waits for you." } }
        @if !shown.is_empty() {
            (bulk_bar(visitor, &[("confirm", "Confirm", "primary"), ("reject", "Reject", "danger"), ("defer", "Defer", "")]))
        }
        @for group in shown.chunk_by(|a, b| a.group == b.group) {
            section.group {
                h2 { (group[0].group.heading()) " " span.count { (items.iter().filter(|it| it.group == group[0].group).count()) } }
                p.quiet { (explanation(group[0].group)) }
                @for batch in group.chunk_by(|a, b| a.scope == b.scope && a.session == b.session) {
                    section.batch {
                        h3 {
                            label { input.all type="checkbox" hidden; (batch[0].scope) " " span.quiet { "session " (batch[0].session) } }
                        }
                        @for item in batch { (card(view, visitor, item)) }
                    }
                }
            }
        }
        (pager("/review?page=", page, items.len(), PAGE_SIZE))
        @if !shown.is_empty() {
            p.quiet.keys { kbd { "j" } " " kbd { "k" } " move · " kbd { "x" } " selects · " kbd { "Tab" } " reaches the buttons" }
        }
    };
    layout("Inbox", Some(visitor), body)
}

pub(in crate::web) fn change(
    view: &ReviewView<'_>,
    visitor: &Visitor,
    id: &str,
) -> Result<Markup, Refusal> {
    let detail = Detail::of(view, id)?;
    let item = &detail.item;
    let can_decide = item.is_pending() || !matches!(item.status.name(), "rejected" | "reverted");
    let reason = html! {
        @if can_decide { input type="text" name="reason" maxlength="2000" placeholder="Reason (optional)" aria-label="Reason"; }
    };
    let body = html! {
        h1 { (item.summary) }
        article.card {
            (cards::body(view, &detail, PAGE_LIMITS))
            (cards::buttons(visitor, item, reason))
        }
        @if let Ok(source) = PrivateSource::of(view, id) {
            details.card {
                summary { "Share the whole source" }
                p.quiet { "Confirming shares only the quote. This shares all of " code { (source.path) } ", with its name:" }
                pre.text { "\n" @for line in source.text.lines() { (printable_line(line)) "\n" } }
                (decision_form(visitor, "stack", &item.target(), html! {
                    input type="hidden" name="source_hash" value=(source.hash);
                    button name="verdict" value="share" { "Confirm, and share all of this" }
                }))
            }
        }
        @if let Ok(text) = editable_text(view, id) {
            details.card {
                summary { "Edit, then confirm" }
                (decision_form(visitor, "stack", &item.target(), html! {
                    // A browser drops the first line ending of a text area.
                    textarea name="text" rows="18" aria-label="The text of the file" spellcheck="false" { "\n" (text) }
                    button.primary name="verdict" value="edit" { "Save and confirm" }
                }))
            }
        }
        p.quiet { (item.scope) " · session " (item.session) " · " code { (item.change_id) } }
    };
    Ok(layout(&item.summary, Some(visitor), body))
}

pub(in crate::web) fn history(view: &ReviewView<'_>, visitor: &Visitor, page: usize) -> Markup {
    let mut listing = view.history();
    listing.changes.retain(|change| !change.is_pending());
    let shown = listing.changes.chunks(PAGE_SIZE).nth(page - 1).unwrap_or_default();
    let body = html! {
        h1 { "History " span.count { (listing.changes.len()) } }
        (damage(&listing.damaged))
        @if shown.is_empty() { p.empty { "No change has been settled." } } @else { (bulk_bar(visitor, &[("revert", "Revert", "danger")])) }
        @for change in shown { (row(visitor, &Item::of(view, change), change.is_in_force())) }
        (pager("/review/history?page=", page, listing.changes.len(), PAGE_SIZE))
    };
    layout("History", Some(visitor), body)
}

/// A change without its diff.
pub(super) fn row(visitor: &Visitor, item: &Item, is_selectable: bool) -> Markup {
    html! {
        article.card.row tabindex="-1" {
            div {
                (title(item, is_selectable))
                (cards::byline(item))
                @if let Some(reason) = &item.reason { blockquote { (reason) } }
            }
            (cards::buttons(visitor, item, html! {}))
        }
    }
}

fn card(view: &ReviewView<'_>, visitor: &Visitor, item: &Item) -> Markup {
    html! {
        article.card tabindex="-1" {
            (title(item, true))
            @match Detail::of(view, &item.change_id) {
                Ok(detail) => {
                    (cards::body(view, &detail, LIST_LIMITS))
                    (cards::buttons(visitor, item, html! { a href=(change_route(Some(&item.change_id))) { "Open or edit" } }))
                }
                Err(refusal) => { p.notice.bad { (refusal.message) } }
            }
        }
    }
}

fn title(item: &Item, is_selectable: bool) -> Markup {
    html! {
        div.title {
            @if is_selectable {
                input type="checkbox" form="bulk" name="target" value=(item.target()) aria-label={ "Select: " (item.summary) };
            }
            a href=(change_route(Some(&item.change_id))) { (item.summary) }
        }
    }
}

/// Each button is a verdict, its label and its class.
fn bulk_bar(visitor: &Visitor, buttons: &[(&str, &str, &str)]) -> Markup {
    html! {
        form #bulk .actions method="post" action="/review/decide" {
            (sender_fields(visitor))
            label { input.all type="checkbox" hidden; span #selected aria-live="polite" { "With the selected:" } }
            @for (verdict, label, class) in buttons { button class=(class) name="verdict" value=(verdict) { (label) } }
        }
    }
}

fn damage(damaged: &[Damage]) -> Markup {
    html! {
        @for Damage { path, cause, .. } in damaged.iter().take(20) {
            p.notice.bad { code { (path) } " cannot be read: " (cause) ". Mend it, or restore it from git." }
        }
        @if damaged.len() > 20 { p.notice.bad { (damaged.len() - 20) " more records cannot be read." } }
    }
}

fn explanation(group: Group) -> &'static str {
    match group {
        Group::Held => "Not applied. The files change only when you confirm.",
        Group::Structure => "In use already, as unconfirmed. Reverting undoes it.",
        Group::Links => "Written, and marked as proposed until you confirm.",
        Group::Edits => "Applied, as unconfirmed. Reverting keeps later edits.",
        Group::Deferred => "Set aside for now, and still undecided.",
    }
}
