//! The pages. Maud escapes every value, and nothing here marks one as safe.

mod cards;
mod changes;
mod entities;

pub(super) use changes::{change, history, inbox};
pub(super) use entities::{entity, tree};
use maud::{DOCTYPE, Markup, html};
use wikic_engine::approval::{change_route, entity_route};
use wikic_engine::refusal::Refusal;

use super::logins::Visitor;
use super::{INBOX, LOGIN};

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

pub(super) fn refusal(visitor: Option<&Visitor>, refusal: &Refusal, typed: Option<&str>) -> Markup {
    let has_own_remedy = refusal.remedy != refusal.code.remedy();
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
        @if let Some(text) = typed {
            div.stack { label for="typed" { "Your text" } textarea #typed readonly rows="16" { "\n" (text) } }
        }
        p { a href=(visitor.map(|it| &*it.route).filter(|_| typed.is_some()).unwrap_or(INBOX)) { "Back" } }
    };
    layout("Nothing was changed", visitor, body)
}

fn layout(title: &str, visitor: Option<&Visitor>, body: Markup) -> Markup {
    let sections = [("Inbox", INBOX), ("History", "/review/history"), ("Tree", "/review/tree")];
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · wikic" }
                link rel="icon" href="data:,";
                link rel="stylesheet" href="/review/style.css";
                script src="/review/keys.js" defer {}
            }
            body {
                a.skip href="#main" { "Skip to the content" }
                header.bar {
                    strong.brand { "wikic" }
                    @if let Some(visitor) = visitor {
                        nav aria-label="Sections" {
                            @for (name, route) in sections {
                                a href=(route) aria-current=[(visitor.route == route).then_some("page")] { (name) }
                            }
                        }
                        form.find action="/review/entities" role="search" {
                            input type="search" name="name" placeholder="Open an entity" aria-label="Open an entity by name";
                        }
                        form.who method="post" action="/review/logout" {
                            input type="hidden" name="form_token" value=(visitor.form_token);
                            span.quiet { (visitor.person.principal()) }
                            button { "Log out" }
                        }
                    }
                }
                main #main {
                    @for notice in visitor.iter().flat_map(|it| &it.notices) { p.notice role="status" { (notice) } }
                    (body)
                }
            }
        }
    }
}

/// A decision's form. `target` is `ID@HASH`.
fn decision_form(visitor: &Visitor, class: &str, target: &str, controls: Markup) -> Markup {
    html! {
        form class=(class) method="post" action="/review/decide" {
            (sender_fields(visitor))
            input type="hidden" name="target" value=(target);
            (controls)
        }
    }
}

fn sender_fields(visitor: &Visitor) -> Markup {
    html! {
        input type="hidden" name="form_token" value=(visitor.form_token);
        input type="hidden" name="back" value=(visitor.route);
        // Enter in a field presses a form's first button, which must not be a decision.
        button hidden disabled {}
    }
}

/// `link` is the page's address up to its number.
fn pager(link: &str, page: usize, total: usize, size: usize) -> Markup {
    let last = total.div_ceil(size);
    html! {
        @if last > 1 || page > 1 {
            nav.pager aria-label="Pages" {
                @if page > 1 { a href={ (link) (page - 1) } rel="prev" { "Previous" } }
                span.quiet { "Page " (page) " of " (last.max(1)) }
                @if page < last { a href={ (link) (page + 1) } rel="next" { "Next" } }
            }
        }
    }
}

fn sentence(text: &str) -> String {
    let mut characters = text.trim_end_matches('.').chars();
    characters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(characters)
        .chain(['.'])
        .collect()
}
