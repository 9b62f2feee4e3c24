//! One change on a page: who, when, why, where, and what.

use jiff::Timestamp;
use maud::{Markup, html};
use wikic_compiler::text::printable_line;
use wikic_engine::approval::{change_route, entity_route};
use wikic_engine::review::ReviewView;
use wikic_workspace::changes::ChangeStatus;

use super::layout::decision_form;
use super::quotes;
use crate::decisions::proposals::waits_for_links_alone;
use crate::web::logins::Visitor;
use crate::{Detail, DiffLine, FileDiff, Group, Item, LineKind};

/// How much of a change is shown.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub files: usize,
    pub lines: usize,
    /// Of one line, in bytes.
    pub width: usize,
}

/// The part of a card below its title.
pub(super) fn body(view: &ReviewView<'_>, detail: &Detail, limits: Limits) -> Markup {
    let (item, route) = (&detail.item, change_route(Some(&detail.item.change_id)));
    html! {
        (byline(item))
        @if let Some(reason) = &item.reason { blockquote { (reason) } }
        @for note in &item.notes { blockquote { (note.text) " " span.quiet { "— " (note.by) ", " (time(note.at)) } } }
        @for entity in detail.entities.iter().take(limits.files) {
            @if let Some(previous) = &entity.previous_path { p.path { span.label { "From" } (previous.join(" › ")) } }
            p.path {
                @if entity.previous_path.is_some() { span.label { "To" } }
                @for title in &entity.path[..entity.path.len() - 1] { (title) " › " }
                @if entity.exists { a href=(entity_route(&entity.id)) { (entity.title) } } @else { strong { (entity.title) } }
            }
        }
        (evidence(view, detail))
        @for file in detail.files.iter().take(limits.files) { (diff(file, limits, &route)) }
        @if detail.files.len() > limits.files {
            p { a href=(route) { (detail.files.len() - limits.files) " more files" } }
        }
        @if !detail.edits_since.is_empty() {
            details.since open[limits.files > 3] {
                summary { "Edited again since" }
                @for file in detail.edits_since.iter().take(limits.files) { (diff(file, limits, &route)) }
            }
        }
    }
}

pub(super) fn byline(item: &Item) -> Markup {
    html! {
        p.byline {
            (badge(item.status.name())) " " (item.by) " · " (time(item.at))
            @if item.is_pending() { @for cause in item.causes() { " · " (cause) } }
            @if let Some(until) = item.deferred_until { " · deferred until " (time(until)) }
            @if let Some(decision) = &item.decision {
                " · decided by " (decision.by) @if let Some(reason) = &decision.reason { ": " (reason) }
            }
        }
    }
}

pub(super) fn buttons(visitor: &Visitor, item: &Item, more: Markup) -> Markup {
    let controls = html! {
        @if item.is_pending() { button.primary name="verdict" value="confirm" { "Confirm" } }
        @if item.status == ChangeStatus::Unconfirmed && item.group != Group::Links && waits_for_links_alone(&item.reasons) {
            button.danger name="verdict" value="reject" { "Reject the link" }
        }
        @match item.status {
            ChangeStatus::Proposed => { button.danger name="verdict" value="reject" { "Reject" } }
            ChangeStatus::Rejected | ChangeStatus::Reverted => {}
            _ => { button.danger name="verdict" value="revert" { "Revert" } }
        }
        @if item.deferred_until.is_some() {
            button name="verdict" value="resume" { "Bring back" }
        } @else if item.is_pending() {
            button name="verdict" value="defer" { "Defer" }
        }
        (more)
    };
    decision_form(visitor, "actions", &item.target(), controls)
}

pub(super) fn badge(word: &str) -> Markup {
    html! { span class={ "badge " (word) } { (word) } }
}

fn time(at: Timestamp) -> Markup {
    html! { time datetime=(at) { (at.strftime("%Y-%m-%d %H:%M UTC")) } }
}

fn diff(file: &FileDiff, limits: Limits, route: &str) -> Markup {
    html! {
        figure.diff {
            figcaption { (file.heading()) }
            @if let Some(cause) = file.unavailable { p.quiet { "No text can be shown: " (cause) "." } }
            @for line in file.lines.iter().take(limits.lines) { (diff_line(line, limits.width)) }
            @if file.lines.len() > limits.lines { p { a href=(route) { (file.lines.len() - limits.lines) " more lines" } } }
        }
    }
}

fn diff_line(line: &DiffLine, width: usize) -> Markup {
    let text = &line.text[..line.text.floor_char_boundary(width)];
    let (start, end) = (line.emphasis.start.min(text.len()), line.emphasis.end.min(text.len()));
    let class = match line.kind {
        LineKind::Kept | LineKind::Gap => "line",
        LineKind::Removed => "line removed",
        LineKind::Added => "line added",
    };
    html! {
        div class=(class) {
            span.number aria-hidden="true" { @if line.number > 0 { (line.number) } }
            span.sign { (line.kind.sign()) }
            code {
                (printable_line(&text[..start]))
                @if start < end { mark { (printable_line(&text[start..end])) } }
                (printable_line(&text[end..]))
                @if text.len() < line.text.len() { span.quiet { " … " (line.text.len() - text.len()) " more bytes" } }
            }
        }
    }
}

/// The quote, highlighted in its source if that is readable and contains it.
fn evidence(view: &ReviewView<'_>, detail: &Detail) -> Markup {
    let text_of = |key: &str| detail.data.get(key).and_then(|it| it.as_str());
    let path = text_of("source").map(|path| view.locate(&detail.item.change_id, path));
    let quote = text_of("quote").unwrap_or_default().trim();
    let signals = detail.data.get("signals").and_then(|it| it.as_array()).into_iter().flatten();
    html! {
        @if !quote.is_empty() { (quotes::quote(view, path.as_deref(), quote)) }
        @for signal in signals.filter_map(|it| it.as_str()) { p.notice.bad { "Signal: " (signal.replace(['-', '_'], " ")) } }
    }
}
