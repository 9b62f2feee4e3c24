//! The page of a wrong address. What a person may not read gets the same one.

use maud::{Markup, html};
use wikic_compiler::text::capitalised;
use wikic_engine::approval::entity_route;
use wikic_engine::refusal::{Code, Refusal};

use super::layout::{INBOX, NOTES, layout};
use crate::web::logins::Visitor;

pub(in crate::web) fn nothing_here() -> Refusal {
    Refusal::new(Code::UnknownRoute, "there is no page at this address")
}

pub(in crate::web) fn not_found(visitor: Option<&Visitor>, refusal: &Refusal) -> Markup {
    let body = html! {
        section.narrow {
            h1 { "Not found" }
            p { (capitalised(&refusal.message)) "." }
            ul.plain {
                @for id in refusal.suggestions() { li { "Did you mean " a href=(entity_route(id)) { (id) } "?" } }
            }
            p { "Go to " a href=(INBOX) { "the inbox" } ", or look through " a href=(NOTES) { "all notes" } "." }
        }
    };
    layout("Not found", visitor, body)
}
