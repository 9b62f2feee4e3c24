//! What the lists of changes share.

use maud::{Markup, html};
use wikic_engine::approval::change_route;
use wikic_workspace::changes::Damage;

use super::cards;
use super::layout::{decision_form, sender_fields};
use crate::Item;
use crate::web::logins::Visitor;

/// A change without its diff.
pub(super) fn row(visitor: &Visitor, item: &Item, is_selectable: bool) -> Markup {
    let anchor = format!("change-{}", item.change_id);
    let here = visitor.at(format!("{}#{anchor}", visitor.route));
    html! {
        article.entry id=(anchor) tabindex="-1" {
            div.title {
                @if is_selectable && item.may_decide { (checkbox(&item.target(), &item.summary)) }
                a href=(change_route(Some(&item.change_id))) { (item.summary) }
            }
            (decision_form(&here, "actions", &item.target(), cards::controls(item)))
            div.about {
                (cards::byline(item))
                @if let Some(reason) = &item.reason { p.reason { (reason) } }
            }
        }
    }
}

/// `targets` are joined by spaces.
pub(super) fn checkbox(targets: &str, name: &str) -> Markup {
    html! { input type="checkbox" form="bulk" name="targets" value=(targets) aria-label={ "Select: " (name) }; }
}

/// The form of a decision on several changes. `targets` are joined by spaces.
pub(super) fn list_form(visitor: &Visitor, targets: &str, controls: Markup) -> Markup {
    html! {
        form.actions method="post" action="/review/decide" {
            (sender_fields(visitor))
            input type="hidden" name="targets" value=(targets);
            (controls)
        }
    }
}

pub(super) fn joined_targets<'a>(items: impl IntoIterator<Item = &'a Item>) -> String {
    Vec::from_iter(items.into_iter().map(Item::target)).join(" ")
}

/// Each button is a verdict, its label and its class. `more` follows them.
pub(super) fn bulk_bar(visitor: &Visitor, buttons: &[(&str, &str, &str)], more: Markup) -> Markup {
    html! {
        form #bulk .actions method="post" action="/review/decide" {
            (sender_fields(visitor))
            label { input.all type="checkbox" hidden; span #selected aria-live="polite" { "With the selected:" } }
            @for (verdict, label, class) in buttons { button class=(class) name="verdict" value=(verdict) { (label) } }
            span.whole { (more) }
        }
    }
}

pub(super) fn damage(damaged: &[Damage]) -> Markup {
    html! {
        @for Damage { path, cause, .. } in damaged.iter().take(20) {
            p.notice.bad { code { (path) } " cannot be read: " (cause) ". Mend it, or restore it from git." }
        }
        @if damaged.len() > 20 { p.notice.bad { (damaged.len() - 20) " more records cannot be read." } }
    }
}
