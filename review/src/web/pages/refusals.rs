//! The pages that say no: a missing login, and a refused decision.

use maud::{Markup, html};
use wikic_compiler::text::capitalised;
use wikic_engine::approval::{change_route, entity_route};
use wikic_engine::refusal::Refusal;

use super::cards::reason_field;
use super::changes::list_form;
use super::layout::{INBOX, LOGIN, layout};
use crate::web::logins::{Draft, Visitor};

const TITLE: &str = "Nothing was changed";

pub(in crate::web) fn login(next: &str, refusal: &Refusal, draft: Option<&Draft>) -> Markup {
    let body = html! {
        section.narrow {
            h1 { "Log in to review" }
            @if !refusal.message.is_empty() { p.notice.bad role="alert" { (sentence(&refusal.message)) } }
            form.stack method="post" action=(LOGIN) {
                input type="hidden" name="back" value=(next);
                label for="token" { "A person's token" }
                input #token type="password" name="token" required autofocus autocomplete="current-password";
                button.primary { "Log in" }
                @if let Some(draft) = draft { (kept(draft)) }
            }
            p.quiet {
                code { "wikic token create NAME" } " prints one. With no principals in wikic.toml, the name is "
                code { "local" } ". On your own machine, " code { "wikic review --web" } " logs you in without one."
            }
        }
    };
    layout("Log in", None, body)
}

/// `typed` is the text of the form, if it had one.
pub(in crate::web) fn refusal(visitor: Option<&Visitor>, refusal: &Refusal, typed: &str) -> Markup {
    let draft = visitor.and_then(|it| it.draft.as_ref());
    let back = visitor.map_or(INBOX, |it| &it.route);
    let body = html! {
        h1 { (TITLE) }
        (explanation(refusal))
        (typed_text(typed))
        @if let Some(draft) = draft.filter(|it| !it.reason.is_empty()) {
            p { span.label { "Your reason" } (draft.reason) }
        }
        p { a href=(back) { "Back" } }
    };
    layout(TITLE, visitor, body)
}

/// For an undo of many changes, of which one collides with a later edit.
pub(in crate::web) fn collision_in_bulk(
    visitor: &Visitor,
    refusal: &Refusal,
    targets: &[&str],
) -> Markup {
    let body = html! {
        h1 { (TITLE) }
        (explanation(refusal))
        div.card {
            p { "The other changes can be undone. Each one that collides with a later edit then stays as it is, and is named." }
            (list_form(visitor, &targets.join(" "), html! {
                button.danger name="verdict" value="undo-rest" { "Undo the rest" }
                (reason_field(visitor))
                a href=(visitor.route) { "Cancel" }
            }))
        }
    };
    layout(TITLE, Some(visitor), body)
}

pub(super) fn explanation(refusal: &Refusal) -> Markup {
    // The usual remedies are written for agents, and speak of keys that no page shows.
    let has_remedy =
        refusal.remedy != refusal.code.remedy() && !refusal.remedy.contains("`details");
    html! {
        p.notice.bad role="alert" { (sentence(&refusal.message)) @if has_remedy { " " (sentence(&refusal.remedy)) } }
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
    }
}

/// A text that has no form to go back into, for the person to copy.
pub(super) fn typed_text(typed: &str) -> Markup {
    html! {
        @if !typed.is_empty() {
            div.stack { label for="typed" { "Your text" } textarea #typed readonly rows="16" { "\n" (typed) } }
        }
    }
}

/// The fields that carry a draft through the login.
fn kept(draft: &Draft) -> Markup {
    html! {
        p { "What you typed is kept, and is back in its place after the login." }
        @if let Some(text) = &draft.text {
            input type="hidden" name="shown_text" value=(draft.shown_text);
            textarea name="text" rows="8" aria-label="Your text" spellcheck="false" { "\n" (text) }
        }
        @if !draft.reason.is_empty() { input type="text" name="reason" value=(draft.reason) aria-label="Your reason"; }
        button formnovalidate { "I have logged in by a link" }
    }
}

/// A path at its start keeps its spelling.
fn sentence(text: &str) -> String {
    let text = text.trim_end_matches('.');
    let starts_with_path = text.split(' ').next().is_some_and(|word| word.contains(['/', '.']));
    let start = if starts_with_path { text.into() } else { capitalised(text) };
    if text.ends_with('?') { start } else { start + "." }
}
