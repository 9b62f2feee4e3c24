//! The frame of a page, and the forms and links that several pages have.

use maud::{DOCTYPE, Markup, html};

use crate::web::logins::Visitor;

pub(in crate::web) const INBOX: &str = "/review";
pub(in crate::web) const LOGIN: &str = "/review/login";
pub(in crate::web) const NOTES: &str = "/review/notes";
pub(in crate::web) const SEARCH: &str = "/review/search";

pub(super) fn layout(title: &str, visitor: Option<&Visitor>, body: Markup) -> Markup {
    let sections = [
        ("Inbox", INBOX),
        ("History", "/review/history"),
        ("Notes", NOTES),
        ("Tree", "/review/tree"),
    ];
    let here = visitor.and_then(|it| it.route.split('?').next());
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · wikic" }
                link rel="icon" href="data:,";
                link rel="stylesheet" href="/review/style.css";
                link rel="stylesheet" href="/review/reading.css";
                script src="/review/keys.js" defer {}
            }
            body {
                a.skip href="#main" { "Skip to the content" }
                header.bar {
                    strong.brand { "wikic" }
                    @if let Some(visitor) = visitor {
                        nav aria-label="Sections" {
                            @for (name, route) in sections {
                                a href=(route) aria-current=[(here == Some(route)).then_some("page")] { (name) }
                            }
                        }
                        form.find action=(SEARCH) role="search" {
                            input type="search" name="q" placeholder="Search notes" aria-label="Search notes";
                        }
                        form.who method="post" action="/review/logout" {
                            input type="hidden" name="form_token" value=(visitor.form_token);
                            span.quiet { (visitor.person.principal()) }
                            button { "Log out" }
                        }
                    }
                }
                main #main {
                    @if let Some(visitor) = visitor { (super::notices::notice(visitor)) }
                    (body)
                }
            }
        }
    }
}

/// A decision's form. `target` is `ID@HASH`.
pub(super) fn decision_form(
    visitor: &Visitor,
    class: &str,
    target: &str,
    controls: Markup,
) -> Markup {
    html! {
        form class=(class) method="post" action="/review/decide" {
            (sender_fields(visitor))
            input type="hidden" name="target" value=(target);
            (controls)
        }
    }
}

pub(super) fn sender_fields(visitor: &Visitor) -> Markup {
    html! {
        input type="hidden" name="form_token" value=(visitor.form_token);
        input type="hidden" name="back" value=(visitor.route);
        // Enter in a field presses a form's first button, which must not be a decision.
        button hidden disabled {}
    }
}

/// `link` is the page's address up to its number.
pub(super) fn pager(link: &str, page: usize, total: usize, size: usize) -> Markup {
    pager_of_section(link, page, total, size, "")
}

/// `fragment` leads back to the section that is paged, with its `#`.
pub(super) fn pager_of_section(
    link: &str,
    page: usize,
    total: usize,
    size: usize,
    fragment: &str,
) -> Markup {
    let last = total.div_ceil(size);
    html! {
        @if last > 1 || page > 1 {
            nav.pager aria-label="Pages" {
                @if page > 1 { a href={ (link) ((page - 1).min(last.max(1))) (fragment) } rel="prev" { "Previous" } }
                span.quiet { "Page " (page) " of " (last.max(1)) }
                @if page < last { a href={ (link) (page + 1) (fragment) } rel="next" { "Next" } }
            }
        }
    }
}
