//! What waits: a summary by session and note, with each diff behind a click.

use maud::{Markup, html};
use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::provenance::{GENERATED, OWN};
use wikic_compiler::text::{counted, excerpt};
use wikic_engine::approval::change_route;
use wikic_engine::refusal::Refusal;
use wikic_engine::review::ReviewView;
use wikic_workspace::changes::ChangeStatus;

use super::cards::{self, Limits};
use super::changes::{bulk_bar, checkbox, damage, joined_targets, list_form};
use super::filters::{self, HISTORY, Listing, SELECTION};
use super::layout::{INBOX, decision_form, layout};
use super::sections::{Heading, Section, sections};
use crate::selection::matching;
use crate::web::logins::Visitor;
use crate::{Detail, Filter, Item, Kind, LineKind, inbox_matching};

const LIMITS: Limits = Limits { files: 3, lines: 24, width: 1000 };
/// Of each section, while the page shows several.
const MAX_ROWS: usize = 6;
/// Of one note. The earlier ones have their own pages.
const MAX_DIFFS: usize = 5;
const BULK_BUTTONS: [(&str, &str, &str); 3] = [
    ("confirm-many", "Confirm", "primary"),
    ("reject", "Reject", "danger"),
    ("defer", "Defer", ""),
];

/// What the parts of one page share.
struct Page<'a> {
    view: &'a ReviewView<'a>,
    visitor: &'a Visitor,
    filter: &'a Filter,
    /// The id of the newest change, so that a decision on many covers none that comes later.
    newest: String,
    /// By session.
    applied_at_once: FxHashMap<String, usize>,
}

/// A row with the index of its section. A session whose changes are all in other sections has no row.
type Line<'a> = (usize, Option<&'a [&'a Item]>);

pub(in crate::web) fn inbox(view: &ReviewView<'_>, visitor: &Visitor, listing: &Listing) -> Markup {
    let filter = &listing.filter;
    let (mut items, damaged) = inbox_matching(view, filter);
    items.sort_by(|a, b| a.change_id.cmp(&b.change_id));
    let sections = sections(&items);
    let session_count = sections.iter().filter(|it| !it.session.is_empty()).count();
    let limit = |section: &Section<'_>| {
        let is_alone = match section.heading {
            Heading::Session(_) => session_count == 1,
            Heading::Others => sections.len() == 1,
            other => other.kind() == filter.kind,
        };
        section.rows.len().min(if is_alone { usize::MAX } else { MAX_ROWS })
    };
    let mut lines = Vec::<Line<'_>>::new();
    for (index, section) in sections.iter().enumerate() {
        lines.extend(section.rows[..limit(section)].iter().map(|row| (index, Some(&row[..]))));
        if section.rows.is_empty() {
            lines.push((index, None));
        }
    }
    let (shown, pager) = listing.page_of(INBOX, &lines);

    let (page, waiting) = (Page::new(view, visitor, filter), view.inbox().changes);
    let count = items.iter().filter(|it| it.may_decide).count();
    let kinds = Vec::from_iter(Kind::ALL.into_iter().filter(|it| *it != Kind::Decision));
    let body = html! {
        h1 { "Inbox " span.count { (count) } }
        (damage(&damaged))
        @if !waiting.is_empty() { (filters::form(view, INBOX, filter, &waiting, &kinds)) }
        @if count == 0 {
            p.empty { @if filter.is_empty() { "Nothing waits for you." } @else { "Nothing that waits for you matches." } }
        } @else {
            (bulk_bar(visitor, &BULK_BUTTONS, html! { @if session_count > 1 { (page.on_all()) } }))
        }
        @for part in shown.chunk_by(|a, b| a.0 == b.0) {
            @let section = &sections[part[0].0];
            (page.section(section, part, section.rows.len() - limit(section)))
        }
        (pager)
        @if count > 0 {
            p.quiet.keys {
                kbd { "j" } " " kbd { "k" } " move · " kbd { "o" } " opens the diff · " kbd { "x" } " selects · " kbd { "Tab" } " reaches the buttons"
            }
        }
    };
    layout("Inbox", Some(visitor), body)
}

