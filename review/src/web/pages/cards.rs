//! One change on a page: who, when, why, where, and what.

use jiff::Timestamp;
use maud::{Markup, html};
use wikic_compiler::text::{excerpt, printable_line};
use wikic_engine::approval::{change_route, entity_route};
use wikic_engine::review::ReviewView;
use wikic_workspace::changes::ChangeStatus;

use super::filters::{HISTORY, session_route};
use super::layout::INBOX;
use super::quotes;
use crate::decisions::proposals::waits_for_links_alone;
use crate::web::logins::Visitor;
use crate::{Detail, DiffLine, FileDiff, Group, Item, LineKind, Presence};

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
        (presence(item))
        @if detail.as_proposed.is_some() { p.notice { "Edited when it was confirmed. This is the text that was confirmed." } }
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
        @if let Some(file) = &detail.as_proposed {
            details.since { summary { "As it was proposed" } (diff(file, limits, &route)) }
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
    let list = if item.is_pending() { INBOX } else { HISTORY };
    html! {
        p.byline {
            @if item.superseded_by.is_empty() { (badge(item.status.name())) " " } @else {
                (badge("superseded")) " by "
                @for id in &item.superseded_by { a href=(entity_route(id)) { (id) } " · " }
                "was " (item.status.name()) " · "
            }
            (item.by) " · " (time(item.at))
            @if !item.is_decision { " · " a href=(session_route(list, &item.session)) { "session " (excerpt(&item.session)) } }
            @if item.is_pending() { @for cause in item.causes() { " · " (cause) } }
            @if let Some(until) = item.deferred_until { " · deferred until " (time(until)) }
            @if let Some(decision) = &item.decision {
                " · decided by " (decision.by) @if let Some(reason) = &decision.reason { ": " (reason) }
            }
        }
    }
}

/// The buttons of the decisions that the person may take on a change.
pub(super) fn controls(item: &Item) -> Markup {
    if !item.may_decide {
        return html! {};
    }
    let is_link_alone = item.group != Group::Links && waits_for_links_alone(&item.reasons);
    html! {
        @match (item.status, &item.presence) {
            (ChangeStatus::Unconfirmed, Presence::Gone) => { button name="verdict" value="dismiss" { "Dismiss" } }
            (ChangeStatus::Unconfirmed, Presence::Replaced { .. }) => {}
            (ChangeStatus::Unconfirmed, _) => {
                button.primary name="verdict" value="confirm" { "Confirm" }
                @if is_link_alone { button.danger name="verdict" value="reject" { "Reject the link" } }
                button.danger name="verdict" value="revert" { "Revert" }
            }
            (ChangeStatus::Proposed, _) => {
                button.primary name="verdict" value="confirm" { "Confirm" }
                button.danger name="verdict" value="reject" { "Reject" }
            }
            (ChangeStatus::Rejected | ChangeStatus::Reverted, _) => {
                @if !item.is_decision { button name="verdict" value="reopen" { "Reopen" } }
            }
            (ChangeStatus::Applied | ChangeStatus::Confirmed, _) => {
                button.danger name="verdict" value="revert" { "Revert" }
            }
        }
        @if item.deferred_until.is_some() {
            button name="verdict" value="resume" { "Bring back" }
        } @else if item.is_pending() {
            button name="verdict" value="defer" { "Defer" }
        }
    }
}

/// It has what the person typed before, if that decision was not taken.
pub(super) fn reason_field(visitor: &Visitor) -> Markup {
    let typed = visitor.draft.as_ref().map(|it| &it.reason);
    html! { input type="text" name="reason" value=[typed] maxlength="2000" placeholder="Reason (optional)" aria-label="Reason"; }
}

/// Whether the entity at a workspace path is confirmed, and whether it still holds.
pub(super) fn standing(view: &ReviewView<'_>, path: &str) -> Markup {
    let (snapshot, standing) = (view.snapshot(), view.standing(path));
    let status = view.status(path).unwrap_or_default();
    let doubts = [("superseded", &standing.superseded_by), ("contested", &standing.contested_by)];
    let is_outdated = standing.has_lapsed || !standing.superseded_by.is_empty();
    html! {
        @for (word, others) in doubts.iter().filter(|(_, others)| !others.is_empty()) {
            (badge(word)) " by "
            @for other in *others { a href=(entity_route(&snapshot.id(*other))) { (snapshot.title(*other)) } " · " }
        }
        @if standing.has_lapsed { span.badge.superseded { "not in force" } " " }
        @if is_outdated && status == "confirmed" { span.badge { "was confirmed" } } @else { (badge(status)) }
    }
}

fn presence(item: &Item) -> Markup {
    html! {
        @match &item.presence {
            Presence::Whole => {}
            Presence::Partial => { p.notice.wait { "A part of this change is no longer there." } }
            Presence::Replaced { by } => {
                p.notice.wait {
                    a href=(change_route(Some(by))) { "A later change" } " has replaced this one. Confirm the two together, or decide on that one first."
                }
            }
            Presence::Gone => { p.notice.wait { "This change is no longer there, so it cannot be confirmed." } }
        }
        @if item.is_pending() && !item.may_decide { p.notice.wait { "Your grants do not let you decide on this change." } }
    }
}

pub(super) fn badge(word: &str) -> Markup {
    html! { span class={ "badge " (word) } { @if word == "proposed" { "held" } @else { (word) } } }
}

pub(super) fn time(at: Timestamp) -> Markup {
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
