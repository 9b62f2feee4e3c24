//! One entity, and the hierarchy.

use maud::{Markup, html};
use rustc_hash::FxHashSet;
use wikic_compiler::config::Visibility;
use wikic_compiler::graph::{Node, REFERENCES};
use wikic_compiler::schema::QUOTE_FIELD;
use wikic_compiler::text::{counted, lines, printable_line};
use wikic_compiler::{FileId, paths};
use wikic_engine::approval::entity_route;
use wikic_engine::refusal::Refusal;
use wikic_engine::review::ReviewView;

use super::address::Address;
use super::cards::{badge, reason_field, standing};
use super::changes::row;
use super::layout::{NOTES, decision_form, layout, pager, pager_of_section};
use super::notes::folder_links;
use super::{quotes, rendered};
use crate::Item;
use crate::decisions::targets::hash_of_file;
use crate::web::logins::Visitor;

const PAGE_SIZE: usize = 50;
const CHANGES_PER_PAGE: usize = 20;
const MAX_LEVELS: usize = 16;
/// Once a page has this many entities, further branches stay closed.
const MAX_NODES: usize = 500;

pub(in crate::web) fn entity(
    view: &ReviewView<'_>,
    visitor: &Visitor,
    name: &str,
    here: &Address,
) -> Result<Markup, Refusal> {
    let (snapshot, file) = (view.snapshot(), view.find(name)?);
    let (path, id) = (snapshot.path(file), snapshot.id(file));
    let (is_archived, visibility) = (snapshot.document(file).is_archived(), view.visibility(path));
    let target = format!("{id}@{}", hash_of_file(view, path));
    let history = view.history_of(path);
    let waiting = history.iter().filter(|it| it.is_pending()).count();
    let history_page = here.page("changes");
    // Promoting a private entity changes its id.
    let back_to_inbox = Visitor { route: String::new(), ..visitor.clone() };

    let body = html! {
        (breadcrumbs(view, file))
        h1 { (snapshot.title(file)) }
        p.byline {
            (standing(view, path)) " " @if is_archived { (badge("archived")) " " }
            @if let Some(name) = snapshot.entity_type(file) { (name) " · " }
            "visible to " (visibility.name()) " · " (folder_links(paths::folder_of(path))) (paths::file_name(path))
        }
        @if waiting > 0 { p.notice.wait { a href="#changes" { (counted(waiting, "change")) } " of this note " @if waiting == 1 { "waits" } @else { "wait" } " for review." } }
        (evidence(view, file))
        (rendered::note(view, file))
        details.markdown { summary { "Markdown" } (markdown(snapshot.text(file))) }
        (links(view, file, here))
        h2 { "Decide" }
        div.card.stack {
            (decision_form(visitor, "actions", &target, html! {
                (reason_field(visitor))
                @if is_archived { button name="verdict" value="restore" { "Restore" } } @else { button name="verdict" value="archive" { "Archive" } }
            }))
            @if !is_archived {
                (decision_form(visitor, "actions", &target, html! {
                    input type="text" name="into" required placeholder="The entity that this one repeats" aria-label="Merge into";
                    button name="verdict" value="merge" { "Merge into it" }
                }))
            }
            @if visibility < Visibility::Org {
                (decision_form(if visibility == Visibility::Private { &back_to_inbox } else { visitor }, "actions", &target, html! {
                    select name="visibility" aria-label="New visibility" {
                        @for wider in Visibility::ALL.into_iter().filter(|it| *it > visibility) { option { (wider.name()) } }
                    }
                    button name="verdict" value="promote" { "Promote" }
                }))
            }
        }
        @if !history.is_empty() { h2 #changes { "Changes " span.count { (history.len()) } } }
        @for change in history.chunks(CHANGES_PER_PAGE).nth(history_page - 1).unwrap_or_default() { (row(visitor, &Item::of(view, change), false)) }
        (pager_of_section(&here.up_to("changes"), history_page, history.len(), CHANGES_PER_PAGE, "#changes"))
    };
    Ok(layout(snapshot.title(file), Some(visitor), body))
}

/// The quote that an entity rests on, within its source.
fn evidence(view: &ReviewView<'_>, file: FileId) -> Markup {
    let snapshot = view.snapshot();
    let quote = snapshot.document(file).field(QUOTE_FIELD).and_then(|it| it.text());
    html! {
        @if let (Some(quote), Some(source)) = (quote, view.source_of(file)) {
            div.card { (quotes::quote(view, Some(snapshot.path(source)), quote)) }
        }
    }
}

/// The file as it is written, with all that a rendered note leaves out.
fn markdown(text: &str) -> Markup {
    html! { pre.text { "\n" @for line in lines(text) { (printable_line(line)) "\n" } } }
}

/// The entities that this one links to, and those that link to it.
fn links(view: &ReviewView<'_>, file: FileId, here: &Address) -> Markup {
    let snapshot = view.snapshot();
    let outgoing = snapshot.edges(file).into_iter().filter_map(|edge| match edge.to {
        Node::Entity(to) => Some((edge.rel_type, to)),
        Node::Stub(_) => None,
    });
    let incoming =
        snapshot.backlinks(&Node::Entity(file)).into_iter().map(|edge| (edge.rel_type, edge.from));
    let mut lists = [
        ("Links to", "links", Vec::from_iter(outgoing)),
        ("Linked from", "backlinks", Vec::from_iter(incoming)),
    ];
    for (_, _, edges) in &mut lists {
        let mut seen = FxHashSet::default();
        edges.retain(|edge| view.may_read(snapshot.path(edge.1)) && seen.insert(edge.clone()));
    }
    html! {
        div.versions.links {
            @for (heading, key, edges) in lists.iter().filter(|it| !it.2.is_empty()) {
                @let page = here.page(key);
                section id=(key) {
                    h2 { (heading) " " span.count { (edges.len()) } }
                    ul.listing {
                        @for (name, other) in edges.chunks(PAGE_SIZE).nth(page - 1).unwrap_or_default() {
                            li { (link(view, *other)) @if *name != REFERENCES { span.place { (name) } } }
                        }
                    }
                    (pager_of_section(&here.up_to(key), page, edges.len(), PAGE_SIZE, &format!("#{key}")))
                }
            }
        }
    }
}

pub(in crate::web) fn tree(
    view: &ReviewView<'_>,
    visitor: &Visitor,
    under: Option<&str>,
    page: usize,
) -> Result<Markup, Refusal> {
    let top = under.map(|name| view.find(name)).transpose()?;
    let (children, total) = view.children(top, (page - 1) * PAGE_SIZE, PAGE_SIZE);
    let mut nodes_left = MAX_NODES;
    let address = top.map_or("/review/tree?".into(), |top| tree_route(view, top) + "&");
    let body = html! {
        @if let Some(top) = top { (breadcrumbs(view, top)) }
        h1 { (top.map_or("Tree", |top| view.snapshot().title(top))) }
        @if total == 0 { p.empty { "No entity is part of a hierarchy here. " a href=(NOTES) { "Notes" } " lists them by folder." } }
        ul.tree { @for child in children { (branch(view, child, 1, &mut nodes_left)) } }
        (pager(&format!("{address}page="), page, total, PAGE_SIZE))
    };
    Ok(layout("Tree", Some(visitor), body))
}

/// `MAX_LEVELS` bounds the recursion.
fn branch(view: &ReviewView<'_>, file: FileId, level: usize, nodes_left: &mut usize) -> Markup {
    let count = if level < MAX_LEVELS { PAGE_SIZE.min(*nodes_left) } else { 0 };
    let (children, total) = view.children(Some(file), 0, count);
    *nodes_left -= children.len();
    let snapshot = view.snapshot();
    let label = html! {
        (link(view, file)) " " span.quiet { (snapshot.entity_type(file).unwrap_or_default()) } " "
        @if view.status(snapshot.path(file)) == Some("unconfirmed") { (badge("unconfirmed")) }
    };
    html! {
        @if total == 0 { li.leaf { (label) } } @else {
            li { details open[!children.is_empty()] {
                summary { (label) }
                ul {
                    @for child in &children { (branch(view, *child, level + 1, nodes_left)) }
                    @if total > children.len() { li.leaf { a href=(tree_route(view, file)) { "Show all " (total) } } }
                }
            } }
        }
    }
}

fn breadcrumbs(view: &ReviewView<'_>, file: FileId) -> Markup {
    let snapshot = view.snapshot();
    let ancestors =
        view.ancestors(snapshot.path(file), snapshot.document(file), snapshot.text(file));
    html! { @if !ancestors.is_empty() { p.path { @for ancestor in ancestors { (link(view, ancestor)) " › " } } } }
}

fn link(view: &ReviewView<'_>, file: FileId) -> Markup {
    rendered::link(view.snapshot(), file)
}

fn tree_route(view: &ReviewView<'_>, file: FileId) -> String {
    entity_route(&view.snapshot().id(file)).replacen("entities/", "tree?under=", 1)
}
