//! What the last decision did. It floats above the page, so that the person keeps their place.

use maud::{Markup, html};

use crate::web::logins::{Draft, Visitor};

const MAX_OPEN_WARNINGS: usize = 3;

pub(super) fn notice(visitor: &Visitor) -> Markup {
    let Some(notice) = &visitor.notice else { return html! {} };
    let (first, more) = notice.warnings.split_at(notice.warnings.len().min(MAX_OPEN_WARNINGS));
    html! {
        div.toast role="status" {
            div.said {
                p { "Done. " (notice.summary) }
                @for warning in first { p.warning { "Warning: " (warning) } }
                @if !more.is_empty() {
                    details { summary { (more.len()) " more" } @for warning in more { p.warning { (warning) } } }
                }
            }
            @if let Some((verdict, targets)) = &notice.take_back {
                form method="post" action="/review/decide" {
                    input type="hidden" name="form_token" value=(visitor.form_token);
                    input type="hidden" name="back" value=(visitor.route);
                    input type="hidden" name="targets" value=(targets.join(" "));
                    @if let Some(Draft { text: Some(text), shown_text, .. }) = &visitor.draft {
                        input type="hidden" name="shown_text" value=(shown_text);
                        input type="hidden" name="text" value=(text);
                    }
                    button name="verdict" value=(verdict) { "Take back" }
                }
            }
            button.close type="button" aria-label="Close" hidden { "×" }
        }
    }
}
