//! A quote, with who said it, when, and the words around it.

use maud::{Markup, html};
use wikic_compiler::text::{lines, printable, printable_line};
use wikic_engine::review::ReviewView;

use super::rendered::link;

/// On each side of the quote, in bytes.
const CONTEXT: usize = 400;

/// `source` is a workspace path. Nothing is shown of one that the person may not read.
pub(super) fn quote(view: &ReviewView<'_>, source: Option<&str>, quote: &str) -> Markup {
    let context = source.and_then(|path| view.quote_context(path, quote));
    html! {
        figure.evidence {
            figcaption {
                "Quoted"
                @if let Some(context) = &context {
                    " from " (link(view.snapshot(), context.source))
                    @if let Some(sender) = context.sender { span.quiet { " · " (printable(sender)) } }
                    @if let Some(at) = context.sent_at {
                        span.quiet { " · " time datetime=(at) { (at.strftime("%Y-%m-%d %H:%M UTC")) } }
                    }
                }
            }
            blockquote {
                @if let Some([before, quoted, after]) = context.as_ref().and_then(|it| it.passage) {
                    @let (lead, trail) = (last_words(before), first_words(after));
                    @if lead.len() < before.len() { "…" }
                    (shown(lead)) mark { (shown(quoted)) } (shown(trail))
                    @if trail.len() < after.len() { "…" }
                } @else { mark { (shown(quote)) } }
            }
            @if context.is_some_and(|it| it.passage.is_none()) { p.notice.bad { "The source does not have these words." } }
        }
    }
}

fn shown(text: &str) -> String {
    let mut shown = Vec::from_iter(lines(text).map(printable_line)).join("\n");
    if text.ends_with(['\n', '\r']) && !shown.ends_with('\n') {
        shown.push('\n');
    }
    shown
}

fn last_words(text: &str) -> &str {
    if text.len() <= CONTEXT {
        return text;
    }
    let end = &text[text.ceil_char_boundary(text.len() - CONTEXT)..];
    end.split_once(char::is_whitespace).map_or(end, |it| it.1)
}

fn first_words(text: &str) -> &str {
    if text.len() <= CONTEXT {
        return text;
    }
    let start = &text[..text.floor_char_boundary(CONTEXT)];
    start.rsplit_once(char::is_whitespace).map_or(start, |it| it.0)
}
