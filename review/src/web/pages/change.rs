//! The page of one change. All of it is one form, so that no button can miss what was typed.

use maud::{Markup, html};
use wikic_compiler::text::{lines, printable_line};
use wikic_engine::refusal::Refusal;
use wikic_engine::review::ReviewView;
use wikic_workspace::ContentHash;

use super::cards::{self, Limits};
use super::layout::{layout, sender_fields};
use super::refusals::{explanation, typed_text};
use crate::web::logins::{Draft, Visitor};
use crate::{Detail, Presence, PrivateSource, editable_text};

const LIMITS: Limits = Limits { files: 2000, lines: usize::MAX, width: usize::MAX };

/// `refusal` is that of a decision which was just tried here.
pub(in crate::web) fn change(
    view: &ReviewView<'_>,
    visitor: &Visitor,
    id: &str,
    refusal: Option<&Refusal>,
) -> Result<Markup, Refusal> {
    let detail = Detail::of(view, id)?;
    let item = &detail.item;
    let can_confirm =
        item.may_decide && matches!(item.presence, Presence::Whole | Presence::Partial);
    let text = if can_confirm { editable_text(view, id).ok() } else { None };
    let draft = visitor.draft.clone().unwrap_or_default();
    let controls = cards::controls(item);
    let body = html! {
        h1 { (item.summary) }
        @if let Some(refusal) = refusal { (explanation(refusal)) }
        form #decision method="post" action="/review/decide" {
            // Enter in a field presses a form's first button, which must not be a decision.
            button hidden disabled {}
            article.card {
                (cards::body(view, &detail, LIMITS))
                @if !controls.0.is_empty() {
                    div.actions { (controls) (cards::reason_field(visitor)) }
                } @else if !draft.reason.is_empty() {
                    p { span.label { "Your reason" } (draft.reason) }
                }
            }
            @match &text {
                Some(text) => (editor(text, &draft)),
                None => (typed_text(draft.text.as_deref().unwrap_or_default())),
            }
            @if can_confirm { @if let Ok(source) = PrivateSource::of(view, id) { (offer_to_share(&source)) } }
            (sender_fields(visitor))
            input type="hidden" name="target" value=(item.target());
        }
        p.quiet { (item.scope) " · " code { (item.change_id) } }
    };
    Ok(layout(&item.summary, Some(visitor), body))
}

/// Tells whether a text field has been edited. A browser changes the line endings in any case.
pub(in crate::web) fn hash_of_text(text: &str) -> ContentHash {
    ContentHash::of_bytes(Vec::from_iter(lines(text)).join("\n").as_bytes())
}

fn editor(text: &str, draft: &Draft) -> Markup {
    let hash = hash_of_text(text);
    html! {
        details.card open[draft.text.is_some()] {
            summary { "Edit, then confirm" }
            div.stack {
                @if draft.text.is_some() && draft.shown_text != *hash {
                    p.notice.wait { "The note has changed since you began to edit. Your text would take the place of this:" }
                    pre.text { "\n" (text) }
                }
                input type="hidden" name="shown_text" value=(hash);
                // A browser drops the first line ending of a text area.
                textarea name="text" rows="18" aria-label="The text of the file" spellcheck="false" data-edited[draft.text.is_some()] {
                    "\n" (draft.text.as_deref().unwrap_or(text))
                }
                button.primary name="verdict" value="edit" { "Save and confirm" }
            }
        }
    }
}

fn offer_to_share(source: &PrivateSource) -> Markup {
    html! {
        details.card {
            summary { "Share the whole source" }
            p.quiet { "Confirming shares only the quote. This shares all of " code { (source.path) } ", with its name:" }
            pre.text { "\n" @for line in source.text.lines() { (printable_line(line)) "\n" } }
            input type="hidden" name="source_hash" value=(source.hash);
            button name="verdict" value="share" { "Confirm, and share all of this" }
        }
    }
}