impl<'a> Page<'a> {
    fn new(view: &'a ReviewView<'a>, visitor: &'a Visitor, filter: &'a Filter) -> Page<'a> {
        let history = view.history().changes;
        let mut applied_at_once = FxHashMap::default();
        for change in
            matching(view, &history, filter).filter(|it| it.status == ChangeStatus::Applied)
        {
            *applied_at_once.entry(change.session.clone()).or_default() += 1;
        }
        let newest = history.first().map(|it| it.id.to_string()).unwrap_or_default();
        Page { view, visitor, filter, newest, applied_at_once }
    }

    fn on_all(&self) -> Markup {
        html! {
            a.button href=(self.selection(self.filter, "confirm")) { "Confirm all…" }
            @if !self.filter.is_empty() { a.button.danger href=(self.selection(self.filter, "reject")) { "Undo all that match…" } }
        }
    }

    fn selection(&self, filter: &Filter, verdict: &str) -> String {
        filters::route(SELECTION, filter, &[("verdict", verdict), ("until", &self.newest)])
    }

    /// `more` is the number of its rows that no page shows under this filter.
    fn section(&self, section: &Section<'_>, lines: &[Line<'_>], more: usize) -> Markup {
        let rows = Vec::from_iter(lines.iter().filter_map(|it| it.1));
        let whole = match section.session.first() {
            Some(first) => Filter { session: Some(first.session.clone()), ..self.filter.clone() },
            None => Filter { kind: section.heading.kind(), ..self.filter.clone() },
        };
        html! {
            section.list.batch.risky[section.heading == Heading::Risky] {
                header {
                    @if section.session.is_empty() { (heading(section)) } @else { (self.session_heading(section, &whole)) }
                }
                @for (index, row) in rows.iter().enumerate() {
                    @let neighbour = rows.get(index + 1).or(rows.get(index.wrapping_sub(1)));
                    (self.row(row, section.heading, neighbour.map(|it| it[0])))
                }
                @if more > 0 && section.heading == Heading::Others {
                    p.more.quiet { "and " (more) " more" }
                } @else if more > 0 {
                    p.more { a href=(filters::route(INBOX, &whole, &[])) { "Show all " (section.rows.len()) } }
                }
            }
        }
    }

    fn session_heading(&self, section: &Section<'_>, whole: &Filter) -> Markup {
        let (items, first) = (&section.session, section.session[0]);
        let notes =
            FxHashSet::from_iter(items.iter().flat_map(|it| &it.places).map(|it| &it.0)).len();
        let apart = items.len() - section.rows.iter().map(Vec::len).sum::<usize>();
        let is_all = Filter { session: None, ..whole.clone() }.is_empty();
        html! {
            div {
                h2 { label { input.all type="checkbox" hidden; "Session " (first.session) } }
                p.byline {
                    (first.by) " · " (cards::time(first.at)) " · " (counted(items.len(), "change")) " in " (counted(notes, "note"))
                    @if apart > 0 { " (" (apart) " above)" }
                    @if let Some(count) = self.applied_at_once.get(&first.session) {
                        " · " a href=(filters::route(HISTORY, whole, &[])) { (count) " more applied at once" }
                    }
                }
            }
            div.actions {
                @if !section.rows.is_empty() {
                    a.button href=(self.selection(whole, "confirm")) { @if is_all { "Confirm session…" } @else { "Confirm these…" } }
                }
                a.button.danger href=(self.selection(whole, "revert")) { @if is_all { "Undo session…" } @else { "Undo these…" } }
            }
        }
    }

    /// After a decision the page opens at `neighbour`, since this row is gone by then.
    fn row(&self, items: &[&Item], heading: Heading, neighbour: Option<&Item>) -> Markup {
        let (first, targets) = (items[0], joined_targets(items.iter().copied()));
        let place = neighbour.map(|it| format!("#change-{}", it.change_id)).unwrap_or_default();
        let visitor = self.visitor.at(format!("{}{place}", self.visitor.route));
        let name = if items.len() == 1 { &first.summary } else { &first.path };
        let detail = |(index, item): (usize, &&Item)| {
            (items.len() - index <= MAX_DIFFS).then(|| Detail::of(self.view, &item.change_id))
        };
        let details = Vec::from_iter(items.iter().enumerate().map(detail));
        let latest = details.last().and_then(|it| it.as_ref()?.as_ref().ok());
        html! {
            article.entry id={ "change-" (first.change_id) } tabindex="-1" {
                div.title {
                    @if matches!(heading, Heading::Session(_) | Heading::Deferred) { (checkbox(&targets, name)) }
                    @if items.len() == 1 { a href=(change_route(Some(&first.change_id))) { (name) } } @else { span { (name) } }
                }
                @if items.len() == 1 {
                    (decision_form(&visitor, "actions", &targets, cards::controls(first)))
                } @else {
                    (list_form(&visitor, &targets, html! {
                        button.primary name="verdict" value="confirm" { "Confirm" }
                        button.danger name="verdict" value="reject" { "Reject" }
                        button name="verdict" value="defer" { "Defer" }
                    }))
                }
                details.about id={ "diff-" (first.change_id) } {
                    summary { (gist(items, latest)) }
                    @for (item, detail) in items.iter().zip(&details) {
                        (self.step(item, items.len() > 1, detail.as_ref()))
                    }
                }
            }
        }
    }

    /// One change of a row.
    fn step(
        &self,
        item: &Item,
        has_siblings: bool,
        detail: Option<&Result<Detail, Refusal>>,
    ) -> Markup {
        let route = change_route(Some(&item.change_id));
        html! {
            div.step {
                @if has_siblings { div.title { a href=(route) { (item.summary) } } }
                @if let Some(detail) = detail {
                    @match detail {
                        Ok(detail) => { (cards::body(self.view, detail, LIMITS)) }
                        Err(refusal) => { p.notice.bad { (refusal.message) } }
                    }
                    @let controls = html! { @if has_siblings { (cards::controls(item)) } a href=(route) { "Open or edit" } };
                    (decision_form(self.visitor, "actions", &item.target(), controls))
                }
            }
        }
    }
}

