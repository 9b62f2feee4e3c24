//! The pages. Maud escapes every value, and only `rendered` marks one as safe.

mod address;
mod cards;
mod changes;
mod entities;
mod layout;
mod not_found;
mod notes;
mod quotes;
mod rendered;

pub(super) use address::Address;
pub(super) use changes::{change, history, inbox};
pub(super) use entities::{entity, tree};
use layout::layout;
pub(super) use layout::{INBOX, LOGIN, NOTES, SEARCH};
use maud::{Markup, html};
pub(super) use not_found::{not_found, nothing_here};
pub(super) use notes::{notes, search};
pub(super) use rendered::base;
use wikic_engine::approval::{change_route, entity_route};
use wikic_engine::refusal::Refusal;

use super::logins::Visitor;

pub(super) fn login(next: &str, refusal: &Refusal) -> Markup {
    let body = html! {
        section.narrow {
            h1 { "Log in to review" }
            @if !refusal.message.is_empty() { p.notice.bad role="alert" { (sentence(&refusal.message)) } }
            form.stack method="post" action=(LOGIN) {
                input type="hidden" name="back" value=(next);
                label for="token" { "A person's token" }
                input #token type="password" name="token" required autofocus autocomplete="current-password";
                button.primary { "Log in" }
            }
            p.quiet {
                code { "wikic token create NAME" } " prints one. With no principals in wikic.toml, the name is "
                code { "local" } ". On your own machine, " code { "wikic review --web" } " logs you in without one."
            }
        }
    };
    layout("Log in", None, body)
}

pub(super) fn refusal(visitor: Option<&Visitor>, refusal: &Refusal, typed: &str) -> Markup {
    let has_own_remedy = refusal.remedy != refusal.code.remedy();
    let back = match visitor {
        Some(visitor) if !typed.is_empty() => &visitor.route,
        _ => INBOX,
    };
    let body = html! {
        h1 { "Nothing was changed" }
        p.notice.bad role="alert" { (sentence(&refusal.message)) @if has_own_remedy { " " (sentence(&refusal.remedy)) } }
        ul.plain {
            @for other in refusal.refusals().iter().skip(1) { li { (sentence(&other.message)) } }
            @for id in refusal.suggestions() {
                li { "Did you mean " a href=(entity_route(id)) { (id) } "?" }
            }
        }
        @if let Some(collision) = refusal.collision() {
            h2 { (collision.path) ", from line " (collision.line) }
            div.versions {
                @for (name, text) in collision.versions() { section { h3 { (name) } pre.text { "\n" (text) } } }
            }
            @for id in &collision.later_changes { p { "Changed later by " a href=(change_route(Some(id))) { (id) } } }
        }
        @if !typed.is_empty() {
            div.stack { label for="typed" { "Your text" } textarea #typed readonly rows="16" { "\n" (typed) } }
        }
        p { a href=(back) { "Back" } }
    };
    layout("Nothing was changed", visitor, body)
}

fn sentence(text: &str) -> String {
    let mut rest = text.trim_end_matches('.').chars();
    let first = String::from_iter(rest.next().into_iter().flat_map(char::to_uppercase));
    format!("{first}{}.", rest.as_str())
}
