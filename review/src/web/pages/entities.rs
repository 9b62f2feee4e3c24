//! One entity, and the hierarchy.

use maud::{Markup, html};
use wikic_compiler::FileId;
use wikic_compiler::config::Visibility;
use wikic_compiler::graph::Node;
use wikic_engine::approval::entity_route;
use wikic_engine::refusal::Refusal;
use wikic_engine::review::ReviewView;

use super::cards::badge;
use super::changes::row;
use super::layout::{decision_form, layout, pager};
use crate::Item;
use crate::decisions::targets::hash_of_file;
use crate::web::logins::Visitor;

const PAGE_SIZE: usize = 50;
const MAX_LEVELS: usize = 16;
/// Once a page has this many entities, further branches stay closed.
const MAX_NODES: usize = 500;

pub(in crate::web) fn entity(
    view: &ReviewView<'_>,
    visitor: &Visitor,
    name: &str,
) -> Result<Markup, Refusal> {
    let (snapshot, file) = (view.snapshot(), view.find(name)?);
    let (path, id) = (snapshot.path(file), snapshot.id(file));
    let (is_archived, visibility) = (snapshot.document(file).is_archived(), view.visibility(path));
    let target = format!("{id}@{}", hash_of_file(view, path));
    let is_readable = |file: &FileId| view.may_read(snapshot.path(*file));
    let outgoing = snapshot.edges(file).into_iter().filter_map(|edge| match edge.to {
        Node::Entity(to) => Some((edge.rel_type, to)),
        Node::Stub(_) => None,
    });
    let incoming =
        snapshot.backlinks(&Node::Entity(file)).into_iter().map(|edge| (edge.rel_type, edge.from));
    let mut edges =
        [("Links to", Vec::from_iter(outgoing)), ("Linked from", Vec::from_iter(incoming))];
    edges.iter_mut().for_each(|(_, edges)| edges.retain(|(_, other)| is_readable(other)));
    let history = view.history_of(path);
    // Promoting a private entity changes its id.
    let back_to_inbox = Visitor { route: String::new(), ..visitor.clone() };

    let body = html! {
        (breadcrumbs(view, file))
        h1 { (snapshot.title(file)) }
        p.byline {
            (badge(view.status(path).unwrap_or_default())) " " @if is_archived { (badge("archived")) " " }
            @if let Some(name) = snapshot.entity_type(file) { (name) " · " }
            "visible to " (visibility.name()) " · " code { (path) }
        }
        pre.text { "\n" (snapshot.text(file)) }
        div.versions {
            @for (heading, edges) in edges.iter().filter(|(_, edges)| !edges.is_empty()) {
                section {
                    h2 { (heading) " " span.count { (edges.len()) } }
                    ul.plain { @for (name, other) in edges.iter().take(PAGE_SIZE) { li { span.label { (name) } (link(view, *other)) } } }
                }
            }
        }
        h2 { "Decide" }
        div.card.stack {
            (decision_form(visitor, "actions", &target, html! {
                input type="text" name="reason" maxlength="2000" placeholder="Reason (optional)" aria-label="Reason";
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
        @if !history.is_empty() { h2 { "Changes " span.count { (history.len()) } } }
        @for change in history.iter().take(PAGE_SIZE) { (row(visitor, &Item::of(view, change), false)) }
    };
    Ok(layout(snapshot.title(file), Some(visitor), body))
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
        @if total == 0 { p.empty { "No entity is part of a hierarchy here." } }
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
    html! { a href=(entity_route(&view.snapshot().id(file))) { (view.snapshot().title(file)) } }
}

fn tree_route(view: &ReviewView<'_>, file: FileId) -> String {
    entity_route(&view.snapshot().id(file)).replacen("entities/", "tree?under=", 1)
}