fn heading(section: &Section<'_>) -> Markup {
    let (title, explanation) = match section.heading {
        Heading::Risky => {
            ("Needs a closer look", "Each has a sign of risk, and is confirmed only by itself.")
        }
        Heading::Gone => {
            ("No longer there", "Their notes have lost them since. Dismissing one changes no file.")
        }
        Heading::Deferred => ("Deferred", "Set aside for now, and still undecided."),
        _ => ("For others to decide", "Your grants let you read these, but not review them."),
    };
    html! { div { h2 { (title) " " span.count { (section.rows.len()) } } p.byline { (explanation) } } }
}

/// The line that stands for a row's diffs.
fn gist(items: &[&Item], latest: Option<&Detail>) -> Markup {
    let notes = FxHashSet::from_iter(items.iter().flat_map(|it| &it.places).map(|it| &it.0)).len();
    let held = items.iter().filter(|it| it.status == ChangeStatus::Proposed).count();
    let mut seen = FxHashSet::default();
    let verbs = items.iter().filter_map(|it| it.summary.split(' ').next());
    let verbs = Vec::from_iter(verbs.filter(|it| seen.insert(*it))).join(", ").to_lowercase();
    html! {
        @if held > 0 { (cards::badge("proposed")) " " }
        @if held < items.len() { (cards::badge("unconfirmed")) " " }
        @for risk in items.iter().flat_map(|it| &it.risks) { span.badge.risk { (risk.replace('-', " ")) } " " }
        @if items.len() > 1 { (items.len()) " changes: " (verbs) " · " }
        @if notes > 1 { (counted(notes, "note")) " · " }
        @match items.iter().rev().find_map(|it| it.reason.as_ref()) {
            Some(reason) => (reason),
            None => (items[0].causes().join(" · ")),
        }
        @if let Some(sample) = latest.and_then(sample) { " · " (sample) }
    }
}

/// The longest line that a change adds, or else removes, apart from wikic's own stamps.
fn sample(detail: &Detail) -> Option<Markup> {
    let lines = &detail.files.first()?.lines;
    let is_stamp =
        |line: &str| line.split_once(':').is_some_and(|(key, _)| [GENERATED, OWN].contains(&key));
    let longest = |kind: LineKind| {
        let of_kind = lines.iter().filter(|it| it.kind == kind && !is_stamp(&it.text));
        of_kind
            .max_by_key(|it| it.text.split_whitespace().count())
            .filter(|it| !it.text.trim().is_empty())
    };
    let line = longest(LineKind::Added).or_else(|| longest(LineKind::Removed))?;
    Some(html! { span.sample { (line.kind.sign()) " " (excerpt(line.text.trim())) } })
}
